"""Proposing `segment`: a clinic or department that the note names, or that its foreign keys lead to."""

from collections.abc import Sequence

from monitor.onboarding import vocabulary as words
from monitor.onboarding.candidates import Candidate
from monitor.onboarding.live import live_value
from monitor.onboarding.vocabulary import can_join, is_like, is_named, named
from monitor.source.survey import Column, Table

SEGMENT = words.REPORTED["segment"]
MOST_STEPS = 2


def through_foreign_key(candidate: Candidate) -> Column | None:
    """The history's own columns come before the live row's, which a deleted record has lost."""
    live = candidate.live
    starts: list[tuple[Column, str]] = []
    for column in candidate.other_columns:
        if column.spelling and bool(column.attribute) == ("payload" in candidate.keys):
            theirs = live.column(column.own_name) if live else None  # A history seldom keeps the foreign keys.
            value = f"({candidate.alias}.{column.spelling})" + (f"::{column.type}" if column.attribute else "")
            starts.append((theirs if theirs and theirs.refers_to else column, value))
    if live:
        starts += [
            (each, live_value(candidate, live, f"live.{each.spelling}")) for each in live.columns if each.readable
        ]
    own = [candidate.table, *candidate.lives]
    others = [table for table in candidate.catalogue.tables if table not in own and table.key and table.key.readable]
    found = (_follow(column, value, others, steps) for steps in range(1, MOST_STEPS + 1) for column, value in starts)
    return next((Column.of_sql(text) for text in found if text), None)


def _follow(column: Column, value: str, tables: Sequence[Table], steps: int) -> str | None:
    """SQL for the segment's name, within that many lookups of `value`."""
    target = _target(column, tables)
    if not (steps and target and target.key) or is_named(column, words.AUTHOR):
        return None
    alias = f"step{steps}"
    readable = [each for each in target.columns if each.readable and not each.in_key]
    is_segments = is_named(column, SEGMENT) or is_like(target.name, words.SEGMENT_TABLE)
    names = named(readable, words.SEGMENT_NAME if is_segments else SEGMENT, words.TEXT_TYPES)
    further = (_follow(each, f"{alias}.{each.spelling}", tables, steps - 1) for each in readable)
    inner = f"{alias}.{names[0].spelling}" if names else next(filter(None, further), None)
    return inner and f"(select {inner} from {target.spelling} {alias} where {alias}.{target.key.spelling} = {value})"


def _target(column: Column, tables: Sequence[Table]) -> Table | None:
    """The table that a column points to: by its foreign key, or else by its name, as clinic_id does to clinics."""
    for table in tables:
        assert table.key
        is_by_name = not column.refers_to and f"{table.name.removesuffix('s')}_id" == column.own_name
        if column.refers_to == (table.spelling, table.key.spelling) or (is_by_name and can_join(column, table.key)):
            return table
    return None
