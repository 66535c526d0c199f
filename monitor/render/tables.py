"""The figures as plain rows, for data frames and CSV files. Excel needs the byte order mark to read UTF-8."""

import csv
import io
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache

from monitor.config import Config
from monitor.figures import Measurement, ranked
from monitor.judge.judged import Verdict
from monitor.render.document import COUNTS, interval_of
from monitor.render.report import Report

Row = Sequence[object]

WEEK_COLUMNS = ("week", "field", "records", "changed", "corrected", "low", "high", "status")
COUNT_COLUMNS = ("week", "field", "segment", "release", "rule", "records", "changed", "corrected")
FORMULA_SIGNS = ("=", "+", "-", "@", "\t", "\r")


def week_rows(verdict: Verdict, config: Config) -> Iterator[Row]:
    """The interval is that of `corrected` for the line, and of `changed` for a field."""
    for line in verdict.weeks:
        week, figures = str(line.week), line.figures
        counts = figures.records, figures.line_changed, figures.corrected
        yield week, config.history.line_name, *counts, *(interval_of(figures.rate) or (None, None)), line.status
        for name, series in verdict.fields.items():
            if judged := series.at(line.week):
                rate = judged.rate
                yield week, name, rate.of, rate.count, None, *(interval_of(rate) or (None, None)), judged.status


def count_rows(measurements: Iterable[Measurement], config: Config, shown: Callable[[str], str] = str) -> Iterator[Row]:
    """A week whose breakdown is not known has one row, with no segment, release or rule. Names go through `shown`."""
    line = shown(config.history.line_name)
    for measurement in measurements:
        week, figures, cells = str(measurement.week), measurement.figures, measurement.figures.cells
        fields = [
            (shown(each.name), figures.fields[each.name]) for each in config.fields if each.name in figures.fields
        ]
        for cell, records in sorted(cells.records.items()):
            names = tuple(map(shown, cell))
            yield week, line, *names, records, cells.changed.get(cell, 0), cells.corrected.get(cell, 0)
            for name, field in fields:
                yield week, name, *names, records, field.cell_changed.get(cell, 0), None
        if figures.records and not cells.records:
            yield week, line, None, None, None, figures.records, figures.line_changed, figures.corrected
            for name, field in fields:
                yield week, name, None, None, None, field.records, field.changed, None


def counts_csv(measurements: Iterable[Measurement], config: Config) -> Iterator[bytes]:
    """A week at a time, to keep memory level. A name that a spreadsheet would run as a formula gets an apostrophe."""
    shown = cache(lambda name: f"'{name}" if name.startswith(FORMULA_SIGNS) else name)
    yield BOM_UTF8 + _as_csv([COUNT_COLUMNS])
    yield from (_as_csv(count_rows([measurement], config, shown)) for measurement in measurements)


def weekly_csv(report: Report) -> bytes:
    """A row for each week, with a column for each rule. No cell starts with a name, so none can be a formula."""
    fired = [judged.figures.rules for judged in report.weeks]
    rules = ranked(sum(fired, Counter[str]())) if report.config.history.rule else []
    headings = ["week", "starts", *COUNTS, "rate", "interval_low", "interval_high", "settled", "status", "release"]
    rows = []
    for judged, counts in zip(report.weeks, fired, strict=True):
        rate = judged.figures.rate
        arrived = ", ".join(release.name for release in report.releases if release.week == judged.week)
        rows.append(
            [
                *(judged.week, judged.week.monday),
                *(getattr(judged.figures, count) for count in COUNTS),
                *((rate.value, *rate.interval()) if rate.of else (None, None, None)),
                *(str(judged.measurement.settled).lower(), judged.status, arrived and f"new: {arrived}"),
                *(counts[name] for name in rules),
            ]
        )
    return BOM_UTF8 + _as_csv([[*headings, *(f"rule: {name}" for name in rules)], *rows])


def _as_csv(rows: Iterable[Row]) -> bytes:
    out = io.StringIO()
    csv.writer(out).writerows(rows)
    return out.getvalue().encode()
