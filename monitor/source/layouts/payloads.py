"""The JSON or YAML in which a log keeps a row, and one spelling for each of the row's values."""

import json
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal, InvalidOperation
from typing import Any

from pydantic_core import from_json

TEXT_TYPES = ("text", "varchar", "bpchar", "citext")


def decode(payload: str | None, wanted: Collection[str] = ()) -> Any:
    """Plain dicts, lists and scalars. None if there is nothing, or it is malformed, too deep or an alias bomb.

    YAML is slow to read, so a mapping is cut short once it has given all the `wanted` keys.
    """
    if not payload:
        return None
    try:
        if not payload.startswith("---"):
            return from_json(payload)
        import monitor.source.layouts.safe_yaml as yaml  # Most histories have none, and should not wait for PyYAML.

        return yaml.from_yaml(payload, wanted)
    except ValueError:
        return None


def speller(column_type: str | None) -> Callable[[Any], str | None]:
    """A log and its live table write the same time, number or JSON differently, which must not pass for an edit."""
    if column_type in ("timestamp", "timestamptz"):
        return _moment
    if column_type in ("numeric", "float4", "float8"):
        return _number
    if column_type in ("json", "jsonb") or (column_type or "").startswith("_"):
        return _structure
    return _text


def _text(value: Any) -> str | None:
    if value is None or type(value) is str:
        return value
    return json.dumps(value, ensure_ascii=False)


def _structure(value: Any) -> str | None:
    if isinstance(value, str) and (inner := decode(value)) is not None:
        value = inner
    return None if value is None else json.dumps(value, ensure_ascii=False, sort_keys=True)


def _moment(value: Any) -> str | None:
    text = _text(value.get("utc") if isinstance(value, dict) else value)  # Rails' TimeWithZone is a mapping.
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(re.sub(r" (?=[Z+-])", "", text or ""))
        # To the second, since JSON often keeps fewer digits than the column.
        return (moment.astimezone(UTC) if moment.tzinfo else moment).isoformat(" ")[:19]
    return text


def _number(value: Any) -> str | None:
    text = _text(value)
    with suppress(InvalidOperation, ValueError):
        return f"{float(Decimal((text or '').rpartition(':')[2])):.15g}"  # Ruby's BigDecimal is `18:0.125e2`.
    return text
