"""Rows from a running query, a few at a time."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from typing import TypeVar

import psycopg
from psycopg import postgres, pq

from monitor.progress import Progress
from monitor.source.snapshot import Snapshot

Row = tuple[str, int, str | None, str | None, str | None, list[str | None] | None, str]
"""A plain tuple, for speed: step, time in microseconds, rule, release, segment, texts, id."""

MOST_ROWS_AT_ONCE = 128
MOST_BYTES_AT_ONCE = 4_000_000
ROWS_A_TICK = 20_000

Result = TypeVar("Result")


@dataclass(frozen=True)
class Stream:
    statement: bytes
    largest_version: int
    """In bytes, roughly. A row can hold two."""

    @contextmanager
    def rows(self, connection: psycopg.Connection) -> Iterator[Iterator[Row]]:
        at_once = min(MOST_BYTES_AT_ONCE // (2 * self.largest_version + 1) + 1, MOST_ROWS_AT_ONCE)
        # Compiling costs more than it saves here, and the default work_mem makes a sort take many passes.
        connection.execute("SET LOCAL jit = off; SET LOCAL work_mem = '64MB'")
        with connection.cursor(binary=True) as cursor:
            as_whole_number = cursor.adapters.get_loader(postgres.types["int8"].oid, pq.Format.BINARY)
            assert as_whole_number
            cursor.adapters.register_loader("timestamptz", as_whole_number)
            with closing(cursor.stream(self.statement, size=at_once)) as rows:  # type: ignore[type-var]
                yield rows

    def fold_beside(self, snapshot: Snapshot, fold: Callable[[Iterator[Row]], Result]) -> Result:
        """On a connection of its own."""
        with snapshot.join() as connection, self.rows(connection) as rows:
            return fold(rows)


def with_progress(rows: Iterator[Row], expected: float, show: Progress) -> Iterator[Row]:
    def batches() -> Iterator[Iterable[Row]]:
        for done, first in enumerate(rows):
            show(min(done * ROWS_A_TICK, expected), expected)
            yield from ([first], islice(rows, ROWS_A_TICK - 1))

    # Chained, so that no Python runs for each row.
    return chain.from_iterable(batches())
