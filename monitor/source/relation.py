"""The table or query that holds the history, checked against what the config says of it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches

import psycopg
from psycopg import sql
from psycopg.sql import Composable, Identifier

from monitor import config
from monitor.errors import InputError
from monitor.source.queries import operators_sql, query
from monitor.source.reading import describe, read_nothing, refuse_obstacles, trying
from monitor.source.session import rows

COLUMN_KEYS = (
    "record_id",
    "recorded_at",
    "line",
    "rest",
    "note",
    "sequence",
    "rule",
    "release",
    "segment",
    "transcript",
)
CONDITION_KEYS = ("is_ai", "is_system", "where")


@dataclass(frozen=True)
class Relation:
    sql: Composable
    """Goes after FROM, and before an alias."""
    alias: Identifier
    """The alias that lets the operator's conditions name it: the table's own name, or `history` for a query."""
    columns: Mapping[str, str]
    """Each column's base type, as pg_type names it: `timestamptz`, `int8`, `text`."""
    tables: tuple[str, ...] = ()
    """The tables that are read, partitions included, spelt as in SQL."""

    def column(self, name: str) -> Identifier:
        return Identifier(self.exact_name(name))

    def type_of(self, name: str) -> str:
        return self.columns[self.exact_name(name)]

    def exact_name(self, name: str) -> str:
        """The column that `name` means: itself, or what SQL would make of it."""
        if quoted := re.fullmatch(r'"(.+)"', name):
            as_sql = quoted[1].replace('""', '"')
        else:
            as_sql = name.encode().lower().decode()  # SQL folds only A to Z.
        for spelling in (name, as_sql):
            if spelling in self.columns:
                return spelling
        advice = _near(as_sql, {column: column for column in self.columns})
        raise InputError(f"there is no column {name}.{advice}", f"Its columns are: {', '.join(self.columns)}.")

    def select(self, expressions: Iterable[Composable]) -> Composable:
        return sql.SQL("SELECT {} FROM {} AS {}").format(sql.SQL(", ").join(expressions), self.sql, self.alias)


def of_history(connection: psycopg.Connection, history: config.History) -> tuple[Relation, Composable]:
    """The history, and a SELECT of all that is needed from it, which the role has been seen to be allowed."""
    text = history.table or history.query or ""
    relation = _of_table(connection, text) if history.table else of_query(connection, "query", text)
    conditions = {key: condition for key in CONDITION_KEYS if (condition := getattr(history, key))}
    mistakes = [*_column_mistakes(relation, history)]
    for key, condition in conditions.items():
        mistakes += _condition_mistakes(connection, relation, key, condition, text)
    if mistakes:
        raise InputError(
            "The config does not fit the history:" + "".join(f"\n  {mistake}" for mistake in mistakes),
            f"Correct each key above. The columns are: {', '.join(relation.columns)}.",
        )
    needed = [relation.column(name) for _, name in _named_columns(history)]
    select = relation.select([*needed, *map(operators_sql, conditions.values())])
    with trying(connection, "table" if history.table else "query", " ".join([text, *conditions.values()])):
        read_nothing(connection, select)
    return relation, select


def of_query(connection: psycopg.Connection, key: str, text: str) -> Relation:
    return _described(connection, key, text, operators_sql(text), "history")


def _of_table(connection: psycopg.Connection, table: str) -> Relation:
    with trying(connection, "table", table):
        found = rows(connection, query("table", table=table))
    if not found:
        refuse_obstacles(connection, table)
        known = {each.spelling: each.name for each in rows(connection, query("tables"))}
        advice = _near(table.rpartition(".")[2].strip('"'), known)
        raise InputError(
            f"history.table: there is no table or view {table} in database {connection.info.dbname}.{advice}",
            """Spell it as in SQL, with its schema, and with double quotes around capitals: '"Clinic"."History"'.""",
        )
    return _described(connection, "table", table, Identifier(*found[0]), found[0].name)


def _described(connection: psycopg.Connection, key: str, text: str, source: Composable, alias: str) -> Relation:
    with trying(connection, key, text):
        columns = describe(connection, sql.SQL("SELECT * FROM {} AS {}").format(source, Identifier(alias)))
    repeated = {name for name, count in Counter(name for name, _ in columns).items() if count > 1}
    return Relation(
        source, Identifier(alias), {name: AMBIGUOUS if name in repeated else kind for name, kind in columns}
    )


AMBIGUOUS = "ambiguous"


def _named_columns(history: config.History) -> Iterator[tuple[str, str]]:
    for key in COLUMN_KEYS:
        names = history.rest if key == "rest" else [getattr(history, key)]
        yield from ((key, name) for name in names if name)


def _column_mistakes(relation: Relation, history: config.History) -> Iterator[str]:
    for key, name in _named_columns(history):
        try:
            kind = relation.type_of(name)
        except InputError as error:
            yield f"history.{key}: {error.cause}"
            continue
        if kind == AMBIGUOUS:
            yield f"history.{key}: the query has several columns called {name}. Rename or drop all but one."
        elif key == "recorded_at" and kind not in ("timestamp", "timestamptz"):
            yield f"history.{key}: {name} is {kind}, and must be timestamp or timestamptz. A query can convert it."
        elif key == "recorded_at" and kind == "timestamp" and not history.stored_timezone:
            yield f'history.stored_timezone: is required, as {name} has no time zone. Name the one it is in, as "UTC".'


def _condition_mistakes(
    connection: psycopg.Connection, relation: Relation, key: str, condition: str, source: str
) -> Iterator[str]:
    # In WHERE the server itself refuses what is not boolean, and aggregates, windows and sets.
    select = sql.SQL("{} WHERE {}").format(relation.select([]), operators_sql(condition))
    try:
        with trying(connection, key, f"{source} {condition}"):
            describe(connection, select)
    except InputError as error:
        yield f"{error.cause} {error.fix}"


def _near(name: str, known: Mapping[str, str]) -> str:
    """Suggest the keys of `known` whose values are most like `name`."""
    close = get_close_matches(name.lower(), {each.lower() for each in known.values()})
    spellings = [spelling for match in close for spelling, each in known.items() if each.lower() == match]
    return f" Did you mean {' or '.join(spellings[:3])}?" if spellings else ""
