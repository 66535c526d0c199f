"""Read and compare whole notes. `compare_in_full` is the definition, and the rest avoids it where that is safe."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from monitor.config import Config
from monitor.notes.document import Line
from monitor.notes.formats import Keyed, is_rich, lines_of, opened
from monitor.notes.json_note import looks_like_json
from monitor.notes.normal import section_key
from monitor.notes.note import SHORT, Change, Found, Section, UnreadableNoteError, with_edit_elsewhere
from monitor.notes.outline import Outline, Outliner
from monitor.notes.readers import ColumnReader, Reader, Version
from monitor.notes.rewording import is_reworded
from monitor.notes.shortcut import Shortcut
from monitor.notes.skeleton import UNSURE
from monitor.notes.stamps import STAMP_KEY
from monitor.notes.tags import is_page
from monitor.notes.visit_kind import with_title_marked


def reader_for(config: Config) -> Reader:
    history = config.history
    columns = [field.name for field in config.fields if field.column]
    if not history.format:
        return ColumnReader(history.rest, history.ignore, field_columns=columns)
    return NoteReader(
        history.format,
        history.labels,
        history.ignore,
        history.sections,
        fields={field.name: field.labels for field in config.fields if not field.column},
        field_columns=columns,
        named=bool(history.name),
    )


class NoteReader(Reader):
    """Reads `(note, *field columns)`, where the note is "text", "html" or "json".

    `fields` maps each field's name to its labels. `headings` are names that `sections` takes for headings even when
    they stand alone without markup. A `named` line runs to the end of its section, and is never a sentence.
    """

    def __init__(
        self,
        format: str,
        labels: Iterable[str],
        ignore: Iterable[str] = (),
        headings: Iterable[str] = (),
        *,
        fields: Mapping[str, Iterable[str]] | None = None,
        field_columns: Iterable[str] = (),
        named: bool = False,
        by_sentence: bool = True,
    ) -> None:
        if format not in ("text", "html", "json"):
            raise ValueError(f"unknown note format: {format}")
        labels, ignore = tuple(labels), tuple(ignore)
        fields = {name: tuple(each) for name, each in (fields or {}).items()}
        super().__init__(ignore, field_columns, fields)
        self._is_json, self._is_html, self._headings = format == "json", format == "html", tuple(headings)
        self._outliner = Outliner(labels, ignore, fields, whole_section=named, by_sentence=by_sentence and not named)
        field_labels = [label for each in fields.values() for label in each]
        self._shortcut = Shortcut(self._outliner, labels, ignore, field_labels, self._lines)
        self._compare_short, self._find_short = (
            lru_cache(4096)(self._compare_member),
            lru_cache(4096)(self._find_member),
        )

    def find(self, version: Version) -> Found:
        note = opened(version[0], self._is_json)
        if not isinstance(note, Keyed):
            return self._shortcut.find(note, self._is_page(note)) or self._find_in_full(note)
        if not self._has_label_key(note):
            return self._find_in_full(note)
        members = [(name, part) for name, part in note.value.items() if self._may_hold_line(name, part)]
        if len(members) == 1 and _is_short(members[0][1]):
            return self._find_short(*members[0])
        return self._find_in_full(Keyed(dict(members)))

    def fields(self, version: Version) -> dict[str, str | None]:
        texts: dict[str, str | None] = dict.fromkeys(self._outliner.field_names, "")
        if texts:
            note = opened(version[0], self._is_json)
            found = self._shortcut.fields(note, self._is_page(note)) if isinstance(note, str) else UNSURE
            texts.update(self._outliner.fields(self.outline(note)) if found is UNSURE else found)
        return texts | super().fields(version)

    def sections(self, version: Version) -> tuple[Section, ...]:
        return self._outliner.sections(self.outline(opened(version[0], self._is_json)), self._headings)

    def outline(self, note: str | Keyed) -> Outline:
        return self._outliner.outline(self._whole(note))

    def compare_in_full(self, before: str | Keyed, after: str | Keyed, anything: bool) -> Change | None:
        change = self._outliner.compare(self._whole(before), self._whole(after), anything)
        # Markdown is not read in a JSON string, unless that explains why an editor saved its text as HTML.
        if change and isinstance(before, Keyed) and is_rich(str(before)) != is_rich(str(after)):
            old, new = (self._lines(note, literal=False) for note in (before, after))
            return _least(change, self._outliner.compare(old, new, anything))
        return change

    def _compare(self, before: Version, after: Version, anything: bool) -> Change | None:
        old, new = opened(before[0], self._is_json), opened(after[0], self._is_json)
        if isinstance(old, str) and isinstance(new, str):
            is_html = "<" in old and is_page(old, self._is_html)
            if is_html == ("<" in new and is_page(new, self._is_html)):
                change = self._shortcut.compare(old, new, is_html, anything)
                if change is not UNSURE:
                    return change
        elif isinstance(old, Keyed) and isinstance(new, Keyed):
            if self._has_label_key(old) and self._has_label_key(new):
                return self._compare_members(old.value, new.value, anything)
        elif self._is_json and old and new:
            raise UnreadableNoteError("malformed", "one version has keys and the other is a single text")
        return self.compare_in_full(old, new, anything)

    def _find_in_full(self, note: str | Keyed) -> Found:
        outline = self.outline(note)
        return Found(outline.line, outline.by if outline.line else None)

    def _find_member(self, name: str, value: str) -> Found:
        return self._find_in_full(Keyed({name: value}))

    def _compare_members(self, old: dict[str, Any], new: dict[str, Any], anything: bool) -> Change | None:
        """Parses only the members that differ and are not plainly reworded, and those that may hold the line."""
        differing = [name for name in old.keys() | new.keys() if old.get(name) != new.get(name)]
        near_line = [
            name for name in differing if any(self._may_hold_line(name, note.get(name, "")) for note in (old, new))
        ]
        if not (near_line or anything or self._outliner.field_of):
            return None
        reworded = [name for name in differing if name not in near_line and self._is_reworded(name, old, new)]
        names = {name for name in differing if name not in reworded}
        if near_line:
            names.update(name for name, part in old.items() if self._may_hold_line(name, part))
        elif names:
            names.update(name for name in old if section_key(name) in self._outliner.labels or name == "resourceType")
        change = None
        if len(names) == 1 and _is_short(old.get(only := min(names))) and _is_short(new.get(only)):
            change = self._compare_short(only, old[only], new[only], anything)
        elif names:
            was, now = (Keyed({name: note[name] for name in names if name in note}) for note in (old, new))
            change = self.compare_in_full(was, now, anything)
        if not reworded:
            return change
        owners = [self._outliner.field_of.get(section_key(name)) for name in reworded]
        return with_edit_elsewhere(change, owners, self._outliner.field_names, anything)

    def _is_reworded(self, name: str, old: dict[str, Any], new: dict[str, Any]) -> bool:
        """Whether a member that holds no label is sure to have changed, and to be one field's text or none's."""
        was, now, key, fields = old.get(name), new.get(name), section_key(name), self._shortcut.field_labels
        if "resourceType" in old or key in self._ignored or STAMP_KEY.fullmatch(key):
            return False
        if not (isinstance(was, str) and isinstance(now, str)) or looks_like_json(was) or looks_like_json(now):
            return False
        return is_reworded(was, now, self._ignored) and not (
            self._outliner.field_of and fields.may_be_in(f"{was}\n{now}")
        )

    def _compare_member(self, name: str, before: str, after: str, anything: bool) -> Change | None:
        return self.compare_in_full(Keyed({name: before}), Keyed({name: after}), anything)

    def _has_label_key(self, note: Keyed) -> bool:
        """If so, the line is no sentence, and members that hold no label have no bearing on it."""
        return isinstance(note.value, dict) and not self._outliner.labels.isdisjoint(map(section_key, note.value))

    def _may_hold_line(self, name: str, value: Any) -> bool:
        is_text = isinstance(value, str) and name != "resourceType"
        return not is_text or section_key(name) in self._outliner.labels or self._shortcut.labels.may_be_in(value)

    def _is_page(self, text: str) -> bool:
        return "<" in text and is_page(text, self._is_html)

    def _whole(self, note: str | Keyed) -> list[Line]:
        lines = self._lines(note)
        return lines if self._outliner.whole_section else with_title_marked(lines, self._outliner.labels)

    def _lines(self, note: str | Keyed, is_html: bool = False, literal: bool = True) -> list[Line]:
        literal = literal and isinstance(note, Keyed)
        return lines_of(note, self._outliner.labels, self._ignored, html=is_html or self._is_html, literal=literal)


def _is_short(value: Any) -> bool:
    return isinstance(value, str) and len(value) < SHORT


def _least(one: Change, other: Change | None) -> Change | None:
    """What two readings of a pair agree has changed."""
    if other is None:
        return None
    line = one.line and other.line and (other.line if other.line.alone and not one.line.alone else one.line)
    fields, anything = tuple(name for name in one.fields if name in other.fields), one.anything and other.anything
    return Change(line, fields, (), anything) if line or fields or anything else None
