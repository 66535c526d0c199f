"""Read a version of a record, whether the line has a column of its own or lies in a whole note."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache
from typing import Protocol

from monitor.notes.json_note import JsonNotes
from monitor.notes.labels import LineFinder
from monitor.notes.markup import prepare
from monitor.notes.normal import normalise, section_key
from monitor.notes.note import MAX_NOTE_BYTES, LineChange, Note, Section, UnreadableNoteError
from monitor.notes.outline import Outliner

# Raise this with any change to the package that could alter a count.
READER_VERSION = 1

Version = tuple[str | None, ...]

_ALWAYS_SMALL_ENOUGH = MAX_NOTE_BYTES // 4
_ANY_JSON = JsonNotes(frozenset(), frozenset())


class Reader(Protocol):
    """Each method may raise UnreadableNoteError."""

    def read(self, version: Version) -> Note: ...

    def line(self, version: Version) -> str:
        """The same as `read(version).line`, at less cost."""

    def line_change(self, before: Version, after: Version) -> LineChange | None:
        """None when the line is the same."""


class ColumnReader:
    """Reads `(line, *rest)`, with one section for each column of the rest."""

    def __init__(self, rest_names: Iterable[str], ignore: Iterable[str] = ()) -> None:
        ignored = _keys(ignore)
        self._columns = [(at, name) for at, name in enumerate(rest_names, 1) if section_key(name) not in ignored]

    def read(self, version: Version) -> Note:
        found = tuple(Section(name, _column(version[at])) for at, name in self._columns)
        return Note(self.line(version), found, found)

    def line(self, version: Version) -> str:
        return _column(version[0])

    def line_change(self, before: Version, after: Version) -> LineChange | None:
        old, new = _column(before[0]), _column(after[0])
        if old == new:
            return None
        return LineChange(old, new, before[1:] == after[1:] or self.read(before).rest == self.read(after).rest)


class NoteReader:
    """Reads `(note,)` as "text", "html" or "json".

    `headings` are names to take for headings even when they stand alone without markup. They alter no count.
    """

    def __init__(
        self, format: str, labels: Iterable[str], ignore: Iterable[str] = (), headings: Iterable[str] = ()
    ) -> None:
        self._reader: Reader
        if format == "json":
            self._reader = _JsonReader(labels, ignore)
        elif format == "html":
            from monitor.notes.html_text import html_text  # lxml is slow to import

            # In a run of saves, the later note of one pair is the earlier note of the next.
            as_text = lru_cache(maxsize=2)(lambda html: prepare(html_text(html)))
            self._reader = _TextReader(as_text, labels, ignore, headings)
        elif format == "text":
            self._reader = _TextReader(prepare, labels, ignore, headings)
        else:
            raise ValueError(f"unknown note format: {format}")

    def read(self, version: Version) -> Note:
        return self._reader.read(version)

    def line(self, version: Version) -> str:
        return self._reader.line(version)

    def line_change(self, before: Version, after: Version) -> LineChange | None:
        return self._reader.line_change(before, after)


class _TextReader:
    def __init__(
        self, as_text: Callable[[str], str], labels: Iterable[str], ignore: Iterable[str], headings: Iterable[str]
    ) -> None:
        self._as_text = as_text
        self._finder = LineFinder(_keys(labels), _keys(ignore))
        self._outliner = Outliner(_keys(ignore), _keys(headings))

    def read(self, version: Version) -> Note:
        text = self._as_text(_note(version))
        split = self._finder.split(text, self._finder.search(text))
        return Note(split.line, self._outliner.sections(split), self._outliner.rest(split))

    def line(self, version: Version) -> str:
        text = self._as_text(_note(version))
        return self._finder.split(text, self._finder.search(text)).line

    def line_change(self, before: Version, after: Version) -> LineChange | None:
        finder, rest = self._finder, self._outliner.rest
        old_text, new_text = self._as_text(_note(before)), self._as_text(_note(after))
        old_label, new_label = finder.search(old_text), finder.search(new_text)
        if old_label and new_label and finder.surely_same(old_label, new_label):
            return None
        old, new = finder.split(old_text, old_label), finder.split(new_text, new_label)
        if old.line == new.line:
            return None
        return LineChange(old.line, new.line, old.pieces == new.pieces or rest(old) == rest(new))


class _JsonReader:
    def __init__(self, labels: Iterable[str], ignore: Iterable[str]) -> None:
        self._notes = JsonNotes(_keys(labels), _keys(ignore))

    def read(self, version: Version) -> Note:
        return self._notes.read(_note(version))

    def line(self, version: Version) -> str:
        return self._notes.line(_note(version))

    def line_change(self, before: Version, after: Version) -> LineChange | None:
        old, new = self.line(before), self.line(after)
        return None if old == new else LineChange(old, new, self.read(before).rest == self.read(after).rest)


def _column(text: str | None) -> str:
    """A `json` or `text` column keeps the order of an object's keys, which programs shuffle when they save it again."""
    if text and text[0] in "{[":
        with suppress(UnreadableNoteError):
            return _ANY_JSON.words(text)
    return normalise(text)


def _keys(names: Iterable[str]) -> frozenset[str]:
    return frozenset(filter(None, map(section_key, names)))


def _note(version: Version) -> str:
    note = version[0] or ""
    if len(note) > _ALWAYS_SMALL_ENOUGH and len(note.encode(errors="replace")) > MAX_NOTE_BYTES:
        raise UnreadableNoteError("larger than 1 MB")
    return note
