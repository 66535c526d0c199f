"""Read a version of a record, or compare two, whether the line has a column of its own or lies in a whole note."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from functools import lru_cache

from monitor.notes import stamps
from monitor.notes.document import Line, joined
from monitor.notes.formats import is_rich, lines_of, opened
from monitor.notes.headings import Keys, keys_of
from monitor.notes.labelled import without_ignored
from monitor.notes.normal import differ, normalise, same, section_key
from monitor.notes.note import REST_CHANGED, SHORT, Change, Found, LineChange, Section, UnreadableNoteError
from monitor.notes.relayout import laid_out_like
from monitor.notes.rewording import is_all_counted, is_reworded
from monitor.notes.signers import without_signers

# Raise this with any change to the package that could alter a count.
READER_VERSION = 3

Version = tuple[str | None, ...]


class Reader(ABC):
    """A version ends with the texts of `field_columns`. All but `compare_columns` may raise UnreadableNoteError."""

    def __init__(
        self, ignore: Iterable[str], field_columns: Iterable[str], labelled_fields: Iterable[str] = ()
    ) -> None:
        self._ignored = keys_of(ignore)
        names = tuple(field_columns)
        self._field_columns = tuple(enumerate(names, -len(names)))
        self.field_names = (*labelled_fields, *names)

    @abstractmethod
    def find(self, version: Version) -> Found: ...

    @abstractmethod
    def sections(self, version: Version) -> tuple[Section, ...]: ...

    @abstractmethod
    def _compare(self, before: Version, after: Version, anything: bool) -> Change | None: ...

    def line(self, version: Version) -> str:
        return self.find(version).text

    def fields(self, version: Version) -> dict[str, str | None]:
        """Each field's text, or None if its column cannot be read."""
        texts: dict[str, str | None] = {}
        for at, name in self._field_columns:
            try:
                texts[name] = _column(version[at], self._ignored)
            except UnreadableNoteError:
                texts[name] = None
        return texts

    def compare(self, before: Version, after: Version, *, anything: bool = False) -> Change | None:
        """None if neither the line nor a field changed, nor, when `anything` is asked for, the rest."""
        change = self._compare(before, after, anything)
        if not self._field_columns or not (columns := self.compare_columns(before, after)):
            return change
        return (
            change._replace(fields=change.fields + columns.fields, unreadable=columns.unreadable) if change else columns
        )

    @property
    def comparer(self) -> Callable[[Version, Version, bool], Change | None]:
        """`compare` for a loop over many pairs, with no step that this reader does not need."""
        if not self._field_columns:
            return self._compare
        return lambda before, after, anything: self.compare(before, after, anything=anything)

    def compare_columns(self, before: Version, after: Version) -> Change | None:
        changed, unreadable = [], []
        for at, name in self._field_columns:
            try:
                if _columns_differ(before[at], after[at], self._ignored):
                    changed.append(name)
            except UnreadableNoteError:
                unreadable.append(name)
        return Change(None, tuple(changed), tuple(unreadable)) if changed or unreadable else None

    def line_change(self, before: Version, after: Version) -> LineChange | None:
        change = self._compare(before, after, False)
        return change.line if change else None


class ColumnReader(Reader):
    """Reads `(line, *rest, *field columns)`."""

    def __init__(
        self, rest_names: Iterable[str], ignore: Iterable[str] = (), *, field_columns: Iterable[str] = ()
    ) -> None:
        super().__init__(ignore, field_columns)
        self._rest = [(at, name) for at, name in enumerate(rest_names, 1) if section_key(name) not in self._ignored]
        self._short_line, self._short_change = lru_cache(4096)(self._line), lru_cache(4096)(self._line_change)

    def find(self, version: Version) -> Found:
        return (self._short_line if len(version[0] or "") < SHORT else self._line)(version[0])

    def sections(self, version: Version) -> tuple[Section, ...]:
        return tuple(Section(name, _column(version[at], self._ignored)) for at, name in self._rest)

    def _compare(self, before: Version, after: Version, anything: bool) -> Change | None:
        was, now, line = before[0], after[0], None
        if was != now:
            line = (self._short_change if len(was or "") < SHORT > len(now or "") else self._line_change)(was, now)
        if not (line or anything):
            return None
        for at, _ in self._rest:
            if _columns_differ(before[at], after[at], self._ignored):
                return Change(LineChange(line.before, line.after, False), (), (), anything) if line else REST_CHANGED
        return line and Change(line, (), (), anything)

    def _line(self, stored: str | None) -> Found:
        text = _column(stored, self._ignored)
        return Found(text, "label" if text else None)

    def _line_change(self, before: str | None, after: str | None) -> LineChange | None:
        if not _columns_differ(before, after, self._ignored):
            return None
        return LineChange(_column(before, self._ignored), _column(after, self._ignored), True)


def _columns_differ(before: str | None, after: str | None, ignored: Keys) -> bool:
    """Markdown is not read in a column, unless that explains why an editor saved its text as HTML."""
    if before == after:
        return False
    if before and after and opened(before) is before and opened(after) is after:
        if is_reworded(before, after, ignored):
            return True
        if _is_plain(f"{before}\n{after}", ignored):
            return differ(before, after)
    was, now = _lines_of_pair(before, after, ignored, literal=True)
    if same(_shown(was, ignored, True), _shown(now, ignored, True)):
        return False
    if is_rich(before) == is_rich(after):
        return True
    was, now = _lines_of_pair(before, after, ignored, literal=False)
    return not same(_shown(was, ignored, True), _shown(laid_out_like(was, now), ignored, True))


def _lines_of_pair(
    before: str | None, after: str | None, ignored: Keys, literal: bool
) -> tuple[list[Line], list[Line]]:
    was, now = (lines_of(opened(text), ignored=ignored, literal=literal) for text in (before, after))
    return without_signers(was, now), without_signers(now, was)


def _column(text: str | None, ignored: Keys) -> str:
    note = opened(text)
    if not text or (note is text and _is_plain(text, ignored)):
        return normalise(text)
    return _shown(lines_of(note, ignored=ignored, literal=True), ignored, False)


def _is_plain(text: str, ignored: Keys) -> bool:
    """Whether it is sure to read as it stands: no tags, entities, stamps or ignored lines."""
    return "<" not in text and "&" not in text and is_all_counted(text, ignored)


def _shown(lines: list[Line], ignored: Keys, nesting: bool) -> str:
    lines = stamps.without_stamps(lines)
    return joined(without_ignored(lines, ignored, frozenset()) if ignored else lines, nesting)
