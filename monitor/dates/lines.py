"""What a written next-appointment line says, and what a correction changed in it."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache

from monitor.dates.days import HALF_A_YEAR, in_week_of
from monitor.dates.line_words import TIME
from monitor.dates.vocabulary import MONTH_SCALE, Kind, Pattern
from monitor.dates.written import Line, Written, read_line

_CACHED_LINES = 16_384
_LONGEST_LINE = 1_000
_FIGURES = Pattern(r"\d+")
# A line is often saved a few days after the day that it names; that is not the same day next year.
_LATELY = timedelta(14)


@dataclass(frozen=True)
class _Said:
    line: Line
    dates: tuple[Written, ...]
    intervals: tuple[int, ...]  # in days
    week: int | None  # how many weeks ahead
    spans: frozenset[tuple[int | None, ...]]  # ranges and month-scale wording, by their numbers
    dated: bool
    month_scale: bool
    times: tuple[tuple[int, int | None], ...]


def line_date(line: str, written_on: date) -> date | None:
    """The one date that a line gives; None if it gives none, several, or one that can be read in two ways."""
    days = _days(line[:_LONGEST_LINE], written_on)
    return days[0] if len(days) == 1 else None


def line_form(line: str) -> str:
    """One of "dated", "month_scale_with_date", "month_scale" and "other"."""
    said = _read(line[:_LONGEST_LINE])
    if said.month_scale:
        return "month_scale_with_date" if said.dates else "month_scale"
    return "dated" if said.dated else "other"


def correction_kind(before: str, after: str, written_on: date) -> str:
    """What changed between two versions of a line. docs/report.md lists the kinds."""
    before, after = before[:_LONGEST_LINE], after[:_LONGEST_LINE]
    old, new = _read(before), _read(after)
    if old.dated != new.dated:
        return "date_added" if new.dated else "date_to_month_scale" if new.month_scale else "date_removed"
    moved = _move(_days(before, written_on), _days(after, written_on), old, new) if old.dated else _new_span(old, new)
    if moved:
        return moved
    weekdays = old.line.weekdays, new.line.weekdays
    if weekdays[0] != weekdays[1] and (old.times == new.times or all(weekdays)):
        return "weekday_only"
    return "time_only" if old.times != new.times else "wording_only"


def _move(old_days: tuple[date, ...], new_days: tuple[date, ...], old: _Said, new: _Said) -> str | None:
    gone, come = [day for day in old_days if day not in new_days], [day for day in new_days if day not in old_days]
    if gone and come:
        if gone[0].day == come[0].day and (old.dates or new.dates):
            return "moved_month"
        return "moved_days" if (come[0] - gone[0]).days % 7 else "moved_weeks"
    if (gone or come) and not (len(old.dates) == len(new.dates) == 1 and old_days and new_days):
        return "date_removed" if gone else "date_added"
    return None


def _new_span(old: _Said, new: _Said) -> str | None:
    if old.spans == new.spans:
        return None
    if not (old.spans and new.spans):
        return "date_removed" if old.spans else "date_added"
    return "moved_month" if old.month_scale or new.month_scale else "moved_weeks"


@lru_cache(_CACHED_LINES)
def _days(text: str, written_on: date) -> tuple[date, ...]:
    """Every date that the line can mean, the likeliest first. A written date outranks an interval beside it."""
    said = _read(text)
    if said.dates:
        return tuple(dict.fromkeys(day for written in said.dates for day in _plausible(said.line, written, written_on)))
    days = [written_on + timedelta(days) for days in (said.intervals if said.week is None else [7 * said.week])]
    if said.line.weekdays:
        return tuple(in_week_of(day, weekday) for day in days for weekday in sorted(said.line.weekdays))
    return tuple(days) if said.week is None else ()


def _plausible(line: Line, written: Written, written_on: date) -> list[date]:
    since = written_on - _LATELY if written.token.values.keys() & {"month", "first"} else written_on
    days = sorted(line.readings(written, since).values())
    return [day for day in days if written_on <= day <= written_on + HALF_A_YEAR] or days


@lru_cache(_CACHED_LINES)
def _read(text: str) -> _Said:
    line = read_line(text)
    tokens = [written.token for written in line.tokens]
    dates = tuple(written for written in line.tokens if written.token.kind is Kind.DATE)
    intervals = tuple(sorted({token.days for token in tokens if token.kind in (Kind.INTERVAL, Kind.NEAR_DAY)}))
    week = next((token.values["ahead"] for token in tokens if token.kind is Kind.WEEK), None)
    loose = (token for token in tokens if token.kind in MONTH_SCALE or token.kind in (Kind.RANGE, Kind.WEEK))
    return _Said(
        line,
        dates,
        intervals,
        week,
        spans=frozenset((token.days, *map(token.values.get, ("upto", "month", "ahead"))) for token in loose),
        dated=bool(dates or intervals or (week is not None and line.weekdays)),
        month_scale=not MONTH_SCALE.isdisjoint(line.kinds),
        times=_times(line.folded),
    )


def _times(text: str) -> tuple[tuple[int, int | None], ...]:
    """Each time of day as (hour, minute), so that 14:30, 2:30 pm and 午後2時半 are equal."""
    said = TIME.regex.findall(text)
    clock = [[int(number) for number in _FIGURES.regex.findall(time.replace("半", "30"))] for time in said]
    afternoon = any(word in time for time in said for word in ("p", "午後", "afternoon", "evening"))
    times = tuple((n[0] % 12 + 12 * (afternoon or n[0] >= 12), n[1] if n[1:] else 0) for n in clock if n)
    return times or (((12 * afternoon, None),) if said else ())
