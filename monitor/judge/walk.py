"""Walks the weeks of the line, or of a field, in order: checks each, passes the sound ones to the rules, and gives
each its status. A walk runs from the first week, or from a `new_level` event, until the next such event.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace

from monitor.config import Config, WatchedField
from monitor.figures import Figures, Measurement
from monitor.judge import scorer
from monitor.judge.alerts import Alert, Fault, Figure
from monitor.judge.case import LEAST_EARLIER_WEEKS, Case
from monitor.judge.evidence import chance_z
from monitor.judge.first_checks import field_faults
from monitor.judge.judged import Judged, Reading, Verdict, rate_of
from monitor.judge.later_checks import BEYOND_CHANCE_Z, FOUND_COLLAPSED_TO, far_from, may_miss_corrections
from monitor.judge.review import ReviewRule
from monitor.judge.rule_mix import MixRule
from monitor.judge.saving import LineRule
from monitor.judge.shift import UP, ShiftRule
from monitor.judge.site_mix import Sites
from monitor.judge.splits import LEAST_RECORDS, LONGEST_REFERENCE
from monitor.judge.volume import Volume
from monitor.rates import Rate
from monitor.weeks import Week

LEAST_CHANGES_FOR_A_BASELINE = 10
OF_THE_WHOLE_HISTORY = frozenset(
    ("standby_behind", "text_encrypted", "text_masked", "time_against_sequence", "history_stopped", "saves_stopped")
)
"""These faults break the fields too."""
OF_WHOLE_NOTES = frozenset(("unreadable_notes", "unreadable_saves"))
"""These break the fields that are read from the note."""


class Walk:
    def __init__(self, shift: ShiftRule, sites: Sites, stated: Rate | None = None) -> None:
        self._sites = sites
        self.weeks: list[Judged] = []
        self.alerts: list[Alert] = []
        self._shift, self._stated = shift, stated
        self._learnt: dict[Figure, Rate] = {}
        self._broken_since: Week | None = None

    def verdict(self, earlier: Sequence["Walk"]) -> Verdict:
        """The verdict on the last week. It lists the weeks and alerts of the earlier walks too."""
        weeks = [judged for walk in (*earlier, self) for judged in walk.weeks]
        alerts = [alert for walk in (*earlier, self) for alert in walk.alerts]
        if not self.weeks:
            return Verdict(weeks, alerts)
        last, shift = self.weeks[-1], self._shift
        departed = shift.weeks[shift.departure.onset] if shift.departure else None
        turn = last.since or departed or last.unread_since or last.week
        sound = {judged.week: judged for judged in self.weeks if judged.is_sound}
        usual = [sound[week] for week in shift.earlier_weeks if week < turn][-LONGEST_REFERENCE:]
        usual_rate = sum((judged.rate_of(last.headline) for judged in usual), Rate()) if usual else None
        is_early = not last.since and len(self.weeks) <= LEAST_EARLIER_WEEKS
        if self._stated and last.headline == "corrected" and (is_early or not usual):
            usual_rate = self._stated
        visible_rate = shift.visible_rate(last.rate.of) if last.status == "steady" else None
        return Verdict(weeks, alerts, usual, usual_rate, shift.weeks_to_learn, visible_rate)

    def _levels(self, figure: Figure) -> list[Rate]:
        """What the order-of-magnitude check holds the next week against."""
        if figure not in self._learnt:
            return []
        if not self._shift.departure:
            return [self._learnt[figure]]
        earlier, level = self._shift.earlier(figure), self._shift.level(figure)
        return [span.rate for span in (earlier, level) if span.weeks] + [self._learnt[figure]]

    def _learn(self, figure: Figure) -> None:
        """Keep the last level that lasted. Just after a shift, the order-of-magnitude check has no other."""
        level = self._shift.level(figure)
        if level.weeks >= LEAST_EARLIER_WEEKS and level.hits >= LEAST_CHANGES_FOR_A_BASELINE:
            self._learnt[figure] = level.rate

    def _note_broken(self, week: Week, fault: Fault) -> None:
        since = self._broken_since = self._broken_since or week
        self.alerts.append(Alert("scorer", week, since, fault.usual, fault.seen, fault.name, field=fault.field))

    def _finish(self, judged: Judged) -> None:
        """Give the week its status."""
        shift, rate = self._shift, judged.rate_of(self._shift.headline)
        judged.headline = shift.headline
        self.weeks.append(judged)
        if judged.faults or rate.of < LEAST_RECORDS:
            judged.status = "broken" if judged.faults else "too_few"
            return
        left, counts = shift.departure, not judged.excluded
        judged.withheld = shift.withheld if counts else None
        if left and (left.direction == UP or not judged.unread_since):
            judged.status = "higher" if left.direction == UP else "lower"
            judged.since, judged.moved = shift.weeks[left.onset], left.figure
            judged.looks_fixed = counts and not judged.measurement.feed_stopped and shift.looks_fixed
        elif counts and shift.rise:
            judged.status, judged.since, judged.moved = "watch", shift.weeks[shift.rise.split.onset], shift.rise.figure
        elif not shift.weeks_to_learn:
            judged.status = "incomplete" if judged.measurement.feed_stopped else "steady"
        elif counts and self._stated and judged.figures.rate.interval()[0] > self._stated.interval()[1]:
            judged.status, judged.since, judged.moved = "watch", judged.week, "corrected"
        else:
            judged.status = "learning"


class LineWalk(Walk):
    def __init__(self, config: Config, sites: Sites, stated: Rate | None, weeks_to_learn: int) -> None:
        self._line = LineRule(weeks_to_learn)
        super().__init__(self._line, sites, stated)
        self._config = config
        self._mix, self._volume = MixRule(weeks_to_learn), Volume()
        self._review = ReviewRule(knows_clinicians=bool(config.history.clinician))
        self._checked: deque[Figures] = deque(maxlen=LONGEST_REFERENCE)
        self._broken: deque[Figures] = deque(maxlen=LONGEST_REFERENCE)

    def add(self, measurement: Measurement, excluded: bool, recent: Sequence[Figures]) -> None:
        """An excluded week is still checked, so that a misreading is never shown as a result, but leaves no trace."""
        week, figures = measurement.week, measurement.figures
        if not excluded:
            self._volume.add(figures.records)
        case = self._case(measurement, excluded, recent)
        faults, passed, not_run = scorer.check(case)
        judged = Judged(measurement, "learning", faults, excluded, passed=passed, not_run=not_run)
        if not excluded:
            judged.usual_records = self._volume.usual_if_thin
            if faults:
                self._broken.append(figures)
                self._note_broken(week, faults[0])
            else:
                self._broken_since = None
                judged.reading = self._apply_rules(week, case) if figures.records else None
        judged.stated_baseline, judged.unread_since = self._stated, self._review.unread_since
        self._finish(judged)

    def _case(self, measurement: Measurement, excluded: bool, recent: Sequence[Figures]) -> Case:
        figure: Figure = "corrected" if self._stated else self._line.headline
        return Case(
            measurement.figures,
            self._config,
            is_complete=measurement.settled and not measurement.feed_stopped,
            standby_behind=measurement.standby_behind,
            recent=recent,
            earlier=self._checked,
            broken=self._broken,
            figure=figure,
            levels=[self._stated] if self._stated else self._levels(figure),
            stopped_from=None if excluded else self._volume.usual_if_stopped,
            is_unread=self._review.unread_since is not None,
        )

    def _apply_rules(self, week: Week, case: Case) -> Reading:
        figures, review = case.week, self._review
        unread = review.add(week, figures.review, case.is_complete)
        reading = Reading(
            week,
            {"corrected": figures.rate, "line_changed": rate_of(figures, "line_changed")},
            is_complete=case.is_complete and not may_miss_corrections(case),
            uncompared=figures.uncompared + figures.out_of_order_changed,
            unread_since=review.unread_since,
            may_be_unread=review.may_be_unread,
        )
        reading = self._sites.with_segments(reading, figures)
        self.alerts += [*self._line.add(reading), *unread, *self._mix.add(week, figures.rules)]
        if figures.records >= LEAST_RECORDS:
            self._checked.append(figures)
            self._broken.clear()
        if self._line.saving_alert == week:
            self._stated = None
            self._learnt.pop("corrected", None)
        self._learn("corrected")
        self._learn("line_changed")
        return reading


class FieldWalk(Walk):
    def __init__(
        self, field: WatchedField, sites: Sites, weeks_to_learn: int, alert_z: float, ever_found: Rate
    ) -> None:
        """`ever_found` is over all the weeks. It tells a rare field from one that is not there."""
        super().__init__(ShiftRule("line_changed", weeks_to_learn, alert_z), sites)
        self._name, self._ever_found = field.name, ever_found
        self._shared = OF_THE_WHOLE_HISTORY if field.column else OF_THE_WHOLE_HISTORY | OF_WHOLE_NOTES
        self._found, self._found_lately = Rate(), Rate()

    def add(self, line: Judged) -> None:
        """The line's week says whether the week is complete, and whether drafts go unread."""
        measurement, field, of_line = line.measurement, line.figures.fields[self._name], line.reading
        is_complete = of_line.is_complete if of_line else measurement.settled and not measurement.feed_stopped
        reading = Reading(
            measurement.week,
            {"line_changed": field.rate},
            is_complete,
            field.uncompared + line.figures.out_of_order_changed,
            line.unread_since,
            of_line.may_be_unread if of_line else line.unread_since is not None,
        )
        faults = tuple(fault for fault in line.faults if fault.name in self._shared)
        if not faults and (faults := self._faults(line, reading)) and not line.excluded:
            self._note_broken(reading.week, faults[0])
        judged = Judged(measurement, "learning", faults, line.excluded, line.usual_records, field=self._name)
        judged.unread_since = line.unread_since
        if not faults and not line.excluded and field.records:
            judged.reading = self._sites.with_segments(reading, line.figures, self._name)
            self._broken_since = None
            self.alerts += [replace(alert, field=self._name) for alert in self._shift.add(judged.reading)]
            self._learn("line_changed")
        self._finish(judged)

    def _faults(self, line: Judged, reading: Reading) -> tuple[Fault, ...]:
        name, seen = self._name, reading.rates["line_changed"]
        if faults := field_faults(line.figures, name, self._ever_found):
            return faults
        if not line.excluded and (fault := self._found_less(line.figures)):
            return (fault,)
        if not (levels := self._levels("line_changed")) or seen.of < LEAST_RECORDS:
            return ()
        is_final = reading.is_complete and not reading.may_be_unread and not reading.uncompared
        is_far = far_from(seen, seen if is_final else None, levels, "line_changed")
        return (Fault("field_far_from_usual", seen, levels[0], name),) if is_far else ()

    def _found_less(self, figures: Figures) -> Fault | None:
        """Whether the field is found far less than usual. Low weeks count as usual only once their run is over."""
        field, usual = figures.fields[self._name], self._found
        found = Rate(field.found, field.sampled - field.unreadable)
        has_past = len(self._shift.weeks) >= LEAST_EARLIER_WEEKS and usual.count
        if has_past and found.of and found.value < FOUND_COLLAPSED_TO * usual.value:
            low = self._found_lately = self._found_lately + found
            is_clear = chance_z(usual, low) <= -BEYOND_CHANCE_Z
            return Fault("field_found_less", low, usual, self._name) if is_clear else None
        if found.of:
            self._found += found if self._broken_since or not self._found_lately.of else found + self._found_lately
            self._found_lately = Rate()
        return None
