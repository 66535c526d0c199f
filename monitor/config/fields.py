"""[[fields]]: the parts of the note that are watched beside the line."""

import unicodedata
from collections.abc import Iterator, Sequence
from typing import Self

from pydantic import model_validator

from monitor.config.history import History
from monitor.config.values import Text, Texts
from monitor.toml import Section

MOST_FIELDS = 50


class WatchedField(Section):
    name: Text
    labels: Texts = ()
    column: Text | None = None

    @model_validator(mode="after")
    def _has_one_place(self) -> Self:
        if bool(self.labels) == bool(self.column):
            raise ValueError("give either labels (headings or JSON keys of a whole note) or column, and not both")
        return self


def clashes(fields: Sequence[WatchedField], history: History) -> Iterator[str]:
    """An error for each name, label or column that a field shares with another field, the line or history.ignore."""
    if len(fields) > MOST_FIELDS:
        yield f"fields: there are {len(fields)}, and at most {MOST_FIELDS} can be watched. Keep those that matter most"
        return
    taken = {
        (key, _spelling(key, value)): "the line in [history]"
        for key, values in (("name", [history.line_name]), ("label", history.labels), ("column", [history.line]))
        for value in values
        if value
    }
    own = {getattr(history, key): f"history.{key}" for key in ("record_id", "recorded_at", "sequence")}
    taken |= {("column", column): key for column, key in own.items() if column}
    ignored = {_spelling("label", name) for name in history.ignore}
    for number, field in enumerate(fields, 1):
        place = f"fields[{number}]"
        if field.labels and not history.note:
            yield f'{place}.labels: need a whole note in history.note. Name its column instead: column = "..."'
        for key, values in (("name", [field.name]), ("label", field.labels), ("column", [field.column])):
            for value in filter(None, values):
                if (owner := taken.setdefault((key, _spelling(key, value)), place)) != place:
                    yield f'{place}: the {key} "{value}" already belongs to {owner}. Change or remove one of the two'
                elif key != "name" and _spelling("label", value) in ignored:
                    yield f'{place}: the {key} "{value}" is in history.ignore too. Take it out of one of the two'


def _spelling(key: str, value: str) -> str:
    """Names and labels that differ only in case, width, spacing or punctuation are the same to a reader."""
    if key == "column":
        return value
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", value).casefold())) or value
