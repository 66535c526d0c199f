"""A comparison of two releases or periods, in words and as JSON."""

from typing import Any, Literal

from monitor.config import History
from monitor.figures import NONE
from monitor.judge.causes import contributions, main_cause
from monitor.judge.comparison import Comparison
from monitor.render.cells import rate_cells, share_cell
from monitor.render.page import Cell, Section, Table
from monitor.render.words import Words, label, signed

MOST_CONTRIBUTIONS = 4
MOST_WEEKS_NAMED = 6


def compared(comparison: Comparison, history: History, words: Words, *, in_full: bool) -> Section:
    """`in_full` adds a table of what each rule and each kind contributes."""
    before, after = (label(side.name) or words("compare.before") for side in (comparison.before, comparison.after))
    rows = [
        [Cell(name), *rate_cells(side.figures.rate, words)]
        for name, side in ((before, comparison.before), (after, comparison.after))
    ]
    tables = [Table(["", words("column.corrected"), words("column.interval")], rows)]
    lead = [_verdict(comparison, before, after, words)]
    is_clear = comparison.outcome != "no_clear_change"
    for by in _labels(history):
        if is_clear and (cause := main_cause(by, comparison.before.figures, comparison.after.figures)):
            lead.append(
                words(f"compare.cause_{by}", name=_name(by, cause.name, words), change=words.points(cause.change))
            )
        if in_full and (rows := _contribution_rows(comparison, by, words)):
            tables.append(Table([words(f"compare.by_{by}"), before, after, words("compare.change")], rows))
    title = words("compare.title", before=before, after=after)
    return Section(title, lead, tables, notes=[*_caveats(comparison, words), words("compare.not_an_experiment")])


def comparison_as_json(comparison: Comparison, history: History) -> dict[str, Any]:
    sides = (comparison.before, comparison.after)
    is_clear = comparison.outcome != "no_clear_change"
    return {
        "releases": [
            {"name": side.name, "corrected": side.figures.corrected, "records": side.figures.records} for side in sides
        ],
        "difference": comparison.difference,
        "interval": comparison.interval,
        "interval_with_wobble": comparison.interval_with_wobble,
        "verdict": comparison.outcome,
        "more_records_needed": None if is_clear else comparison.more_records_needed,
        "early": comparison.follow_up_minutes is not None,
        "follow_up_minutes": comparison.follow_up_minutes,
        "left_out": [str(judged.week) for judged in comparison.left_out],
        "not_yet_settled": [str(judged.week) for judged in comparison.waiting],
        **{
            f"{by}s": [
                {"name": part.name, "corrected": [part.before.count, part.after.count], "difference": part.change}
                for part in contributions(by, comparison.before.figures, comparison.after.figures)
            ]
            for by in _labels(history)
        },
    }


def _labels(history: History) -> list[Literal["rule", "kind"]]:
    wanted: dict[Literal["rule", "kind"], object] = {"rule": history.rule, "kind": not history.name}
    return [by for by, is_wanted in wanted.items() if is_wanted]


def _verdict(comparison: Comparison, before: str, after: str, words: Words) -> str:
    low, high = map(signed, comparison.interval)
    has_enough = comparison.outcome == "no_clear_change" and not comparison.more_records_needed
    sentence = words(
        "compare.no_change_that_matters" if has_enough else f"compare.{comparison.outcome}",
        before=before,
        after=after,
        difference=words("compare.difference", difference=words.points(comparison.difference), low=low, high=high),
        more=int(float(f"{max(comparison.more_records_needed, 10):.2g}")),
        size=f"{100 * comparison.difference_to_find:.1f}",
    )
    return sentence if comparison.follow_up_minutes is None else words("compare.early", verdict=sentence)


def _contribution_rows(comparison: Comparison, by: Literal["rule", "kind"], words: Words) -> list[list[Cell]]:
    parts = contributions(by, comparison.before.figures, comparison.after.figures)
    return [
        [
            Cell(_name(by, part.name, words)),
            share_cell(part.before, words),
            share_cell(part.after, words),
            Cell(words.points(part.change)),
        ]
        for part in sorted(parts, key=lambda part: -abs(part.change))[:MOST_CONTRIBUTIONS]
        if (by, part.name) != ("kind", NONE)
    ]


def _name(by: str, name: str, words: Words) -> str:
    return words(f"kind.{name}") if by == "kind" else label(name)


def _caveats(comparison: Comparison, words: Words) -> list[str]:
    caveats = []
    if comparison.follow_up_minutes is not None:
        caveats.append(words("compare.follow_up", duration=words.duration(comparison.follow_up_minutes)))
    if comparison.interval_with_wobble != comparison.interval:
        low, high = map(signed, comparison.interval_with_wobble)
        caveats.append(words("compare.wobble", low=low, high=high))
    for key, weeks in (("left_out", comparison.left_out), ("waiting", comparison.waiting)):
        if weeks:
            dates = words.listed([words.dates(judged.week) for judged in weeks[-MOST_WEEKS_NAMED:]])
            caveats.append(words(f"compare.{key}", count=len(weeks), dates=dates))
    return caveats
