"""The records and clinicians behind a count. They hold ids and lines, so they go only where the user asks."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

from monitor.errors import InputError
from monitor.measure.definition import Definition
from monitor.measure.meter import Meter
from monitor.measure.tally import CHANGED, CORRECTED, FIRST_FIELD, RECORDS, tally
from monitor.notes import LineChange
from monitor.source.versions import moment


@dataclass(frozen=True, slots=True)
class Record:
    record_id: str
    drafted_at: datetime
    rule: str
    release: str
    segment: str
    clinician: str | None
    kind: str | None
    """None unless it was corrected."""
    saves: int
    changes: list[LineChange]
    fields: tuple[str, ...]
    """Those that a save changed."""
    changed: bool
    """Whether a save changed the field that was asked about, or else the line."""


class Counts(NamedTuple):
    records: int
    changed: int
    corrected: int


def list_records(
    meter: Meter,
    start: datetime,
    end: datetime,
    *,
    field: str | None = None,
    segment: str | None = None,
    release: str | None = None,
) -> Iterator[Record]:
    """Every record drafted between those moments, in no useful order."""
    definition, is_line = Definition(meter.config), _place_of(meter, field) == CHANGED
    with meter.history.timelines(replace(meter.select([start, end]), with_ids=True)) as batches:
        for record in definition.follow_all(batches, start, end):
            cell, fields = record.cell, record.field_changes
            if segment in (None, cell.segment) and release in (None, cell.release):
                changes = [change for _, change in record.line_changes]
                yield Record(
                    record.timeline.record_id or "",
                    moment(record.drafted_at).astimezone(meter.config.timezone),
                    cell.rule,
                    cell.release,
                    cell.segment,
                    record.clinician,
                    definition.correction_kind(record) if record.corrections else None,
                    len(record.roles.saves),
                    changes,
                    tuple(each.name for each in meter.config.fields if each.name in fields),
                    changed=bool(changes) if is_line else field in fields,
                )


def by_clinician(
    meter: Meter,
    start: datetime,
    end: datetime,
    *,
    field: str | None = None,
    segment: str | None = None,
    release: str | None = None,
) -> dict[str, Counts]:
    """A record belongs to whoever saved it first. Only the line can be corrected."""
    changed, (week,) = _place_of(meter, field), tally(meter, [start, end])
    found = {place: Counter[str]() for place in (RECORDS, changed, CORRECTED)}
    for place, counts in found.items():
        for (clinician, own_segment, own_release), records in week.clinicians[place].items():
            if segment in (None, own_segment) and release in (None, own_release):
                counts[clinician] += records
    return {
        clinician: Counts(records, found[changed][clinician], found[CORRECTED][clinician] * (changed == CHANGED))
        for clinician, records in found[RECORDS].items()
    }


def _place_of(meter: Meter, field: str | None) -> int:
    line, names = meter.config.history.line_name, [each.name for each in meter.config.fields]
    if field is None or field == line:
        return CHANGED
    if field not in names:
        raise InputError(f"The config has no field called {field}.", f"Name one of: {', '.join([line, *names])}.")
    return FIRST_FIELD + names.index(field)
