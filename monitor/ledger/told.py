"""What readers have been told: each week's figure as it was reported, and each alert."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime

from sqlalchemy import Connection, insert, select

from monitor.judge.alerts import Alert
from monitor.judge.verdict import Judged
from monitor.ledger.schema import announced, moments, reports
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


def reported(ledger: Connection, clock: datetime | None = None) -> dict[Week, Reported]:
    """The last that was said of each week, by that time if one is given."""
    rows = ledger.execute(select(reports).order_by(reports.c.id))
    return {
        Week(row.week): Reported(Rate(row.corrected, row.records), row.broken, row.settled)
        for row in rows
        if clock is None or row.reported_at <= clock.timestamp()
    }


def note_reported(ledger: Connection, weeks: Iterable[Judged], clock: datetime) -> None:
    for judged in weeks:
        said = Reported.of(judged)
        ledger.execute(
            insert(reports).values(
                week=judged.week.monday,
                reported_at=clock.timestamp(),
                corrected=said.rate.count,
                records=said.rate.of,
                broken=said.broken,
                settled=said.settled,
            )
        )


def unannounced(ledger: Connection, alerts: Iterable[Alert]) -> list[Alert]:
    """Restating a week can move an alert's onset or its week. It is the same alert while the two spans overlap."""
    told = ledger.execute(select(announced)).all()

    def is_told(alert: Alert) -> bool:
        return any(
            (row.kind, row.subject) == (alert.kind, alert.subject)
            and row.since <= alert.week.monday
            and alert.since.monday <= row.week
            for row in told
        )

    return [alert for alert in alerts if not is_told(alert)]


def note_announced(ledger: Connection, alerts: Iterable[Alert]) -> None:
    for alert in alerts:
        values = {"kind": alert.kind, "subject": alert.subject, "since": alert.since.monday, "week": alert.week.monday}
        ledger.execute(insert(announced).values(values))


def last_success(ledger: Connection) -> datetime | None:
    at = ledger.execute(select(moments.c.at).where(moments.c.name == "last_success")).scalar()
    return None if at is None else datetime.fromtimestamp(at, UTC)


def note_success(ledger: Connection, clock: datetime) -> None:
    ledger.execute(insert(moments).prefix_with("OR REPLACE").values(name="last_success", at=clock.timestamp()))
