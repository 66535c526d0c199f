"""The exact counts: every record of every week."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from operator import add
from typing import TypeVar

from monitor.config import Config
from monitor.figures import (
    DELAY_MINUTES,
    Caseload,
    Cell,
    Correction,
    Delay,
    Draft,
    FieldFigures,
    Figures,
    FirstDraft,
    total,
)
from monitor.measure.definition import Definition, Record
from monitor.measure.meter import Meter
from monitor.measure.names import MOST_NAMES_A_WEEK, refuse_one_offs, refuse_too_many_names
from monitor.source.versions import SECOND, Instant, Timeline, instant, moment

MINUTE = 60 * SECOND
MINUTES_A_DAY = 24 * 60
_DELAYS = [minutes * MINUTE for minutes in DELAY_MINUTES]

RECORDS, CHANGED, CORRECTED, FIRST_FIELD = range(4)
Counts = list[int]
"""Of some records, at the places above. Then for each of the config's fields, how many had it changed."""

Key = TypeVar("Key")


@dataclass
class Tally:
    """The counts between two moments, in a form that is quick to add to. It holds ids, so it is never stored."""

    start: Instant
    last_draft: Instant
    totals: Figures
    """What is neither counted below nor follows from that."""
    first_drafts: dict[str, Instant] = field(default_factory=dict)
    cells: dict[Cell, Counts] = field(default_factory=dict)
    clinicians: dict[tuple[str, str, str], Counts] = field(default_factory=dict)
    """By clinician, segment and release."""
    delays: dict[tuple[int, str, int], int] = field(default_factory=partial(defaultdict, int))
    """By place in the counts, release and minutes."""


def tally(meter: Meter, bounds: Sequence[datetime]) -> list[Tally]:
    """Count the records drafted between each bound and the next."""
    selection = replace(meter.select(bounds), alike_within=meter.config.history.horizon)
    fold = partial(_tally_part, meter.config, bounds)
    return merged(meter, meter.history.fold_in_parts(selection, fold, meter.show_progress))


def merged(meter: Meter, parts: Sequence[list[Tally]]) -> list[Tally]:
    """What several processes counted, once its names are known to be fit for a report."""
    config, (weeks, *others) = meter.config, parts
    for part in others:
        for week, other in zip(weeks, part, strict=True):
            _merge(week, other)
    records = [Counter({cell: counts[RECORDS] for cell, counts in week.cells.items()}) for week in weeks]
    whole = Counter[Cell]()
    for cells in records:
        refuse_too_many_names(config, cells)
        whole.update(cells)
    refuse_one_offs(config, [whole, *records], whole, meter.latest_cells)
    return weeks


def figures_of(week: Tally) -> Figures:
    figures = week.totals
    fields = list(enumerate(figures.fields.values(), FIRST_FIELD))
    for cell, counts in week.cells.items():
        figures.cells.records[cell] = counts[RECORDS]
        figures.drafts[Draft(cell.release, cell.rule)] += counts[RECORDS]
        figures.segment_records[cell.segment] += counts[RECORDS]
        if counts[CHANGED]:
            figures.cells.changed[cell] = counts[CHANGED]
        if counts[CORRECTED]:
            figures.cells.corrected[cell] = counts[CORRECTED]
            figures.segment_corrected[cell.segment] += counts[CORRECTED]
        for place, each in fields:
            if counts[place]:
                each.cell_changed[cell] = counts[place]
    figures.records = figures.cells.records.total()
    figures.line_changed, figures.corrected = figures.cells.changed.total(), figures.cells.corrected.total()
    figures.clinicians = _caseloads(week, CHANGED)
    for place, each in fields:
        each.records, each.changed, each.clinicians = (
            figures.records,
            each.cell_changed.total(),
            _caseloads(week, place),
        )
    delays = {CHANGED: figures.delays} | {place: each.delays for place, each in fields}
    for (place, release, minutes), records in week.delays.items():
        delays[place][Delay(release, minutes)] = records
    figures.last_draft_minute = -((week.start - week.last_draft) // MINUTE)
    figures.first_drafts.update(FirstDraft(name, int(moment(at).timestamp())) for name, at in week.first_drafts.items())
    return figures


def kept_minutes(time: int) -> int:
    """A span of microseconds, rounded up as DELAY_MINUTES says."""
    if time > _DELAYS[-1]:
        return -(-time // (MINUTES_A_DAY * MINUTE)) * MINUTES_A_DAY
    return DELAY_MINUTES[bisect_left(_DELAYS, time)]


def empty_tallies(config: Config, bounds: Sequence[datetime]) -> list[Tally]:
    starts, names = map(instant, bounds[:-1]), [each.name for each in config.fields]
    return [Tally(start, start, Figures(fields={name: FieldFigures() for name in names})) for start in starts]


def _tally_part(config: Config, bounds: Sequence[datetime], batches: Iterator[list[Timeline]]) -> list[Tally]:
    definition, weeks = Definition(config), empty_tallies(config, bounds)
    for batch in batches:
        count_into(weeks, definition, definition.follow(batch, bounds[0], bounds[-1]))
    return weeks


def count_into(weeks: list[Tally], definition: Definition, records: list[Record]) -> None:
    """Adds each record to its week. This loop runs once a record, so it stays flat and plain."""
    config, starts = definition.config, [week.start for week in weeks]
    names = [each.name for each in config.fields]
    places: dict[str | None, int] = {None: CHANGED, **{name: place for place, name in enumerate(names, FIRST_FIELD)}}
    nothing, by_clinician = [0] * (FIRST_FIELD + len(names)), bool(config.history.clinician)
    for record in records:
        drafted_at, cell, copies = record.drafted_at, record.cell, record.timeline.copies
        week = weeks[bisect_right(starts, drafted_at) - 1]
        if not (counts := week.cells.get(cell)):
            counts = week.cells[cell] = nothing.copy()
            week.first_drafts.setdefault(cell.release, drafted_at)
            if not len(week.cells) % (10 * MOST_NAMES_A_WEEK):
                refuse_too_many_names(config, week.cells)  # Before they fill the memory.
        counts[RECORDS] += copies
        if drafted_at > week.last_draft:
            week.last_draft = drafted_at
        elif drafted_at < week.first_drafts[cell.release]:
            week.first_drafts[cell.release] = drafted_at
        totals, own = week.totals, None
        if saves := record.roles.saves:
            totals.saved += copies
            totals.saves += copies * len(saves)
            if by_clinician and (clinician := record.clinician):
                if not (own := week.clinicians.get(post := (clinician, cell.segment, cell.release))):
                    own = week.clinicians[post] = nothing.copy()
                own[RECORDS] += copies
        if record.changes:
            for place in _count_changes(week, definition, record, places):
                counts[place] += 1
                if own:
                    own[place] += 1
        if record.out_of_order:
            totals.out_of_order += 1
            totals.out_of_order_changed += record.order_matters


def _count_changes(week: Tally, definition: Definition, record: Record, places: dict[str | None, int]) -> list[int]:
    """Returns the places of the counts that this record adds to."""
    totals, cell, times, drafted_at = week.totals, record.cell, record.timeline.times, record.drafted_at
    counted: list[int] = []
    unreadable: tuple[str, ...] = ()
    for save, change in record.changes:
        minutes = kept_minutes(times[save] - drafted_at)
        unreadable += change.unreadable
        for name in (None, *change.fields) if change.line else change.fields:
            if (place := places[name]) not in counted:
                counted.append(place)
                week.delays[place, cell.release, minutes] += 1
    if unreadable or record.uncompared:
        totals.uncompared += record.uncompared
        for name in set(unreadable):
            totals.fields[name].uncompared += 1
    if corrections := record.corrections:
        counted.append(CORRECTED)
        within = kept_minutes(times[corrections[0][0]] - drafted_at)
        totals.edits += len(corrections)
        totals.corrections[Correction(cell.release, cell.rule, definition.correction_kind(record), within)] += 1
    return counted


def _merge(week: Tally, other: Tally) -> None:
    week.totals, week.last_draft = total([week.totals, other.totals]), max(week.last_draft, other.last_draft)
    for release, time in other.first_drafts.items():
        week.first_drafts[release] = min(time, week.first_drafts.get(release, time))
    add_counts(week.cells, other.cells)
    add_counts(week.clinicians, other.clinicians)
    for key, records in other.delays.items():
        week.delays[key] += records


def add_counts(whole: dict[Key, Counts], part: dict[Key, Counts]) -> None:
    for key, counts in part.items():
        whole[key] = list(map(add, whole[key], counts)) if key in whole else counts


def _caseloads(week: Tally, changed: int) -> Counter[Caseload]:
    releases = Counter(key[:2] for key in week.clinicians)
    alike = Counter(
        (
            segment,
            release,
            counts[RECORDS],
            counts[changed],
            counts[CORRECTED] * (changed == CHANGED),
            releases[who, segment] > 1,
        )
        for (who, segment, release), counts in week.clinicians.items()
    )
    return Counter({Caseload(*key): clinicians for key, clinicians in alike.items()})
