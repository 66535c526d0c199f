"""What goes into the resolver, and what comes out."""

import datetime
from collections.abc import Iterable, Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Utterance:
    """One turn. No rule trusts the speaker, because speech recognition swaps the tags."""

    speaker: str
    text: str


Utterances = Iterable[Utterance | Mapping[str, str] | str]


@dataclass(frozen=True)
class Evidence:
    """Words that a decision rests on: `utterances[utterance].text[start:end]`."""

    utterance: int
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Decision:
    """A date and the rule that chose it, or the reason for giving none."""

    date: datetime.date | None = None
    rule: str | None = None
    reason: str | None = None
    evidence: tuple[Evidence, ...] = ()
    consulted_on: datetime.date | None = None
    wording: str | None = None
    """Month-scale speech, ready to stand in a line: "in three months", "3ヶ月後"."""
    confidence: float | None = None
    """How likely the labeller finds this outcome, from 0 to 1. With the reason "unsure", that of the day withheld."""
