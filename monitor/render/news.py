"""Each alert with where it comes from and the command that lists its records."""

import shlex
from collections.abc import Sequence
from dataclasses import replace

from monitor.judge.alerts import Alert, once_for_each_fault
from monitor.judge.period import Period, causes_of, rise_so_far, sound_weeks
from monitor.judge.releases import around
from monitor.render.breakdowns import what_people_did
from monitor.render.notices import notice
from monitor.render.page import Notice
from monitor.render.report import Report
from monitor.render.watched import Watched
from monitor.render.words import UNPRINTABLE, Words, label
from monitor.weeks import Week

MOST_EXPLAINED = 4
LONGEST_SEGMENT_TO_PASTE = 300
MOST_URGENT_FIRST = ("scorer", "review", "rate_up", "segment", "saving", "rate_down", "rate_back", "rule_mix")


def news(report: Report, words: Words) -> list[Notice]:
    """The new alerts, the most urgent first, and the changes that go on. What the headline is about comes first."""
    if report.period:
        return _in_hindsight(report, report.period, words)
    alerts, lead = _in_order(report.news), report.lead
    told = [
        in_context(_told(report, alert, alerts[:place], words), alert, report, lead.field is None)
        for place, alert in enumerate(alerts)
    ]
    given = {advice for item in told for advice in item.advice}
    for each in report.by_urgency[:MOST_EXPLAINED]:
        if item := _continuing(report, each, words):
            item = replace(item, advice=[advice for advice in item.advice if advice not in given])
            given.update(item.advice)
            told.insert(0 if each is lead else len(told), item)
    return told


def message(report: Report, alert: Alert) -> str:
    """An alert's text for the JSON and for chat, word for word as in its email."""
    is_news = not report.period and alert in report.news
    alerts = _in_order(report.news if is_news else [each for each in report.verdict.alerts if each.week == alert.week])
    return str(_told(report, alert, alerts[: alerts.index(alert)], report.words))


def records_command(since: Week, until: Week, field: str | None = None, segment: str | None = None) -> str:
    weeks = f"--week {since}" if since == until else f"--from {since.monday} --to {until.sunday}"
    options = {"field": field, "segment": segment if len(segment or "") <= LONGEST_SEGMENT_TO_PASTE else None}
    return " ".join(["monitor records", weeks, *(f"--{key} {_quoted(name)}" for key, name in options.items() if name)])


def _quoted(name: str) -> str:
    """Quote a name for a shell, on one line. An unprintable character is written as $'\\x0a'."""
    return UNPRINTABLE.sub(
        lambda run: "'$'\\x" + run[0].encode().hex("x").replace("x", "\\x") + "''", shlex.quote(name)
    )


def _in_order(alerts: Sequence[Alert]) -> list[Alert]:
    return sorted(alerts, key=lambda alert: (MOST_URGENT_FIRST.index(alert.kind), -alert.week.monday.toordinal()))


def in_context(told: Notice, alert: Alert, report: Report, line_leads: bool = False) -> Notice:
    """Say that the alert is about the line, or about an earlier week, if the headline is not."""
    words, text = report.words, told.text
    if alert.kind == "scorer":
        return told
    is_about_line = alert.field is None and alert.kind not in ("review", "rule_mix")
    if is_about_line and report.config.fields and not line_leads:
        text = words("news.about", name=label(words.line), alert=text)
    if alert.week != report.last.week:
        text = words("news.as_of", day=words.day(alert.week.sunday), alert=text)
    return replace(told, text=text)


def _in_hindsight(report: Report, period: Period, words: Words) -> list[Notice]:
    """A period's alerts. An incident's command lists all its weeks, and one that is over gets no config advice."""
    incidents = {alert: each for each in period.incidents for alert in (each.alert, each.overall)}
    alerts, told = _in_order(once_for_each_fault(report.news)), []
    for place, alert in enumerate(alerts):
        item = _told(report, alert, alerts[:place], words)
        if item.advice and (incident := incidents.get(alert)):
            rest = item.advice[1:] if incident.ending == "ongoing" else []
            item = replace(item, advice=[_listing(alert, max(incident.until, alert.since), words), *rest])
        told.append(in_context(item, alert, report))
    return told


def _told(report: Report, alert: Alert, before: Sequence[Alert], words: Words) -> Notice:
    """An alert as it stands after those `before` it. Only the first few get advice, and no advice is repeated."""
    if len(before) >= MOST_EXPLAINED:
        return replace(notice(report, alert, words), advice=[])
    given = {paste for earlier in before for _, paste in notice(report, earlier, words).advice if paste}
    told = _explained(report, alert, words)
    return replace(told, advice=[(sentence, paste) for sentence, paste in told.advice if paste not in given])


def _explained(report: Report, alert: Alert, words: Words) -> Notice:
    """An alert with its causes and advice. Listing the records is advised before any way to silence it."""
    told = notice(report, alert, words)
    if alert.kind == "rate_back":
        return told
    sources = _sources(report, alert, words) if alert.kind in ("rate_up", "rate_down") else []
    hints = told.advice[: alert.kind == "scorer"]
    advice = [*hints, _listing(alert, alert.week, words), *told.advice[len(hints) :]]
    return replace(told, sources=sources, advice=advice)


def _listing(alert: Alert, until: Week, words: Words) -> tuple[str, str]:
    segment = alert.subject if alert.kind == "segment" else None
    command = records_command(until if alert.kind == "scorer" else alert.since, until, alert.field, segment)
    if alert.kind in ("scorer", "review", "rule_mix"):
        command += " --all"
    elif alert.field is None and (alert.figure == "line_changed" or alert.kind == "saving"):
        command += " --changed"
    return words("news.records"), command


def _continuing(report: Report, each: Watched, words: Words) -> Notice | None:
    """A reminder of unread drafts or of a rise, in a week that raised no new alert about it."""
    reviews = [alert for alert in each.verdict.alerts if alert.kind == "review"]
    if each.state == "unread" and reviews and reviews[-1] not in report.news:
        return _explained(report, reviews[-1], words)
    if not (each.last and each.state in ("still_higher", "watch") and (rise := rise_so_far(each.verdict, each.last))):
        return None
    key, day = f"news.{rise.figure}{'' if rise.before.of else '_alone'}", words.day(rise.since.monday)
    text = words(key, name=each.name, day=day, before=rise.before, after=rise.after)
    explained = _explained(report, rise, words) if rise.before.of else Notice("worse", text)
    return replace(explained, text=text, advice=explained.advice[: 2 if each.state == "still_higher" else 1])


def _sources(report: Report, alert: Alert, words: Words) -> list[str]:
    named = {release.name for release in around(alert.since, report.releases, alert)}
    causes = causes_of(report.verdict, alert, alert.week)
    lines: list[str] = []
    for by, cause in causes.items():
        if not (by == "release" and cause.name in named):
            source = words.source(by, cause.name)
            lines.append(
                words(f"news.source{'_too' * bool(lines)}", source=source, before=cause.before, after=cause.after)
            )
    if alert.field is not None and not alert.is_fall:
        weeks = sound_weeks(report.verdict.fields[alert.field], alert.since, alert.week)
        lines += what_people_did(alert.field, weeks, words)
    return lines
