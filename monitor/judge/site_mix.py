"""A hard site that joins raises the overall rate, though no site's own rate has moved. This takes that out.

Each week is held against what its segments' own pasts lead one to expect, and restated at the mix of the first weeks.
While the mix stays the same, that changes nothing.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import compress, repeat
from operator import mul

from monitor.figures import Figures
from monitor.judge.alerts import Figure
from monitor.judge.evidence import Count
from monitor.judge.judged import Reading
from monitor.rates import log_odds, shifted

KEPT_EACH_WEEK = 0.97
"""How much a segment's past still weighs a week later."""
WEEKS_TO_BE_KNOWN = 7
"""A segment is left out until its past weighs as much as this many of its present weeks."""
REPLACED_BELOW = 0.3
"""If the known segments shrink to this share while others come, they were probably renamed, and learning restarts."""

Row = list[int]
"""A week's count at each segment."""


class Sites:
    """Follows the mix of segments for every figure. A week's counts are a plain list, in the order of `names`."""

    def __init__(self, weeks: Iterable[Figures]) -> None:
        self.names = sorted({name for week in weeks for name in week.segment_records})
        self._places = {name: place for place, name in enumerate(self.names)}
        self._mixes = defaultdict[tuple[str | None, Figure], _Mix](_Mix)

    def with_segments(self, reading: Reading, week: Figures, field: str | None = None) -> Reading:
        """Takes the sound weeks of the line, and of each field, in order."""
        if len(self.names) < 2 or not week.segment_records:
            return reading
        hits: dict[Figure, Row] = {} if field else {"corrected": self._row(week.segment_corrected)}
        if week.cells.records:  # The first release stored none.
            row, places = hits.setdefault("line_changed", [0] * len(self.names)), self._places
            for cell, count in (week.fields[field].cell_changed if field else week.cells.changed).items():
                row[places[cell.segment]] += count
        records = self._row(week.segment_records)
        restated = {figure: self._mixes[field, figure].restate(row, records) for figure, row in hits.items()}
        return reading._replace(restated=restated, segment_hits=hits, segment_records=records)

    def _row(self, counts: Mapping[str, int]) -> Row:
        return list(map(counts.get, self.names, repeat(0)))


class _Mix:
    def __init__(self) -> None:
        self._weeks = self._known = 0.0
        """How many weeks there have been, and how many records of known segments they had."""
        # For each segment: its records and hits, and the hits that it would have had at the restated overall rate.
        self._records: list[float] = []
        self._hits: list[float] = []
        self._overall: list[float] = []

    def restate(self, hits: Row, records: Row) -> Count:
        least = min(WEEKS_TO_BE_KNOWN, self._weeks / 3)
        weights = [
            new / past if past >= least * new > 0 else 0 for past, new in zip(self._records, records, strict=False)
        ]
        size = sum(compress(records, weights))
        if size and size >= REPLACED_BELOW * min(sum(records), self._known / self._weeks):
            count = self._against_the_past(sum(compress(hits, weights)), size, weights)
        else:
            count, size = Count(sum(hits), sum(records)), sum(records)
            self._weeks = self._known = 0
            self._records = self._hits = self._overall = [0] * len(records)
        kept, share = KEPT_EACH_WEEK, count.hits / count.records
        self._weeks, self._known = kept * self._weeks + 1, kept * self._known + size
        self._records = [kept * past + new for past, new in zip(self._records, records, strict=True)]
        self._hits = [kept * past + new for past, new in zip(self._hits, hits, strict=True)]
        self._overall = [kept * past + share * new for past, new in zip(self._overall, records, strict=True)]
        return count

    def _against_the_past(self, hits: int, size: int, weights: list[float]) -> Count:
        all_past = sum(self._records)
        expected, overall = (
            (sum(map(mul, weights, past)) / size * all_past + 0.5) / (all_past + 1)
            for past in (self._hits, self._overall)
        )
        share = shifted(hits / size, log_odds(overall) - log_odds(expected))
        # As many records as would give the same evidence at that rate.
        worth = size * expected * (1 - expected) / (overall * (1 - overall))
        return Count(share * worth, worth)
