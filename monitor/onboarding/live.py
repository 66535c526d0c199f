"""Proving a history against its live table: each sampled record's last version must equal its live row."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import dropwhile, pairwise
from operator import not_
from typing import Any

from monitor.config.layouts import Shape
from monitor.errors import DatabaseError, InputError
from monitor.onboarding import vocabulary as words
from monitor.onboarding.candidates import Candidate, live_keys
from monitor.onboarding.columns import MOSTLY
from monitor.onboarding.interview import Interview
from monitor.onboarding.vocabulary import is_named, named
from monitor.source.layouts.payloads import decode, speller
from monitor.source.survey import Column, Record, Table

NEWEST_ROWS = 50
CLOCK_SLACK = timedelta(minutes=1)
TOLERATED = 0.05
"""The share of records in which a save may lack its entry, as after a repair by hand."""
OWN_QUERY = "If the history is right as it is, give it as a --query, which init does not hold against a live table."

Pair = tuple[Record, dict[str, Any]]
"""A record's versions, and its live row."""


def settle_live_table(interview: Interview, candidate: Candidate) -> Candidate:
    """Finds which table is the live one, and whether the current versions lie in it alone."""
    rivals = []
    for live in candidate.lives:
        shared = _shared(candidate, live)
        columns = [each for each in shared if each.type not in (*words.TIME_TYPES, *words.PERIOD_TYPES)]
        if not _is_readable(live, shared):
            _do_without(interview, candidate, live)
            break
        try:
            pairs, records = _paired(candidate, live, shared)
        except DatabaseError:
            continue  # The record ids are not even of its key's type. Any other failure will come again.
        if len(pairs) < records / 2:
            continue
        is_current = sum(bool(_differing(pair, columns)) for pair in pairs) <= len(pairs) / 2
        time = _time_later_in_live_row(candidate, shared, pairs) if pairs and "layout" not in candidate.keys else None
        if time and (time.type in words.PERIOD_TYPES or not is_current):
            return _as_old_versions(candidate, live, time)
        rivals.append(replace(candidate, lives=[live]))
        if is_current:
            return rivals[-1]
    if rivals:
        return rivals[0]
    payload = candidate.keys.get("payload")
    if payload and (candidate.lives or candidate.layout.shape is Shape.BEFORE or not candidate.is_as_usual):
        raise InputError(f"No table holds the current rows of the records in {candidate.name}.", OWN_QUERY)
    return replace(candidate, lives=[])


def _as_old_versions(old: Candidate, live: Table, time: Column) -> Candidate:
    """The candidate read as old versions beside `live`. Only the columns that both tables have are kept."""
    common = [each for each in old.columns if live.column(each.name) not in (None, live.key)]
    columns = tuple(dict.fromkeys([old.record_id, *common]))
    sequence = old.sequence or old.table.column("txid")
    is_fhirbase = {"txid", "ts", "status", "resource"} <= old.table.names
    both = replace(old, columns=columns, times=[time], sequence=sequence if sequence in columns else None, lives=[live])
    return both.with_keys(layout="fhirbase" if is_fhirbase else "temporal_tables", **live_keys(live))


def prove_against_live(candidate: Candidate, texts: Sequence[Column]) -> list[str]:
    """Raises if the live rows show that versions are missing. Returns what was proved, in sentences."""
    _refuse_lost_creations(candidate)
    if not (live := candidate.live) or candidate.layout.shape is Shape.BESIDE:
        return []
    columns = [each for each in texts if each in _shared(candidate, live)]
    if candidate.layout.shape is Shape.BEFORE:
        _refuse_unlogged_saves(candidate, live)
        if not candidate.changes:
            return []
        # The last state is taken from the live table, so only the differences can vouch for it.
        columns = [replace(each, name=f"{candidate.changes.name}.{each.attribute}") for each in columns]
        candidate = candidate.with_keys(layout="paper_trail_changes", payload=candidate.changes.name)
    event = _event(candidate) if candidate.layout.shape is Shape.DIFFERENCES else None
    pairs, _ = _paired(candidate, live, [*columns, event] if event else columns)

    def known(record: Record) -> list[Column]:
        """The columns to compare. A log of differences does not know a value that last changed before it began."""
        is_partial = event and (candidate.changes or not _is_created(candidate, record))
        return [each for each in columns if not is_partial or record[-1][each] is not None]

    wrong = [differing for pair in pairs if (differing := _differing(pair, known(pair[0])))]
    if wrong:
        names = ", ".join(dict.fromkeys(column.own_name for differing in wrong for column in differing))
        raise InputError(
            f"In {len(wrong)} of {len(pairs)} sampled records, the last version in {candidate.name} differs from "
            f"the live row in {live.spelling} ({names}). So some saves are not in the history, or init misreads it.",
            f"Make every save write a version. {OWN_QUERY}",
        )
    _refuse_unlogged_rows(candidate, live)
    return [f"In all {len(pairs)} sampled records, the last version equals the live row in {live.spelling}."]


def live_value(candidate: Candidate, live: Table, value: str) -> str:
    """SQL that gives `value`, in which the live row is `live`, for a row of the history."""
    assert live.key
    link = candidate.live_key
    if candidate.link or candidate.record_id.type != live.key.type:
        link += "::text" + (f"::{live.key.type}" if live.key.type not in words.TEXT_TYPES else "")
    return f"(select {value} from {live.spelling} live where live.{live.key.spelling} = {link})"


def _shared(candidate: Candidate, live: Table) -> list[Column]:
    """The history's columns that are the live row's too."""
    own = [each for each in candidate.columns if bool(each.attribute) == ("payload" in candidate.keys)]
    return [each for each in own if (theirs := live.column(each.own_name)) and theirs != live.key]


def _is_readable(live: Table, columns: Sequence[Column]) -> bool:
    names = {each.own_name for each in columns}
    return all(each.readable for each in live.columns if each.in_key or each.name in names)


def _do_without(interview: Interview, candidate: Candidate, live: Table) -> None:
    """Goes on without an unreadable live table, unless it may hold the current versions or a log depends on it."""
    may_be_beside = "layout" not in candidate.keys and live.column(candidate.recorded_at.name)
    if may_be_beside or "payload" in candidate.keys:
        raise InputError(
            f"The role may not read {live.spelling}, so init cannot prove that {candidate.name} has every version.",
            f"Run GRANT SELECT ON {live.spelling} TO the role. {OWN_QUERY}",
        )
    interview.doubt(candidate.place, f"Not held against the live rows, since the role may not read {live.spelling}.")


def _paired(candidate: Candidate, live: Table, columns: Sequence[Column]) -> tuple[list[Pair], int]:
    """Each sampled record with its live row, and the sample's size. A row that a deletion emptied is left out."""
    theirs = [each for each in live.columns if each.name in {column.own_name for column in columns}]
    selected = ", ".join(f"live.{each.spelling}" for each in theirs)
    row = Column.of_sql(live_value(candidate, live, f"(select to_jsonb(shared) from (select {selected}) shared)"))
    records = candidate.sample([row, *columns])
    rows = [(record, decode(record[-1][row])) for record in records]
    texts = [each.name for each in theirs if each.type in words.CONTENT_TYPES]
    return [(record, row) for record, row in rows if row and any(row[name] for name in texts or row)], len(records)


def _differing(pair: Pair, columns: Sequence[Column]) -> list[Column]:
    record, live = pair
    return [each for each in columns if _comparable(each, record[-1][each]) != _comparable(each, live[each.own_name])]


def _comparable(column: Column, value: Any) -> Any:
    if column.type.startswith("_") and not column.attribute:
        return re.sub(r"\W|NULL|None", "", str(value))  # SQL's spelling of an array against JSON's.
    text = (speller(column.type)(value) or "").rstrip(" ")  # A char(n) is padded.
    if text.startswith("{") and isinstance(document := decode(text), dict):
        return {key: inner for key, inner in document.items() if key != "meta"}
    # Django's logs write Python's words.
    return text.lower() if column.type == "bool" else "" if text == "None" else text


def _time_later_in_live_row(candidate: Candidate, shared: Sequence[Column], pairs: Sequence[Pair]) -> Column | None:
    """A time column in which live rows are later than their last versions. The history then holds only old ones."""
    for time in [each for each in candidate.times if each in shared]:
        if time.type in words.PERIOD_TYPES:
            if all(_bounds(record[-1][time])[1] == _bounds(row[time.name])[0] for record, row in pairs):
                return time
            continue
        spans = [(_moment(record[-1][time]), _moment(row[time.name])) for record, row in pairs]
        gaps = [new - old for old, new in spans if old and new and new.year < 9000]
        if len(gaps) == len(pairs) and min(gaps) >= timedelta() and sum(map(bool, gaps)) > len(gaps) / 2:
            return time
    return None


def _bounds(period: str | None) -> list[str]:
    return [*(period or "")[1:-1].split(","), ""]


def _moment(text: str | None) -> datetime | None:
    try:
        return datetime.fromisoformat(speller("timestamp")(text) or "")
    except ValueError:
        return None


def _refuse_unlogged_saves(candidate: Candidate, live: Table) -> None:
    """A row's updated_at, or the like, must be the time of a log entry. If it is not, some save wrote no entry."""
    times = [each for each in _shared(candidate, live) if each.type in words.TIME_TYPES]
    records = candidate.sample(times)
    for time in times:
        # PaperTrail's entry for a `touch` holds the row with its new time, so the next entry's time will do too.
        on_time = [
            [any(_is_at(row[time], entry.time) for entry in record[n : n + 2]) for n, row in enumerate(record)]
            for record in records
        ]
        moves = [bool(a[time]) and a[time] != b[time] for record in records for a, b in pairwise(record)]
        is_time_of_change = sum(moves) >= MOSTLY * len(moves) > 0 or is_named(time, [r"updated_(at|on)"])
        unlogged = sum(not all(each) for each in on_time)
        if is_time_of_change and any(map(any, on_time)) and unlogged > len(records) * TOLERATED:
            raise InputError(
                f"In {unlogged} of {len(records)} sampled records, {time.own_name} in {live.spelling} is not always "
                f"the time of an entry in {candidate.name}. So some saves are not in the history.",
                "Keep a version of every save: update_column and update_all write none, and version_limit drops some.",
            )


def _is_at(text: str | None, time: datetime) -> bool:
    moment = _moment(text)
    return moment is not None and abs(moment - time.replace(tzinfo=None)) <= CLOCK_SLACK


def _event(candidate: Candidate) -> Column | None:
    """The column of a log that tells a creation from a change."""
    return candidate.table.column(candidate.keys.get("event", "")) if candidate.layout.created else None


def _is_created(candidate: Candidate, record: Record) -> bool:
    event = _event(candidate)
    return not event or (record[0][event] or "").lower() in candidate.layout.created


def _refuse_lost_creations(candidate: Candidate) -> None:
    """Refuses a log that has lost creations. Records that are older than the log never had one, and are passed over."""
    if not (event := _event(candidate)):
        return
    records = candidate.sample([candidate.record_id, event])
    is_created = {
        int(number): _is_created(candidate, record)
        for record in records
        if (number := record[0][candidate.record_id]) and number.isdecimal()
    }
    lost = list(dropwhile(not_, (is_created[number] for number in sorted(is_created)))).count(False)
    if lost > len(records) * TOLERATED:
        raise InputError(
            f"{lost} of {len(records)} sampled records have lost their first entry in {candidate.name}, "
            "so their drafts would not be counted.",
            "Keep a version of every save: max_audits merges the earliest ones.",
        )


def _refuse_unlogged_rows(candidate: Candidate, live: Table) -> None:
    """Refuses a history that lacks the newest live rows, as one that begins at a record's first edit does."""
    assert live.key
    times = named([each for each in live.columns if each.readable], words.RECORDED_AT, words.TIME_TYPES)
    newest = times[0] if times else live.key if live.key.type in words.INTEGER_TYPES else None
    if not newest:
        return
    most = min(NEWEST_ROWS, len(candidate.sample([])) or NEWEST_ROWS)
    ((missing,),) = candidate.catalogue.read(
        f"select count(*) from (select {live.key.spelling}::text as key_ from {live.spelling} "
        f"order by {newest.spelling} desc nulls last limit {most}) newest where not exists (select from "
        f"{candidate.table.spelling} as {candidate.alias} where {candidate.keys.get('is_note', 'true')} "
        f"and {candidate.live_key}::text = key_)"
    )
    if missing > most / 10:
        raise InputError(
            f"{missing} of the newest rows of {live.spelling} have no version in {candidate.name}, "
            "so drafts that nobody changed would not be counted.",
            "Give a --query that adds those rows to the history; docs/recipes.md has an example.",
        )
