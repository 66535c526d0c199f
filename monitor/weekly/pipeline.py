"""Read, judge, find the news, render, store and send. The ledger decides what is due, so a run is safe to repeat."""

from collections.abc import Iterator
from contextlib import contextmanager
from sqlite3 import Connection

from monitor.errors import MonitorError
from monitor.files import write_atomically
from monitor.ledger import measurements, outbox, reported
from monitor.ledger.file import LEDGER_FAILURES
from monitor.render.report import Report
from monitor.source.connection import WrongClockError
from monitor.weekly import send
from monitor.weekly.assessment import CHART_WEEKS, Assessment, assess, with_rewrites
from monitor.weekly.job import Job
from monitor.weekly.news import News, correction_news, note_as_told, weekly_news
from monitor.weekly.places import claim_ledger
from monitor.weekly.reports import Outcome, report_without_news, write_counts, write_report
from monitor.weeks import Week


def run(job: Job, resend: Week | None = None) -> Outcome:
    with job.ledger(write=True) as ledger:
        claim_ledger(job.config, ledger)
        with _telling_of_failure(job, ledger, is_scheduled=not resend):
            assessment, news = _prepare(job, ledger, resend or job.last_finished, bool(resend))
            messages = list(send.report_messages(news.report, news.purpose)) if news.purpose else []
        _store(job, ledger, assessment, news, messages)
        sent, failures = send.send_pending(job.config, ledger, job.clock)
        path = write_report(news.report)
        write_counts(news.report, assessment)
        if not resend:
            failures += send.show_signs_of_life(news.report, ledger)
    return Outcome(news.report, path, assessment.restatements, bool(news.weeks), sent, failures)


def dry_run(job: Job, resend: Week | None = None) -> Outcome:
    """Write the report and the email that `run` would send, and change nothing else."""
    with job.ledger() as ledger:
        claim_ledger(job.config, ledger)
        assessment, news = _prepare(job, ledger, resend or job.last_finished, bool(resend))
    if email := news.report.path(".eml") if job.config.email else None:
        write_atomically(email, next(send.report_messages(news.report, "rehearsal")).body)
    path = write_report(news.report, ".dry-run.html")
    return Outcome(news.report, path, assessment.restatements, bool(news.weeks), beside=email)


def look_at_week(job: Job, week: Week) -> Report:
    """One week's report, with the news that its email had or would have. Nothing is stored or sent."""
    with job.ledger() as ledger:
        return _prepare(job, ledger, week, is_correction=False)[1].report


def _prepare(job: Job, ledger: Connection, week: Week, is_correction: bool) -> tuple[Assessment, News]:
    stored, afresh = measurements.load(ledger, job.config, job.clock), [week] if is_correction else []
    assessment = job.read(lambda meter: with_rewrites(meter, assess(meter, stored, week, afresh)))
    report = report_without_news(job, assessment, first=week - (CHART_WEEKS - 1))
    return assessment, (correction_news if is_correction else weekly_news)(report, ledger, assessment.database_time)


def _store(job: Job, ledger: Connection, assessment: Assessment, news: News, messages: list[outbox.Message]) -> None:
    """Store in one transaction, so that no alert is marked as announced unless its message is in the outbox."""
    # Repeating a run would otherwise store the provisional week every few hours.
    measurements.append(
        ledger, job.config, job.clock, (each for each in assessment.fresh if news.weeks or each.settled)
    )
    note_as_told(ledger, news, assessment.database_time)
    outbox.withdraw(ledger, send.FAILURE, [judged.week for judged in news.weeks])
    outbox.enqueue(ledger, messages)
    ledger.commit()


@contextmanager
def _telling_of_failure(job: Job, ledger: Connection, is_scheduled: bool) -> Iterator[None]:
    """If a scheduled run fails, email a notice and raise the run's error. An unsent notice stays in the outbox."""
    try:
        yield
    except (*LEDGER_FAILURES, WrongClockError):
        raise
    except Exception as error:
        if not is_scheduled:
            raise
        # An unforeseen exception's message may quote a note or a password.
        unforeseen = MonitorError(f"{type(error).__name__}: a fault in correction-monitor.", "Report the run's log.")
        told, week = error if isinstance(error, MonitorError) else unforeseen, job.last_finished
        if all(each.week != week for each in reported.load(ledger, job.clock)):
            outbox.enqueue(ledger, send.failure_messages(job.config, week, told, job.clock))
        ledger.commit()
        if failures := send.send_pending(job.config, ledger, job.clock)[1]:
            told.fix += f"\nDelivery failed too. {send.summary(failures)}"
        raise
