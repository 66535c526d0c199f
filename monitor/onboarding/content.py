"""Where the line is: in a column of its own, or under a label in a whole note."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum

from monitor.errors import InputError
from monitor.onboarding import vocabulary as words
from monitor.onboarding.candidates import Candidate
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
from monitor.onboarding.interview import Interview, Question, flags, pick_one
from monitor.onboarding.versions import find_column, settle_column
from monitor.onboarding.vocabulary import is_named, named
from monitor.onboarding.whole_notes import Notes, propose_ignore, read_notes, settle_labels
from monitor.source.survey import Column, Record

DATE_TYPES = ("date", *words.TIME_TYPES)
NEVER_TYPED = (*words.TIME_TYPES, *words.PERIOD_TYPES, "tsvector", "vector")


class Evidence(IntEnum):
    """How surely a table holds the line. UNKNOWN is for one that could not be sampled."""

    NONE = 0
    UNKNOWN = 1
    BY_VALUES = 2
    BY_NAME = 3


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
    """The columns that are named like the line: those of text, or else those of dates."""
    possible = [column for column in columns if not is_named(column, words.BOOKKEEPING)]
    return named(possible, words.LINE, words.CONTENT_TYPES) or named(possible, words.LINE, DATE_TYPES)


def content_columns(columns: Sequence[Column]) -> list[Column]:
    bookkeeping = named(columns, words.BOOKKEEPING)
    return [each for each in named(columns, [*words.NOTE, ".*"], words.CONTENT_TYPES) if each not in bookkeeping]


def evidence_of_line(interview: Interview, candidate: Candidate) -> Evidence:
    if line_columns(candidate.note_columns):
        return Evidence.BY_NAME
    content = _sampled(interview, candidate, candidate.note_columns)
    if any(notes.found for notes in content.texts):
        return Evidence.BY_NAME
    is_note = any(
        notes.has_sentences or (content.lines and notes.column not in content.lines) for notes in content.texts
    )
    return Evidence.BY_VALUES if is_note else Evidence.NONE


def settle_content(interview: Interview, candidate: Candidate, used: Sequence[Column]) -> list[Column]:
    """Returns the columns of the note's text, the one that holds the line first."""
    content = _sampled(interview, candidate, [each for each in candidate.note_columns if each not in used])
    wants_note = any(key in interview.given for key in ("note", "format", "labels"))
    if interview.text("line") or "rest" in interview.given or (content.lines and not wants_note):
        return _settle_line(interview, candidate, content)
    if wants_note or any(notes.found or notes.has_sentences for notes in content.texts):
        return _settle_note(interview, candidate, content)
    finding = "No column holds the next appointment, and no sampled note has a label or a sentence that init knows."
    if not interview.ask:
        raise InputError(
            finding,
            "Run again with --label and the heading or JSON key of the line, or with --line and its column. "
            f"The columns of text are: {', '.join(notes.column.name for notes in content.texts) or 'none'}.",
        )
    ways = ("in a whole note, under a label", "in a column of its own")
    question = pick_one("Where is the line?", finding, ways, ways[0])
    return (_settle_note if interview.ask(question) == ways[0] else _settle_line)(interview, candidate, content)


def _sampled(interview: Interview, candidate: Candidate, columns: Sequence[Column]) -> Content:
    records = candidate.sample(columns)
    # A name can mislead: review_by may hold the line, and history or source a part of the note.
    misnamed = named(columns, [*words.OPERATION, *words.AUTHOR], words.CONTENT_TYPES)
    misnamed = [each for each in misnamed if is_prose(values_of(each, records))]
    lines, possible = line_columns(columns), [*content_columns(columns), *misnamed]
    dated = [each for each in columns if each.type in (*words.TEXT_TYPES, *DATE_TYPES)]
    booking = [] if lines else [each for each in dated if books_a_visit(each, records)]
    possible += [each for each in booking if each not in possible and each.type in words.TEXT_TYPES]
    surely_text = named(possible, [*words.NOTE, *words.FIELDS]) + lines + booking
    roles = {each: Role.TEXT if each in surely_text else role_of(values_of(each, records)) for each in columns}
    texts = [read_notes(interview, each, records) for each in possible if roles[each] is Role.TEXT]
    never_text = named(columns, [*words.BOOKKEEPING, *words.LINE]) + [notes.column for notes in texts]
    unclear = [
        each
        for each in columns
        if each not in never_text and each.type not in NEVER_TYPED
        if roles[each] is not Role.WORKFLOW and changes_in(values_of(each, records))
    ]
    texts.sort(key=lambda notes: (-notes.found, -notes.has_sentences, -notes.size))
    if labelled := [notes.column for notes in texts if notes.found]:
        # A column that holds a labelled line and nothing else is the line's own, if the note goes on in another.
        alone = [each for each in labelled if is_one_line(values_of(each, records)) and texts[1:]]
        booking = [each for each in alone if each in booking]
        lines = [each for each in lines if any(map(any, values_of(each, records)))]
    lines = lines or [each for each in booking if not is_named(each, words.NOTE)]
    return Content(columns, records, texts, lines, unclear)


def _settle_line(interview: Interview, candidate: Candidate, content: Content) -> list[Column]:
    lines = content.lines
    names = [column.config_name for column in lines or [notes.column for notes in content.texts]]
    finding = "Several columns could hold the line." if lines[1:] else ""
    finding = finding or ("It holds a day to come, which saves change." if lines and not line_columns(lines) else "")
    text = "Which column holds the next-appointment line?"
    question = Question(text, finding, names[0] if lines else None, names, needs_answer=len(lines) > 1)
    line = settle_column(interview, candidate, "line", question, sure=bool(lines) and not finding)
    if "rest" in interview.given:
        rest = [find_column(candidate, "rest", name) for name in interview.texts("rest") if name]
        interview.record("rest", tuple(each.config_name for each in rest))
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
        each.config_name for each in unclear if not lines or decides_a_count(content.values(each), lines, others)
    ]
    sure = [each.config_name for each in rest]
    chosen = interview.parts_of_note(
        deciding,
        f"Run again with {flags('rest', sure + deciding)}, leaving out each that is no part of the note.",
    )
    # Signing often comes with a correction, so a short text that never does is more likely part of the note.
    undecided = [each for each in unclear if each.config_name not in deciding]
    rest += content_columns(undecided)
    rest = [each for each in content.columns if each in rest or each.config_name in chosen]
    unused = ", ".join(each.own_name for each in content.columns if each not in (line, *rest))
    interview.record("rest", tuple(each.config_name for each in rest), unused and f"Not compared: {unused}.")
    if edited := ", ".join(each.own_name for each in undecided):
        interview.doubt("rest", f"Some saves change {edited}. List only those that are part of the note.")
    if not rest:
        interview.doubt("rest", "No other column of text was found, so every change to the line is a correction.")
    return rest


def _settle_note(interview: Interview, candidate: Candidate, content: Content) -> list[Column]:
    texts = content.texts
    names = [notes.column.config_name for notes in texts]
    edited = [notes.column.name for notes in texts[1:] if changes_in(content.values(notes.column))]
    for likeliest in texts[:1]:
        note = content.values(likeliest.column)
        short = content_columns(content.unclear)
        edited += [each.name for each in short if decides_a_count(content.values(each), note, [])]
    sure = not edited and (len(texts) == 1 or sum(bool(notes.found or notes.has_sentences) for notes in texts) == 1)
    finding = "" if sure else "More than one column could hold the note."
    if edited:
        finding = f"People edit {', '.join(edited)} as well as {names[0]}. A --query can join them into one note."
    question = Question(
        "Which column holds the whole note?", finding, next(iter(names), None), names, needs_answer=bool(edited)
    )
    column = settle_column(interview, candidate, "note", question, sure=sure)
    records = content.records if column in content.columns else candidate.sample([column])
    notes = next((each for each in texts if each.column == column), None)
    notes = notes or read_notes(interview, column, records)
    interview.record("format", notes.format)
    if not notes.size and not interview.text("format") and column.type not in words.JSON_TYPES:
        interview.doubt("format", "A guess. There is no note to look at yet.")
    if others := [each.column.name for each in texts if each.column != column and each.size]:
        unseen = f"Changes to {', '.join(others)} go unseen. If that is part of the note, join it on in a query."
        interview.doubt("note", unseen)
    settle_labels(interview, notes)
    labels = interview.settings["labels"]
    assert isinstance(labels, tuple)
    if notes.format == "json" and "ignore" not in interview.given:
        propose_ignore(interview, column, records, labels)
    propose_sections(interview, notes.format, labels, [text for record in records if (text := record[0][column])])
    return [column]
