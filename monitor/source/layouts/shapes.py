"""The SQL for each shape of history."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from psycopg.sql import NULL, SQL, Composable, Identifier

from monitor import config
from monitor.config.layouts import Shape
from monitor.errors import InputError
from monitor.source.layouts.payloads import TEXT_TYPES
from monitor.source.layouts.rebuilding import Attribute, Rebuilder
from monitor.source.queries import operators_sql

if TYPE_CHECKING:
    from monitor.source.relation import Relation

TRUE = SQL("true")
NO_TEXT = SQL("NULL::text")


def beside(old: "Relation", live: "Relation", history: config.History) -> "Relation":
    """The old versions and the live rows as one relation, with the columns that both have.

    A column that only the old versions have, such as archived_by, describes the save that replaced them.
    """
    key = live.exact_name(history.live_id)
    common = {name: name for name in old.columns if name in live.columns and name != key}
    with suppress(InputError):  # Reported as a missing column.
        common[old.exact_name(history.record_id)] = key
    both = SQL("(SELECT {} FROM {} AS old_versions UNION ALL SELECT {} FROM {})").format(
        SQL(", ").join(map(Identifier, common)), old.sql, SQL(", ").join(map(Identifier, common.values())), live.sql
    )
    return replace(old, sql=both, columns={name: old.columns[name] for name in common}, table=None)


def with_reader(
    relation: "Relation", live: "Relation | None", history: config.History, fields: Sequence[config.WatchedField]
) -> "Relation":
    """Adds the rows that are versions, and the parts of sql/layout_entries.sql."""
    layout, column = history.kept_as, relation.column
    names = [history.clinician, history.rule, history.release, history.segment, *history.text_columns]
    names += [each.column for each in fields if each.column]
    attributes = tuple(
        Attribute(place, key, live.columns.get(key) if live else None)
        for place, name in enumerate(names)
        if name and name in relation.computed and (key := relation.computed[name].key)
    )
    live_row: Composable = NO_TEXT
    if live and attributes and layout.shape is Shape.BEFORE:
        kind = live.type_of(history.live_id)
        cast_to = None if kind == relation.type_of(history.record_id) else kind
        live_row = _live_row(live.sql, live.exact_name(history.live_id), cast_to, attributes)
    event = column(history.event) if history.event else NULL
    is_version = SQL(" AND ").join([event_condition(layout.is_version, event), _condition(history.where)])
    recorded_at = column(history.recorded_at)
    if history.stored_timezone and relation.type_of(history.recorded_at) == "timestamp":
        recorded_at = in_zone(recorded_at, history.stored_timezone)
    is_whole_number = not history.sequence or relation.type_of(history.sequence) in ("int2", "int4", "int8")
    aliases = [Identifier(f"value_{place}") for place in range(len(names))]
    values = [SQL("{}::text").format(column(name) if name else NULL) for name in names]
    parts = _authors(history) | {
        "relation": relation.sql,
        "alias": relation.alias,
        "record_id": column(history.record_id),
        "recorded_at": recorded_at,
        "order": column(history.sequence) if history.sequence else SQL("NULL::int"),
        "sequence": SQL("sequence" if is_whole_number else "rank() OVER (PARTITION BY record_id ORDER BY sequence)"),
        "is_note": _condition(history.is_note),
        "is_version": is_version,
        "has_pairs": event_condition(layout.pairs, event),
        "payload": column(history.payload) if history.payload and attributes else NULL,
        "live_row": live_row,
        "names": SQL(", ").join(aliases),
        "values": SQL(", ").join(SQL("{} AS {}").format(*pair) for pair in zip(values, aliases, strict=True)),
    }
    reader = Rebuilder(layout, parts, attributes)
    return replace(relation, where=SQL("({} AND {})").format(parts["is_note"], is_version), reader=reader)


def in_json(payload: Composable, path: Sequence[str]) -> Composable:
    return SQL("({}::jsonb #>> {}::text[])").format(payload, list(path))


def in_zone(local_time: Composable, zone: config.Zone) -> Composable:
    """To the server a bare CET is a fixed offset. After a colon it is the zone of that name, with its summer time."""
    name = str(zone)
    return SQL("({} AT TIME ZONE {})").format(local_time, name if "/" in name or name == "UTC" else f":{name}")


def event_condition(template: str | None, event: Composable) -> Composable:
    return SQL("({})").format(SQL(template).format(event=event)) if template else TRUE


def _condition(text: str | None) -> Composable:
    return operators_sql(text) if text else TRUE


def _authors(history: config.History) -> dict[str, Composable]:
    """Under first_version_is_ai any version might be the draft, and the caller finds out which."""
    is_system = SQL("({} IS TRUE)").format(_condition(history.is_system or "false"))
    is_ai = SQL("({} IS TRUE AND NOT {})").format(_condition(history.is_ai), is_system) if history.is_ai else TRUE
    return {"is_ai": is_ai, "is_system": is_system}


def _live_row(live: Composable, key: str, cast_to: str | None, attributes: Sequence[Attribute]) -> Composable:
    """The attributes' current values as an array of texts, for the record of a row called `entry`."""
    values = [
        SQL("live_row.{}::text" if each.type in TEXT_TYPES else "to_jsonb(live_row.{}) #>> '{{}}'").format(
            Identifier(each.key)
        )
        for each in attributes
    ]
    return SQL("(SELECT ARRAY[{}]::text[] FROM {} AS live_row WHERE live_row.{} = entry.record_id{})").format(
        SQL(", ").join(values),
        live,
        Identifier(key),
        SQL("::text::{}").format(Identifier(cast_to)) if cast_to else SQL(""),
    )
