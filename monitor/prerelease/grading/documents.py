"""JSON, JSON Lines and YAML files, as the records they hold."""

import json
from collections import Counter
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

import yaml

from monitor.errors import InputError
from monitor.files import read_text

FORMATS = {".json": "JSON", ".jsonl": "JSON Lines", ".ndjson": "JSON Lines", ".yaml": "YAML", ".yml": "YAML"}
MAX_DEPTH = 100
MAX_VALUES_PER_CHARACTER = 20


def format_of(path: Path) -> str:
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"The name {path} does not say what format it is.", "End it with .json, .jsonl or .yaml.")
    return FORMATS[path.suffix.lower()]


def read_records(path: Path) -> list[Any]:
    """Each document is one record, a list of them, or such a list under `scenarios`."""
    text, kind = read_text(path), format_of(path)
    try:
        documents = list(_yaml_documents(text) if kind == "YAML" else _json_documents(text, kind == "JSON Lines"))
    except RecursionError:
        raise InputError(f"{path} is nested too deeply.", f"Keep within {MAX_DEPTH} levels.") from None
    except ValueError as error:
        raise InputError(f"{path} is not valid {kind}: {error}.", "Correct the file at that place.") from None
    records = []
    for document in documents:
        inner = document.get("scenarios", document) if isinstance(document, dict) else document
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
    """Parsers keep the last of two equal keys, which would drop a criterion without a word."""
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {key[:40]!r} appears twice in one mapping")
    return mapping


class _Composer(yaml.CBaseLoader):
    """Counts its depth, because libyaml's composer recurses in C until the process dies."""

    depth = 0

    def descend_resolver(self, current_node: object, current_index: object) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise RecursionError

    def ascend_resolver(self) -> None:
        self.depth -= 1


def _yaml_documents(text: str) -> Iterator[Any]:
    """Scalars stay text, since YAML would read the reply `No` as false and the time `10:30` as 630."""
    values, limit = count(), MAX_VALUES_PER_CHARACTER * len(text)

    def plain(node: yaml.Node) -> Any:
        if next(values) > limit:
            raise ValueError(f"its aliases expand to over {MAX_VALUES_PER_CHARACTER} values for each character")
        if isinstance(node, yaml.ScalarNode):
            return None if not node.style and node.value in ("", "~", "null", "Null", "NULL") else node.value
        if isinstance(node, yaml.SequenceNode):
            return [plain(item) for item in node.value]
        return _merged([(str(plain(key)), plain(value)) for key, value in node.value], node.start_mark.line + 1)

    try:
        documents = map(plain, yaml.compose_all(text, Loader=_Composer))
        yield from (document for document in documents if document is not None)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise ValueError(f"line {line}: {error.problem} (text that holds a colon or a quote needs quoting)") from None
    except yaml.YAMLError:
        raise ValueError("it holds a control character") from None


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
