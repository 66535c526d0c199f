"""The search that every rule shares: the last 1 to 16 weeks against up to a year before them."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from monitor.judge.evidence import LEAST_WOBBLE, WOBBLE_MARGIN, Series, Span, shift_z
from monitor.weeks import Week

LONGEST_WINDOW = 16
LONGEST_REFERENCE = 52
WEEKS_TO_LEARN = 8
WEEKS_TO_RELEARN = 4
LEAST_RECORDS = 10


class Split(NamedTuple):
    """One answer to "when did it begin?": the weeks from `onset` on, against those before."""

    onset: int
    reference: Span
    window: Span
    z: float

    @property
    def start(self) -> int:
        return self.onset - self.reference.weeks

    @property
    def change(self) -> float:
        return self.window.share - self.reference.share

    def sides(self, weeks: list[Week]) -> tuple[list[Week], list[Week]]:
        return weeks[self.start : self.onset], weeks[self.onset :]


def split_at(series: Series, start: int, onset: int, *other_levels: Span) -> Split:
    """The reference reaches back a year, but not past `start`."""
    reference, window = series.span(max(start, onset - LONGEST_REFERENCE), onset), series.span(onset)
    return Split(onset, reference, window, shift_z(reference, window, *other_levels))


def splits(
    series: Series,
    start: int,
    ready: int,
    least_z: float,
    *other_levels: Span,
    least_fall: float = 0,
    matters: Callable[[float, float], bool] | None = None,
) -> Iterator[Split]:
    """The splits that begin at `ready` or later and whose z reaches `least_z`. A fall must reach `least_fall` too.

    The latest comes first. Nearly all of the judge's time is spent here, so a ceiling on z that needs no logarithms
    goes before z itself.
    """
    sums, end, least_fall = series.sums, len(series), max(least_fall, least_z)
    hits, records = sums[end].hits, sums[end].records
    for onset in range(end - 1, max(ready, end - LONGEST_WINDOW) - 1, -1):
        first, last = sums[onset - LONGEST_REFERENCE if onset - start > LONGEST_REFERENCE else start], sums[onset]
        size = records - last.records
        before, after = (last.hits - first.hits) / (last.records - first.records), (hits - last.hits) / size
        variance, later = before * (1 - before), after * (1 - after)
        least_discount = 1 + WOBBLE_MARGIN * LEAST_WOBBLE * variance * size / (end - onset)
        spread = variance if later > variance else later if 2 * later > variance else variance / 2
        needed = least_z if after > before else least_fall
        may_reach = size * (after - before) ** 2 > needed * needed * spread * least_discount
        if may_reach and size >= LEAST_RECORDS and (matters is None or matters(before, after)):
            split = split_at(series, start, onset, *other_levels)
            if abs(split.z) >= needed:
                yield split
