"""Why a role may not read what the operator's SQL names. The server decides that; this only words it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import psycopg

from monitor.errors import RoleRefusedError
from monitor.source.queries import NAME, query, quoted
from monitor.source.remedies import TableName, as_administrator
from monitor.source.session import rows

GRANTS = {"function": "EXECUTE ON FUNCTION", "schema": "USAGE ON SCHEMA", "table": "SELECT ON", "view": "SELECT ON"}


@dataclass(frozen=True)
class TableAccess:
    """A row of sql/read_access.sql: a table, and the role whose rights it is read with."""

    name: str
    schema: str
    spelling: str
    reader: str
    through_view: bool
    lacks_usage: bool
    partly_readable: bool
    unreadable: list[str]
    filtered: bool
    owners: list[str]


def named_tables(connection: psycopg.Connection, text: str) -> list[TableName]:
    """The tables that follow FROM or JOIN in `text`."""
    found: list[TableName] = []
    for spelling in _after_from(text):
        with suppress(psycopg.ProgrammingError, psycopg.NotSupportedError), connection.transaction():
            found += rows(connection, query("table", table=spelling))
    return list(dict.fromkeys(found))


def refuse_hidden_schema(connection: psycopg.Connection, text: str) -> None:
    """A table seems not to exist when its schema is on the search path, but the role may not use it."""
    if hidden := [table for table in _access(connection, text, "") if table.lacks_usage]:
        raise _refusal(connection, dict(map(_usage, hidden)), hidden)


def denial(connection: psycopg.Connection, text: str, error: psycopg.Error) -> RoleRefusedError:
    """Explain the 42501 that `text` met."""
    said = error.diag.message_primary or ""
    by_policy = error.diag.source_function == "check_enable_rls"
    tables = _access(connection, text, said)
    denied = set() if by_policy else _words(said)
    obstacles = dict(obstacle for table in tables for obstacle in _obstacles(table, _words(text), denied))
    owners = {table.reader for table in tables if table.filtered and table.through_view}
    if not obstacles:
        # The obstacle is a function, or lies inside one.
        ((reader,),) = connection.execute("SELECT quote_ident(current_user)")
        if by_policy:
            obstacles[f"row-level security can hide rows from {reader}"] = f"ALTER ROLE {reader} BYPASSRLS;"
        elif (what := re.fullmatch(r"permission denied for (\w+) (.+)", said)) and what[1] in GRANTS:
            obstacles[said] = f"GRANT {GRANTS[what[1]]} {quoted(what[2])} TO {reader};"
        else:
            raise error
    caution = "".join(
        f"{owner} owns a view on the way, so everyone who uses that role or its views would see every row; "
        "to avoid that, read the tables with history.query instead. "
        for owner in sorted(owners)
    )
    if any(table.filtered and not table.through_view for table in tables):
        caution += "If the server lets nobody grant BYPASSRLS, read a view that the table's owner has made of it. "
    return _refusal(connection, obstacles, tables, caution)


def _access(connection: psycopg.Connection, text: str, said: str) -> list[TableAccess]:
    names = _words(" ".join(_after_from(text))) | (_words(text) & _words(said))
    return [TableAccess(*row) for row in rows(connection, query("read_access", names=sorted(names)))]


def _obstacles(table: TableAccess, words: set[str], denied: set[str]) -> Iterator[tuple[str, str]]:
    name, reader = table.spelling, table.reader
    if table.lacks_usage:
        yield _usage(table)
    # A role that was given only some columns is offered only the further ones that are named.
    wanted = [column for column in table.unreadable if _words(column) <= words]
    if table.partly_readable and wanted:
        columns = ", ".join(wanted)
        yield f"{reader} lacks SELECT on ({columns}) of {name}", f"GRANT SELECT ({columns}) ON {name} TO {reader};"
    elif table.unreadable and (not table.partly_readable or table.name.lower() in denied):
        yield f"{reader} lacks SELECT on {name}", f"GRANT SELECT ON {name} TO {reader};"
    if table.filtered:
        yield f"row-level security on {name} can hide rows from {reader}", f"ALTER ROLE {reader} BYPASSRLS;"


def _usage(table: TableAccess) -> tuple[str, str]:
    schema, reader = table.schema, table.reader
    return f"{reader} lacks USAGE on schema {schema}", f"GRANT USAGE ON SCHEMA {schema} TO {reader};"


def _refusal(
    connection: psycopg.Connection, obstacles: dict[str, str], tables: list[TableAccess], caution: str = ""
) -> RoleRefusedError:
    owners = [owner for table in tables for owner in table.owners]
    return RoleRefusedError(
        "The role cannot read the whole history:" + "".join(f"\n  - {obstacle}" for obstacle in obstacles),
        caution + as_administrator(connection, dict.fromkeys(obstacles.values()), owners=owners),
    )


def _after_from(text: str) -> list[str]:
    return re.findall(rf"\b(?:from|join)\s+(?:only\s+)?({NAME}(?:\.{NAME})*)", text, re.IGNORECASE)


def _words(text: str) -> set[str]:
    return {re.sub(r'^"|"$', "", word).replace('""', '"').lower() for word in re.findall(NAME, text)}
