"""What the rounds of a case amount to."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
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

    @property
    def has_line(self) -> bool:
        """The case has an expected line, and some round gave one to compare with it."""
        return any(answer.line for answer in self.answers)

    @property
    def has_answer(self) -> bool:
        return self.case.has_expected or self.has_line

    @property
    def can_be_missed(self) -> bool:
        """The person gave a date, or a line that differs from the drafted one."""
        return self.expected is not None or (self.has_line and self.case.expected_line != self.case.line)

    def is_false_month_scale(self, answer: Answer) -> bool:
        """Whether it wrongly gives month-scale wording, which alters the line though its date is null."""
        return answer.is_month_scale and (not self.case.may_be_month_scale or answer.line == "wrong")

    @cached_property
    def outcome(self) -> Outcome:
        if any(answer.error for answer in self.answers):
            return Outcome.ERROR
        rounds = {(answer.day, answer.line, self.is_false_month_scale(answer)) for answer in self.answers}
        if len(rounds) > 1:
            return Outcome.DRIFT
        return self._outcome_of(self.answers[0])

    @property
    def is_never_right(self) -> bool:
        """Some round is wrong and none is right, which is worse than drift."""
        outcomes = set(map(self._outcome_of, self.answers))
        return Outcome.DISAGREEMENT in outcomes and Outcome.PASS not in outcomes

    def _outcome_of(self, answer: Answer) -> Outcome:
        day = date.fromisoformat(answer.day) if answer.day else None
        found = self.case.outcome(day, answer.is_month_scale, answer.line)
        return Outcome.PASS if found == "right" else Outcome.DISAGREEMENT if found == "wrong" else Outcome.INFORMATIONAL

    @property
    def missed(self) -> bool:
        """No date in any round where the person gave one, or a stale line left as it was."""
        return self.outcome is Outcome.INFORMATIONAL and self.has_answer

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
        return Rate(sum(case.missed for case in self.cases), sum(case.can_be_missed for case in self.cases))

    def by_rule(self) -> dict[str, dict[Outcome, Rate]]:
        """The commonest rule first."""
        groups = defaultdict(list)
        for case in self.cases:
            groups[case.rule].append(case)
        return {rule: shares(groups[rule]) for rule in sorted(groups, key=lambda rule: (-len(groups[rule]), rule))}


def shares(cases: Sequence[Replayed]) -> dict[Outcome, Rate]:
    return {outcome: Rate(sum(case.outcome is outcome for case in cases), len(cases)) for outcome in Outcome}
