"""Has the rate shifted? And after a shift: is it back at the earlier level, or higher still?"""

from dataclasses import dataclass, replace

from monitor.judge.alerts import Alert
from monitor.judge.evidence import Series, Span, shift_z
from monitor.judge.returns import way_back
from monitor.judge.splits import LONGEST_REFERENCE, WEEKS_TO_LEARN, WEEKS_TO_RELEARN, Split, splits
from monitor.rates import Rate
from monitor.weeks import Week

WATCH_Z = 2
ALERT_Z = 3.1
FURTHER_Z = 3.5
"""For a second move while the rate is away from its level, where the reference is short and its start a guess."""
WEEKS_TO_SHOW = 4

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
        """The strongest case for a rise as of the last week, if it is worth watching."""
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

    def add(self, week: Week, rate: Rate, is_complete: bool) -> list[Alert]:
        """An incomplete week may have more corrections than it shows, so nothing here acts on its being low."""
        self._adopt_a_learnt_fall()
        self.weeks.append(week)
        self._rates.append(rate)
        self._series.append(rate)
        back = self._come_back() if is_complete or (self.departure and self.departure.direction == DOWN) else None
        moves = self._further_moves(self.departure) if self.departure else self._moves()
        self.rise = max((move for move in moves if move.z > 0), key=lambda move: move.z, default=None)
        if clear := [move for move in moves if move.z >= ALERT_Z or (is_complete and move.z <= -ALERT_Z)]:
            # A rate that came back and went straight past its earlier level has made one move, not two.
            return [self._depart(max(clear, key=lambda move: abs(move.z)))]
        return [back] if back else []

    def visible_rate(self, weekly_records: int) -> float | None:
        """The lowest rate, if there is one, at which four weeks of this size would raise an alert."""
        level, records = self.level, WEEKS_TO_SHOW * weekly_records
        low, high = level.share, 1.0
        for _ in range(12):
            middle = (low + high) / 2
            window = Span(WEEKS_TO_SHOW, middle * records, records, records * weekly_records)
            low, high = (low, middle) if shift_z(level, window) >= ALERT_Z else (middle, high)
        return high if high < 1 else None

    def _moves(self) -> list[Split]:
        return list(splits(self._series, self._level_start, self._ready, WATCH_Z))

    def _further_moves(self, left: Departure) -> list[Split]:
        """On in the direction of the last alert, or turning, but to a level that is clearly not the earlier one."""
        onward = splits(self._series, self._level_start, self._ready, FURTHER_Z, left.earlier)
        # The weeks behind an alert were picked for being extreme, so against them ordinary ones would look like a turn.
        start = left.last_alert + 1
        turns = splits(self._series, start, start + WEEKS_TO_RELEARN, FURTHER_Z, left.earlier)
        moves = [move for move in onward if move.z * left.last_direction > 0]
        # Only the likeliest onset is asked: an earlier one mixes two levels, and makes a rollback look like a halt.
        turn = min(turns, key=lambda move: move.z * left.last_direction, default=None)
        if turn and turn.z * left.last_direction < 0 and left.direction * shift_z(left.earlier, turn.window) >= ALERT_Z:
            moves.append(turn)
        return moves

    def _depart(self, split: Split) -> Alert:
        now, direction = len(self.weeks) - 1, UP if split.z > 0 else DOWN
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

    def _come_back(self) -> Alert | None:
        """If the rate is back, forget the weeks spent away, so that the earlier level is the reference again."""
        left = self.departure
        run = left and way_back(self._series, self._level_start, left.last_alert + 1, left.earlier, left.direction)
        if not (left and run):
            return None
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
