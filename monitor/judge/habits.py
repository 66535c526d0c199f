"""Clinicians differ in how readily they edit, so a segment with three of them tells less than its records suggest.

All of this works from each week's anonymous caseloads. Nobody can be followed from one week to the next.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import exp, log, sqrt
from typing import NamedTuple

from monitor.figures import Caseload, Figures
from monitor.judge.alerts import Figure
from monitor.rates import Rate, smoothed, wilson

# Habit is the variance between clinicians' true rates, on the log-odds scale.
TYPICAL_HABIT = 0.5**2
DOUBT_ABOUT_TYPICAL = 0.3**2
HABIT_MARGIN = 1.3
"""Times the estimate of habit, which stays uncertain however many weeks the same few clinicians work."""
EXCESS_LEFT = 0.5


class Scatter(NamedTuple):
    """Sums over groups of clinicians who worked at one segment, under one release, in one week."""

    hits: float = 0
    records: float = 0
    freedom: float = 0
    beyond_chance: float = 0
    room: float = 0
    """`beyond_chance` is expected to be this, times the habit, times the square of `variance`."""
    own_pairs: float = 0
    pairs: float = 0

    @property
    def variance(self) -> float:
        share = smoothed(self.hits, self.records)
        return share * (1 - share)

    @property
    def concentration(self) -> float:
        """The chance that two records are the same clinician's: a third, with three equally busy ones."""
        return self.own_pairs / self.pairs if self.pairs else 0


def caseloads(figures: Figures, figure: Figure, field: str | None) -> Iterable[tuple[Caseload, Rate, int]]:
    """Each caseload with its rate, and how many clinicians had it."""
    loads = figures.clinicians if field is None else figures.fields[field].clinicians
    for load, clinicians in loads.items():
        yield load, Rate(load.corrected if figure == "corrected" else load.changed, load.records), clinicians


def scatters(figures: Figures, figure: Figure, field: str | None) -> dict[tuple[str, str], Scatter]:
    """One week's scatter for each segment and release."""
    sums: dict[tuple[str, str], list[float]] = defaultdict(lambda: [0, 0, 0, 0, 0])
    for load, rate, count in caseloads(figures, figure, field):
        group = sums[load.segment, load.release]
        for place, value in enumerate((1, rate.count, rate.of, rate.of**2, rate.count**2 / rate.of)):
            group[place] += count * value
    found = {}
    for key, (clinicians, hits, records, records_squared, hits_squared) in sums.items():
        chance = (clinicians - 1) * hits * (records - hits) / (records * max(records - 1, 1))
        beyond_chance = hits_squared - hits * hits / records - chance
        room, own_pairs = records - records_squared / records - (clinicians - 1), records_squared - records
        found[key] = Scatter(hits, records, clinicians - 1, beyond_chance, room, own_pairs, records * (records - 1))
    return found


def summed(parts: Iterable[Scatter]) -> Scatter:
    return Scatter(*map(sum, zip(*parts, strict=True)))


def by_segment(weeks: Iterable[dict[tuple[str, str], Scatter]]) -> dict[str, Scatter]:
    parts = defaultdict(list)
    for week in weeks:
        for (segment, _), scatter in week.items():
            parts[segment].append(scatter)
    return {segment: summed(each) for segment, each in parts.items()}


def habit(groups: Iterable[Scatter], *, at_most: bool = False) -> float:
    """How much these groups' clinicians differ: near a typical value if they are few, and 0 if each works alone.

    `at_most` adds a standard error, for a test that is made at every segment in every week.
    """
    seen = room = noise = 0.0
    for group in groups:
        squared = group.variance**2
        seen, room, noise = seen + group.beyond_chance, room + squared * group.room, noise + 2 * squared * group.freedom
    if room <= 0:
        return 0
    weight = DOUBT_ABOUT_TYPICAL * room * room / noise
    likeliest = max(0, (weight * seen / room + TYPICAL_HABIT) / (weight + 1))
    return HABIT_MARGIN * likeliest + sqrt(DOUBT_ABOUT_TYPICAL / (weight + 1)) if at_most else likeliest


def worth(rate: Rate, scatter: Scatter, habits: float) -> float:
    """How many independent records a segment's are worth."""
    return rate.of / (1 + habits * scatter.variance * scatter.concentration * (rate.of - 1))


def site_intervals(
    sites: Mapping[str, Rate], weeks: Iterable[Figures], figure: Figure, field: str | None
) -> dict[str, tuple[float, float]]:
    """The 95% interval of each segment's rate over those weeks, widened for its clinicians' habits."""
    pooled = by_segment(scatters(week, figure, field) for week in weeks)
    habits = habit(pooled.values())
    return {name: wilson(rate.value, worth(rate, pooled.get(name, Scatter()), habits)) for name, rate in sites.items()}


def is_one_clinician(weeks: Sequence[Figures], segment: str, usual: float, figure: Figure, field: str | None) -> bool:
    """Whether the segment's excess over the usual rate goes away without one person's records.

    Leaving out each week's most eager editor would remove any excess that is spread thinly. So one eager person among
    ordinary ones must also explain the caseloads better than everybody being alike.
    """
    teams = [
        [rate for load, rate, count in caseloads(week, figure, field) if load.segment == segment for _ in range(count)]
        for week in weeks
    ]
    teams = [team for team in teams if team]
    if not teams:
        return False
    whole = sum((rate for team in teams for rate in team), Rate())
    eager = sum((max(team, key=lambda rate: rate.count - usual * rate.of) for team in teams), Rate())
    rest = whole - eager
    if not rest.of:
        return True
    if rest.value - usual > EXCESS_LEFT * (whole.value - usual):
        return False

    def backing(rate: Rate, share: float) -> float:
        return rate.count * log(share / usual) + (rate.of - rate.count) * log((1 - share) / (1 - usual))

    def for_one_at(share: float) -> float:
        total = 0.0
        for team in teams:
            each = [backing(rate, share) for rate in team]
            most = max(each)
            total += most + log(sum(exp(value - most) for value in each) / len(each))
        return total

    for_all = backing(whole, smoothed(whole.count, whole.of))
    return max(for_one_at(percent / 100) for percent in range(2, 100, 2)) > for_all
