"""What the next email must tell its readers, given the ledger's record of what they were told before.

`now` is always the database's clock.
"""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from datetime import datetime
from sqlite3 import Connection

from monitor.config import Config
from monitor.errors import InputError
from monitor.judge.alerts import Alert, once_for_each_fault
from monitor.judge.judged import Judged
from monitor.ledger import announcements, measurements, reported
from monitor.render.report import Report
from monitor.weekly import send
from monitor.weekly.assessment import CHART_WEEKS
from monitor.weeks import Week


@dataclass(frozen=True)
class News:
    report: Report
    purpose: str | None = None
    """Part of each message's key, so that it goes only to those who have not had it. None if it goes to nobody."""
    weeks: list[Judged] = field(default_factory=list)
    """The weeks that no email has given yet, the reported one last. Empty when a run is repeated."""
    passed_over: list[Alert] = field(default_factory=list)
    """Alerts that nobody was told of, and that are too old to be news."""


def weekly_news(report: Report, ledger: Connection, now: datetime) -> News:
    """The news of the reported week, and of any missed weeks. If its email was already made, the same news again."""
    config, verdict = report.config, report.verdict
    week, said = verdict.weeks[-1].week, reported.load(ledger, now)
    told = {each.week: each for each in said if each.told_in < week}
    own = next((each for each in said if each.week == week), None)
    alerts, announced = once_for_each_fault(verdict.alerts), announcements.load(ledger, now)

    def untold(channel: str) -> list[Alert]:
        """An alert counts as told only once someone has it, or while it still waits to be sent."""
        lost = send.undelivered(config, ledger, channel)
        earlier = (each for each in announced if (each.told_in < week if each.told_in else told))
        known = announcements.recognise((each for each in earlier if each.told_in not in lost), alerts, settling)
        return [alert for alert in alerts if alert not in known]

    settling = config.history.weeks_to_settle
    by_email, by_chat = untold("email"), untold("webhook")
    last_email = max((each.at for each in told.values()), default=None)
    was, is_redefined = measurements.closed_rates(ledger, config, last_email) if last_email else ({}, False)
    if own and own.told_in == week:
        current = announcements.recognise((each for each in announced if each.told_in == week), alerts, settling)
    else:
        current = {alert for alert in alerts if alert.week >= _oldest_news(alert, week, told, settling)}
        if is_redefined:  # A new field, for one, brings alerts from long ago.
            current -= _long_over(alerts, max(told) - settling) - announcements.recognise(announced, alerts, settling)
    previous = max(told, default=week - 1)
    purpose = "preview" if lapses_at(config, week, now) else "report"
    closed = (each for each in report.weeks if each.week in was and each.week not in report.older)
    report = replace(
        report,
        news=[alert for alert in by_email if alert in current],
        chat_news=[alert for alert in by_chat if alert in current],
        told=told,
        restated={each.week: was[each.week] for each in closed if was[each.week] != each.figures.rate},
        is_redefined=is_redefined,
        is_fresh_ledger=not told and not measurements.any_before(ledger, own.at if own else report.clock),
    )
    return News(
        report,
        None if own and week < max(each.week for each in said) else purpose,
        weeks=[] if own else [judged for judged in verdict.weeks if judged.week > previous],
        passed_over=[alert for alert in by_email if alert in by_chat and alert not in current],
    )


def correction_news(report: Report, ledger: Connection, now: datetime) -> News:
    """The news for --resend. Repeating it sends nothing more, unless the figure has moved again."""
    judged = report.verdict.weeks[-1]
    said = [each for each in reported.load(ledger, now) if each.week == judged.week]
    if not said:
        raise InputError(
            f"No report was sent for {judged.week}, so there is nothing to correct.",
            f"To see it: monitor report --week {judged.week}",
        )
    report = replace(report, corrects=said[0])
    if len(said) > 1 and (said[-1].rate, said[-1].broken) == (judged.figures.rate, judged.status == "broken"):
        return News(report)
    return News(report, f"correction {len(said)}", [judged])


def note_as_told(ledger: Connection, news: News, now: datetime) -> None:
    if not news.weeks:
        return
    report, week = news.report, news.weeks[-1].week
    for judged in news.weeks:
        reported.note(ledger, judged, week, report.clock, lapses_at(report.config, judged.week, now))
    for alert in dict.fromkeys([*report.news, *report.chat_news, *news.passed_over]):
        told_in = None if alert in news.passed_over else week
        announcements.note(ledger, alert, told_in, lapses_at(report.config, alert.week, now))


def lapses_at(config: Config, week: Week, now: datetime) -> datetime | None:
    """When a report on an unfinished week stops counting as sent: at the week's end. None for a finished week."""
    end = week.end(config.timezone)
    return end if now < end else None


def _oldest_news(alert: Alert, week: Week, told: Collection[Week], settling: int) -> Week:
    """The earliest week whose alerts are still sent. Restating or repairing a week can raise an alert late."""
    if not told:
        return week - (settling if alert.is_fall else 0)
    return max(min(told) - settling, min(max(told) - settling, week - (CHART_WEEKS - 1)))


def _long_over(alerts: Collection[Alert], before: Week) -> set[Alert]:
    """The alerts of rises and falls that ended before that week, with their `rate_back` alerts."""
    ends = {alert.field: alert.week for alert in alerts if alert.kind == "rate_back" and alert.week < before}
    moves = (alert for alert in alerts if alert.kind in ("rate_up", "rate_down", "rate_back"))
    return {alert for alert in moves if alert.field in ends and alert.week <= ends[alert.field]}
