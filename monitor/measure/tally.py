"""The exact counts: every record of every week."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import chain

from monitor.config import Config
from monitor.errors import InputError
from monitor.figures import DELAY_MINUTES, NONE, Correction, Draft, Figures
from monitor.measure.meter import reader_for
from monitor.measure.records import correction, follow
from monitor.notes import LineChange
from monitor.source.history import BULK, microseconds
from monitor.source.streaming import Row

MOST_NAMES = 1000
MOST_COHORTS_HELD = 20_000
MINUTE = 60_000_000
MINUTES_A_DAY = 24 * 60

Cohort = tuple[int, str | None, str | None, str | None, int]
"""Records that are alike: week, rule, release, segment, number of saves."""


def tally(config: Config, bounds: Sequence[datetime], rows: Iterator[Row]) -> list[Figures]:
    """The figures between each bound and the next."""
    counts = _Tally(config, bounds)
    paired = counts.take_bulk(rows)
    records = follow(paired, bounds[0], bounds[-1], config.history.horizon, reader_for(config).line_change)
    for draft, saves, changes, unreadable in records:
        week = counts.add(draft, len(saves), 1)
        if changes:
            _count_changes(config, week, draft, changes)
        if unreadable:
            week.uncompared += 1
    return counts.finish()


def refuse_too_many_names(config: Config, week: Figures) -> None:
    for key, names in (("rule", week.rules), ("release", week.releases), ("segment", week.segment_records)):
        if len(names) > MOST_NAMES:
            raise InputError(
                f"history.{key}: the column {getattr(config.history, key)} has more than {MOST_NAMES:,} "
                "different values in one week.",
                f"Name a column that holds a few {key} names, not ids or free text.",
            )


class _Tally:
    """Counts records by cohort, which takes one step a record, and spreads the cohorts over the figures later."""

    def __init__(self, config: Config, bounds: Sequence[datetime]) -> None:
        self._config = config
        self._starts = [microseconds(bound) for bound in bounds[:-1]]
        self._last_drafts = self._starts.copy()
        self._weeks = [Figures() for _ in self._starts]
        self._cohorts: dict[Cohort, int] = {}

    def take_bulk(self, rows: Iterator[Row]) -> Iterator[Row]:
        """Count the rows that stand for many records, which come first, and return the others."""
        for row in rows:
            step, *_, texts, _ = row
            if step != BULK:
                return chain([row], rows)
            records, saves = map(int, filter(None, texts or ()))
            self.add(row, saves, records)
        return rows

    def add(self, draft: Row, saves: int, records: int) -> Figures:
        """Returns the draft's week."""
        _, time, rule, release, segment, _, _ = draft
        week = bisect_right(self._starts, time) - 1
        cohort = (week, rule, release, segment, saves)
        try:
            self._cohorts[cohort] += records
        except KeyError:
            if len(self._cohorts) >= MOST_COHORTS_HELD:
                self._spread()
            self._cohorts[cohort] = records
        if time > self._last_drafts[week]:
            self._last_drafts[week] = time
        return self._weeks[week]

    def finish(self) -> list[Figures]:
        self._spread()
        for figures, start, last_draft in zip(self._weeks, self._starts, self._last_drafts, strict=True):
            figures.last_draft_minute = _minutes(last_draft - start)
        return self._weeks

    def _spread(self) -> None:
        for (week, rule, release, segment, saves), records in self._cohorts.items():
            figures = self._weeks[week]
            figures.records += records
            figures.saves += saves * records
            figures.saved += records if saves else 0
            figures.drafts[Draft(release or NONE, rule or NONE)] += records
            figures.segment_records[segment or NONE] += records
        for week in {cohort[0] for cohort in self._cohorts}:
            refuse_too_many_names(self._config, self._weeks[week])
        self._cohorts.clear()


def _count_changes(config: Config, week: Figures, draft: Row, changes: list[tuple[int, LineChange]]) -> None:
    _, time, rule, release, segment, _, _ = draft
    week.line_changed += 1
    if corrected := correction(config, time, changes):
        within = _kept_delay(_minutes(corrected.at - time))
        week.corrected += 1
        week.edits += sum(change.alone for _, change in changes)
        week.corrections[Correction(release or NONE, rule or NONE, corrected.kind, within)] += 1
        week.segment_corrected[segment or NONE] += 1


def _kept_delay(minutes: int) -> int:
    if minutes > DELAY_MINUTES[-1]:
        return -(-minutes // MINUTES_A_DAY) * MINUTES_A_DAY
    return DELAY_MINUTES[bisect_left(DELAY_MINUTES, minutes)]


def _minutes(time: int) -> int:
    """Rounded up."""
    return -(-time // MINUTE)
