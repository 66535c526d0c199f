"""The counts of one week. Counts of several weeks add up."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from datetime import datetime
from typing import NamedTuple

from monitor.rates import Rate
from monitor.weeks import Week

NONE = "none"
"""The name of a NULL rule, release or segment."""

DELAY_MINUTES = (5, 15, 30, *(hours * 60 for hours in (1, 2, 4, 6, 8, 12, 18, 24, 36, 48, 60, 72, 96, 120, 144, 168)))
"""A correction's delay is kept as the first of these that it does not exceed, and beyond them in whole days."""


class Draft(NamedTuple):
    release: str
    rule: str


class Correction(NamedTuple):
    release: str
    rule: str
    kind: str
    within_minutes: int


@dataclass
class Figures:
    records: int = 0
    corrected: int = 0
    line_changed: int = 0
    saves: int = 0
    edits: int = 0
    saved: int = 0
    """Records that a person saved at all."""
    uncompared: int = 0
    """Records with a save that could not be compared, because a note was unreadable."""
    last_draft_minute: int = 0
    """How far into the week the last draft came. The one figure that does not add up: a sum keeps the latest."""

    drafts: Counter[Draft] = field(default_factory=Counter)
    corrections: Counter[Correction] = field(default_factory=Counter)
    segment_records: Counter[str] = field(default_factory=Counter)
    segment_corrected: Counter[str] = field(default_factory=Counter)

    # What follows is counted on a sample of the drafts, since it needs notes read that nobody changed.
    sampled: int = 0
    unreadable: int = 0
    found: int = 0
    """Drafts in which the line was found."""
    sample_saved: int = 0
    saved_in_week: int = 0
    """Drafts saved before their week ended, which is all that a provisional week can be held to."""
    found_when_saved: int = 0
    gained_line: int = 0
    """Drafts without the line that had it once saved."""
    form_records: Counter[str] = field(default_factory=Counter)
    form_corrected: Counter[str] = field(default_factory=Counter)

    @property
    def rate(self) -> Rate:
        return Rate(self.corrected, self.records)

    @property
    def found_rate(self) -> Rate:
        return Rate(self.found, self.sampled - self.unreadable)

    @property
    def rules(self) -> Counter[str]:
        return count_by("rule", self.drafts)

    @property
    def releases(self) -> Counter[str]:
        return count_by("release", self.drafts)

    @property
    def rule_rates(self) -> dict[str, Rate]:
        return rates(count_by("rule", self.corrections), self.rules)

    @property
    def segment_rates(self) -> dict[str, Rate]:
        return rates(self.segment_corrected, self.segment_records)


@dataclass(frozen=True)
class Measurement:
    week: Week
    figures: Figures
    seen_until: datetime
    """The history was complete up to this moment: the clock, or less if the database was behind it."""
    settled: bool
    standby_behind: bool = False


def total(parts: Iterable[Figures]) -> Figures:
    whole = Figures()
    for part in parts:
        last_draft_minute = max(whole.last_draft_minute, part.last_draft_minute)
        for name in (each.name for each in fields(Figures)):
            so_far = getattr(whole, name)
            so_far += getattr(part, name)
            setattr(whole, name, so_far)
        whole.last_draft_minute = last_draft_minute
    return whole


def count_by(label: str, counts: Counter[Draft] | Counter[Correction]) -> Counter[str]:
    """Sum over every label but one."""
    summed: Counter[str] = Counter()
    for key, count in counts.items():
        summed[getattr(key, label)] += count
    return summed


def rates(counts: Counter[str], denominators: Counter[str]) -> dict[str, Rate]:
    """The largest denominator first."""
    return {name: Rate(counts[name], denominators[name]) for name in ranked(denominators)}


def ranked(counts: Counter[str]) -> list[str]:
    """The commonest name first, and ties by name, so that the order never depends on how the rows came."""
    return sorted(counts, key=lambda name: (-counts[name], name))
