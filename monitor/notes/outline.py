"""A document divided into its line, its fields and the rest."""

from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import Literal, NamedTuple

from monitor.notes.document import Line, joined
from monitor.notes.headings import USUAL_LABELS, cut_at_names, heading, keys_of
from monitor.notes.labelled import items, value_end, value_text, without_ignored
from monitor.notes.normal import same
from monitor.notes.note import Change, LineChange, Section
from monitor.notes.opaque import refuse_opaque
from monitor.notes.relayout import laid_out_like
from monitor.notes.sections import walk
from monitor.notes.sentence import bookings, chosen_sentences, is_one_sentence
from monitor.notes.signers import without_signers
from monitor.notes.stamps import without_stamps
from monitor.notes.tables import labelled_by_column, with_moves_shown
from monitor.notes.visit_kind import with_answers_marked

_SECTION_LABELS = frozenset(key for key in USUAL_LABELS if len(key) > 1)


class Outline(NamedTuple):
    lines: list[Line]
    line: str
    by: Literal["label", "sentence"] | None
    """ "label" even if the label's value is empty."""
    sentences: tuple[str, ...] = ()

    def rest(self) -> str:
        return _without(self.sentences, joined([line for line in self.lines if not line.watched], nesting=True))


class Outliner:
    """The line is found with no knowledge of the fields, so listing one cannot alter a count of the line."""

    def __init__(
        self,
        labels: Iterable[str],
        ignore: Iterable[str],
        fields: Mapping[str, Iterable[str]],
        whole_section: bool,
        by_sentence: bool,
    ) -> None:
        self.labels, self.ignored = keys_of(labels), keys_of(ignore)
        self.field_of = {key: name for name, field_labels in fields.items() for key in keys_of(field_labels)}
        self.field_names = tuple(fields)
        self.whole_section, self.by_sentence = whole_section, by_sentence
        self._line_names = self.labels | self.ignored
        self._section_names = self.labels.union(self.field_of)
        self._cut_names = self._section_names | _SECTION_LABELS

    def outline(self, lines: list[Line]) -> Outline:
        outline = self.by_label(lines)
        return _by_sentence(outline) if self.by_sentence and not outline.by else outline

    def compare(self, before: list[Line], after: list[Line], anything: bool, by_label: bool = False) -> Change | None:
        """What a save changed. A pair is read one way: by label if either version has one."""
        before, after = without_signers(before, after), without_signers(after, before)
        after = with_moves_shown(before, after)
        if joined(before, nesting=True) == joined(after, nesting=True):
            return None
        old, new = self.by_label(before), self.by_label(laid_out_like(before, after))
        if self.by_sentence and not (old.by or new.by or by_label):
            old, new = _pair_by_sentence(old, new)
        line = None if same(old.line, new.line) else LineChange(old.line, new.line, same(old.rest(), new.rest()))
        was, now = (self.fields(old), self.fields(new)) if self.field_of else ({}, {})
        fields = tuple(name for name in self.field_names if not same(was.get(name, ""), now.get(name, "")))
        anything = anything and (line is not None or not same(old.rest(), new.rest()))
        return Change(line, fields, (), anything) if line or fields or anything else None

    def by_label(self, lines: list[Line]) -> Outline:
        lines = with_answers_marked(without_stamps(cut_at_names(lines, self._line_names)), self.labels)
        lines = [part for line in labelled_by_column(lines, self.labels) for part in self._up_to_next_section(line)]
        if self.ignored:
            lines = without_ignored(lines, self.ignored, self.labels)
        labels = [
            (at, found) for at, line in enumerate(lines) if (found := heading(line, self.labels, only_names=True))
        ]
        if not labels:
            return Outline(lines, "", None)
        section_ends = self._section_ends(lines) if self.whole_section else {}
        places, end = list(items(lines[: labels[-1][0] + 1])), 0
        values: list[tuple[str, str]] = []
        for at, label in labels:
            if at >= end:
                end = section_ends.get(at) or value_end(lines, at, label, places[at], self._line_names)
                # JSON's keys have no order, so moving one of several under a wrapper must not reorder their values.
                values.append(
                    (label.key if lines[at].depth else "", value_text(label, lines[at + 1 : end], self.labels))
                )
                if lines[at].depth:
                    refuse_opaque(values[-1][1])  # each value of a JSON note may be encrypted on its own
                lines[at:end] = [line._replace(watched=True) for line in lines[at:end]]
        return Outline(lines, " ".join(text for _, text in sorted(values, key=lambda pair: pair[0]) if text), "label")

    def fields(self, outline: Outline) -> dict[str, str]:
        """The text of each field that the note has. Text belongs to the innermost field that holds it."""
        found: dict[str, list[Line]] = {}
        lines = labelled_by_column(cut_at_names(outline.lines, self._cut_names), self._section_names)
        for line, opens, sections in walk(lines, self._section_names):
            field = next((each for each in reversed(sections) if each.heading.key in self.field_of), None)
            if field and field.line.watched == line.watched:
                own = line if not (opens and field.line is line) else Line(opens.text)
                if own.text or own.depth:
                    found.setdefault(self.field_of[field.heading.key], []).append(own)
        return {name: _without(outline.sentences, joined(lines)) for name, lines in found.items()}

    def sections(self, outline: Outline, headings: Iterable[str]) -> tuple[Section, ...]:
        found: list[Section] = []
        placed = (
            (sections[-1] if sections else None, len(sections), opens.text if opens else line.text)
            for line, opens, sections in walk(outline.lines, self._section_names | keys_of(headings))
            if not line.watched
        )
        seen: set[int] = set()
        for (section, level), texts in groupby(placed, lambda each: each[:2]):
            text = _without(outline.sentences, " ".join(filter(None, (text for *_, text in texts))))
            name = section.heading.name if section and not section.line.watched and section.at not in seen else ""
            seen.add(section.at if section else -1)
            if name or text:
                found.append(Section(name, text, level if name else level + bool(section)))
        return tuple(found)

    def _up_to_next_section(self, line: Line) -> list[Line]:
        """In "Follow-up: 12 Oct. Medications: none", the line ends with its sentence."""
        if ":" in line.text and (label := heading(line, self.labels, only_names=True)) and ":" in label.text:
            return cut_at_names([line], _SECTION_LABELS)
        return [line]

    def _section_ends(self, lines: list[Line]) -> dict[int, int]:
        """For each labelled line, the index of the first line after its section."""
        return {
            section.at: at + 1
            for at, (_, _, sections) in enumerate(walk(lines, self.labels))
            for section in sections
            if section.heading.key in self.labels
        }


def _by_sentence(outline: Outline) -> Outline:
    return _with_sentences(outline, chosen_sentences(bookings(outline.lines)))


def _pair_by_sentence(old: Outline, new: Outline) -> tuple[Outline, Outline]:
    """A sentence that was reworded so that it no longer books a visit, or so that it does, is the line in both."""
    old, new = _by_sentence(old), _by_sentence(new)
    if old.sentences == new.sentences:
        return old, new
    return _with_counterpart(old, new), _with_counterpart(new, old)


def _with_counterpart(outline: Outline, other: Outline) -> Outline:
    lost = [sentence for sentence in other.sentences if sentence not in outline.sentences]
    if len(lost) != 1:
        return outline
    text = joined(outline.lines)
    before, _, after = joined(other.lines).rpartition(lost[0])
    middle = text[len(before) : len(text) - len(after)]
    if not (text.startswith(before) and text.endswith(after) and is_one_sentence(middle)):
        return outline
    return _with_sentences(outline, [middle if sentence == lost[0] else sentence for sentence in other.sentences])


def _with_sentences(outline: Outline, sentences: list[str]) -> Outline:
    return Outline(outline.lines, " ".join(sentences), "sentence" if sentences else None, tuple(sentences))


def _without(sentences: tuple[str, ...], text: str) -> str:
    for sentence in sentences:
        before, found, after = text.rpartition(sentence)
        if found:
            text = f"{before.rstrip()} {after.lstrip()}".strip()
    return text
