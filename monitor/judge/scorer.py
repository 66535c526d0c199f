"""Is the measurement itself broken? A fault's message and hint stand under its name in reports/alerts.*.toml."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from monitor.config import Config
from monitor.figures import Figures, total
from monitor.judge import first_checks, later_checks
from monitor.judge.alerts import Fault
from monitor.judge.case import Case, Outcome
from monitor.rates import Rate

RECENT_WEEKS = 8
"""A check that needs no past may add up this many weeks, since a small clinic has too few records in one."""

CHECKS = (
    first_checks.standby_behind,
    first_checks.text_hidden,
    first_checks.unreadable_notes,
    first_checks.time_against_sequence,
    first_checks.line_only_after_saves,
    first_checks.line_never_found,
    later_checks.unreadable_saves,
    later_checks.line_found_less,
    first_checks.line_rarely_found,
    first_checks.stamp_in_line,
    later_checks.history_stopped,
    later_checks.saves_stopped,
    later_checks.never_the_line_alone,
    later_checks.order_of_magnitude,
    first_checks.every_save_changes_line,
)
"""If several fail, the first is reported, so those that name a cause most exactly come first."""

WITHOUT_A_PAST = [each for each in CHECKS if each.__module__ == first_checks.__name__]

NEED_NO_BASELINE = {
    *(check.__name__ for check in WITHOUT_A_PAST),
    *("text_encrypted", "text_masked", "field_unreadable", "field_never_found"),
}
"""A `new_level` event cannot clear these faults."""


class Checked(NamedTuple):
    faults: tuple[Fault, ...]
    passed: tuple[str, ...]
    not_run: tuple[str, ...]


def check(case: Case, checks: Sequence[Callable[[Case], Outcome]] = CHECKS) -> Checked:
    history = case.config.history
    applies: dict[Callable[[Case], Outcome], object] = {
        first_checks.line_rarely_found: history.note,
        later_checks.unreadable_saves: case.week.uncompared,
        first_checks.time_against_sequence: history.sequence or case.week.out_of_order,
    }
    outcomes = {each.__name__: each(case) for each in checks if applies.get(each, True)}
    return Checked(
        tuple(outcome for outcome in outcomes.values() if isinstance(outcome, Fault)),
        tuple(name for name, outcome in outcomes.items() if outcome is True),
        tuple(name for name, outcome in outcomes.items() if outcome is None),
    )


def first_faults(weeks: Sequence[Figures], config: Config) -> tuple[Fault, ...]:
    """The checks that need no past, for `check` and `init`: on these weeks together, and on the last of them."""
    drafted = [week for week in weeks if week.records]
    if not drafted:
        return ()
    whole = total(drafted)
    # Where people save only to correct, a few saves a week must not add up to a fault that no weekly report has.
    faults = check(Case(whole, config), WITHOUT_A_PAST[:-1]).faults
    last = Case(drafted[-1], config, recent=drafted[-RECENT_WEEKS:-1], earlier=drafted[:-1])
    faults += check(last, [each for each in WITHOUT_A_PAST if each is not first_checks.line_never_found]).faults
    if not faults and len(drafted) > 1:
        # The last week may have only just begun.
        faults = check(Case(drafted[-2], config, recent=drafted[:-2]), [first_checks.every_save_changes_line]).faults
    if not any(fault.name in ("text_encrypted", "text_masked", "unreadable_notes") for fault in faults):
        faults += tuple(fault for name in whole.fields for fault in first_checks.field_faults(whole, name, Rate()))
    return tuple({(fault.field, fault.name): fault for fault in reversed(faults)}.values())[::-1]
