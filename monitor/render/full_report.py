"""The full report: one HTML file that loads nothing and runs no script. A period prints as one page."""

from collections.abc import Iterator

from monitor.render.breakdowns import breakdowns, pooled_weeks, what_people_did
from monitor.render.checks import checks
from monitor.render.headline import headline
from monitor.render.news import news
from monitor.render.period_page import own_look, period_page
from monitor.render.plots import Card, WeeklyChart
from monitor.render.report import Report
from monitor.render.timeline import key, mark_key, marks, timelines
from monitor.render.updates import updates
from monitor.render.watched import Watched, look
from monitor.render.week_table import week_table
from monitor.render.words import Words, percent
from monitor.templates import environment


def full_report(report: Report) -> str:
    config, words, period = report.config, report.words, report.period
    watched, marked = report.watched, marks(report)
    charts = timelines(report, watched, marked, words)
    cards = [_card(report, each, chart, words) for each, chart in zip(watched, charts, strict=True)]
    days, at = config.history.horizon_days, f"{report.clock.astimezone(config.timezone):%Y-%m-%d %H:%M}"
    definition = [words("definition", days=days), *([words("definition_of_fields")] if config.fields else [])]
    values = {
        "language": config.language,
        "words": words,
        "is_synthetic": report.is_synthetic,
        "title": words("title", dates=_dates(report)),
        "head": headline(report),
        "updates": updates(report, words, in_full=True),
        "watched": cards,
        "key": [*key(report, charts, words), *mark_key(marked, words)],
        "period": period and period_page(report, period, words),
        "items": news(report, words),
        "parts": breakdowns(report, words),
        "checks": checks(report, words),
        "weeks": week_table(report, report.weeks, words, watched[1:]),
        "definition": " ".join(definition),
        "footer": words("footer", at=at, zone=config.timezone),
    }
    return environment().get_template("report.html.j2").render(values)


def _dates(report: Report) -> str:
    words, last = Words(report.config, with_years=True), report.last.week
    if report.period:
        return words.dates(report.period.first, last)
    return words("date.week", dates=words.dates(last), week=last)


def _card(report: Report, each: Watched, chart: WeeklyChart, words: Words) -> Card:
    rate = each.rate
    shown = own_look(report.period, each, words) if report.period else look(each.state, words)
    caption = words(f"card.{each.figure}", count=words.count(rate), interval=words.interval(rate)) if rate.of else ""
    return Card(each.name, shown, words.percent(rate), caption, chart, list(_facts(report, each, words)))


def _facts(report: Report, each: Watched, words: Words) -> Iterator[str]:
    if report.period:
        yield from [words("period.before", rate=each.baseline)] if each.baseline else []
        return
    if each.baseline:
        visible = each.verdict.visible_rate
        yield words(f"card.baseline{'_and_size' * bool(visible)}", baseline=each.baseline, rate=percent(visible or 0))
    if each.field is None and each.rate.of:
        alone, at_all = report.last.rate_of("corrected"), report.last.rate_of("line_changed")
        yield words("card.both", alone=words.count(alone), at_all=words.count(at_all))
    if each.field is not None:
        yield from what_people_did(each.field, pooled_weeks(report, each), words)
