"""The first screen: one verdict, the figure, and at most one sentence on where a change comes from."""

from dataclasses import replace

from monitor.judge.causes import main_cause
from monitor.judge.releases import around
from monitor.judge.scorer import LEAST_EARLIER_WEEKS
from monitor.judge.verdict import Status
from monitor.rates import Rate
from monitor.render.breakdowns import pooled
from monitor.render.notices import fault_message, with_releases
from monitor.render.page import Headline, Tone
from monitor.render.report import WEEKS_WITHOUT_YEARS, Report
from monitor.render.words import Words, label, percent

LOOKS: dict[Status, tuple[Tone, str]] = {
    "broken": ("broken", "✕"),
    "too_few": ("neutral", "○"),
    "higher": ("worse", "▲"),
    "lower": ("better", "▼"),
    "watch": ("worse", "△"),
    "learning": ("neutral", "○"),
    "steady": ("neutral", "●"),
}


def headline(report: Report, words: Words) -> Headline:
    last, rate = report.last, report.last.figures.rate
    tone, symbol = LOOKS[last.status]
    key, dates = _wording_key(report), words.dates(last.week)
    word = words(f"word.{key}")
    if last.faults:
        cause = fault_message(last.faults[0], words)
        head = Headline(words("subject.broken", dates=dates), tone, symbol, word, words("verdict.broken"), cause=cause)
    elif not rate.of:
        head = Headline(words("subject.no_records", dates=dates), tone, symbol, word, words(f"verdict.{key}"))
    else:
        is_handful = last.status == "too_few"  # whose percentage, in large type, would alarm for nothing
        head = Headline(
            words("subject.figure", word=word, percent=percent(rate.value), count=words.count(rate), dates=dates),
            tone,
            symbol,
            word,
            _verdict(report, key, words),
            figure=words.count(rate) if is_handful else percent(rate.value),
            caption=words(f"headline.caption{'_after_count' * is_handful}", count=rate.count, of=rate.of),
            cause=_cause(report, words),
            lines=_figure_lines(report, words),
        )
    subject = words("subject.correction", subject=head.subject) if report.corrects else head.subject
    return replace(head, subject=subject, lines=[*head.lines, *doubts(report, words), *_other_lines(report, words)])


def doubts(report: Report, words: Words) -> list[str]:
    """Signs of a wrong set-up that are too little to call the week broken."""
    last, week = report.last, report.last.figures
    signs = {
        "thin": last.usual_records,
        "never_drafted": not any(judged.figures.records for judged in report.verdict.weeks),
        "never_saved": week.records and last.status != "too_few" and not week.saved,
    }
    shown = [] if last.faults else [key for key, applies in signs.items() if applies]
    return [words(f"headline.{key}", records=week.records, usual=last.usual_records) for key in shown]


def usual_rate(report: Report) -> Rate | None:
    """The level to read this week against: the weeks before any change, or at first the configured baseline."""
    usual, known = report.verdict.usual, report.config.baseline
    if usual.records and (report.last.since or len(report.verdict.weeks) > LEAST_EARLIER_WEEKS or not known):
        return usual.rate
    return known.rate if known else None


def _wording_key(report: Report) -> str:
    last = report.last
    if last.faults:
        return "broken"
    if not last.figures.records:
        return "no_records"
    if last.excluded:
        return "excluded"
    if last.status == "higher" and not any(alert.kind == "rate_up" for alert in report.news):
        return "still_higher"
    if last.status in ("steady", "learning") and any(alert.kind == "rate_back" for alert in report.news):
        return "steady" if report.is_backfill else "back"
    return last.status


def _verdict(report: Report, key: str, words: Words) -> str:
    since, verdict = report.last.since, report.verdict
    if key == "steady" and verdict.visible_rate:
        return words("verdict.steady_with_size", rate=percent(verdict.visible_rate))
    if since is None or key == "excluded":
        return words(f"verdict.{key}", weeks=verdict.weeks_to_learn)
    style = "day" if report.last.week.since(since) < WEEKS_WITHOUT_YEARS else "day_with_year"
    began = with_releases(words.day(since.monday, style), around(since, report.releases), words)
    return words(f"verdict.{key}", since=began)


def _cause(report: Report, words: Words) -> str:
    if report.last.status not in ("higher", "lower", "watch") or not report.config.history.rule:
        return ""
    usual, recent = report.verdict.usual, report.verdict.recent
    cause = main_cause("rule", usual, recent)
    if cause is None:
        return ""
    before, after = (side.rule_rates.get(cause.name, Rate()) for side in (usual, recent))
    return words("headline.cause", rule=label(cause.name), before=before, after=after)


def _figure_lines(report: Report, words: Words) -> list[str]:
    last, usual = report.last, usual_rate(report)
    facts = [words("headline.interval", interval=words.interval(last.figures.rate))]
    if usual:
        facts.append(words("headline.baseline", baseline=usual))
    if not last.measurement.settled:
        final = (last.week + 1).monday + report.config.history.horizon
        facts[0] += " · " + words("headline.provisional", day=words.day(final))
    return [*facts, words("headline.line_changed", count=last.figures.line_changed, of=last.figures.records)]


def _other_lines(report: Report, words: Words) -> list[str]:
    last, lines = report.last, []
    if first := report.corrects:
        now = words("headline.broken") if last.faults else words.count(last.figures.rate)
        lines.append(words(f"headline.corrects{'_broken' * first.broken}", first=words.count(first.rate), now=now))
    if report.is_backfill:
        whole, weeks = pooled(report)
        if report.is_range and weeks:
            lines.append(words("headline.whole_range", rate=whole.rate, weeks=weeks))
        broken = [judged for judged in report.weeks[:-1] if judged.faults]
        return [*lines, words("headline.broken_weeks", count=len(broken))] if broken else lines
    for judged in report.now_final:
        first, final = report.told.get(judged.week), judged.figures.rate
        key = "headline.restated" if first and first.rate != final else "headline.final"
        was = first and (first.rate.count if first.rate.of == final.of else words.count(first.rate))
        lines.append(words(key, dates=words.dates(judged.week), count=words.count(final), first=was))
    return lines
