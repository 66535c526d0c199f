"""The alerts that have been dealt with, so that none is sent twice though every run judges all the weeks anew."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, insert, select

from monitor.judge.alerts import Alert
from monitor.ledger.schema import announced
from monitor.weeks import Week


def recognise(ledger: Connection, alerts: Sequence[Alert], weeks_to_settle: int) -> dict[Alert, Week | None]:
    """Those that were noted before, each with the week whose report told of it, if one did.

    Restating weeks can move an alert. It is the same one while its span, from onset to alert, overlaps the noted one,
    or ends in a week that was still provisional then. A note stands for one alert, so it cannot hide a second shift.
    """
    notes = list(ledger.execute(select(announced).order_by(announced.c.week)))
    known: dict[Alert, Week | None] = {}
    for leeway in (0, weeks_to_settle):
        for alert in alerts:
            if alert not in known and (match := next((row for row in notes if _is_same(row, alert, leeway)), None)):
                notes.remove(match)
                known[alert] = match.told_in and Week(match.told_in)
    return known


def note(ledger: Connection, alert: Alert, told_in: Week | None) -> None:
    ledger.execute(
        insert(announced).values(
            kind=alert.kind,
            subject=alert.subject,
            since=alert.since.monday,
            week=alert.week.monday,
            told_in=told_in and told_in.monday,
        )
    )


def _is_same(noted: Row[Any], alert: Alert, leeway: int) -> bool:
    # When one rule gains what another loses, either may be the one named.
    alike = noted.kind == alert.kind and (noted.subject == alert.subject or alert.kind == "rule_mix")
    return bool(alike and Week(noted.since) <= alert.week + leeway and alert.since <= Week(noted.week))
