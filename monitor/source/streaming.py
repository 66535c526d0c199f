"""Timelines from a running query, in batches.

Each step of the work is done for a whole batch before the next begins. That takes a fifth less time than doing all the
steps for one record after another, since the processor stays with one piece of code.
"""

from bisect import bisect_right
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from itertools import islice
from typing import Any, Protocol, TypeVar

import psycopg
from psycopg import postgres, pq
from psycopg.sql import SQL, Composable

from monitor.source.history_sql import LOT
from monitor.source.snapshot import Snapshot
from monitor.source.versions import AI, Authors, Instant, Rebuild, Timeline, cell_of, timelines_of

MOST_RECORDS_AT_ONCE = 256
MOST_BYTES_AT_ONCE = 2_000_000
MOST_ALIKE_HELD = 30_000

# Compiling costs more than it saves here, and the default work_mem makes a sort take many passes.
# A work_mem that was set for the role stands.
SETTINGS = """
    SELECT set_config('jit', 'off', true), CASE WHEN source NOT IN ('user', 'database user', 'client')
                                                THEN set_config(name, greatest(setting::int, 65536)::text, true) END
    FROM pg_catalog.pg_settings WHERE name = 'work_mem'
"""

Result = TypeVar("Result")
Batches = Generator[list[Timeline], None, None]
Alike = dict[tuple[bytes, int], list[int]]
"""Records with nothing to compare, by their authors and week: the earliest first time, the latest, and how many."""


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
        alike: Alike = {}
        connection.execute(SETTINGS)
        with cursor_of_instants(connection) as cursor, closing(cursor.stream(self.statement, size=at_once)) as rows:  # type: ignore[type-var]
            while batch := list(islice(rows, at_once)):
                yield self._timelines(batch, alike)
                if len(alike) >= MOST_ALIKE_HELD:
                    yield from _in_batches(_drained(alike))
        yield from _in_batches(_drained(alike))

    def _timelines(self, rows: list[Any], alike: Alike) -> list[Timeline]:
        """This loop runs once a record, so it stays flat and plain."""
        timelines, span, bounds = [], self.alike_within, self.bounds
        for signature, times, sequences, record_id, lot, copies, *columns in rows:
            if any(columns):
                for column in columns:
                    if not column or len(column) == 1:
                        columns = [each if each and each[1:] else (each or [None]) * len(times) for each in columns]
                        break
                timelines.append(Timeline(_authors(signature), times, sequences, [*zip(*columns)], record_id, lot))  # noqa: B905
            elif copies:
                timelines += _copies(signature, times[0], times[1], copies)
            elif times[-1] - (first := times[0]) >= span or len({*times}) < len(times):
                timelines.append(Timeline(_authors(signature), times, sequences, None, record_id, lot))
            elif seen := alike.get(key := (signature, bisect_right(bounds, first))):
                if first > seen[1]:
                    seen[1] = first
                elif first < seen[0]:
                    seen[0] = first
                seen[2] += 1
            elif (authors := _authors(signature)).kinds.find(AI) > 0:  # Its week is not that of its first version.
                timelines.append(Timeline(authors, times, sequences))
            else:
                alike[key] = [first, first, 1]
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


def cursor_of_instants(connection: psycopg.Connection) -> psycopg.Cursor:
    """A cursor that gives each time as an Instant."""
    cursor = connection.cursor(binary=True)
    as_whole_number = cursor.adapters.get_loader(postgres.types["int8"].oid, pq.Format.BINARY)
    assert as_whole_number
    cursor.adapters.register_loader("timestamptz", as_whole_number)
    return cursor


def fold_beside(snapshot: Snapshot, stream: Stream, fold: Callable[[Iterator[list[Timeline]]], Result]) -> Result:
    """Fold a stream on a connection of its own, in the shared snapshot."""
    with snapshot.join() as connection, closing(stream(connection)) as batches:
        return fold(batches)


@lru_cache(maxsize=30_000)
def _authors(signature: bytes) -> Authors:
    """Reads what `history_sql._author` writes."""
    parts = signature.decode().split("\0")
    cells = map(_cell, parts[2::5], parts[3::5], parts[4::5])
    return Authors("".join(parts[::5]), tuple(name or None for name in parts[1::5]), tuple(cells))


_cell = lru_cache(maxsize=30_000)(cell_of)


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


def _drained(alike: Alike) -> Iterator[Timeline]:
    for (signature, _), seen in alike.items():
        yield from _copies(signature, *seen)
    alike.clear()


def _copies(signature: bytes, earliest: Instant, latest: Instant, copies: int) -> list[Timeline]:
    """Two timelines for a group of like records: the earliest, and the latest, which counts for all the rest."""
    authors = _authors(signature)
    return [
        Timeline(authors, range(first, first + len(authors.kinds)), copies=count)
        for first, count in ((earliest, 1), (latest, copies - 1))
        if count
    ]
