"""A period on one page: its rate against the period before, each field, and each incident."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from monitor.judge.period import Change, Incident, Period, causes_of
from monitor.judge.releases import around
from monitor.judge.trend import Trend
from monitor.render.news import in_context
from monitor.render.notices import notice
from monitor.render.page import Cell, Headline, Look, TextTable, Tone
from monitor.render.report import Report
from monitor.render.review import review_sentences
from monitor.render.watched import UNJUDGED, Watched, everything_watched, look
from monitor.render.words import Words, label, percent

MOST_CARDS, MOST_INCIDENTS_PRINTED, MOST_NAMED = 6, 8, 3
LOOKS: dict[Trend | None, tuple[Tone, str]] = {
    "rising": ("worse", "▲"),
    "falling": ("better", "▼"),
    "level": ("neutral", "●"),
    None: UNJUDGED,
}
STATES: dict[Trend | None, str] = {"rising": "higher", "falling": "fewer", "level": "level"}


@dataclass(frozen=True)
class PeriodPage:
    cards: int
    """How many of the line and the fields get a chart. The rest get a line in `others`."""
    others: list[tuple[str, Look, str]]
    incidents: TextTable
    """The costliest first, where there are too many to print."""
    unprinted: str
    remarks: list[str]
    review: list[str]


def period_headline(report: Report, period: Period, words: Words) -> Headline:
    change, name = period.changes[None], label(words.line)
    dates, rate = words.dates(period.first, period.last), change.rate
    broken = list(_broken(report, words))
    if not rate.of:
        state = "broken" if any(judged.faults for judged in report.weeks) else "no_records"
        shown = look(state, words)
        subject = words("subject.whole", word=shown.word, told=name, dates=dates)
        return Headline(subject, shown, words(f"period.{state}"), remarks=broken)
    shown, extra = _look(change, period.incidents, words, "period"), sum(each.extra for each in period.incidents)
    names = list(dict.fromkeys(label(each.field or words.line) for each in period.incidents))
    verdict = words("period.extra_in_all", count=extra, names=words.some(names)) if period.incidents else ""
    facts = [words("headline.interval", interval=words.interval(rate))]
    if change.previous.of:
        before = words.dates(period.first - period.weeks, period.first - 1)
        facts.append(words("period.previous", dates=before, rate=change.previous))
    figures = period.figures
    if change.figure == "corrected":
        facts.append(words("headline.line_changed", count=figures.line_changed, of=figures.records))
    else:
        facts.append(words("period.alone", count=words.count(figures.rate)))
    told = words(f"subject.{change.figure}", name=name, percent=percent(rate.value), count=words.count(rate))
    if any(each.field for each in period.incidents):
        told = words("subject.separator").join([words.some(names), told])
    return Headline(
        words("subject.whole", word=shown.word, told=told, dates=dates),
        shown,
        verdict,
        percent(rate.value),
        words(f"caption.{change.figure}", count=rate.count, of=rate.of, name=name),
        [*broken, *([words("headline.feed_stopped")] if report.last.measurement.feed_stopped else [])],
        facts,
    )


def period_page(report: Report, period: Period, watched: Sequence[Watched], words: Words) -> PeriodPage:
    cards = len(watched) if len(watched) <= MOST_CARDS else 1
    others = [
        (each.name, own_look(period, each, words), _in_brief(period.changes[each.field], words))
        for each in watched[cards:]
    ]
    incidents, unprinted = period.incidents, max(len(period.incidents) - MOST_INCIDENTS_PRINTED, 0)
    if unprinted:
        incidents = sorted(incidents, key=lambda incident: -incident.extra)
    headings = [words(f"period.{column}") for column in ("what", "began", "length", "cause", "rate", "extra")]
    names = {each.field: each.name for each in watched}
    table = TextTable(headings, [_row(report, period, incident, names, words) for incident in incidents])
    others_told = [alert for alert in report.alerts if alert.kind in ("review", "saving", "rate_down")]
    remarks = [
        *([] if incidents else [words("period.no_incidents")]),
        *(in_context(notice(report, alert, words), alert, report).text for alert in others_told[-MOST_NAMED:]),
    ]
    return PeriodPage(
        cards,
        others,
        table,
        words("period.unprinted", count=unprinted) if unprinted else "",
        remarks,
        review_sentences(report, words),
    )


def incident_sentences(report: Report, period: Period, words: Words) -> list[str]:
    """The table of incidents as sentences, for the terminal."""
    table = period_page(report, period, everything_watched(report), words).incidents
    named = ([f"{heading}: {cell}" for heading, cell in zip(table.headings, row, strict=True)] for row in table.rows)
    return [words("subject.separator").join(cells) for cells in named]


def _look(change: Change, incidents: Sequence[Incident], words: Words, key: str) -> Look:
    """The period's verdict. Incidents outrank the trend, since a short one can vanish in a whole period's rate."""
    if incidents:
        return Look("worse", "▲", words("period.incident_count", count=len(incidents)))
    unjudged = "unproven" if change.previous.of and change.rate.of else "unknown"
    return Look(*LOOKS[change.trend], words(f"{key}.{STATES.get(change.trend, unjudged)}"))


def own_look(period: Period, each: Watched, words: Words) -> Look:
    incidents = [incident for incident in period.incidents if incident.field == each.field]
    return _look(period.changes[each.field], incidents, words, "trend")


def _in_brief(change: Change, words: Words) -> str:
    now = words.share(change.rate)
    return words("period.against", now=now, before=change.previous) if change.previous.of else now


def _row(report: Report, period: Period, incident: Incident, names: dict[str | None, str], words: Words) -> list[Cell]:
    alert = incident.alert
    causes = [("release", release.name) for release in around(incident.since, report.releases, alert)[:MOST_NAMED]]
    if incident.segment is None:
        causes += [(by, cause.name) for by, cause in causes_of(report.verdict, alert, incident.until).items()]
    else:
        causes.append(("segment", incident.segment))
    named = [words.source(by, name) for by, name in dict.fromkeys(causes)]
    named += [words("period.one_clinician")] * alert.one_clinician
    weeks = words("period.weeks", count=incident.until.since(incident.since) + 1)
    return [
        Cell(names[incident.field]),
        Cell(words.day(incident.since.monday, "short")),
        Cell(weeks, words(f"period.{incident.ending}")),
        Cell(words.listed(named) or words("period.no_cause")),
        Cell(words.share(incident.during), words("period.was", rate=alert.before)),
        Cell(f"+{incident.extra:,}", words("period.in_period") * (incident.since < period.first)),
    ]


def _broken(report: Report, words: Words) -> Iterator[str]:
    """Which weeks were left out, and why. A field's broken week is named only if the line's was sound."""
    watched = everything_watched(report)
    general = {judged.week for judged in report.weeks if judged.faults}
    left_out = {
        words("period.broken_weeks"): sorted(general),
        words("period.excluded_weeks"): [each.week for each in report.weeks if each.excluded and not each.faults],
    }
    for each in watched[1:]:
        weeks = [judged.week for judged in each.weeks if judged.faults and judged.week not in general]
        left_out[words("period.broken_field", name=each.name)] = weeks
    for why, weeks in [(why, weeks) for why, weeks in left_out.items() if weeks][:MOST_NAMED]:
        dates = words.some([words.dates(week) for week in weeks])
        yield words("period.left_out", count=len(weeks), why=why, dates=dates)
