"""Which rules, kinds of correction, releases or segments account for a difference between two rates."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

from monitor.figures import NONE, Figures
from monitor.judge.alerts import Figure
from monitor.judge.evidence import chance_z
from monitor.judge.judged import counts_by, rate_of
from monitor.judge.shift import z_among
from monitor.rates import Rate

CLEAR_Z = 3
DISPROPORTIONATE_Z = 2.3
"""A cause must also have gained a larger share of the corrections. `z_among` raises this for the number of names."""

Label = Literal["rule", "kind", "release", "segment"]


@dataclass(frozen=True)
class Contribution:
    """Corrections under one name, out of all the records of each side. Their changes add up to the difference."""

    name: str
    before: Rate
    after: Rate

    @property
    def change(self) -> float:
        return self.after.value - self.before.value


def contributions(
    label: Label, before: Figures, after: Figures, field: str | None = None, figure: Figure = "corrected"
) -> list[Contribution]:
    """The name that adds most to the overall move comes first. Empty if some weeks lack this breakdown."""
    (old, was), (new, now) = (
        (counts_by(label, side, figure, field), rate_of(side, figure, field)) for side in (before, after)
    )
    if old is None or new is None or not (was.of and now.of) or (old.total(), new.total()) != (was.count, now.count):
        return []
    way = 1 if now.value >= was.value else -1
    parts = [Contribution(name, Rate(old[name], was.of), Rate(new[name], now.of)) for name in old | new]
    return sorted(parts, key=lambda part: (-way * part.change, part.name))


def main_cause(
    label: Label, before: Figures, after: Figures, field: str | None = None, figure: Figure = "corrected"
) -> Contribution | None:
    """The one name behind most of the difference. A rise that is spread in proportion has none."""
    parts = contributions(label, before, after, field, figure)
    if not parts:
        return None
    top, was, now = parts[0], rate_of(before, figure, field), rate_of(after, figure, field)
    difference = now.value - was.value
    way = 1 if difference >= 0 else -1

    def part(own: Rate, whole: Rate, side: Figures) -> Rate:
        """The name's share of a side's changes, or of its records if that side has no changes."""
        records = {"rule": side.rules, "release": side.releases, "segment": side.segment_records}.get(label, Counter())
        return Rate(own.count, whole.count) if whole.count else Rate(records[top.name], side.records)

    is_cause = (
        way * top.change >= abs(difference) / 2
        and way * chance_z(top.before, top.after) >= CLEAR_Z
        and way * chance_z(part(top.before, was, before), part(top.after, now, after))
        >= z_among(len(parts), DISPROPORTIONATE_Z)
    )
    if label == "release":
        # A new release had no changes before, so it gains them even if it is no different from the one beside it.
        own = Rate(top.after.count, after.releases[top.name])
        is_cause &= own.of > 0 and (own.of == now.of or way * chance_z(now - own, own) >= DISPROPORTIONATE_Z)
    return top if is_cause and (label == "rule" or top.name != NONE) else None
