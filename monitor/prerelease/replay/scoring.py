"""What the rounds of a case amount to."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cached_property

from monitor.dates.cases import Case
from monitor.prerelease.replay.pipeline import Answer
from monitor.rates import Rate


class Outcome(StrEnum):
    PASS = auto()
    DRIFT = auto()
    DISAGREEMENT = auto()
    INFORMATIONAL = auto()
    ERROR = auto()


@dataclass(frozen=True)
class Replayed:
    case: Case
    answers: tuple[Answer, ...]

    @property
    def expected(self) -> str | None:
        return self.case.expected.isoformat() if self.case.expected else None

    @cached_property
    def outcome(self) -> Outcome:
        days = {answer.day for answer in self.answers}
        if any(answer.error for answer in self.answers):
            return Outcome.ERROR
        if len(days) > 1:
            return Outcome.DRIFT
        if not self.case.has_expected:
            return Outcome.INFORMATIONAL
        if days == {self.expected}:
            return Outcome.PASS
        return Outcome.INFORMATIONAL if days == {None} else Outcome.DISAGREEMENT

    @property
    def missed(self) -> bool:
        """No date in any round, where the person gave one."""
        return self.outcome is Outcome.INFORMATIONAL and self.case.has_expected

    @property
    def rule(self) -> str:
        rules = {answer.rule or "none" for answer in self.answers if not answer.error} or {"none"}
        return rules.pop() if len(rules) == 1 else "mixed"


@dataclass(frozen=True)
class Replay:
    cases: tuple[Replayed, ...]
    rounds: int
    resumed: int = 0  # answers taken from an interrupted run

    @property
    def missed(self) -> Rate:
        return Rate(sum(case.missed for case in self.cases), len(self.cases))

    def by_rule(self) -> dict[str, dict[Outcome, Rate]]:
        """The commonest rule first."""
        groups = defaultdict(list)
        for case in self.cases:
            groups[case.rule].append(case)
        return {rule: shares(groups[rule]) for rule in sorted(groups, key=lambda rule: (-len(groups[rule]), rule))}


def shares(cases: Sequence[Replayed]) -> dict[Outcome, Rate]:
    return {outcome: Rate(sum(case.outcome is outcome for case in cases), len(cases)) for outcome in Outcome}
