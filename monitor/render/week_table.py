"""Weeks, one a row, for people to read. A broken week shows no figure."""

from collections.abc import Sequence

from monitor.judge.judged import Judged
from monitor.rates import Rate
from monitor.render.page import BLANK, Cell, TextTable, rate_cell, share_cell
from monitor.render.report import Report
from monitor.render.watched import Watched, look, state_of
from monitor.render.words import Words


def week_table(report: Report, weeks: Sequence[Judged], words: Words, fields: Sequence[Watched] = ()) -> TextTable:
    headings = [words("weeks.week"), words("column.corrected"), words("weeks.line_changed"), words("weeks.status")]
    rows = [
        [*_line_cells(report, judged, words), *(_field_cell(each.verdict.at(judged.week), words) for each in fields)]
        for judged in weeks
    ]
    return TextTable([*headings, *(each.name for each in fields)], rows)


def _line_cells(report: Report, judged: Judged, words: Words) -> list[Cell]:
    figures, measurement = judged.figures, judged.measurement
    remarks = {
        "provisional": not measurement.settled,
        "older": judged.week in report.older,
        "lost_and_gained": measurement.lost_and_gained,
    }
    remarked = words.listed([words(f"weeks.{key}") for key, applies in remarks.items() if applies])
    shown = 0 if judged.faults else figures.records
    return [
        Cell(Words(report.config).dates(judged.week), str(judged.week)),
        rate_cell(Rate(figures.corrected, shown), words),
        share_cell(Rate(figures.line_changed, shown), words),
        Cell(str(look(state_of(judged), words)), remarked),
    ]


def _field_cell(judged: Judged | None, words: Words) -> Cell:
    return share_cell(judged.rate, words) if judged and not judged.faults else BLANK
