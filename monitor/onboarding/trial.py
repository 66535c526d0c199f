"""Trying the proposed config before it is written, to catch mistakes that give wrong counts without an error."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import chain, dropwhile, pairwise, takewhile
from typing import NamedTuple

from monitor.config import Config
from monitor.errors import InputError
from monitor.judge.scorer import first_faults
from monitor.measure.meter import with_meter
from monitor.measure.weekly import count
from monitor.notes import LineChange, Reader, UnreadableNoteError, Version, reader_for
from monitor.onboarding import vocabulary as words
from monitor.onboarding.candidates import Candidate
from monitor.onboarding.columns import ENOUGH
from monitor.onboarding.interview import WRITE_A_QUERY, Interview
from monitor.onboarding.missing import ENOUGH_RECORDS, refuse_missing_versions
from monitor.onboarding.versions import truth_of
from monitor.onboarding.vocabulary import named
from monitor.onboarding.whole_notes import has_line
from monitor.render.notices import fault_hint, fault_message
from monitor.render.words import Words
from monitor.source.survey import Column, Record

USUALLY_FOUND = 0.8
CHECKED_WEEKS = 8


class Step(NamedTuple):
    by_ai: bool
    text: Version


Story = list[Step]
"""One record's versions."""
Flaw = tuple[str, str]
"""A cause and its fix."""


def try_on_sample(interview: Interview, candidate: Candidate, texts: Sequence[Column], config: Config) -> str:
    """Raises the first reason to doubt the counts, and otherwise returns what the sample showed."""
    history = config.history
    is_ai = truth_of(history.is_ai or "false")
    records = candidate.sample([is_ai, *texts])
    if not records:
        interview.doubt(candidate.place, "The history has no rows yet, so nothing here has been tried on a note.")
        return "The history is empty."
    stories = [
        [
            Step(row[is_ai] == "true" if history.is_ai else row is rows[0], tuple(row[each] for each in texts))
            for row in rows
        ]
        for rows in records
    ]
    drafted = [from_ai for story in stories if (from_ai := list(dropwhile(lambda step: not step.by_ai, story)))]
    reader = reader_for(config.model_copy(update={"fields": ()}))
    flaws = chain(
        _flaws_of_rows(candidate, records),
        _flaws_of_drafts(interview, candidate, reader, drafted),
        _signs_of_missing_drafts(interview, candidate, stories),
    )
    for cause, fix in flaws:
        raise InputError(cause, f"{fix} Nothing was written.")
    refuse_missing_versions(candidate)
    _check_as_a_run_would(config, max(record[-1].time for record in records))
    found = sum(has_line(reader, _draft(story)) for story in drafted)
    if found < USUALLY_FOUND * len(drafted):
        text = f"The line was found in only {found} of {len(drafted)} sampled drafts."
        interview.doubt("labels" if history.note else "line", text)
    return (
        f"Of {len(stories)} sampled records the AI drafted {len(drafted)}, and the line was found in {found} of those."
    )


def _flaws_of_rows(candidate: Candidate, records: Sequence[Record]) -> Iterator[Flaw]:
    saved = [record for record in records if len(record) > 1]
    if unread := sum(not all(row.is_decoded for row in record) for record in records):
        yield (
            f"{unread} of {len(records)} sampled records could not be rebuilt: an entry is malformed, or the live row "
            "was deleted without one.",
            "Repair those entries, or write the config by hand as in docs/recipes.md.",
        )
    if _lacks_current_versions(candidate):
        yield "Every sampled version has been superseded, so the current ones are in another table.", WRITE_A_QUERY
    if len(records) >= ENOUGH and not saved:
        yield "No sampled record has a second version.", "Name the id that a note's versions share with --record-id."
    if len(saved) >= ENOUGH and all(record[0].time == record[-1].time for record in saved):
        yield "All the versions of each sampled record have one time.", "Name the time of a save with --recorded-at."


def _flaws_of_drafts(
    interview: Interview, candidate: Candidate, reader: Reader, drafted: Sequence[Story]
) -> Iterator[Flaw]:
    """`drafted` has the records that the AI wrote in, each from the AI's first version on."""
    authors = "Name the AI's account with --ai, or its versions with --is-ai."
    saved = [story for story in drafted if not all(step.by_ai for step in story)]
    if not drafted:
        yield "is_ai matches no sampled version, so no record would count.", authors
    elif not saved and sum(len(story) > 1 for story in drafted) >= ENOUGH:
        yield "is_ai matches every sampled version of the AI's records, so no save would count as a person's.", authors
    elif not any(has_line(reader, text) for story in drafted for by_ai, text in story if by_ai):
        yield f"The line was found in 0 of {len(drafted)} sampled drafts.", "Name it with --label or --line."
    emptied = sum(not any(story[-1].text) and any(story[-2].text) for story in saved)
    if emptied and "where" not in interview.given and not candidate.layout.is_version:
        yield (
            f"{emptied} sampled records end in a version with no text, which would pass for an edit.",
            "If those are deletion rows, leave them out with --where. If they are edits, give --where true.",
        )
    lines = [change for story in saved for change in _line_changes(reader, story)]
    if sum(not line.after for line in lines) >= max(len(saved) / 3, ENOUGH):
        yield "Saves often lose the line, as if the history held only the values that changed.", WRITE_A_QUERY
    is_stamped = len(lines) >= ENOUGH and not any(line.alone for line in lines)
    if is_stamped and not interview.given.keys() & {"ignore", "rest"}:
        yield (
            f"All {len(lines)} sampled changes to the line came with another change, so none is a correction.",
            "Name with --ignore any section that changes by itself, or with --rest the columns that people edit. "
            "If people really do always edit more, give --ignore none.",
        )


def _signs_of_missing_drafts(interview: Interview, candidate: Candidate, stories: Sequence[Story]) -> Iterator[Flaw]:
    """For a home-made history, whose rows no library vouches for."""
    if candidate.layout.created or interview.given.keys() & {"query", "is_ai"}:
        return
    # A person may open an empty note for the AI to fill.
    begun = sum(story[0].by_ai if any(story[0].text) else any(step.by_ai for step in story) for story in stories)
    if begun < len(stories) / 3 and "layout" not in candidate.keys:
        yield (
            f"The AI began only {begun} of {len(stories)} sampled records, as if the history lacked first versions.",
            f'If it really drafts so few, give --is-ai "{interview.settings["is_ai"]}".',
        )
    firsts = [story[0].text == story[1].text for story in stories if story[1:]]
    if len(firsts) >= ENOUGH_RECORDS and all(firsts) and not candidate.lives:
        yield (
            "No record's second version differs from its first, as if rows held the text before a save.",
            WRITE_A_QUERY,
        )


def _draft(drafted: Story) -> Version:
    """The AI's last version before a person's first save."""
    return list(takewhile(lambda step: step.by_ai, drafted))[-1].text


def _line_changes(reader: Reader, story: Story) -> Iterator[LineChange]:
    for before, after in pairwise(story):
        if not after.by_ai and before.text != after.text:
            with suppress(UnreadableNoteError):
                if (change := reader.compare(before.text, after.text, anything=True)) and change.line:
                    yield change.line


def _lacks_current_versions(candidate: Candidate) -> bool:
    columns = [each for each in candidate.columns if not each.attribute]
    ends = [each.spelling for each in named(columns, words.SUPERSEDED_AT, words.TIME_TYPES)]
    ends += [f"upper({each.spelling})" for each in columns if each.type in words.PERIOD_TYPES]
    if not ends:
        return False
    has_ended = Column.of_sql(f"({ends[0]} <= now())")
    return all(record[-1][has_ended] == "true" for record in candidate.sample([has_ended]))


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
