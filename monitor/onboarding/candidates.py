"""A way to read a table as a history, from the catalogue alone: a library's columns, or else the likeliest."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from monitor.config.layouts import LAYOUTS, PLAIN, Layout, Shape
from monitor.onboarding import vocabulary as words
from monitor.onboarding.vocabulary import is_like, named
from monitor.source.queries import quoted
from monitor.source.survey import Catalogue, Column, Record, Table

FHIR_NOTES = ("Composition", "DocumentReference")


@dataclass(frozen=True)
class Candidate:
    """Each list holds the likeliest first, and that one is used. Settling a choice moves it to the front."""

    catalogue: Catalogue
    table: Table
    keys: Mapping[str, str]
    """The keys of [history] that say which rows are versions."""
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
    def record_id(self) -> Column:
        return self.record_ids[0]

    @property
    def recorded_at(self) -> Column:
        return self.times[0]

    @property
    def live(self) -> Table | None:
        return self.lives[0] if self.lives else None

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

    @property
    def live_key(self) -> str:
        """SQL for the key of a version's row in the live table."""
        return self.link or f"{self.alias}.{self.record_id.spelling}"

    @property
    def other_columns(self) -> list[Column]:
        return [each for each in self.columns if each not in (self.record_id, self.recorded_at, self.sequence)]

    @property
    def note_columns(self) -> list[Column]:
        """The note's own columns, without those that the history adds to it."""
        if "payload" in self.keys:
            return [each for each in self.other_columns if each.attribute]
        shared = [each for each in self.other_columns if len(self.lives) == 1 and self.lives[0].column(each.name)]
        return shared or self.other_columns

    @property
    def all_keys(self) -> dict[str, str]:
        """`keys`, and those that group the versions into records and order them."""
        columns = {"record_id": self.record_id, "recorded_at": self.recorded_at, "sequence": self.sequence}
        return {**self.keys, **{key: column.config_name for key, column in columns.items() if column}}

    def with_keys(self, **keys: str) -> "Candidate":
        return replace(self, keys={**self.keys, **keys})

    def sample(self, columns: Sequence[Column]) -> list[Record]:
        return self.catalogue.sample(self.all_keys, columns)


def from_catalogue(catalogue: Catalogue, table: Table) -> list[Candidate]:
    bare = plain(catalogue, table, _live_tables(table, catalogue.tables))
    return list(_by_library(bare)) or [bare]


def plain(catalogue: Catalogue, table: Table, lives: Sequence[Table] = ()) -> Candidate:
    """The table as no library's, going by the names of its columns."""
    # With no grant at all the table is still described, so that the guard can print the GRANT that it lacks.
    columns = tuple(column for column in table.columns if column.readable) or table.columns
    key = [column for column in columns if column.in_key]
    counters = named(columns, words.SEQUENCE, words.INTEGER_TYPES)
    row_id = key if len(key) == 1 else []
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
        catalogue,
        table,
        {"table": table.spelling},
        columns,
        record_ids=[column for column in dict.fromkeys(record_ids) if column not in row_id],
        times=[*periods, *named(columns, [*words.RECORDED_AT, ".*"], words.TIME_TYPES)],
        sequence=next((column for column in counters + row_id if column.type in words.INTEGER_TYPES), None),
        lives=lives,
    )


def live_keys(live: Table) -> dict[str, str]:
    return {"live_table": live.spelling} | ({"live_id": live.key.name} if live.key and live.key.name != "id" else {})


def joined(log: Candidate, other: Table, alias: str, on: str, wanted: Sequence[Column]) -> Candidate:
    """Adds the `wanted` columns of another table. One whose name the log already has gets a prefix."""
    selected, added = ["v.*"], []
    for column in wanted:
        name = f"joined_{column.name}"
        is_taken = log.table.column(column.name)
        added.append(replace(column, name=name, spelling=quoted(name)) if is_taken else column)
        selected.append(f"{alias}.{column.spelling}" + (f" as {quoted(name)}" if is_taken else ""))
    query = f"select {', '.join(selected)}\nfrom {log.table.spelling} v\njoin {other.spelling} {alias} on {on}"
    return _with_query(log, query, added)


def _with_query(log: Candidate, query: str, added: Sequence[Column]) -> Candidate:
    """The config gets the `query` only if it differs from the layout's own join."""
    keys = dict(log.keys)
    if query != (log.layout.join or "").format(table=log.table.spelling):
        del keys["table"]
        keys["query"] = query
    return replace(log, keys=keys, columns=(*log.columns, *added))


def _by_library(bare: Candidate) -> Iterator[Candidate]:
    """The libraries that keep whole versions under column names of their own."""
    for name, layout in LAYOUTS.items():
        usual = layout.defaults
        if layout.shape is not Shape.WHOLE or "payload" in usual or not bare.table.column(usual["event"]):
            continue
        found = bare.with_keys(layout=name)
        if layout.join:
            found = _pghistory(found) if name == "django_pghistory" else _continuum(found)
        columns = {column.name: column for column in found.columns}
        if any(usual[key] not in columns for key in ("recorded_at", "sequence") if key in usual):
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
            yield from (found.with_keys(is_note=f"res_type = '{kind}'") for kind in FHIR_NOTES)
        else:
            yield found


def _pghistory(events: Candidate) -> Candidate:
    table, contexts = events.table, _near(events, "pghistory_context")
    if not contexts or table.column("pgh_context") or not table.column("pgh_context_id"):
        return _with_query(events, f"select * from {table.spelling}", [])
    query = (events.layout.join or "").replace("pghistory_context", "{contexts}")
    query = query.format(table=table.spelling, contexts=contexts.spelling)
    return _with_query(events, query, [Column("pgh_context", "pgh_context", "jsonb")])


def _continuum(candidate: Candidate) -> Candidate:
    renamed = (table for table in candidate.catalogue.tables if table.column("issued_at"))
    if not (transactions := _near(candidate, "transaction") or next(renamed, None)):
        return candidate
    wanted = [column for name in ("issued_at", "user_id") if (column := transactions.column(name))]
    return joined(candidate, transactions, "t", "t.id = v.transaction_id", wanted)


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


def _near(candidate: Candidate, name: str) -> Table | None:
    """The table of that name, in the candidate's schema if there is one there."""
    tables = [each for each in candidate.catalogue.tables if each.name == name]
    return min(tables, key=lambda each: each.schema != candidate.table.schema, default=None)
