"""The week-by-week chart of the line or of a field, with its marks and its key."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from monitor.judge.alerts import Figure
from monitor.judge.judged import Judged
from monitor.judge.period import incidents
from monitor.render.page import Tone
from monitor.render.plots import Calendar, Dot, Tick, WeeklyChart, weekly_chart
from monitor.render.report import Report
from monitor.render.watched import Watched
from monitor.render.words import Words, label, percent
from monitor.weeks import Week

MOST_MARKS = 9


class Mark(NamedTuple):
    number: int
    day: date
    kind: str
    note: str


def marks(report: Report, most: int = MOST_MARKS) -> list[Mark]:
    """The latest releases and events within the chart. Those of one week share a number."""
    found = [(release.day, "release", release.name) for release in report.releases]
    for event in report.config.events:
        if event.kind != "release":
            note = f"({event.field}) {event.note}" if event.field else event.note
            found.append((event.week.monday, event.kind, note))
    shown = sorted(mark for mark in found if report.weeks[0].week <= Week.of(mark[0]) <= report.last.week)[-most:]
    weeks = sorted({Week.of(day) for day, _, _ in shown})
    return [Mark(weeks.index(Week.of(day)) + 1, day, kind, note) for day, kind, note in shown]


def timelines(report: Report, watched: Sequence[Watched], marked: Sequence[Mark], words: Words) -> list[WeeklyChart]:
    calendar = Calendar(report.weeks[0].week, report.last.week)
    rises = incidents(report.verdict, calendar.first, calendar.last)
    ticks = list({mark.number: Tick(calendar.edge(Week.of(mark.day)), str(mark.number)) for mark in marked}.values())
    older = [judged.week for judged in report.weeks if judged.week in report.older]
    charts = []
    for each in watched:
        own = [rise for rise in rises if rise.field == each.field]
        tones = _falls(each)
        tones |= {week: "worse" for rise in own if rise.overall for week in rise.since.through(rise.until)}
        dots = {
            judged.week: _dot(report, judged, each.figure, tones.get(judged.week, "neutral"), words)
            for judged in each.weeks
            if judged.faults or judged.rate_of(each.figure).of
        }
        chart = weekly_chart(_description(each, words), calendar, dots, words, each.baseline)
        bands = [(calendar.edge(max(rise.since, calendar.first)), calendar.edge(rise.until + 1)) for rise in own]
        redefined_at = calendar.edge(older[-1] + 1) if older and each.field is None else None
        charts.append(replace(chart, marks=ticks, redefined_at=redefined_at, bands=bands if report.period else []))
    return charts


def key(report: Report, charts: Sequence[WeeklyChart], words: Words) -> Iterator[str]:
    """The entries of the charts' key, for only those marks that appear."""
    dots = [dot for chart in charts for _, dot in chart.dots]
    shown = {
        "key": True,
        "previous" if report.period else "baseline": any(chart.baseline is not None for chart in charts),
        "incident": any(chart.bands for chart in charts),
        "provisional": any(dot.is_hollow for dot in dots),
        "pale": any(dot.is_pale for dot in dots),
        "broken": any(dot.tone == "broken" for dot in dots),
        "older": any(chart.redefined_at is not None for chart in charts),
    }
    return (words(f"chart.{name}") for name, applies in shown.items() if applies)


def mark_key(marked: Sequence[Mark], words: Words) -> list[str]:
    return [
        words(f"chart.{mark.kind}", number=mark.number, day=words.day(mark.day, "short"), note=label(mark.note)).strip()
        for mark in marked
    ]


def _falls(each: Watched) -> dict[Week, Tone]:
    """A fall is coloured from the week in which it began, though it was confirmed only later."""
    lower = {judged.since: judged.week for judged in each.weeks if judged.status == "lower" and judged.since}
    return {week: "better" for since, until in lower.items() for week in since.through(until)}


def _dot(report: Report, judged: Judged, figure: Figure, tone: Tone, words: Words) -> Dot:
    rate, dates = judged.rate_of(figure), words.dates(judged.week)
    if judged.faults:
        return Dot.of(rate, "broken", f"{dates}: {words('word.broken')}")
    is_pale = judged.excluded or judged.status == "too_few" or judged.week in report.older
    dot = Dot.of(rate, "neutral" if is_pale else tone, f"{dates}: {words.with_interval(rate)}")
    return replace(dot, is_pale=is_pale, is_hollow=not judged.measurement.settled)


def _description(each: Watched, words: Words) -> str:
    rates = [judged.rate_of(each.figure) for judged in each.weeks if judged.is_sound]
    shares = [rate.value for rate in rates if rate.of]
    if not shares:
        return words("chart.empty", name=each.name)
    return words("chart.description", name=each.name, low=percent(min(shares)), high=percent(max(shares)))
