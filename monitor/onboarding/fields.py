"""Proposing [[fields]]: the other parts of the note that drafts commonly have."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from monitor.config.fields import MOST_FIELDS
from monitor.notes import NoteReader, UnreadableNoteError
from monitor.onboarding import vocabulary as words
from monitor.onboarding.interview import Interview
from monitor.onboarding.vocabulary import is_named, named
from monitor.source.survey import Column, Record

COMMONLY = 0.2
MOST_NOTES = 100


def propose_columns(interview: Interview, rest: Sequence[Column], records: Sequence[Record]) -> None:
    """Proposes each column of `rest` that drafts commonly fill, except the note's main body."""
    parts = [each for each in rest if not is_named(each, words.NOTE)] if len(rest) > 1 else named(rest, words.FIELDS)
    names = {re.sub(r"[\W_]+", "_", each.own_name).strip("_").lower(): each for each in parts}
    for name, column in list(names.items())[:MOST_FIELDS]:
        is_common = sum(bool(record[0][column]) for record in records) > COMMONLY * len(records)
        if name and is_common and not is_named(column, words.LINE):
            interview.fields.append({"name": name, "column": column.config_name})


def propose_sections(interview: Interview, format: str, labels: Sequence[str], drafts: Sequence[str]) -> None:
    """Proposes the known headings that drafts commonly have. Any other heading could be a patient's words."""
    drafts = drafts[:MOST_NOTES]
    taken = {label.casefold() for label in (*labels, *interview.texts("ignore"))}
    known = [label for each in words.FIELDS.values() for label in each if label.casefold() not in taken]
    reader = NoteReader(format, labels, fields={label: [label] for label in known})
    found = Counter[str]()
    for text in drafts:
        with suppress(UnreadableNoteError):
            found.update(label for label, value in reader.fields((text,)).items() if value)
    for name, each in words.FIELDS.items():
        if sum(found[label] for label in each) > COMMONLY * len(drafts):
            interview.fields.append({"name": name, "labels": tuple(label for label in each if found[label])})
