"""The table or query that holds the history, checked against what the config says of it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from typing import NamedTuple

import psycopg
from psycopg import sql
from psycopg.sql import Composable, Identifier

from monitor import config
from monitor.config.layouts import Shape
from monitor.errors import InputError
from monitor.source.layouts import shapes
from monitor.source.layouts.rebuilding import Rebuilder
from monitor.source.queries import operators_sql, query
from monitor.source.read_access import refuse_hidden_schema
from monitor.source.reading import describe, may_be_remote, read_nothing, tables_read, trying
from monitor.source.session import rows

TEXT_KEYS = ("line", "rest", "note", "transcript", "column")
PRIVATE_KEYS = ("record_id", *TEXT_KEYS, "clinician")
SHOWN_KEYS = ("rule", "release", "segment")
ROW_KEYS = ("record_id", "recorded_at", "sequence", "event", "payload")
CONDITION_KEYS = ("is_ai", "is_system", "where", "is_note")
QUERY_ALIAS = "history"
# In place of the type, for a name that several columns of a query share.
AMBIGUOUS = "ambiguous"
RANGES = {"tstzrange": "timestamptz", "tsrange": "timestamp"}

Fields = Sequence[config.WatchedField]


class Computed(NamedTuple):
    """The SQL for a configured name that is not a plain column. `key` is set if it lies in the payload."""

    sql: Composable
    type: str
    key: str | None = None


class Named(NamedTuple):
    """A column that the config names. For `line = "next_visit"`, `key` is "line" and `place` is "history.line"."""

    key: str
    place: str
    name: str


@dataclass(frozen=True)
class Relation:
    sql: Composable
    """Goes after FROM, and before an alias."""
    alias: Identifier
    """The alias that lets the operator's conditions name it: the table's own name, or `history` for a query."""
    columns: Mapping[str, str]
    """Each column's base type, as pg_type names it: `timestamptz`, `int8`, `text`."""
    is_local: bool = False
    """Whether every row comes from this server, and so obeys its snapshot."""
    table: str | None = None
    """As the config spells it, if `sql` is that table or view and nothing more."""
    where: Composable = field(default_factory=lambda: shapes.TRUE)
    """The rows that are versions of notes."""
    computed: Mapping[str, Computed] = field(default_factory=dict)
    reader: Rebuilder | None = None
    """Gives every version of some records, whatever the shape."""

    @property
    def rebuild(self) -> Rebuilder | None:
        """The reader, if the texts have to be rebuilt in Python. `column` then gives NULL for them."""
        return self.reader if self.reader and self.reader.attributes else None

    def column(self, name: str) -> Composable:
        return self.computed[name].sql if name in self.computed else Identifier(self.exact_name(name))

    def type_of(self, name: str) -> str:
        return self.computed[name].type if name in self.computed else self.columns[self.exact_name(name)]

    def exact_name(self, name: str) -> str:
        return name if name in self.computed else _exact_name(name, self.columns)

    def select(self, expressions: Iterable[Composable]) -> Composable:
        return sql.SQL("SELECT {} FROM {} AS {}").format(sql.SQL(", ").join(expressions), self.sql, self.alias)


def operators_text(history: config.History, fields: Fields = ()) -> str:
    """All of the config's SQL that reads the history, to be searched for the names of tables and columns."""
    parts = [_query(history) or f"FROM {history.table}", *_conditions(history).values()]
    if history.kept_as.shape in (Shape.BESIDE, Shape.BEFORE):
        parts.append(f"FROM {history.live_table}")
    return "\n".join([*parts, *(name for *_, name in _named_columns(history, fields) if _is_sql(name))])


def of_history(connection: psycopg.Connection, history: config.History, fields: Fields = ()) -> Relation:
    """The history as a Relation. Raises unless the config fits it, and the role may read all that the config names."""
    key, text = "query" if history.query else "table", operators_text(history, fields)
    schema, name = ("", QUERY_ALIAS) if history.query else _find_table(connection, key, history.table or "")
    source = operators_sql(given) if (given := _query(history)) else Identifier(schema, name)
    relation = replace(_described(connection, key, text, source, name), table=None if given else history.table)
    live = _live_table(connection, history)
    if live and history.kept_as.shape is Shape.BESIDE:
        relation = shapes.beside(relation, live, history)

    named, mistakes = list(_named_columns(history, fields)), list[str]()
    for each in named:
        try:
            if computed := _computed(connection, relation, live, history, each):
                relation = replace(relation, computed={**relation.computed, each.name: computed})
        except InputError as error:
            mistakes.append(f"{each.place}: {error.cause.removeprefix(f'history.{each.key}: ')}")
    named = [each for each in named if _is_known(relation, each.name)]
    if mistakes := [
        *mistakes,
        *_column_mistakes(relation, history, named),
        *_sql_mistakes(connection, relation, history),
    ]:
        raise InputError(
            "The config does not fit the history:" + "".join(f"\n  {mistake}" for mistake in mistakes),
            f"Correct each key above. The columns are: {', '.join(relation.columns)}.",
        )

    relation = shapes.with_reader(relation, live, history, fields)
    needed = [relation.column(each.name) for each in named]
    text = "\n".join([text, *(column.as_string() for column in needed)])
    select = relation.select([*needed, *map(operators_sql, _conditions(history).values())])
    if reader := relation.rebuild:
        select = sql.SQL("SELECT * FROM ({}) AS entries, ({}) AS needed").format(reader.statement(sql.NULL), select)
    return _read(connection, key, text, relation, select)


def of_query(connection: psycopg.Connection, key: str, text: str) -> Relation:
    """A further query from the config, all of whose columns are needed."""
    relation = _described(connection, key, text, operators_sql(text), QUERY_ALIAS)
    return _read(connection, key, text, relation, relation.select([sql.SQL("*")]))


def _find_table(connection: psycopg.Connection, key: str, table: str) -> tuple[str, str]:
    with trying(connection, key, f"FROM {table}"):
        for schema, name in rows(connection, query("table", table=table)):
            return schema, name
    refuse_hidden_schema(connection, f"FROM {table}")
    known = {each.spelling: each.name for each in rows(connection, query("tables"))}
    advice = _near(table.rpartition(".")[2].strip('"'), known)
    raise InputError(
        f"history.{key}: there is no table or view {table} in database {connection.info.dbname}.{advice}",
        """Spell it as in SQL, with its schema, and with double quotes around capitals: '"Clinic"."History"'.""",
    )


def _described(connection: psycopg.Connection, key: str, text: str, source: Composable, alias: str) -> Relation:
    bare = Relation(source, Identifier(alias), {})
    with trying(connection, key, text):
        columns = describe(connection, bare.select([sql.SQL("*")]))
    counts = Counter(name for name, _ in columns)
    return replace(bare, columns={name: kind if counts[name] == 1 else AMBIGUOUS for name, kind in columns})


def _read(connection: psycopg.Connection, key: str, text: str, relation: Relation, select: Composable) -> Relation:
    with trying(connection, key, text):
        read_nothing(connection, select)
        remote = may_be_remote(connection, select)
    return replace(relation, is_local=not remote and all(table.kind != "f" for table in tables_read(connection)))


def _query(history: config.History) -> str | None:
    join = history.kept_as.join
    return history.query or (join and join.format(table=history.table))


def _live_table(connection: psycopg.Connection, history: config.History) -> Relation | None:
    if not history.live_table:
        return None
    schema, name = _find_table(connection, "live_table", history.live_table)
    columns = dict(rows(connection, query("layout_live_columns", table=history.live_table)))
    live = Relation(Identifier(schema, name), Identifier(name), columns)
    if history.kept_as.shape in (Shape.BESIDE, Shape.BEFORE):
        try:
            live.exact_name(history.live_id)
        except InputError as error:
            raise InputError(f"history.live_id: in {history.live_table}, {error.cause}", error.fix) from None
    return live


def _computed(
    connection: psycopg.Connection, relation: Relation, live: Relation | None, history: config.History, named: Named
) -> Computed | None:
    """The SQL that a name stands for, or None for a plain column. An unknown name raises an error."""
    key, _, name = named
    is_column = _is_known(replace(relation, computed={}), name)
    if _is_sql(name) and not is_column:
        with trying(connection, key, f"{operators_text(history)}\n{name}"):
            ((_, kind),) = describe(connection, relation.select([operators_sql(name)]))
        return Computed(operators_sql(name), kind)
    if not history.payload or key in ROW_KEYS or (is_column and key not in TEXT_KEYS):
        kind = relation.type_of(name)
        is_period = key == "recorded_at" and kind in RANGES
        return Computed(sql.SQL("lower({})").format(relation.column(name)), RANGES[kind]) if is_period else None
    if is_column:
        raise InputError(f"the log has a column {name} too. For the note's, write {history.payload}.{name}.", "")
    attribute = name.removeprefix(f"{history.payload}.")
    # Django logs a foreign key without its _id.
    if live and (history.kept_as.shape is Shape.BEFORE or f"{attribute}_id" not in live.columns):
        attribute = live.exact_name(attribute)
    if history.kept_as.shape is not Shape.WHOLE:
        return Computed(shapes.NO_TEXT, "text", attribute)
    payload = relation.column(history.payload) if _is_known(relation, history.payload) else sql.NULL
    return Computed(shapes.in_json(payload, [*history.kept_as.path, attribute]), "text")


def _conditions(history: config.History) -> dict[str, str]:
    return {key: condition for key in CONDITION_KEYS if (condition := getattr(history, key))}


def _named_columns(history: config.History, fields: Fields) -> Iterator[Named]:
    """Those that hold ids or text come first, so that `_column_mistakes` knows them when it reaches the shown ones."""
    for key in dict.fromkeys((*PRIVATE_KEYS, *ROW_KEYS, *SHOWN_KEYS)):
        if key == "column":
            yield from (Named(key, f"fields[{n}].column", f.column) for n, f in enumerate(fields, 1) if f.column)
        else:
            names = history.rest if key == "rest" else [getattr(history, key)]
            yield from (Named(key, f"history.{key}", name) for name in names if name)


def _is_sql(name: str) -> bool:
    return name.startswith("(") and name.endswith(")")


def _is_known(relation: Relation, name: str) -> bool:
    with suppress(InputError):
        relation.exact_name(name)
        return True
    return False


def _exact_name(name: str, columns: Mapping[str, str]) -> str:
    """The column that `name` means: itself, or what SQL would make of it."""
    if quoted := re.fullmatch(r'"(.+)"', name):
        as_sql = quoted[1].replace('""', '"')
    else:
        as_sql = name.encode().lower().decode()  # SQL folds only A to Z.
    for spelling in (name, as_sql):
        if spelling in columns:
            return spelling
    advice = _near(as_sql, {column: column for column in columns})
    raise InputError(f"there is no column {name}.{advice}", f"Its columns are: {', '.join(columns)}.")


def _column_mistakes(relation: Relation, history: config.History, named: Iterable[Named]) -> Iterator[str]:
    line, private = None, set[str]()
    for key, place, name in named:
        kind, exact = relation.type_of(name), relation.exact_name(name)
        if key == "line":
            line = exact
        if kind == AMBIGUOUS:
            yield f"{place}: the query has several columns called {name}. Rename or drop all but one."
        elif key in ("rest", "column") and exact == line:
            yield f"{place}: {name} is the line's own column, so no change could be to the line alone."
        elif key in SHOWN_KEYS and exact in private:
            yield f"{place}: {name} holds ids or note text, whose values must not be shown in a report."
        elif key == "record_id" and (kind == "record" or kind.startswith("_")):
            yield f"{place}: {name} is a row or an array. Use a query that gives it as {name}::text."
        elif key in ("line", "note", "column") and kind == "bytea":
            yield f"{place}: {name} is bytea. Use a query that gives it as convert_from({name}, 'UTF8')."
        elif key == "recorded_at" and kind not in ("timestamp", "timestamptz"):
            yield f"{place}: {name} is {kind}, and must be timestamp or timestamptz. A query can convert it."
        elif key == "recorded_at" and kind == "timestamp" and not history.stored_timezone:
            yield f'history.stored_timezone: is required, as {name} has no time zone. Name the one it is in, as "UTC".'
        if key in PRIVATE_KEYS:
            private.add(exact)


def _sql_mistakes(connection: psycopg.Connection, relation: Relation, history: config.History) -> Iterator[str]:
    # In WHERE the server itself refuses what is not boolean, and aggregates, windows and sets.
    clauses = {key: sql.SQL("WHERE {}").format(operators_sql(text)) for key, text in _conditions(history).items()}
    for key in ("record_id", "sequence", "event"):
        if (name := getattr(history, key)) and _is_known(relation, name) and relation.type_of(name) != AMBIGUOUS:
            is_version = shapes.event_condition(history.kept_as.is_version, relation.column(name))
            by_event, in_order = sql.SQL("WHERE {}").format(is_version), sql.SQL("ORDER BY {}")
            clauses[key] = by_event if key == "event" else in_order.format(relation.column(name))
    for key, clause in clauses.items():
        try:
            with trying(connection, key, operators_text(history)):
                describe(connection, sql.SQL("{} {}").format(relation.select([]), clause))
        except InputError as error:
            said = error.cause.replace("argument of WHERE ", "")
            yield said if key not in CONDITION_KEYS else f"{said} {error.fix}"


def _near(name: str, known: Mapping[str, str]) -> str:
    """Suggest the keys of `known` whose values are most like `name`."""
    close = get_close_matches(name.lower(), {each.lower() for each in known.values()})
    spellings = [spelling for match in close for spelling, each in known.items() if each.lower() == match]
    return f" Did you mean {' or '.join(spellings[:3])}?" if spellings else ""
