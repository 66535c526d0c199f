"""Read a version of a record, whether the line has a column of its own or lies in a whole note."""

from collections.abc import Callable, Iterable, Sequence
from typing import Protocol

from monitor.notes.json_note import read_json
from monitor.notes.labels import label_pattern, split
from monitor.notes.markup import prepare
from monitor.notes.normal import normalise, section_key
from monitor.notes.note import MAX_NOTE_BYTES, LineChange, Note, Section, UnreadableNoteError
from monitor.notes.outline import Prose, kept_lines, prose, sections

# Raise this with any change to the package that could alter a count.
READER_VERSION = 1

Version = tuple[str | None, ...]

_ALWAYS_SMALL_ENOUGH = MAX_NOTE_BYTES // 4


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
        found = tuple(Section(name, normalise(version[at])) for at, name in self._columns)
        return Note(self.line(version), found, found)

    def line(self, version: Version) -> str:
        return normalise(version[0])

    def line_change(self, before: Version, after: Version) -> LineChange | None:
        old, new = normalise(before[0]), normalise(after[0])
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
            self._reader = _JsonReader(_keys(labels), _keys(ignore))
        elif format == "html":
            from monitor.notes.html_text import html_text  # lxml is slow to import

            self._reader = _TextReader(lambda html: prepare(html_text(html)), labels, ignore, headings)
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
        self._pattern = label_pattern(_keys(labels))
        self._ignored = _keys(ignore)
        self._headings = _keys(headings)

    def read(self, version: Version) -> Note:
        line, pieces = self._split(version)
        lines = kept_lines(pieces, self._ignored)
        return Note(line, sections(lines, self._headings), prose(lines))

    def line(self, version: Version) -> str:
        return self._split(version)[0]

    def line_change(self, before: Version, after: Version) -> LineChange | None:
        pattern = self._pattern
        old_text, new_text = self._as_text(_note(before)), self._as_text(_note(after))
        old_label, new_label = pattern.search(old_text), pattern.search(new_text)
        # Nothing before the first label bears on the line.
        if old_label and new_label and old_text[old_label.start() :] == new_text[new_label.start() :]:
            return None
        old, old_pieces = split(old_text, pattern, old_label)
        new, new_pieces = split(new_text, pattern, new_label)
        if old == new:
            return None
        return LineChange(old, new, old_pieces == new_pieces or self._rest(old_pieces) == self._rest(new_pieces))

    def _split(self, version: Version) -> tuple[str, list[str]]:
        text = self._as_text(_note(version))
        return split(text, self._pattern, self._pattern.search(text))

    def _rest(self, pieces: Sequence[str]) -> Prose:
        return prose(kept_lines(pieces, self._ignored))


class _JsonReader:
    def __init__(self, labels: frozenset[str], ignored: frozenset[str]) -> None:
        self._labels = labels
        self._ignored = ignored

    def read(self, version: Version) -> Note:
        return read_json(_note(version), self._labels, self._ignored)

    def line(self, version: Version) -> str:
        return self.read(version).line

    def line_change(self, before: Version, after: Version) -> LineChange | None:
        old, new = self.read(before), self.read(after)
        return None if old.line == new.line else LineChange(old.line, new.line, old.rest == new.rest)


def _keys(names: Iterable[str]) -> frozenset[str]:
    return frozenset(filter(None, map(section_key, names)))


def _note(version: Version) -> str:
    note = version[0] or ""
    if len(note) > _ALWAYS_SMALL_ENOUGH and len(note.encode(errors="replace")) > MAX_NOTE_BYTES:
        raise UnreadableNoteError("larger than 1 MB")
    return note
