"""Walks the weeks in order and gives each its status: a pure function of the figures and the config's events."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from monitor.config import Event
from monitor.figures import Figures, Measurement, total
from monitor.judge import scorer
from monitor.judge.alerts import Alert, Fault
from monitor.judge.mix import MixRule
from monitor.judge.segments import SegmentRule
from monitor.judge.shift import UP, ShiftRule
from monitor.judge.splits import LONGEST_REFERENCE, WEEKS_TO_LEARN, WEEKS_TO_RELEARN
from monitor.rates import Rate
from monitor.weeks import Week

Status = Literal["broken", "too_few", "higher", "lower", "watch", "learning", "steady"]

WATCH_Z = 2
LEAST_CORRECTIONS_FOR_A_BASELINE = 10


@dataclass(frozen=True)
class Judged:
    measurement: Measurement
    status: Status
    faults: tuple[Fault, ...] = ()
    excluded: bool = False
    usual_records: int | None = None
    """Set when the week has far fewer: closed, or the history stopped."""
    baseline: Rate | None = None
    """What the order-of-magnitude check held it against."""
    since: Week | None = None
    """Where the change began, if the rate is higher, lower or to be watched."""

    @property
    def week(self) -> Week:
        return self.measurement.week

    @property
    def figures(self) -> Figures:
        return self.measurement.figures

    @property
    def is_sound(self) -> bool:
        return not self.faults and not self.excluded and self.figures.records > 0


@dataclass(frozen=True)
class Verdict:
    """`weeks` and `alerts` cover the whole walk. The rest describes where it ended."""

    weeks: list[Judged]
    alerts: list[Alert]
    usual: Figures = field(default_factory=Figures)
    """The sound weeks before the change, or before the last week if nothing has changed."""
    recent: Figures = field(default_factory=Figures)
    """The sound weeks after those."""
    weeks_to_learn: int = 0
    visible_rate: float | None = None
    segments: dict[str, Rate] = field(default_factory=dict)
    standing_out: frozenset[str] = frozenset()


def judge(
    measurements: Sequence[Measurement],
    known: Rate | None = None,
    events: Sequence[Event] = (),
    since: Week | None = None,
) -> Verdict:
    """`known` is the configured baseline. Weeks before `since` are left out, as if by an event."""
    excluded = {event.week for event in events if event.kind == "exclude"}
    restarts = sorted(event.week for event in events if event.kind == "new_level")
    era, weeks, alerts = _Era(known, WEEKS_TO_LEARN), [], []
    for measurement in measurements:
        week = measurement.week
        while restarts and restarts[0] <= week:
            era = _Era(None, WEEKS_TO_RELEARN)
            del restarts[0]
        judged, raised = era.add(measurement, excluded=week in excluded or (since is not None and week < since))
        weeks.append(judged)
        alerts += raised
    return era.verdict(weeks, alerts)


class _Era:
    """Every baseline, from the first week or from a `new_level` event until the next."""

    def __init__(self, known: Rate | None, weeks_to_learn: int) -> None:
        self._known = known
        self._learnt: Rate | None = None
        self._shift, self._mix, self._segments = ShiftRule(weeks_to_learn), MixRule(weeks_to_learn), SegmentRule()
        self._sound: dict[Week, Figures] = {}
        self._ordinary: deque[Figures] = deque(maxlen=scorer.EARLIER_WEEKS)
        self._last_was_thin = False
        self._broken_since: Week | None = None

    def add(self, measurement: Measurement, excluded: bool) -> tuple[Judged, list[Alert]]:
        week, figures, baseline = measurement.week, measurement.figures, self._known or self._learnt
        usual_records = None if excluded else scorer.usual_if_thin(figures, self._ordinary)
        faults = scorer.faults(scorer.Case(measurement, self._ordinary, baseline, self._last_was_thin and not excluded))
        self._last_was_thin = usual_records is not None
        self._broken_since = (self._broken_since or week) if faults else None
        alerts = []
        if self._broken_since and not excluded:
            alerts = [Alert("scorer", week, self._broken_since, faults[0].usual, faults[0].seen, faults[0].name)]
        elif not excluded and figures.records:
            alerts = self._apply_rules(measurement)
            if usual_records is None:
                self._ordinary.append(figures)
        status, since = self._status(figures, faults, excluded)
        return Judged(measurement, status, faults, excluded, usual_records, baseline, since), alerts

    def verdict(self, weeks: list[Judged], alerts: list[Alert]) -> Verdict:
        if not weeks:
            return Verdict(weeks, alerts)
        last, shift = weeks[-1], self._shift
        turn = last.since or (shift.weeks[shift.departure.onset] if shift.departure else last.week)
        usual = [week for week in shift.earlier_weeks if week < turn][-LONGEST_REFERENCE:]
        return Verdict(
            weeks,
            alerts,
            usual=total(self._sound[week] for week in usual),
            recent=total(figures for week, figures in self._sound.items() if week >= turn),
            weeks_to_learn=shift.weeks_to_learn,
            visible_rate=shift.visible_rate(last.figures.records) if last.status == "steady" else None,
            segments=self._segments.pooled,
            standing_out=frozenset(self._segments.flagged),
        )

    def _apply_rules(self, measurement: Measurement) -> list[Alert]:
        week, figures, settled = measurement.week, measurement.figures, measurement.settled
        self._sound[week] = figures
        alerts = [
            *self._shift.add(week, figures.rate, settled),
            *self._mix.add(week, figures.rules),
            *self._segments.add(week, figures, settled),
        ]
        # Just after a shift the last level stands in, so that a scorer which breaks then is still caught.
        level = self._shift.level
        if level.weeks >= scorer.LEAST_EARLIER_WEEKS and level.hits >= LEAST_CORRECTIONS_FOR_A_BASELINE:
            self._learnt = level.rate
        return alerts

    def _status(self, figures: Figures, faults: tuple[Fault, ...], excluded: bool) -> tuple[Status, Week | None]:
        shift = self._shift
        if faults:
            return "broken", None
        if figures.records < scorer.LEAST_RECORDS:
            return "too_few", None
        if shift.departure:
            return "higher" if shift.departure.direction == UP else "lower", shift.weeks[shift.departure.onset]
        if not excluded and shift.rise and shift.rise.z >= WATCH_Z:
            return "watch", shift.weeks[shift.rise.onset]
        if not shift.weeks_to_learn:
            return "steady", None
        if not excluded and self._known and figures.rate.interval()[0] > self._known.interval()[1]:
            return "watch", shift.weeks[-1]
        return "learning", None
