"""Has a rate shifted? And after a shift: is it back at the earlier level, or higher still?

This one rule judges the line, each field, each segment and the share of drafts that go unread.
"""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, replace
from math import log, sqrt
from typing import NamedTuple

from monitor.judge.alerts import Alert, Figure, Kind
from monitor.judge.evidence import Series, Span, shift_z
from monitor.judge.judged import Doubt, Reading
from monitor.judge.returns import way_back
from monitor.judge.splits import LONGEST_REFERENCE, WEEKS_TO_LEARN, WEEKS_TO_RELEARN, Split, splits
from monitor.weeks import Week

WATCH_Z = 2
ALERT_Z = 3.1
FURTHER_MARGIN = 0.4
"""Added to z for a second move after an alert, since the reference is then short and its first week uncertain."""
WEEKS_TO_SHOW = 4
EVIDENCE_LEFT = 0.8
"""A move is tested again with uncompared records counted as changed. It stands if this share of its z is left."""
LOOKS_FIXED_WITHIN = 1 / 3

UP, DOWN = 1, -1


def z_among(series: int, z: float, caution: float = 2) -> float:
    """The threshold for each of several series, so that together they raise no more false alerts than one does at `z`.

    A `caution` of 2 is enough against chance alone. Wobble is only estimated, and gives longer tails.
    """
    return sqrt(z * z + caution * log(series))


def shift_alert(kind: Kind, week: Week, since: Week, figure: Figure, earlier: Span, later: Span) -> Alert:
    before = earlier.rate_beside(later)
    return Alert(kind, week, since, before, later.rate, figure=figure, mix_changed=before != earlier.rate)


class Move(NamedTuple):
    figure: Figure
    split: Split


@dataclass(frozen=True)
class Departure:
    """The rate has left a level. Whole numbers here are places in the rule's list of weeks."""

    figure: Figure
    direction: int
    onset: int
    earlier_start: int
    last_alert: int
    last_direction: int


class ShiftRule:
    """Takes the sound weeks one by one, in order. `accepts` can turn down a move that has another explanation."""

    def __init__(
        self,
        figure: Figure,
        weeks_to_learn: int = WEEKS_TO_LEARN,
        alert_z: float = ALERT_Z,
        accepts: Callable[[Split], bool] | None = None,
    ) -> None:
        self.headline, self.alert_z = figure, alert_z
        self.weeks: list[Week] = []
        self.departure: Departure | None = None
        self.rise: Move | None = None
        """The strongest case for a rise as of the last week, if it is worth watching."""
        self.withheld: Doubt | None = None
        """Why the last week's fall raises no alert."""
        self._accepts = accepts
        self._readings: list[Reading] = []
        self._series = {figure: Series()}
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
        start, stop = (left.earlier_start, left.onset) if left else (self._level_start, len(self.weeks))
        return self.weeks[max(start, self._first_comparable(self.headline)) : stop]

    @property
    def looks_fixed(self) -> bool:
        """The rate has been called higher, and the last week is much nearer to the earlier level than to the new."""
        left, now = self.departure, len(self.weeks) - 1
        if not left or left.direction == DOWN or left.last_alert == now or self._readings[-1].may_be_unread:
            return False
        earlier, higher = self.earlier(left.figure), self._span(left.figure, self._level_start, now)
        week = self._with_uncompared(self._series[left.figure].span(now), now, now + 1)
        is_near = week.share - earlier.share <= LOOKS_FIXED_WITHIN * (higher.share - earlier.share)
        return is_near and shift_z(earlier, week) < WATCH_Z

    def level(self, figure: Figure) -> Span:
        """Up to a year of the present level."""
        return self._span(figure, self._level_start, len(self.weeks))

    def earlier(self, figure: Figure) -> Span:
        """The level that the rate has left. It has no weeks if there is none."""
        left = self.departure
        return self._span(figure, left.earlier_start, left.onset) if left else Span()

    def add(self, reading: Reading) -> list[Alert]:
        self.take(reading)
        return self._judge()

    def take(self, reading: Reading) -> None:
        """Add a week without looking for a move in it."""
        self._adopt_a_learnt_fall()
        if self._readings and (unread_since := self._readings[-1].unread_since) and not reading.unread_since:
            self._forget_unread_weeks(unread_since)
        self._append(reading)

    def _append(self, reading: Reading) -> None:
        self.weeks.append(reading.week)
        self._readings.append(reading)
        for figure, series in self._series.items():
            series.append(reading.rates[figure], reading.restated.get(figure))

    def visible_rate(self, weekly_records: int) -> float | None:
        """The lowest rate, if there is one, at which four weeks of this size would raise an alert."""
        level, records = self.level(self.headline), WEEKS_TO_SHOW * weekly_records
        if not level.weeks:
            return None
        level = level.at_share(level.rate.value)
        low, high = level.share, 1.0
        for _ in range(12):
            middle = (low + high) / 2
            window = Span(WEEKS_TO_SHOW, middle * records, records, records * weekly_records)
            low, high = (low, middle) if shift_z(level, window) >= self.alert_z else (middle, high)
        return high if high < 1 else None

    def _judge(self) -> list[Alert]:
        self.withheld = "uncompared" if self._is_low_through_uncompared_saves() else None
        is_complete = self._readings[-1].is_complete
        back = self._come_back()
        moves = [move for figure in self._series for move in self._moves(figure) if self._stands(move)]
        self.rise = max((move for move in moves if move.split.z > 0), key=self._weight, default=None)
        clear = [move for move in moves if abs(move.split.z) >= self.alert_z and self._is_beyond_doubt(move)]
        if clear := [move for move in clear if move.split.z > 0 or is_complete]:
            # A rate that came back and went straight past its earlier level has made one move, not two.
            return [self._depart(max(clear, key=self._weight))]
        return [back] if back else []

    def _is_low_through_uncompared_saves(self) -> bool:
        """The last week is plainly below the level, and its uncompared records make up half of the gap or more."""
        last, now = self._readings[-1], len(self.weeks) - 1
        if last.uncompared < 2 or not (level := self._span(self.headline, self._level_start, now)).weeks:
            return False
        week = self._series[self.headline].span(now)
        rate, usual = week.rate, level.rate_beside(week).value
        return rate.interval()[1] < usual and 2 * last.uncompared >= usual * rate.of - rate.count

    def _weight(self, move: Move) -> tuple[bool, float]:
        return move.figure == self.headline, abs(move.split.z)

    def _first_comparable(self, figure: Figure) -> int:
        """The first week in which the figure meant what it means now."""
        return 0

    def _stands(self, move: Move) -> bool:
        return self._accepts is None or self._accepts(move.split)

    def _return_stands(self, move: Move) -> bool:
        return self._is_beyond_doubt(move)

    def _span(self, figure: Figure, start: int, stop: int) -> Span:
        start = max(start, stop - LONGEST_REFERENCE, self._first_comparable(figure))
        return self._series[figure].span(min(start, stop), stop)

    def _moves(self, figure: Figure) -> list[Move]:
        series, start, ready, left = self._series[figure], self._level_start, self._ready, self.departure
        if first := self._first_comparable(figure):
            start, ready = max(start, first), max(ready, first + WEEKS_TO_RELEARN)
        if not left:
            return [Move(figure, split) for split in splits(series, start, ready, WATCH_Z, least_fall=self.alert_z)]
        # After an alert, the rate can go further the same way, or turn and stop short of the earlier level.
        earlier, least_z, way = self.earlier(figure), self.alert_z + FURTHER_MARGIN, left.last_direction
        found = [split for split in splits(series, start, ready, least_z, earlier) if split.z * way > 0]
        if figure == left.figure:
            # The weeks behind an alert were picked for being extreme, so against them ordinary ones look like a turn.
            turns = splits(series, left.last_alert + 1, left.last_alert + 1 + WEEKS_TO_RELEARN, least_z, earlier)
            # Only the likeliest onset is tested. An earlier one mixes two levels, so a rollback would look partial.
            turn = min(turns, key=lambda split: split.z * way, default=None)
            if turn and turn.z * way < 0 and left.direction * shift_z(earlier, turn.window) >= self.alert_z:
                found.append(turn)
        return [Move(figure, split) for split in found]

    def _is_beyond_doubt(self, move: Move) -> bool:
        """Whether the move holds against the two things that hide changes: unread drafts and uncompared saves."""
        (figure, split), last, now = move, self._readings[-1], len(self.weeks)
        enough = min(self.alert_z, EVIDENCE_LEFT * abs(split.z))
        window = self._with_uncompared(split.window, split.onset, now)
        if split.z < 0:
            if last.may_be_unread:
                self.withheld = "review"
            elif window != split.window and -shift_z(split.reference, window) < enough:
                self.withheld = "uncompared"
            else:
                return True
            return False
        if last.unread_since:
            # Corrections come back when people start to read again, and that is no rise.
            read = self._span(figure, split.start - LONGEST_REFERENCE, bisect_left(self.weeks, last.unread_since))
            if read.weeks and read.share > split.reference.share and shift_z(read, split.window) < enough:
                return False
        before = self._with_uncompared(split.reference, split.start, split.onset)
        hidden_now = (window.share - split.window.share) * before.records
        if before.hits - hidden_now <= split.reference.hits:
            return True
        return shift_z(before.at_share(before.share - hidden_now / before.records), split.window) >= enough

    def _with_uncompared(self, span: Span, start: int, stop: int) -> Span:
        uncompared = sum(reading.uncompared for reading in self._readings[start:stop])
        return span.at_share(min((span.hits + uncompared) / span.records, 1)) if uncompared else span

    def _depart(self, move: Move) -> Alert:
        (figure, split), left = move, self.departure
        now, direction = len(self.weeks) - 1, UP if split.z > 0 else DOWN
        was_higher = left is not None and left.direction == UP
        if left and (was_higher or direction == DOWN):
            followed = figure if self.earlier(figure).weeks else left.figure
            self.departure = replace(left, figure=followed, last_alert=now, last_direction=direction)
        else:
            self.departure = Departure(figure, direction, split.onset, self._level_start, now, direction)
        self._level_start, self._ready = split.onset, now + 1
        kind: Kind = "rate_up" if direction == UP else "rate_down"
        alert = shift_alert(kind, self.weeks[now], self.weeks[split.onset], figure, split.reference, split.window)
        return replace(alert, while_higher=was_higher)

    def _way_back(self) -> Move | None:
        left = self.departure
        if not left or (left.direction == UP and not self._readings[-1].is_complete):
            return None
        series, earlier = self._series[left.figure], self.earlier(left.figure)
        run = way_back(series, self._level_start, left.last_alert + 1, earlier, left.direction)
        return Move(left.figure, run) if run else None

    def _come_back(self) -> Alert | None:
        """If the rate is back, forget the weeks spent away, so that the earlier level is the reference again."""
        left, move = self.departure, self._way_back()
        if not (left and move and self._return_stands(move)):
            return None
        run, earlier = move.split, self.earlier(left.figure)
        alert = shift_alert("rate_back", self.weeks[-1], self.weeks[run.onset], left.figure, earlier, run.window)
        self._forget(slice(left.onset, run.onset))
        self._level_start, self._ready, self.departure = left.earlier_start, left.onset, None
        return alert

    def _adopt_a_learnt_fall(self) -> None:
        """A fall is good news and becomes the level by itself. A rise waits for a `new_level` event."""
        fall = self.departure
        if fall and fall.direction == DOWN and len(self.weeks) > fall.last_alert + WEEKS_TO_RELEARN:
            self._level_start, self._ready, self.departure = fall.last_alert + 1, len(self.weeks), None

    def _forget_unread_weeks(self, since: Week) -> None:
        """Unread weeks would pull the baseline down. They stay only if the present level or its alert needs them."""
        first = bisect_left(self.weeks, since)
        if first > max(self._level_start, self.departure.last_alert if self.departure else 0):
            self._forget(slice(first, None))
            self._ready = min(self._ready, max(first, self._first_judged))

    def _forget(self, weeks: slice) -> None:
        kept = self._readings
        del kept[weeks]
        self.weeks, self._readings, self._series = [], [], {figure: Series() for figure in self._series}
        for reading in kept:
            self._append(reading)
