"""How strongly two spans of weeks differ, allowing for small numbers and for week-to-week wobble."""

from collections.abc import Iterable
from functools import lru_cache
from math import copysign, log, pow, sqrt
from operator import add, sub
from typing import NamedTuple

from monitor.rates import Rate, log_odds, shifted, smoothed

# Wobble is the variance of a week's true rate on the log-odds scale.
TYPICAL_WOBBLE = 0.25**2
LEAST_WOBBLE = 0.1**2
WOBBLE_MARGIN = 1.5
# Carry-over is the correlation of one week's wobble with the next.
TYPICAL_CARRY_OVER = 0.33
MOST_CARRY_OVER = 0.7
WEEKS_BEHIND_TYPICAL = 12
LEAST_EFFECT_OF_MIX = 0.1
"""In log odds. A smaller effect, or one within a standard error, is not worth explaining to the reader."""


class Count(NamedTuple):
    """A rate that has been adjusted, for follow-up time or for the mix of segments, and so need not be whole."""

    hits: float
    records: float


class Span(NamedTuple):
    """Sums over some weeks: all that a comparison needs to know of them."""

    weeks: int = 0
    hits: float = 0
    records: float = 0
    records_squared: float = 0
    hits_squared_per_record: float = 0
    counted_hits: float = 0
    counted_records: float = 0
    """These two are as counted. All the other sums are adjusted to one mix of segments: see site_mix.py."""
    steps_squared: float = 0
    """The squared differences between neighbouring weeks' rates, each times its weight."""
    step_weights: float = 0

    @property
    def share(self) -> float:
        """Clipped to 0 and 1, since differences of running sums have rounding errors."""
        return min(max(self.hits / self.records, 0), 1)

    @property
    def rate(self) -> Rate:
        return Rate(round(self.counted_hits), round(self.counted_records))

    @property
    def smoothed_share(self) -> float:
        return smoothed(self.hits, self.records)

    @property
    def variance(self) -> float:
        """The variance of one record's outcome."""
        share = self.smoothed_share
        return share * (1 - share)

    @property
    def typical_week(self) -> float:
        """The size of the week in which a typical record lies."""
        return self.records_squared / self.records

    def rate_beside(self, later: "Span") -> Rate:
        """Its rate as it would have been at the mix of segments of the later weeks."""
        if not (self.weeks and later.weeks):
            return self.rate
        own, other = (
            log_odds(smoothed(each.counted_hits, each.counted_records)) - log_odds(each.smoothed_share)
            for each in (self, later)
        )
        if abs(other - own) < max(LEAST_EFFECT_OF_MIX, 1 / sqrt(later.records * self.variance)):
            return self.rate
        return Rate(round(shifted(self.share, other) * self.counted_records), self.rate.of)

    def at_share(self, share: float) -> "Span":
        """The same weeks moved to another rate. They keep the ratio of their scatter to what chance alone gives."""
        moved = self._replace(hits=share * self.records)
        scale = moved.variance / self.variance
        scatter = (self.hits_squared_per_record - self.hits * self.share) * scale
        return moved._replace(
            hits_squared_per_record=moved.hits * share + scatter, steps_squared=self.steps_squared * scale
        )


class Series:
    """Weekly rates with running sums, so that any run of weeks is summed in one step."""

    def __init__(self, rates: Iterable[Rate | Count] = ()) -> None:
        self.sums = [Span()]
        """The sums of no weeks, of the first week, of the first two, and so on."""
        self._last_share = self._last_size = 0.0
        for rate in rates:
            self.append(rate)

    def append(self, rate: Rate | Count, restated: Count | None = None) -> None:
        counted = (rate.count, rate.of) if isinstance(rate, Rate) else rate
        count, size = restated or counted
        weight, step = size * self._last_size / (size + self._last_size), count / size - self._last_share
        self._last_share, self._last_size = count / size, size
        week = (1, count, size, size * size, count * count / size, *counted, weight * step * step, weight)
        self.sums.append(Span._make(map(add, self.sums[-1], week)))

    def __len__(self) -> int:
        return len(self.sums) - 1

    def span(self, start: int = 0, stop: int = -1) -> Span:
        """The weeks from `start` up to but not including `stop`; by default, to the end."""
        first, last = self.sums[start], self.sums[stop]
        if first is last:
            return Span()
        # The step into the first week lies outside the span.
        second = self.sums[start + 1]
        return Span._make(map(sub, last, first[:-2] + second[-2:]))


class Wobble(NamedTuple):
    size: float
    carry_over: float

    def over(self, weeks: float) -> float:
        """Weeks that lean the same way do not average out, so a run of them counts as wobbling more."""
        carried = self.carry_over
        return self.size * (1 + 2 * carried / (1 - carried) * (1 - (1 - pow(carried, weeks)) / (weeks * (1 - carried))))


@lru_cache(maxsize=256)
def wobble(*levels: Span) -> Wobble:
    """The wobble within these spans of weeks. With few weeks or records, it stays near typical values."""
    weighted, weights, seen_in = TYPICAL_WOBBLE, 1.0, []
    for level in levels:
        if (freedom := level.weeks - 1) > 0:
            variance = level.variance
            scatter = (level.hits_squared_per_record - level.hits * level.share) / variance
            seen = (scatter - freedom) / (variance * (level.records - level.typical_week))
            against_chance = TYPICAL_WOBBLE * variance * level.records / level.weeks
            weight = freedom * (against_chance / (1 + against_chance)) ** 2
            weighted, weights = weighted + weight * seen, weights + weight
            from_week_to_week = (level.steps_squared / variance - freedom) / (2 * variance * level.step_weights)
            seen_in.append((freedom, seen - from_week_to_week, level.weeks / (variance * level.records)))
    size = max(LEAST_WOBBLE, weighted / weights)
    weighted, weights = WEEKS_BEHIND_TYPICAL * TYPICAL_CARRY_OVER, WEEKS_BEHIND_TYPICAL
    for freedom, carried, chance in seen_in:
        weight = freedom * (size / (size + chance)) ** 2
        weighted, weights = weighted + weight * carried / size, weights + weight
    return Wobble(WOBBLE_MARGIN * size, min(max(weighted / weights, 0), MOST_CARRY_OVER))


def discount(span: Span, variance: float, wobbling: float) -> float:
    """By how much wobble shrinks the number of records that the span is worth."""
    return 1 + wobbling * variance * span.typical_week


def shift_z(reference: Span, window: Span, *other_levels: Span) -> float:
    """How far the window lies above the reference, in standard deviations. Other levels help to tell the wobble."""
    variance, wobbling = reference.variance, wobble(reference, *other_levels)
    before = reference.records / discount(reference, variance, wobbling.over(reference.weeks))
    after = window.records / discount(window, variance, wobbling.over(window.weeks))
    return signed_root(reference.share, before, window.share, after)


def support(window: Span, level: Span, rival: Span) -> float:
    """The log of how much likelier the window is at the rate of `level` than at that of `rival`."""
    surprise = _divergence(window.share, rival.smoothed_share) - _divergence(window.share, level.smoothed_share)
    variance = sqrt(level.variance * rival.variance)
    return surprise * window.records / discount(window, variance, wobble(level, rival).size)


def chance_z(before: Rate, after: Rate) -> float:
    """`shift_z` for two counts whose weeks are not known, so allowing for small numbers alone."""
    return signed_root(before.value, before.of, after.value, after.of)


def signed_root(share_before: float, size_before: float, share_after: float, size_after: float) -> float:
    """The signed root of the likelihood-ratio statistic of two proportions."""
    pooled = (share_before * size_before + share_after * size_after) / (size_before + size_after)
    if not 0 < pooled < 1:
        return 0.0
    surprise = size_before * _divergence(share_before, pooled) + size_after * _divergence(share_after, pooled)
    return copysign(sqrt(max(2 * surprise, 0)), share_after - share_before)


def _divergence(observed: float, expected: float) -> float:
    hits = observed * log(observed / expected) if observed > 0 else 0
    misses = (1 - observed) * log((1 - observed) / (1 - expected)) if observed < 1 else 0
    return hits + misses
