"""The line has two figures, and `corrected` depends on how a system saves. This tells that apart from a real move.

With autosave nearly every change to the line is alone. With one save at signing, hardly any is.
"""

from bisect import bisect_left, bisect_right
from dataclasses import replace

from monitor.judge.alerts import Alert, Figure
from monitor.judge.evidence import Count, Series, shift_z
from monitor.judge.judged import Reading
from monitor.judge.shift import ALERT_Z, FURTHER_MARGIN, WATCH_Z, Move, ShiftRule
from monitor.judge.splits import LONGEST_REFERENCE, WEEKS_TO_LEARN, WEEKS_TO_RELEARN, Split, split_at, splits
from monitor.rates import newcombe
from monitor.weeks import Week

HALF_AS_FAR, ABOUT_AS_FAR = 0.5, 0.75


def headline_of(corrected: float, line_changed: float) -> Figure:
    return "line_changed" if 2 * corrected < line_changed else "corrected"


def excludes(interval: tuple[float, float], move: float) -> bool:
    """Whether the interval of `line_changed`'s move stops short of this move in `corrected`."""
    return interval[1] < move if move > 0 else interval[0] > move


class LineRule(ShiftRule):
    """The shift rule on both of the line's figures, with one alert for a move that shows in both."""

    def __init__(self, weeks_to_learn: int = WEEKS_TO_LEARN) -> None:
        super().__init__("corrected", weeks_to_learn)
        self._series["line_changed"] = Series()
        self.saving_alert: Week | None = None
        """The week of the last `saving` alert. `corrected` is not compared across it."""
        self._not_alone = Series()
        self._mix_since: Week | None = None

    def add(self, reading: Reading) -> list[Alert]:
        self.take(reading)
        alerts = self._notice_saving()
        first = bisect_left(self.weeks, self._mix_since) if self._mix_since else 0
        first = max(min(first, len(self.weeks) - 1), len(self.weeks) - LONGEST_REFERENCE)
        self.headline = headline_of(*(series.span(first).hits for series in self._series.values()))
        return [*alerts, *self._judge()]

    def _first_comparable(self, figure: Figure) -> int:
        return bisect_right(self.weeks, self.saving_alert) if self.saving_alert and figure == "corrected" else 0

    def _append(self, reading: Reading) -> None:
        super()._append(reading)
        alone, every = (series.span(len(series) - 1) for series in self._series.values())
        self._not_alone.append(Count(max(every.share - alone.share, 0) * every.records, every.records))

    def _forget(self, weeks: slice) -> None:
        self._not_alone = Series()
        super()._forget(weeks)

    def _stands(self, move: Move) -> bool:
        split = move.split
        if move.figure != self.headline and -ALERT_Z - FURTHER_MARGIN < split.z < 0:
            return False
        if move.figure == "corrected":
            changed = self._same_weeks("line_changed", split)
            if split.z > 0:
                return not self._is_saving(split)
            fell_too = changed.change <= HALF_AS_FAR * split.change and not self._is_saving(split)
            return fell_too and (self.headline == "corrected" or changed.z <= -WATCH_Z)
        if split.z > 0 or self.headline == "line_changed" or split.onset <= self._first_comparable("corrected"):
            return True
        corrected = self._same_weeks("corrected", split)
        return corrected.z <= -WATCH_Z and not self._is_saving(corrected)

    def _return_stands(self, move: Move) -> bool:
        return not (move.figure == "corrected" and self._is_saving(move.split)) and super()._return_stands(move)

    def _same_weeks(self, figure: Figure, split: Split) -> Split:
        return split_at(self._series[figure], max(split.start, self._first_comparable(figure)), split.onset)

    def _is_saving(self, corrected: Split, *, surely: bool = False) -> bool:
        """Whether this move in `corrected` is mostly changes that used to be alone and no longer are, or the reverse.

        There are two signs: `line_changed` cannot have moved that far, and the changes that are not alone have clearly
        moved the other way. `surely` asks for the second, which a provisional week or a chance dip does not give.
        """
        if not corrected.change:
            return False
        changed = self._same_weeks("line_changed", corrected)
        followed = changed.change / corrected.change
        if followed >= ABOUT_AS_FAR:
            return False
        is_short = excludes(
            newcombe(changed.reference.rate_beside(changed.window), changed.window.rate), corrected.change
        )
        others_z = split_at(self._not_alone, corrected.start, corrected.onset).z
        is_offset = abs(others_z) >= ALERT_Z
        if followed >= HALF_AS_FAR:
            return is_short and is_offset
        return is_offset or (is_short and not surely)

    def _notice_saving(self) -> list[Alert]:
        first, is_complete = self._first_comparable("corrected"), self._readings[-1].is_complete
        ready = first + WEEKS_TO_RELEARN if first else self._first_judged
        # Each candidate is a move in `corrected`, and whether only the surer sign of `_is_saving` will do for it.
        clear = [move.split for move in self._moves("corrected") if abs(move.split.z) >= ALERT_Z]
        looks = [(max(clear, key=lambda split: abs(split.z)), not is_complete)] if clear else []
        if others := max(splits(self._not_alone, first, ready, ALERT_Z), key=lambda split: abs(split.z), default=None):
            self._mix_since = self.weeks[others.onset]
            if abs((corrected := self._same_weeks("corrected", others)).z) >= ALERT_Z:
                looks.insert(0, (corrected, True))
        if (back := self._way_back()) and back.figure == "corrected":
            looks.append((back.split, True))
        saving = next((split for split, surely in looks if self._is_saving(split, surely=surely)), None)
        return [self._restart_corrected(saving)] if saving else []

    def _restart_corrected(self, split: Split) -> Alert:
        changed, left = self._same_weeks("line_changed", split), self.departure
        if left and left.figure == "corrected":
            away = shift_z(self.earlier("line_changed"), self.level("line_changed"))
            if left.direction * away >= WATCH_Z or split.onset > left.last_alert:
                self.departure = replace(left, figure="line_changed")
            else:
                # What was announced as a shift has turned out to be this.
                self._level_start, self._ready, self.departure = left.earlier_start, left.onset, None
        self.saving_alert, self._mix_since = self.weeks[-1], self.weeks[split.onset]
        return Alert(
            "saving",
            self.weeks[-1],
            self.weeks[split.onset],
            split.reference.rate,
            split.window.rate,
            line_changed=(changed.reference.rate, changed.window.rate),
        )
