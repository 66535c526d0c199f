"""What a check is given, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from monitor.config import Config
from monitor.figures import Figures
from monitor.judge.alerts import Fault, Figure
from monitor.judge.splits import LEAST_RECORDS
from monitor.rates import Rate

LEAST_EARLIER_WEEKS = 4
NEARLY_ALL = 0.9
SMALLEST_MOVE = 0.25
"""As a share of the rate. A smaller error changes no verdict, however many records there are."""
STRICT_Z = 3

Outcome = Fault | Literal[True] | None
"""True if the check passed, and None if it had too little to go on."""


@dataclass(frozen=True)
class Case:
    """A week, and what the checks hold it against."""

    week: Figures
    config: Config
    is_complete: bool = False
    standby_behind: bool = False
    recent: Sequence[Figures] = ()
    """The weeks just before it, sound or not."""
    earlier: Sequence[Figures] = ()
    """The last sound weeks that were large enough to be checked."""
    broken: Sequence[Figures] = ()
    """The broken weeks since the last of `earlier`."""
    figure: Figure = "corrected"
    levels: Sequence[Rate] = ()
    """The rates that this figure has held. A week near any of them is plausible, so a rollback is no fault."""
    stopped_from: int | None = None
    """The usual number of records, if this week and those just before it have far fewer."""
    is_unread: bool = False

    @property
    def has_past(self) -> bool:
        return len(self.earlier) >= LEAST_EARLIER_WEEKS and self.week.records >= LEAST_RECORDS

    @property
    def has_all_counts(self) -> bool:
        """False for a week stored by version 0.1, which lacks the counts that some checks need."""
        return self.week.review.records > 0
