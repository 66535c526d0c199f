"""The scheduled job. The ledger decides what is due, so it is safe to repeat at any time."""

from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from sqlalchemy import Connection

from monitor import dispatch
from monitor.config import Config
from monitor.deliver import heartbeat, prometheus
from monitor.errors import DeliveryError, InputError, MonitorError
from monitor.files import write_atomically
from monitor.job import Assessment, gather
from monitor.judge.alerts import Alert
from monitor.ledger import measurements, outbox, told
from monitor.ledger.file import open_ledger
from monitor.measure.meter import Progress
from monitor.render.document import week_as_json
from monitor.render.letters import render, write_report
from monitor.render.report import Report
from monitor.weeks import Week


@dataclass(frozen=True)
class Outcome:
    report: Report
    path: Path
    sent: int
    failures: list[DeliveryError]
    eml: Path | None = None


def run(config: Config, clock: datetime, resend: Week | None, show_progress: Progress) -> Outcome:
    week = resend or Week.at(clock, config.timezone) - 1
    with open_ledger(config.state, write=True) as ledger:
        try:
            report, assessment, purpose = _prepare(config, clock, ledger, week, resend is not None, show_progress)
        except MonitorError as error:
            if not resend:
                _tell_of_failure(config, clock, ledger, week, error)
            raise
        rendered = render(report)
        # Repeating a run would otherwise store the provisional week every few hours.
        measurements.append(ledger, config, clock, [each for each in assessment.fresh if purpose or each.settled])
        if purpose:
            outbox.enqueue(ledger, dispatch.report_messages(report, rendered, purpose))
            told.note_reported(ledger, [report.last], clock)
            if not resend:
                told.note_announced(ledger, told.unannounced(ledger, report.verdict.alerts))
        ledger.commit()
        sent, failures = dispatch.send_pending(config, ledger, clock)
        path = write_report(report, rendered)
        if not resend:
            failures += _show_signs_of_life(report, ledger, is_good=not failures and not report.is_broken)
    return Outcome(report, path, sent, failures)


def rehearse(config: Config, clock: datetime, resend: Week | None, show_progress: Progress) -> Outcome:
    """Write the report and the email that `run` would send, and change nothing else."""
    week = resend or Week.at(clock, config.timezone) - 1
    with open_ledger(config.state, write=False) as ledger:
        report, _, _ = _prepare(config, clock, ledger, week, resend is not None, show_progress)
    rendered, eml = render(report), None
    messages = dispatch.report_messages(report, rendered, "rehearsal")
    if first := next((message for message in messages if message.channel == "email"), None):
        eml = config.output / f"{report.name}.eml"
        write_atomically(eml, first.body)
    return Outcome(report, write_report(report, rendered, suffix=".dry-run"), 0, [], eml)


def _prepare(
    config: Config, clock: datetime, ledger: Connection, week: Week, is_resend: bool, show_progress: Progress
) -> tuple[Report, Assessment, str | None]:
    """The report, and the purpose under which it is to be sent, if it is due."""
    said = told.reported(ledger)
    if is_resend and week not in said:
        raise InputError(
            f"No report was sent for {week}, so there is nothing to correct.",
            f"To see it: monitor report --week {week}",
        )
    afresh = [week] if is_resend else []
    report, assessment = gather(config, clock, ledger, week, afresh=afresh, show_progress=show_progress)
    if is_resend:
        # The figures are in the key, so that repeating the command sends the same correction only once.
        now = told.Reported.of(report.last)
        purpose = f"correction to {now.rate.count} of {now.rate.of}{', broken' if now.broken else ''}"
        return replace(report, corrects=said[week], told={}, news=[]), assessment, purpose
    if week in said:
        return report, assessment, None
    return replace(report, news=_news(report, ledger)), assessment, "report"


def _news(report: Report, ledger: Connection) -> list[Alert]:
    """The alerts since the last report, and any that restating its weeks raised late. Never history's old ones."""
    is_first = not any(week < report.last.week for week in report.told)
    oldest = report.last.week if is_first else report.previous - report.config.history.weeks_to_settle
    return told.unannounced(ledger, (alert for alert in report.verdict.alerts if alert.week >= oldest))


def _tell_of_failure(config: Config, clock: datetime, ledger: Connection, week: Week, error: MonitorError) -> None:
    if week not in told.reported(ledger):
        outbox.enqueue(ledger, dispatch.failure_messages(config, week, error, clock))
        ledger.commit()
    # What cannot be sent now stays in the outbox, and the failure of the run is the one to report.
    dispatch.send_pending(config, ledger, clock)


def _show_signs_of_life(report: Report, ledger: Connection, is_good: bool) -> list[DeliveryError]:
    config, failures = report.config, []
    if is_good:
        told.note_success(ledger, report.clock)
        ledger.commit()
    if config.prometheus:
        week, last_success = week_as_json(report, report.last), told.last_success(ledger)
        try:
            prometheus.write_textfile(config.prometheus.textfile, week=week, last_success=last_success)
        except DeliveryError as error:
            failures.append(error)
    if config.heartbeat and is_good:
        try:
            heartbeat.beat(config.heartbeat)
        except DeliveryError as error:
            failures.append(error)
    return failures
