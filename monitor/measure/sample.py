"""Up to 500 drafts a week, chosen by a hash of the id, for the counts that need unchanged notes read too."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime, timedelta

from monitor.dates import line_form
from monitor.figures import Figures
from monitor.measure.meter import Meter
from monitor.measure.records import Difference, Followed, follow
from monitor.notes import LineChange, UnreadableNoteError, Version
from monitor.source.history import microseconds
from monitor.source.history_sql import Selection

MOST_A_WEEK = 500


def follow_sample(
    meter: Meter,
    bounds: Sequence[datetime],
    sizes: Sequence[int],
    horizon: timedelta,
    compare: Callable[[Version, Version], Difference | None],
    *,
    with_every_change: bool = False,
) -> Iterator[tuple[int, Followed[Difference]]]:
    """Each sampled record, after the place of its week. `sizes` says how many records each week has."""
    chosen = _choose(meter, bounds, sizes)
    selection = Selection(
        bounds[0],
        min(bounds[-1] + horizon, meter.hidden_from),
        record_ids=tuple({record_id for week in chosen for record_id in week}),
        with_ids=True,
        with_drafts=True,
        with_every_change=with_every_change,
    )
    starts = [microseconds(bound) for bound in bounds]
    with meter.history.rows(selection) as rows:
        for record in follow(rows, bounds[0], bounds[-1], horizon, compare):
            _, time, *_, record_id = record[0]
            week = bisect_right(starts, time) - 1
            # A record can be chosen for a week in which the AI only regenerated it.
            if record_id in chosen[week]:
                yield week, record


def add_sample(meter: Meter, bounds: Sequence[datetime], weeks: Sequence[Figures]) -> None:
    ends = [microseconds(bound) for bound in bounds[1:]]
    sizes = [week.records for week in weeks]
    for place, record in follow_sample(meter, bounds, sizes, meter.config.history.horizon, meter.reader.line_change):
        _count(meter, weeks[place], ends[place], record)


def _choose(meter: Meter, bounds: Sequence[datetime], sizes: Sequence[int]) -> list[set[str]]:
    shares = [min(MOST_A_WEEK / size, 1) if size else 0 for size in sizes]
    drafts = Selection(bounds[0], min(bounds[-1], meter.hidden_from))
    candidates: list[set[tuple[int, str]]] = [set() for _ in sizes]
    for record_id, week, id_hash in meter.history.sample(drafts, bounds[:-1], shares):
        candidates[week - 1].add((id_hash, record_id))
    return [
        {record_id for _, record_id in (sorted(week)[:MOST_A_WEEK] if size > MOST_A_WEEK else week)}
        for week, size in zip(candidates, sizes, strict=True)
    ]


def _count(meter: Meter, week: Figures, week_end: int, record: Followed[LineChange]) -> None:
    (_, _, _, _, _, texts, _), saves, changes, unreadable = record
    week.sampled += 1
    week.saved_in_week += bool(saves) and saves[0] < week_end
    try:
        line = meter.reader.line(tuple(texts or ()))
    except UnreadableNoteError:
        unreadable = True
    if unreadable:
        week.unreadable += 1
        return
    week.found += bool(line)
    if saves:
        saved_line = changes[-1][1].after if changes else line
        week.sample_saved += 1
        week.found_when_saved += bool(saved_line)
        week.gained_line += bool(saved_line) and not line
    if line and not meter.config.history.name:
        form = line_form(line)
        week.form_records[form] += 1
        if any(change.alone for _, change in changes):
            week.form_corrected[form] += 1
