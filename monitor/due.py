"""What readers are owed, given what the ledger says they have been told."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from datetime import datetime

from sqlalchemy import Connection

from monitor.config import Config
from monitor.errors import InputError
from monitor.job import TREND_WEEKS, Assessment, gather
from monitor.judge.alerts import Alert, once_for_each_fault
from monitor.judge.verdict import Judged
from monitor.ledger import announcements, told
from monitor.progress import Progress
from monitor.render.report import Report
from monitor.weeks import Week


@dataclass(frozen=True)
class Due:
    report: Report
    assessment: Assessment
    purpose: str | None
    """Part of each message's key, so that it goes only to those who have not had it. None if it goes to nobody."""
    weeks: list[Judged] = field(default_factory=list)
    """The weeks to note as reported: none when a run is repeated."""
    alerts: list[Alert] = field(default_factory=list)
    """The alerts to note as dealt with: the news, and those that are too old to be news."""


def weekly_report(config: Config, clock: datetime, ledger: Connection, show_progress: Progress) -> Due:
    """The last finished week, with any that were missed before it."""
    week, said = Week.last_finished(clock, config.timezone), told.reported(ledger)
    report, assessment = gather(config, clock, ledger, week, show_progress=show_progress)
    alerts = once_for_each_fault(report.verdict.alerts)
    told_in = announcements.recognise(ledger, alerts, config.history.weeks_to_settle)
    purpose = "preview" if told.is_ahead(week, config.timezone) else "report"
    if week in said:
        report = replace(report, news=[alert for alert in alerts if told_in.get(alert) == week])
        return Due(report, assessment, purpose if week == max(said) else None)
    unknown, oldest = [alert for alert in alerts if alert not in told_in], _oldest_news(report, said)
    report = replace(report, news=[alert for alert in unknown if alert.week >= oldest])
    return Due(report, assessment, purpose, [*report.missed, report.last], unknown)


def correction(config: Config, clock: datetime, ledger: Connection, week: Week, show_progress: Progress) -> Due:
    """Repeating it sends nothing more, unless the figure has moved again."""
    said = told.said_of(ledger, week)
    if not said:
        raise InputError(
            f"No report was sent for {week}, so there is nothing to correct.",
            f"To see it: monitor report --week {week}",
        )
    report, assessment = gather(config, clock, ledger, week, afresh=[week], show_progress=show_progress)
    report, now = replace(report, corrects=said[0], told={}, news=[]), told.Reported.of(report.last)
    if len(said) > 1 and (said[-1].rate, said[-1].broken) == (now.rate, now.broken):
        return Due(report, assessment, None)
    return Due(report, assessment, f"correction {len(said)}", [report.last])


def _oldest_news(report: Report, said: Collection[Week]) -> Week:
    """Restating weeks, or repairing broken ones, can raise an alert late. What precedes the first report is history."""
    week, settling = report.last.week, report.config.history.weeks_to_settle
    earlier = [each for each in said if each < week]
    if not earlier:
        return week
    first_drawn = week - (TREND_WEEKS - 1)
    return max(min(earlier) - settling, min(max(earlier) - settling, first_drawn))
