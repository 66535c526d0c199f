"""The only ways into the clinic's database, each through the guard."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime

import psycopg

from monitor import config
from monitor.source.audit import Identity, identify, powers_to_write
from monitor.source.clock import database_time, standby_behind
from monitor.source.failures import ReadCancelledError
from monitor.source.guard import Proof, attempt_writes
from monitor.source.obstacles import named_tables
from monitor.source.reading import tables_read
from monitor.source.relation import Relation, of_history, of_query, operators_text
from monitor.source.remedies import read_only_role_sql, refusal
from monitor.source.session import begin, connect
from monitor.source.snapshot import Snapshot, export

__all__ = ["ReadCancelledError", "Snapshot", "Source", "open_catalogue", "open_source", "read_only_role_sql"]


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
    """Every commit up to this moment is visible. Earlier than `now` on a lagging standby; None if that is unknown."""

    def share(self) -> Snapshot | None:
        """None if a second connection might not see the same rows, or might not be had."""
        return export(self.connection, self.database) if self.relation.is_local else None


@contextmanager
def open_catalogue(database: config.Database) -> Iterator[psycopg.Connection]:
    """A read-only transaction for a role that has passed the audit."""
    with connect(database) as connection:
        begin(connection, database)
        _audit(connection, "")
        yield connection


@contextmanager
def open_source(database: config.Database, history: config.History, *, transcripts: bool = False) -> Iterator[Source]:
    """With `transcripts`, history.transcript_query goes through the same proof and becomes `Source.transcripts`."""
    with connect(database) as connection:
        begin(connection, database)
        identity = _audit(connection, operators_text(history))
        relation = of_history(connection, history)
        further = history.transcript_query if transcripts else None
        transcript_relation = of_query(connection, "transcript_query", further) if further else None
        proof = attempt_writes(connection, database, identity, tables_read(connection))

        lag = None
        if proof.standby:
            begin(connection, database)
            lag = standby_behind(connection)
        begin(connection, database)
        now = database_time(connection)  # As the first query, this takes the snapshot.
        current_until = now if lag is None else lag.last_commit and min(now, lag.last_commit.astimezone(UTC))
        yield Source(database, history, relation, transcript_relation, proof, connection, now, current_until)


def _audit(connection: psycopg.Connection, to_be_read: str) -> Identity:
    identity = identify(connection)
    if powers := powers_to_write(connection):
        raise refusal(identity, powers, named_tables(connection, to_be_read))
    return identity
