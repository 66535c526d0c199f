"""Does one segment, such as a site, stand out from the rest?"""

from collections import Counter, deque

from monitor.figures import Figures, rates
from monitor.judge.alerts import Alert
from monitor.rates import Rate
from monitor.weeks import Week

POOLED_WEEKS = 13
LEAST_RECORDS = 30
STRICT_Z = 3
STANDS_OUT = 1.5
BLENDS_IN = 1.25


class SegmentRule:
    """Takes the sound weeks one by one, in order. Announces a segment once, and again only after it has recovered."""

    def __init__(self) -> None:
        self.flagged: set[str] = set()
        self._weeks: deque[tuple[Week, Figures]] = deque()
        self._records: Counter[str] = Counter()
        self._corrected: Counter[str] = Counter()

    @property
    def pooled(self) -> dict[str, Rate]:
        return rates(self._corrected, self._records)

    def add(self, week: Week, figures: Figures, settled: bool) -> list[Alert]:
        self._pool(week, figures)
        everyone = Rate(self._corrected.total(), self._records.total())
        self.flagged &= self._records.keys()
        alerts = []
        for name, own in self.pooled.items():
            others = everyone - own
            usual = (others.count + 0.5) / (others.of + 1)
            if name in self.flagged:
                if settled and own.value < BLENDS_IN * usual:
                    self.flagged.remove(name)
            elif others.of and own.of >= LEAST_RECORDS and own.interval(STRICT_Z)[0] >= STANDS_OUT * usual:
                self.flagged.add(name)
                alerts.append(Alert("segment", week, self._weeks[0][0], others, own, name))
        return alerts

    def _pool(self, week: Week, figures: Figures) -> None:
        self._weeks.append((week, figures))
        self._records += figures.segment_records
        self._corrected += figures.segment_corrected
        while week.since(self._weeks[0][0]) >= POOLED_WEEKS:
            _, oldest = self._weeks.popleft()
            self._records -= oldest.segment_records
            self._corrected -= oldest.segment_corrected
