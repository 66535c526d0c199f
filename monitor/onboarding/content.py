"""Where the line is: in a column of its own, or under a label in a whole note."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

from monitor.errors import InputError
from monitor.notes import NoteReader, Reader, UnreadableNoteError
from monitor.onboarding import vocabulary as words
from monitor.onboarding.interview import Interview, Question
from monitor.onboarding.versions import Versions, config_name, find_column, optional_column, settle_column
from monitor.onboarding.vocabulary import named
from monitor.source.survey import Column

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


def line_columns(columns: Iterable[Column]) -> list[Column]:
    """Text before dates. A rule's or an author's column may be named after the line too."""
    possible = [column for column in columns if not named([column], words.BOOKKEEPING)]
    return named(possible, words.LINE, words.CONTENT_TYPES) or named(possible, words.LINE, ("date", *words.TIME_TYPES))


def content_columns(columns: Sequence[Column]) -> list[Column]:
    bookkeeping = named(columns, words.BOOKKEEPING)
    return [each for each in named(columns, [*words.NOTE, ".*"], words.CONTENT_TYPES) if each not in bookkeeping]


def read_columns(interview: Interview, versions: Versions, columns: Sequence[Column]) -> list[Notes]:
    """The likeliest to hold whole notes comes first."""
    records = versions.sample([column.spelling for column in columns]) if columns else []
    read = [
        _read(interview, column, [text for rows in records for row in rows if (text := row[column.spelling])])
        for column in columns
    ]
    return sorted(read, key=lambda notes: (-notes.found, -notes.size))


def has_line(reader: Reader, version: tuple[str | None, ...]) -> bool:
    return bool(_line(reader, version))


def settle_content(interview: Interview, versions: Versions) -> None:
    layout, free = versions.layout, versions.other_columns
    for key, names in (*words.REPORTED.items(), ("transcript", words.TRANSCRIPT)):
        column = optional_column(interview, layout, key, next(iter(named(free, names)), None))
        free = [each for each in free if each != column]
    texts = read_columns(interview, versions, content_columns(free))
    lines = line_columns(free)
    empty = {notes.column for notes in texts if not notes.size} if any(notes.found for notes in texts) else set()
    lines = [column for column in lines if column not in empty]
    wants_note = any(key in interview.given for key in ("note", "format", "labels"))
    if interview.text("line") or "rest" in interview.given or (lines and not wants_note):
        _settle_line(interview, versions, lines, texts)
    elif wants_note or any(notes.found for notes in texts):
        _settle_note(interview, versions, texts)
    else:
        _settle_unknown(interview, versions, texts)


def _settle_unknown(interview: Interview, versions: Versions, texts: list[Notes]) -> None:
    finding = "No column is named after the next appointment, and no sampled note has a label that init knows."
    if not interview.ask:
        raise InputError(
            finding,
            "Run again with --label and the heading or JSON key of the line, or with --line and its column. "
            f"The columns of text are: {', '.join(notes.column.name for notes in texts) or 'none'}.",
        )
    ways = ("in a whole note, under a label", "in a column of its own")
    question = Question("Where is the line?", finding, ways[0], ways, lambda way: None if way in ways else "Pick one.")
    if interview.ask(question) == ways[0]:
        _settle_note(interview, versions, texts)
    else:
        _settle_line(interview, versions, [], texts)


def _settle_line(interview: Interview, versions: Versions, lines: list[Column], texts: list[Notes]) -> None:
    layout = versions.layout
    names = [config_name(column) for column in lines or [notes.column for notes in texts]]
    finding = "Several columns are named after the line." if len(lines) > 1 else ""
    question = Question("Which column holds the next-appointment line?", finding, names[0] if lines else None, names)
    line = settle_column(interview, layout, "line", question, sure=len(lines) == 1)
    if "rest" in interview.given:
        given = [find_column(layout, "rest", name) for name in interview.texts("rest") if name]
        interview.record("rest", tuple(map(config_name, given)))
        return
    others = {notes.column for notes in texts} - {line}
    rest = [column for column in layout.columns if column in others]
    used = {setting.value for setting in interview.settings.values()}
    unused = [each for each in versions.other_columns if each not in others and config_name(each) not in used]
    comment = f"Not compared: {', '.join(column.name for column in unused)}." if unused else ""
    interview.record("rest", tuple(map(config_name, rest)), comment)
    if edited := _sometimes_edited(versions, unused):
        interview.doubt("rest", f"Some saves change {', '.join(edited)}. Add any of these that is part of the note.")
    if not rest:
        interview.doubt("rest", "No other column of text was found, so every change to the line is a correction.")
    for notes in texts:
        if notes.found and notes.column != line:
            text = f"{notes.column.name} has a labelled line too. If that copies {line.name}, no save is a correction."
            interview.doubt("rest", text)


def _sometimes_edited(versions: Versions, columns: list[Column]) -> list[str]:
    """What changes on every save is a counter, not part of the note."""
    bookkeeping = named(columns, words.BOOKKEEPING)
    columns = [each for each in columns if each not in bookkeeping and each.type not in words.TIME_TYPES]
    records = versions.sample([column.spelling for column in columns]) if columns else []
    pairs = [pair for rows in records for pair in pairwise(rows)]
    return [each.name for each in columns if len({a[each.spelling] == b[each.spelling] for a, b in pairs}) == 2]


def _settle_note(interview: Interview, versions: Versions, texts: list[Notes]) -> None:
    names = [config_name(notes.column) for notes in texts]
    sure = len(texts) == 1 or sum(bool(notes.found) for notes in texts) == 1
    finding = "" if sure else "More than one column could hold the note."
    question = Question("Which column holds the whole note?", finding, next(iter(names), None), names)
    column = settle_column(interview, versions.layout, "note", question, sure=sure)
    notes = next((each for each in texts if each.column == column), None)
    notes = notes or read_columns(interview, versions, [column])[0]
    interview.record("format", notes.format)
    if not notes.size and not interview.text("format") and column.type not in words.JSON_TYPES:
        interview.doubt("format", "A guess. There is no note to look at yet.")
    if others := [each.column.name for each in texts if each.column != column and each.size]:
        text = f"Changes to {', '.join(others)} go unseen. If that is part of the note, join it on in a query."
        interview.doubt("note", text)
    _settle_labels(interview, notes)


def _settle_labels(interview: Interview, notes: Notes) -> None:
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
    return Notes(column, format, labels, passed_over, len(found), sum(map(len, texts)))


def _format(column: Column, texts: list[str]) -> str:
    if column.type in words.JSON_TYPES:
        return "json"
    likely = (name for name, look in LOOKS_LIKE.items() if sum(bool(look.search(t)) for t in texts) > len(texts) / 2)
    return next(likely, "text")


def _labels_in(format: str, texts: list[str]) -> list[str]:
    """Labels are tried one by one only on a note that those found so far do not explain."""
    known = (*words.LABELS, *words.LOOSE_LABELS)
    found: set[str] = set()
    by_all, by_found = NoteReader(format, known), NoteReader(format, found)
    for text in texts:
        if _line(by_all, (text,)) != _line(by_found, (text,)):
            found.update(label for label in known if _holders(format, label, [text]))
            by_found = NoteReader(format, found)
    return [label for label in known if label in found]


def _holders(format: str, label: str, texts: list[str]) -> set[int]:
    reader = NoteReader(format, [label])
    return {at for at, text in enumerate(texts) if has_line(reader, (text,))}


def _line(reader: Reader, version: tuple[str | None, ...]) -> str:
    with suppress(UnreadableNoteError):
        return reader.line(version)
    return ""
