"""What readers have been told of each week, and when a run last succeeded.

With --as-of, a week can be reported before it has ended. The record of such a report lapses at the week's end, so that
readers still get the real one. `now` is the database's clock, which a machine with a wrong clock cannot move.
"""

from dataclasses import dataclass
from datetime import UTC, datetime
from sqlite3 import Connection

from monitor.judge.alerts import Figure
from monitor.judge.judged import Judged
from monitor.rates import Rate
from monitor.weeks import Week


@dataclass(frozen=True)
class Reported:
    """A week's figure as one email gave it."""

    week: Week
    told_in: Week
    at: datetime
    rate: Rate
    line_changed: Rate | None
    """None if format 1 stored it."""
    broken: bool

    def rate_of(self, figure: Figure) -> Rate | None:
        return self.rate if figure == "corrected" else self.line_changed


def load(ledger: Connection, now: datetime) -> list[Reported]:
    """The figures that were reported, the oldest first. A week appears again for each correction."""
    rows = ledger.execute(
        "SELECT * FROM reports WHERE lapses_at IS NULL OR lapses_at > ? ORDER BY id", [now.timestamp()]
    )
    return [
        Reported(
            Week.from_stored(row["week"]),
            Week.from_stored(row["told_in"]),
            datetime.fromtimestamp(row["reported_at"], UTC),
            Rate(row["corrected"], row["records"]),
            None if row["line_changed"] is None else Rate(row["line_changed"], row["records"]),
            bool(row["broken"]),
        )
        for row in rows
    ]


def note(ledger: Connection, judged: Judged, told_in: Week, clock: datetime, lapses_at: datetime | None) -> None:
    figures = judged.figures
    ledger.execute(
        """INSERT INTO reports
           (week, told_in, reported_at, lapses_at, corrected, line_changed, records, broken, settled)
           VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)""",
        [
            *(judged.week.stored, told_in.stored, clock.timestamp(), lapses_at and lapses_at.timestamp()),
            *(figures.corrected, figures.line_changed, figures.records),
            *(judged.status == "broken", judged.measurement.settled),
        ],
    )


def last_success(ledger: Connection) -> datetime | None:
    row = ledger.execute("SELECT at FROM moments WHERE name = 'last_success'").fetchone()
    return datetime.fromtimestamp(row["at"], UTC) if row else None


def note_success(ledger: Connection, clock: datetime) -> None:
    ledger.execute("INSERT OR REPLACE INTO moments VALUES ('last_success', ?)", [clock.timestamp()])
