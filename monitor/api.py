"""`Monitor`, which the command line and notebooks both call. A method imports what only it needs, to start quickly."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from monitor.arguments import clock_from, finished_week, finished_weeks
from monitor.config import Config, load
from monitor.files import expanded
from monitor.progress import Progress, no_progress
from monitor.render.compared import comparison_as_json
from monitor.render.document import alert_as_json
from monitor.render.tables import COUNT_COLUMNS, WEEK_COLUMNS, count_rows, week_rows
from monitor.weekly.assessment import Assessment
from monitor.weekly.job import Job
from monitor.weekly.reports import Outcome, backfill, period_report, write_report

if TYPE_CHECKING:
    from pandas import DataFrame

    from monitor.checkup import Finding
    from monitor.records import Listed

ALERT_COLUMNS = ("kind", "week", "since", "field", "segment", "one_clinician", "message")
COUNT_TYPES = {"records": "int64", "changed": "int64", "corrected": "Int64", "low": "float64", "high": "float64"}
RECORD_TYPES = {"changed": "bool", "corrected": "bool"}


class Which(TypedDict, total=False):
    """Narrows a list of records. `first` and `last` are days, and take the place of a week."""

    first: str | date | None
    last: str | date | None
    field: str | None
    segment: str | None
    release: str | None


class Monitor:
    """One clinic's figures, as they stood when this object was made, or at `as_of`.

    Only `backfill` and `run` store anything, and only `run` sends the report.
    A failure raises `monitor.errors.MonitorError`.
    """

    def __init__(
        self,
        config: str | PathLike[str] | Config = "config.toml",
        as_of: str | date | datetime | None = None,
        *,
        show_progress: Progress = no_progress,
    ) -> None:
        self.config = config if isinstance(config, Config) else load(expanded(config))
        clock = clock_from(None if as_of is None else str(as_of), self.config.timezone)
        self.job = Job(self.config, clock, as_of is None, show_progress)

    def weeks(self) -> "DataFrame":
        """A row for each week and field: its counts, the 95% interval of its rate, and its status."""
        return _frame(WEEK_COLUMNS, week_rows(self._assessment.verdict, self.config))

    def counts(self) -> "DataFrame":
        """A row for each week, field, segment, release and rule that had records."""
        return _frame(COUNT_COLUMNS, count_rows(self._assessment.measurements, self.config))

    def alerts(self) -> "DataFrame":
        """Every alert that the weeks raise, whether or not it was sent."""
        report = period_report(self.job, self._assessment, self._assessment.verdict.weeks[0].week)
        alerts = (alert_as_json(report, alert) for alert in report.alerts)
        return _frame(ALERT_COLUMNS, ([alert.get(column) for column in ALERT_COLUMNS] for alert in alerts))

    def records(
        self, week: str | None = None, *, listed: "Listed" = "corrected", **which: Unpack[Which]
    ) -> "DataFrame":
        """The records behind a week's figure, with their ids: those corrected, those changed at all, or all."""
        from monitor.records import RECORD_COLUMNS, listing, record_filter

        rows, _ = listing(self.job, record_filter(self.job, week, **which), listed)
        return _frame(RECORD_COLUMNS, (list(row.values()) for row in rows), RECORD_TYPES)

    def clinicians(self, week: str | None = None, **which: Unpack[Which]) -> "DataFrame":
        """Each clinician's counts and 95% intervals. A record belongs to whoever saved it first."""
        from monitor.records import CLINICIAN_COLUMNS, clinician_rates, record_filter

        rows = clinician_rates(self.job, record_filter(self.job, week, **which))
        return _frame(CLINICIAN_COLUMNS, (list(row.values()) for row in rows))

    def compare(
        self, before: str, after: str, *, field: str | None = None, segment: str | None = None
    ) -> dict[str, Any]:
        """Two releases, weeks or ranges such as "2026-09-01..2026-09-30", like for like."""
        from monitor.comparing import compare_sides

        return comparison_as_json(compare_sides(self.job, before, after, field, segment), self.config)

    def check(self, *, send: bool = False) -> "Iterator[Finding]":
        """Try each part of the set-up. With `send`, each channel gets a test message."""
        from monitor.checkup import checkup

        return checkup(self.job, send)

    def report(self, week: str | None = None) -> Outcome:
        """Write one week's report, by default the last finished week's."""
        from monitor.weekly.pipeline import look_at_week

        report = look_at_week(self.job, finished_week(week, self.job.clock, self.config.timezone))
        return Outcome(report, write_report(report))

    def period(self, first: str | date, last: str | date) -> Outcome:
        """Write one report on the finished weeks that those days touch."""
        weeks = finished_weeks(first, last, self.job.clock, self.config.timezone)
        report = period_report(self.job, self.job.assessment(weeks[-1]), weeks[0])
        return Outcome(report, write_report(report))

    def backfill(self, first: str | date, last: str | date, *, replace: bool = False) -> Outcome:
        """Measure those weeks afresh, store them and report on them. `replace` stores even a week that has shrunk."""
        vars(self).pop("_assessment", None)
        return backfill(self.job, finished_weeks(first, last, self.job.clock, self.config.timezone), replace)

    def run(self, *, resend: str | None = None, dry_run: bool = False) -> Outcome:
        """The scheduled job. Messages that were not accepted are listed in the outcome's `failures`."""
        from monitor.weekly import pipeline

        vars(self).pop("_assessment", None)
        week = None if resend is None else finished_week(resend, self.job.clock, self.config.timezone, "--resend")
        return (pipeline.dry_run if dry_run else pipeline.run)(self.job, week)

    @cached_property
    def _assessment(self) -> Assessment:
        """Kept until `backfill` or `run` changes the ledger."""
        return self.job.assessment(self.job.last_finished)


def _frame(columns: Sequence[str], rows: Iterable[Sequence[Any]], types: dict[str, str] = COUNT_TYPES) -> "DataFrame":
    """The column types are stated, so that an empty table can be filtered and summed like any other."""
    import pandas  # A third of a second, which no command needs to spend.

    frame = pandas.DataFrame(list(rows), columns=list(columns))
    return frame.astype({column: kind for column, kind in types.items() if column in columns})
