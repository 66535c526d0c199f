"""Do some weeks lie clearly above or below the weeks before them?"""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from monitor.figures import median
from monitor.judge.evidence import Series, Span, shift_z
from monitor.judge.shift import ALERT_Z
from monitor.rates import Rate

Trend = Literal["rising", "falling", "level"]
NEARLY_ALWAYS = 0.7


def trend(earlier: Sequence[Rate], later: Sequence[Rate]) -> Trend | None:
    """Each is a list of weekly rates. None if either has no records."""
    return trend_of_spans(*(Series(rate for rate in rates if rate.of).span() for rates in (earlier, later)))


def trend_of_spans(before: Span, after: Span) -> Trend | None:
    if not (before.weeks and after.weeks):
        return None
    z = shift_z(before, after)
    return "rising" if z >= ALERT_Z else "falling" if z <= -ALERT_Z else "level"


def halves(weekly: Sequence[Rate]) -> tuple[list[Rate], list[Rate]]:
    """The earlier and the later half of the weeks that had records."""
    rates = [rate for rate in weekly if rate.of]
    return rates[: len(rates) // 2], rates[len(rates) // 2 :]


def is_nearly_always(rate: Rate) -> bool:
    return rate.interval()[0] >= NEARLY_ALWAYS


def trend_of_times(earlier: Sequence[Counter[int]], later: Sequence[Counter[int]]) -> Trend | None:
    """Each is a list of weekly histograms. They are compared by the share of times above their common median."""
    every = sum((*earlier, *later), Counter[int]())
    # Where the median is also the longest time, no time lies above it, so the cut goes one step lower.
    cut = min(median(every) or 0, max(every, default=0) - 1)

    def above(times: Counter[int]) -> Rate:
        return Rate(sum(count for time, count in times.items() if time > cut), times.total())

    return trend([above(week) for week in earlier], [above(week) for week in later])
