"""The difference between two sides, within the segments that had both.

A release piloted at the hardest sites is corrected more often than the rest even when it is better. So each segment is
compared with itself, and the differences are averaged.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from math import hypot, sqrt
from typing import NamedTuple

from monitor.judge import habits
from monitor.judge.evidence import LEAST_WOBBLE, WOBBLE_MARGIN, Count, Series, Span, Wobble, wobble
from monitor.rates import Z_95, log_odds, shifted, smoothed, wilson
from monitor.weeks import Week

ROLLOUT_Z, MORE_AT_FIRST = 2.4, 0.5
"""A staged rollout is looked at week after week, and each look is another chance to be fooled.

The first looks know least, so the second figure is added, divided by the number of weeks.
"""
DRIFT_Z, MORE_DRIFT_AT_FIRST = 1.6, 1.5
"""The same two for the move of the segments that did not switch. Lower, since most rollouts have no such move."""
MARGIN_TO_CONFIRM = 0.4
"""A fall confirms a clear fall in the other figure once it has this share of the margin that it needs alone."""
LEAST_MIXED = 0.05
MOSTLY_TOGETHER = 0.4
USUAL_DRIFT = 0.35
"""In log odds. The move of the segments that did not switch counts for less if its noise is large beside this."""
SUSPECTED_Z, CLEAR_Z = 1, 2.5
"""Below the first, that move is taken for chance. Above the second, it is taken for a real drift."""
LEAST_CHANGE_OF_HABIT = 0.3


Table = Mapping[str, Mapping[Week, Count]]
"""By segment and week."""


@dataclass(frozen=True)
class Sample:
    counts: Table
    scatters: Mapping[str, habits.Scatter] = field(default_factory=dict)
    shared: Mapping[str, float] = field(default_factory=dict)
    """In each segment, the share of the records whose clinician also worked with another release that week."""


@dataclass(frozen=True)
class Contrast:
    difference: float
    interval: tuple[float, float]
    segments: int
    together: int
    """The number of segments in which both sides ran at once."""
    controls: int
    """Segments that did not switch, whose move has been subtracted."""
    worth: tuple[float, float]
    """How many independent records each side is worth."""

    @property
    def is_staged(self) -> bool:
        return bool(self.together or self.controls)

    @property
    def direction(self) -> int:
        return (self.interval[0] > 0) - (self.interval[1] < 0)

    @property
    def has_fallen(self) -> bool:
        """Whether it fell far enough to confirm a clear fall in the other figure."""
        margin = self.interval[1] - self.difference
        return self.difference + margin * (MARGIN_TO_CONFIRM if self.is_staged else 1) < 0


@dataclass
class _Average:
    """One side's rate as a weighted average of its cells, with what makes it uncertain."""

    rate: float = 0
    chance: float = 0
    """The inverse of the number of records that it would be worth if only chance were at work."""
    habit: float = 0
    """The variance that clinicians' habits add."""
    apart: dict[Week, float] = field(default_factory=lambda: defaultdict(float))
    """The weight of each week in which the other side did not run beside it."""
    together: dict[Week, float] = field(default_factory=lambda: defaultdict(float))
    rate_apart: float = 0

    def worth(self, wobbling: Wobble) -> float:
        variance = Span(hits=self.rate / self.chance, records=1 / self.chance).variance
        # Beside the other side, a week's wobble is mostly shared, and drops out.
        weekly = _unsteadiness(wobbling, self.apart.values()) + WOBBLE_MARGIN * LEAST_WOBBLE * _squares(
            self.together.values()
        )
        return 1 / (self.chance + weekly * variance + self.habit / variance)


def contrast(before: Sample, after: Sample, unswitched: Table, *, by_week: bool = True) -> Contrast | None:
    """`after` minus `before`. None if no segment had both. Without `by_week`, each side is pooled over its weeks."""
    names = sorted(before.counts.keys() & after.counts.keys())
    if not names:
        return None
    samples, sides = (before, after), (_Average(), _Average())
    plans = {name: _plan(before.counts[name], after.counts[name], by_week) for name in names}
    whole = sum(plan.weight for plan in plans.values())
    usual_habit = habits.habit(each for sample in samples for each in sample.scatters.values())
    turnover = _change_of_habit(before, after, names)
    for name, plan in plans.items():
        share = plan.weight / whole
        for side, sample, weights in zip(sides, samples, plan.weeks, strict=True):
            for week, weight in weights.items():
                hits, records = sample.counts[name][week]
                side.rate += share * weight * hits / records
                side.rate_apart += 0 if plan.is_together else share * weight * hits / records
                side.chance += (share * weight) ** 2 / records
                (side.together if plan.is_together else side.apart)[week] += share * weight
            if scatter := sample.scatters.get(name):
                # The same people on both sides bring the same habits, which then drop out.
                both = habits.summed(each.scatters[name] for each in samples if name in each.scatters)
                if plan.is_together:
                    habit = max(usual_habit, habits.habit([both])) if usual_habit or both.room else habits.TYPICAL_HABIT
                    habit *= 1 - sample.shared.get(name, 0)
                else:
                    habit = turnover if sample is after else 0
                side.habit += share**2 * habit * max(scatter.variance, both.variance) ** 2 * scatter.concentration
    old, new = sides
    together = sum(plan.is_together for plan in plans.values())
    controls = {name: weeks for name, weeks in unswitched.items() if _spans(weeks, old.apart, new.apart)}
    is_staged = bool(controls or together)
    weekly = [_without_segments({name: sample.counts[name] for name in names}) for sample in samples]
    elsewhere = _without_segments(controls)
    spans = [_net_of(elsewhere, each) for each in weekly]
    if is_staged:
        # The stricter z takes the place of the margin on wobble.
        seen = wobble(*spans)
        wobbling = seen._replace(size=seen.size / WOBBLE_MARGIN)
    else:
        wobbling = Wobble(max(map(wobble, spans)).size if min(span.weeks for span in spans) > 1 else 0, 0)
    worth, z = (old.worth(wobbling), new.worth(wobbling)), Z_95
    if is_staged:
        z = ROLLOUT_Z + MORE_AT_FIRST / min(map(len, weekly))
    (old_low, old_high), (new_low, new_high) = (
        wilson(min(side.rate, 1), size, z) for side, size in zip(sides, worth, strict=True)
    )
    drift = _drift(elsewhere, old, new) if controls else _Drift()
    below = hypot(new.rate - new_low, old_high - old.rate, drift.chance[1])
    above = hypot(new_high - new.rate, old.rate - old_low, drift.chance[0])
    raw = new.rate - old.rate
    difference = raw - drift.subtracted
    interval = max(min(raw - drift.most - below, difference), -1), min(max(raw - drift.least + above, difference), 1)
    return Contrast(difference, interval, len(names), together, len(controls), worth)


class _Plan(NamedTuple):
    """How one segment is compared."""

    is_together: bool
    weight: float
    weeks: tuple[dict[Week, float], dict[Week, float]]
    """On each side, the weeks' weights. They add up to one."""


def _plan(before: Mapping[Week, Count], after: Mapping[Week, Count], by_week: bool) -> _Plan:
    """Whether both sides ran at once. Sharing only the week of a switch, or a few stray records, does not count."""
    pairs = {week: (before[week].records, after[week].records) for week in before.keys() & after.keys()}
    common = {week: _information(*sizes) for week, sizes in sorted(pairs.items())}
    sizes = [sum(count.records for count in side.values()) for side in (before, after)]
    together, apart = sum(common.values()), _information(*sizes)
    mixed_weeks = sum(min(pair) >= max(LEAST_MIXED * sum(pair), 2) for pair in pairs.values())
    only_a_switch = len(common) == 1 and len(before) > 1 and max(before) <= min(after)
    if by_week and not only_a_switch and (mixed_weeks > 2 or together >= MOSTLY_TOGETHER * apart):
        weights = {week: each / together for week, each in common.items()}
        return _Plan(True, together, (weights, weights))
    old, new = (
        {week: count.records / size for week, count in side.items()}
        for side, size in zip((before, after), sizes, strict=True)
    )
    return _Plan(False, apart, (old, new))


def _information(before: float, after: float) -> float:
    return before * after / (before + after)


class _Drift(NamedTuple):
    """How far the rate would have moved with no new release, judging by the segments that did not switch."""

    subtracted: float = 0
    least: float = 0
    most: float = 0
    chance: tuple[float, float] = (0, 0)
    """How much lower and higher than those it could be by chance."""


def _drift(weekly: Mapping[Week, Count], old: _Average, new: _Average) -> _Drift:
    """A swing of 3 points at a hard site is one of half a point at an easy one, so the move is carried over in odds.

    A real drift may instead add the same points everywhere, or multiply every rate. The counts cannot tell which, so
    the clearer the move is, the more the range covers those too.
    """
    weight = sum(old.apart.values())
    (was, was_size), (now, now_size) = (_weighted(weekly, side.apart) for side in (old, new))
    switched = min(old.rate_apart / weight, 1)
    move = log_odds(now) - log_odds(was)
    noise = 1 / (was_size * was * (1 - was)) + 1 / (now_size * now * (1 - now))
    believed = USUAL_DRIFT**2 / (USUAL_DRIFT**2 + noise)

    def carried(by: float) -> float:
        return weight * (shifted(switched, by) - switched)

    # A real drift would pass for wobble, so only the weeks before the switch show what is usual.
    usual = wobble(Series(count for week, count in weekly.items() if week not in new.apart).span()).size
    wobbling = usual * (_squares(old.apart.values()) + _squares(new.apart.values())) / weight**2
    clearness = min(max((abs(move) / sqrt(noise + wobbling) - SUSPECTED_Z) / (CLEAR_Z - SUSPECTED_Z), 0), 1)
    margin = (DRIFT_Z + MORE_DRIFT_AT_FIRST / len(new.apart)) * sqrt(believed * noise)
    likeliest = carried(believed * move)
    in_odds, added = carried(move), weight * (now - was)
    multiplied = weight * (min(switched * now / was, 1) - switched)
    possible = [likeliest + clearness * (each - likeliest) for each in (in_odds, added, multiplied)]
    # Carried over point for point, the move brings its noise at full size too.
    in_points = clearness * weight * Z_95 * sqrt(noise + wobbling) * was * (1 - was)
    lower, higher = (abs(carried(believed * move + way * margin) - likeliest) for way in (-1, 1))
    chance = (lower, max(higher, in_points)) if move > 0 else (max(lower, in_points), higher)
    return _Drift(min(possible[0], added, key=abs), min(possible), max(possible), chance)


def _weighted(weekly: Mapping[Week, Count], weights: Mapping[Week, float]) -> tuple[float, float]:
    """The average of those weeks' rates, never quite 0 or 1, and the number of records that it is worth."""
    known = [(weight, weekly[week]) for week, weight in weights.items() if week in weekly]
    whole = sum(weight for weight, _ in known)
    share = sum(weight * hits / records for weight, (hits, records) in known) / whole
    size = whole**2 / sum(weight**2 / records for weight, (_, records) in known)
    return smoothed(share * size, size), size


def _without_segments(table: Table) -> dict[Week, Count]:
    """Each week as it would be if every segment's own average were the overall one, so that the mix does not show."""
    records, excess, all_hits = defaultdict[Week, float](float), defaultdict[Week, float](float), 0.0
    for weeks in table.values():
        hits = sum(count.hits for count in weeks.values())
        share, all_hits = hits / sum(count.records for count in weeks.values()), all_hits + hits
        for week, count in weeks.items():
            records[week] += count.records
            excess[week] += count.hits - share * count.records
    overall = all_hits and all_hits / sum(records.values())
    return {week: Count(min(max(excess[week] + overall * n, 0), n), n) for week, n in sorted(records.items())}


def _net_of(controls: Mapping[Week, Count], weekly: Mapping[Week, Count]) -> Span:
    """These weeks without the ups and downs that the controls had too, since those drop out of the comparison."""
    if not (common := [week for week in weekly if week in controls]):
        return Series(weekly.values()).span()
    own, other = (Series(table[week] for week in common).span() for table in (weekly, controls))
    scale, net = own.variance / other.variance, []
    for week in common:
        (hits, records), (other_hits, other_records) = weekly[week], controls[week]
        size = 1 / (1 / records + scale / other_records)
        net.append(Count(size * (hits / records - scale * (other_hits / other_records - other.share)), size))
    span = Series(net).span()
    return span if 0 < span.share < 1 else own


def _change_of_habit(before: Sample, after: Sample, names: list[str]) -> float:
    """If clinicians differ more on one side than on the other, somebody has come, gone or changed their ways."""
    sides = [[sample.scatters[name] for name in names if name in sample.scatters] for sample in (before, after)]
    if not all(any(each.room > 0 for each in side) for side in sides):
        return 0
    return max(abs(habits.habit(sides[0]) - habits.habit(sides[1])) - LEAST_CHANGE_OF_HABIT, 0)


def _spans(weeks: Mapping[Week, Count], *sides: Mapping[Week, float]) -> bool:
    return all(weeks.keys() & side.keys() for side in sides)


def _unsteadiness(wobbling: Wobble, weights: Collection[float]) -> float:
    """The variance that wobble gives to a weighted sum of weeks."""
    squares = _squares(weights)
    return squares and squares * wobbling.over(sum(weights) ** 2 / squares)


def _squares(weights: Iterable[float]) -> float:
    return sum(weight * weight for weight in weights)
