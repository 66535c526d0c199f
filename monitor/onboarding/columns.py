"""What a column's sampled values say of it, whatever it is called."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date
from enum import Enum, auto
from itertools import pairwise

from monitor.dates import line_date, line_form
from monitor.onboarding import vocabulary as words
from monitor.source.survey import Column, Record

LONGEST_LINE = 160
MOSTLY = 0.8
NEARLY_ALL = 0.9
MOST_STATES = 4
ENOUGH = 5
"""Fewer records than this show nothing."""

Values = Sequence[Sequence[str | None]]
"""One column's values, in each version of each record."""


def values_of(column: Column, records: Sequence[Record]) -> Values:
    return [[row[column] for row in record] for record in records]


def changes_in(values: Values) -> int:
    """In how many records it changes."""
    return sum(len(set(record)) > 1 for record in values)


def is_one_line(values: Values) -> bool:
    texts = [text for record in values for text in record if text]
    return bool(texts) and sum(len(text) <= LONGEST_LINE and "\n" not in text for text in texts) >= MOSTLY * len(texts)


def is_prose(values: Values) -> bool:
    texts = [text for record in values for text in record if text]
    return sum(not _is_short(text) for text in texts) > len(texts) / 2


def _is_short(text: str) -> bool:
    """Whether it is no longer than a name or a hash. Japanese has no spaces, so its characters are counted."""
    return len(text.split()) <= 3 and len(text) <= (70 if text.isascii() else 12)


def books_a_visit(column: Column, records: Sequence[Record]) -> bool:
    """Whether it could be the line: it is short, mostly names a future day, and some saves change it."""
    values = values_of(column, records)
    drafts = [(text, record[0].time.date()) for record in records if (text := record[0][column])]
    is_edited_line = any(moves_of(values)) and is_one_line(values)
    return is_edited_line and sum(_is_to_come(*draft) for draft in drafts) >= MOSTLY * len(drafts) > 0


def _is_to_come(text: str, today: date) -> bool:
    with suppress(ValueError):
        return (date.fromisoformat(text[:10]) - today).days > 1
    day = line_date(text, today)
    return (day - today).days > 1 if day else line_form(text) != "other"


class Role(Enum):
    TEXT = auto()  # part of the note
    WORKFLOW = auto()  # a status, a signature or a counter: saving or signing moves it, and no one types it
    UNCLEAR = auto()  # short and nearly always the same at first, as both a status and "Allergies: none" are


def role_of(values: Values) -> Role:
    texts = {text for record in values for text in record if text}
    saved = [record for record in values if len(record) > 1]
    if not saved or not all(map(_is_short, texts)):
        return Role.TEXT
    if sum(text.casefold() in words.STATUSES for text in texts) > len(texts) / 2:
        return Role.WORKFLOW
    moves = moves_of(values)
    if changes_in(saved) >= MOSTLY * len(saved):
        is_drafts_own = sum(not record[-1] for record in saved) >= MOSTLY * len(saved)  # as a model's confidence is
        is_counter = sum(moves) >= NEARLY_ALL * len(moves)
        return Role.WORKFLOW if len(texts) <= MOST_STATES or is_counter or is_drafts_own else Role.UNCLEAR
    begins_alike = max(Counter(record[0] for record in values).values()) >= NEARLY_ALL * len(values)
    if not (begins_alike and any(moves)):
        return Role.TEXT
    return Role.WORKFLOW if len(texts) <= MOST_STATES and _closes_records(saved) else Role.UNCLEAR


def _closes_records(saved: Values) -> bool:
    """Whether it behaves like a signature: it changes in most records, and only at their last save."""
    longer = [record for record in saved if len(record) > 2 and len(set(record)) > 1]
    is_last = all(len(set(record[:-1])) == 1 for record in longer)
    return changes_in(saved) >= 2 / 3 * len(saved) and len(longer) >= ENOUGH and is_last


def moves_of(values: Values) -> list[bool]:
    """For each save, whether it changed the value."""
    return [a != b for record in values for a, b in pairwise(record)]


def decides_a_count(values: Values, line: Values, rest: Iterable[Values]) -> bool:
    """Whether it changes in a save that would otherwise be a correction: one that changes the line and nothing else."""
    saves = zip(moves_of(values), moves_of(line), *map(moves_of, rest), strict=True)
    return any(moved and is_line_moved and not any(others) for moved, is_line_moved, *others in saves)
