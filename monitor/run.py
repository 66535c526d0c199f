"""The scheduled job. The ledger decides what is due, so it is safe to repeat at any time."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from sqlalchemy import Connection

from monitor import dispatch
from monitor.config import Config
from monitor.deliver import heartbeat, prometheus
from monitor.due import Due, correction, weekly_report
from monitor.errors import DeliveryError, MonitorError
from monitor.files import write_atomically
from monitor.job import Restatement
from monitor.ledger import announcements, measurements, outbox, told
from monitor.ledger.file import LEDGER_FAILURES, open_ledger
from monitor.ledger.outbox import Message
from monitor.progress import Progress
from monitor.render.document import week_as_json
from monitor.render.letters import render, write_report
from monitor.render.report import Report
from monitor.weeks import Week


@dataclass(frozen=True)
class Outcome:
    report: Report
    path: Path
    is_new: bool
    """False if an earlier run had made this report already."""
    restatements: list[Restatement]
    sent: int = 0
    failures: list[DeliveryError] = field(default_factory=list)
    eml: Path | None = None


def run(config: Config, clock: datetime, resend: Week | None, show_progress: Progress) -> Outcome:
    with open_ledger(config.state, write=True) as ledger:
        try:
            due = _due(config, clock, ledger, resend, show_progress)
            rendered = render(due.report)
            messages = list(dispatch.report_messages(due.report, rendered, due.purpose)) if due.purpose else []
        except LEDGER_FAILURES:
            raise
        except Exception as error:
            if not resend:
                _tell_of_failure(config, clock, ledger, error)
            raise
        _store(ledger, due, messages)
        sent, failures = dispatch.send_pending(config, ledger, clock)
        path = write_report(due.report, rendered)
        if not resend:
            failures += _show_signs_of_life(due.report, ledger, is_good=not failures and not due.report.is_broken)
    return Outcome(due.report, path, bool(due.weeks), due.assessment.restatements, sent, failures)


def rehearse(config: Config, clock: datetime, resend: Week | None, show_progress: Progress) -> Outcome:
    """Write the report and the email that `run` would send, and change nothing else."""
    with open_ledger(config.state, write=False) as ledger:
        due = _due(config, clock, ledger, resend, show_progress)
    rendered, eml = render(due.report), None
    if config.email:
        eml = config.output / f"{due.report.name}.eml"
        write_atomically(eml, next(dispatch.report_messages(due.report, rendered, "rehearsal")).body)
    path = write_report(due.report, rendered, suffix=".dry-run")
    return Outcome(due.report, path, bool(due.weeks), due.assessment.restatements, eml=eml)


def _due(config: Config, clock: datetime, ledger: Connection, resend: Week | None, show_progress: Progress) -> Due:
    if resend:
        return correction(config, clock, ledger, resend, show_progress)
    return weekly_report(config, clock, ledger, show_progress)


def _store(ledger: Connection, due: Due, messages: list[Message]) -> None:
    """In one transaction, so that nothing counts as told without a message that tells it."""
    config, clock, week = due.report.config, due.report.clock, due.report.last.week
    # Repeating a run would otherwise store the provisional week every few hours.
    measurements.append(ledger, config, clock, [each for each in due.assessment.fresh if due.weeks or each.settled])
    told.note_reported(ledger, due.weeks, clock, config.timezone)
    for alert in due.alerts:
        announcements.note(ledger, alert, told_in=week if alert in due.report.news else None)
    outbox.withdraw(ledger, dispatch.FAILURE, [judged.week for judged in due.weeks])
    outbox.enqueue(ledger, messages)
    ledger.commit()


def _tell_of_failure(config: Config, clock: datetime, ledger: Connection, error: Exception) -> None:
    """What cannot be sent now stays in the outbox, and the failure of the run remains the one to report."""
    week = Week.last_finished(clock, config.timezone)
    if not isinstance(error, MonitorError):
        # An unforeseen exception's message may quote a note or a password.
        error = MonitorError(f"{type(error).__name__}: a fault in correction-monitor.", "Report the run's log.")
    if week not in told.reported(ledger):
        outbox.enqueue(ledger, dispatch.failure_messages(config, week, error, clock))
        ledger.commit()
    if failures := dispatch.send_pending(config, ledger, clock)[1]:
        error.fix += f"\nDelivery failed too. {dispatch.summary(failures)}"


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
