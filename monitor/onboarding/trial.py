"""Trying the proposed config before it is written, to catch mistakes that give wrong counts without an error."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import chain, pairwise

from monitor.config import Config
from monitor.errors import InputError
from monitor.judge.scorer import first_faults
from monitor.measure.meter import with_meter
from monitor.measure.weekly import count
from monitor.notes import Change, Reader, UnreadableNoteError, Version, reader_for
from monitor.onboarding import vocabulary as words
from monitor.onboarding.columns import ENOUGH
from monitor.onboarding.interview import WRITE_A_QUERY, Interview
from monitor.onboarding.missing import ENOUGH_RECORDS, refuse_missing_versions
from monitor.onboarding.versions import Versions, holds
from monitor.onboarding.vocabulary import named
from monitor.onboarding.whole_notes import has_line
from monitor.render.notices import fault_hint, fault_message
from monitor.render.words import Words
from monitor.source.survey import Column, Record

USUALLY_FOUND = 0.8
CHECKED_WEEKS = 8

Story = list[tuple[bool, Version]]
"""A record's versions: whether each is by the AI, and its text."""


def try_on_sample(interview: Interview, versions: Versions, texts: Sequence[Column], config: Config) -> str:
    """Raises the first reason to doubt the counts, and otherwise returns what the sample showed."""
    history = config.history
    is_ai = Column.of_sql(holds(history.is_ai or "false"))
    records = versions.sample([is_ai, *texts])
    if not records:
        interview.doubt(
            versions.candidate.place, "The history has no rows yet, so nothing here has been tried on a note."
        )
        return "The history is empty."
    stories = [
        [(row[is_ai] == "true" if history.is_ai else not n, tuple(row[t] for t in texts)) for n, row in enumerate(rows)]
        for rows in records
    ]
    reader = reader_for(config.model_copy(update={"fields": ()}))
    flaws = chain(
        _flaws_of_rows(versions, records),
        _flaws_of_stories(interview, versions, reader, stories),
        _signs_of_missing_versions(interview, versions, stories),
    )
    for cause, fix in flaws:
        raise InputError(cause, f"{fix} Nothing was written.")
    refuse_missing_versions(versions)
    _check_as_a_run_would(config, max(record[-1].time for record in records))
    drafts = [draft for story in stories if (draft := _draft(story))]
    found = sum(has_line(reader, draft) for draft in drafts)
    if found < USUALLY_FOUND * len(drafts):
        text = f"The line was found in only {found} of {len(drafts)} sampled drafts."
        interview.doubt("labels" if history.note else "line", text)
    return (
        f"Of {len(stories)} sampled records the AI drafted {len(drafts)}, and the line was found in {found} of those."
    )


def _flaws_of_rows(versions: Versions, records: Sequence[Record]) -> Iterator[tuple[str, str]]:
    saved = [record for record in records if len(record) > 1]
    if unread := sum(not all(row.is_decoded for row in record) for record in records):
        yield (
            f"{unread} of {len(records)} sampled records could not be rebuilt: an entry is malformed, or the live row "
            "was deleted without one.",
            "Repair those entries, or write the config by hand as in docs/recipes.md.",
        )
    if _lacks_current_versions(versions):
        yield "Every sampled version has been superseded, so the current ones are in another table.", WRITE_A_QUERY
    if len(records) >= ENOUGH and not saved:
        yield "No sampled record has a second version.", "Name the id that a note's versions share with --record-id."
    if len(saved) >= ENOUGH and all(record[0].time == record[-1].time for record in saved):
        yield "All the versions of each sampled record have one time.", "Name the time of a save with --recorded-at."


def _flaws_of_stories(
    interview: Interview, versions: Versions, reader: Reader, stories: Sequence[Story]
) -> Iterator[tuple[str, str]]:
    authors = "Name the AI's account with --ai, or its versions with --is-ai."
    drafted = [story[[by_ai for by_ai, _ in story].index(True) :] for story in stories if _draft(story)]
    saved = [story for story in drafted if not all(by_ai for by_ai, _ in story)]
    if not drafted:
        yield "is_ai matches no sampled version, so no record would count.", authors
    elif not saved and sum(len(story) > 1 for story in drafted) >= ENOUGH:
        yield "is_ai matches every sampled version of the AI's records, so no save would count as a person's.", authors
    elif not any(has_line(reader, text) for story in drafted for by_ai, text in story if by_ai):
        yield f"The line was found in 0 of {len(drafted)} sampled drafts.", "Name it with --label or --line."
    emptied = sum(not any(story[-1][1]) and any(story[-2][1]) for story in saved)
    if emptied and "where" not in interview.given and not versions.candidate.layout.is_version:
        yield (
            f"{emptied} sampled records end in a version with no text, which would pass for an edit.",
            "If those are deletion rows, leave them out with --where. If they are edits, give --where true.",
        )
    changes = [list(_saves(reader, story)) for story in saved]
    lines = [change.line for each in changes for change in each if change and change.line]
    if sum(not line.after for line in lines) >= max(len(saved) / 3, ENOUGH):
        yield "Saves often lose the line, as if the history held only the values that changed.", WRITE_A_QUERY
    is_stamped = len(lines) >= ENOUGH and not any(line.alone for line in lines)
    if is_stamped and not interview.given.keys() & {"ignore", "rest"}:
        yield (
            f"All {len(lines)} sampled changes to the line came with another change, so none is a correction.",
            "Name with --ignore any section that changes by itself, or with --rest the columns that people edit. "
            "If people really do always edit more, give --ignore none.",
        )


def _signs_of_missing_versions(
    interview: Interview, versions: Versions, stories: Sequence[Story]
) -> Iterator[tuple[str, str]]:
    """For a home-made history, whose rows no library vouches for."""
    candidate = versions.candidate
    if candidate.layout.created or interview.given.keys() & {"query", "is_ai"}:
        return
    begun = sum(story[0][0] or (bool(_draft(story)) and not any(story[0][1])) for story in stories)
    if begun < len(stories) / 3 and "layout" not in candidate.keys:
        yield (
            f"The AI began only {begun} of {len(stories)} sampled records, as if the history lacked first versions.",
            f'If it really drafts so few, give --is-ai "{interview.settings["is_ai"].value}".',
        )
    firsts = [story[0][1] == story[1][1] for story in stories if story[1:]]
    if len(firsts) >= ENOUGH_RECORDS and all(firsts) and not candidate.lives:
        yield (
            "No record's second version differs from its first, as if rows held the text before a save.",
            WRITE_A_QUERY,
        )


def _draft(story: Story) -> Version | None:
    """The AI's last version before a person's first save."""
    draft = None
    for by_ai, text in story:
        if draft and not by_ai:
            break
        draft = text if by_ai else None
    return draft


def _saves(reader: Reader, story: Story) -> Iterator[Change | None]:
    for (_, before), (by_ai, after) in pairwise(story):
        with suppress(UnreadableNoteError):
            if not by_ai:
                yield reader.compare(before, after, anything=True) if before != after else None


def _lacks_current_versions(versions: Versions) -> bool:
    columns = [each for each in versions.candidate.columns if not each.attribute]
    ends = [each.spelling for each in named(columns, words.SUPERSEDED_AT, words.TIME_TYPES)]
    ends += [f"upper({each.spelling})" for each in columns if each.type in words.PERIOD_TYPES]
    if not ends:
        return False
    has_ended = Column.of_sql(f"({ends[0]} <= now())")
    return all(record[-1][has_ended] == "true" for record in versions.sample([has_ended]))


def _check_as_a_run_would(config: Config, latest: datetime) -> None:
    """The checks that need no past, on the history's last weeks."""
    clock = latest + timedelta(seconds=1)
    bounds = [clock - timedelta(weeks=back) for back in range(CHECKED_WEEKS, -1, -1)]
    wording = Words(config)
    for fault in first_faults(with_meter(config, clock, lambda meter: count(meter, bounds)), config):
        raise InputError(
            f"The config that init would write fails a check. {fault_message(fault, wording)}",
            f"{fault_hint(fault, wording)} Nothing was written.",
        )
