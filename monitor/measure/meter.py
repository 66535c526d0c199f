"""What every measurement needs: the history, its reader, the time zone and the clock."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import TypeVar

from monitor.config import Config
from monitor.notes import ColumnReader, NoteReader, Reader
from monitor.progress import Progress, no_progress
from monitor.source.connection import ReadCancelledError, open_source
from monitor.source.history import MICROSECOND, History
from monitor.source.history_sql import Selection
from monitor.weeks import Week

ATTEMPTS = 3

Result = TypeVar("Result")


@dataclass(frozen=True)
class Meter:
    config: Config
    history: History
    reader: Reader
    clock: datetime
    show_progress: Progress = no_progress

    @property
    def hidden_from(self) -> datetime:
        """The first moment that the clock has not reached."""
        return self.clock + MICROSECOND

    @property
    def seen_until(self) -> datetime | None:
        """Up to when the history is complete. None on a standby that cannot tell."""
        current_until = self.history.source.current_until
        return current_until and min(current_until, self.clock)

    def first_week(self) -> Week | None:
        first = self.history.first_draft(before=self.clock)
        return Week.at(first, self.config.timezone) if first else None

    def select(self, start: datetime, end: datetime) -> Selection:
        """The versions that bear on records drafted between those moments, and that the clock has reached."""
        return Selection(start, min(end + self.config.history.horizon, self.hidden_from))


def reader_for(config: Config) -> Reader:
    history = config.history
    if history.format:
        return NoteReader(history.format, history.labels, history.ignore, headings=history.sections)
    return ColumnReader(history.rest, history.ignore)


@contextmanager
def open_meter(
    config: Config, clock: datetime, show_progress: Progress = no_progress, *, transcripts: bool = False
) -> Iterator[Meter]:
    with open_source(config.database, config.history, transcripts=transcripts) as source:
        yield Meter(config, History(source), reader_for(config), clock, show_progress)


def with_meter(
    config: Config, clock: datetime, work: Callable[[Meter], Result], show_progress: Progress = no_progress
) -> Result:
    """Do the work in one snapshot. If a standby cancels the read, drop what was counted and start again."""
    for _ in range(ATTEMPTS - 1):
        try:
            with open_meter(config, clock, show_progress) as meter:
                return work(meter)
        except ReadCancelledError:
            continue
    with open_meter(config, clock, show_progress) as meter:
        return work(meter)
