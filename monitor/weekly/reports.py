"""Putting a report together and writing its files, and the backfill, which stores weeks but sends nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from monitor.errors import DeliveryError
from monitor.files import write_atomically
from monitor.judge.period import period
from monitor.ledger import measurements
from monitor.render.full_report import full_report
from monitor.render.report import Report
from monitor.render.tables import counts_csv, weekly_csv
from monitor.weekly.assessment import Assessment, Restatement, assess
from monitor.weekly.job import Job
from monitor.weekly.places import COUNTS_FILE, claim_ledger, claim_output_folder, output_folder
from monitor.weeks import Week


@dataclass(frozen=True)
class Outcome:
    report: Report
    path: Path
    """Where the full report was written."""
    restatements: list[Restatement] = field(default_factory=list)
    is_new: bool = True
    """False if an earlier run had made this report already."""
    sent: int = 0
    failures: list[DeliveryError] = field(default_factory=list)
    beside: Path | None = None
    """The weekly table of a backfill, or the email of a dry run."""


def backfill(job: Job, weeks: Sequence[Week], shrink: bool = False) -> Outcome:
    with job.ledger(write=True) as ledger:
        claim_ledger(job.config, ledger)
        stored = measurements.load(ledger, job.config, job.clock)
        assessment = job.read(lambda meter: assess(meter, stored, weeks[-1], afresh=weeks, shrink=shrink))
        measurements.append(ledger, job.config, job.clock, (each for each in assessment.fresh if each.week >= weeks[0]))
        ledger.commit()
    report = period_report(job, assessment, weeks[0])
    path, table = write_report(report), report.path(".csv")
    write_atomically(table, weekly_csv(report))
    write_counts(report, assessment)
    return Outcome(report, path, assessment.restatements, beside=table)


def period_report(job: Job, assessment: Assessment, first: Week) -> Report:
    report = report_without_news(job, assessment, first)
    return replace(report, news=report.alerts, period=period(report.verdict, first, report.last.week))


def report_without_news(job: Job, assessment: Assessment, first: Week) -> Report:
    by_week = {judged.week: judged for judged in (*assessment.verdict.weeks, *assessment.older)}
    return Report(
        job.config,
        job.clock,
        assessment.proof,
        assessment.verdict,
        weeks=[by_week[week] for week in sorted(by_week) if week >= first],
        news=[],
        folder=output_folder(job.config),
        older=frozenset(judged.week for judged in assessment.older),
        rewrites=assessment.rewrites,
    )


def write_report(report: Report, ending: str = ".html") -> Path:
    claim_output_folder(report.config)
    write_atomically(report.path(ending), full_report(report))
    return report.path(ending)


def write_counts(report: Report, assessment: Assessment) -> None:
    write_atomically(report.folder / COUNTS_FILE, counts_csv(assessment.measurements, report.config))
