"""Letting further connections see exactly the rows that the first one sees."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime

import psycopg
from psycopg import sql

from monitor import config
from monitor.errors import DatabaseError
from monitor.source.failures import ReadCancelledError
from monitor.source.queries import query
from monitor.source.session import begin, connect, rows
from monitor.source.watcher import enlist

LEAST_IDLE_SECONDS = 600


@dataclass(frozen=True)
class Snapshot:
    """A source's view of the data, for another process. It holds while the source is open."""

    database: config.Database
    name: str
    server_started: datetime
    mark: int
    """The advisory lock by which the watcher knows our transactions."""

    @contextmanager
    def join(self) -> Iterator[psycopg.Connection]:
        gone = ReadCancelledError(
            "A second connection could not share the first one's snapshot: that has ended, or is on another server.",
            "Run again. If the URL leads to several servers, set database.connections = 1.",
        )
        with connect(self.database) as connection:
            begin(connection, self.database)
            try:
                connection.execute(sql.SQL("SET TRANSACTION SNAPSHOT {}").format(self.name))
            except (psycopg.DataError, psycopg.errors.UndefinedObject, psycopg.errors.ObjectNotInPrerequisiteState):
                raise gone from None
            # Behind a load balancer, another server may have a snapshot of the same name.
            ((is_same_server,),) = connection.execute("SELECT pg_postmaster_start_time() = %s", [self.server_started])
            if not is_same_server:
                raise gone
            enlist(connection, self.mark)
            yield connection


def export(connection: psycopg.Connection, database: config.Database, mark: int) -> Snapshot | None:
    (shared,) = rows(connection, query("sharing"))
    # A pooler makes up a process id. With its pool used up, it would keep a second connection waiting for the first.
    pooled = shared.backend != connection.info.backend_pid
    # Room for the watcher, for the trial below, which takes a moment to end, and for the readers.
    cramped = shared.connection_limit is not None and shared.connection_limit < database.connections + 2
    # The first connection idles once its own part is read.
    if pooled or cramped or shared.idle_seconds < LEAST_IDLE_SECONDS:
        return None
    snapshot = Snapshot(database, shared.snapshot, shared.server_started, mark)
    try:
        with snapshot.join():
            return snapshot
    except DatabaseError:
        return None
