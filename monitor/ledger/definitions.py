"""What a stored count depends on. Each part is a hash, because a condition such as is_ai may name a person."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import combinations, product
from typing import Any

from monitor.config import Config
from monitor.notes import READER_VERSION

BREAKDOWN_KEYS = ("rule", "release", "segment")
KEYS_THAT_ALTER_NO_TOTAL = {
    *BREAKDOWN_KEYS,
    *("clinician", "found_in", "since", "sections", "name", "transcript", "transcript_query"),
}
KEYS_THAT_MOVE_NO_ROW = {
    *("is_ai", "first_version_is_ai", "is_system", "sequence", "horizon_days"),
    *("line", "rest", "note", "format", "labels", "ignore"),
}
MOST_GUESSES = 5000


@dataclass(frozen=True)
class Definition:
    """The settings behind the line's counts, or a field's. An empty text means that the part is not known."""

    counting: str = ""
    """The settings that say what is counted."""
    reading: str = ""
    """What alters a count only now and then: the reader's version or, for a field, the other fields' labels."""
    labels: dict[str, str | None] = field(default_factory=dict)
    """What each breakdown is made from; None if there is no such breakdown."""
    fields: dict[str, "Definition"] = field(default_factory=dict)
    rows: str = ""
    """The settings that say which rows fall on which day."""

    @classmethod
    def of(cls, config: Config) -> "Definition":
        history = config.history
        labels = {key: getattr(history, key) for key in (*BREAKDOWN_KEYS, "clinician")}
        fields = {
            each.name: cls(
                _hash(sorted(each.labels), each.column),
                _hash(sorted(label for other in config.fields for label in other.labels if each.labels)),
            )
            for each in config.fields
        }
        reading = _hash(READER_VERSION, bool(history.name and history.note))
        kinds = {"kind": None if history.name else "dates"}
        counting = _counting_keys(config)
        rows = _hash(config.timezone, {key: counting[key] for key in counting.keys() - KEYS_THAT_MOVE_NO_ROW})
        return cls(_hash(config.timezone, counting), reading, _hashed(labels) | kinds, fields, rows)

    @classmethod
    def from_json(cls, text: str) -> "Definition":
        parts = json.loads(text)
        return cls(**parts | {"fields": {name: cls(**each) for name, each in parts["fields"].items()}})

    def as_json(self) -> str:
        return json.dumps(self, default=vars, sort_keys=True)

    @property
    def key(self) -> str:
        return _hash(self.as_json())


def of_format_1(key: str, config: Config, columns: Iterable[str]) -> Definition:
    """Format 1 kept only one hash of everything. It is recognised if the config differed at most in its breakdowns."""
    keys = _counting_keys(config)
    for labels in _likely_labels(config, list(columns)):
        if key == _hash(config.timezone, 1, keys | {name: column for name, column in labels.items() if column}):
            return Definition(Definition.of(config).counting, labels=_hashed(labels))
    return Definition()


def _likely_labels(config: Config, columns: list[str]) -> Iterator[dict[str, str | None]]:
    """Guesses at the old rule, release and segment columns: today's or none first, then more and more others."""
    for how_many in (count for count in range(4) if count < 2 or len(columns) ** count <= MOST_GUESSES):
        for free in combinations(BREAKDOWN_KEYS, how_many):
            choices = (columns if key in free else [getattr(config.history, key), None] for key in BREAKDOWN_KEYS)
            yield from (dict(zip(BREAKDOWN_KEYS, choice, strict=True)) for choice in product(*choices))


def _counting_keys(config: Config) -> dict[str, Any]:
    keys = config.history.model_dump(exclude=KEYS_THAT_ALTER_NO_TOTAL, exclude_defaults=True)
    return {key: sorted(value, key=str) if isinstance(value, tuple) else value for key, value in keys.items()}


def _hashed(labels: dict[str, str | None]) -> dict[str, str | None]:
    return {key: column and _hash(column) for key, column in labels.items()}


def _hash(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()
