"""Trying the operator's SQL without reading a row, and saying why it fails."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import psycopg
from psycopg import sql

from monitor.errors import InputError, RoleRefusedError
from monitor.source.audit import as_administrator
from monitor.source.queries import query
from monitor.source.session import rows

# Syntax, names and types; a literal that does not parse; a data-modifying WITH; a missing schema; FOR UPDATE.
MISTAKES = ("42", "22", "0A", "3F", "25006")


@contextmanager
def trying(connection: psycopg.Connection, key: str, text: str) -> Iterator[None]:
    """Blame a failure on the config's `key`, or on the role. `text` is the operator's SQL that is being tried."""
    connection.execute("SAVEPOINT trying")
    try:
        yield
    except psycopg.Error as error:
        if not (error.sqlstate or "").startswith(MISTAKES):
            raise
        connection.execute("ROLLBACK TO trying")
        if error.sqlstate in ("42501", "42P01"):
            refuse_obstacles(connection, text)
        if error.sqlstate == "42501":
            raise _refusal_of_something_else(connection, error) from None
        raise _mistake(key, error) from None
    connection.execute("RELEASE trying")


def describe(connection: psycopg.Connection, select: sql.Composable) -> list[tuple[str, str]]:
    """Each column's name and base type. Parsing alone finds them, and needs no privilege on the columns."""
    client = connection.pgconn
    result = client.prepare(b"", select.as_bytes(connection))
    if result.status == psycopg.pq.ExecStatus.COMMAND_OK:
        result = client.describe_prepared(b"")
    if result.status != psycopg.pq.ExecStatus.COMMAND_OK:
        raise psycopg.errors.error_from_result(result)
    columns = [((result.fname(at) or b"").decode(), result.ftype(at)) for at in range(result.nfields)]
    lookup = "SELECT oid, typname::text FROM pg_catalog.pg_type WHERE oid = ANY (%s::oid[])"
    types = dict(connection.execute(lookup, [[oid for _, oid in columns]]).fetchall())
    return [(name, types[oid]) for name, oid in columns]


def read_nothing(connection: psycopg.Connection, select: sql.Composable) -> None:
    """Meet every check of privilege that `select` would."""
    # Binary results need the extended protocol, which refuses a second statement.
    connection.execute(sql.SQL("{} LIMIT 0").format(select), binary=True)


def refuse_obstacles(connection: psycopg.Connection, text: str) -> None:
    """Refuse the role if the catalogue shows what keeps it from the tables that `text` names."""
    words = {word.lower() for word in re.findall(r"[\w$]+", text)}
    words |= {name.replace('""', '"').lower() for name in re.findall(r'"((?:[^"]|"")+)"', text)}
    found: dict[str, str] = {}
    for table in rows(connection, query("obstacles", words=sorted(words))):
        name, reader = table.spelling, table.reader
        if table.lacks_usage:
            found[f"{reader} lacks USAGE on schema {table.schema}"] = (
                f"GRANT USAGE ON SCHEMA {table.schema} TO {reader};"
            )
        if table.lacks_select and table.unreadable:
            found[f"{reader} lacks SELECT on {name}"] = f"GRANT SELECT ON {name} TO {reader};"
        if table.filtered:
            found[f"row-level security on {name} can hide rows from {reader}"] = f"ALTER ROLE {reader} BYPASSRLS;"
    if found:
        raise RoleRefusedError(
            "The role cannot read all of the history:" + "".join(f"\n  - {obstacle}" for obstacle in found),
            as_administrator(dict.fromkeys(found.values())),
        )


def _refusal_of_something_else(connection: psycopg.Connection, error: psycopg.Error) -> RoleRefusedError:
    return RoleRefusedError(f"The role cannot read the history: {error.diag.message_primary} (SQLSTATE 42501).", "")


def _mistake(key: str, error: psycopg.Error) -> InputError:
    # No row has been read, so the server can quote only the operator's SQL. A function that the planner calls
    # early is the exception, and it leaves a context.
    said = type(error).__name__ if error.diag.context else error.diag.message_primary
    hint = "" if error.diag.context else error.diag.message_hint
    return InputError(f"history.{key}: {said} (SQLSTATE {error.sqlstate}).", hint or "Try it in psql, and correct it.")
