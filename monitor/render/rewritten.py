"""The parts of the note, ranked by how often people rewrote them."""

from typing import Any

from monitor.judge.trend import Shape, course, is_nearly_always
from monitor.measure.rewrites import LINE, UNLISTED, Rewrites
from monitor.rates import Rate
from monitor.render.page import BLANK, Cell, Section, TextTable, rate_cell
from monitor.render.plots import Part, Row, bar_chart
from monitor.render.words import Words, label
from monitor.weeks import Week

MOST_DRAWN = 6


def rewritten(study: Rewrites, words: Words) -> Section | None:
    """Every part, for the terminal."""
    if not study.sampled:
        return None
    rows = [
        [Cell(_name(part, words)), rate_cell(study.rate(part, study.weeks), words), _trend_cell(study, part, words)]
        for part in study.parts
    ]
    table = TextTable([words("fields.part"), words("fields.rewritten"), words("fields.trend")], rows)
    return Section(words("fields.title"), _nearly_always(study, words), [table], _notes(study, words))


def rewritten_part(study: Rewrites, words: Words) -> Part | None:
    """The most rewritten, for the full report."""
    parts = [part for part in study.parts if study.rewritten[part]][:MOST_DRAWN]
    if set(parts) <= {LINE}:
        return None
    rows = [
        Row(_name(part, words), study.rate(part, study.weeks), remark=words(f"fields.{way}") * (way != "level"))
        for part in parts
        for way, _ in [_course(study, part)]
    ]
    chart = bar_chart(words("fields.rewritten"), rows)
    return Part(words("fields.title"), _nearly_always(study, words), charts=[chart], notes=_notes(study, words))


def rewrites_as_json(study: Rewrites, words: Words) -> dict[str, Any]:
    def as_json(rate: Rate) -> dict[str, Any]:
        share = {"rate": rate.value, "interval": rate.interval()} if rate.of else {"rate": None, "interval": None}
        return {"rewritten": rate.count, "records": rate.of, **share}

    return {
        "fields": [
            {
                "name": _name(part, words),
                **as_json(study.rate(part, study.weeks)),
                "trend": _course(study, part)[0],
                "weeks": [{"week": str(week), **as_json(study.rate(part, [week]))} for week in study.weeks],
            }
            for part in study.parts
        ],
        "after_the_horizon": {"late": study.late.count, "corrections": study.late.of},
    }


def _name(part: str, words: Words) -> str:
    return {LINE: words("fields.line"), UNLISTED: words("fields.unlisted")}.get(part) or label(part)


def _nearly_always(study: Rewrites, words: Words) -> list[str]:
    overall = {part: study.rate(part, study.weeks) for part in study.parts if part != UNLISTED}
    return [
        words("fields.nearly_always", name=_name(part, words), rate=rate)
        for part, rate in overall.items()
        if is_nearly_always(rate)
    ]


def _notes(study: Rewrites, words: Words) -> list[str]:
    notes = [words("fields.sample", dates=words.dates(study.weeks[0], study.weeks[-1]))]
    return [*notes, words("fields.list_sections")] if set(study.parts) == {LINE, UNLISTED} else notes


def _course(study: Rewrites, part: str) -> tuple[Shape, list[Week]]:
    weeks = [week for week in study.weeks if study.sampled[week]]
    shape, run = course([study.rate(part, [week]) for week in weeks])
    return shape, [weeks[place] for place in run]


def _trend_cell(study: Rewrites, part: str, words: Words) -> Cell:
    shape, run = _course(study, part)
    during, others = study.rate(part, run), study.rate(part, set(study.weeks) - set(run))
    if not others.of:
        return BLANK
    key = "fields.run" if shape in ("spike", "dip") else "fields.then"
    counts = words(key, run=words.count(during), others=words.count(others), dates=words.dates(run[0], run[-1]))
    return Cell(words(f"fields.{shape}"), counts)
