"""Two releases or two date ranges, like for like and at equal follow-up time."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta, tzinfo
from math import ceil
from typing import Literal, NamedTuple

from monitor.config import Config
from monitor.figures import DELAY_MINUTES, Figures, Group
from monitor.judge.alerts import Figure
from monitor.judge.evidence import Count
from monitor.judge.judged import Doubt, Judged, rate_of
from monitor.judge.like_for_like import Contrast, Sample, contrast
from monitor.judge.review import Holds, seems_unread
from monitor.judge.saving import ABOUT_AS_FAR, HALF_AS_FAR, excludes, headline_of
from monitor.judge.shift import EVIDENCE_LEFT
from monitor.judge.sides import Counted, Side, add_up
from monitor.rates import Z_95, Rate, newcombe, smoothed
from monitor.weeks import Week

Z_FOR_80_PERCENT_POWER = 0.84
LEAST_DIFFERENCE_WORTH_FINDING = 0.01
UNSWITCHED = 0.95
"""A segment did not switch if one release wrote this share of its records."""

Conclusion = Literal["higher", "lower", "no_clear_change", "not_comparable"]
Withheld = Doubt | Literal["saving"] | None


class Pooled(NamedTuple):
    name: str
    figures: Figures


@dataclass(frozen=True)
class Comparison:
    before: Pooled
    after: Pooled
    field: str | None
    segment: str | None
    outcome: Conclusion
    figure: Figure
    """The figure that decided the outcome."""
    like_for_like: Contrast | None
    """The difference in that figure within the segments that had both sides."""
    withheld: Withheld
    """A figure moved, and this is why it is not called higher or lower."""
    interval_with_wobble: tuple[float, float] | None
    """The interval of the pooled difference, widened for week-to-week variation."""
    follow_up_minutes: int | None
    """Set when the comparison is early: on both sides, only changes that came this soon are counted."""
    left_out: list[Judged]
    """The broken and the excluded weeks."""
    waiting: list[Judged]
    """Sound, but left out until they settle."""

    def rates(self, figure: Figure = "corrected") -> tuple[Rate, Rate]:
        return rate_of(self.before.figures, figure, self.field), rate_of(self.after.figures, figure, self.field)

    @property
    def difference(self) -> float | None:
        """Pooled over all segments, in `corrected` or in the field's changes. None if a side has no records."""
        before, after = self.rates()
        return after.value - before.value if before.of and after.of else None

    @property
    def interval(self) -> tuple[float, float] | None:
        return None if self.difference is None else newcombe(*self.rates())

    @property
    def difference_to_find(self) -> float:
        return max(abs(self.like_for_like.difference) if self.like_for_like else 0, LEAST_DIFFERENCE_WORTH_FINDING)

    @property
    def more_records_needed(self) -> int | None:
        """How many more, over both sides, would show `difference_to_find` four times in five."""
        if self.outcome != "no_clear_change" or self.withheld or not self.like_for_like:
            return None
        sides = []
        for rate, worth in zip(self.rates(self.figure), self.like_for_like.worth, strict=True):
            share = smoothed(rate.count, rate.of)
            sides.append((rate.of, share * (1 - share) * rate.of / worth))
        (smaller, smaller_spread), (larger, larger_spread) = sorted(sides)
        allowed = (self.difference_to_find / (Z_95 + Z_FOR_80_PERCENT_POWER)) ** 2
        each = (smaller_spread + larger_spread) / allowed
        if each > larger:
            return ceil(2 * each - smaller - larger)
        return max(ceil(smaller_spread / (allowed - larger_spread / larger) - smaller), 0)


def compare(before: Side, after: Side, config: Config, segment: str | None = None) -> Comparison | None:
    """None if a side has no records in a sound week.

    Settled weeks are compared over the whole horizon if they hold most of each side. Otherwise every sound week is
    used, and both sides are cut to the follow-up that the youngest record has had.
    """
    sides = (before, after)
    if not all(side.sound for side in sides):
        return None
    provisional = [judged for side in sides for judged in side.sound if not judged.measurement.settled]
    is_early = not all(map(_is_mostly_settled, sides))
    minutes = _follow_up_minutes(provisional, config.timezone) if is_early else None
    old, new = (
        Counted(side, [each for each in side.sound if is_early or each.measurement.settled], segment, minutes)
        for side in sides
    )
    if not (old.figures.records and new.figures.records) and segment is None:
        return None
    field = before.sound[0].field
    outcome, figure, like_for_like, withheld = _decide(old, new)
    first: Figure = "corrected" if field is None else "line_changed"
    pooled = contrast(Sample(old.as_one(first)), Sample(new.as_one(first)), {}, by_week=False)
    left_out = [judged for side in sides for judged in side.weeks if judged.faults or judged.excluded]
    return Comparison(
        Pooled(before.name, old.figures),
        Pooled(after.name, new.figures),
        field,
        segment,
        outcome,
        figure,
        like_for_like,
        withheld,
        pooled.interval if pooled else None,
        minutes,
        _each_once(left_out),
        _each_once([] if is_early else provisional),
    )


def _decide(old: Counted, new: Counted) -> tuple[Conclusion, Figure, Contrast | None, Withheld]:
    """As a week is judged: a rise in either figure counts, and a fall only if nothing else explains it."""
    kept = _unswitched(old, new)
    changed = _contrast(old, new, "line_changed", kept)
    corrected = _contrast(old, new, "corrected", kept) if old.field is None else None
    headline = headline_of(new.figures.corrected, new.figures.line_changed) if changed and corrected else None
    figure: Figure = headline or ("corrected" if old.field is None else "line_changed")
    lead = corrected if figure == "corrected" else changed
    if lead is None:
        return "not_comparable", figure, None, None
    if changed and corrected and corrected.direction and _is_saving(old, new, corrected, changed):
        headlines = figure, headline_of(old.figures.corrected, old.figures.line_changed)
        if not (changed.direction > 0 or (changed.direction and "line_changed" in headlines)):
            return "no_clear_change", "line_changed", changed, "saving"
        figure, lead = "line_changed", changed
    elif lead.direction <= 0 and changed and changed.direction > 0:
        figure, lead = "line_changed", changed
    elif not lead.direction and lead.has_fallen and changed and changed.direction < 0:
        # `line_changed` counts more records than `corrected`, so a fall is clear in it sooner.
        figure, lead = "line_changed", changed
    elif not lead.direction and corrected and corrected.direction > 0:
        figure, lead = "corrected", corrected
    if not lead.direction:
        return "no_clear_change", figure, lead, None
    if lead.direction < 0 and changed and changed.difference > HALF_AS_FAR * lead.difference:
        return "no_clear_change", "line_changed", changed, None
    if doubt := _doubt(old, new, lead):
        return "no_clear_change", figure, lead, doubt
    return "higher" if lead.direction > 0 else "lower", figure, lead, None


def _contrast(old: Counted, new: Counted, figure: Figure, unswitched: set[Group]) -> Contrast | None:
    before, after = old.sample(figure), new.sample(figure)
    if not (before.counts and after.counts):
        # Weeks stored without their segments can still be compared whole, unless two releases shared them.
        is_whole = all(
            rate_of(side.figures, figure, side.field).of == sum(each.rate.of for each in side.weeks)
            for side in (old, new)
        )
        return contrast(Sample(old.as_one(figure)), Sample(new.as_one(figure)), {}) if is_whole else None
    controls: dict[str, dict[Week, Count]] = defaultdict(dict)
    for side in (old, new):
        for name, weeks in side.table(figure, lambda *group: group in unswitched).items():
            controls[name] |= weeks
    both = before.counts.keys() & after.counts.keys()
    return contrast(before, after, {name: weeks for name, weeks in controls.items() if name not in both})


def _unswitched(old: Counted, new: Counted) -> set[Group]:
    """Segments that kept to one release, each with that release. Between date ranges there are none."""
    if not (old.is_release and new.is_release):
        return set()
    records = old.releases() + new.releases()
    of_segment = add_up((group.segment, n) for group, n in records.items())
    return {group for group, n in records.items() if n >= UNSWITCHED * of_segment[group.segment]}


def _is_saving(old: Counted, new: Counted, corrected: Contrast, changed: Contrast) -> bool:
    followed = changed.difference / corrected.difference
    if followed >= ABOUT_AS_FAR:
        return False
    if excludes(changed.interval, corrected.difference):
        return True

    def not_alone(side: Counted) -> Sample:
        alone, table = side.table("corrected", side.holds), side.table("line_changed", side.holds)
        return Sample(
            {
                name: {week: Count(max(hits - alone[name][week].hits, 0), size) for week, (hits, size) in weeks.items()}
                for name, weeks in table.items()
            }
        )

    others = contrast(not_alone(old), not_alone(new), {})
    return followed < HALF_AS_FAR and others is not None and others.direction == -corrected.direction


def _doubt(old: Counted, new: Counted, lead: Contrast) -> Doubt | None:
    if lead.direction < 0:
        both = {group.segment for group in old.releases() if old.holds(*group)}
        both &= {group.segment for group in new.releases() if new.holds(*group)}

        def in_both(side: Counted) -> Holds:
            return lambda segment, release: segment in both and side.holds(segment, release)

        before, after = ([judged.figures for judged in side.weeks] for side in (old, new))
        if seems_unread(before, after, (in_both(old), in_both(new))):
            return "review"
    hidden = new.uncompared if lead.direction < 0 else old.uncompared - new.uncompared
    is_enough = hidden >= min(map(abs, lead.interval)) and hidden > (1 - EVIDENCE_LEFT) * abs(lead.difference)
    return "uncompared" if is_enough else None


def _each_once(weeks: Sequence[Judged]) -> list[Judged]:
    """In order. A week can belong to both sides."""
    return sorted({judged.week: judged for judged in weeks}.values(), key=lambda judged: judged.week)


def _is_mostly_settled(side: Side) -> bool:
    records = Counter[bool]()
    for judged in side.sound:
        week = judged.figures
        records[judged.measurement.settled] += week.records if side.release is None else week.releases[side.release]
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
