"""What has become of earlier weeks since the last report: now final, restated, pruned or missed."""

from collections.abc import Iterator

from monitor.judge.period import sound_weeks
from monitor.render.report import Report
from monitor.render.watched import look, state_of
from monitor.render.words import Words, label
from monitor.weeks import Week

MOST_WEEKS_LISTED = 13


def updates(report: Report, words: Words, *, in_full: bool) -> list[str]:
    """One sentence for each update. The email omits a week that became final at the figure first reported."""
    lines = [words("updates.fresh_ledger")] if report.is_fresh_ledger and not in_full else []
    mixed = [words.dates(judged.week) for judged in report.weeks if judged.measurement.lost_and_gained]
    if mixed and in_full:
        lines.append(words("updates.lost_and_gained", dates=words.listed(mixed[-MOST_WEEKS_LISTED:])))
    pruned = [judged.week for judged in report.weeks if judged.measurement.pruned]
    if pruned and in_full:
        lines.append(words("updates.pruned", count=len(pruned), dates=words.dates(pruned[0], pruned[-1])))
    if report.period:
        return lines
    previous = max((week for week in report.told if week < report.last.week), default=report.last.week - 1)
    final = list(_now_final(report, previous, words, in_full))
    if report.lead.field is not None:
        final = [words("updates.about", update=update, name=label(words.line)) for update in final]
    return [*lines, *_restated(report, words), *final, *_missed(report, previous, words)]


def _restated(report: Report, words: Words) -> Iterator[str]:
    if report.restated and report.is_redefined:
        yield words("updates.redefined", count=len(report.restated))
    for week, was in sorted(report.restated.items())[-MOST_WEEKS_LISTED:]:
        if judged := report.verdict.at(week):
            now = words("headline.broken") if judged.faults else words.count(judged.figures.rate)
            key = "recounted" if report.is_redefined else "restated" + "_mixed" * judged.measurement.lost_and_gained
            yield words(f"updates.{key}", dates=words.dates(week), count=now, first=words.count(was))


def _now_final(report: Report, previous: Week, words: Words, in_full: bool) -> Iterator[str]:
    """The weeks that were provisional in the previous report, and are settled now."""
    for judged in sound_weeks(report.verdict, previous + 1 - report.config.history.weeks_to_settle, previous):
        if judged.week in report.restated or not judged.measurement.settled:
            continue
        final, dates = judged.rate_of(report.last.headline), words.dates(judged.week)
        told = report.told.get(judged.week)
        first = told.rate_of(report.last.headline) if told else None
        if first and first != final:
            was = first.count if first.of == final.of else words.count(first)
            yield words("updates.final_and_first", dates=dates, count=words.count(final), first=was)
        elif in_full:
            yield words("updates.final", dates=dates, count=words.count(final))


def _missed(report: Report, previous: Week, words: Words) -> Iterator[str]:
    if report.told and (missed := [judged for judged in report.verdict.weeks[:-1] if judged.week > previous]):
        yield words("updates.missed", count=len(missed))
        for judged in missed[-2 * MOST_WEEKS_LISTED :]:
            figure = words.share(judged.rate) if judged.rate.of and not judged.faults else ""
            yield f"{words.dates(judged.week)}: {figure} {look(state_of(judged), words)}"
