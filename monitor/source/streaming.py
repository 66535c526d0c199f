"""Timelines from a running query, a few at a time."""

from bisect import bisect_right
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Protocol, TypeVar

import psycopg
from psycopg import postgres, pq
from psycopg.sql import SQL, Composable

from monitor.source.history_sql import LOT, Selection
from monitor.source.snapshot import Snapshot
from monitor.source.versions import AI, MICROSECOND, Authors, Instant, Rebuild, Timeline, cell_of, instant, timelines_of

MOST_RECORDS_AT_ONCE = 512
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


class Stream(Protocol):
    def __call__(self, connection: psycopg.Connection) -> Generator[Timeline, None, None]: ...


@dataclass(frozen=True)
class Queried:
    """The rows of sql/history.sql or sql/history_alike.sql."""

    statement: bytes
    largest_record: int
    """In bytes, roughly."""
    selection: Selection

    def __call__(self, connection: psycopg.Connection) -> Generator[Timeline, None, None]:
        """This loop runs once a record, so it stays flat and plain."""
        at_once = min(MOST_BYTES_AT_ONCE // (self.largest_record + 1) + 1, MOST_RECORDS_AT_ONCE)
        span = (self.selection.alike_within or timedelta()) // MICROSECOND
        bounds = [instant(bound) for bound in self.selection.bounds]
        # Records with nothing to compare, and whose exact times cannot matter: the earliest, the latest, how many.
        alike: dict[tuple[bytes, int], list[int]] = {}
        connection.execute(SETTINGS)
        with cursor_of_instants(connection) as cursor, closing(cursor.stream(self.statement, size=at_once)) as rows:  # type: ignore[type-var]
            for signature, times, sequences, record_id, lot, copies, *columns in rows:
                if any(columns):
                    for column in columns:
                        if not column or len(column) == 1:
                            columns = [each if each and each[1:] else (each or [None]) * len(times) for each in columns]
                            break
                    yield Timeline(_authors(signature), times, sequences, [*zip(*columns)], record_id, lot)  # noqa: B905
                elif copies:
                    yield from _copies(signature, times[0], times[1], copies)
                elif times[-1] - (first := times[0]) >= span or len({*times}) < len(times):
                    yield Timeline(_authors(signature), times, sequences, None, record_id, lot)
                elif seen := alike.get(key := (signature, bisect_right(bounds, first))):
                    if first > seen[1]:
                        seen[1] = first
                    elif first < seen[0]:
                        seen[0] = first
                    seen[2] += 1
                elif (authors := _authors(signature)).kinds.find(AI) > 0:  # Its week is not that of its first version.
                    yield Timeline(authors, times, sequences)
                else:
                    if len(alike) >= MOST_ALIKE_HELD:
                        yield from _drained(alike)
                    alike[key] = [first, first, 1]
        yield from _drained(alike)


@dataclass(frozen=True)
class Rebuilt:
    """The versions that a layout puts together, for the records that a subquery names."""

    rebuild: Rebuild
    record_ids: Composable
    until: datetime
    with_lots: bool = False
    with_every_text: bool = False

    def __call__(self, connection: psycopg.Connection) -> Generator[Timeline, None, None]:
        connection.execute(SETTINGS)
        drawing = SQL("SELECT record_id::text, {} FROM ({}) AS chosen").format(LOT, self.record_ids)
        lots: dict[str | None, float] = (
            dict(connection.execute(drawing, binary=True).fetchall()) if self.with_lots else {}
        )
        with closing(self.rebuild(connection, self.record_ids, self.with_every_text)) as versions:
            seen = (version for version in versions if version.time < self.until)
            for timeline in timelines_of(seen, self.with_every_text):
                timeline.lot = lots.get(timeline.record_id, 0)
                yield timeline


def cursor_of_instants(connection: psycopg.Connection) -> psycopg.Cursor:
    """A cursor that gives each time as an Instant."""
    cursor = connection.cursor(binary=True)
    as_whole_number = cursor.adapters.get_loader(postgres.types["int8"].oid, pq.Format.BINARY)
    assert as_whole_number
    cursor.adapters.register_loader("timestamptz", as_whole_number)
    return cursor


def fold_beside(snapshot: Snapshot, stream: Stream, fold: Callable[[Iterator[Timeline]], Result]) -> Result:
    """Fold a stream on a connection of its own, in the shared snapshot."""
    with snapshot.join() as connection, closing(stream(connection)) as timelines:
        return fold(timelines)


@lru_cache(maxsize=30_000)
def _authors(signature: bytes) -> Authors:
    """Reads what `history_sql._author` writes."""
    parts = signature.decode().split("\0")
    cells = map(_cell, parts[2::5], parts[3::5], parts[4::5])
    return Authors("".join(parts[::5]), tuple(name or None for name in parts[1::5]), tuple(cells))


_cell = lru_cache(maxsize=30_000)(cell_of)


def _drained(alike: dict[tuple[bytes, int], list[int]]) -> Iterator[Timeline]:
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
