"""A way to read a table as a history, from the catalogue alone: a library's columns, or else the likeliest."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from monitor.config.layouts import LAYOUTS, PLAIN, Layout, Shape
from monitor.onboarding import vocabulary as words
from monitor.onboarding.vocabulary import is_like, named
from monitor.source.survey import Column, Table, quoted

FHIR_NOTES = ("Composition", "DocumentReference")


@dataclass(frozen=True)
class Candidate:
    """`keys` are those of [history] that say where the rows are. Lists hold the likeliest first."""

    table: Table
    keys: Mapping[str, str]
    columns: tuple[Column, ...]
    record_ids: Sequence[Column]
    times: Sequence[Column]
    sequence: Column | None
    lives: Sequence[Table] = ()
    """The tables that may hold the current rows."""
    link: str | None = None
    """SQL for a row's key in the live table, where that is not the record id."""
    changes: Column | None = None
    """Differences that the log keeps beside its payload."""

    @property
    def layout(self) -> Layout:
        return LAYOUTS[self.keys["layout"]] if "layout" in self.keys else PLAIN

    @property
    def name(self) -> str:
        return " where ".join(filter(None, [self.table.spelling, self.keys.get("is_note")]))

    @property
    def is_as_usual(self) -> bool:
        """Whether a log's columns all have the names that its library gives them."""
        usual, names = self.layout.defaults, self.table.names | {each.name for each in self.columns}
        is_all_there = all(usual[key] in names for key in ("record_id", "recorded_at", "event") if key in usual)
        return is_all_there and "table" in usual and self.keys["payload"] == usual["payload"]

    @property
    def place(self) -> str:
        return "query" if "query" in self.keys else "table"

    @property
    def alias(self) -> str:
        """What the config's SQL calls the history."""
        return "history" if "query" in self.keys else quoted(self.table.name)


def from_catalogue(table: Table, tables: Sequence[Table], query: str | None = None) -> list[Candidate]:
    if query:
        return [replace(plain(table, ()), keys={"query": query})]
    bare = plain(table, tables)
    return list(_by_library(bare, tables)) or [bare]


def plain(table: Table, tables: Sequence[Table]) -> Candidate:
    # With no grant at all the table is still described, so that the guard can print the GRANT that it lacks.
    columns = tuple(column for column in table.columns if column.readable) or table.columns
    key = [column for column in columns if column.in_key]
    counters = named(columns, words.SEQUENCE, words.INTEGER_TYPES)
    row_id = key if len(key) == 1 else []
    lives = _live_tables(table, tables)
    live_key = lives[0].key.name if lives and lives[0].key else None
    stem = re.escape(_stem(table).removesuffix("s").lower())
    record_ids = [
        *(column for column in columns if lives and column.refers_to[:1] == (lives[0].spelling,)),
        *named(columns, [rf"{stem}_?(id|uuid)", words.RECORD_ID[0]]),
        *(column for column in key if column not in counters and column.type not in words.TIME_TYPES and counters),
        *(column for column in columns if column.name == live_key),
        *named(columns, [*words.RECORD_ID, "id|uuid"]),
    ]
    periods = [column for column in columns if column.type in words.PERIOD_TYPES]
    return Candidate(
        table,
        {"table": table.spelling},
        columns,
        record_ids=[column for column in dict.fromkeys(record_ids) if column not in row_id],
        times=[*periods, *named(columns, [*words.RECORDED_AT, ".*"], words.TIME_TYPES)],
        sequence=next((column for column in counters + row_id if column.type in words.INTEGER_TYPES), None),
        lives=lives,
    )


def beside(old: Candidate, live: Table) -> Candidate:
    """The candidate read as old versions beside `live`. Only the columns that both tables have are kept."""
    assert live.key
    common = tuple(each for each in old.columns if live.column(each.name) and each.name != live.key.name)
    is_fhirbase = all(old.table.column(name) for name in ("txid", "ts", "status", "resource"))
    return replace(
        old,
        keys={"layout": "fhirbase" if is_fhirbase else "temporal_tables", **old.keys, **live_keys(live)},
        columns=common,
        times=[time for time in old.times if time in common],
        lives=[live],
    )


def live_keys(live: Table) -> dict[str, str]:
    return {"live_table": live.spelling} | ({"live_id": live.key.name} if live.key and live.key.name != "id" else {})


def with_join(log: Candidate, layout: Layout, query: str, columns: Sequence[Column]) -> Candidate:
    """Adds a joined table's columns. The config gets a `query` only if the layout's own join would differ."""
    is_usual = query == (layout.join or "").format(table=log.table.spelling)
    keys = (
        log.keys if is_usual else {key: value for key, value in log.keys.items() if key != "table"} | {"query": query}
    )
    return replace(log, keys=keys, columns=(*log.columns, *columns))


def joined_columns(table: Table, alias: str, columns: Sequence[Column]) -> tuple[str, list[Column]]:
    """Another table's columns as SQL and as the query's, renamed where `table` has the same name."""
    renamed = [
        replace(each, name=f"joined_{each.name}", spelling=quoted(f"joined_{each.name}"))
        if table.column(each.name)
        else each
        for each in columns
    ]
    pairs = zip(columns, renamed, strict=True)
    return ", ".join(f"{alias}.{a.spelling}" + (f" as {b.spelling}" if a != b else "") for a, b in pairs), renamed


def _by_library(bare: Candidate, tables: Sequence[Table]) -> Iterator[Candidate]:
    """The libraries that keep whole versions under column names of their own."""
    for name, layout in LAYOUTS.items():
        usual = layout.defaults
        if layout.shape is not Shape.WHOLE or "payload" in usual or not bare.table.column(usual["event"]):
            continue
        found: Candidate | None = replace(bare, keys={"layout": name, **bare.keys})
        if found and layout.join:
            found = (_pghistory if name == "django_pghistory" else _continuum)(found, tables)
        columns = {column.name: column for column in found.columns} if found else {}
        if not found or any(usual[key] not in columns for key in ("recorded_at", "sequence") if key in usual):
            continue
        sequence = columns.get(usual.get("sequence", ""))
        # The libraries that have no id of their own copy the model's primary key.
        own = usual["record_id"] if usual["record_id"] != "id" else None
        ids = [own, *(live.key.name for live in bare.lives if live.key), "id"]
        record_ids = [columns[each] for each in ids if each in columns and columns[each] != bare.table.key]
        found = replace(
            found,
            record_ids=record_ids[:1] or bare.record_ids,
            times=[columns[usual["recorded_at"]]],
            sequence=sequence if sequence and sequence.type in words.INTEGER_TYPES else None,
        )
        if layout.is_shared:
            yield from (replace(found, keys={**found.keys, "is_note": f"res_type = '{kind}'"}) for kind in FHIR_NOTES)
        else:
            yield found


def _pghistory(events: Candidate, tables: Sequence[Table]) -> Candidate:
    table, contexts = events.table, _near(events.table, "pghistory_context", tables)
    if not contexts or table.column("pgh_context") or not table.column("pgh_context_id"):
        return with_join(events, events.layout, f"select * from {table.spelling}", [])
    query = (events.layout.join or "").replace("pghistory_context", "{contexts}")
    query = query.format(table=table.spelling, contexts=contexts.spelling)
    return with_join(events, events.layout, query, [Column("pgh_context", "pgh_context", "jsonb")])


def _continuum(versions: Candidate, tables: Sequence[Table]) -> Candidate | None:
    table = versions.table
    transactions = _near(table, "transaction", tables) or next((t for t in tables if t.column("issued_at")), None)
    if not transactions:
        return None
    wanted = [column for name in ("issued_at", "user_id") if (column := transactions.column(name))]
    selected, columns = joined_columns(table, "t", wanted)
    query = (
        f"select v.*, {selected}\nfrom {table.spelling} v\njoin {transactions.spelling} t on t.id = v.transaction_id"
    )
    return with_join(versions, versions.layout, query, columns)


def _live_tables(table: Table, tables: Sequence[Table]) -> list[Table]:
    """The tables that may hold its current rows: the one of a like name, or those whose columns it mostly repeats."""
    texts = {column.name for column in table.columns if column.type in words.CONTENT_TYPES and not column.in_key}
    pointed_at = {column.refers_to[0] for column in table.columns if column.refers_to}
    ids = {column.name for column in named(table.columns, [*words.RECORD_ID, "id|uuid"]) if column != table.key}
    likeness = []
    stem = _stem(table).lower().removesuffix("s")
    for other in tables:
        if other is table or not other.key or texts.isdisjoint(other.names):
            continue
        theirs = other.names - {other.key.name}
        is_kin, share = other.name.lower().removesuffix("s") == stem, len(theirs & table.names) / max(len(theirs), 1)
        is_a_history_too = (ids and ids <= theirs) or is_like(other.name, words.HISTORY_TABLE)
        if is_kin or (share >= 0.5 and not is_a_history_too):
            likeness.append(((is_kin, other.spelling in pointed_at, share, other.schema == table.schema), other))
    ranked = sorted(likeness, key=lambda each: each[0], reverse=True)
    return [other for _, other in ranked[: 1 if ranked and ranked[0][0][0] else 3]]


def _stem(table: Table) -> str:
    return re.sub(words.HISTORY_AFFIX, "", table.name, flags=re.IGNORECASE)


def _near(table: Table, name: str, tables: Sequence[Table]) -> Table | None:
    """The table of that name, in the same schema if there is one there."""
    return min((each for each in tables if each.name == name), key=lambda t: t.schema != table.schema, default=None)
