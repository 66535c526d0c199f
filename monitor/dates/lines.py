"""What a written next-appointment line says, and what a correction changed in it."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache

from monitor.dates.days import in_week_of
from monitor.dates.languages import fold
from monitor.dates.vocabulary import MONTH_SCALE, Kind, Pattern
from monitor.dates.written import TIME, Written, appointment_tokens, readings

_CACHED_LINES = 16_384
_LONGEST_LINE = 1_000
_FIGURES = Pattern(r"\d+")
_HALF_A_YEAR = timedelta(183)
# A line is often saved a few days after the day that it names; that is not the same day next year.
_LATELY = timedelta(14)


@dataclass(frozen=True)
class _Line:
    dates: tuple[Written, ...]
    intervals: frozenset[int]  # in days
    week: int | None  # how many weeks ahead
    weekdays: tuple[int, ...]
    spans: frozenset[tuple[int | None, ...]]  # ranges and month-scale wording, by their numbers
    month_scale: bool
    times: tuple[tuple[int | None, ...], ...]

    @property
    def dated(self) -> bool:
        return bool(self.dates or self.intervals or (self.week is not None and self.weekdays))


def line_date(line: str, written_on: date) -> date | None:
    """The one date that a line gives; None if it gives none, several, or one that can be read in two ways."""
    days = _days(_read(line), written_on)
    return days[0] if len(days) == 1 else None


def line_form(line: str) -> str:
    """One of "dated", "month_scale_with_date", "month_scale" and "other"."""
    read = _read(line)
    if read.month_scale:
        return "month_scale_with_date" if read.dates else "month_scale"
    return "dated" if read.dated else "other"


def correction_kind(before: str, after: str, written_on: date) -> str:
    """What changed between two versions of a line. docs/dates.md lists the kinds."""
    old, new = _read(before), _read(after)
    if old.dated and not new.dated:
        return "date_to_month_scale" if new.month_scale else "date_removed"
    if new.dated and not old.dated:
        return "date_added"
    if old.dated:
        old_days, new_days = _days(old, written_on), _days(new, written_on)
        gone, come = [d for d in old_days if d not in new_days], [d for d in new_days if d not in old_days]
        if gone and come:
            return _move(gone[0], come[0])
        if len(old.dates) > 1 or len(new.dates) > 1 or not (old_days and new_days):
            if gone or come:
                return "date_removed" if gone else "date_added"
    elif old.spans != new.spans:
        if not (old.spans and new.spans):
            return "date_removed" if old.spans else "date_added"
        return "moved_month" if old.month_scale or new.month_scale else "moved_weeks"
    if old.weekdays != new.weekdays and (old.times == new.times or (old.weekdays and new.weekdays)):
        return "weekday_only"
    return "time_only" if old.times != new.times else "wording_only"


def _move(old: date, new: date) -> str:
    if old.day == new.day:
        return "moved_month"
    return "moved_days" if (new - old).days % 7 else "moved_weeks"


def _days(line: _Line, written_on: date) -> list[date]:
    """Every date that the line can mean, the likeliest first. A written date outranks an interval beside it."""
    if line.dates:
        return list(dict.fromkeys(day for written in line.dates for day in _plausible(written, line, written_on)))
    if line.week is not None:
        return [in_week_of(written_on + timedelta(weeks=line.week), weekday) for weekday in line.weekdays]
    days = [written_on + timedelta(interval) for interval in sorted(line.intervals)]
    return [in_week_of(day, line.weekdays[0]) for day in days] if line.weekdays else days


def _plausible(written: Written, line: _Line, written_on: date) -> list[date]:
    days = sorted(readings(written.token, written.language, written_on - _LATELY).values())
    if len(days) < 2:
        return days
    days = [day for day in days if day.weekday() in line.weekdays] or days
    soon = [day for day in days if written_on <= day <= written_on + _HALF_A_YEAR]
    return soon or days


def _read(line: str) -> _Line:
    return _parse(line[:_LONGEST_LINE])


@lru_cache(_CACHED_LINES)
def _parse(line: str) -> _Line:
    found = appointment_tokens(line)
    tokens = [written.token for written in found]
    loose = [token for token in tokens if token.kind in MONTH_SCALE or token.kind is Kind.RANGE]
    return _Line(
        dates=tuple(written for written in found if written.token.kind is Kind.DATE),
        intervals=frozenset(token.days for token in tokens if token.kind in (Kind.INTERVAL, Kind.NEAR_DAY)),
        week=next((token.values["ahead"] for token in tokens if token.kind is Kind.WEEK), None),
        weekdays=tuple(token.values["weekday"] for token in tokens if token.kind is Kind.WEEKDAY),
        spans=frozenset((token.days, *map(token.values.get, ("upto", "month", "ahead"))) for token in loose),
        month_scale=any(token.kind in MONTH_SCALE for token in tokens),
        times=_times(fold(line)),
    )


def _times(text: str) -> tuple[tuple[int | None, ...], ...]:
    """Each time of day as (hour, minute), so that 14:30, 2:30 pm and 午後2時半 are equal."""
    said = TIME.regex.findall(text)
    clock = [[int(number) for number in _FIGURES.regex.findall(time.replace("半", "30"))] for time in said]
    afternoon = any(word in time for time in said for word in ("p", "午後", "afternoon", "evening"))
    times = tuple((n[0] % 12 + 12 * (afternoon or n[0] >= 12), n[1] if n[1:] else 0) for n in clock if n)
    return times or (((12 * afternoon, None),) if said else ())
