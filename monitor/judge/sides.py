"""One side of a comparison, counted by segment and week."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from monitor.figures import NONE, Cell, Cells, Correction, Delay, Draft, FieldFigures, Figures, Group, total
from monitor.judge import habits
from monitor.judge.alerts import Figure
from monitor.judge.evidence import Count
from monitor.judge.judged import Judged, rate_of
from monitor.judge.like_for_like import Sample, Table
from monitor.judge.splits import LONGEST_REFERENCE
from monitor.weeks import Week

Key = TypeVar("Key")


@dataclass(frozen=True)
class Side:
    """What to compare: some weeks of the line or of a field, and perhaps only one release's records in them."""

    name: str
    weeks: Sequence[Judged]
    release: str | None = None

    @property
    def sound(self) -> list[Judged]:
        return [judged for judged in self.weeks if judged.is_sound]


class Counted:
    """One side's counts in the weeks that are used."""

    def __init__(self, side: Side, weeks: list[Judged], segment: str | None, minutes: int | None) -> None:
        self.weeks, self.field = weeks, side.sound[0].field
        self.is_release = side.release is not None
        self._release, self._segment, self._minutes = side.release, segment, minutes
        self._groups = {judged.week: _groups(judged, minutes) for judged in weeks}
        self._parts = {judged.week: self._part(judged) for judged in weeks}
        self.figures = total(self._parts.values())

    def sample(self, figure: Figure) -> Sample:
        latest = self.weeks[-LONGEST_REFERENCE:]
        weekly = (habits.scatters(judged.figures, figure, self.field) for judged in latest)
        scatters = habits.by_segment({key: each for key, each in week.items() if self.holds(*key)} for week in weekly)
        shared = Counter[str]()
        for judged in latest:
            for load, rate, clinicians in habits.caseloads(judged.figures, figure, self.field):
                if load.also_other_release and self.holds(load.segment, load.release):
                    shared[load.segment] += rate.of * clinicians
        shares = {name: records / scatters[name].records for name, records in shared.items()}
        return Sample(self.table(figure, self.holds), scatters, shares)

    def table(self, figure: Figure, holds: Callable[[str, str], bool]) -> dict[str, dict[Week, Count]]:
        table: dict[str, dict[Week, Count]] = defaultdict(dict)
        for week, groups in self._groups.items():
            for group, (hits, records) in groups.get(figure, {}).items():
                if holds(*group):
                    so_far = table[group.segment].get(week, Count(0, 0))
                    table[group.segment][week] = Count(so_far.hits + hits, so_far.records + records)
        return dict(table)

    def as_one(self, figure: Figure) -> Table:
        rates = {week: rate_of(part, figure, self.field) for week, part in self._parts.items()}
        weeks = {week: Count(rate.count, rate.of) for week, rate in rates.items() if rate.of}
        return {NONE: weeks} if weeks else {}

    def releases(self) -> Counter[Group]:
        counts = (groups.get("corrected") or groups.get("line_changed", {}) for groups in self._groups.values())
        return add_up((group, round(count.records)) for each in counts for group, count in each.items())

    @property
    def uncompared(self) -> float:
        """The most that this side's share of uncompared records can be. They are not counted by release."""
        weeks = [judged.figures for judged in self.weeks]
        records = sum(
            (week.fields[self.field] if self.field else week).uncompared + week.out_of_order_changed for week in weeks
        )
        return records / self.figures.records

    def holds(self, segment: str, release: str) -> bool:
        return self._release in (None, release) and self._segment in (None, segment)

    def _part(self, judged: Judged) -> Figures:
        """This side's part of a week, with the changes that came soon enough."""
        week, minutes = judged.figures, self._minutes
        if self._release is None and self._segment is None and minutes is None:
            return week

        def own(cells: Counter[Cell]) -> Counter[Cell]:
            return Counter({cell: n for cell, n in cells.items() if self.holds(cell.segment, cell.release)})

        def summed(figure: Figure) -> int:
            counts = self._groups[judged.week].get(figure, {})
            return round(sum(count.hits for group, count in counts.items() if self.holds(*group)))

        cells = Cells(own(week.cells.records), own(week.cells.changed), own(week.cells.corrected))
        if self._segment is None:
            drafts = Counter({key: n for key, n in week.drafts.items() if self._release in (None, key.release)})
            corrections = Counter({key: n for key, n in week.corrections.items() if self._came_in_time(key)})
            records, corrected = drafts.total(), corrections.total()
        else:
            counts = self._groups[judged.week].get("corrected") or self._groups[judged.week].get("line_changed", {})
            records = round(sum(count.records for group, count in counts.items() if self.holds(*group)))
            drafts = add_up((Draft(cell.release, cell.rule), n) for cell, n in cells.records.items())
            corrections = add_up(
                (Correction(cell.release, cell.rule, NONE, 0), n) for cell, n in cells.corrected.items()
            )
            corrected = summed("corrected")
        changed = summed("line_changed")
        if not week.cells.records and self._segment is None and records == week.records:
            changed = round(week.line_changed * _share_in_time(week.corrections, minutes, None))
        part = Figures(records, corrected, max(changed, corrected), drafts=drafts, corrections=corrections, cells=cells)
        if self.field is not None:
            part.fields[self.field] = FieldFigures(
                records, changed, cell_changed=own(week.fields[self.field].cell_changed)
            )
        return part

    def _came_in_time(self, key: Correction) -> bool:
        return self._release in (None, key.release) and (self._minutes is None or key.within_minutes <= self._minutes)


def _groups(judged: Judged, minutes: int | None) -> dict[Figure, dict[Group, Count]]:
    """A week's counts by segment and release, in those figures for which it has them.

    Delays are kept by release alone, so an early comparison cuts every segment's changes in the same proportion.
    """
    week = judged.figures
    counts: dict[Figure, tuple[Counter[Group], Counter[Correction] | Counter[Delay]]]
    if week.cells.records:
        records = _by_group(week.cells.records)
        if judged.field is None:
            counts = {
                "corrected": (_by_group(week.cells.corrected), week.corrections),
                "line_changed": (_by_group(week.cells.changed), week.delays or week.corrections),
            }
        else:
            field = week.fields[judged.field]
            counts = {"line_changed": (_by_group(field.cell_changed), field.delays)}
    elif judged.field is None and len(week.segment_records) > 1 and len(week.releases) == 1:
        (release,) = week.releases
        records = Counter({Group(name, release): n for name, n in week.segment_records.items()})
        hits = Counter({Group(name, release): n for name, n in week.segment_corrected.items()})
        counts = {"corrected": (hits, week.corrections)}
    elif judged.field is None and len(week.segment_records) <= 1:
        segment = next(iter(week.segment_records), NONE)
        records = add_up((Group(segment, key.release), n) for key, n in week.drafts.items())
        hits = add_up((Group(segment, key.release), n) for key, n in week.corrections.items())
        counts = {"corrected": (hits, week.corrections)}
        if len(records) == 1:
            counts["line_changed"] = Counter(dict.fromkeys(records, week.line_changed)), week.corrections
    else:
        return {}
    found = {}
    for figure, (hits, delays) in counts.items():
        in_time = {name: _share_in_time(delays, minutes, name) for name in {group.release for group in records}}
        found[figure] = {group: Count(hits[group] * in_time[group.release], n) for group, n in records.items() if n}
    return found


def _share_in_time(delays: Counter[Correction] | Counter[Delay], minutes: int | None, release: str | None) -> float:
    if minutes is None:
        return 1
    own = [(key.within_minutes, n) for key, n in delays.items() if release in (None, key.release)]
    return sum(n for within, n in own if within <= minutes) / whole if (whole := sum(n for _, n in own)) else 1


def _by_group(cells: Counter[Cell]) -> Counter[Group]:
    return add_up((Group(cell.segment, cell.release), n) for cell, n in cells.items())


def add_up(counts: Iterable[tuple[Key, int]]) -> Counter[Key]:
    summed: Counter[Key] = Counter()
    for key, count in counts:
        summed[key] += count
    return summed
