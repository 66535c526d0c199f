"""The search that the shift rule and the rule mix share: the last 1 to 16 weeks against up to a year before them."""

from collections.abc import Iterator
from typing import NamedTuple

from monitor.judge.evidence import Series, Span, shift_z

LONGEST_WINDOW = 16
LONGEST_REFERENCE = 52
WEEKS_TO_LEARN = 8
WEEKS_TO_RELEARN = 4


class Split(NamedTuple):
    """One answer to "when did it begin?": the weeks from `onset` on, against those before."""

    onset: int
    reference: Span
    window: Span

    @property
    def change(self) -> float:
        return self.window.share - self.reference.share

    @property
    def z(self) -> float:
        return shift_z(self.reference, self.window)


def splits(series: Series, start: int, ready: int, longest: int = LONGEST_WINDOW) -> Iterator[Split]:
    """Every onset from `ready` on, the latest first. No reference reaches back past `start`."""
    for onset in reversed(range(max(ready, len(series) - longest), len(series))):
        yield Split(onset, series.span(max(start, onset - LONGEST_REFERENCE), onset), series.span(onset))
