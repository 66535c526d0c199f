"""Calendar arithmetic. Weeks start on Monday."""

from datetime import date, timedelta

HALF_A_YEAR = timedelta(183)
NEAR = 7
"""A stated date and a spoken interval agree when they are at most this many days apart."""


def real_date(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None


def next_occurrence(month: int, day: int, since: date) -> date | None:
    """The first such day on or after `since`, if there is one this year or next."""
    candidates = (real_date(year, month, day) for year in (since.year, since.year + 1))
    return next((candidate for candidate in candidates if candidate and candidate >= since), None)


def months_on(start: date, months: int, day: int) -> date | None:
    years, month = divmod(start.month - 1 + months, 12)
    return real_date(start.year + years, month + 1, day)


def in_week_of(day: date, weekday: int) -> date:
    return day + timedelta(weekday - day.weekday())


def weekday_after(day: date, weekday: int) -> date:
    return day + timedelta((weekday - day.weekday() - 1) % 7 + 1)
