"""Keeping the baseline through an upgrade or a changed config, when the history no longer holds its weeks."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate, dropwhile

from monitor.config import Config
from monitor.figures import Figures, Measurement, without_labels
from monitor.ledger.definitions import Definition, of_format_1
from monitor.ledger.measurements import Stored
from monitor.weekly.restating import has_fewer_rows, holds_less, line_counts, restate
from monitor.weeks import Week

TOLERATED_FROM_A_NEW_READER = 0.1
"""A better reader counts a few records differently. Totals that differ by less than this share are comparable."""


def carried_over(
    config: Config, stored: Stored, measured: dict[Week, Measurement], columns: Iterable[str]
) -> dict[Week, Measurement]:
    """The measurements to keep for weeks that were stored under an earlier definition and have since been pruned.

    A week keeps its old figure if that is comparable with today's. If not, and it has lost saves, it gets no figure.
    `measured` holds every week that is known under today's definition, and `columns` names the history's columns.
    """
    today, carried, thinned = Definition.of(config), dict[Week, Measurement](), set[Week]()
    for earlier in stored.earlier:
        then = earlier.definition or of_format_1(earlier.key, config, columns)
        pairs = [(old, measured[week]) for week, old in earlier.weeks.items() if week in measured]
        lost = earlier.weeks.keys() - {old.week for old, new in pairs if not _is_pruned(old, new)}
        shown = [(old, new) for old, new in pairs if old.week in lost and _history_has_lost_it(then, today, old, new)]
        if not shown and lost <= measured.keys():
            continue  # Nothing is lost, or it is the new settings that leave it out.
        both_ways = _measured_both_ways(pairs, is_same_counting=then.counting == today.counting)
        if not _can_stand_for(then, today, [(line_counts(old), line_counts(new)) for old, new in both_ways]):
            thinned |= {old.week for old, new in shown if new.settled and _is_thinned(old.figures, new.figures)}
            continue
        names = dict(_fields_that_can_stand(then, today, both_ways))
        for old in (earlier.weeks[week] for week in lost - stored.current.keys() - carried.keys()):
            fields = {new: old.figures.fields[name] for new, name in names.items() if name in old.figures.fields}
            kept = replace(old, figures=_relabelled(replace(old.figures, fields=fields), then, today), pruned=True)
            if then.rows != today.rows:
                kept = replace(kept, rows_by_day=())
            carried[old.week] = restate(kept, measured[old.week]) if old.week in measured else kept
    unstored = {week: new for week, new in measured.items() if week not in stored.current and week not in carried}
    return _without_figures(unstored, thinned) | carried


def _is_thinned(old: Figures, new: Figures) -> bool:
    """Whether saves were pruned. Deleting only discarded drafts would have left more saves for each record."""
    return new.records > 0 and new.saves * old.records <= old.saves * new.records


def _without_figures(measured: dict[Week, Measurement], thinned: set[Week]) -> dict[Week, Measurement]:
    """Blank the weeks that a clean-up has reached: from the oldest on, as far as half of them were thinned."""
    weeks = sorted(week for week, new in measured.items() if new.figures.records)
    so_far = accumulate(week in thinned for week in weeks)
    reached = [place for place, count in enumerate(so_far, 1) if weeks[place - 1] in thinned and 2 * count >= place]
    return {week: replace(measured[week], figures=Figures(), pruned=True) for week in weeks[: max(reached, default=0)]}


def _is_pruned(old: Measurement, new: Measurement) -> bool:
    has_lost_rows = old.settled and (old.pruned or has_fewer_rows(new, old, days=7))
    return holds_less(new.figures, old.figures) or (
        has_lost_rows and line_counts(new.figures) != line_counts(old.figures)
    )


def _history_has_lost_it(then: Definition, today: Definition, old: Measurement, new: Measurement) -> bool:
    """Whether the week shrank because rows were deleted, and not because the new settings leave some out."""
    if then.counting == today.counting or old.pruned or not new.figures.records:
        return True
    return then.rows == today.rows and has_fewer_rows(new, old, days=7)


def _measured_both_ways(
    pairs: list[tuple[Measurement, Measurement]], is_same_counting: bool
) -> list[tuple[Figures, Figures]]:
    """The weeks in which a difference would be due to the definition, and not to rows that came or went."""
    if is_same_counting:
        alike = (pair for pair in pairs if not _is_pruned(*pair))
        return [(old.figures, new.figures) for old, new in alike if not holds_less(old.figures, new.figures)]
    # Pruning takes the oldest weeks first, and a week that was provisional may simply have gained saves since.
    return [
        (old.figures, new.figures)
        for old, new in dropwhile(lambda pair: _is_pruned(*pair), pairs)
        if old.settled or not holds_less(old.figures, new.figures)
    ]


def _can_stand_for(then: Definition, today: Definition, counts: Sequence[tuple[Sequence[int], Sequence[int]]]) -> bool:
    """Whether old counts are comparable. New settings must match exactly; a new reader must only not differ much."""
    if then.counting != today.counting:
        return bool(counts) and all(old == new for old, new in counts)
    if then.reading == today.reading:
        return True
    old_totals, new_totals = (map(sum, zip(*(pair[side] for pair in counts), strict=True)) for side in (0, 1))
    return all(
        abs(new - old) <= max(1, TOLERATED_FROM_A_NEW_READER * old)
        for old, new in zip(old_totals, new_totals, strict=True)
    )


def _fields_that_can_stand(
    then: Definition, today: Definition, both_ways: list[tuple[Figures, Figures]]
) -> Iterable[tuple[str, str]]:
    """Each comparable field's name today and earlier. Fields are matched by labels or column, or else by name."""
    for name, field in today.fields.items():
        earlier = next((each for each, old in then.fields.items() if old.counting == field.counting), name)
        counts = [
            ([old.fields[earlier].changed], [new.fields[name].changed])
            for old, new in both_ways
            if earlier in old.fields and name in new.fields
        ]
        if earlier in then.fields and _can_stand_for(then.fields[earlier], field, counts):
            yield name, earlier


def _relabelled(figures: Figures, then: Definition, today: Definition) -> Figures:
    differing = {label for label, source in today.labels.items() if then.labels.get(label, "") != source}
    unused = {label for label in differing if today.labels[label] is None}
    # A watched line's corrections have no kind under either definition, and the rules' rates need them.
    return without_labels(figures, unused, unknown=differing - unused - {"kind"})
