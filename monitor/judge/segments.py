"""Does one segment, such as a site, stand out from the rest?"""

from collections import Counter, deque

from monitor.figures import Figures, rates
from monitor.judge.alerts import Alert
from monitor.rates import Rate, wilson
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
        all_corrected, all_records = self._corrected.total(), self._records.total()
        self.flagged &= self._records.keys()
        alerts = []
        for name, records in self._records.items():
            corrected = self._corrected.get(name, 0)
            elsewhere = (all_corrected - corrected + 0.5) / (all_records - records + 1)
            if name in self.flagged:
                if settled and corrected < BLENDS_IN * elsewhere * records:
                    self.flagged.remove(name)
            elif LEAST_RECORDS <= records < all_records and _is_surely_above(
                corrected, records, STANDS_OUT * elsewhere
            ):
                self.flagged.add(name)
                own, everyone = Rate(corrected, records), Rate(all_corrected, all_records)
                alerts.append(Alert("segment", week, self._weeks[0][0], everyone - own, own, name))
        return sorted(alerts, key=lambda alert: alert.subject)

    def _pool(self, week: Week, figures: Figures) -> None:
        self._weeks.append((week, figures))
        self._records.update(figures.segment_records)
        self._corrected.update(figures.segment_corrected)
        while week.since(self._weeks[0][0]) >= POOLED_WEEKS:
            _, oldest = self._weeks.popleft()
            self._records -= oldest.segment_records
            self._corrected -= oldest.segment_corrected


def _is_surely_above(corrected: int, records: int, limit: float) -> bool:
    share = corrected / records
    return share > limit and wilson(share, records, STRICT_Z)[0] >= limit
