"""The exact counts: every record of every week."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from datetime import datetime

from monitor.config import Config
from monitor.errors import InputError
from monitor.figures import DELAY_MINUTES, NONE, Correction, Draft, Figures
from monitor.measure.meter import reader_for
from monitor.measure.records import correction, follow
from monitor.notes import LineChange
from monitor.source.history import Row, microseconds

MOST_NAMES = 1000
MOST_COHORTS_HELD = 20_000
MINUTE = 60_000_000
MINUTES_A_DAY = 24 * 60

Cohort = tuple[int, str | None, str | None, str | None, int]
"""Records that are alike: week, rule, release, segment, number of saves."""


def tally(config: Config, bounds: Sequence[datetime], rows: Iterator[Row]) -> list[Figures]:
    """The figures between each bound and the next."""
    starts = [microseconds(bound) for bound in bounds]
    weeks = [Figures() for _ in bounds[1:]]
    last_drafts = starts[:-1]
    cohorts: dict[Cohort, int] = {}
    records = follow(rows, bounds[0], bounds[-1], config.history.horizon, reader_for(config).line_change)
    for draft, saves, changes, unreadable in records:
        _, time, rule, release, segment, _, _ = draft
        week = bisect_right(starts, time) - 1
        cohort = (week, rule, release, segment, len(saves))
        try:
            cohorts[cohort] += 1
        except KeyError:
            if len(cohorts) >= MOST_COHORTS_HELD:
                _count_cohorts(config, weeks, cohorts)
            cohorts[cohort] = 1
        if time > last_drafts[week]:
            last_drafts[week] = time
        if changes:
            _count_changes(config, weeks[week], draft, changes)
        if unreadable:
            weeks[week].uncompared += 1
    _count_cohorts(config, weeks, cohorts)
    for figures, start, last_draft in zip(weeks, starts, last_drafts, strict=False):
        figures.last_draft_minute = _minutes(last_draft - start)
    return weeks


def refuse_too_many_names(config: Config, week: Figures) -> None:
    for key, names in (("rule", week.rules), ("release", week.releases), ("segment", week.segment_records)):
        if len(names) > MOST_NAMES:
            raise InputError(
                f"history.{key}: the column {getattr(config.history, key)} has more than {MOST_NAMES:,} "
                "different values in one week.",
                f"Name a column that holds a few {key} names, not ids or free text.",
            )


def delay_minutes(delay: int) -> int:
    minutes = _minutes(delay)
    if minutes > DELAY_MINUTES[-1]:
        return -(-minutes // MINUTES_A_DAY) * MINUTES_A_DAY
    return DELAY_MINUTES[bisect_left(DELAY_MINUTES, minutes)]


def _minutes(time: int) -> int:
    """Rounded up."""
    return -(-time // MINUTE)


def _count_cohorts(config: Config, weeks: list[Figures], cohorts: dict[Cohort, int]) -> None:
    """Empty the cohorts into the weeks."""
    for (week, rule, release, segment, saves), records in cohorts.items():
        figures = weeks[week]
        figures.records += records
        figures.saves += saves * records
        figures.saved += records if saves else 0
        figures.drafts[Draft(release or NONE, rule or NONE)] += records
        figures.segment_records[segment or NONE] += records
    for week in {cohort[0] for cohort in cohorts}:
        refuse_too_many_names(config, weeks[week])
    cohorts.clear()


def _count_changes(config: Config, week: Figures, draft: Row, changes: list[tuple[int, LineChange]]) -> None:
    _, time, rule, release, segment, _, _ = draft
    week.line_changed += 1
    if corrected := correction(config, time, changes):
        week.corrected += 1
        week.edits += sum(change.alone for _, change in changes)
        week.corrections[
            Correction(release or NONE, rule or NONE, corrected.kind, delay_minutes(corrected.at - time))
        ] += 1
        week.segment_corrected[segment or NONE] += 1
