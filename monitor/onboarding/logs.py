"""Recognising a log that keeps rows as JSON or YAML, by what its latest entries hold.

A library's own column names are tried first. Whatever is found here still has to be proved against the live table.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from monitor.config.layouts import LAYOUTS, Layout, Shape
from monitor.onboarding import vocabulary as words
from monitor.onboarding.candidates import Candidate, joined, live_keys
from monitor.onboarding.vocabulary import is_document, is_table_of, named
from monitor.source.layouts.payloads import decode
from monitor.source.layouts.rebuilding import is_pair
from monitor.source.queries import literal
from monitor.source.survey import Column, Table

LATEST_ENTRIES = 50_000
ENTRIES_OF_A_MODEL = 200
LONGEST_PAYLOAD = 200_000

Entry = dict[Column, str | None]
Payloads = list[tuple[Entry, dict[str, Any]]]


def may_be_log(table: Table) -> bool:
    return any(column.type in words.PAYLOAD_TYPES for column in table.columns) and len(table.columns) > 3


def read_log(bare: Candidate) -> tuple[list[Column], list[Candidate]]:
    """The columns that hold some table's rows, and a candidate for each model of the log that a layout fits."""
    entries = _latest(bare, [])
    # JSON that the live table has too is the note itself.
    added = [each for each in bare.columns if not (bare.live and bare.live.column(each.name))]
    payloads = [each for each in added if each.type in words.PAYLOAD_TYPES and _payloads(entries, each)]
    has_rows = any(_live_tables(bare, _payloads(entries, each), "") for each in payloads)
    if not has_rows and not (payloads and named(bare.columns, words.AUDITED_TABLE)):
        return [], []
    model = _model_columns(bare, entries, payloads)
    models: dict[tuple[str | None, ...], list[Entry]] = defaultdict(list)
    for entry in _latest(bare, model) if model else entries:
        models[tuple(entry[column] for column in model)].append(entry)
    found = []
    for values, own in models.items():
        is_note = " and ".join(f"{c.spelling} = {literal(v or '')}" for c, v in zip(model, values, strict=True))
        log = bare.with_keys(is_note=is_note) if is_note else bare
        fitting = [fit for name in LAYOUTS for fit in _fit(log, name, own, payloads, values[-1:])]
        found += [max(fitting, key=_likelihood)] if fitting else []
    return payloads, found


def _latest(bare: Candidate, model: Sequence[Column]) -> list[Entry]:
    order = bare.sequence if bare.sequence and bare.sequence.in_key else next(iter(bare.times), None)
    columns = ", ".join(column.spelling for column in bare.columns)
    latest = f"select {columns} from {bare.table.spelling}" + (f" order by {order.spelling} desc" if order else "")
    place = f"row_number() over (partition by {', '.join(column.spelling for column in model) or '0'})"
    values = ", ".join(f"left({column.spelling}::text, {LONGEST_PAYLOAD})" for column in bare.columns)
    rows = bare.catalogue.read(
        f"select {values} from (select *, {place} as place_ from ({latest} limit "
        f"{LATEST_ENTRIES if model else ENTRIES_OF_A_MODEL}) latest) placed where place_ <= {ENTRIES_OF_A_MODEL}"
    )
    return [dict(zip(bare.columns, row, strict=True)) for row in rows]


def _payloads(entries: Iterable[Entry], column: Column, path: Sequence[str] | None = None) -> Payloads:
    """The entries in which `column` holds some of a row's values: at `path`, or else wherever a layout keeps them."""
    paths = [path] if path is not None else sorted({layout.path for layout in LAYOUTS.values()}, reverse=True)
    found = []
    for entry in entries:
        decoded = decode(entry[column])
        row = next(filter(None, (_at(decoded, each) for each in paths)), None)
        if row and not is_document(row):
            found.append((entry, row))
    return found


def _at(value: Any, path: Sequence[str]) -> dict[str, Any] | None:
    for step in path:
        value = {"0": value[0]} if isinstance(value, list) and value else value
        value = value.get(step) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else None


def _other_tables(log: Candidate) -> list[Table]:
    return [table for table in log.catalogue.tables if table.key and table != log.table]


def _live_tables(log: Candidate, payloads: Payloads, model: str) -> list[Table]:
    """The tables whose rows these could be, the likeliest first."""
    keys = {str(key) for _, row in payloads for key in row}
    likeness = {}
    for table in _other_tables(log):
        shared = sum(bool(_column_for(key, table)) for key in keys)
        if shared >= 2 and (shared >= 2 / 3 * len(keys) or (not model and shared >= 2 / 3 * len(table.columns))):
            likeness[table] = (is_table_of(table, model), shared / len(keys), shared / len(table.columns))
    return sorted(likeness, key=likeness.__getitem__, reverse=True)[:3]


def _column_for(key: str, table: Table) -> Column | None:
    """Django's logs call the column clinic_id "clinic"."""
    return table.column(key) or table.column(f"{key}_id")


def _model_columns(bare: Candidate, entries: Sequence[Entry], payloads: Sequence[Column]) -> list[Column]:
    """The columns that say which table an entry belongs to, as item_type does.

    Under an unknown name, it is one whose values are names of tables, or each go with the rows of one table.
    """
    if found := named(bare.columns, words.AUDITED_TABLE):
        return [*named(bare.columns, words.AUDITED_SCHEMA), found[0]]
    tables = _other_tables(bare)
    values = {each: {entry[each] for entry in entries} for each in bare.columns if each not in payloads}
    filled = [column for column, seen in values.items() if None not in seen and len(seen) <= len(tables)]
    filled.sort(key=lambda each: (len(values[each]), each.type not in words.INTEGER_TYPES))
    naming = [each for each in filled if all(any(is_table_of(t, v or "") for t in tables) for v in values[each])]
    numbers = [each for each in filled if each.type in words.INTEGER_TYPES]
    rows = _payloads(entries, payloads[0])

    def is_of_one_table(column: Column, value: str | None) -> bool:
        keys = {key for entry, row in rows if entry[column] == value for key in row}
        return any(all(_column_for(key, table) for key in keys) for table in tables)

    sorting = [each for each in filled if all(is_of_one_table(each, value) for value in values[each])]
    return [*(each for each in naming if each in sorting), *sorting, *naming, *numbers][:1]


def _fit(
    log: Candidate, name: str, entries: Sequence[Entry], payloads: Sequence[Column], model: Sequence[str | None]
) -> Iterator[Candidate]:
    """One model's entries read as the layout `name`, once for each payload column that has that layout's shape."""
    layout, usual = LAYOUTS[name], LAYOUTS[name].defaults
    if "payload" not in usual or (layout.is_shared and not model):
        return
    event = _event(log, layout, entries)
    if layout.created and not event:
        return
    kinds = [(entry[event] or "").lower() if event else "" for entry in entries]
    created = [entry for entry, kind in zip(entries, kinds, strict=True) if kind in layout.created]
    updated = [entry for entry, kind in zip(entries, kinds, strict=True) if kind in layout.updated or not event]
    for payload in payloads:
        first, later = _payloads(created, payload, layout.path), _payloads(updated, payload, layout.path)
        if not _has_shape(layout, len(created), first, len(updated), later):
            continue
        lives = _live_tables(log, first + later, "".join(filter(None, model)) or "?")
        found = replace(log, keys={"layout": name, **log.keys, "payload": payload.name}, lives=lives)
        found = _with_revisions(found, entries) if layout.join else found
        record_id, link = _record_id(found, payload, entries, first + later)
        if not record_id or not found.times:
            continue
        changes = [each for each in payloads if each != payload and _are_pairs(_payloads(updated, each, ()))]
        yield replace(
            found,
            keys={**found.keys, **({"event": event.name} if event else {}), **(live_keys(lives[0]) if lives else {})},
            columns=(
                *(each for each in found.columns if each not in (payload, *changes)),
                *_attributes(found, payload, first + later),
            ),
            record_ids=[record_id],
            times=[each for each in found.times if each.name == usual.get("recorded_at")] or found.times,
            sequence=log.table.key if log.table.key and log.table.key.type in words.INTEGER_TYPES else log.sequence,
            link=link,
            changes=changes[0] if changes and layout.shape is Shape.BEFORE else None,
        )


def _event(log: Candidate, layout: Layout, entries: Sequence[Entry]) -> Column | None:
    """The column in which entries are marked as this layout marks them."""
    fitting = []
    for column in log.columns:
        seen = {(entry[column] or "").lower() for entry in entries}
        is_usual = column.name == layout.defaults.get("event")
        if seen & set(layout.created) and (is_usual or len(seen - {*layout.created, *layout.updated}) <= 2):
            fitting.append((is_usual, bool(seen & set(layout.updated)), column))
    return max(fitting, key=lambda fit: fit[:2])[2] if fitting else None


def _has_shape(layout: Layout, creations: int, first: Payloads, updates: int, later: Payloads) -> bool:
    """Whether the payloads suit the layout. `first` come from the `creations`, and `later` from the `updates`."""
    widest = max((len(row) for _, row in first + later), default=0)
    are_whole = len(later) >= 0.9 * updates and all(len(row) > widest / 2 for _, row in later)
    if layout.shape is Shape.BEFORE:
        return bool(later) and not first and are_whole and not _are_pairs(later)
    if not widest or len(first) < 0.9 * creations:
        return False
    if layout.shape is Shape.WHOLE:
        return are_whole and not _are_pairs(first + later)
    paired = (layout.pairs == "true", layout.pairs != "false")
    return _are_pairs(first) == paired[0] and (not later or _are_pairs(later) == paired[1])


def _are_pairs(payloads: Payloads) -> bool:
    values = [value for _, row in payloads for value in row.values()]
    return sum(map(is_pair, values)) > 0.8 * len(values)


def _with_revisions(log: Candidate, entries: Sequence[Entry]) -> Candidate:
    """Joins the table of revisions, which holds each entry's time and author. Without one, the log has no time."""
    numbers = [each for each in log.columns if each.type in words.INTEGER_TYPES and not each.in_key]
    pointer = log.table.column("revision_id") or max(numbers, key=lambda c: len({e[c] for e in entries}), default=None)
    if not (pointer and (revisions := _revisions(log, pointer)) and revisions.key):
        return replace(log, times=[])
    wanted = [each for each in revisions.columns if not each.in_key and each.type != "text"]
    wanted.sort(key=lambda each: each.type not in words.TIME_TYPES)
    both = joined(log, revisions, "r", f"r.{revisions.key.spelling} = v.{pointer.spelling}", wanted)
    return replace(both, times=[each for each in both.columns[len(log.columns) :] if each.type in words.TIME_TYPES])


def _revisions(log: Candidate, pointer: Column) -> Table | None:
    """The table that `pointer` refers to, or else the only one with the columns of django-reversion's revisions."""
    tables = _other_tables(log)
    likely = [table for table in tables if pointer.refers_to[:1] == (table.spelling,)] or [
        table
        for table in tables
        if table not in log.lives
        and sorted(c.type.rstrip("248") for c in table.columns)[-2:] == ["text", "timestamptz"]
        if len(table.columns) == 4 or table.column("date_created")
    ]
    likely = [table for table in likely if table.column("date_created")] or likely
    likely = [table for table in likely if pointer.refers_to or _ends_alike(log, pointer, table)]
    return likely[0] if len(likely) == 1 else None


def _ends_alike(log: Candidate, pointer: Column, revisions: Table) -> bool:
    """Whether the table's highest key is the log's highest revision. Without a foreign key, that is the best sign."""
    if not (revisions.key and revisions.key.readable and revisions.key.type in words.INTEGER_TYPES):
        return False
    last = f"select max({revisions.key.spelling}) from {revisions.spelling}"
    ((is_alike,),) = log.catalogue.read(f"select max({pointer.spelling}) = ({last}) from {log.table.spelling}")
    return bool(is_alike)


def _record_id(
    log: Candidate, payload: Column, entries: Sequence[Entry], rows: Payloads
) -> tuple[Column | None, str | None]:
    """The column of record ids, and the SQL for the live table's key if the payload has that."""
    key = log.live.key.name if log.live and log.live.key else "id"
    is_inside = log.layout.shape is Shape.WHOLE and all(key in row for _, row in rows)
    link = f"({log.alias}.{_json(payload)} ->> {literal(key)})" if is_inside else None
    if usual := log.table.column(log.layout.defaults.get("record_id", "")):
        return usual, link
    if is_inside:
        return Column(inside := f"({_json(payload)} ->> {literal(key)})", inside, "text"), link
    values = {each: [entry[each] for entry in entries] for each in log.table.columns if each in entries[0]}
    possible = [
        column
        for column, seen in values.items()
        if column.type in words.ID_TYPES and all(value and " " not in value for value in seen)
        if len(set(seen)) < len(seen)
    ]
    return max(possible, key=lambda column: len(set(values[column])), default=None), None


def _attributes(log: Candidate, payload: Column, rows: Payloads) -> Iterator[Column]:
    """The payload's keys, as columns of the live table's types. Only JSON of whole rows can be reached in SQL too."""
    live = log.live
    for key in dict.fromkeys(str(key) for _, row in rows for key in row):
        column = live and (live.column(key) or (log.layout.shape is not Shape.BEFORE and live.column(f"{key}_id")))
        if live and not column:
            continue
        steps = [step if step.isdigit() else literal(step) for step in log.layout.path]
        reach = f"{' -> '.join([_json(payload), *steps])} ->> {literal(key)}"
        is_taken = any(each.name in (key, key.lower()) for each in log.columns)
        is_text = all(isinstance(_new(row.get(key)), str | None) for _, row in rows)
        yield Column(
            f"{payload.name}.{key}" if is_taken else key,
            reach if log.layout.shape is Shape.WHOLE else "",
            column.type if column else "text" if is_text else "",
            refers_to=column.refers_to if column else (),
            attribute=column.name if column else key,
        )


def _new(value: Any) -> Any:
    return value[1] if is_pair(value) else value


def _json(payload: Column) -> str:
    return payload.spelling if payload.type in words.JSON_TYPES else f"{payload.spelling}::jsonb"


def _likelihood(found: Candidate) -> tuple[bool, ...]:
    """Ranks the layouts that fit: first with a live table, then with the library's own names, then generic ones."""
    return bool(found.lives), found.is_as_usual, "table" not in found.layout.defaults
