"""Two releases or two date ranges, at equal follow-up time."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta, tzinfo
from math import ceil
from typing import Literal

from monitor.figures import DELAY_MINUTES, Figures, total
from monitor.judge.evidence import Series, discount, wobble
from monitor.judge.verdict import Judged
from monitor.rates import Z_95, Rate, newcombe

Z_FOR_80_PERCENT_POWER = 0.84
LEAST_DIFFERENCE_WORTH_FINDING = 0.01


@dataclass(frozen=True)
class Period:
    name: str
    weeks: Sequence[Judged]
    release: str | None = None
    """Only this release's records belong to it."""

    @property
    def sound(self) -> list[Judged]:
        return [judged for judged in self.weeks if judged.is_sound]

    def figures(self, judged: Judged, within_minutes: int | None = None) -> Figures:
        """This period's part of a week, with the corrections that came soon enough."""
        drafts = Counter({key: n for key, n in judged.figures.drafts.items() if self.release in (None, key.release)})
        corrections = Counter(
            {
                key: n
                for key, n in judged.figures.corrections.items()
                if self.release in (None, key.release)
                and (within_minutes is None or key.within_minutes <= within_minutes)
            }
        )
        return Figures(drafts.total(), corrections.total(), drafts=drafts, corrections=corrections)


@dataclass(frozen=True)
class Side:
    name: str
    figures: Figures
    weekly: list[Rate]


@dataclass(frozen=True)
class Comparison:
    before: Side
    after: Side
    follow_up_minutes: int | None
    """Set when the comparison is early: on both sides, only corrections that came this soon are counted."""
    left_out: list[Judged]
    """Broken or excluded."""
    waiting: list[Judged]
    """Sound, but left out until they settle."""

    @property
    def difference(self) -> float:
        return self.after.figures.rate.value - self.before.figures.rate.value

    @property
    def interval(self) -> tuple[float, float]:
        return newcombe(self.before.figures.rate, self.after.figures.rate)

    @property
    def interval_with_wobble(self) -> tuple[float, float]:
        return newcombe(self.before.figures.rate, self.after.figures.rate, self._discounts)

    @property
    def outcome(self) -> Literal["higher", "lower", "no_clear_change"]:
        low, high = self.interval_with_wobble
        return "higher" if low > 0 else "lower" if high < 0 else "no_clear_change"

    @property
    def difference_to_find(self) -> float:
        return max(abs(self.difference), LEAST_DIFFERENCE_WORTH_FINDING)

    @property
    def more_records_needed(self) -> int:
        """Over both sides, to show a difference of that size four times in five."""
        spans = [Series(side.weekly).span() for side in (self.before, self.after)]
        sides = sorted((span.records, span.variance * by) for span, by in zip(spans, self._discounts, strict=True))
        (smaller, smaller_spread), (larger, larger_spread) = sides
        allowed = (self.difference_to_find / (Z_95 + Z_FOR_80_PERCENT_POWER)) ** 2
        each = (smaller_spread + larger_spread) / allowed
        if each > larger:
            return ceil(2 * each - smaller - larger)
        return max(ceil(smaller_spread / (allowed - larger_spread / larger) - smaller), 0)

    @property
    def _discounts(self) -> tuple[float, float]:
        before, after = Series(self.before.weekly).span(), Series(self.after.weekly).span()
        if min(before.weeks, after.weeks) < 2:
            return 1, 1
        wobbling = max(wobble(before), wobble(after))
        return discount(before, before.variance, wobbling), discount(after, after.variance, wobbling)


def compare(before: Period, after: Period, zone: tzinfo) -> Comparison | None:
    """None if a side has no records in a sound week.

    Settled weeks are compared over the whole horizon if they hold most of each side. Otherwise every sound week is
    used, and both sides are cut to the follow-up that the youngest record has had.
    """
    periods = (before, after)
    if not all(period.sound for period in periods):
        return None
    provisional = [judged for period in periods for judged in period.sound if not judged.measurement.settled]
    is_early = not all(map(_is_mostly_settled, periods))
    minutes = _follow_up_minutes(provisional, zone) if is_early else None

    def side(period: Period) -> Side:
        used = [period.figures(judged, minutes) for judged in period.sound if is_early or judged.measurement.settled]
        return Side(period.name, total(used), [figures.rate for figures in used])

    left_out = [judged for period in periods for judged in period.weeks if judged.faults or judged.excluded]
    return Comparison(
        side(before), side(after), minutes, _each_once(left_out), _each_once([] if is_early else provisional)
    )


def _each_once(weeks: Sequence[Judged]) -> list[Judged]:
    """In order. A week can belong to both sides."""
    return sorted({judged.week: judged for judged in weeks}.values(), key=lambda judged: judged.week)


def _is_mostly_settled(period: Period) -> bool:
    records = Counter[bool]()
    for judged in period.sound:
        records[judged.measurement.settled] += period.figures(judged).records
    return records[True] > records[False]


def _follow_up_minutes(provisional: Sequence[Judged], zone: tzinfo) -> int:
    """The longest of the kept delays that every record has had in full."""
    had = min(
        (judged.measurement.seen_until - judged.week.start(zone)) // timedelta(minutes=1)
        - judged.figures.last_draft_minute
        for judged in provisional
    )
    if had > DELAY_MINUTES[-1]:
        return had - had % (24 * 60)
    return max((minutes for minutes in DELAY_MINUTES if minutes <= had), default=0)
