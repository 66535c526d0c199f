"""Which parts of the note people rewrite, and how long after the draft they correct the line. From the sample."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import timedelta

from monitor.config import Config
from monitor.config.fields import WatchedField, clashes
from monitor.figures import Measurement, ranked
from monitor.measure.definition import Definition, Record
from monitor.measure.meter import Meter
from monitor.measure.sample import share_of
from monitor.notes import Section, UnreadableNoteError, section_key
from monitor.rates import Rate
from monitor.source.versions import MICROSECOND, instant, moment
from monitor.weeks import Week

WEEKS_STUDIED = 8
LATE_EDITS_WITHIN = 4
"""Times the horizon."""
LEAST_RECORDS_TO_DISCOVER = 3
MOST_DISCOVERED = 40
PEOPLES_OWN = 10
"""A part is people's own if they start it more than this many times as often as the AI does."""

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
    """The parts are the line, and the columns or the sections that the config lists, unless `names` are given.

    Text belongs to the innermost part that holds it. A part that only people write is not a rewrite, and is left out.
    """
    history, listed = meter.config.history, _parts_by_key(meter.config, names)
    parts = [LINE, *listed.values(), *([UNLISTED] if history.note else [])]
    study = Rewrites([each.week for each in sound], rewritten={part: Counter() for part in parts})
    horizon, reach = history.horizon // MICROSECOND, LATE_EDITS_WITHIN * history.horizon
    old_enough = instant((meter.seen_until or meter.clock) - reach)
    drafted, added = Counter[str](), Counter[str]()

    for week, record in _sampled(meter, sound, reach):
        times, changed = record.timeline.times, set[str]()
        with suppress(UnreadableNoteError):
            texts = _PartTexts(meter, record, listed)
            for place, change in record.changes:
                if times[place] - record.drafted_at < horizon:
                    changed |= {LINE} if change.line else set()
                    changed |= set() if change.line and change.line.alone else texts.changed_by(place)
            if listed and changed - {LINE}:
                in_draft = texts[record.roles.finished].keys()
                drafted.update(in_draft)
                added.update(changed - in_draft)
            study.sampled[week] += 1
            for part in changed & study.rewritten.keys():
                study.rewritten[part][week] += 1
            if record.corrections and record.drafted_at <= old_enough:
                study.late += Rate(times[record.corrections[0][0]] - record.drafted_at >= horizon, 1)
    for part in set(listed.values()):
        if added[part] > PEOPLES_OWN * drafted[part]:
            del study.rewritten[part]
    return study


def discover_headings(meter: Meter, sound: Sequence[Measurement]) -> list[str]:
    """Headings that several notes share, the commonest first. These are note text: for the terminal only."""
    history, seen = meter.config.history, Counter[str]()
    if not history.note:
        return list(history.rest)
    spellings: dict[str, str] = {}
    for _, record in _sampled(meter, sound, history.horizon):
        with suppress(UnreadableNoteError):
            places = {record.roles.finished, *(place for place, _ in record.changes[-1:])}
            names = [each.name for place in sorted(places) for each in meter.reader.sections(record.texts(place))]
            seen.update({spellings.setdefault(section_key(name), name) for name in names if name})
    return [name for name in ranked(seen)[:MOST_DISCOVERED] if seen[name] >= LEAST_RECORDS_TO_DISCOVER]


def fields_to_paste(config: Config, study: Rewrites) -> str:
    """The [[fields]] that would watch the parts which are not watched yet, the most rewritten first."""
    fields, watched, text = list(config.fields), {each.name for each in config.fields}, ""
    for part in study.parts:
        name = re.sub(r"[\W_]+", "_", part).strip("_").lower()
        if part in (LINE, UNLISTED) or part in watched or not name or not part.isprintable():
            continue
        key, value = ("labels", [part]) if config.history.note else ("column", part)
        proposed = WatchedField.model_validate({"name": name, key: value})
        if not any(clashes([*fields, proposed], config.history)):
            fields.append(proposed)
            text += f'[[fields]]\nname = "{name}"\n{key} = {json.dumps(value, ensure_ascii=False)}\n\n'
    return text.removesuffix("\n")


def _parts_by_key(config: Config, names: Sequence[str] | None) -> dict[str, str]:
    """A watched field goes by its own name, under any of its labels."""
    history = config.history
    parts = {section_key(name): name for name in names or history.rest or history.sections}
    parts |= {section_key(label): each.name for each in config.fields for label in each.labels}
    ignored = set(map(section_key, history.ignore))
    return {key: name for key, name in parts.items() if key not in ignored}


def _sampled(meter: Meter, sound: Sequence[Measurement], horizon: timedelta) -> Iterator[tuple[Week, Record]]:
    """The readable records in the samples of those weeks."""
    shares = {each.week: share_of(each.figures.records) for each in sound}
    run, zone = sound[0].week.through(sound[-1].week), meter.config.timezone
    bounds = meter.bounds_of(run)
    selection = replace(
        meter.select(bounds, horizon), shares=[shares.get(week, 0) for week in run], with_every_text=True
    )
    with meter.history.timelines(selection) as batches:
        for record in Definition(meter.config, every_change=True, horizon=horizon).follow_all(
            batches, bounds[0], bounds[-1]
        ):
            week = Week.at(moment(record.drafted_at), zone)
            if record.timeline.lot <= shares.get(week, -1) and not record.uncompared:
                yield week, record


class _PartTexts(dict[int, dict[str, list[str]]]):
    """For each version of a record, read when first asked for: the text of each part."""

    def __init__(self, meter: Meter, record: Record, listed: Mapping[str, str]) -> None:
        self._reader, self._record, self._listed = meter.reader, record, listed

    def __missing__(self, place: int) -> dict[str, list[str]]:
        self[place] = _by_innermost_part(self._reader.sections(self._record.texts(place)), self._listed)
        return self[place]

    def changed_by(self, save: int) -> set[str]:
        """The parts that a save changed. It must be known to have changed something besides the line."""
        old, new = (self[save - 1], self[save]) if self._listed else ({}, {})
        return {part for part in old.keys() | new.keys() if old.get(part) != new.get(part)} or {UNLISTED}


def _by_innermost_part(sections: Iterable[Section], listed: Mapping[str, str]) -> dict[str, list[str]]:
    texts = defaultdict[str, list[str]](list)
    within: list[tuple[int, str]] = []
    for section in sections:
        while within and within[-1][0] >= section.level:
            within.pop()
        if part := listed.get(section_key(section.name)):
            within.append((section.level, part))
        if section.text:
            texts[within[-1][1] if within else UNLISTED] += [section.text] if part else [section.name, section.text]
    return dict(texts)
