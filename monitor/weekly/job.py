"""What one command works with: its config, its clock, the ledger and the history."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from sqlite3 import Connection
from typing import TypeVar

from monitor.config import Config
from monitor.judge.judged import Verdict
from monitor.ledger import measurements
from monitor.ledger.file import open_ledger
from monitor.measure.meter import Meter, open_meter
from monitor.progress import Progress, no_progress
from monitor.source.connection import restarting
from monitor.weekly.assessment import Assessment, assess
from monitor.weekly.places import refuse_emptied_ledger, refuse_ledger_of_another_database
from monitor.weeks import Week

Result = TypeVar("Result")


@dataclass(frozen=True)
class Job:
    config: Config
    clock: datetime
    is_machine_clock: bool = False
    """False with --as-of, whose moment is not compared with the database's clock."""
    show_progress: Progress = no_progress

    @property
    def last_finished(self) -> Week:
        return Week.last_finished(self.clock, self.config.timezone)

    @contextmanager
    def ledger(self, *, write: bool = False) -> Iterator[Connection]:
        refuse_emptied_ledger(self.config)
        with open_ledger(self.config.state, write=write) as ledger:
            refuse_ledger_of_another_database(self.config, ledger)
            yield ledger

    @contextmanager
    def meter(self, *, transcripts: bool = False) -> Iterator[Meter]:
        with open_meter(self.config, self.clock, self.show_progress, transcripts=transcripts) as meter:
            if self.is_machine_clock:
                meter.history.source.check_clock()
            yield meter

    def read(self, work: Callable[[Meter], Result]) -> Result:
        """Do the work in one snapshot of the history. It starts again if the read is cancelled."""

        def attempt() -> Result:
            with self.meter() as meter:
                return work(meter)

        return restarting(attempt)

    def assessment(self, last: Week) -> Assessment:
        """Judge the weeks up to `last`, and store nothing."""
        stored = self._stored()
        return self.read(lambda meter: assess(meter, stored, last))

    def examine(self, last: Week, look: Callable[[Meter, Verdict], Result]) -> Result:
        """Judge the weeks up to `last`, and call `look` while the same snapshot is still open."""
        stored = self._stored()
        return self.read(lambda meter: look(meter, assess(meter, stored, last).verdict))

    def _stored(self) -> measurements.Stored:
        with self.ledger() as ledger:
            return measurements.load(ledger, self.config, self.clock)
