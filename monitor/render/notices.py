"""Alerts in words, each with the event to paste if the change is real or the week should be left out."""

from collections.abc import Sequence
from dataclasses import replace

from monitor.judge.alerts import Alert, Fault, once_for_each_fault
from monitor.judge.releases import Release, around
from monitor.judge.scorer import NEED_NO_BASELINE
from monitor.render.page import Notice, Tone
from monitor.render.report import Report
from monitor.render.words import Words, label
from monitor.weeks import Week

MOST_NOTICES, MOST_ADVISED, MOST_RELEASES_NAMED = 24, 4, 3
TONES: dict[str, Tone] = {"rate_down": "better", "rate_back": "neutral", "rule_mix": "neutral", "scorer": "broken"}


def notices(report: Report, words: Words) -> list[Notice]:
    """The news. Where there is much, alerts on the rate and the scorer come first, and only the latest get advice."""
    news = sorted(report.news, key=lambda alert: alert.kind in ("rule_mix", "segment"))
    if report.is_backfill:
        news = once_for_each_fault(news)
    shown = news if report.is_backfill else news[:MOST_NOTICES]
    advised = sorted(shown, key=lambda alert: alert.week)[-MOST_ADVISED:]
    told = [notice(report, alert, words) for alert in shown]
    told = [each if alert in advised else replace(each, advice=[]) for alert, each in zip(shown, told, strict=True)]
    return told if shown == news else [*told, Notice("neutral", words("more", count=len(news) - len(shown)))]


def notice(report: Report, alert: Alert, words: Words) -> Notice:
    advice = [] if alert.kind == "rate_back" else _events_to_paste(alert, words)
    if alert.kind == "scorer":
        fault = Fault(alert.subject, alert.after, alert.before)
        text = words("alert.scorer", dates=words.dates(alert.week), fault=fault_message(fault, words))
        if alert.since < alert.week:
            text = words("alert.scorer_again", alert=text, day=words.day(alert.since.monday))
        return Notice("broken", text, [(words(f"fault.{fault.name}.hint"), ""), *advice])
    text = words(
        f"alert.{alert.kind}{'_while_higher' * alert.while_higher}",
        day=words.day(alert.since.monday),
        since=with_releases(words.day(alert.since.monday), around(alert.since, report.releases, alert), words),
        name=label(alert.subject),
        before=alert.before,
        after=alert.after,
    )
    return Notice(TONES.get(alert.kind, "worse"), text, advice)


def fault_message(fault: Fault, words: Words) -> str:
    """Counts without percentages, so that a suspect figure does not read as a result."""
    return words(
        f"fault.{fault.name}.message",
        seen=words.count(fault.seen),
        usual=words.count(fault.usual),
        count=fault.seen.count,
        of=fault.seen.of,
    )


def with_releases(day: str, releases: Sequence[Release], words: Words) -> str:
    names = [label(release.name) for release in releases[:MOST_RELEASES_NAMED]]
    return words("headline.with_release", day=day, release=words.listed(names)) if names else day


def _events_to_paste(alert: Alert, words: Words) -> list[tuple[str, str]]:
    # The first thin week comes before the first broken one, and belongs to the new level too.
    began = alert.since - 1 if alert.subject == "history_stopped" else alert.since
    accept = (words("alert.if_real"), _event(alert.week if alert.kind == "segment" else began, "new_level"))
    leave_out = (words("alert.if_left_out"), _event(alert.week, "exclude"))
    return [leave_out] if alert.kind == "scorer" and alert.subject in NEED_NO_BASELINE else [accept, leave_out]


def _event(week: Week, kind: str) -> str:
    return f'[[events]]\nweek = "{week}"\nkind = "{kind}"'
