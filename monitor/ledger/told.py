"""What readers have been told of each week, and when a run last succeeded."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from time import time

from sqlalchemy import ColumnElement, Connection, insert, select, true

from monitor.judge.verdict import Judged
from monitor.ledger.schema import moments, reports
from monitor.rates import Rate
from monitor.weeks import Week


@dataclass(frozen=True)
class Reported:
    rate: Rate
    broken: bool
    settled: bool

    @classmethod
    def of(cls, judged: Judged) -> "Reported":
        return cls(judged.figures.rate, judged.status == "broken", judged.measurement.settled)


def reported(ledger: Connection) -> dict[Week, Reported]:
    """The last that was said of each week."""
    return dict(_reports(ledger, true()))


def reported_before(ledger: Connection, week: Week, clock: datetime) -> dict[Week, Reported]:
    """The same, from the emails of earlier weeks that had been made by that time."""
    return dict(_reports(ledger, (reports.c.told_in < week.monday) & (reports.c.reported_at <= clock.timestamp())))


def said_of(ledger: Connection, week: Week) -> list[Reported]:
    """The week's report, and then its corrections."""
    return [said for _, said in _reports(ledger, reports.c.week == week.monday)]


def is_ahead(week: Week, zone: tzinfo) -> bool:
    """Only --as-of can report such a week, and that must not cost readers the report that is due when it does end."""
    return time() < week.end(zone).timestamp()


def note_reported(ledger: Connection, weeks: Sequence[Judged], clock: datetime, zone: tzinfo) -> None:
    """The weeks of one email, its own last."""
    for judged in weeks:
        said = Reported.of(judged)
        ledger.execute(
            insert(reports).values(
                week=judged.week.monday,
                told_in=weeks[-1].week.monday,
                reported_at=clock.timestamp(),
                corrected=said.rate.count,
                records=said.rate.of,
                broken=said.broken,
                settled=said.settled,
                lapses_at=judged.week.end(zone).timestamp() if is_ahead(judged.week, zone) else None,
            )
        )


def last_success(ledger: Connection) -> datetime | None:
    at = ledger.execute(select(moments.c.at).where(moments.c.name == "last_success")).scalar()
    return None if at is None else datetime.fromtimestamp(at, UTC)


def note_success(ledger: Connection, clock: datetime) -> None:
    ledger.execute(insert(moments).prefix_with("OR REPLACE").values(name="last_success", at=clock.timestamp()))


def _reports(ledger: Connection, wanted: ColumnElement[bool]) -> Iterator[tuple[Week, Reported]]:
    stands = reports.c.lapses_at.is_(None) | (reports.c.lapses_at > time())
    for row in ledger.execute(select(reports).where(wanted, stands).order_by(reports.c.id)):
        yield Week(row.week), Reported(Rate(row.corrected, row.records), row.broken, row.settled)
