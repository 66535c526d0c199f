"""Trying the proposed config on the sample, for the mistakes that would pass for a result."""

from contextlib import suppress
from itertools import pairwise

from monitor import config
from monitor.notes import ColumnReader, LineChange, NoteReader, Reader, UnreadableNoteError, Version
from monitor.onboarding import vocabulary as words
from monitor.onboarding.content import has_line
from monitor.onboarding.interview import Interview
from monitor.onboarding.versions import Versions, find_column, holds
from monitor.onboarding.vocabulary import named

ENOUGH = 5
USUALLY_FOUND = 0.8

# A record's versions: whether each is by the AI, and its text.
Story = list[tuple[bool, Version]]


def try_on_sample(interview: Interview, versions: Versions, history: config.History) -> str:
    """Adds to the interview's doubts, and returns what the sample showed."""
    stories = _stories(versions, history)
    place = "query" if history.query else "table"
    if not stories:
        interview.doubt(place, "The history has no rows yet, so nothing here has been tried on a note.")
        return "The history is empty."
    reader: Reader = (
        NoteReader(history.format, history.labels, history.ignore)
        if history.format
        else ColumnReader(history.rest, history.ignore)
    )
    drafts = [draft for story in stories if (draft := next((text for by_ai, text in story if by_ai), None))]
    found = sum(has_line(reader, draft) for draft in drafts)
    changes = [change for story in stories for change in _line_changes(reader, story)]
    if len(stories) >= ENOUGH and all(len(story) == 1 for story in stories):
        interview.doubt("record_id", "No sampled record has a second version. This may be the id of a version.")
    elif history.is_ai and all(by_ai for story in stories for by_ai, _ in story):
        interview.doubt("is_ai", "It matches every sampled version, so nothing would count as a person's save.")
    if not drafts:
        interview.doubt("is_ai", "It matches no sampled version, so no record would count.")
    elif found < USUALLY_FOUND * len(drafts):
        text = f"The line was found in only {found} of {len(drafts)} sampled drafts."
        interview.doubt("labels" if history.note else "line", text)
    if len(changes) >= ENOUGH and not any(change.alone for change in changes):
        text = f"All {len(changes)} sampled changes to the line came with another change, so none is a correction."
        fix = "Name in `ignore` any section that changes on every save; `monitor fields` shows which."
        interview.doubt("note" if history.note else "rest", f"{text} {fix}")
    emptied = sum(len(story) > 1 and not any(story[-1][1]) for story in stories)
    if emptied and not history.where:
        text = f"{emptied} sampled records end in a version with no text."
        interview.doubt(place, f"{text} If those are deletion rows, leave them out with `where`.")
    if _lacks_current_versions(versions):
        text = "Every sampled version has been superseded, so the current ones may be in the live table alone."
        interview.doubt(place, f"{text} Their corrections would be missed; docs/recipes.md has the query for that.")
    return (
        f"Of {len(stories)} sampled records the AI drafted {len(drafts)}, and the line was found in {found} of those."
    )


def _stories(versions: Versions, history: config.History) -> list[Story]:
    texts = [find_column(versions.layout, "note", name).spelling for name in history.text_columns]
    is_ai = holds(history.is_ai or "false")
    return [
        [
            (row[is_ai] == "true" if history.is_ai else place == 0, tuple(row[text] for text in texts))
            for place, row in enumerate(rows)
        ]
        for rows in versions.sample([is_ai, *texts])
    ]


def _line_changes(reader: Reader, story: Story) -> list[LineChange]:
    changes = []
    for (_, before), (by_ai, after) in pairwise(story):
        with suppress(UnreadableNoteError):
            if not by_ai and (change := reader.line_change(before, after)):
                changes.append(change)
    return changes


def _lacks_current_versions(versions: Versions) -> bool:
    ends = [column.spelling for column in named(versions.layout.columns, words.SUPERSEDED_AT, words.TIME_TYPES)]
    ends += [f"upper({each.spelling})" for each in versions.layout.columns if each.type in ("tsrange", "tstzrange")]
    if not ends:
        return False
    has_ended = f"({ends[0]} <= now())"
    return all(rows[-1][has_ended] == "true" for rows in versions.sample([has_ended]))
