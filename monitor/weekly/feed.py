"""How rows have been arriving: which weeks have gained or lost some, and whether they have stopped coming."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from monitor.config import Config
from monitor.figures import Measurement
from monitor.measure.feed import newest_row, rows_by_day
from monitor.measure.meter import Meter
from monitor.weeks import Week

WEEKS_OF_HABIT = 8
LEAST_WEEKS_OF_HABIT = 3
ROWS_MISSED_IN_A_STOP = 20


@dataclass(frozen=True)
class Feed:
    config: Config
    first: Week
    """Rows are counted from this week on."""
    rows: Counter[date]
    stopped_at: datetime | None
    """The time of the newest row, if that is implausibly long ago: the clinic is closed, or the feed has stopped."""

    def rows_behind(self, week: Week) -> tuple[int, ...]:
        """The number of rows on each day of the week and of the horizon after it."""
        days = range(7 + self.config.history.horizon_days if week >= self.first else 0)
        return tuple(self.rows[week.monday + timedelta(days=day)] for day in days)

    def has_changed(self, stored: Measurement) -> bool:
        return stored.week >= self.first and stored.rows_by_day != self.rows_behind(stored.week)

    def mark(self, measurement: Measurement) -> Measurement:
        marked = replace(measurement, rows_by_day=self.rows_behind(measurement.week))
        horizon_ends = measurement.week.end(self.config.timezone) + self.config.history.horizon
        if self.stopped_at and self.stopped_at < horizon_ends:
            return replace(marked, settled=False, feed_stopped=True)
        return marked


def read_feed(meter: Meter, first: Week, last: Week) -> Feed:
    config, newest = meter.config, newest_row(meter)
    if newest is None:
        return Feed(config, first, Counter(), None)
    newest_day, today = (moment.astimezone(config.timezone).date() for moment in (newest, meter.seen_until or newest))
    last_day = last.sunday + config.history.horizon
    if newest_day > last_day:
        return Feed(config, first, rows_by_day(meter, first.monday, last_day), None)
    rows = rows_by_day(meter, min(first.monday, newest_day - timedelta(weeks=WEEKS_OF_HABIT)), newest_day)
    return Feed(config, first, rows, newest if _rows_missed(rows, newest_day, today) >= ROWS_MISSED_IN_A_STOP else None)


def _rows_missed(rows: Counter[date], newest_day: date, today: date) -> int:
    """How many rows a slow week would have had on the days since the newest row. None, if those are a usual weekend."""
    weeks = min((newest_day - min(rows, default=newest_day)).days // 7, WEEKS_OF_HABIT)
    if weeks < LEAST_WEEKS_OF_HABIT:
        return 0
    silent_days = range(1, min((today - newest_day).days, 7 * WEEKS_OF_HABIT))
    in_earlier_weeks = sorted(
        sum(rows[newest_day + timedelta(days=day % 7 - 7 * back)] for day in silent_days)
        for back in range(1, weeks + 1)
    )
    return in_earlier_weeks[weeks // 4]
