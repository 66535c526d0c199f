"""A crontab line as an APScheduler trigger, read as cron reads it.

APScheduler's own `from_crontab` takes 0 as Monday, rejects 7, wants both day fields to match,
and fires twice in the hour that a clock change repeats.
"""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from apscheduler.triggers.base import BaseTrigger

from monitor.errors import InputError

FIX = 'Give minute, hour, day of month, month and day of week, as "0 8 * * mon" for Mondays at 08:00.'
SHORTHANDS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
LONGEST_WAIT_DAYS = 41 * 366  # 29 February falls on a given weekday at least every 40 years.


@dataclass(frozen=True)
class Field:
    title: str
    first: int
    last: int
    names: str = ""


MINUTE = Field("minute", 0, 59)
HOUR = Field("hour", 0, 23)
DAY = Field("day of month", 1, 31)
MONTH = Field("month", 1, 12, "january february march april may june july august september october november december")
WEEKDAY = Field("day of week", 0, 7, "sunday monday tuesday wednesday thursday friday saturday")


@dataclass(frozen=True)
class Crontab(BaseTrigger):  # type: ignore[misc]  # APScheduler has no type hints.
    zone: tzinfo
    times: tuple[time, ...]
    days: frozenset[int]
    months: frozenset[int]
    weekdays: frozenset[int]
    either_day: bool

    def get_next_fire_time(self, previous_fire_time: datetime | None, now: datetime) -> datetime | None:
        """A time that a clock change repeats fires once. One that it skips fires late, by the size of the change."""
        earliest = now.astimezone(UTC)
        if previous_fire_time:
            earliest = previous_fire_time.astimezone(UTC) + timedelta(microseconds=1)
        today = earliest.astimezone(self.zone).date()
        # From yesterday, since a skipped time can land after midnight.
        days = (today + timedelta(days=ahead) for ahead in range(-1, LONGEST_WAIT_DAYS))
        for day in filter(self._fires_on, days):
            moments = (datetime.combine(day, at, self.zone).astimezone(UTC) for at in self.times)
            if coming := [moment for moment in moments if moment >= earliest]:
                return min(coming).astimezone(self.zone)
        return None

    def _fires_on(self, day: date) -> bool:
        matches = (day.day in self.days, day.isoweekday() % 7 in self.weekdays)
        return day.month in self.months and (any(matches) if self.either_day else all(matches))


def cron_trigger(line: str, zone: tzinfo) -> Crontab:
    try:
        trigger = _read(line.strip().lower(), zone)
    except ValueError as error:
        raise InputError(f"schedule.cron {error}.", FIX) from None
    if trigger.get_next_fire_time(None, datetime.now(UTC)) is None:
        raise InputError("schedule.cron would never fire: none of its months has such a day.", FIX)
    return trigger


def _read(line: str, zone: tzinfo) -> Crontab:
    if line.startswith("@") and line not in SHORTHANDS:
        raise ValueError(f"is {line!r}, which is not one of {', '.join(SHORTHANDS)}")
    fields = SHORTHANDS.get(line, line).split()
    if len(fields) != 5:
        raise ValueError(f"needs 5 fields, and has {len(fields)}")
    minutes, hours, days, months, weekdays = map(_values, fields, (MINUTE, HOUR, DAY, MONTH, WEEKDAY))
    return Crontab(
        zone,
        times=tuple(time(hour, minute) for hour in hours for minute in minutes),
        days=days,
        months=months,
        weekdays=frozenset(weekday % 7 for weekday in weekdays),
        # Cron looks only at the first character, so that to it "*/2" is no restriction.
        either_day=not (fields[2].startswith("*") or fields[4].startswith("*")),
    )


def _values(text: str, field: Field) -> frozenset[int]:
    return frozenset(value for item in text.split(",") for value in _range(item, field))


def _range(item: str, field: Field) -> range:
    match = re.fullmatch(r"(?:\*|(\w+)(?:-(\w+))?)(?:/0*([1-9]\d{0,3}))?", item, re.ASCII)
    if not match:
        raise ValueError(f"has {item!r} as its {field.title}, which is not a value, a range or a step")
    start, end, step = match.groups()
    first = _number(start, field) if start else field.first
    last = _number(end, field) if end else field.last
    if start and not end and not step:
        last = first
    if field is WEEKDAY and last == 0 < first:
        last = 7
    if first > last:
        raise ValueError(f"has {item!r} as its {field.title}, which runs backwards: write it as two ranges")
    return range(first, last + 1, int(step or 1))


def _number(word: str, field: Field) -> int:
    for number, name in enumerate(field.names.split(), field.first):
        if len(word) >= 3 and name.startswith(word):
            return number
    if re.fullmatch(r"\d{1,4}", word) and field.first <= int(word) <= field.last:
        return int(word)
    allowed = f"{field.first} to {field.last}" + (", or a name" if field.names else "")
    raise ValueError(f"has {word!r} as its {field.title}, which must be {allowed}")
