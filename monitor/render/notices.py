"""Alerts and faults in words, each with the event to paste if the change is real or the week should be left out."""

import json
from collections.abc import Sequence

from monitor.judge.alerts import Alert, Fault
from monitor.judge.releases import Release, around
from monitor.judge.scorer import NEED_NO_BASELINE
from monitor.render.page import Notice, Tone
from monitor.render.report import Report
from monitor.render.words import Words, label
from monitor.weeks import Week

MOST_RELEASES_NAMED = 3
TONES: dict[str, Tone] = {"rate_back": "neutral", "rule_mix": "neutral", "saving": "neutral", "scorer": "broken"}


def notice(report: Report, alert: Alert, words: Words) -> Notice:
    tone = TONES.get(alert.kind, "better" if alert.is_fall else "worse")
    return Notice(tone, _text(alert, words, report.releases), advice(alert, words))


def _text(alert: Alert, words: Words, releases: Sequence[Release]) -> str:
    day = words.day(alert.since.monday)
    if alert.kind == "scorer":
        key = "alert.scorer" if alert.field is None else "alert.scorer_of_field"
        cause = fault_message(_fault(alert), words)
        text = words(key, dates=words.dates(alert.week), fault=cause, field=label(alert.field or ""))
        return words("alert.scorer_again", alert=text, day=day) if alert.since < alert.week else text
    changed_before, changed_after = alert.line_changed or (None, None)
    text = words(
        f"alert.{_sentence(alert)}",
        day=day,
        since=with_releases(alert.since, around(alert.since, releases, alert), words),
        name=words.site(alert.subject) if alert.kind == "segment" else label(alert.subject),
        what=words(f"counted.{'field' if alert.field else alert.figure}", field=label(alert.field or "")),
        before=alert.before,
        after=alert.after,
        changed_before=changed_before,
        changed_after=changed_after,
    )
    if alert.mix_changed:
        return words("alert.mix_changed", alert=text)
    return words("alert.one_clinician", alert=text) if alert.one_clinician else text


def advice(alert: Alert, words: Words) -> list[tuple[str, str]]:
    """Each is a sentence, and perhaps some lines for the config."""
    if alert.kind in ("rate_back", "saving"):
        return []
    # The first thin week comes before the first broken one, and belongs to the new level too.
    began = alert.since - 1 if alert.subject == "history_stopped" else alert.since
    accept = (words("alert.if_real"), _event(alert.week if alert.against_others else began, "new_level", alert.field))
    leave_out = (words("alert.if_left_out"), _event(alert.week, "exclude", alert.field))
    events = [leave_out] if alert.kind == "scorer" and alert.subject in NEED_NO_BASELINE else [accept, leave_out]
    return [(fault_hint(_fault(alert), words), ""), *events] if alert.kind == "scorer" else events


def fault_message(fault: Fault, words: Words) -> str:
    """Counts without percentages, so that a suspect figure does not read as a result."""
    return words(
        f"fault.{fault.name}.message",
        seen=words.count(fault.seen),
        usual=words.count(fault.usual),
        count=fault.seen.count,
        of=fault.seen.of,
        field=label(fault.field or ""),
    )


def fault_hint(fault: Fault, words: Words) -> str:
    return words(f"fault.{fault.name}.hint")


def with_releases(since: Week, releases: Sequence[Release], words: Words, style: str = "day") -> str:
    """When a change began. In the week of a release, that is the day of the release's first record."""
    if not releases:
        return words.day(since.monday, style)
    names, out = words.listed([label(each.name) for each in releases[:MOST_RELEASES_NAMED]]), releases[0]
    if out.week == since:
        return words("headline.with_release", day=words.day(out.day, style), release=names)
    return words("alert.near_release", day=words.day(since.monday, style), release=names, out=words.day(out.day, style))


def _sentence(alert: Alert) -> str:
    if alert.kind == "segment":
        return "segment_stands_out" if alert.against_others else "segment_down" if alert.is_fall else "segment_up"
    return alert.kind + "_while_higher" * alert.while_higher + "_in_batches" * alert.in_batches


def _fault(alert: Alert) -> Fault:
    return Fault(alert.subject, alert.after, alert.before, alert.field)


def _event(week: Week, kind: str, field: str | None) -> str:
    own = "" if field is None else f"\nfield = {json.dumps(field, ensure_ascii=False)}"
    return f'[[events]]\nweek = "{week}"\nkind = "{kind}"{own}'
