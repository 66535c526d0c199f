"""Two logistic regressions for each language, with the weights that training/train.py writes."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from importlib.resources import files

from monitor.dates.languages import JAPANESE
from monitor.dates.speech.phrases import Phrase

# A day is this patient's next visit here, a visit only in case of trouble, some other booking, or none of them.
VISIT, CONDITIONAL, ELSEWHERE, OTHER = "visit", "conditional", "elsewhere", "other"
# A visit's day stands at the end of the talk, or was declined, negated, replaced or put off.
STANDS, DROPPED = "stands", "dropped"
LABELS = {"subject": (VISIT, CONDITIONAL, ELSEWHERE, OTHER), "fate": (STANDS, DROPPED)}
SCALE = 100  # weights are stored in hundredths

Weights = Mapping[str, Mapping[str, Mapping[str, Sequence[int]]]]  # by language, question and feature


def scores(question: str, phrase: Phrase, features: Iterable[str]) -> list[int]:
    """One for each label but the last, whose score is 0."""
    known = weights()["ja" if phrase.turn.language is JAPANESE else "en"][question]
    rows = filter(None, map(known.get, features))
    return [sum(column) for column in zip([0] * (len(LABELS[question]) - 1), *rows, strict=True)]


def chances(question: str, *scored: Sequence[int]) -> dict[str, float]:
    """The chance of each label, from the sum of several results of `scores`."""
    totals = [*(sum(parts) / SCALE for parts in zip(*scored, strict=True)), 0]
    highest = max(totals)
    odds = [math.exp(total - highest) for total in totals]
    whole = sum(odds)
    return {label: part / whole for label, part in zip(LABELS[question], odds, strict=True)}


@cache
def weights() -> Weights:
    stored: Weights = json.loads((files(__package__) / "weights.json").read_bytes())["weights"]
    return stored
