"""A comparison of two releases or periods, in words and as JSON."""

from typing import Any, Literal

from monitor.config import Config
from monitor.figures import NONE
from monitor.judge.alerts import Figure
from monitor.judge.causes import contributions, main_cause
from monitor.judge.comparison import Comparison
from monitor.render.page import BLANK, Cell, Section, TextTable, share_cell
from monitor.render.words import Words, label, signed

MOST_CONTRIBUTIONS = 4
MOST_WEEKS_NAMED = 6


def compared(comparison: Comparison, config: Config, words: Words, *, in_full: bool) -> Section:
    """`in_full` adds a table of what each rule and each kind contributes."""
    sides, field, figure = (comparison.before, comparison.after), comparison.field, comparison.figure
    before, after = (label(side.name) or words("compare.before") for side in sides)
    tables, lead = [_rates(comparison, (before, after), words)], [_verdict(comparison, before, after, words)]
    # A pooled share says nothing of causes where the sides ran at different sites.
    is_clear = comparison.outcome in ("higher", "lower") and not _is_staged(comparison)
    for by in _labels(comparison, config):
        if is_clear and (cause := main_cause(by, sides[0].figures, sides[1].figures, field, figure)):
            name, change = words.name(by, cause.name), words.points(cause.change)
            lead.append(words(f"compare.cause_{by}", name=name, change=change, before=cause.before, after=cause.after))
        if in_full and (rows := _contribution_rows(comparison, by, words)):
            tables.append(TextTable([words(f"compare.by_{by}"), before, after, words("compare.change")], rows))
    title = words("compare.title", before=before, after=after)
    if only := [label(name) for name in (field, comparison.segment) if name is not None]:
        title = words("compare.title_within", title=title, within=words.listed(only))
    return Section(title, lead, tables, notes=_caveats(comparison, words))


def comparison_as_json(comparison: Comparison, config: Config) -> dict[str, Any]:
    sides, field, contrast = (comparison.before, comparison.after), comparison.field, comparison.like_for_like
    pooled: Figure = "corrected" if field is None else "line_changed"
    counts: dict[str, Figure] = {"changed": pooled} if field else {"corrected": pooled, "line_changed": "line_changed"}
    return {
        "releases": [
            {
                "name": side.name,
                **{name: comparison.rates(figure)[place].count for name, figure in counts.items()},
                "records": comparison.rates()[place].of,
            }
            for place, side in enumerate(sides)
        ],
        "field": field,
        "segment": comparison.segment,
        "difference": comparison.difference,
        "interval": comparison.interval,
        "interval_with_wobble": comparison.interval_with_wobble,
        "like_for_like": contrast
        and {
            "difference": contrast.difference,
            "interval": contrast.interval,
            "figure": "changed" if field else comparison.figure,
            "segments": contrast.segments,
            "at_once": contrast.together,
            "did_not_switch": contrast.controls,
        },
        "verdict": comparison.outcome,
        "withheld": comparison.withheld,
        "more_records_needed": comparison.more_records_needed,
        "early": comparison.follow_up_minutes is not None,
        "follow_up_minutes": comparison.follow_up_minutes,
        "left_out": [str(judged.week) for judged in comparison.left_out],
        "not_yet_settled": [str(judged.week) for judged in comparison.waiting],
        **{
            f"{by}s": [
                {
                    "name": part.name,
                    next(iter(counts)): [part.before.count, part.after.count],
                    "difference": part.change,
                }
                for part in contributions(by, sides[0].figures, sides[1].figures, field, pooled)
            ]
            for by in _labels(comparison, config)
        },
    }


def _labels(comparison: Comparison, config: Config) -> list[Literal["rule", "kind"]]:
    has_kinds = not config.history.name and comparison.field is None and comparison.segment is None
    wanted: dict[Literal["rule", "kind"], object] = {"rule": config.history.rule, "kind": has_kinds}
    return [by for by, is_wanted in wanted.items() if is_wanted]


def _is_staged(comparison: Comparison) -> bool:
    return comparison.like_for_like is None or comparison.like_for_like.is_staged


def _rates(comparison: Comparison, names: tuple[str, str], words: Words) -> TextTable:
    figure = comparison.figure
    headings = ["", words("column.corrected" if figure == "corrected" else "compare.changed"), words("column.interval")]
    rows = [
        [Cell(name), share_cell(rate, words), Cell(words.interval(rate)) if rate.of else BLANK]
        for name, rate in zip(names, comparison.rates(figure), strict=True)
    ]
    if comparison.field is None and figure == "line_changed":
        headings.append(words("compare.alone"))
        rows = [[*row, share_cell(rate, words)] for row, rate in zip(rows, comparison.rates(), strict=True)]
    return TextTable(headings, rows)


def _verdict(comparison: Comparison, before: str, after: str, words: Words) -> str:
    contrast, more = comparison.like_for_like, comparison.more_records_needed
    if contrast is None:
        return words("compare.not_comparable", before=before, after=after)
    low, high = map(signed, contrast.interval)
    key = "compare.difference_like_for_like" if contrast.is_staged or contrast.segments > 1 else "compare.difference"
    sentence = words(
        f"compare.{comparison.withheld or ('no_change_that_matters' if more == 0 else comparison.outcome)}",
        before=before,
        after=after,
        difference=words(key, difference=words.points(contrast.difference), low=low, high=high),
        more=int(float(f"{max(more or 0, 10):.2g}")),
        size=f"{100 * comparison.difference_to_find:.1f}",
    )
    return sentence if comparison.follow_up_minutes is None else words("compare.early", verdict=sentence)


def _contribution_rows(comparison: Comparison, by: Literal["rule", "kind"], words: Words) -> list[list[Cell]]:
    parts = contributions(by, comparison.before.figures, comparison.after.figures, comparison.field, comparison.figure)
    return [
        [
            Cell(words.name(by, part.name)),
            share_cell(part.before, words),
            share_cell(part.after, words),
            Cell(words.points(part.change)),
        ]
        for part in sorted(parts, key=lambda part: -abs(part.change))[:MOST_CONTRIBUTIONS]
        if (by, part.name) != ("kind", NONE)
    ]


def _caveats(comparison: Comparison, words: Words) -> list[str]:
    contrast, caveats = comparison.like_for_like, []
    if contrast and _is_staged(comparison):
        caveats += [words("compare.pooled")] if comparison.segment is None else []
        if contrast.together:
            caveats.append(words("compare.at_once", count=contrast.together))
        if contrast.controls:
            apart = contrast.segments - contrast.together
            caveats.append(words("compare.switched", count=apart, controls=contrast.controls))
    if comparison.follow_up_minutes is not None:
        caveats.append(words("compare.follow_up", duration=words.duration(comparison.follow_up_minutes)))
    for key, weeks in (("left_out", comparison.left_out), ("waiting", comparison.waiting)):
        if weeks:
            dates = words.listed([words.dates(judged.week) for judged in weeks[-MOST_WEEKS_NAMED:]])
            caveats.append(words(f"compare.{key}", count=len(weeks), dates=dates))
    return caveats if _is_staged(comparison) else [*caveats, words("compare.not_an_experiment")]
