"""Has the mix of fired rules shifted? The shift rule's search, run on each rule's share of the records."""

from collections import Counter

from monitor.judge.alerts import Alert
from monitor.judge.evidence import Series
from monitor.judge.splits import WEEKS_TO_LEARN, WEEKS_TO_RELEARN, splits
from monitor.rates import Rate
from monitor.weeks import Week

MIX_Z = 4.2
LEAST_MOVE = 0.05
LEAST_SHARE = 0.01
LEAST_RATIO = 3


class MixRule:
    """Takes the sound weeks one by one, in order. A week's mix is final before the week has settled."""

    def __init__(self, weeks_to_learn: int = WEEKS_TO_LEARN) -> None:
        self._restart(weeks_to_learn)

    def add(self, week: Week, fired: Counter[str]) -> list[Alert]:
        records = fired.total()
        if not records:
            return []
        # A rule that has never reached the least share cannot matter yet, and there may be a thousand such.
        for rule, count in fired.items():
            if count >= LEAST_SHARE * records and rule not in self._shares:
                self._shares[rule] = Series(Rate(past[rule], size) for _, past, size in self._weeks)
        self._weeks.append((week, fired, records))
        for rule, series in self._shares.items():
            series.append(Rate(fired[rule], records))
        moves = [
            (abs(split.z), split, rule)
            for rule, series in self._shares.items()
            for split in splits(series, 0, self._ready, MIX_Z, matters=_matters)
        ]
        if not moves:
            return []
        _, split, rule = max(moves)
        since, _, _ = self._weeks[split.onset]
        self._restart(WEEKS_TO_RELEARN)
        return [Alert("rule_mix", week, since, split.reference.rate, split.window.rate, rule)]

    def _restart(self, weeks_to_learn: int) -> None:
        self._ready = weeks_to_learn
        self._weeks: list[tuple[Week, Counter[str], int]] = []
        self._shares: dict[str, Series] = {}


def _matters(before: float, after: float) -> bool:
    """At high volume even a trivial move is beyond chance."""
    smaller, larger = (before, after) if before < after else (after, before)
    return larger - smaller >= LEAST_MOVE or larger >= max(LEAST_SHARE, LEAST_RATIO * smaller)
