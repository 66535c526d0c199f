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
from monitor.render.watched import UNJUDGED, Watched, look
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
    unprinted: int
    """How many incidents do not fit the printed page."""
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


def period_page(report: Report, period: Period, words: Words) -> PeriodPage:
    cards = len(report.watched) if len(report.watched) <= MOST_CARDS else 1
    others = [(each.name, own_look(period, each, words), _in_brief(each, words)) for each in report.watched[cards:]]
    alerts = [alert for alert in report.alerts if alert.kind in ("review", "saving", "rate_down")]
    remarks = [
        *([] if period.incidents else [words("period.no_incidents")]),
        *(in_context(notice(report, alert, words), alert, report).text for alert in alerts[-MOST_NAMED:]),
    ]
    unprinted = max(len(period.incidents) - MOST_INCIDENTS_PRINTED, 0)
    table, review = incident_table(report, period, words), review_sentences(report, words)
    return PeriodPage(cards, others, table, unprinted, remarks, review)


def incident_table(report: Report, period: Period, words: Words) -> TextTable:
    """The earliest first or, where there are too many to print, the costliest."""
    incidents = period.incidents
    if len(incidents) > MOST_INCIDENTS_PRINTED:
        incidents = sorted(incidents, key=lambda incident: -incident.extra)
    headings = [words(f"period.{column}") for column in ("what", "began", "length", "cause", "rate", "extra")]
    return TextTable(headings, [_row(report, period, incident, words) for incident in incidents])


def _look(change: Change, incidents: Sequence[Incident], words: Words, key: str) -> Look:
    """The period's verdict. Incidents outrank the trend, since a short one can vanish in a whole period's rate."""
    if incidents:
        return Look("worse", "▲", words("period.incident_count", count=len(incidents)))
    unjudged = "unproven" if change.previous.of and change.rate.of else "unknown"
    return Look(*LOOKS[change.trend], words(f"{key}.{STATES.get(change.trend, unjudged)}"))


def own_look(period: Period, each: Watched, words: Words) -> Look:
    incidents = [incident for incident in period.incidents if incident.field == each.field]
    return _look(period.changes[each.field], incidents, words, "trend")


def _in_brief(each: Watched, words: Words) -> str:
    now = words.share(each.rate)
    return words("period.against", now=now, before=each.baseline) if each.baseline else now


def _row(report: Report, period: Period, incident: Incident, words: Words) -> list[Cell]:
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
        Cell(label(incident.field or words.line)),
        Cell(words.day(incident.since.monday, "short")),
        Cell(weeks, words(f"period.{incident.ending}")),
        Cell(words.listed(named) or words("period.no_cause")),
        Cell(words.share(incident.during), words("period.was", rate=alert.before)),
        Cell(f"+{incident.extra:,}", words("period.in_period") * (incident.since < period.first)),
    ]


def _broken(report: Report, words: Words) -> Iterator[str]:
    """Which weeks were left out, and why. A field's broken week is named only if the line's was sound."""
    general = {judged.week for judged in report.weeks if judged.faults}
    left_out = {
        words("period.broken_weeks"): sorted(general),
        words("period.excluded_weeks"): [each.week for each in report.weeks if each.excluded and not each.faults],
    }
    for each in report.watched[1:]:
        weeks = [judged.week for judged in each.weeks if judged.faults and judged.week not in general]
        left_out[words("period.broken_field", name=each.name)] = weeks
    for why, weeks in [(why, weeks) for why, weeks in left_out.items() if weeks][:MOST_NAMED]:
        dates = words.some([words.dates(week) for week in weeks])
        yield words("period.left_out", count=len(weeks), why=why, dates=dates)
