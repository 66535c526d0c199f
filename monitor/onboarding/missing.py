"""Signs that a home-made history lacks versions, where no library and no live table can vouch for it."""

from collections.abc import Sequence

from monitor.errors import InputError
from monitor.onboarding import vocabulary as words
from monitor.onboarding.candidates import Candidate
from monitor.onboarding.interview import flags
from monitor.onboarding.live import TOLERATED
from monitor.onboarding.vocabulary import named
from monitor.source.survey import Record

ENOUGH_RECORDS = 20
SPARSEST_SEQUENCE = 0.01
"""Ids that fill less of their range than this are random, and their gaps mean nothing."""


def refuse_missing_versions(candidate: Candidate) -> None:
    """The usual cause is a trigger that fires only on an update: it misses unsaved drafts, and often last versions."""
    if candidate.lives or candidate.keys.keys() & {"layout", "query"}:
        return
    if sign := _sign(candidate):
        raise InputError(
            f"{sign} So {candidate.name} may lack the drafts that nobody saved, or the current versions.",
            "Let the role read the notes' live table, or give a --query that adds its rows; docs/recipes.md has an "
            f"example. If the history is whole, give {flags('query', [f'select * from {candidate.name}'])}.",
        )


def _sign(candidate: Candidate) -> str | None:
    operations = named(candidate.other_columns, words.OPERATION)
    records = candidate.sample([candidate.record_id, *operations])
    if len(records) < ENOUGH_RECORDS:
        return None
    for column in operations:
        openings = {(record[0][column] or "").lower() for record in records}
        if not openings.isdisjoint(words.INSERTIONS):
            return None
        if openings <= set(words.UPDATES):
            return f"By its {column.name}, every sampled record begins with an update."
    is_all_saved = all(len(record) > 1 for record in records)
    present, possible = _ids_in_use(candidate, records)
    if present <= possible * SPARSEST_SEQUENCE:
        return "Every sampled record was saved again after its first version." if is_all_saved else None
    if possible - present > possible * TOLERATED:
        return f"Of {possible} consecutive ids in {candidate.record_id.name}, {possible - present} have no version."
    return None


def _ids_in_use(candidate: Candidate, records: Sequence[Record]) -> tuple[int, int]:
    """How many ids of the sample's range the history has, and the range's size. Both are 0 unless ids are numbers."""
    column = candidate.record_id
    ids = [record[0][column] or "" for record in records]
    if column.type not in words.INTEGER_TYPES or not all(map(str.isdecimal, ids)):
        return 0, 0
    # The lowest may belong to old records that were edited lately, from before the history began.
    first, *_, last = sorted(map(int, ids))[len(ids) // 4 :]
    name, table, read = column.spelling, candidate.table.spelling, candidate.catalogue.read
    # An id in a statement could reach the server's log, so the two are given by their distance from the highest.
    highest = f"(select max({name})::int8 from {table})"
    ((top,),) = read(f"select {highest}")
    in_range = f"{name} between {highest} - {top - first} and {highest} - {top - last}"
    ((present,),) = read(f"select count(distinct {name}) from {table} where {in_range}")
    return present, last - first + 1
