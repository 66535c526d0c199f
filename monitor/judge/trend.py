"""Do some weeks lie clearly above or below the weeks before them?"""

from collections.abc import Sequence
from itertools import combinations
from operator import itemgetter
from typing import Literal, NamedTuple

from monitor.judge.evidence import Series, Span, shift_z
from monitor.judge.shift import ALERT_Z
from monitor.rates import Rate

Trend = Literal["rising", "falling", "level"]
Shape = Trend | Literal["spike", "dip"]
MORE_IF_OVER = 0.4
"""There are more runs that have ended than runs that go on, and so more chances to be fooled."""
NEARLY_ALWAYS = 0.7


def trend(before: Span, after: Span) -> Trend | None:
    """None if either has no weeks."""
    if not (before.weeks and after.weeks):
        return None
    z = shift_z(before, after)
    return "rising" if z >= ALERT_Z else "falling" if z <= -ALERT_Z else "level"


class Course(NamedTuple):
    """The run of weeks that differs most from the others. Where none does, it is the later half."""

    shape: Shape
    run: range


def course(weekly: Sequence[Rate]) -> Course:
    """Every run is tried, since halves would average a short spike away. Each week must have records."""
    count, series = len(weekly), Series(weekly)
    found = [(0.0, Course("level", range(count // 2, count)))]
    for start, stop in combinations(range(1, count + 1), 2):
        # Without the run, the weeks on either side of it become neighbours.
        gap = Series([weekly[start - 1], *weekly[stop : stop + 1]]).span()
        step = Span(steps_squared=gap.steps_squared, step_weights=gap.step_weights)
        others = Span._make(map(sum, zip(series.span(0, start), step, series.span(stop), strict=True)))
        run = series.span(start, stop)
        z, is_over = shift_z(others, run), stop < count
        if start == 1 and not is_over:
            z = -shift_z(run, others)  # One week cannot show the wobble, so the many are its reference.
        if (margin := abs(z) - ALERT_Z - MORE_IF_OVER * is_over) >= 0:
            shape: Shape = ("spike" if z > 0 else "dip") if is_over else "rising" if z > 0 else "falling"
            found.append((margin, Course(shape, range(start, stop))))
    return max(reversed(found), key=itemgetter(0))[1]


def is_nearly_always(rate: Rate) -> bool:
    return rate.interval()[0] >= NEARLY_ALWAYS
