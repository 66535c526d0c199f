"""What `monitor init` may see: the catalogue after the audit, and a sample of a relation after its proof."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import groupby
from typing import Any
from urllib.parse import quote, urlencode

import psycopg
from psycopg import sql
from psycopg.conninfo import conninfo_to_dict

from monitor import config
from monitor.errors import InputError
from monitor.source.audit import audit, identify
from monitor.source.connection import Source, open_catalogue, open_source
from monitor.source.queries import bracketed, operators_sql, query, quoted
from monitor.source.read_access import named_tables
from monitor.source.reading import describe, trying
from monitor.source.relation import QUERY_ALIAS
from monitor.source.remedies import read_only_role_sql
from monitor.source.session import begin, connect, rows
from monitor.source.versions import Version
from monitor.source.watcher import Result, restarting

LATEST_VERSIONS = 5000
MOST_RECORDS = 300
MOST_CHARACTERS = 30_000_000
SECRET_OPTIONS = ("password", "sslpassword", "oauth_client_secret", "scram_client_key", "scram_server_key")


@dataclass(frozen=True)
class Column:
    """`name` is for the config. `spelling` and `refers_to`, a foreign key's table and column, are spelt as in SQL."""

    name: str
    spelling: str
    type: str
    readable: bool = True
    in_key: bool = False
    refers_to: tuple[str, ...] = ()
    attribute: str = ""
    """For a value inside a log's payload, its column in the live table. It has a spelling only if SQL can reach it."""

    @classmethod
    def of_sql(cls, text: str) -> "Column":
        """For SQL in brackets."""
        return cls(text, text, "text")

    @property
    def own_name(self) -> str:
        return self.attribute or self.name

    @property
    def config_name(self) -> str:
        """The config trims its texts, so a name with space at either end keeps its quotes."""
        return self.name if self.name == self.name.strip() else self.spelling


@dataclass(frozen=True)
class Row:
    """A sampled version. A time that is stored without a zone is given as if it were UTC."""

    time: datetime
    is_decoded: bool
    values: Mapping[Column, str | None]

    def __getitem__(self, column: Column) -> str | None:
        return self.values[column]


Record = list[Row]


@dataclass(frozen=True)
class Table:
    spelling: str
    name: str
    schema: str
    columns: tuple[Column, ...]

    def column(self, name: str) -> Column | None:
        return next((column for column in self.columns if column.name == name), None)

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(column.name for column in self.columns)

    @cached_property
    def key(self) -> Column | None:
        """The primary key, if that is one column."""
        keys = [column for column in self.columns if column.in_key]
        return keys[0] if len(keys) == 1 else None


@dataclass(frozen=True)
class Catalogue:
    """`named` is the table or query that the operator named, if any."""

    database: config.Database
    tables: tuple[Table, ...]
    timezone: str
    named: Table | None

    def sample(self, keys: Mapping[str, str], columns: Sequence[Column]) -> list[Record]:
        """The records that were saved last, read as a config with those keys of [history] would read them."""
        rest = [each.name if each.attribute else bracketed(each.spelling) for each in columns]
        history = _history({**keys, "rest": rest})
        return read_source(self.database, history, lambda source: _latest_records(source, columns))

    def read(self, select: str) -> list[Any]:
        """The rows of a query, once the guard has tried every table that it reads."""
        keys = {"query": f"SELECT FROM {bracketed(select)} AS given", "record_id": "(1 + 1)", "recorded_at": "(now())"}
        return read_source(self.database, _history(keys), lambda source: source.connection.execute(select).fetchall())


def read_catalogue(database: config.Database, table: str | None, history_query: str | None) -> Catalogue:
    with open_catalogue(database) as connection:
        found = groupby(rows(connection, query("survey_columns")), key=lambda row: tuple(row[:3]))
        tables = tuple(
            Table(spelling, name, schema, tuple(_column(*row[3:]) for row in columns))
            for (spelling, name, schema), columns in found
        )
        ((timezone,),) = connection.execute("SHOW TimeZone")
        if history_query:
            return Catalogue(database, tables, timezone, _described(connection, history_query))
        return Catalogue(database, tables, timezone, _named(connection, tables, table) if table else None)


def read_source(database: config.Database, history: config.History, read: Callable[[Source], Result]) -> Result:
    def attempt() -> Result:
        with open_source(database, history) as source:
            return read(source)

    return restarting(attempt)


def _latest_records(source: Source, columns: Sequence[Column]) -> list[Record]:
    relation = source.relation
    latest = query(
        "survey_sample",
        record_id=relation.column(source.history.record_id),
        recorded_at=relation.column(source.history.recorded_at),
        relation=relation.sql,
        alias=relation.alias,
        where=relation.where,
        versions=LATEST_VERSIONS,
        records=MOST_RECORDS,
    )
    assert relation.reader
    records, size = [], 0
    with closing(relation.reader(source.connection, latest)) as versions:
        for _, own in groupby(versions, key=lambda version: version.record_id):
            records.append([_row(version, columns) for version in own])
            size += sum(len(text or "") for row in records[-1] for text in row.values.values())
            if size > MOST_CHARACTERS:
                break
    return records


def _history(keys: Mapping[str, Any]) -> config.History:
    """Fills in the keys that a config must have, but that do not matter to a sample."""
    unused = {"first_version_is_ai": True, "stored_timezone": "UTC", "line": "(0 + 0)", "rest": []}
    return config.History.model_validate({**unused, **keys})


def _row(version: Version, columns: Sequence[Column]) -> Row:
    texts = version.texts[1:] if version.texts else [None] * len(columns)
    return Row(version.time, version.texts is not None, dict(zip(columns, texts, strict=True)))


def sql_to_replace_writer(database: config.Database, role: str, history: str) -> str | None:
    """SQL that makes `role`, to read the tables named in `history`. None unless another role fails the audit."""
    with connect(database) as connection:
        begin(connection, database)
        identity = identify(connection)
        if identity.name == role or not audit(connection, database.reviewed, []).powers:
            return None
        tables = named_tables(connection, history)
    statements = [read_only_role_sql(role, identity.database, tables)]
    if not tables:
        # The catalogue may not be searched before an audit has passed, so the history is not known yet.
        grantee = quoted(role)
        statements += [
            f"GRANT USAGE ON SCHEMA public TO {grantee};",
            "-- To grant less, leave out the next line: `monitor init` then names the tables that it needs.",
            f"GRANT SELECT ON ALL TABLES IN SCHEMA public TO {grantee};",
        ]
    return "\n".join(statements)


def without_secrets(database: config.Database) -> tuple[str, bool]:
    """The URL, rebuilt from what libpq makes of it, and whether a secret was left out."""
    given = conninfo_to_dict(database.url.get_secret_value().strip())
    options = {key: str(value) for key, value in given.items() if key not in SECRET_OPTIONS}
    had_secret = len(options) < len(given)
    user = quote(options.pop("user", ""), safe="")
    place = ""
    if (host := options.get("host")) and quote(host, safe="") == host:
        place = ":".join(filter(None, [options.pop("host"), options.pop("port", "")]))
    name = quote(options.pop("dbname", ""), safe="")
    further = urlencode(options, quote_via=quote, safe="/,:")
    return f"postgresql://{user and user + '@'}{place}/{name}{further and '?' + further}", had_secret


def _column(name: str, spelling: str, type: str, readable: bool, in_key: bool, refers_to: list[str] | None) -> Column:
    return Column(name, spelling, type, readable, in_key, tuple(refers_to or ()))


def _described(connection: psycopg.Connection, text: str) -> Table:
    with trying(connection, "query", text):
        columns = describe(connection, sql.SQL("SELECT * FROM {} AS history").format(operators_sql(text)))
    spellings = connection.execute("SELECT quote_ident(unnest(%s::text[]))", [[name for name, _ in columns]])
    described = (Column(name, spelling, type) for (name, type), (spelling,) in zip(columns, spellings, strict=True))
    return Table(QUERY_ALIAS, QUERY_ALIAS, "", tuple(described))


def _named(connection: psycopg.Connection, tables: Sequence[Table], text: str) -> Table:
    """The table that `text` names, whether spelt as in SQL or without quotes."""
    matches = [table for table in tables if text == table.spelling]
    matches = matches or [table for table in tables if text in (table.name, f"{table.schema}.{table.name}")]
    if len(matches) != 1:
        with trying(connection, "table", f"FROM {text}"):
            found = rows(connection, query("table", table=text))
        matches = [table for table in tables if (table.schema, table.name) in found]
    if not matches:
        raise InputError(
            f"--table: there is no table or view {text}.", "Spell it as in SQL, with its schema, or leave --table out."
        )
    return matches[0]
