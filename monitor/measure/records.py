"""The definition: which versions are saves, and which saves make a record corrected."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import TypeVar

from monitor.config import Config
from monitor.dates import correction_kind
from monitor.errors import InputError
from monitor.figures import NONE
from monitor.notes import LineChange, UnreadableNoteError, Version
from monitor.source.history import DRAFT, MICROSECOND, SAVE, microseconds, moment_of
from monitor.source.streaming import Row

UNDONE = "undone"

Difference = TypeVar("Difference")
Followed = tuple[Row, list[int], list[tuple[int, Difference]], bool]
"""A record: its draft, the times of its saves, what they changed and when, and whether any could not be read."""


@dataclass(frozen=True, slots=True)
class Corrected:
    at: int
    """The time of the first save that changed the line and nothing else."""
    kind: str


def follow(
    rows: Iterable[Row],
    start: datetime,
    end: datetime,
    horizon: timedelta,
    compare: Callable[[Version, Version], Difference | None],
) -> Iterator[Followed[Difference]]:
    """Each record drafted from `start` until `end`. This loop runs once a version, so it stays flat and plain."""
    first, last, reach = microseconds(start), microseconds(end), horizon // MICROSECOND
    draft: Row | None = None
    deadline = never = -(2**63)
    saves: list[int] = []
    changes: list[tuple[int, Difference]] = []
    unreadable = False
    for row in rows:
        step, time, _, _, _, texts, _ = row
        if step == SAVE:
            if time < deadline:
                saves.append(time)
                if texts:
                    try:
                        if change := compare(tuple(texts[::2]), tuple(texts[1::2])):
                            changes.append((time, change))
                    except UnreadableNoteError:
                        unreadable = True
        elif step == DRAFT:
            if draft:
                yield draft, saves, changes, unreadable
            draft, deadline = (row, time + reach) if first <= time < last else (None, never)
            saves, changes, unreadable = [], [], False
        else:
            raise InputError(
                "Two versions of one record have the same time, and nothing says which came first.",
                "Set history.sequence to a column that tells them apart, such as a version number or the row's own id.",
            )
    if draft:
        yield draft, saves, changes, unreadable


def correction(config: Config, drafted_at: int, changes: list[tuple[int, LineChange]]) -> Corrected | None:
    """The kind compares the line as the first correction found it with the line as people left it."""
    for time, change in changes:
        if change.alone:
            final = changes[-1][1].after
            if final == change.before:
                return Corrected(time, UNDONE)
            if config.history.name:
                return Corrected(time, NONE)
            day = moment_of(drafted_at).astimezone(config.timezone).date()
            return Corrected(time, correction_kind(change.before, final, day))
    return None
