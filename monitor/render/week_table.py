"""Weeks, one a row, for people to read. A broken week shows no figure."""

from collections.abc import Sequence

from monitor.judge.verdict import Judged
from monitor.rates import Rate
from monitor.render.cells import rate_cell, share_cell
from monitor.render.headline import LOOKS
from monitor.render.page import Cell, Table
from monitor.render.report import Report
from monitor.render.words import Words


def week_table(report: Report, weeks: Sequence[Judged], words: Words) -> Table:
    headings = [words("weeks.week"), words("column.corrected"), words("weeks.line_changed"), words("weeks.status")]
    return Table(headings, [_row(report, judged, words) for judged in weeks])


def _row(report: Report, judged: Judged, words: Words) -> list[Cell]:
    figures, (_, symbol) = judged.figures, LOOKS[judged.status]
    word = words(f"word.{judged.status}" if figures.records or judged.faults else "word.no_records")
    remarks = {
        "provisional": not judged.measurement.settled,
        "excluded": judged.excluded,
        "older": judged.week in report.older,
    }
    shown = 0 if judged.faults else figures.records
    return [
        Cell(Words(report.config).dates(judged.week), str(judged.week)),
        rate_cell(Rate(figures.corrected, shown), words),
        share_cell(Rate(figures.line_changed, shown), words),
        Cell(f"{symbol} {word}", words.listed([words(f"weeks.{key}") for key, applies in remarks.items() if applies])),
    ]
