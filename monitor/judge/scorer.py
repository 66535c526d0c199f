"""Is the measurement itself broken? Each check returns a fault, or nothing.

A fault's message and hint stand under its name in reports/wording.*.toml.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from monitor.figures import Figures, Measurement
from monitor.judge.alerts import Fault
from monitor.judge.evidence import chance_z
from monitor.judge.splits import LEAST_RECORDS
from monitor.rates import Rate

LEAST_EARLIER_WEEKS = 4
MOST_UNREADABLE = 0.05
LEAST_LINES_GAINED = 3

COLLAPSED_TO = 0.3
FOUND_COLLAPSED_TO = 0.5
STOPPED_TO = 0.05

BEYOND_CHANCE_Z = 4.3
UNLIKELY_Z = 3.5
SUSPICIOUS_Z = 2


@dataclass(frozen=True)
class Case:
    """A week, and what the checks hold it against."""

    measurement: Measurement
    earlier: Sequence[Figures] = ()
    """The last sound weeks that were large enough to be checked."""
    broken: Sequence[Figures] = ()
    """The broken weeks since the last of those."""
    baseline: Rate | None = None
    other_levels: Sequence[Rate] = ()
    """Where the rate has really been besides, so that a second step or a rollback is not taken for a fault."""
    stopped_from: int | None = None
    """The usual number of records, if this week and those just before it have far fewer."""

    @property
    def week(self) -> Figures:
        return self.measurement.figures


class Collapse(NamedTuple):
    seen: Rate
    usual: Rate
    low_weeks: Sequence[Figures]
    usual_weeks: Sequence[Figures]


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
    gained = once_saved.value > 0.5 and case.week.gained_line >= max(once_saved.of / 3, LEAST_LINES_GAINED)
    return Fault("line_only_after_saves", in_drafts, once_saved) if in_drafts.value < 0.5 and gained else None


def line_never_found(case: Case) -> Fault | None:
    found = case.week.found_rate
    if found.of < LEAST_RECORDS or found.count:
        return None
    usual = sum((week.found_rate for week in case.earlier), Rate())
    is_rare_here = len(case.earlier) >= LEAST_EARLIER_WEEKS and usual.count and chance_z(usual, found) > -UNLIKELY_Z
    return None if is_rare_here else Fault("line_never_found", found)


def line_found_less(case: Case) -> Fault | None:
    for seen, usual, _, _ in _collapses(case, lambda week: week.found_rate, FOUND_COLLAPSED_TO, BEYOND_CHANCE_Z):
        return Fault("line_found_less", seen, usual)
    return None


def history_stopped(case: Case) -> Fault | None:
    return Fault("history_stopped", Rate(case.week.records, case.stopped_from)) if case.stopped_from else None


def saves_stopped(case: Case, z: float = BEYOND_CHANCE_Z) -> Fault | None:
    def saved(week: Figures) -> Rate:
        return Rate(week.saved, week.records) if case.measurement.settled else Rate(week.saved_in_week, week.sampled)

    # Where people save mainly to correct the line, a real improvement takes most of the saves with it.
    mainly_to_correct = sum(2 * week.line_changed - week.saved for week in case.earlier) > 0
    for seen, usual, _, _ in _collapses(case, saved, STOPPED_TO if mainly_to_correct else COLLAPSED_TO, z):
        return Fault("saves_stopped", seen, usual)
    return None


def never_the_line_alone(case: Case, z: float = BEYOND_CHANCE_Z) -> Fault | None:
    collapses = _collapses(case, lambda week: Rate(week.corrected, week.line_changed), COLLAPSED_TO, z)
    for seen, usual, low_weeks, usual_weeks in collapses:
        # After a real improvement the line would be changed less often, by as much as it is corrected less often.
        changed = seen.of / sum(week.records for week in low_weeks)
        if changed >= (usual.of - usual.count / 2) / sum(week.records for week in usual_weeks):
            return Fault("never_the_line_alone", seen, usual)
    return None


def order_of_magnitude(case: Case) -> Fault | None:
    seen, known = case.week.rate, case.baseline
    if known is None or seen.of < LEAST_RECORDS:
        return None
    levels = (known, *case.other_levels)
    if all(_far_above(seen, level) for level in levels):
        return Fault("far_above_baseline", seen, known)
    if case.measurement.settled and all(_far_above(level, seen) for level in levels):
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

NEED_NO_BASELINE = {
    check.__name__ for check in (standby_behind, unreadable_notes, line_only_after_saves, line_never_found)
}
"""So a `new_level` event cannot clear them."""


def faults(case: Case) -> tuple[Fault, ...]:
    return tuple(fault for check in CHECKS if (fault := check(case)))


def may_miss_corrections(case: Case) -> bool:
    """Not yet a fault, but too like one for a low rate to be announced as an improvement."""
    return bool(saves_stopped(case, SUSPICIOUS_Z) or never_the_line_alone(case, SUSPICIOUS_Z))


def _collapses(case: Case, share: Callable[[Figures], Rate], to: float, z: float) -> Iterator[Collapse]:
    """Each run of weeks, ending with this one, in which the share is below `to` times the usual, and not by chance.

    A small clinic's collapse shows only over several weeks, and would otherwise become the usual unnoticed.
    """
    own = share(case.week)
    # No usual share is above 1, which settles most weeks at once.
    if case.week.records < LEAST_RECORDS or own.count > to * own.of:
        return
    weeks = [*case.earlier, *case.broken, case.week]
    shares = [share(week) for week in weeks]
    counts = [0, *accumulate(rate.count for rate in shares)]
    sizes = [0, *accumulate(rate.of for rate in shares)]
    for onset in reversed(range(len(weeks))):
        end = min(onset, len(case.earlier))
        if end < LEAST_EARLIER_WEEKS or not counts[end]:
            return
        limit = to * counts[end] / sizes[end]
        if own.count <= limit * own.of and counts[-1] - counts[onset] < limit * (sizes[-1] - sizes[onset]):
            seen, usual = Rate(counts[-1] - counts[onset], sizes[-1] - sizes[onset]), Rate(counts[end], sizes[end])
            if chance_z(usual, seen) <= -z:
                yield Collapse(seen, usual, weeks[onset:], weeks[:end])


def _far_above(high: Rate, low: Rate) -> bool:
    """Ten times the odds, and three times even between the nearest ends of the two intervals."""
    return _odds_over(high.value, low.value, 10) and _odds_over(high.interval()[0], low.interval()[1], 3)


def _odds_over(high: float, low: float, times: float) -> bool:
    return high > low and high * (1 - low) >= times * low * (1 - high)
