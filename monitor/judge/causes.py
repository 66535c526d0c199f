"""Which rules, or which kinds of correction, account for a difference between two rates."""

from dataclasses import dataclass
from typing import Literal

from monitor.figures import NONE, Figures, count_by
from monitor.judge.evidence import chance_z
from monitor.rates import Rate

CLEAR_Z = 3
DISPROPORTIONATE_Z = 2


@dataclass(frozen=True)
class Contribution:
    """Corrections under one name, out of all the records of each side. Their changes add up to the difference."""

    name: str
    before: Rate
    after: Rate

    @property
    def change(self) -> float:
        return self.after.value - self.before.value


def contributions(label: Literal["rule", "kind"], before: Figures, after: Figures) -> list[Contribution]:
    """The one that moved furthest the way of the whole comes first."""
    old, new = count_by(label, before.corrections), count_by(label, after.corrections)
    way = 1 if after.rate.value >= before.rate.value else -1
    parts = [Contribution(name, Rate(old[name], before.records), Rate(new[name], after.records)) for name in old | new]
    return sorted(parts, key=lambda part: (-way * part.change, part.name))


def main_cause(label: Literal["rule", "kind"], before: Figures, after: Figures) -> Contribution | None:
    """The one name behind most of the difference. A rise that is spread in proportion has none."""
    if not (before.records and after.records and (before.corrected or after.corrected)):
        return None
    top = contributions(label, before, after)[0]
    difference = after.rate.value - before.rate.value
    way = 1 if difference >= 0 else -1
    share_z = chance_z(_part(label, top.name, before), _part(label, top.name, after))
    is_cause = (
        way * top.change >= abs(difference) / 2
        and way * chance_z(top.before, top.after) >= CLEAR_Z
        and way * share_z >= DISPROPORTIONATE_Z
    )
    return top if is_cause and (label, top.name) != ("kind", NONE) else None


def _part(label: Literal["rule", "kind"], name: str, side: Figures) -> Rate:
    """The name's part of a side's corrections. With none to go by, a rule's part of the records stands in."""
    if side.corrected:
        return Rate(count_by(label, side.corrections)[name], side.corrected)
    return Rate(side.rules[name] if label == "rule" else 0, side.records)
