"""The counts that need unchanged notes read too. They come from a sample of each week, drawn by a hash of the id."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import lru_cache, partial
from operator import itemgetter
from typing import NamedTuple

from monitor.config import Config
from monitor.dates import line_form
from monitor.figures import WAIT_SECONDS, Cell, FieldFigures, Figures, Group, total
from monitor.measure.definition import QUICK, Definition, Record
from monitor.measure.meter import Meter
from monitor.measure.tally import Tally, count_into, empty_tallies, kept_minutes, merged
from monitor.notes import Reader, UnreadableNoteError, describe_edit, gained_text, is_ciphertext
from monitor.progress import no_progress
from monitor.source.history_sql import Selection
from monitor.source.versions import MICROSECOND, SECOND, Instant, Texts, Timeline, instant

MOST_A_WEEK = 500
MOST_REVIEWED_WHOLE = 2000
"""In a week of up to this many drafts, the review's counts are of every one."""
FIELDS_A_WEEK = 150
"""About how many records of a larger week have each field read whole."""


class Reading(NamedTuple):
    """What one sampled record showed. `gained` is note text, so only the number of equal ones is kept."""

    counts: tuple[str, ...]
    """The names of the figures that it adds one to."""
    form: str | None = None
    is_corrected: bool = False
    gained: str = ""


_reading = lru_cache(maxsize=1000)(Reading)  # Most are alike, and so take no memory of their own.


@dataclass
class Sampled:
    """What one process found in one week."""

    figures: Figures
    readings: list[tuple[float, Reading]] = field(default_factory=list)
    """Each after its record's lot."""
    reviews: dict[tuple[str, str, bool, bool], int] = field(default_factory=partial(defaultdict, int))
    """Records by segment, release, whether untouched and whether quick."""
    last_saves: dict[tuple[str, str], tuple[Instant, Cell]] = field(default_factory=dict)
    """By record id and clinician, of the untouched records that may yet prove to have been signed in a batch."""


def share_of(records: int, most: int = MOST_A_WEEK) -> float:
    return min(most / records, 1) if records else 1


def sample(meter: Meter, bounds: Sequence[datetime], sizes: Sequence[int]) -> list[Figures]:
    """The sampled counts between each bound and the next, given how many records each span has."""
    return sample_and_tally(meter, bounds, sizes, with_tally=False)[0]


def sample_and_tally(
    meter: Meter, bounds: Sequence[datetime], sizes: Sequence[int], with_tally: bool = True
) -> tuple[list[Figures], list[Tally]]:
    """The tally is whole only if no size is above MOST_REVIEWED_WHOLE, since every record is then read."""
    config = meter.config
    shares = [_reviewed_share(size) for size in sizes]
    selection = replace(
        meter.select(bounds), shares=shares, with_every_text=True, with_ids=bool(config.history.clinician)
    )
    fold = partial(_sample_part, config, bounds, sizes, with_tally)
    parts = meter.history.fold_in_parts(selection, fold, meter.show_progress if with_tally else no_progress)
    sampled, tallies = zip(*parts, strict=True)
    _add_signed_in_a_batch(meter, selection, [week for part in sampled for week in part])
    return [_figures_of(week) for week in zip(*sampled, strict=True)], merged(meter, tallies) if with_tally else []


def shares_of(records: int) -> tuple[float, float, float]:
    """The shares of a week's records that are reviewed, that are read, and that have their fields read."""
    read = share_of(records)
    return _reviewed_share(records), read, 1 if read == 1 else share_of(records, FIELDS_A_WEEK)


def _reviewed_share(records: int) -> float:
    return 1 if records <= MOST_REVIEWED_WHOLE else share_of(records)


def _sample_part(
    config: Config,
    bounds: Sequence[datetime],
    sizes: Sequence[int],
    with_tally: bool,
    batches: Iterator[list[Timeline]],
) -> tuple[list[Sampled], list[Tally]]:
    definition, edges = Definition(config, every_change=True), [instant(bound) for bound in bounds]
    weeks = [Sampled(Figures(fields={each.name: FieldFigures() for each in config.fields})) for _ in sizes]
    reviewed, read, fields_read = zip(*map(shares_of, sizes), strict=True)
    tallies = empty_tallies(config, bounds) if with_tally else []
    for batch in batches:
        records = definition.follow(batch, bounds[0], bounds[-1])
        if tallies:
            count_into(tallies, definition, records)
        # A record can be drawn for a week in which the AI only regenerated it, so its lot is checked again.
        drawn = [(record, record.timeline.lot, bisect_right(edges, record.drafted_at) - 1) for record in records]
        for record, lot, place in drawn:
            if lot <= reviewed[place]:
                _add_review(weeks[place], record)
        for record, lot, place in drawn:
            if lot <= read[place]:
                weeks[place].readings.append((lot, _read(definition, record, edges[place + 1])))
        for record, lot, place in drawn if config.fields else ():
            if lot <= fields_read[place]:
                _add_fields(weeks[place].figures.fields, definition.reader, record)
    return weeks, tallies


def _figures_of(parts: Sequence[Sampled]) -> Figures:
    figures, gained = total(part.figures for part in parts), Counter[str]()
    lowest = sorted((each for part in parts for each in part.readings), key=itemgetter(0))[:MOST_A_WEEK]
    figures.sampled = len(lowest)
    for reading, records in Counter(map(itemgetter(1), lowest)).items():
        for name in reading.counts:
            setattr(figures, name, getattr(figures, name) + records)
        if reading.form:
            figures.form_records[reading.form] += records
            if reading.is_corrected:
                figures.form_corrected[reading.form] += records
        if reading.gained:
            gained[reading.gained] += records
    figures.stamped = max(gained.values(), default=0)
    review = figures.review
    for part in parts:
        for (segment, release, is_untouched, is_quick), records in part.reviews.items():
            group = Group(segment, release)
            review.group_records[group] += records
            if is_untouched:
                review.group_untouched[group] += records
            if is_quick:
                review.group_quick[group] += records
    review.records, review.untouched = review.group_records.total(), review.group_untouched.total()
    review.quick = review.group_quick.total()
    return figures


def _add_review(week: Sampled, record: Record) -> None:
    is_untouched = record.is_untouched
    is_quick = is_untouched and record.was_saved_at_once
    week.reviews[record.cell.segment, record.cell.release, is_untouched, is_quick] += 1
    if saves := record.roles.saves:
        week.figures.review.first_save_seconds[_kept_seconds(record.seconds_to_first_save)] += 1
        if is_untouched and not is_quick and (clinician := record.clinician_of(saves[-1])):
            week.last_saves[record.timeline.record_id or "", clinician] = record.timeline.times[saves[-1]], record.cell


def _add_signed_in_a_batch(meter: Meter, selection: Selection, weeks: Sequence[Sampled]) -> None:
    """An untouched record is quick too if its clinician saved another record just before its last save."""
    week_of = {key: week for week in weeks for key in week.last_saves}
    if not (times := [time for week in weeks for time, _ in week.last_saves.values()]):
        return
    with meter.history.close_saves(selection, times, QUICK) as close_saves:
        for record_id, clinician, other_time in close_saves:
            if week := week_of.get(key := (record_id, clinician)):
                time, cell = week.last_saves[key]
                if 0 <= time - other_time <= QUICK // MICROSECOND:
                    del week_of[key]
                    week.reviews[cell.segment, cell.release, True, False] -= 1
                    week.reviews[cell.segment, cell.release, True, True] += 1


def _kept_seconds(seconds: float) -> int:
    if seconds > WAIT_SECONDS[-1]:
        return 60 * kept_minutes(round(seconds * SECOND))
    return WAIT_SECONDS[bisect_left(WAIT_SECONDS, seconds)]


def _read(definition: Definition, record: Record, week_end: Instant) -> Reading:
    history, reader, saves = definition.config.history, definition.reader, record.roles.saves
    counts: list[str] = []
    if saves and record.timeline.times[saves[0]] < week_end:
        counts.append("saved_in_week")
    try:
        draft = record.texts(record.roles.finished)
        if any(map(is_ciphertext, draft[: len(history.text_columns)])):
            counts.append("ciphertext")
        line, found_by = reader.find(draft)
        if record.uncompared:
            return _reading((*counts, "unreadable"))
        if line and not record.changes and _is_masked(reader, draft, line):
            counts.append("masked")
    except UnreadableNoteError:
        return _reading((*counts, "unreadable"))
    changes = record.line_changes
    saved_line = changes[-1][1].after if changes else line
    if line:
        counts += ("found", f"found_by_{found_by}")
    if saves:
        counts.append("sample_saved")
        if saved_line:
            counts += ("found_when_saved",) if line else ("found_when_saved", "gained_line")
    form = line_form(line) if line and not history.name else None
    gained = gained_text(changes[0][1].before, saved_line) if changes else ""
    return _reading(tuple(counts), form, bool(record.corrections), gained)


def _is_masked(reader: Reader, draft: Texts, line: str) -> bool:
    """Whether the line and all the rest are one value."""
    if "\n".join(filter(None, draft)).count(line) < 2:
        return False
    return {section.text for section in reader.sections(draft) if section.text} == {line}


def _add_fields(fields: dict[str, FieldFigures], reader: Reader, record: Record) -> None:
    read: dict[int, dict[str, str | None]] = {}

    def text_of(name: str, place: int) -> str | None:
        if place not in read:
            read[place] = {}
            with suppress(UnreadableNoteError):
                read[place] = reader.fields(record.texts(place))
        return read[place].get(name)

    unreadable = {name for _, change in record.changes for name in change.unreadable}
    for name, figures in fields.items():
        figures.sampled += 1
        drafted = text_of(name, record.roles.finished)
        if drafted is None or name in unreadable:
            figures.unreadable += 1
            continue
        saves = [place for place, change in record.changes if name in change.fields]
        figures.found += bool(drafted or saves)
        if saves:
            before, after = text_of(name, saves[0] - 1) or "", text_of(name, saves[-1]) or ""
            # An edit that was later undone is described as it was made.
            edit = describe_edit(before, after if after != before else text_of(name, saves[0]) or "")
            figures.kinds[edit.kind] += 1
            figures.percent_of_words[round(100 * edit.share)] += 1
