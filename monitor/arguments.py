"""Dates, weeks and the clock, as people type them."""

from datetime import UTC, date, datetime, tzinfo

from monitor.errors import InputError
from monitor.weeks import YEARS, Week


def clock_from(as_of: str | None, zone: tzinfo) -> datetime:
    """A time without an offset is in the configured zone."""
    if as_of is None:
        return datetime.now(UTC)
    try:
        moment = datetime.fromisoformat(as_of.strip())
    except ValueError:
        raise InputError(
            "--as-of is not a timestamp.", "Write it as 2026-10-05T08:00 or 2026-10-05T08:00+09:00."
        ) from None
    _check_year("--as-of", moment.year)
    return moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC)


def day_from(given: str | date, option: str) -> date:
    try:
        day = given.date() if isinstance(given, datetime) else date.fromisoformat(str(given).strip())
    except ValueError:
        raise InputError(f"{option} is not a date.", "Write the year first, as 2026-01-05.") from None
    _check_year(option, day.year)
    return day


def days_from(first: str | date, last: str | date, options: tuple[str, str] = ("--from", "--to")) -> tuple[date, date]:
    start, end = day_from(first, options[0]), day_from(last, options[1])
    if start > end:
        raise InputError(f"The range is reversed: {options[0]} {start} is after {options[1]} {end}.", "Swap the two.")
    return start, end


def finished_week(text: str | None, clock: datetime, zone: tzinfo, option: str = "--week") -> Week:
    """The named week, or by default the last finished one."""
    last = Week.last_finished(clock, zone)
    if text is None:
        return last
    try:
        week = Week.parse(str(text))
    except ValueError as error:
        raise InputError(f"{option} is not an ISO week: {error}.", f"The last finished week is {last}.") from None
    _check_year(option, week.monday.year)
    if week > last:
        raise InputError(f"{week} has not finished.", f"Name a finished week; the last is {last}.")
    return week


def finished_weeks(first: str | date, last: str | date, clock: datetime, zone: tzinfo) -> list[Week]:
    """The finished weeks that the days from `first` to `last` touch."""
    start, end = map(Week.of, days_from(first, last))
    finished = Week.last_finished(clock, zone)
    if start > finished:
        raise InputError("No week of that range has finished.", f"The last finished week ended on {finished.sunday}.")
    return start.through(min(end, finished))


def refuse_half_a_range(week: object, first: object, last: object) -> None:
    if (first is None) != (last is None) or (week is not None and first is not None):
        raise InputError("The weeks are named in part, or twice.", "Give either --week, or both --from and --to.")


def _check_year(option: str, year: int) -> None:
    if year not in YEARS:
        raise InputError(f"{option} is in the year {year}.", f"Give a year from {YEARS[0]} to {YEARS[-1]}.")
