"""The records behind a figure. They hold ids, so they go only to the terminal or to the caller."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, Literal, get_args

from monitor.arguments import days_from, finished_week, refuse_half_a_range
from monitor.config import Config
from monitor.errors import InputError
from monitor.figures import NONE
from monitor.measure.listing import Record, by_clinician, list_records
from monitor.measure.meter import Meter
from monitor.rates import Rate
from monitor.weekly.job import Job
from monitor.weeks import midnight

Listed = Literal["corrected", "changed", "all"]

RECORD_COLUMNS = ("id", "drafted_at", "segment", "release", "rule", "changed", "corrected", "kind", "fields")
CLINICIAN_COLUMNS = ("clinician", "records", "changed", "corrected", "low", "high", "changed_low", "changed_high")


@dataclass(frozen=True)
class RecordFilter:
    """The records drafted from the first day to the last. With `field`, its changes take the place of the line's."""

    first: date
    last: date
    field: str | None
    segment: str | None
    release: str | None


def record_filter(
    job: Job,
    week: str | None = None,
    first: str | date | None = None,
    last: str | date | None = None,
    field: str | None = None,
    segment: str | None = None,
    release: str | None = None,
) -> RecordFilter:
    """By default, the last finished week's records."""
    history = job.config.history
    refuse_half_a_range(week, first, last)
    for key, name in (("segment", segment), ("release", release)):
        if name is not None and not getattr(history, key):
            raise InputError(f"The config names no {key} column.", f'Add {key} = "COLUMN" to [history].')
    whole = finished_week(week, job.clock, job.config.timezone)
    days = (whole.monday, whole.sunday) if first is None or last is None else days_from(first, last)
    return RecordFilter(*days, None if field == history.line_name else field, segment, release)


def listing(job: Job, wanted: RecordFilter, listed: Listed) -> tuple[list[dict[str, Any]], dict[str, int]]:
    """The listed records in the order of their drafts, and the totals of all that pass the filter."""
    if listed not in get_args(Listed):
        raise InputError(f"There is no list called {listed!r}.", f"Name one of: {', '.join(get_args(Listed))}.")

    def read(meter: Meter) -> tuple[list[dict[str, Any]], dict[str, int]]:
        rows, totals = [], {"records": 0, "corrected": 0, "line_changed": 0, "changed": 0}
        for record in list_records(meter, **_arguments(job.config, wanted)):
            totals["records"] += 1
            totals["corrected"] += record.kind is not None
            totals["line_changed"] += bool(record.changes)
            totals["changed"] += record.changed
            if listed == "all" or (record.changed if listed == "changed" or wanted.field else record.kind):
                rows.append((record.drafted_at.timestamp(), _as_row(record)))
        if not wanted.field:
            del totals["changed"]
        return [row for _, row in sorted(rows, key=lambda pair: pair[0])], totals

    return job.read(read)


def clinician_rates(job: Job, wanted: RecordFilter) -> list[dict[str, Any]]:
    """In order of name, so as not to rank people. `low` and `high` bound the rate of `corrected`, or of a field."""
    if not job.config.history.clinician:
        raise InputError("The config does not say who saved a record.", 'Add clinician = "COLUMN" to [history].')
    rows = []
    for name, counts in sorted(job.read(lambda meter: by_clinician(meter, **_arguments(job.config, wanted))).items()):
        changed, corrected = Rate(counts.changed, counts.records), None if wanted.field else counts.corrected
        main = changed if corrected is None else Rate(corrected, counts.records)
        values = name, counts.records, counts.changed, corrected, *main.interval(), *changed.interval()
        rows.append(dict(zip(CLINICIAN_COLUMNS, values, strict=True)))
    return rows


def _arguments(config: Config, wanted: RecordFilter) -> dict[str, Any]:
    start, end = (midnight(day, config.timezone) for day in (wanted.first, wanted.last + timedelta(days=1)))
    return {"start": start, "end": end, "field": wanted.field, "segment": wanted.segment, "release": wanted.release}


def _as_row(record: Record) -> dict[str, Any]:
    return {
        "id": record.record_id,
        "drafted_at": record.drafted_at.isoformat(timespec="seconds"),
        "segment": record.segment,
        "release": record.release,
        "rule": record.rule,
        "changed": record.changed,
        "corrected": record.kind is not None,
        "kind": "corrected" if record.kind == NONE else record.kind,
        "fields": sorted(record.fields),
    }
