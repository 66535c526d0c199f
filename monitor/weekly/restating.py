"""When a new measurement replaces a stored week: late rows restate it, and deleted rows do not."""

from dataclasses import replace

from monitor.figures import Figures, Measurement
from monitor.rates import Rate

FEW_RECORDS = 2
SHARE_OF_RECORDS_DISCARDED = 0.2
"""People discard some drafts in their first days. A provisional week that loses more than this has been pruned."""
MOST_SAVES_LOST_WITH_A_RECORD = 4
"""A discarded record may take this many times the average number of saves with it."""
SHARE_OF_TEXT_ERASED = 0.2


def restate(old: Measurement, new: Measurement) -> Measurement:
    """What the ledger should hold for a week that it has, now that the week has been measured again."""
    was, now = old.figures, new.figures
    if new.seen_until < old.seen_until and holds_less(now, was):
        return old  # A standby that is further behind than the last one.
    if old.pruned and not was.records:
        return old  # It was thinned before today's definition could measure it.
    rows_by_day = new.rows_by_day or old.rows_by_day
    if not old.settled and _only_drafts_were_discarded(was, now):
        return replace(new, rows_by_day=rows_by_day, lost_and_gained=old.lost_and_gained)
    lost = old.pruned or holds_less(now, was) or (old.settled and has_fewer_rows(new, old))
    gained = holds_less(was, now) or has_fewer_rows(old, new)
    is_restored = old.pruned and not holds_less(now, was) and _totals(now) == _totals(was)
    lost_and_gained = old.lost_and_gained or (lost and gained and not is_restored)
    # Deleting the AI's later versions loses no record or save, but makes their changes look like a person's.
    if holds_less(now, was) or (old.settled and lost and not gained and _totals(now) != _totals(was)):
        settled = old.settled or new.settled  # Nothing better than the stored figure will come.
        return replace(old, rows_by_day=rows_by_day, pruned=True, lost_and_gained=lost_and_gained, settled=settled)
    kept = old if old.settled and (was == now or not new.settled) else new
    return replace(kept, figures=now, rows_by_day=rows_by_day, pruned=False, lost_and_gained=lost_and_gained)


def holds_less(figures: Figures, than: Figures) -> bool:
    return figures.records < than.records or figures.saves < than.saves or _text_was_erased(than, figures)


def has_fewer_rows(measurement: Measurement, than: Measurement, days: int | None = None) -> bool:
    """Whether any day (of the first `days`, if given) has fewer rows. Only weeks on the chart have row counts."""
    return any(rows < other for rows, other in zip(measurement.rows_by_day[:days], than.rows_by_day, strict=False))


def line_counts(figures: Figures) -> tuple[int, ...]:
    return figures.records, figures.corrected, figures.line_changed


def _totals(figures: Figures) -> object:
    return line_counts(figures), figures.saves, figures.edits


def _text_was_erased(was: Figures, now: Figures) -> bool:
    """Whether a retention job has kept the rows but blanked their text, so that the line is found much less."""
    if not (was.line_changed > now.line_changed and was.records == now.records and was.sampled and now.sampled):
        return False
    before, after = (Rate(max(each.found - each.masked, 0), each.sampled).interval() for each in (was, now))
    return after[1] < (1 - SHARE_OF_TEXT_ERASED) * before[0]


def _only_drafts_were_discarded(was: Figures, now: Figures) -> bool:
    """Whether only discarded drafts were lost: any number that nobody saved, or a few that were saved."""
    discarded = was.records - now.records
    if not now.records or discarded <= 0:
        return False
    if now.saved >= was.saved and now.saves >= was.saves:
        return True
    most_saves_lost = discarded * MOST_SAVES_LOST_WITH_A_RECORD * max(was.saves / was.records, 1)
    is_few = discarded <= max(FEW_RECORDS, SHARE_OF_RECORDS_DISCARDED * was.records)
    return is_few and was.saves - now.saves <= most_saves_lost
