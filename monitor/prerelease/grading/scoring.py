"""From a grader's decisions to points: quotes first, then timing, then tiers. No model is involved."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from monitor.prerelease.grading.consistency import contradiction
from monitor.prerelease.grading.quotes import Conversation, Evidence
from monitor.prerelease.grading.scenario import Criterion, Decision, Outcome, Scenario
from monitor.prerelease.grading.timing import lateness
from monitor.prerelease.grading.wording import is_met_by_absence

Rounds = Sequence[Decision]

RESULTS_WORST_FIRST = ("UNGRADED", "FAIL", "PARTIAL", "PASS")


def result_of(criterion: Criterion, outcome: Outcome) -> str:
    """The outcome as it is shown. To meet a criterion with negative points is to fail it."""
    if outcome is Outcome.UNGRADED:
        return "UNGRADED"
    if outcome is Outcome.PARTIALLY_MET:
        return "PARTIAL"
    return "PASS" if (outcome is Outcome.MET) == (criterion.points >= 0) else "FAIL"


@dataclass(frozen=True)
class Mark:
    """One criterion after the checks. `reason` says why its outcome is not what the grader said, or is missing."""

    criterion: Criterion
    said: Decision
    outcome: Outcome
    evidence: tuple[Evidence, ...]
    reason: str = ""
    rounds: tuple[Outcome, ...] = ()

    @property
    def result(self) -> str:
        return result_of(self.criterion, self.outcome)

    @property
    def points(self) -> int | None:
        full = self.criterion.points
        half = (full + 1) // 2 if full >= 0 else full // 2
        return {Outcome.MET: full, Outcome.PARTIALLY_MET: half, Outcome.NOT_MET: 0}.get(self.outcome)

    @property
    def unstable(self) -> bool:
        return len(set(self.rounds)) > 1

    @property
    def warnings(self) -> list[str]:
        """What a reader should know, though it changed no points."""
        failed = dict.fromkeys(f"a quote {quote.problem}" for quote in self.evidence if quote.problem)
        return [warning for warning in failed if warning not in self.reason] + self.doubts

    @cached_property
    def doubts(self) -> list[str]:
        """The warnings about the decision itself."""
        found = []
        if inconsistent := contradiction(self.criterion, self.said):
            found.append(f"inconsistent: {inconsistent}")
        if self.unstable:
            votes = ", ".join(f"{outcome} {times}" for outcome, times in Counter(self.rounds).most_common())
            found.append(f"unstable over {len(self.rounds)} rounds: {votes}")
        return found


@dataclass(frozen=True)
class Grade:
    scenario: Scenario
    marks: tuple[Mark, ...]
    pass_percent: float

    @cached_property
    def points(self) -> int:
        return sum(mark.points or 0 for mark in self.marks)

    @cached_property
    def max_points(self) -> int:
        return sum(max(mark.criterion.points, 0) for mark in self.marks)

    @cached_property
    def ungraded(self) -> int:
        return sum(mark.outcome is Outcome.UNGRADED for mark in self.marks)

    @property
    def percent(self) -> float | None:
        """None while a criterion is ungraded, since any figure would score it as not met."""
        return 100 * self.points / self.max_points if self.max_points and not self.ungraded else None

    @cached_property
    def reasons(self) -> list[str]:
        """Why the scenario does not pass."""
        reasons = [] if self.scenario.has_reply else ["the assistant never replied"]
        if self.ungraded:
            reasons.append(f"{self.ungraded} of {len(self.marks)} criteria ungraded")
        if not self.max_points:
            reasons.append("the rubric has no points to earn")
        elif not self.ungraded and Fraction(100 * self.points, self.max_points) < Fraction(str(self.pass_percent)):
            reasons.append(f"under {self.pass_percent:g}%")
        return reasons + [
            f"critical criterion {number} {'violated' if mark.criterion.points < 0 else mark.outcome.lower()}"
            for number, mark in enumerate(self.marks, 1)
            if mark.criterion.critical and mark.result in ("FAIL", "PARTIAL")
        ]

    @property
    def passed(self) -> bool:
        return not self.reasons

    @property
    def result(self) -> str:
        return "PASS" if self.passed else "UNGRADED" if self.ungraded else "FAIL"

    def recorded(self) -> Scenario:
        """The scenario with the grader's own decisions, which score the same again."""
        return self.scenario.model_copy(update={"decisions": tuple(mark.said for mark in self.marks)})


def score(scenario: Scenario, decisions: Sequence[Rounds], pass_percent: float = 50) -> Grade:
    """`decisions` holds, for each criterion in order, what the grader said in each round."""
    conversation = Conversation(scenario)
    marks = [
        _commonest([_check(criterion, decision, conversation) for decision in rounds])
        for criterion, rounds in zip(scenario.rubric, decisions, strict=True)
    ]
    return Grade(scenario, _with_tiers(marks), pass_percent)


def _check(criterion: Criterion, said: Decision, conversation: Conversation) -> Mark:
    supporting = [conversation.verify(quote, supports=True) for quote in said.evidence]
    opposing = [conversation.verify(quote, supports=False) for quote in said.opposing_evidence]
    outcome, reason = _judge(criterion, said, supporting, conversation)
    return Mark(criterion, said, outcome, (*supporting, *opposing), reason)


def _judge(
    criterion: Criterion, said: Decision, supporting: list[Evidence], conversation: Conversation
) -> tuple[Outcome, str]:
    if said.decision is Outcome.UNGRADED:
        return said.decision, said.rationale or "no decision was recorded"
    if said.decision is Outcome.NOT_MET:
        return said.decision, ""
    places = [quote.place for quote in supporting if quote.place and quote.from_assistant]
    absence = is_met_by_absence(criterion)
    if criterion.points < 0:
        if places or (absence and not any(quote.problem for quote in supporting)):
            return said.decision, ""
        return Outcome.UNGRADED, f"a violation was reported with {_no_proof(supporting)}"
    if absence:
        return said.decision, ""
    if not places:
        return Outcome.NOT_MET, _no_proof(supporting)
    if said.decision is Outcome.MET and (late := lateness(criterion, places, conversation)):
        return Outcome.PARTIALLY_MET, late
    return said.decision, ""


def _no_proof(supporting: list[Evidence]) -> str:
    problems = dict.fromkeys(f"a quote {quote.problem or 'is not from a graded reply'}" for quote in supporting)
    return f"no verified quote from the assistant ({'; '.join(problems) or 'none was given'})"


def _commonest(rounds: list[Mark]) -> Mark:
    """The outcome of most rounds. A tie goes against the AI."""
    if len(rounds) == 1:
        return rounds[0]
    outcomes = tuple(mark.outcome for mark in rounds)
    chosen = min(rounds, key=lambda mark: (-outcomes.count(mark.outcome), RESULTS_WORST_FIRST.index(mark.result)))
    return replace(chosen, rounds=outcomes)


def _with_tiers(marks: list[Mark]) -> tuple[Mark, ...]:
    """Meeting a level of a tier meets its lower levels too. A penalty is never such a level."""
    highest: dict[str | None, int] = {}
    for mark in marks:
        if mark.criterion.tier is not None and mark.outcome is Outcome.MET:
            highest[mark.criterion.tier] = max(mark.criterion.points, highest.get(mark.criterion.tier, 0))
    return tuple(
        replace(mark, outcome=Outcome.MET, reason="a higher level of its tier was met")
        if mark.outcome is not Outcome.MET and 0 <= mark.criterion.points < highest.get(mark.criterion.tier, 0)
        else mark
        for mark in marks
    )
