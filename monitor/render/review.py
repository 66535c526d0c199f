"""How closely drafts are read: the share saved untouched, and the time from a draft to its first save."""

from dataclasses import replace

from monitor.figures import median
from monitor.judge.judged import Judged
from monitor.judge.review_trend import ReviewTrend, first_saves, review_trend, untouched, with_review
from monitor.judge.trend import Trend
from monitor.rates import Rate
from monitor.render.page import Look
from monitor.render.plots import Calendar, Card, Dot, Part, weekly_chart
from monitor.render.report import Report
from monitor.render.words import Words, percent

UNITS = (("hours", 3600), ("minutes", 60), ("seconds", 1))
SYMBOLS = {"rising": "▲", "falling": "▼", "level": "●", None: "○"}


def review_sentences(report: Report, words: Words) -> list[str]:
    """Shown beside a fall in corrections, which may only mean that fewer drafts are read."""
    review = review_trend(report.verdict, report.period.first if report.period else None)
    return [_untouched(review, words), _wait(review, words)] if review else []


def review_part(report: Report, words: Words) -> Part | None:
    if not (review := review_trend(report.verdict, report.period.first if report.period else None)):
        return None
    weeks, later, calendar = with_review(report.weeks), review.later, Calendar(report.weeks[0].week, report.last.week)
    share, times, sentence = untouched(later), first_saves(later), _untouched(review, words)
    shares = {each.week: _dot(each, Dot.of(untouched([each])), words.share(untouched([each])), words) for each in weeks}
    quick = Rate(sum(judged.figures.review.quick for judged in later), share.of)
    saved_untouched = Card(
        words("review.untouched_title"),
        _look(review.untouched, words),
        percent(share.value),
        words("review.caption", count=words.count(share), dates=words.dates(later[0].week, later[-1].week)),
        weekly_chart(sentence, calendar, shares, words, untouched(review.earlier) if review.earlier else None),
        [sentence, words("review.quick", rate=quick)],
    )
    medians = [(judged, seconds) for judged in weeks if (seconds := median(first_saves([judged])))]
    if not times or not medians:
        return Part(words("review.title"), cards=[saved_untouched])
    unit, size = next((unit, size) for unit, size in UNITS if max(seconds for _, seconds in medians) >= 4 * size)
    waits = {
        judged.week: _dot(judged, Dot(value, value, value), words.wait(seconds), words)
        for judged, seconds in medians
        for value in [seconds / size]
    }
    sentence = _wait(review, words)
    wait = Card(
        words("review.wait_title"),
        _look(review.first_save, words),
        words.wait(median(times) or 0),
        words("review.wait_caption", of=times.total()),
        weekly_chart(sentence, calendar, waits, words, name="{:g}".format),
        [sentence, words(f"review.axis_{unit}")],
    )
    return Part(words("review.title"), cards=[saved_untouched, wait])


def _untouched(review: ReviewTrend, words: Words) -> str:
    now = words("review.untouched", rate=untouched(review.later), day=words.day(review.later[0].week.monday))
    return _against(now, words.share(untouched(review.earlier)), review.untouched, words)


def _wait(review: ReviewTrend, words: Words) -> str:
    if not first_saves(review.later):
        return words("review.no_saves")
    before, now = (
        words("review.median", wait=words.wait(median(times) or 0), of=times.total())
        for times in (first_saves(review.earlier), first_saves(review.later))
    )
    return _against(words("review.wait", median=now), before, review.first_save, words)


def _against(now: str, before: str, way: Trend | None, words: Words) -> str:
    if way is None:
        return words("review.alone", now=now)
    return words("review.against", now=now, before=before, trend=words(f"trend.{way}").lower())


def _look(way: Trend | None, words: Words) -> Look:
    """A rise or a fall here can be good or bad, so neither has a colour."""
    return Look("neutral", SYMBOLS[way], words(f"trend.{way or 'unknown'}"))


def _dot(judged: Judged, dot: Dot, text: str, words: Words) -> Dot:
    return replace(dot, text=f"{words.dates(judged.week)}: {text}", is_hollow=not judged.measurement.settled)
