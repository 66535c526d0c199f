"""The weekly email: what happened and what to do. Everything else is in the full report."""

from typing import Any, NamedTuple

from monitor.config import Config
from monitor.deliver.email import Letter
from monitor.errors import MonitorError
from monitor.render.checks import checks_in_one_line
from monitor.render.headline import headline
from monitor.render.news import news
from monitor.render.page import Look, Notice
from monitor.render.plots import WeeklyChart
from monitor.render.report import Report
from monitor.render.timeline import key, mark_key, marks, timelines
from monitor.render.updates import updates
from monitor.render.watched import Watched, look
from monitor.render.words import Words
from monitor.templates import environment
from monitor.weeks import Week

MOST_BYTES = 68_000
"""Encoding adds over a third, and Gmail clips a message at about 102 KB."""
MOST_MARKS = 2
MOST_SMALL_CHARTS = 12
MOST_STEADY_ROWS = 6
"""With more steady fields than this, "no clear change" is said once for all of them."""
ALERTS_AND_ROWS = ((300, 50), (120, 12), (48, 12), (24, 12), (16, 4), (4, 4))
"""How many of each to show, tried in turn until the email is small enough."""


class FieldRow(NamedTuple):
    name: str
    figure: str
    look: Look
    image: str
    description: str


def failure_notice(config: Config, week: Week, error: MonitorError | None) -> Letter:
    """The email about a failed run. Without the error, the text is one plain line."""
    words = Words(config)
    dates = words.dates(week)
    text = words("failure.cause", dates=dates, error=error) if error else words("failure.plain", dates=dates)
    return Letter(words("failure.subject", dates=dates), text)


def report_email(report: Report) -> Letter:
    from monitor.render.png import large_png, small_png

    words, lead, marked = report.words, report.lead, marks(report, MOST_MARKS)
    others = sorted((each for each in report.by_urgency if each is not lead), key=lambda each: bool(each.field))
    chart, *small = timelines(report, [lead, *others], marked, words)
    head, items, picture = headline(report), news(report, words), large_png(chart)
    is_attached = report.config.email and report.config.email.attach
    values: dict[str, Any] = {
        "language": report.config.language,
        "words": words,
        "title": words("email.title", dates=words.dates(report.last.week)),
        "head": head,
        "chart": chart,
        "key": [" ".join(part) for part in (list(key(report, [chart], words)), mark_key(marked, words)) if part],
        "checks": checks_in_one_line(report, words),
        "whereabouts": words("email.attached") if is_attached else words("email.saved", path=report.path()),
    }
    for most_alerts, most_rows in ALERTS_AND_ROWS:
        shown = list(zip(others, small, strict=True))[:most_rows]
        is_drawn = len(shown) <= MOST_SMALL_CHARTS
        images = {f"field-{place}": small_png(own) for place, (_, own) in enumerate(shown) if is_drawn}
        is_brief = sum(each.state == "steady" for each, _ in shown) > MOST_STEADY_ROWS
        values["rows"] = [_row(*pair, f"field-{at}" * is_drawn, is_brief, words) for at, pair in enumerate(shown)]
        values["items"] = items[:most_alerts]
        if len(items) > most_alerts:
            values["items"].append(Notice("neutral", words("email.more_alerts", count=len(items) - most_alerts)))
        left_out = [words("email.more_fields", count=len(others) - most_rows)] if len(others) > most_rows else []
        values["updates"] = [
            *[words("email.rest_steady")] * is_brief,
            *left_out,
            *updates(report, words, in_full=False),
        ]
        text, html = (environment().get_template(f"email.{form}.j2").render(values) for form in ("txt", "html"))
        email = Letter(head.subject, text, html, {"chart": picture, **images})
        if email.size <= MOST_BYTES:
            break
    return email


def _row(each: Watched, chart: WeeklyChart, image: str, is_brief: bool, words: Words) -> FieldRow:
    shown = look(each.state, words)
    if each.state == "lower":
        shown = shown._replace(word=words("word.fewer"))
    elif shown.tone == "neutral":
        shown = shown._replace(symbol="", word="" if is_brief and each.state == "steady" else shown.word)
    return FieldRow(each.name, words.share(each.rate) if each.rate.of else "", shown, image, chart.description)
