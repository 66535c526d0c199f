"""A figure by week and segment. There can be ten thousand such series, and few are worth a closer look."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from math import exp, log, log1p, sqrt

from monitor.judge.alerts import Figure
from monitor.judge.evidence import LEAST_WOBBLE, WOBBLE_MARGIN, chance_z, shift_z, signed_root
from monitor.judge.judged import POOLED_WEEKS, Reading
from monitor.judge.saving import ABOUT_AS_FAR, headline_of
from monitor.judge.splits import LONGEST_REFERENCE, LONGEST_WINDOW, Split
from monitor.rates import Rate, log_odds, shifted, smoothed

SCREENED_WINDOWS = (1, 2, 4, 8, 16)
SCREEN_MARGIN = 0.85
"""A window of another length can have this much more evidence than the nearest screened one."""
LESS_AGAINST_OTHERS = 1
"""While the others stay about where they were, a move that is clear against its own past needs this much less z."""
OTHERS_MOVED_Z = 3.5
SHARES_THAT_MAY_MOVE = (0.2, 0.35, 0.5, 0.65, 0.8)
SUPPORT_FOR_SOME = 5
"""The log of how much likelier it must be that only some segments moved, than that all did."""


class Track:
    """One figure of the line or of a field, with a row for each week and a column for each segment."""

    def __init__(
        self, readings: Sequence[Reading | None], figure: Figure, field: str | None, changed: "Track | None" = None
    ) -> None:
        """A week that is not sound has no reading. `changed` stands beside `corrected`, which saving can move alone."""
        self.figure, self.field, self.changed = figure, field, changed
        self.readings = {row: each for row, each in enumerate(readings) if each and figure in each.segment_hits}
        self.hits = {row: each.segment_hits[figure] for row, each in self.readings.items()}
        self.records = {row: each.segment_records for row, each in self.readings.items()}
        self.totals = {row: Rate(sum(self.hits[row]), sum(self.records[row])) for row in self.readings}
        self._some_moved: dict[tuple[int, int, int], int] = {}

    def last_rows(self, row: int) -> list[int]:
        return [each for each in range(row + 1 - POOLED_WEEKS, row + 1) if each in self.readings]

    def summed(self, rows: Sequence[int]) -> Iterator[tuple[int, int]]:
        """Each segment's hits and records."""
        return ((sum(hits), sum(records)) for hits, records in self._by_column(rows))

    def _by_column(self, rows: Sequence[int]) -> Iterator[tuple[Sequence[int], Sequence[int]]]:
        hits, records = (zip(*(table[row] for row in rows), strict=True) for table in (self.hits, self.records))
        return zip(hits, records, strict=True)

    def rates(self, rows: Sequence[int], column: int) -> tuple[Rate, Rate]:
        """The segment's, and that of all the others."""
        rows = [row for row in rows if row in self.readings]
        own = Rate(sum(self.hits[row][column] for row in rows), sum(self.records[row][column] for row in rows))
        return own, Rate(sum(self.totals[row].count for row in rows), sum(self.totals[row].of for row in rows)) - own

    def differs(self, rows: list[int], column: int) -> bool:
        """Whether a segment's excess of corrections is also one of changes, where those are known."""
        if not self.changed:
            return True
        (own, others), (changed, changed_elsewhere) = self.rates(rows, column), self.changed.rates(rows, column)
        if not (changed.of and changed_elsewhere.of):
            return True
        # Where few changes are alone, autosave at one segment is enough to multiply its corrections.
        is_headline = headline_of(others.value, changed_elsewhere.value) == "corrected"
        return is_headline and changed.value - changed_elsewhere.value >= ABOUT_AS_FAR * (own.value - others.value)

    def is_its_own(self, split: Split, column: int, before: list[int], after: list[int], z: float) -> bool:
        """Whether a move is more than a change in the way of saving, and is not one that every segment made."""
        if self.changed:
            old, new = (self.changed.rates(rows, column)[0] for rows in (before, after))
            if old.of and new.of and (new.value - old.value) / split.change < ABOUT_AS_FAR:
                return False
        old, new = (self.rates(rows, column)[1] for rows in (before, after))
        if not (old.of and new.of):
            return False
        expected = split.reference.at_share(shifted(split.reference.smoothed_share, _move(old, new)))
        beyond = shift_z(expected, split.window) * (1 if split.z > 0 else -1)
        # The expected rate is worked out from three others, and is only as sure as they are.
        own = 1 / (split.window.records * expected.variance)
        assumed = own + 1 / (expected.records * expected.variance)
        actual = own + sum(
            1 / (rate.count + 0.5) + 1 / (rate.of - rate.count + 0.5) for rate in (split.reference.rate, old, new)
        )
        needed = z if abs(chance_z(old, new)) >= OTHERS_MOVED_Z else z - LESS_AGAINST_OTHERS
        return beyond * sqrt(assumed / actual) >= needed or split.z * self.only_some_moved(before, after) > 0

    def only_some_moved(self, before: Sequence[int], after: Sequence[int]) -> int:
        """1 if some segments rose while the rest stayed, -1 if some fell, and 0 if all went alike.

        Several that jump together lift the others' average, and so would hide one another.
        """
        key = before[0], after[0], after[-1]
        if key not in self._some_moved:
            segments = [(*old, *new) for old, new in zip(self.summed(before), self.summed(after), strict=True)]
            self._some_moved[key] = _only_some_moved(segments, len(after))
        return self._some_moved[key]

    def suspects(self, rows: list[int], least_z: Sequence[float], learning: int) -> Iterator[tuple[int, list[int]]]:
        """Each segment that may have shifted, with the rows in which to look. `least_z` is for each of `rows`."""
        for column, (hits, records) in enumerate(self._by_column(rows)):
            if not (places := _unsteady(hits, records, SCREEN_MARGIN * least_z[learning], learning)):
                continue
            sums, sizes = [0, *accumulate(hits)], [0, *accumulate(records)]
            found = [
                rows[place]
                for place in places
                if any(
                    self._is_apart(column, rows[start:onset], rows[onset : place + 1], least_z[place])
                    for start, onset in _far_windows(sums, sizes, place + 1, SCREEN_MARGIN * least_z[place], learning)
                )
            ]
            if found:
                yield column, found

    def _is_apart(self, column: int, before: list[int], after: list[int], least_z: float) -> bool:
        """A quick `is_its_own` that errs toward yes, so that a rise everywhere is not followed at each segment."""
        (was, old), (now, new) = self.rates(before, column), self.rates(after, column)
        expected = shifted(smoothed(was.count, was.of), _move(old, new))
        is_beyond = (
            abs(signed_root(expected, was.of, now.value, now.of)) >= SCREEN_MARGIN * least_z - LESS_AGAINST_OTHERS
        )
        return is_beyond or bool(self.only_some_moved(before, after))


def _unsteady(hits: Sequence[int], records: Sequence[int], z: float, learning: int) -> list[int]:
    """The places at which a run of weeks could reach `z`: a two-sided CUSUM, and the only step taken for every count.

    A run of n weeks reaches `z` if their scores add up to z√n. For n from 1 to 16, `slack` × n + `limit` is less.
    """
    slack = z / (1 + sqrt(LONGEST_WINDOW))
    limit, wobble, up, down, places = z - slack, WOBBLE_MARGIN * LEAST_WOBBLE, 0.0, 0.0, []
    past_hits, past_records = sum(hits[:learning]) + 0.5, sum(records[:learning]) + 1.0
    for place in range(learning, len(hits)):
        if size := records[place]:
            count, share = hits[place], past_hits / past_records
            variance = size * share * (1 - share)
            score = (count - size * share) / sqrt(variance + wobble * variance * variance)
            up = up + score - slack if up + score > slack else 0.0
            # A fall has more evidence than its score says, most of all where counts are small.
            down = down - 1.2 * score - slack if down - 1.2 * score > slack else 0.0
            if up > limit or down > limit:
                places.append(place)
            # The past fades, since a reference reaches back only a year.
            past_hits, past_records = 0.98 * past_hits + count + 0.01, 0.98 * past_records + size + 0.02
    return places


def _far_windows(sums: list[int], sizes: list[int], end: int, z: float, learning: int) -> Iterator[tuple[int, int]]:
    """Where the reference and the window begin, for each screened window that lies `z` from its reference."""
    for length in SCREENED_WINDOWS:
        if (onset := end - length) < learning:
            return
        start = max(onset - LONGEST_REFERENCE, 0)
        before, size = sizes[onset] - sizes[start], sizes[end] - sizes[onset]
        if before and size:
            usual, share = (sums[onset] - sums[start]) / before, (sums[end] - sums[onset]) / size
            worth = size / (1 + WOBBLE_MARGIN * LEAST_WOBBLE * usual * (1 - usual) * size / length)
            if abs(signed_root(usual, before, share, worth)) >= z:
                yield start, onset


def _only_some_moved(segments: list[tuple[int, int, int, int]], weeks: int) -> int:
    """Each segment is its hits and records before, and then after."""
    parts = [(old + new, new, now / (was + now)) for old, was, new, now in segments if was and now]
    expected = sum(old * now / was for old, was, _, now in segments if was and now)
    if not (expected and (ratio := sum(new for _, new, _ in parts) / expected)):
        return 0

    def supports(times: float) -> Iterator[float]:
        """For each segment, the log of how much likelier its hits are if its rate grew so many times than if not."""
        for every, new, later in parts:
            yield (new * log(times) - every * log1p(later * (times - 1))) / (1 + 2 * LEAST_WOBBLE * new / weeks)

    def for_some(share: float) -> float:
        moved = supports(max(1 + (ratio - 1) / share, 0.05))
        return sum(max(each, 0) + log(share * exp(min(each, 0)) + (1 - share) * exp(-max(each, 0))) for each in moved)

    is_some = max(map(for_some, SHARES_THAT_MAY_MOVE)) - sum(supports(ratio)) >= SUPPORT_FOR_SOME
    return is_some * (1 if ratio > 1 else -1)


def _move(old: Rate, new: Rate) -> float:
    return log_odds(smoothed(new.count, new.of)) - log_odds(smoothed(old.count, old.of))
