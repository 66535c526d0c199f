"""A column read as whole notes: its format, the labels of its line, and the keys to ignore."""

import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from monitor.notes import NoteReader, Reader, UnreadableNoteError
from monitor.onboarding import vocabulary as words
from monitor.onboarding.columns import (
    Role,
    Values,
    changes_in,
    decides_a_count,
    role_of,
)
from monitor.onboarding.interview import Interview, Question, flags
from monitor.onboarding.vocabulary import is_document, is_like
from monitor.source.layouts.payloads import decode
from monitor.source.survey import Column, Record

MOST_NOTES = 600
OFTEN = 0.2
LOOKS_LIKE = {
    "json": re.compile(r'\A\ufeff?\s*(\{\s*["}]|\[\s*[{"\[])'),
    "html": re.compile(r"</(p|div|h[1-6]|li|td|dd|section|body|pre)>|<(br\s*/?|p)>", re.IGNORECASE),
}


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
    """No note has a label, but many have a sentence that books the next visit."""


def has_line(reader: Reader, version: tuple[str | None, ...]) -> bool:
    return bool(_line(reader, version))


def propose_ignore(interview: Interview, column: Column, records: Sequence[Record], labels: Sequence[str]) -> None:
    """Records as `ignore` the keys of a JSON note that saving or signing changes."""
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
    fix = f"Run again with {flags('ignore', stamps)}, leaving out each that is part of the note (or --ignore none)."
    parts = interview.parts_of_note(unclear, fix)
    if ignored := tuple(key for key in stamps if key not in parts):
        interview.record("ignore", ignored)
        interview.doubt("ignore", "A guess. These keys look like the system's, and not like part of the note.")


def _role_of_key(key: str, values: Values) -> Role:
    if any(is_like(key, pattern) for pattern in words.BOOKKEEPING):
        return Role.WORKFLOW
    return Role.TEXT if any(is_like(key, field) for field in words.FIELDS) else role_of(values)


def settle_labels(interview: Interview, notes: Notes) -> None:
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


def read_notes(interview: Interview, column: Column, records: Sequence[Record]) -> Notes:
    texts = [text for record in records for row in record if (text := row[column])][:MOST_NOTES]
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
    """The known labels that the notes use. For speed, they are tried singly only on a note that has a new one."""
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
