"""Has one segment's own rate shifted, or does a segment stand out from the others?"""

from bisect import bisect_left
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from monitor.judge import habits
from monitor.judge.alerts import Alert
from monitor.judge.case import STRICT_Z
from monitor.judge.evidence import Series, chance_z
from monitor.judge.judged import POOLED_WEEKS, Judged, Verdict
from monitor.judge.review import seems_unread
from monitor.judge.shift import ALERT_Z, ShiftRule, z_among
from monitor.judge.splits import LONGEST_REFERENCE, LONGEST_WINDOW, WEEKS_TO_LEARN, WEEKS_TO_RELEARN, Split, splits
from monitor.judge.tracks import Track
from monitor.rates import Rate, smoothed, wilson
from monitor.weeks import Week

SEGMENT_Z = 3.3
FIELD_SEGMENT_Z = 3.7
"""Each grows with the number of segments and fields: see `z_among`."""
MORE_FOR_A_FALL = 0.5
"""Added to z for a fall, since good news at one segment is not urgent."""

LEAST_RECORDS_TO_STAND_OUT = 30
STANDS_OUT = 1.5
BLENDS_IN = 1.25
"""A segment stands out above the first multiple of the others' rate, until it falls below the second."""


class Spell(NamedTuple):
    """An alert, and its last week if it is over."""

    alert: Alert
    until: Week | None


class Segments:
    """Follows the segments through the line's weeks. A row is a place in those weeks, and a column one in `names`."""

    def __init__(
        self, weeks: Sequence[Judged], names: list[str], new_levels: Mapping[str | None, Collection[Week]], fields: int
    ) -> None:
        self._weeks, self._names, self._fields = weeks, names, fields
        so_far = accumulate((judged.figures.segment_records.keys() for judged in weeks), set.union, initial=set[str]())
        self._seen = [len(each) or 1 for each in so_far][1:]
        self._restarts = {
            field: [row for row, judged in enumerate(weeks) if judged.week in own] for field, own in new_levels.items()
        }

    def of_line(self) -> list[Spell]:
        readings = [judged.reading for judged in self._weeks]
        changed = Track(readings, "line_changed", None)
        corrected = Track(readings, "corrected", None, changed)
        is_same = all(corrected.hits[row] == hits for row, hits in changed.hits.items())
        tracks = [corrected] if is_same else [corrected, changed]
        shifts = [spell for track in tracks for spell in self._shifts(track, SEGMENT_Z, 1)]
        outliers = [spell for track in tracks for spell in self._outliers(track)]
        return self._each_once([*shifts, *outliers])

    def of_field(self, name: str, verdict: Verdict) -> list[Spell]:
        own = (verdict.at(judged.week) for judged in self._weeks)
        track = Track([judged.reading if judged else None for judged in own], "line_changed", name)
        return self._each_once(list(self._shifts(track, FIELD_SEGMENT_Z, self._fields)))

    def _shifts(self, track: Track, z: float, fields: int) -> Iterator[Spell]:
        thresholds = [z_among(fields * seen, z) for seen in self._seen]
        restarts = self._restarts[track.field]
        for start, stop in zip([0, *restarts], [*restarts, len(self._weeks)], strict=True):
            rows = [row for row in range(start, stop) if row in track.readings]
            learning = WEEKS_TO_RELEARN if start in restarts else WEEKS_TO_LEARN
            if len(rows) <= learning:
                continue
            for column, suspect in track.suspects(rows, [thresholds[row] for row in rows], learning):
                looks = {row: thresholds[row] for row in suspect}
                yield from self._follow(track, column, rows, looks, learning, ends=stop < len(self._weeks))

    def _follow(
        self, track: Track, column: int, rows: list[int], looks: dict[int, float], learning: int, ends: bool
    ) -> list[Spell]:
        """Run the shift rule on one segment: in the suspect weeks, and in every week after its first alert."""
        name, row_of = self._names[column], {self._weeks[row].week: row for row in rows}

        def accepts(split: Split) -> bool:
            if -rule.alert_z - MORE_FOR_A_FALL < split.z < rule.alert_z:
                return False
            before, after = ([row_of[week] for week in weeks] for weeks in split.sides(rule.weeks))
            if not track.is_its_own(split, column, before, after, rule.alert_z):
                return False
            old, new = ([self._weeks[row].figures for row in side] for side in (before, after))
            return split.z > 0 or not seems_unread(old, new, (is_here, is_here))

        def is_here(segment: str, _: str) -> bool:
            return segment == name

        rule = ShiftRule(track.figure, learning, accepts=accepts)
        spells: list[Spell] = []
        own, first, last = [row for row in rows if track.records[row][column]], min(looks), max(looks)
        for row in own[max(bisect_left(own, first) - LONGEST_REFERENCE - LONGEST_WINDOW, 0) :]:
            if row > last and not spells:
                break
            week = self._weeks[row].week
            rate = Rate(track.hits[row][column], track.records[row][column])
            reading = track.readings[row]._replace(rates={track.figure: rate}, restated={})
            if not spells and row not in looks:
                rule.take(reading)
                continue
            rule.alert_z = looks.get(row, rule.alert_z)
            for alert in rule.add(reading):
                if alert.kind == "rate_back" or (alert.is_fall and not alert.while_higher):
                    spells = _ended(spells, alert.since - 1)
                if alert.kind == "rate_up" or (alert.kind == "rate_down" and not alert.while_higher):
                    spells.append(Spell(self._alert(replace(alert, subject=name), track), None))
            if spells and spells[-1].until is None and not rule.departure:
                spells = _ended(spells, week - 1)
        return _ended(spells, self._weeks[rows[-1]].week) if ends else spells

    def _outliers(self, track: Track) -> Iterator[Spell]:
        """Segments far above the others over 13 weeks, whether or not they have always been."""
        weekly = cache(lambda row: habits.scatters(self._weeks[row].figures, track.figure, None))
        pooled = cache(lambda row: habits.by_segment(weekly(each) for each in track.last_rows(row)))
        standing: dict[int, Alert] = {}
        for row in track.readings:
            judged, rows = self._weeks[row], track.last_rows(row)
            by_column, whole = track.summed(rows), sum((track.totals[each] for each in rows), Rate())
            for column, (hits, records) in enumerate(by_column):
                elsewhere = smoothed(whole.count - hits, whole.of - records)
                if column in standing:
                    if judged.measurement.settled and (hits < BLENDS_IN * elsewhere * records or not records):
                        yield Spell(standing.pop(column), judged.week - 1)
                    continue
                limit = STANDS_OUT * elsewhere
                if hits <= limit * records or not LEAST_RECORDS_TO_STAND_OUT <= records < whole.of:
                    continue
                own, name = Rate(hits, records), self._names[column]
                # The others may have too few records for their rate to be taken as known.
                if own.interval(STRICT_Z)[0] < limit or chance_z(whole - own, own) < STRICT_Z:
                    continue
                # Its own clinicians are left out, or one who stands out would excuse themselves.
                usual_habit = habits.habit((each for key, each in pooled(row).items() if key != name), at_most=True)
                worth = habits.worth(own, pooled(row).get(name, habits.Scatter()), usual_habit)
                if wilson(own.value, worth, STRICT_Z)[0] >= limit and track.differs(rows, column):
                    standing[column] = self._standing_out(track, row, column)
        yield from (Spell(alert, None) for alert in standing.values())

    def _standing_out(self, track: Track, row: int, column: int) -> Alert:
        """Dated by its own rise if it had one, and otherwise by the first of the pooled weeks."""
        rows = [each for each, records in track.records.items() if each <= row and records[column]]
        series = Series(track.rates([each], column)[0] for each in rows)
        rise = max(splits(series, 0, 1, ALERT_Z), key=lambda split: split.z, default=None)
        rows = rows[rise.onset :] if rise and rise.z > 0 else [each for each in rows if each > row - POOLED_WEEKS]
        own, others = track.rates(rows, column)
        week, since = self._weeks[row].week, self._weeks[rows[0]].week
        alert = Alert("segment", week, since, others, own, self._names[column], against_others=True)
        return self._alert(alert, track)

    def _alert(self, alert: Alert, track: Track) -> Alert:
        weeks = [
            self._weeks[row].figures for row, each in track.readings.items() if alert.since <= each.week <= alert.week
        ]
        usual = smoothed(alert.before.count, alert.before.of)
        is_one = not alert.is_fall and habits.is_one_clinician(weeks, alert.subject, usual, track.figure, track.field)
        return replace(alert, kind="segment", field=track.field, figure=track.figure, one_clinician=is_one)

    def _each_once(self, spells: list[Spell]) -> list[Spell]:
        """One event can show in both figures, as a shift and as standing out. The first alert stands for the others."""
        accepted = [self._weeks[row].week for row in self._restarts[None]]
        headlines = {judged.week: judged.headline for judged in self._weeks}

        def order(spell: Spell) -> tuple[Week, str, bool, bool]:
            alert = spell.alert
            return alert.week, alert.subject, alert.against_others, alert.figure != headlines[alert.week]

        kept: list[Spell] = []
        earlier: dict[tuple[str, bool], list[Spell]] = {}
        for spell in sorted(spells, key=order):
            alert, alike = spell.alert, earlier.setdefault((spell.alert.subject, spell.alert.is_fall), [])
            is_accepted = alert.against_others and any(
                week == alert.week or (abs(week.since(alert.since)) <= 1 and week != self._weeks[0].week)
                for week in accepted
            )
            if not is_accepted and not any(_is_same(alert, each) for each in alike):
                kept.append(spell)
            alike.append(spell)
        return kept


def _ended(spells: list[Spell], week: Week) -> list[Spell]:
    return [Spell(alert, until or max(week, alert.since)) for alert, until in spells]


def _is_same(alert: Alert, earlier: Spell) -> bool:
    # A segment goes on standing out for some weeks after a shift is over, but not after it has blended in.
    begins = alert.week if alert.against_others and earlier.alert.against_others else alert.since
    if earlier.until is not None and begins > earlier.until:
        return False
    return alert.against_others or alert.since <= earlier.alert.week
