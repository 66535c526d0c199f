"""What reading a note gives, whatever its format."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal, NamedTuple

MAX_NOTE_BYTES = 1_000_000
MAX_DEPTH = 100
SHORT = 200
"""Shorter texts, such as a line alone, recur from note to note, so what they read as is remembered."""

Cause = Literal["malformed", "too_large", "too_deep", "format", "ciphertext"]


class UnreadableNoteError(Exception):
    """A note that is malformed, too large or too deeply nested. The message holds none of its text."""

    def __init__(self, cause: Cause, message: str = "") -> None:
        super().__init__(cause, message)
        self.cause = cause

    def __str__(self) -> str:
        return str(self.args[1] or self.cause)


def check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise UnreadableNoteError("too_deep", f"nested beyond {MAX_DEPTH} levels")


@dataclass(frozen=True, slots=True)
class Section:
    """A name and its own text. The sections that follow at a greater level stand under it."""

    name: str
    text: str
    level: int = 0


class LineChange(NamedTuple):
    """The line before and after a save, and whether the save changed nothing else."""

    before: str
    after: str
    alone: bool


class Change(NamedTuple):
    """What one save did. `fields` changed, `unreadable` could not be compared. `anything` is set only on request."""

    line: LineChange | None = None
    fields: tuple[str, ...] = ()
    unreadable: tuple[str, ...] = ()
    anything: bool = False


REST_CHANGED = Change(anything=True)


def with_edit_elsewhere(
    change: Change | None, edited: Collection[str | None], field_names: tuple[str, ...], anything: bool
) -> Change | None:
    """The change, if the same save also edited text outside the line, some of it in the `edited` fields."""
    line, changed = (change.line, change.fields) if change else (None, ())
    fields = tuple(name for name in field_names if name in changed or name in edited) if edited else changed
    line = line and LineChange(line.before, line.after, False)
    return Change(line, fields, (), anything) if line or fields or anything else None


class Found(NamedTuple):
    text: str
    by: Literal["label", "sentence"] | None
