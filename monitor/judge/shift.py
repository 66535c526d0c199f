"""Has the rate shifted? And after a shift: is it back at the earlier level, or higher still?"""

from dataclasses import dataclass, replace

from monitor.judge.alerts import Alert
from monitor.judge.evidence import Series, Span, shift_z, support
from monitor.judge.splits import LONGEST_REFERENCE, WEEKS_TO_LEARN, WEEKS_TO_RELEARN, Split, splits
from monitor.rates import Rate
from monitor.weeks import Week

ALERT_Z = 3.1
WEEKS_TO_SHOW = 4

# A return needs weeks that are unlike the new level and like the earlier one, or a quarter that is like it.
RETURN_SUPPORT = 5.0
LIKE_EARLIER_Z = 1.0
UNLIKE_EARLIER_Z = 2.0
QUARTER = 13

UP, DOWN = 1, -1


@dataclass(frozen=True)
class Departure:
    """The rate has left a level. Whole numbers here are places in the rule's list of weeks."""

    direction: int
    onset: int
    earlier_start: int
    earlier: Span
    last_alert: int
    last_direction: int


class ShiftRule:
    """Takes the sound weeks one by one, in order."""

    def __init__(self, weeks_to_learn: int = WEEKS_TO_LEARN) -> None:
        self.weeks: list[Week] = []
        self.departure: Departure | None = None
        self.rise: Split | None = None
        """The strongest case for a rise, as of the last week."""
        self._rates: list[Rate] = []
        self._series = Series()
        self._level_start = 0
        self._ready = weeks_to_learn
        self._first_judged = weeks_to_learn

    @property
    def weeks_to_learn(self) -> int:
        """How many more weeks must come before one can be judged, that one included."""
        return max(self._first_judged + 1 - len(self.weeks), 0)

    @property
    def earlier_weeks(self) -> list[Week]:
        """The weeks of the level that the rate has left, or else of the present one."""
        left = self.departure
        return self.weeks[left.earlier_start : left.onset] if left else self.weeks[self._level_start :]

    @property
    def level(self) -> Span:
        return self._series.span(max(self._level_start, len(self.weeks) - LONGEST_REFERENCE))

    def add(self, week: Week, rate: Rate, settled: bool) -> list[Alert]:
        """An unsettled week's rate can only rise, so nothing here acts on its being low."""
        self._adopt_a_learnt_fall()
        self.weeks.append(week)
        self._rates.append(rate)
        self._series.append(rate)
        alerts = []
        left = self.departure
        if left and (settled or left.direction == DOWN) and (back := self._way_back(left)):
            alerts.append(self._return(left, back))
        self.rise = self._strongest(UP)
        candidates = [self.rise, self._strongest(DOWN) if settled else None]
        if clear := [split for split in candidates if split and abs(split.z) >= ALERT_Z]:
            alerts.append(self._depart(max(clear, key=lambda split: abs(split.z))))
        return alerts

    def visible_rate(self, weekly_records: int) -> float | None:
        """The lowest rate, if there is one, at which four weeks of this size would raise an alert."""
        level, records = self.level, WEEKS_TO_SHOW * weekly_records
        low, high = level.share, 1.0
        for _ in range(12):
            middle = (low + high) / 2
            window = Span(WEEKS_TO_SHOW, middle * records, records, records * weekly_records)
            low, high = (low, middle) if shift_z(level, window) >= ALERT_Z else (middle, high)
        return high if high < 1 else None

    def _strongest(self, direction: int) -> Split | None:
        start, ready = self._level_start, self._ready
        if self.departure and direction != self.departure.last_direction:
            # The weeks behind an alert were picked for being extreme, so ordinary ones would look like a turn.
            start = self.departure.last_alert + 1
            ready = start + WEEKS_TO_RELEARN
        that_way = (split for split in splits(self._series, start, ready) if direction * split.change > 0)
        return max(that_way, key=lambda split: abs(split.z), default=None)

    def _depart(self, split: Split) -> Alert:
        now, direction = len(self.weeks) - 1, UP if split.change > 0 else DOWN
        was_higher = self.departure is not None and self.departure.direction == UP
        if self.departure and (was_higher or direction == DOWN):
            self.departure = replace(self.departure, last_alert=now, last_direction=direction)
        else:
            self.departure = Departure(direction, split.onset, self._level_start, split.reference, now, direction)
        self._level_start, self._ready = split.onset, now + 1
        return Alert(
            "rate_up" if direction == UP else "rate_down",
            self.weeks[now],
            self.weeks[split.onset],
            split.reference.rate,
            split.window.rate,
            while_higher=was_higher,
        )

    def _way_back(self, left: Departure) -> Split | None:
        """The run of weeks, if any, that shows the rate to be back where it was."""
        runs = splits(self._series, self._level_start, left.last_alert + 1, longest=LONGEST_REFERENCE)
        backed = [(support(run.window, left.earlier, run.reference), run) for run in runs]
        convincing = [pair for pair in backed if pair[0] > 0 and self._is_back(left, *pair)]
        return max(convincing)[1] if convincing else None

    @staticmethod
    def _is_back(left: Departure, backing: float, run: Split) -> bool:
        still_away = left.direction * shift_z(left.earlier, run.window)
        if still_away < LIKE_EARLIER_Z:
            return backing >= RETURN_SUPPORT or (run.onset == left.last_alert + 1 and run.window.weeks >= QUARTER)
        return still_away < UNLIKE_EARLIER_Z and backing >= RETURN_SUPPORT and -left.direction * run.z >= ALERT_Z

    def _return(self, left: Departure, run: Split) -> Alert:
        """Forget the weeks spent away, so that the earlier level is the reference again."""
        alert = Alert("rate_back", self.weeks[-1], self.weeks[run.onset], left.earlier.rate, run.window.rate)
        away = slice(left.onset, run.onset)
        del self.weeks[away], self._rates[away]
        self._series = Series(self._rates)
        self._level_start, self._ready, self.departure = left.earlier_start, left.onset, None
        return alert

    def _adopt_a_learnt_fall(self) -> None:
        """A fall is good news and becomes the level by itself. A rise waits for a `new_level` event."""
        fall = self.departure
        if fall and fall.direction == DOWN and len(self.weeks) > fall.last_alert + WEEKS_TO_RELEARN:
            self._level_start, self._ready, self.departure = fall.last_alert + 1, len(self.weeks), None
