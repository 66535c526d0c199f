"""The exact counts: every record of every week."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from itertools import repeat
from operator import add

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

Post = tuple[str, str, str]
"""A clinician, a segment and a release."""


@dataclass
class Tally:
    """The counts between two moments, in a form that is quick to add to. It holds ids, so it is never stored."""

    start: Instant
    last_draft: Instant
    totals: Figures
    """What is neither counted below nor follows from that."""
    clinicians: list[dict[Post, int]]
    """One for each place in the counts."""
    first_drafts: dict[str, Instant] = field(default_factory=dict)
    cells: dict[Cell, Counts] = field(default_factory=dict)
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
    figures.clinicians, *of_fields = _caseloads(week.clinicians)
    for (_, each), caseloads in zip(fields, of_fields, strict=True):
        each.records, each.changed, each.clinicians = figures.records, each.cell_changed.total(), caseloads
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
    places = range(FIRST_FIELD + len(names))
    return [
        Tally(
            start, start, Figures(fields={name: FieldFigures() for name in names}), [defaultdict(int) for _ in places]
        )
        for start in starts
    ]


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
    nothing = [0] * (FIRST_FIELD + len(names))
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
        totals, post = week.totals, None
        if saves := record.roles.saves:
            totals.saved += copies
            totals.saves += copies * len(saves)
            for clinicians, own in record.timeline.clinicians:
                if clinician := clinicians[saves[0]]:
                    week.clinicians[RECORDS][post := (clinician, cell.segment, cell.release)] += own
        if record.changes:
            for place in _count_changes(week, definition, record, places):
                counts[place] += 1
                if post:
                    week.clinicians[place][post] += 1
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
    for cell, counts in other.cells.items():
        week.cells[cell] = list(map(add, week.cells[cell], counts)) if cell in week.cells else counts
    for whole, part in zip(week.clinicians, other.clinicians, strict=True):
        for post, records in part.items():
            whole[post] += records
    for key, records in other.delays.items():
        week.delays[key] += records


def _caseloads(clinicians: list[dict[Post, int]]) -> Iterator[Counter[Caseload]]:
    """The line's, and then each field's."""
    posts = clinicians[RECORDS]
    releases = Counter(post[:2] for post in posts)
    loads = [(*post[1:], records, releases[post[:2]] > 1) for post, records in posts.items()]
    for place in (CHANGED, *range(FIRST_FIELD, len(clinicians))):
        changed, corrected = clinicians[place], clinicians[CORRECTED] if place == CHANGED else {}
        alike = Counter(
            zip(loads, map(changed.get, posts, repeat(0)), map(corrected.get, posts, repeat(0)), strict=True)
        )
        yield Counter(
            {
                Caseload(segment, release, records, hits, alone, is_shared): many
                for ((segment, release, records, is_shared), hits, alone), many in alike.items()
            }
        )
