"""The alerts already sent or passed over. Every run judges all the weeks anew, and must not send one twice."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from sqlite3 import Connection

from monitor.judge.alerts import Alert
from monitor.weeks import Week


@dataclass(frozen=True)
class Announcement:
    kind: str
    field: str | None
    subject: str
    since: Week
    week: Week
    told_in: Week | None
    """The week of the email that carried it. None if it was passed over as history."""

    def is_of(self, alert: Alert, leeway: int) -> bool:
        alike = (self.kind, self.field) == (alert.kind, alert.field)
        # When one rule gains what another loses, either may be the one named.
        alike &= self.subject == alert.subject or alert.kind == "rule_mix"
        return alike and self.since <= alert.week + leeway and alert.since <= self.week


def load(ledger: Connection, now: datetime) -> list[Announcement]:
    rows = ledger.execute(
        """SELECT kind, field, subject, since, week, told_in FROM announced
           WHERE lapses_at IS NULL OR lapses_at > ? ORDER BY week""",
        [now.timestamp()],
    )
    return [
        Announcement(
            kind, field, subject, Week.from_stored(since), Week.from_stored(week), told_in and Week.from_stored(told_in)
        )
        for kind, field, subject, since, week, told_in in rows
    ]


def recognise(announced: Iterable[Announcement], alerts: Sequence[Alert], weeks_to_settle: int) -> set[Alert]:
    """The alerts that are among those announced.

    Restating weeks can move an alert. It is the same one while its span, from onset to alert, overlaps the announced
    one, or ends in a week that was still provisional then. An announcement stands for one alert, so it cannot hide a
    second shift.
    """
    unmatched, known = list(announced), set[Alert]()
    for leeway in (0, weeks_to_settle):
        for alert in alerts:
            if alert not in known and (match := next((each for each in unmatched if each.is_of(alert, leeway)), None)):
                unmatched.remove(match)
                known.add(alert)
    return known


def note(ledger: Connection, alert: Alert, told_in: Week | None, lapses_at: datetime | None) -> None:
    weeks = alert.since.stored, alert.week.stored, told_in and told_in.stored
    ledger.execute(
        "INSERT INTO announced (kind, field, subject, since, week, told_in, lapses_at) VALUES (?, ?, ?, ?, ?, ?, ?)",
        [alert.kind, alert.field, alert.subject, *weeks, lapses_at and lapses_at.timestamp()],
    )
