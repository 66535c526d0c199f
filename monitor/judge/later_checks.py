"""Checks that hold a week against the sound weeks before it."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import Literal, NamedTuple

from monitor.figures import Figures
from monitor.judge.alerts import Fault, Figure
from monitor.judge.case import LEAST_EARLIER_WEEKS, NEARLY_ALL, SMALLEST_MOVE, STRICT_Z, Case, Outcome
from monitor.judge.evidence import chance_z
from monitor.judge.judged import rate_of
from monitor.judge.review import seems_unread
from monitor.judge.saving import excludes
from monitor.judge.splits import LEAST_RECORDS
from monitor.rates import Rate, newcombe, odds_over

COLLAPSED_TO = 0.3
FOUND_COLLAPSED_TO = 0.5
STOPPED_TO = 0.05
MOST_SAVES_WITHOUT_A_STAMP = 0.005

BEYOND_CHANCE_Z = 4.3
SUSPICIOUS_Z = 2


class Collapse(NamedTuple):
    seen: Rate
    usual: Rate
    low_weeks: Sequence[Figures]
    usual_weeks: Sequence[Figures]


def line_found_less(case: Case) -> Outcome:
    for seen, usual, _, _ in _collapses(case, lambda week: week.found_rate, FOUND_COLLAPSED_TO, BEYOND_CHANCE_Z):
        return Fault("line_found_less", seen, usual)
    return case.has_past or None


def history_stopped(case: Case) -> Outcome:
    if case.stopped_from:
        return Fault("history_stopped", Rate(case.week.records, case.stopped_from))
    return case.has_past or None


def saves_stopped(case: Case, z: float = BEYOND_CHANCE_Z) -> Outcome:
    def saved(week: Figures) -> Rate:
        return Rate(week.saved, week.records) if case.is_complete else Rate(week.saved_in_week, week.sampled)

    for seen, usual, _, usual_weeks in _collapses(case, saved, COLLAPSED_TO, z):
        # Where people save mainly to correct the line, a real improvement takes most of the saves with it.
        mainly_to_correct = sum(2 * week.line_changed - week.saved for week in usual_weeks) > 0
        if not mainly_to_correct or max(seen.value, saved(case.week).value) <= STOPPED_TO * usual.value:
            return Fault("saves_stopped", seen, usual)
    return case.has_past or None


def never_the_line_alone(case: Case, z: float = BEYOND_CHANCE_Z) -> Outcome:
    """A time stamp that changes with every save hides every correction."""
    collapses = _collapses(case, lambda week: Rate(week.corrected, week.line_changed), COLLAPSED_TO, z)
    for seen, usual, low_weeks, usual_weeks in collapses:
        # After a real improvement the line would be changed less often, by as much as it is corrected less often.
        changed = seen.of / sum(week.records for week in low_weeks)
        held = changed >= (usual.of - usual.count / 2) / sum(week.records for week in usual_weeks)
        if held and _is_a_machine(low_weeks, usual_weeks):
            return Fault("never_the_line_alone", seen, usual)
    return (case.has_past and any(week.corrected for week in case.earlier)) or None


def unreadable_saves(case: Case) -> Outcome:
    """Unreadable saves can hide most of the corrections, even when they are too few to fail `unreadable_notes`."""
    if not case.has_past:
        return None

    def summed(weeks: Sequence[Figures]) -> tuple[Rate, Rate]:
        records = sum(week.records for week in weeks)
        return Rate(sum(week.line_changed for week in weeks), records), Rate(sum(w.uncompared for w in weeks), records)

    (usual, usually_lost), (_, lost) = summed(case.earlier), summed([case.week])
    if chance_z(usually_lost, lost) < STRICT_Z:
        return True
    # Once it has shown, it lasts as long as the unreadable saves do, even through a week that is less low.
    for seen, hidden in map(summed, ([case.week], [*case.broken, case.week])):
        gap = usual.value - seen.value
        is_low = gap >= SMALLEST_MOVE * usual.value and chance_z(usual, seen) <= -STRICT_Z
        if is_low and hidden.value - usually_lost.value >= gap / 2:
            return Fault("unreadable_saves", lost, usually_lost)
    return True


def order_of_magnitude(case: Case) -> Outcome:
    seen = rate_of(case.week, case.figure)
    if not case.levels or seen.of < LEAST_RECORDS:
        return None
    at_most = Rate(min(seen.count + case.week.uncompared, seen.of), seen.of)
    way = far_from(seen, at_most if case.is_complete else None, case.levels, case.figure)
    if way is None:
        return True
    if case.figure == "corrected" and _is_saving(case):
        return None
    if way == "below" and (case.is_unread or seems_unread(case.earlier, [case.week])):
        return None
    return Fault(f"far_{way}_baseline", seen, case.levels[0])


def may_miss_corrections(case: Case) -> bool:
    """Whether saves or corrections have nearly collapsed. That is no fault yet, but no fall is announced meanwhile."""
    return any(isinstance(each(case, SUSPICIOUS_Z), Fault) for each in (saves_stopped, never_the_line_alone))


def far_from(
    seen: Rate, at_most: Rate | None, levels: Sequence[Rate], figure: Figure
) -> Literal["above", "below"] | None:
    """Which way a week is from every one of the levels, if by an order of magnitude. `at_most` is None until final.

    Changes of any kind can really move that far, so for them only nearly all, or none, is a fault.
    """
    is_lenient = figure == "line_changed"
    if (not is_lenient or seen.count > NEARLY_ALL * seen.of) and all(_far_above(seen, level) for level in levels):
        return "above"
    if at_most and not (is_lenient and at_most.count) and all(_far_above(level, at_most) for level in levels):
        return "below"
    return None


def _is_saving(case: Case) -> bool:
    """Whether `corrected` is far from its level only because of how the system saves."""
    week, level = case.week, case.levels[0]
    changed = rate_of(week, "line_changed")
    if case.earlier:
        usual = sum((rate_of(each, "line_changed") for each in case.earlier), Rate())
        is_short = excludes(newcombe(usual, changed), week.rate.value - level.value)
        return is_short and not _far_above(changed, usual) and not _far_above(usual, changed)
    # With only [baseline] to go by: the line is changed as often as that says, and no stamp is hiding corrections.
    return week.review.untouched > 0 and not _far_above(level, changed) and not _far_above(changed, level)


def _is_a_machine(low_weeks: Sequence[Figures], usual_weeks: Sequence[Figures]) -> bool:
    """People leave some notes as they are, however much they edit. A machine's stamp is in every save."""
    if not all(week.review.records for week in low_weeks):
        return True

    def summed(weeks: Sequence[Figures]) -> tuple[Rate, float]:
        saved = Rate(sum(week.saved for week in weeks), sum(week.records for week in weeks))
        return saved, sum(week.saves for week in weeks) / max(saved.count, 1)

    (saved, saves), (saved_before, saves_before) = summed(low_weeks), summed(usual_weeks)
    if sum(week.review.untouched + week.corrected for week in low_weeks) > MOST_SAVES_WITHOUT_A_STAMP * saved.count:
        return False
    before = sum((Rate(week.review.untouched, week.review.records) for week in usual_weeks), Rate())
    if not before.of or before.value > MOST_SAVES_WITHOUT_A_STAMP:
        return True
    # This history keeps no save that changes nothing. A stamp would leave the number of saves as it was.
    return chance_z(saved_before, saved) < STRICT_Z and saves > (1 - SMALLEST_MOVE) * saves_before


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
    return odds_over(high.value, low.value, 10) and odds_over(high.interval()[0], low.interval()[1], 3)
