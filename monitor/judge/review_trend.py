"""How closely drafts are read now, against earlier: the share saved untouched, and the time to a first save."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from monitor.figures import median
from monitor.judge.evidence import Series
from monitor.judge.judged import Judged, Verdict
from monitor.judge.trend import Trend, trend
from monitor.rates import Rate
from monitor.weeks import Week

RECENT_WEEKS, EARLIER_WEEKS = 4, 13


@dataclass(frozen=True)
class ReviewTrend:
    earlier: list[Judged]
    later: list[Judged]
    untouched: Trend | None
    first_save: Trend | None


def review_trend(verdict: Verdict, since: Week | None = None) -> ReviewTrend | None:
    """The later weeks begin at `since`. Without it: when drafts went unread or corrections fell, or 4 weeks ago."""
    weeks, last = with_review(verdict.weeks), verdict.weeks[-1]
    fields = (own.at(last.week) for own in verdict.fields.values())
    falls = [judged.since for judged in (last, *fields) if judged and judged.status == "lower" and judged.since]
    turn = since or last.unread_since or min(falls, default=last.week - (RECENT_WEEKS - 1))
    earlier = [judged for judged in weeks if judged.week < turn][-EARLIER_WEEKS:]
    if not (later := [judged for judged in weeks if judged.week >= turn]):
        return None
    # Times are compared by the share that lies above their common median, or at it if no time is longer.
    times = first_saves([*earlier, *later])
    cut = min(median(times) or 0, max(times, default=0) - 1)

    def slow(weeks: list[Judged]) -> Rate:
        own = first_saves(weeks)
        return Rate(sum(count for time, count in own.items() if time > cut), own.total())

    def trend_of(share: Callable[[list[Judged]], Rate]) -> Trend | None:
        weekly = ([share([judged]) for judged in side] for side in (earlier, later))
        return trend(*(Series(rate for rate in rates if rate.of).span() for rates in weekly))

    return ReviewTrend(earlier, later, trend_of(untouched), trend_of(slow))


def with_review(weeks: Iterable[Judged]) -> list[Judged]:
    return [judged for judged in weeks if judged.is_sound and judged.figures.review.records]


def untouched(weeks: Iterable[Judged]) -> Rate:
    return sum((Rate(judged.figures.review.untouched, judged.figures.review.records) for judged in weeks), Rate())


def first_saves(weeks: Iterable[Judged]) -> Counter[int]:
    return sum((judged.figures.review.first_save_seconds for judged in weeks), Counter[int]())
