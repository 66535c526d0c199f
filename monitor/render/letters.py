"""A whole report, as a subject, HTML, plain text and a chart."""

from base64 import b64encode
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from monitor.config import Config
from monitor.errors import MonitorError
from monitor.files import write_atomically
from monitor.judge.comparison import compare
from monitor.judge.releases import recent_pair
from monitor.render import breakdowns
from monitor.render.chart import chart, marks
from monitor.render.compared import compared
from monitor.render.headline import headline, usual_rate
from monitor.render.notices import notices
from monitor.render.page import Section
from monitor.render.report import Report
from monitor.render.rewritten import rewritten
from monitor.render.trust import trust
from monitor.render.week_table import week_table
from monitor.render.words import Words, label
from monitor.templates import environment
from monitor.weeks import Week

MOST_MISSED_WEEKS = 26
MOST_PARTS = 4


@dataclass(frozen=True)
class Rendered:
    subject: str
    chart: bytes
    _values: dict[str, Any]

    def html(self, chart_url: str) -> str:
        return environment().get_template("report.html.j2").render(self._values, chart_url=chart_url)

    @property
    def text(self) -> str:
        return environment().get_template("report.txt.j2").render(self._values)

    def ever_shorter(self) -> Iterator["Rendered"]:
        """Itself, and then with one section fewer each time: the last ones matter least."""
        yield self
        sections, words = self._values["sections"], self._values["words"]
        for kept in reversed(range(len(sections))):
            left_out = Section("…", notes=[words("sections_left_out", count=len(sections) - kept)])
            yield replace(self, _values=self._values | {"sections": [*sections[:kept], left_out]})


def render(report: Report) -> Rendered:
    config, words = report.config, report.words
    head, last = headline(report, words), report.last
    values = {
        "language": config.language,
        "words": words,
        "head": head,
        "dates": _dates(report, words),
        "is_synthetic": report.is_synthetic,
        "notices": notices(report, words),
        "chart_title": words("chart.title", dates=words.dates(report.weeks[0].week, last.week)),
        "chart_key": list(_chart_key(report, words)),
        "chart_marks": list(_chart_marks(report, words)),
        "sections": [section for section in _sections(report, words) if section],
        "definition": words("definition", days=config.history.horizon_days),
        "footer": words(
            "footer", at=f"{report.clock.astimezone(config.timezone):%Y-%m-%d %H:%M}", zone=config.timezone
        ),
    }
    return Rendered(head.subject, chart(report, usual_rate(report), words), values)


def write_report(report: Report, rendered: Rendered, suffix: str = "") -> Path:
    """One file that loads nothing."""
    path = report.config.output / f"{report.name}{suffix}.html"
    write_atomically(path, rendered.html(f"data:image/png;base64,{b64encode(rendered.chart).decode()}"))
    return path


def failure_notice(config: Config, week: Week, error: MonitorError | None) -> tuple[str, str]:
    """A subject and a text. Without the error, it is one plain line."""
    words = Words(config)
    dates = words.dates(week)
    text = words("failure.cause", dates=dates, error=error) if error else words("failure.plain", dates=dates)
    return words("failure.subject", dates=dates), text


def _dates(report: Report, words: Words) -> str:
    first, last = report.weeks[0].week, report.last.week
    week = words("date.week", dates=words.dates(last), week=last)
    return words("date.last_of", week=week, dates=words.dates(first, last)) if report.is_range else week


def _sections(report: Report, words: Words) -> Iterator[Section | None]:
    if report.told and report.missed:
        table = week_table(report, report.missed[-MOST_MISSED_WEEKS:], words)
        yield Section(words("weeks.missed", count=len(report.missed)), tables=[table])
    recent, weeks = breakdowns.pooled(report)
    yield breakdowns.rules(report, recent, weeks, words)
    yield trust(report, words)
    pair = recent_pair(report.verdict.weeks, report.config.events)
    if pair and (comparison := compare(*pair, report.config.timezone)):
        yield compared(comparison, report.config.history, words, in_full=False)
    yield breakdowns.kinds(report, recent, weeks, words)
    yield breakdowns.sites(report, recent, weeks, words)
    yield rewritten(report.rewrites, words, MOST_PARTS) if report.rewrites else None
    yield breakdowns.delay(report, words)
    if report.is_backfill:
        yield Section(words("weeks.title"), tables=[week_table(report, report.weeks, words)])


def _chart_key(report: Report, words: Words) -> Iterator[str]:
    yield words("chart.key")
    if usual_rate(report):
        yield words("chart.baseline")
    drawn = [judged for judged in report.weeks if judged.figures.records and not judged.faults]
    if any(not judged.measurement.settled for judged in drawn):
        yield words("chart.provisional")
    if any(judged.excluded or judged.status == "too_few" for judged in drawn):
        yield words("chart.pale")
    if any(judged.faults for judged in report.weeks):
        yield words("chart.broken")
    if any(judged.week in report.older for judged in report.weeks):
        yield words("chart.older")


def _chart_marks(report: Report, words: Words) -> Iterator[str]:
    for mark in marks(report):
        yield words(
            f"chart.{mark.kind}", number=mark.number, day=words.day(mark.week.monday), note=label(mark.note)
        ).strip()
