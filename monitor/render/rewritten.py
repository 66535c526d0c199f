"""The parts of the note, ranked by how often people rewrote them."""

from typing import Any

from monitor.judge.evidence import Series, shift_z
from monitor.judge.shift import ALERT_Z
from monitor.measure.rewrites import LINE, UNLISTED, Rewrites
from monitor.rates import Rate
from monitor.render.cells import BLANK, rate_cell
from monitor.render.page import Cell, Section, Table
from monitor.render.words import Words, label

NEARLY_ALWAYS = 0.7


def rewritten(study: Rewrites, words: Words, most: int | None = None) -> Section | None:
    if not study.sampled:
        return None
    parts = [part for part in study.parts if most is None or study.rewritten[part]][:most]
    if most is not None and set(parts) <= {LINE}:
        return None
    overall = {part: study.rate(part, study.weeks) for part in parts}
    nearly_always = [part for part in parts if part != UNLISTED and overall[part].interval()[0] >= NEARLY_ALWAYS]
    rows = [
        [
            Cell(part_name(part, words), stands_out=part in nearly_always),
            rate_cell(overall[part], words),
            _trend_cell(study, part, words),
        ]
        for part in parts
    ]
    headings = [words("fields.part"), words("fields.rewritten"), words("fields.trend")]
    lead = [words("fields.nearly_always", name=part_name(part, words), rate=overall[part]) for part in nearly_always]
    notes = [words("fields.sample", dates=words.dates(study.weeks[0], study.weeks[-1]))]
    if set(study.parts) == {LINE, UNLISTED}:
        notes.append(words("fields.list_sections"))
    return Section(words("fields.title"), lead, [Table(headings, rows)], notes=notes)


def rewrites_as_json(study: Rewrites, words: Words) -> dict[str, Any]:
    def as_json(rate: Rate) -> dict[str, Any]:
        share = {"rate": rate.value, "interval": rate.interval()} if rate.of else {"rate": None, "interval": None}
        return {"rewritten": rate.count, "records": rate.of, **share}

    return {
        "fields": [
            {
                "name": part_name(part, words),
                **as_json(study.rate(part, study.weeks)),
                "trend": trend(study, part),
                "weeks": [{"week": str(week), **as_json(study.rate(part, [week]))} for week in study.weeks],
            }
            for part in study.parts
        ],
        "after_the_horizon": {"late": study.late.count, "corrections": study.late.of},
    }


def part_name(part: str, words: Words) -> str:
    return {LINE: words("fields.line"), UNLISTED: words("fields.unlisted")}.get(part) or label(part)


def halves(study: Rewrites, part: str) -> tuple[list[Rate], list[Rate]]:
    """The weekly rates of the earlier and of the later half."""
    weekly = [study.rate(part, [week]) for week in study.weeks if study.sampled[week]]
    return weekly[: len(weekly) // 2], weekly[len(weekly) // 2 :]


def trend(study: Rewrites, part: str) -> str:
    earlier, later = halves(study, part)
    z = shift_z(Series(earlier).span(), Series(later).span()) if earlier else 0
    return "rising" if z >= ALERT_Z else "falling" if z <= -ALERT_Z else "level"


def _trend_cell(study: Rewrites, part: str, words: Words) -> Cell:
    earlier, later = (sum(half, Rate()) for half in halves(study, part))
    counts = words("fields.halves", earlier=words.count(earlier), later=words.count(later))
    return Cell(words(f"fields.{trend(study, part)}"), counts) if earlier.of else BLANK
