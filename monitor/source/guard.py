"""The guard's second stage: a write to each table that will be read is attempted, and must be refused."""

from collections.abc import Sequence
from dataclasses import dataclass

import psycopg
from psycopg import sql

from monitor import config
from monitor.errors import RoleRefusedError
from monitor.source.audit import Identity, as_administrator
from monitor.source.queries import query
from monitor.source.session import begin, rows

DENIED = "42501"
NOT_ON_A_STANDBY = "0A000"
NOT_UPDATABLE = "55000"
WRONG_KIND = "42809"
# By relkind: what a view or a materialized view may answer before privileges are looked at.
OTHER_REFUSALS = {"v": (NOT_UPDATABLE, "0A000"), "m": (WRONG_KIND,), "f": (NOT_UPDATABLE, "0A000")}


@dataclass(frozen=True)
class Proof:
    """What the guard saw: `role` tried to write to `tables`, and was refused with `sqlstate`."""

    role: str
    database: str
    tables: tuple[str, ...]
    sqlstate: str
    standby: bool


@dataclass(frozen=True)
class Table:
    """A row of sql/tables_read.sql."""

    name: str
    kind: str
    is_part: bool


def tables_read(connection: psycopg.Connection) -> list[Table]:
    """What the statements of this transaction have been planned over."""
    return [Table(*row) for row in rows(connection, query("tables_read"))]


def attempt_writes(
    connection: psycopg.Connection, database: config.Database, identity: Identity, read: Sequence[Table]
) -> Proof:
    """Ends the connection's transaction. Partitions are tried through their parent; the audit has seen each one."""
    # A history that comes out of a function names no table, so the one that every database has stands in.
    tables = [table for table in read if not table.is_part] or [Table("pg_catalog.pg_class", "r", is_part=False)]
    begin(connection, database)
    # EXPLAIN checks privileges but executes nothing, so a write that is allowed is found before it can fire a trigger.
    answers = {
        _refusal(connection, identity, table, privilege, statement)
        for table in tables
        for privilege, statement in (
            ("INSERT", "EXPLAIN INSERT INTO {} SELECT WHERE false"),
            ("DELETE", "EXPLAIN DELETE FROM {} WHERE false"),
        )
    }
    try:
        begin(connection, database, read_only=False)
    except psycopg.errors.FeatureNotSupported:
        standby = True
    else:
        standby = False
        answers = {_refusal(connection, identity, table, "DELETE", "DELETE FROM {} WHERE false") for table in tables}
    connection.rollback()
    sqlstate = DENIED if DENIED in answers else min(answers)
    return Proof(identity.name, identity.database, tuple(table.name for table in tables), sqlstate, standby)


def _refusal(connection: psycopg.Connection, identity: Identity, table: Table, privilege: str, statement: str) -> str:
    """The SQLSTATE that refuses the statement. Any other failure proves nothing, and is raised."""
    try:
        with connection.transaction(force_rollback=True):
            # Row security would otherwise answer 42501 too, for the wrong reason.
            connection.execute("SET LOCAL row_security = on")
            connection.execute(sql.SQL(statement).format(sql.SQL(table.name)))
    except psycopg.Error as error:
        if error.sqlstate and error.sqlstate in (DENIED, *OTHER_REFUSALS.get(table.kind, ())):
            return error.sqlstate
        raise
    raise RoleRefusedError(
        f"The role {identity.role} was allowed {privilege} on {table.name}, so no history was read.",
        as_administrator([f"REVOKE {privilege} ON {table.name} FROM {identity.reader}, PUBLIC;"]),
    )
