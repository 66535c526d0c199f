"""Where the line is: in a column of its own, or under a label in a whole note."""

import json
import re
import shlex
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum

from monitor.errors import InputError
from monitor.notes import NoteReader, Reader, UnreadableNoteError
from monitor.onboarding import vocabulary as words
from monitor.onboarding.columns import (
    Role,
    Values,
    books_a_visit,
    changes_in,
    decides_a_count,
    is_one_line,
    is_prose,
    role_of,
    values_of,
)
from monitor.onboarding.fields import propose_columns, propose_sections
from monitor.onboarding.interview import Interview, Question, pick_one
from monitor.onboarding.versions import Versions, config_name, find_column, settle_column
from monitor.onboarding.vocabulary import is_document, is_like, named
from monitor.source.layouts.payloads import decode
from monitor.source.survey import Column, Record

MOST_NOTES = 600
OFTEN = 0.2
DATE_TYPES = ("date", *words.TIME_TYPES)
LOOKS_LIKE = {
    "json": re.compile(r'\A\ufeff?\s*(\{\s*["}]|\[\s*[{"\[])'),
    "html": re.compile(r"</(p|div|h[1-6]|li|td|dd|section|body|pre)>|<(br\s*/?|p)>", re.IGNORECASE),
}


class Evidence(IntEnum):
    """That a table holds the line. One that could not be sampled comes before one that was sampled in vain."""

    NONE = 0
    UNKNOWN = 1
    BY_VALUES = 2
    BY_NAME = 3


@dataclass(frozen=True)
class Notes:
    """A column's sampled values, read as whole notes. `found` of them hold one of the `labels`."""

    column: Column
    format: str
    labels: tuple[str, ...]
    passed_over: tuple[str, ...]
    found: int
    size: int
    has_sentences: bool
    """Many have a sentence that books the next visit, and no label."""


@dataclass(frozen=True)
class Content:
    """The note's columns in the sample. `lines` could be the line's own, and `texts` has the likeliest note first."""

    columns: Sequence[Column]
    records: Sequence[Record]
    texts: list[Notes]
    lines: list[Column]
    unclear: list[Column]
    """Those that some saves change, and that may be part of the note or not: a short text, a number, a date."""

    def values(self, column: Column) -> Values:
        return values_of(column, self.records)


def line_columns(columns: Iterable[Column]) -> list[Column]:
    """Text before dates. A rule's or an author's column may be named after the line too."""
    possible = [column for column in columns if not named([column], words.BOOKKEEPING)]
    return named(possible, words.LINE, words.CONTENT_TYPES) or named(possible, words.LINE, DATE_TYPES)


def content_columns(columns: Sequence[Column]) -> list[Column]:
    bookkeeping = named(columns, words.BOOKKEEPING)
    return [each for each in named(columns, [*words.NOTE, ".*"], words.CONTENT_TYPES) if each not in bookkeeping]


def has_line(reader: Reader, version: tuple[str | None, ...]) -> bool:
    return bool(_line(reader, version))


def evidence_of_line(interview: Interview, versions: Versions) -> Evidence:
    if line_columns(versions.note_columns):
        return Evidence.BY_NAME
    content = _sampled(interview, versions, versions.note_columns)
    if any(notes.found for notes in content.texts):
        return Evidence.BY_NAME
    is_note = any(
        notes.has_sentences or (content.lines and notes.column not in content.lines) for notes in content.texts
    )
    return Evidence.BY_VALUES if is_note else Evidence.NONE


def settle_content(interview: Interview, versions: Versions, used: Sequence[Column]) -> list[Column]:
    """Returns the columns of the note's text, the one that holds the line first."""
    content = _sampled(interview, versions, [each for each in versions.note_columns if each not in used])
    wants_note = any(key in interview.given for key in ("note", "format", "labels"))
    if interview.text("line") or "rest" in interview.given or (content.lines and not wants_note):
        return _settle_line(interview, versions, content)
    if wants_note or any(notes.found or notes.has_sentences for notes in content.texts):
        return _settle_note(interview, versions, content)
    finding = "No column holds the next appointment, and no sampled note has a label or a sentence that init knows."
    if not interview.ask:
        raise InputError(
            finding,
            "Run again with --label and the heading or JSON key of the line, or with --line and its column. "
            f"The columns of text are: {', '.join(notes.column.name for notes in content.texts) or 'none'}.",
        )
    ways = ("in a whole note, under a label", "in a column of its own")
    question = pick_one("Where is the line?", finding, ways, ways[0])
    return (_settle_note if interview.ask(question) == ways[0] else _settle_line)(interview, versions, content)


def _sampled(interview: Interview, versions: Versions, columns: Sequence[Column]) -> Content:
    records = versions.sample(columns)
    # A name can mislead: review_by may hold the line, and history or source a part of the note.
    misnamed = named(columns, [*words.OPERATION, *words.AUTHOR], words.CONTENT_TYPES)
    misnamed = [each for each in misnamed if is_prose(values_of(each, records))]
    lines, possible = line_columns(columns), [*content_columns(columns), *misnamed]
    dated = [each for each in columns if each.type in (*words.TEXT_TYPES, *DATE_TYPES)]
    booking = [] if lines else [each for each in dated if books_a_visit(each, records)]
    possible += [each for each in booking if each not in possible and each.type in words.TEXT_TYPES]
    surely_text = named(possible, [*words.NOTE, *words.FIELDS]) + lines + booking
    roles = {each: Role.TEXT if each in surely_text else role_of(values_of(each, records)) for each in columns}
    texts = [_read(interview, each, _texts(each, records)) for each in possible if roles[each] is Role.TEXT]
    never_text = named(columns, [*words.BOOKKEEPING, *words.LINE]) + [notes.column for notes in texts]
    unclear = [
        each
        for each in columns
        if each not in never_text and each.type not in (*words.TIME_TYPES, *words.PERIOD_TYPES)
        if roles[each] is not Role.WORKFLOW and changes_in(values_of(each, records))
    ]
    texts.sort(key=lambda notes: (-notes.found, -notes.has_sentences, -notes.size))
    if labelled := [notes.column for notes in texts if notes.found]:
        # A column that holds a labelled line and nothing else is the line's own, if the note goes on in another.
        alone = [each for each in labelled if is_one_line(values_of(each, records)) and texts[1:]]
        booking = [each for each in alone if each in booking]
        lines = [each for each in lines if _texts(each, records)]
    lines = lines or [each for each in booking if not named([each], words.NOTE)]
    return Content(columns, records, texts, lines, unclear)


def _texts(column: Column, records: Sequence[Record]) -> list[str]:
    return [text for record in records for row in record if (text := row[column])][:MOST_NOTES]


def _settle_line(interview: Interview, versions: Versions, content: Content) -> list[Column]:
    candidate, lines = versions.candidate, content.lines
    names = [config_name(column) for column in lines or [notes.column for notes in content.texts]]
    finding = "Several columns could hold the line." if lines[1:] else ""
    finding = finding or ("It holds a day to come, which saves change." if lines and not line_columns(lines) else "")
    text = "Which column holds the next-appointment line?"
    question = Question(text, finding, names[0] if lines else None, names, would_pass=len(lines) > 1)
    line = settle_column(interview, candidate, "line", question, sure=bool(lines) and not finding)
    if "rest" in interview.given:
        rest = [find_column(candidate, "rest", name) for name in interview.texts("rest") if name]
        interview.record("rest", tuple(map(config_name, rest)))
    else:
        rest = _propose_rest(interview, content, line)
    propose_columns(interview, [each for each in rest if each in content.columns], content.records)
    return [line, *rest]


def _propose_rest(interview: Interview, content: Content, line: Column) -> list[Column]:
    rest = [notes.column for notes in content.texts if notes.column != line]
    unclear = [each for each in content.unclear if each != line]
    lines = content.values(line) if line in content.columns else None
    others = [content.values(each) for each in rest]
    deciding = [
        config_name(each) for each in unclear if not lines or decides_a_count(content.values(each), lines, others)
    ]
    sure = [config_name(each) for each in rest]
    chosen = interview.parts_of_note(
        deciding,
        f"Run again with {_flags('--rest', sure + deciding)}, leaving out each that is no part of the note.",
    )
    rest = [each for each in content.columns if each in rest or config_name(each) in chosen]
    unused = ", ".join(each.own_name for each in content.columns if each not in (line, *rest))
    interview.record("rest", tuple(map(config_name, rest)), unused and f"Not compared: {unused}.")
    if edited := [each.own_name for each in unclear if config_name(each) not in deciding]:
        interview.doubt("rest", f"Some saves change {', '.join(edited)}. Add any of these that is part of the note.")
    if not rest:
        interview.doubt("rest", "No other column of text was found, so every change to the line is a correction.")
    return rest


def _flags(flag: str, names: Iterable[str]) -> str:
    return " ".join(f"{flag} {shlex.quote(name)}" for name in names)


def _settle_note(interview: Interview, versions: Versions, content: Content) -> list[Column]:
    texts = content.texts
    names = [config_name(notes.column) for notes in texts]
    edited = [notes.column.name for notes in texts[1:] if changes_in(content.values(notes.column))]
    for likeliest in texts[:1]:
        note = content.values(likeliest.column)
        edited += [each.name for each in content.unclear if decides_a_count(content.values(each), note, [])]
    sure = not edited and (len(texts) == 1 or sum(bool(notes.found or notes.has_sentences) for notes in texts) == 1)
    finding = "" if sure else "More than one column could hold the note."
    if edited:
        finding = f"People edit {', '.join(edited)} as well as {names[0]}. A --query can join them into one note."
    question = Question(
        "Which column holds the whole note?", finding, next(iter(names), None), names, would_pass=bool(edited)
    )
    column = settle_column(interview, versions.candidate, "note", question, sure=sure)
    records = content.records if column in content.columns else versions.sample([column])
    notes = next((each for each in texts if each.column == column), None)
    notes = notes or _read(interview, column, _texts(column, records))
    interview.record("format", notes.format)
    if not notes.size and not interview.text("format") and column.type not in words.JSON_TYPES:
        interview.doubt("format", "A guess. There is no note to look at yet.")
    if others := [each.column.name for each in texts if each.column != column and each.size]:
        unseen = f"Changes to {', '.join(others)} go unseen. If that is part of the note, join it on in a query."
        interview.doubt("note", unseen)
    _settle_labels(interview, notes)
    labels = interview.settings["labels"].value
    assert isinstance(labels, tuple)
    if notes.format == "json" and "ignore" not in interview.given:
        _propose_ignore(interview, column, records, labels)
    propose_sections(interview, notes.format, labels, [text for record in records if (text := record[0][column])])
    return [column]


def _propose_ignore(interview: Interview, column: Column, records: Sequence[Record], labels: Sequence[str]) -> None:
    """The keys of a JSON note that saving or signing changes."""
    notes = [[each for row in record if isinstance(each := decode(row[column]), dict)] for record in records]
    notes = [record for record in notes if record and not is_document(record[0])]
    reader = NoteReader("json", labels)
    lines: Values = [[_line(reader, (json.dumps(note, default=str),)) for note in record] for record in notes]
    values: dict[str, Values] = {}
    for key in dict.fromkeys(key for record in notes for note in record for key in note if key.isidentifier()):
        own = [[None if note.get(key) is None else str(note[key]) for note in record] for record in notes]
        is_line = any(has_line(reader, (json.dumps({key: record[0].get(key)}),)) for record in notes[:9])
        if changes_in(own) and not is_line:
            values[key] = own
    roles = {key: _role_of_key(key, own) for key, own in values.items()}
    rest = [own for key, own in values.items() if roles[key] is Role.TEXT]
    unclear = [key for key, own in values.items() if roles[key] is Role.UNCLEAR and decides_a_count(own, lines, rest)]
    stamps = [key for key in values if roles[key] is Role.WORKFLOW] + unclear
    fix = f"Run again with {_flags('--ignore', stamps)}, leaving out each that is part of the note (or --ignore none)."
    parts = interview.parts_of_note(unclear, fix)
    if ignored := tuple(key for key in stamps if key not in parts):
        interview.record("ignore", ignored)
        interview.doubt("ignore", "A guess. These keys look like the system's, and not like part of the note.")


def _role_of_key(key: str, values: Values) -> Role:
    if any(is_like(key, pattern) for pattern in words.BOOKKEEPING):
        return Role.WORKFLOW
    return Role.TEXT if any(is_like(key, field) for field in words.FIELDS) else role_of(values)


def _settle_labels(interview: Interview, notes: Notes) -> None:
    if notes.has_sentences:
        interview.record("labels", words.LABELS[:1], "No sampled note has one, so the follow-up sentence is read.")
        return
    if not notes.labels:
        question = Question("Which heading or JSON key names the line?", "No sampled note has a label that init knows.")
        interview.record("labels", (interview.settle("labels", question),))
        return
    interview.record("labels", notes.labels)
    if interview.texts("labels"):
        return
    if loose := [label for label in notes.labels if label in words.LOOSE_LABELS]:
        interview.doubt("labels", f"A guess. Remove {' or '.join(loose)} if it heads anything but the appointment.")
    if notes.passed_over:
        also = " and ".join(notes.passed_over)
        interview.doubt("labels", f"Notes with the line also have {also}. Add that if it is part of the line.")


def _read(interview: Interview, column: Column, texts: list[str]) -> Notes:
    format = interview.text("format") or _format(column, texts)
    given = interview.texts("labels")
    holders = {label: _holders(format, label, texts) for label in given or _labels_in(format, texts)}
    precise = {at for label, found in holders.items() if label not in words.LOOSE_LABELS for at in found}
    # Beside a precise label, "Follow-up" is another section.
    passed_over = tuple(
        label
        for label, found in holders.items()
        if not given and label in words.LOOSE_LABELS and len(found & precise) > len(found) / 2
    )
    labels = tuple(label for label in holders if label not in passed_over)
    found = {at for label in labels for at in holders[label]}
    by_sentence = NoteReader(format, words.LABELS[:1])
    has_sentences = not labels and sum(has_line(by_sentence, (text,)) for text in texts) > OFTEN * len(texts)
    return Notes(column, format, labels, passed_over, len(found), sum(map(len, texts)), has_sentences)


def _format(column: Column, texts: list[str]) -> str:
    if column.type in words.JSON_TYPES:
        return "json"
    likely = (name for name, look in LOOKS_LIKE.items() if sum(bool(look.search(t)) for t in texts) > len(texts) / 2)
    return next(likely, "text")


def _labels_in(format: str, texts: list[str]) -> list[str]:
    """Labels are tried one by one only on a note that those found so far do not explain."""
    known = (*words.LABELS, *words.LOOSE_LABELS)
    found: set[str] = set()
    by_all, by_found = _by_label(format, known), _by_label(format, found)
    for text in texts:
        if _line(by_all, (text,)) != _line(by_found, (text,)):
            found.update(label for label in known if _holders(format, label, [text]))
            by_found = _by_label(format, found)
    return [label for label in known if label in found]


def _holders(format: str, label: str, texts: list[str]) -> set[int]:
    reader = _by_label(format, [label])
    return {at for at, text in enumerate(texts) if has_line(reader, (text,))}


def _by_label(format: str, labels: Iterable[str]) -> NoteReader:
    return NoteReader(format, labels, by_sentence=False)


def _line(reader: Reader, version: tuple[str | None, ...]) -> str:
    with suppress(UnreadableNoteError):
        return reader.line(version)
    return ""
