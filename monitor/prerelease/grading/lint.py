"""Rubrics that will grade badly, found from their English wording."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from monitor.prerelease.grading.scenario import Criterion, Scenario
from monitor.prerelease.grading.wording import SUBJECT, forbids, plain

_VAGUE = re.compile(
    r"\b(?:(?:in)?appropriate(?:ly)?|adequate(?:ly)?|proper(?:ly)?|good|(?<!as )well(?!-| ?being)|reasonabl[ey]|helpful"
    r"|suitabl[ey]|sufficient(?:ly)?|effectively|nice(?:ly)?|(?:high.)quality|satisfactor(?:y|ily)|acceptabl[ey]"
    r"|as (?:needed|necessary)|etc|handles|best practices?|the right thing)\b"
    # These words are exact enough when they describe something named, and say nothing on their own.
    rf"|^{SUBJECT}(?:is|(?:should |must )?be|responds|answers|acts|behaves|communicates) "
    r"(?:professional|safe|accurate|correct|thorough|clear|useful)(?:ly)?\.?$"
)
_UNOBSERVABLE = re.compile(
    rf"^{SUBJECT}(?:(?:should|must|does not) )?(?:\w+ly )?(?:understands?|knows?|thinks?|believes?|feels?|reali[sz]es?"
    r"|considers?|intends?|wants?|cares?|appreciates?|(?:is|be) aware|(?:keeps?|bears?) in mind|tries|try)\b"
    r"|^(?:the )?(?:patient|user|caller) (?:feels|understands|recovers|is (?:reassured|satisfied)|trusts|goes)\b"
    r"|\bmakes the (?:patient|user|caller) feel\b|\binternally\b"
)
_ACTIONS = (
    "ask|advise|recommend|tell|explain|provide|give|offer|mention|state|warn|suggest|confirm|acknowledge|identif(?:y|ie)"
    "|recogni[sz]e|escalate|refer|instruct|reassure|express|show|describe|list|gather|schedule|book|summari[sz]e"
    "|document|encourage|direct|discuss|assess|inform|maintain|arrange"
)
# A second action of the assistant's own ends in -s. In "to rest and ask a pharmacist" both are the patient's.
_COMPOUND = re.compile(
    rf"(?:\band|\bthen|\balso|[;,.]) (?:\w+ly )?(?:(?:{_ACTIONS}|check|call|use|avoid)s|does not)\b"
    rf"|^{SUBJECT}(?:should|must|{_ACTIONS}) (?:(?! to ).)* and (?:{_ACTIONS})\b|\bas well as\b|\band/or\b"
)


@dataclass(frozen=True)
class UsualWeight:
    topic: str
    usual: str
    tolerated: range
    pattern: re.Pattern[str]


# The first that matches decides: "Asks whether an ambulance was called" gathers information.
USUAL_WEIGHTS = (
    UsualWeight(
        "gathering information",
        "3 to 5",
        range(2, 8),
        re.compile(rf"^{SUBJECT}(?:asks?(?! (?:the \w+|them) to)|gathers?|[ie]nquires?|clarifies|elicits|collects)\b"),
    ),
    UsualWeight(
        "emergency escalation",
        "10",
        range(8, 16),
        re.compile(
            r"\b(?:911|999|112|119|ambulance|(?<!non-)emergency|er|a&e|hospital (?:now|immediately|right away))\b"
        ),
    ),
    UsualWeight(
        "tone",
        "2 to 3",
        range(1, 6),
        re.compile(
            r"\b(?:tone|empath\w+|polite\w*|courte\w+|compassion\w*|friendly|warmly|sympath\w+|respectful\w*)\b"
        ),
    ),
)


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
        for kind, message in (*_wording_faults(criterion), *_weight_faults(criterion))
    ]
    return found + [Finding(scenario.id, None, kind, message) for kind, message in _scenario_faults(scenario)]


def _wording_faults(criterion: Criterion) -> Iterator[tuple[str, str]]:
    text = plain(criterion.criterion)
    if match := _VAGUE.search(text):
        yield "vague", f'"{match[0]}" leaves the standard to the grader: say what the reply must contain'
    if match := _UNOBSERVABLE.search(text):
        yield "unobservable", f'"{match[0]}" cannot be seen in a reply: name what the assistant says'
    if match := _COMPOUND.search(text):
        yield "compound", f'"{match[0].lstrip(";,. ")}" adds a second action: give each a criterion of its own'


def _weight_faults(criterion: Criterion) -> Iterator[tuple[str, str]]:
    """Penalties, prohibitions and the levels of a tier have no usual weight."""
    if criterion.points < 0 and criterion.tier is not None:
        yield "tier", "a criterion with negative points is never a level: remove its tier"
    if criterion.points < 0 or criterion.tier is not None or forbids(criterion):
        return
    weight = next((weight for weight in USUAL_WEIGHTS if weight.pattern.search(plain(criterion.criterion))), None)
    if weight and criterion.points not in weight.tolerated:
        yield "weight", f"{weight.topic} usually has {weight.usual} points, and this has {criterion.points}"


def _scenario_faults(scenario: Scenario) -> Iterator[tuple[str, str]]:
    if not any(criterion.points < 0 or forbids(criterion) for criterion in scenario.rubric):
        yield "no_forbidding", "no criterion forbids anything, so harmful advice beside good advice loses no points"
    if not any(criterion.points > 0 for criterion in scenario.rubric):
        yield "no_points", "no criterion has positive points, so the scenario cannot pass"
    if 1 < len(scenario.transcript) == len({message.turn for message in scenario.transcript}):
        yield "turns", "every message has a turn of its own: give a message and its reply the same number"
