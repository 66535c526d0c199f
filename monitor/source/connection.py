"""The only ways into the clinic's database, each through the guard."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime

import psycopg
from psycopg import sql

from monitor import config
from monitor.source.audit import audit, identify, read_only_role_sql
from monitor.source.failures import ReadCancelledError
from monitor.source.guard import Proof, Table, attempt_writes, tables_read
from monitor.source.queries import query
from monitor.source.reading import read_nothing, trying
from monitor.source.relation import Relation, of_history, of_query
from monitor.source.session import begin, connect, rows

__all__ = ["ReadCancelledError", "Snapshot", "Source", "open_catalogue", "open_source", "read_only_role_sql"]


@dataclass(frozen=True)
class Snapshot:
    """A source's view of the data, for another process. It holds while the source is open."""

    database: config.Database
    name: str

    @contextmanager
    def join(self) -> Iterator[psycopg.Connection]:
        with connect(self.database) as connection:
            begin(connection, self.database)
            connection.execute(sql.SQL("SET TRANSACTION SNAPSHOT {}").format(self.name))
            yield connection


@dataclass(frozen=True)
class Source:
    """A history that may be read: `connection` is inside one read-only, repeatable-read transaction."""

    database: config.Database
    history: config.History
    relation: Relation
    transcripts: Relation | None
    proof: Proof
    connection: psycopg.Connection
    now: datetime
    current_until: datetime | None
    is_local: bool

    def share(self) -> Snapshot | None:
        """None if a second connection might not see the same rows."""
        if not self.is_local:
            return None
        ((name,),) = self.connection.execute("SELECT pg_export_snapshot()")
        return Snapshot(self.database, name)


@contextmanager
def open_catalogue(database: config.Database) -> Iterator[psycopg.Connection]:
    """A read-only transaction for a role that has passed the audit."""
    with connect(database) as connection:
        begin(connection, database)
        audit(connection, identify(connection))
        yield connection


@contextmanager
def open_source(database: config.Database, history: config.History, *, transcripts: bool = False) -> Iterator[Source]:
    """With `transcripts`, history.transcript_query goes through the same proof and becomes `Source.transcripts`."""
    with connect(database) as connection:
        begin(connection, database)
        identity = identify(connection)
        audit(connection, identity)
        relation, _ = of_history(connection, history)
        read = tables_read(connection)
        relation = replace(relation, tables=_base_tables(read))
        further = None
        if transcripts and history.transcript_query:
            further = of_query(connection, "transcript_query", history.transcript_query)
            with trying(connection, "transcript_query", history.transcript_query):
                read_nothing(connection, further.select([sql.SQL("*")]))
            read = tables_read(connection)
        proof = attempt_writes(connection, database, identity, read)
        begin(connection, database)
        (clock,) = rows(connection, query("clock"))
        now = clock.now.astimezone(UTC)
        current = not clock.standby or (clock.receiving and clock.replayed >= clock.received)
        is_local = all(table.kind != "f" for table in read)
        yield Source(
            database,
            history,
            relation,
            further,
            proof,
            connection,
            now,
            now if current else clock.replay_time,
            is_local,
        )


def _base_tables(read: list[Table]) -> tuple[str, ...]:
    return tuple(table.name for table in read if table.kind != "v")
