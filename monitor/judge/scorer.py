"""Is the measurement itself broken? Each check returns a fault, or nothing.

A fault's message and hint stand under its name in reports/wording.*.toml.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median

from monitor.figures import Figures, Measurement
from monitor.judge.alerts import Fault
from monitor.judge.evidence import chance_z
from monitor.rates import Rate

LEAST_RECORDS = 10
LEAST_EARLIER_WEEKS = 4
EARLIER_WEEKS = 8

MOST_UNREADABLE = 0.05
COLLAPSED_TO = 0.3
BEYOND_CHANCE_Z = 4.3


@dataclass(frozen=True)
class Case:
    """A week, and what the checks hold it against."""

    measurement: Measurement
    earlier: Sequence[Figures] = ()
    """The last sound weeks before it."""
    baseline: Rate | None = None
    follows_a_thin_week: bool = False

    @property
    def week(self) -> Figures:
        return self.measurement.figures


def standby_behind(case: Case) -> Fault | None:
    return Fault("standby_behind") if case.measurement.standby_behind else None


def unreadable_notes(case: Case) -> Fault | None:
    week = case.week
    for seen in (Rate(week.unreadable, week.sampled), Rate(week.uncompared, week.records)):
        if seen.of >= LEAST_RECORDS and seen.count > 1 and seen.value > MOST_UNREADABLE:
            return Fault("unreadable_notes", seen)
    return None


def line_only_after_saves(case: Case) -> Fault | None:
    in_drafts, once_saved = case.week.found_rate, Rate(case.week.found_when_saved, case.week.sample_saved)
    if in_drafts.of < LEAST_RECORDS or not once_saved.of:
        return None
    # Where only some visits get a next appointment, the line is as rare after a save as before it.
    gained = once_saved.value > 0.5 and Rate(case.week.gained_line, once_saved.of).value > 1 / 3
    return Fault("line_only_after_saves", in_drafts, once_saved) if in_drafts.value < 0.5 and gained else None


def line_never_found(case: Case) -> Fault | None:
    found = case.week.found_rate
    return Fault("line_never_found", found) if found.of >= LEAST_RECORDS and not found.count else None


def line_found_less(case: Case) -> Fault | None:
    return _collapse("line_found_less", case, lambda week: week.found_rate, to=0.5)


def history_stopped(case: Case) -> Fault | None:
    usual = usual_if_thin(case.week, case.earlier)
    if usual is None or not case.follows_a_thin_week:
        return None
    return Fault("history_stopped", Rate(case.week.records, usual))


def saves_stopped(case: Case) -> Fault | None:
    if case.measurement.settled:
        return _collapse("saves_stopped", case, lambda week: Rate(week.saved, week.records))
    return _collapse("saves_stopped", case, lambda week: Rate(week.saved_in_week, week.sampled))


def never_the_line_alone(case: Case) -> Fault | None:
    fault = _collapse("never_the_line_alone", case, lambda week: Rate(week.corrected, week.line_changed))
    if fault is None:
        return None
    changed_before = fault.usual.of / sum(week.records for week in case.earlier)
    return fault if case.week.line_changed / case.week.records >= 0.5 * changed_before else None


def order_of_magnitude(case: Case) -> Fault | None:
    seen, known = case.week.rate, case.baseline
    if known is None or seen.of < LEAST_RECORDS:
        return None
    if _far_above(seen, known):
        return Fault("far_above_baseline", seen, known)
    if case.measurement.settled and _far_above(known, seen):
        return Fault("far_below_baseline", seen, known)
    return None


CHECKS = (
    standby_behind,
    unreadable_notes,
    line_only_after_saves,
    line_never_found,
    line_found_less,
    history_stopped,
    saves_stopped,
    never_the_line_alone,
    order_of_magnitude,
)
"""The one that names a cause most exactly comes first."""


def faults(case: Case) -> tuple[Fault, ...]:
    return tuple(fault for check in CHECKS if (fault := check(case)))


def usual_if_thin(week: Figures, earlier: Sequence[Figures]) -> int | None:
    """The usual number of records, if this week has far fewer: closed, or the history stopped."""
    if len(earlier) < LEAST_EARLIER_WEEKS:
        return None
    usual = median(each.records for each in earlier)
    beyond_chance = usual - week.records >= 2.5 * usual**0.5
    return round(usual) if week.records < COLLAPSED_TO * usual and beyond_chance else None


def _collapse(name: str, case: Case, share: Callable[[Figures], Rate], to: float = COLLAPSED_TO) -> Fault | None:
    """A fault if the share is a small part of what it was in the earlier weeks, and not by chance."""
    if case.week.records < LEAST_RECORDS or len(case.earlier) < LEAST_EARLIER_WEEKS:
        return None
    seen, usual = share(case.week), sum(map(share, case.earlier), Rate())
    if seen.of and usual.of and seen.value < to * usual.value and chance_z(usual, seen) <= -BEYOND_CHANCE_Z:
        return Fault(name, seen, usual)
    return None


def _far_above(high: Rate, low: Rate) -> bool:
    """Ten times the odds, and three times even between the nearest ends of the two intervals."""
    return _odds_over(high.value, low.value, 10) and _odds_over(high.interval()[0], low.interval()[1], 3)


def _odds_over(high: float, low: float, times: float) -> bool:
    return high > low and high * (1 - low) >= times * low * (1 - high)
