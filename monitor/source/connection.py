"""The only ways into the clinic's database, each through the guard."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime

import psycopg

from monitor import config
from monitor.source.audit import Audit, Identity, audit, identify
from monitor.source.clock import WrongClockError, database_time, refuse_wrong_clock, standby_behind
from monitor.source.failures import ReadCancelledError
from monitor.source.guard import Proof, attempt_writes
from monitor.source.queries import quoted
from monitor.source.read_access import named_tables
from monitor.source.reading import ReadTable, tables_read
from monitor.source.relation import Relation, of_history, of_query, operators_text
from monitor.source.remedies import refusal
from monitor.source.session import begin, connect
from monitor.source.snapshot import Snapshot, export
from monitor.source.watcher import Watcher, enlist, giving_way, restarting

__all__ = ["ReadCancelledError", "Source", "WrongClockError", "open_catalogue", "open_source", "restarting"]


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
    machine_now: datetime
    watcher: Watcher

    def check_clock(self) -> None:
        refuse_wrong_clock(self.now, self.machine_now)

    def share(self) -> Snapshot | None:
        """A snapshot for further connections. None if they might see other rows, or might not be available."""
        return export(self.connection, self.database, self.watcher.mark) if self.relation.is_local else None


@contextmanager
def open_catalogue(database: config.Database) -> Iterator[psycopg.Connection]:
    """A read-only transaction for a role that has passed the audit."""
    with _watched(database) as (connection, identity, _):
        _audit(connection, database, identity, "")
        yield connection


@contextmanager
def open_source(
    database: config.Database,
    history: config.History,
    *,
    fields: Sequence[config.WatchedField] = (),
    transcripts: bool = False,
) -> Iterator[Source]:
    """With `transcripts`, history.transcript_query goes through the same proof and becomes `Source.transcripts`."""
    with _watched(database) as (connection, identity, watcher):
        text = operators_text(history, fields)
        found = _audit(connection, database, identity, text)
        relation = of_history(connection, history, fields)
        further = history.transcript_query if transcripts else None
        transcript_relation = of_query(connection, "transcript_query", further) if further else None
        planned = tables_read(connection)
        if found.depends_on_history:
            found = _audit(connection, database, identity, text, planned)
        proof = replace(attempt_writes(connection, database, identity, planned), reviewed=found.reviewed)

        lag = None
        if proof.standby:
            begin(connection, database)
            lag = standby_behind(connection)
        machine_now = datetime.now(UTC)
        begin(connection, database)
        enlist(connection, watcher.mark)  # As the first query, this takes the snapshot.
        now = database_time(connection)
        yield Source(
            database,
            history,
            relation,
            transcript_relation,
            proof,
            connection,
            now,
            current_until=now if lag is None else lag.last_commit and min(now, lag.last_commit.astimezone(UTC)),
            machine_now=machine_now,
            watcher=watcher,
        )
        can_ask = connection.info.transaction_status == psycopg.pq.TransactionStatus.INTRANS
        if found.depends_on_history and can_ask and not set(read := tables_read(connection)) <= set(planned):
            # A function in the operator's SQL has read further tables. Nothing that was measured is kept.
            _audit(connection, database, identity, text, read)


@contextmanager
def _watched(database: config.Database) -> Iterator[tuple[psycopg.Connection, Identity, Watcher]]:
    with connect(database) as connection:
        begin(connection, database)
        identity = identify(connection)
        with giving_way(connection, database, identity) as watcher:
            yield connection, identity, watcher


def _audit(
    connection: psycopg.Connection,
    database: config.Database,
    identity: Identity,
    text: str,
    read: Sequence[ReadTable] | None = None,
) -> Audit:
    """Refuses a role that can write. The history is the tables `read`, or until they are known, those in `text`."""
    named = named_tables(connection, text)
    history: list[str] | None = [quoted(*table) for table in named]
    if read is not None:
        history = [table.name for table in read] or None  # A function hides its tables until it runs.
    found = audit(connection, database.reviewed, history)
    if found.powers:
        raise refusal(connection, identity, found, named, database.reviewed)
    return found
