"""Whole versions, put together from a log of earlier states or of differences, one record at a time."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC
from functools import partial
from itertools import groupby, repeat
from operator import itemgetter
from typing import Any

import psycopg
from psycopg.sql import Composable, Composed

from monitor.config.layouts import Layout, Shape
from monitor.source.layouts.payloads import decode, speller
from monitor.source.queries import query
from monitor.source.versions import Version

Entry = tuple[Any, ...]
"""A row of sql/layout_entries.sql."""
HAS_PAIRS, PAYLOAD, LIVE_ROW = range(6, 9)
FIRST_TEXT = 4
ENTRIES_AT_ONCE = 64

Keys = Sequence[str]
State = dict[str, Any]


@dataclass(frozen=True)
class Attribute:
    """A value that lies in the payload: its key, and its type in the live table.

    Its place is among the clinician, the rule, the release, the segment and the texts, in that order.
    """

    place: int
    key: str
    type: str | None


@dataclass(frozen=True)
class Rebuilder:
    layout: Layout
    parts: dict[str, Composable]
    """All of sql/layout_entries.sql but `record_ids`."""
    attributes: tuple[Attribute, ...]

    def statement(self, record_ids: Composable) -> Composed:
        return query("layout_entries", record_ids=record_ids, **self.parts)

    def __call__(
        self, connection: psycopg.Connection, record_ids: Composable, with_every_text: bool = True
    ) -> Generator[Version, None, None]:
        """Without every text, a record whose texts no later entry mentions may come with None for each of them."""
        may_skip = not with_every_text and all(each.place >= FIRST_TEXT for each in self.attributes)
        from_differences = partial(self._from_differences, may_skip=may_skip)
        states = self._from_next_entry if self.layout.shape is Shape.BEFORE else from_differences
        spelt = [(each.place, each.key, speller(each.type)) for each in self.attributes]
        keys = tuple(dict.fromkeys(each.key for each in self.attributes))
        rows = connection.cursor(binary=True).stream(self.statement(record_ids), size=ENTRIES_AT_ONCE)
        with closing(rows):  # type: ignore[type-var]
            for _, entries in groupby(rows, itemgetter(0)):
                for entry, state in states(entries, keys) if keys else zip(entries, repeat({})):
                    record_id, time, is_ai, is_system, sequence, is_version, _, _, _, *values = entry
                    if not is_version:
                        continue
                    if state:
                        for place, key, spell in spelt:
                            values[place] = spell(state.get(key))
                    clinician, rule, release, segment, *others = values
                    time, texts = time.astimezone(UTC), None if state is None else tuple(others)
                    yield Version(record_id, time, is_ai, is_system, clinician, rule, release, segment, texts, sequence)

    def _from_next_entry(self, entries: Iterator[Entry], keys: Keys) -> Iterator[tuple[Entry, State | None]]:
        """An entry holds the state before its change. So its result is in the next entry, or else in the live row."""
        entry = next(entries)
        for following in entries:
            yield entry, _mapping(following[PAYLOAD], keys)
            entry = following
        live = entry[LIVE_ROW]
        yield entry, live and {each.key: value for each, value in zip(self.attributes, live, strict=True)}

    def _from_differences(
        self, entries: Iterator[Entry], keys: Keys, may_skip: bool
    ) -> Iterator[tuple[Entry, State | None]]:
        """Applies each entry's changes in turn. Until a key first changes, it holds the old value of that change."""
        # A signing mentions none of the keys, and need not be decoded. JSON may have escaped a key beyond ASCII.
        mentions = [
            (entry, entry[PAYLOAD] and [key for key in keys if key in entry[PAYLOAD] or not key.isascii()])
            for entry in entries
        ]
        if may_skip and not any(mentioned for _, mentioned in mentions[1:]):
            mentions[0] = mentions[0][0], []
        null = self.layout.null
        state: State = {}
        steps: list[tuple[Entry, State | None]] = []
        for entry, mentioned in mentions:
            changes = _mapping(entry[PAYLOAD], mentioned) if mentioned else {}
            new: State | None = None
            if changes is not None:
                new = {}
                for key in mentioned or ():
                    if key in changes:
                        change = changes[key]
                        old, value = change if entry[HAS_PAIRS] and is_pair(change) else (None, change)
                        state.setdefault(key, None if old == null else old)
                        new[key] = None if value == null else value
            steps.append((entry, new))
        is_known = True
        for entry, new in steps:
            is_known = is_known and new is not None
            state.update(new or ())
            yield entry, state if is_known else None


def _mapping(payload: str | None, keys: Keys) -> State | None:
    value = decode(payload, keys)
    return value if isinstance(value, dict) else {} if value == [] else None  # PHP writes no values as [].


def is_pair(value: Any) -> bool:
    return isinstance(value, list) and len(value) == 2
