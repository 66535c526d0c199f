"""Which parts of the note people rewrite, and how long after the draft they correct the line. From the sample."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from monitor.figures import Measurement, ranked
from monitor.measure.meter import Meter
from monitor.measure.sample import follow_sample
from monitor.measure.weekly import bounds_of
from monitor.notes import Note, UnreadableNoteError, Version, section_key
from monitor.rates import Rate
from monitor.source.history import MICROSECOND, microseconds
from monitor.weeks import Week

WEEKS_STUDIED = 8
LATE_EDITS_WITHIN = 4
"""Times the horizon."""
LEAST_RECORDS_TO_DISCOVER = 3
MOST_DISCOVERED = 40

LINE, UNLISTED = "\0line", "\0unlisted"
"""Stand for the monitored line, and for the text under no listed heading. No section can have these names."""


@dataclass
class Rewrites:
    weeks: list[Week]
    sampled: Counter[Week] = field(default_factory=Counter)
    rewritten: dict[str, Counter[Week]] = field(default_factory=dict)
    late: Rate = field(default_factory=Rate)
    """Of the corrections to drafts that are old enough to tell, those that came after the horizon."""

    def rate(self, part: str, weeks: Iterable[Week]) -> Rate:
        return sum((Rate(self.rewritten[part][week], self.sampled[week]) for week in weeks), Rate())

    @property
    def parts(self) -> list[str]:
        """The most rewritten first."""
        return ranked(Counter({part: weeks.total() for part, weeks in self.rewritten.items()}))


def study_rewrites(meter: Meter, sound: Sequence[Measurement], names: Sequence[str] | None = None) -> Rewrites:
    """The parts are the line, and the columns or the sections that the config lists, unless `names` are given."""
    history = meter.config.history
    ignored = set(map(section_key, history.ignore))
    listed = [name for name in names or history.rest or history.sections if section_key(name) not in ignored]
    parts = [LINE, *listed, *([UNLISTED] if history.note else [])]
    run, sizes = _run_and_sizes(sound)
    study = Rewrites([each.week for each in sound], rewritten={part: Counter() for part in parts})
    horizon, reach = history.horizon // MICROSECOND, LATE_EDITS_WITHIN * history.horizon
    old_enough = microseconds((meter.seen_until or meter.clock) - reach)

    def compare(before: Version, after: Version) -> tuple[set[str], bool]:
        old, new = meter.reader.read(before), meter.reader.read(after)
        changed = {LINE} if old.line != new.line else set()
        if old.rest == new.rest:
            return changed, bool(changed)
        return changed | _rewritten_sections(old, new, listed, whole_note=bool(history.note)), False

    records = follow_sample(meter, bounds_of(meter, run), sizes, reach, compare, with_every_change=True)
    for place, ((_, drafted_at, *_), _, changes, unreadable) in records:
        if unreadable:
            continue
        study.sampled[run[place]] += 1
        for part in {part for time, (changed, _) in changes if time - drafted_at < horizon for part in changed}:
            study.rewritten[part][run[place]] += 1
        corrections = [time for time, (_, line_alone) in changes if line_alone]
        if corrections and drafted_at <= old_enough:
            study.late += Rate(corrections[0] - drafted_at >= horizon, 1)
    return study


def discover_headings(meter: Meter, sound: Sequence[Measurement]) -> list[str]:
    """Headings that several notes share, the commonest first. These are note text: for the terminal only."""
    run, sizes = _run_and_sizes(sound)
    history, seen = meter.config.history, Counter[str]()
    if not history.note:
        return list(history.rest)
    spellings: dict[str, str] = {}

    def headings(version: Version) -> set[str]:
        with suppress(UnreadableNoteError):
            names = (section.name for section in meter.reader.read(version).sections if section.name)
            return {spellings.setdefault(section_key(name), name) for name in names}
        return set()

    saved = follow_sample(meter, bounds_of(meter, run), sizes, history.horizon, lambda _, after: headings(after))
    for _, ((*_, texts, _), _, changes, _) in saved:
        seen.update(headings(tuple(texts or ())).union(*(names for _, names in changes)))
    return [name for name in ranked(seen)[:MOST_DISCOVERED] if seen[name] >= LEAST_RECORDS_TO_DISCOVER]


def _run_and_sizes(sound: Sequence[Measurement]) -> tuple[list[Week], list[int]]:
    """A week that is not sound gets the size 0, and so no sample."""
    sizes = {each.week: each.figures.records for each in sound}
    run = sound[0].week.through(sound[-1].week)
    return run, [sizes.get(week, 0) for week in run]


def _rewritten_sections(old: Note, new: Note, listed: Sequence[str], whole_note: bool) -> set[str]:
    changed = {name for name in listed if old.section(name) != new.section(name)}
    if whole_note and (not changed or _unlisted(old, listed) != _unlisted(new, listed)):
        changed.add(UNLISTED)
    return changed


def _unlisted(note: Note, listed: Sequence[str]) -> list[str]:
    keys = set(map(section_key, listed))
    texts, listed_level = [], None
    for section in note.sections:
        if listed_level is None or section.level <= listed_level:
            listed_level = section.level if section_key(section.name) in keys else None
            if listed_level is None and section.text:
                texts.append(section.text)
    return texts
