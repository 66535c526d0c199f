"""Timelines from a running query, in batches.

Each step of the work is done for a whole batch before the next begins. That takes a fifth less time than doing all the
steps for one record after another, since the processor stays with one piece of code.
"""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache, partial
from itertools import islice
from sys import intern
from typing import Any, Protocol, TypeVar

import psycopg
from psycopg import postgres, pq
from psycopg.sql import SQL, Composable, Composed

from monitor.source.history_sql import LOT
from monitor.source.snapshot import Snapshot
from monitor.source.versions import AI, Authors, Clinicians, Instant, Rebuild, Timeline, cell_of, timelines_of

MOST_RECORDS_AT_ONCE = 256
MOST_BYTES_AT_ONCE = 2_000_000
MOST_ALIKE_HELD = 40_000

# Compiling costs more than it saves here, and the default work_mem makes a sort take many passes.
# A work_mem that was set for the role stands.
SETTINGS = """
    SELECT set_config('jit', 'off', true), CASE WHEN source NOT IN ('user', 'database user', 'client')
                                                THEN set_config(name, greatest(setting::int, 65536)::text, true) END
    FROM pg_catalog.pg_settings WHERE name = 'work_mem'
"""

Result = TypeVar("Result")
Batches = Generator[list[Timeline], None, None]
Likeness = tuple[bytes, int]
"""The authors and the week of a record with nothing to compare."""


@dataclass
class _Alike:
    """Records with nothing to compare, held back so that each group of like ones is counted in one step."""

    seen: dict[Likeness, list[int]] = field(default_factory=dict)
    """The earliest first time, the latest, and how many records."""
    clinicians: dict[tuple[Likeness, bytes], int] = field(default_factory=partial(defaultdict, int))

    def drained(self) -> Iterator[Timeline]:
        clinicians = defaultdict(list)
        for (key, names), records in self.clinicians.items():
            clinicians[key].append((_clinicians(names)[0][0], records))
        for key, (earliest, latest, records) in self.seen.items():
            yield from _copies(_authors(key[0]), earliest, latest, records, clinicians[key])
        self.seen.clear()
        self.clinicians.clear()


class Stream(Protocol):
    def __call__(self, connection: psycopg.Connection) -> Batches: ...


@dataclass(frozen=True)
class Queried:
    """The rows of sql/history.sql or sql/history_alike.sql."""

    statement: bytes
    largest_record: int
    """In bytes, roughly."""
    bounds: list[Instant]
    alike_within: int
    """As in the selection, in microseconds."""

    def __call__(self, connection: psycopg.Connection) -> Batches:
        at_once = min(MOST_BYTES_AT_ONCE // (self.largest_record + 1) + 1, MOST_RECORDS_AT_ONCE)
        alike = _Alike()
        connection.execute(SETTINGS)
        with streamed(connection, self.statement, at_once) as rows:
            while batch := list(islice(rows, at_once)):
                yield self._timelines(batch, alike)
                if len(alike.seen) + len(alike.clinicians) >= MOST_ALIKE_HELD:
                    yield from _in_batches(alike.drained())
        yield from _in_batches(alike.drained())

    def _timelines(self, rows: list[Any], alike: _Alike) -> list[Timeline]:
        """This loop runs once a record, so it stays flat and plain."""
        timelines, span, bounds, seen = [], self.alike_within, self.bounds, alike.seen
        for signature, names, times, sequences, record_id, lot, copies, *columns in rows:
            texts = None
            if any(columns):
                for column in columns:
                    if not column or len(column) == 1:
                        columns = [each if each and each[1:] else (each or [None]) * len(times) for each in columns]
                        break
                texts = [*zip(*columns)]  # noqa: B905
            elif copies:
                timelines += _compressed(_authors(signature), names, times, copies)
                continue
            elif times[-1] - (first := times[0]) < span and len({*times}) == len(times):
                group = seen.get(key := (signature, bisect_right(bounds, first)))
                if not group and _authors(signature).kinds.find(AI) <= 0:  # Or its week is not its first version's.
                    group = seen[key] = [first, first, 0]
                if group:
                    if first > group[1]:
                        group[1] = first
                    elif first < group[0]:
                        group[0] = first
                    group[2] += 1
                    if names:
                        alike.clinicians[key, names] += 1
                    continue
            clinicians = _clinicians(names) if names else ()
            timelines.append(Timeline(_authors(signature), times, sequences, clinicians, texts, record_id, lot))
        return timelines


@dataclass(frozen=True)
class Rebuilt:
    """The versions that a layout puts together, for the records that a subquery names."""

    rebuild: Rebuild
    record_ids: Composable
    until: datetime
    with_lots: bool = False
    with_every_text: bool = False

    def __call__(self, connection: psycopg.Connection) -> Batches:
        connection.execute(SETTINGS)
        drawing = SQL("SELECT record_id::text, {} FROM ({}) AS chosen").format(LOT, self.record_ids)
        lots: dict[str | None, float] = (
            dict(connection.execute(drawing, binary=True).fetchall()) if self.with_lots else {}
        )
        with closing(self.rebuild(connection, self.record_ids, self.with_every_text)) as versions:
            seen = (version for version in versions if version.time < self.until)
            for batch in _in_batches(timelines_of(seen, self.with_every_text)):
                for timeline in batch:
                    timeline.lot = lots.get(timeline.record_id, 0)
                yield batch


@contextmanager
def streamed(
    connection: psycopg.Connection, statement: bytes | Composed, at_once: int = MOST_RECORDS_AT_ONCE
) -> Iterator[Iterator[Any]]:
    """The statement's rows, with each time as an Instant. Leaving the block cancels what is unread."""
    with connection.cursor(binary=True) as cursor:
        as_whole_number = cursor.adapters.get_loader(postgres.types["int8"].oid, pq.Format.BINARY)
        assert as_whole_number
        cursor.adapters.register_loader("timestamptz", as_whole_number)
        with closing(cursor.stream(statement, size=at_once)) as rows:  # type: ignore[type-var]
            yield rows


def fold_beside(snapshot: Snapshot, stream: Stream, fold: Callable[[Iterator[list[Timeline]]], Result]) -> Result:
    """Fold a stream on a connection of its own, in the shared snapshot."""
    with snapshot.join() as connection, closing(stream(connection)) as batches:
        return fold(batches)


@lru_cache(maxsize=30_000)
def _authors(signature: bytes) -> Authors:
    """Reads what `history_sql._author` writes."""
    parts = signature.decode().split("\0")
    return Authors("".join(parts[::4]), tuple(map(_cell, parts[1::4], parts[2::4], parts[3::4])))


_cell = lru_cache(maxsize=30_000)(cell_of)


@lru_cache(maxsize=30_000)
def _clinicians(names: bytes) -> Clinicians:
    """The tally keeps a clinician's name for every week, so equal names are made one object."""
    return ((tuple(map(intern, _split(names))), 1),)


def _split(names: bytes) -> list[str]:
    """Reads what `history_sql._ended` writes."""
    return names[:-1].decode().split("\0")


def _in_batches(timelines: Iterable[Timeline]) -> Batches:
    batch: list[Timeline] = []
    size = 0
    for timeline in timelines:
        batch.append(timeline)
        size += sum(len(text) for texts in timeline.texts or () for text in texts or () if text)
        if size >= MOST_BYTES_AT_ONCE or len(batch) >= MOST_RECORDS_AT_ONCE:
            yield batch
            batch, size = [], 0
    yield batch


def _compressed(authors: Authors, names: bytes | None, times: list[Instant], copies: int) -> list[Timeline]:
    """From a row of history_alike.sql, which has one name for each record, since one clinician made all its saves."""
    records, versions = Counter(_split(names) if names else ()), len(authors.kinds)
    clinicians = [((intern(name),) * versions, own) for name, own in records.items()]
    return _copies(authors, times[0], times[1], copies, clinicians)


def _copies(
    authors: Authors, earliest: Instant, latest: Instant, copies: int, clinicians: Clinicians
) -> list[Timeline]:
    """Two timelines for a group of like records: the earliest, and the latest, which counts for all the rest."""
    versions = len(authors.kinds)
    first = Timeline(authors, range(earliest, earliest + versions), None, clinicians)
    return [first, Timeline(authors, range(latest, latest + versions), copies=copies - 1)] if copies > 1 else [first]
