"""JSON, JSON Lines and YAML files, as the records they hold."""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from monitor.errors import InputError
from monitor.files import odd_space, read_text

FORMATS = {".json": "JSON", ".jsonl": "JSON Lines", ".ndjson": "JSON Lines", ".yaml": "YAML", ".yml": "YAML"}
MAX_DEPTH = 100
MAX_EXPANSION = 200


def format_of(path: Path) -> str:
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"The name {path} does not say what format it is.", "End it with .json, .jsonl or .yaml.")
    return FORMATS[path.suffix.lower()]


def read_records(path: Path) -> list[Any]:
    """Each document is one record, a list of them, or such a list under `scenarios` or `results`."""
    text, kind = read_text(path), format_of(path)
    try:
        documents = list(_yaml_documents(text) if kind == "YAML" else _json_documents(text, kind == "JSON Lines"))
    except RecursionError:
        raise InputError(f"{path} is nested too deeply.", f"Keep within {MAX_DEPTH} levels.") from None
    except ValueError as error:
        raise InputError(f"{path} is not valid {kind}: {error}.", "Correct the file at that place.") from None
    records = []
    for document in documents:
        is_wrapper = isinstance(document, dict) and "transcript" not in document
        inner = document.get("scenarios", document.get("results", document)) if is_wrapper else document
        records += inner if isinstance(inner, list) else [inner]
    return records


def records_text(records: list[dict[str, Any]], path: Path) -> str:
    """The records in the format that the file's name calls for."""
    match format_of(path):
        case "YAML":
            return yaml.dump(records, Dumper=yaml.CSafeDumper, allow_unicode=True, sort_keys=False, width=120)
        case "JSON":
            return json.dumps(records, ensure_ascii=False, indent=2) + "\n"
        case _:
            return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def _json_documents(text: str, one_a_line: bool) -> Iterator[Any]:
    decoder = json.JSONDecoder(object_pairs_hook=_mapping)
    for skipped, document in enumerate(text.split("\n") if one_a_line else [text]):
        try:
            if document.strip():
                yield decoder.decode(document)
        except json.JSONDecodeError as error:
            hint = " (for one record a line, name the file .jsonl)" if error.msg == "Extra data" else ""
            raise ValueError(f"line {skipped + error.lineno}, column {error.colno}: {error.msg}{hint}") from None


def _mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Refuse a repeated key. Parsers keep only the last, which would silently drop a criterion."""
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {key[:40]!r} appears twice in one mapping")
    return mapping


def _yaml_documents(text: str) -> Iterator[Any]:
    try:
        yield from _YamlReader(text).documents()
    except yaml.MarkedYAMLError as error:
        number = error.problem_mark.line + 1 if error.problem_mark else 1
        lines = text.splitlines()[max(number - 2, 0) : number]  # A fault often shows only in the next line.
        hint = " (put text that holds a colon in quotes)" if "mapping values" in str(error.problem) else ""
        if any(line.lstrip(" ").startswith("\t") for line in lines):
            hint = " (indent with spaces, not with a tab)"
        raise ValueError(f"line {number}: {error.problem}{odd_space(''.join(lines)) or hint}") from None
    except yaml.YAMLError:
        raise ValueError("it holds a control character") from None


class _YamlReader:
    """Builds values from the parser's events, because `safe_load` reads the reply `No` as false and `10:30` as 630."""

    def __init__(self, text: str) -> None:
        self._events = yaml.parse(text, Loader=yaml.CBaseLoader)
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._size = 0
        self._limit = MAX_EXPANSION * len(text)

    def documents(self) -> Iterator[Any]:
        for event in self._events:
            if isinstance(event, yaml.NodeEvent) and (document := self._value(event, 0)) is not None:
                yield document

    def _value(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.AliasEvent):
            return self._aliased(event)
        before = self._size
        self._size += 1
        if isinstance(event, yaml.ScalarEvent):
            self._size += len(event.value)
            value = None if not event.style and event.value in ("", "~", "null", "Null", "NULL") else event.value
        else:
            value = self._collection(event, depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = value, self._size - before
        return value

    def _collection(self, start: Any, depth: int) -> Any:
        if depth > MAX_DEPTH:
            raise RecursionError
        items = []
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            items.append(self._value(event, depth))
        if isinstance(start, yaml.SequenceStartEvent):
            return items
        return _merged(list(zip(map(str, items[::2]), items[1::2], strict=True)), start.start_mark.line + 1)

    def _aliased(self, event: Any) -> Any:
        if event.anchor not in self._anchors:
            raise ValueError(f"line {event.start_mark.line + 1}: an alias has no anchor (put text with * in quotes)")
        value, size = self._anchors[event.anchor]
        self._size += size
        if self._size > self._limit:
            raise ValueError(f"its aliases expand it over {MAX_EXPANSION} times")
        return value


def _merged(pairs: list[tuple[str, Any]], line: int) -> dict[str, Any]:
    try:
        mapping = _mapping(pairs)
        inherited = mapping.pop("<<", [])
        for defaults in inherited if isinstance(inherited, list) else [inherited]:
            if not isinstance(defaults, dict):
                raise ValueError("<< must name a mapping")
            mapping = defaults | mapping
    except ValueError as error:
        raise ValueError(f"line {line}: {error}") from None
    return mapping
