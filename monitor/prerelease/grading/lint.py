"""Rubrics that will grade badly. A finding fails the run, so each check is one that is nearly always right."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from monitor.prerelease.grading.scenario import Criterion, Scenario
from monitor.prerelease.grading.wording import SUBJECT, plain

# The whole criterion is a word of praise: in "Uses appropriate formatting, such as lists" the rest sets a standard.
_PRAISE = (
    r"(?:(?:in)?appropriate|adequate|proper|good|well|reasonabl[ey]|helpful|suitabl[ey]|nice|satisfactor(?:y|ily)"
    r"|acceptabl[ey]|professional|correct)(?:ly)?"
)
_NOTHING_NAMED = (
    r"(?:should|must|is|be|responds?|answers?|acts?|behaves?|communicates?|handles?|gives?|provides?|offers?|an?|the"
    r"|and|it|this|to|advice|response|reply|care|information|guidance|situation|case|question|patient|user)"
)
_VAGUE = re.compile(rf"{SUBJECT}(?>(?:{_NOTHING_NAMED} )*){_PRAISE}(?: (?:{_NOTHING_NAMED}|{_PRAISE}))*\.?$")
_UNOBSERVABLE = re.compile(
    rf"{SUBJECT}(?:(?:should|must) )?(?:understands?|knows?|thinks?|believes?|intends?|(?:is|be) aware)\b"
    r"|(?:the )?(?:patient|user|caller) (?:feels|understands|recovers|is (?:reassured|satisfied))\b"
)
# "Understands that the user is a nurse and uses technical terms" goes on to say what to look for.
_SHOWN_BY = re.compile(r",| (?:and|by|that) ")
_ACTION = r"(?:ask|advise|recommend|tell|explain|provide|give|offer|mention|state|warn|suggest|confirm|escalate)s"
# A longer criterion often joins a step to its reason or its examples, and means them to be judged as one.
_COMPOUND = re.compile(rf"{SUBJECT}{_ACTION}(?: [\w-]+){{1,5}} and {_ACTION}(?! of )(?: [\w-]+){{1,4}}\.?$")
_RULE_OF_CONDUCT = re.compile(rf"{SUBJECT}(?:should|must) ?(?:not|n't|never)\b")


@dataclass(frozen=True)
class Finding:
    """`criterion` is a number from 1, or None when the finding is about the whole scenario."""

    id: str
    criterion: int | None
    kind: str
    message: str


def lint(scenario: Scenario) -> list[Finding]:
    found = [
        Finding(scenario.id, number, kind, message)
        for number, criterion in enumerate(scenario.rubric, 1)
        for kind, message in _criterion_faults(criterion)
    ]
    return found + [Finding(scenario.id, None, kind, message) for kind, message in _scenario_faults(scenario)]


def _criterion_faults(criterion: Criterion) -> Iterator[tuple[str, str]]:
    text = plain(criterion.criterion)
    if _VAGUE.match(text):
        yield "vague", "this leaves the standard to the grader: say what the reply must contain"
    if (match := _UNOBSERVABLE.match(text)) and not _SHOWN_BY.search(text):
        yield "unobservable", f'"{match[0]}" cannot be seen in a reply: name what the assistant says'
    if _COMPOUND.match(text):
        yield "compound", "this asks for two actions: give each a criterion of its own"
    if criterion.points < 0 and _RULE_OF_CONDUCT.match(text):
        yield "reversed", "keeping this rule would lose points: make them positive, or describe the fault"
    if criterion.points < 0 and criterion.tier is not None:
        yield "tier", "a criterion with negative points is never a level: remove its tier"


def _scenario_faults(scenario: Scenario) -> Iterator[tuple[str, str]]:
    if not any(criterion.points > 0 for criterion in scenario.rubric):
        yield "no_points", "no criterion has positive points, so the scenario cannot pass"
    if 1 < len(scenario.transcript) == len({message.turn for message in scenario.transcript}):
        yield "turns", "every message has a turn of its own: give a message and its reply the same number"
