"""Checks that need no past. A misreading that is there from the first week would otherwise be its own baseline."""

from itertools import takewhile

from monitor.figures import Figures
from monitor.judge.alerts import Fault
from monitor.judge.case import NEARLY_ALL, SMALLEST_MOVE, STRICT_Z, Case, Outcome
from monitor.judge.evidence import chance_z
from monitor.judge.judged import rate_of
from monitor.judge.splits import LEAST_RECORDS
from monitor.rates import Rate, odds_over

LEAST_SAVED = 20
LEAST_LINES_GAINED = 3
LEAST_OUT_OF_ORDER = 3
MOST_UNREADABLE = 0.05
MOST_STAMPED = 0.6
LEAST_FOUND = 0.2
LEAST_OF_STATED_SHARE = 0.75
"""history.found_in is somebody's estimate."""
UNLIKELY_Z = 3.5


def standby_behind(case: Case) -> Outcome:
    return Fault("standby_behind") if case.standby_behind else True


def text_hidden(case: Case) -> Outcome:
    week = case.week
    if week.sampled < LEAST_RECORDS:
        return None
    if week.ciphertext > week.sampled / 2:
        return Fault("text_encrypted", Rate(week.ciphertext, week.sampled))
    if week.masked > NEARLY_ALL * week.sampled:
        return Fault("text_masked", Rate(week.masked, week.sampled))
    return case.has_all_counts or None


def unreadable_notes(case: Case) -> Outcome:
    shares = Rate(case.week.unreadable, case.week.sampled), Rate(case.week.uncompared, case.week.records)
    return _too_many_unreadable("unreadable_notes", *shares)


def time_against_sequence(case: Case) -> Outcome:
    """Fails once the miscounted records are enough to change a verdict. A stray row never is."""
    week = case.week
    if week.records < LEAST_RECORDS:
        return None
    miscounted = changed = 0
    # A small clinic shows it only over the weeks that it has lasted.
    for each in takewhile(lambda each: each.out_of_order >= LEAST_OUT_OF_ORDER, (week, *reversed(case.recent))):
        miscounted, changed = miscounted + each.out_of_order_changed, changed + each.line_changed
        if miscounted >= max(LEAST_OUT_OF_ORDER, SMALLEST_MOVE * changed):
            return Fault("time_against_sequence", Rate(week.out_of_order, week.records))
    return case.has_all_counts or None


def line_only_after_saves(case: Case) -> Outcome:
    in_drafts, once_saved = case.week.found_rate, Rate(case.week.found_when_saved, case.week.sample_saved)
    if in_drafts.of < LEAST_RECORDS or not once_saved.of:
        return None
    # Where only some visits get a next appointment, the line is as rare after a save as before it.
    gained = once_saved.value > 0.5 and case.week.gained_line >= max(once_saved.of / 3, LEAST_LINES_GAINED)
    return Fault("line_only_after_saves", in_drafts, once_saved) if in_drafts.value < 0.5 and gained else True


def line_never_found(case: Case) -> Outcome:
    found = case.week.found_rate
    if found.of < LEAST_RECORDS:
        return None
    if found.count:
        return True
    usual = sum((week.found_rate for week in case.earlier), Rate())
    if not (case.has_past and usual.count) and (stated := case.config.history.found_in):
        usual = Rate(round(1000 * stated), 1000)
    elif not case.has_past:
        usual = Rate()
    return None if _could_be_chance(found, usual) else Fault("line_never_found", found)


def line_rarely_found(case: Case) -> Outcome:
    found, stated = case.week.found_rate, case.config.history.found_in
    least = min(LEAST_FOUND, LEAST_OF_STATED_SHARE * stated) if stated else LEAST_FOUND
    if not found.of:
        return None
    # A week in which the line is found again is sound at once, whatever the weeks before it were.
    if found.interval()[0] >= least:
        return True
    for week in (Figures(), *reversed(case.recent)):
        found += week.found_rate
        if found.interval(STRICT_Z)[1] < least:
            return Fault("line_rarely_found", found)
    return found.value >= least or None


def stamp_in_line(case: Case) -> Outcome:
    week = case.week
    # A handful of saves among many drafts are the corrections themselves, and may well be alike.
    if week.sample_saved < (LEAST_RECORDS if 2 * week.sample_saved >= week.sampled else LEAST_SAVED):
        return None
    if week.stamped > MOST_STAMPED * week.sample_saved:
        return Fault("stamp_in_line", Rate(week.stamped, week.sample_saved))
    return case.has_all_counts or None


def every_save_changes_line(case: Case) -> Outcome:
    week, stated = case.week, case.config.baseline
    seen = Rate(week.line_changed, week.saved)
    if 2 * week.saved >= week.records and seen.count > NEARLY_ALL * seen.of > 0:
        # A small clinic reaches enough saves only over several weeks.
        for before in reversed(case.recent):
            seen += Rate(before.line_changed, before.saved) if seen.of < LEAST_SAVED else Rate()
    if seen.of < LEAST_SAVED:
        return None
    if seen.value <= NEARLY_ALL or (
        stated and not odds_over(rate_of(week, "line_changed").value, stated.rate.value, 10)
    ):
        return True
    is_stated = stated is not None and stated.rate.interval()[1] > NEARLY_ALL
    return True if is_stated else Fault("every_save_changes_line", seen)


def field_faults(week: Figures, name: str, usually_found: Rate) -> tuple[Fault, ...]:
    """A field's checks that need no past."""
    field = week.fields[name]
    shares = Rate(field.unreadable, field.sampled), Rate(field.uncompared, field.records)
    if isinstance(fault := _too_many_unreadable("field_unreadable", *shares), Fault):
        return (Fault(fault.name, fault.seen, field=name),)
    if field.found or field.changed:
        return ()
    found = Rate(0, field.sampled - field.unreadable)
    is_missing = found.of >= LEAST_RECORDS and not _could_be_chance(found, usually_found)
    return (Fault("field_never_found", found, field=name),) if is_missing else ()


def _too_many_unreadable(name: str, *shares: Rate) -> Outcome:
    checked = [seen for seen in shares if seen.of >= LEAST_RECORDS]
    failed = (Fault(name, seen) for seen in checked if seen.count > 1 and seen.value > MOST_UNREADABLE)
    return next(failed, True if checked else None)


def _could_be_chance(found: Rate, usual: Rate) -> bool:
    return usual.count > 0 and chance_z(usual, found) > -UNLIKELY_Z
