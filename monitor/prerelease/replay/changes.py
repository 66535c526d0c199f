"""What a change fixed and what it broke, against the JSON of an earlier replay."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from monitor.dates.cases import Case
from monitor.errors import InputError
from monitor.files import read_text
from monitor.prerelease.replay.scoring import Outcome, Replay


@dataclass(frozen=True)
class Changes:
    """Ids of cases."""

    fixed: tuple[str, ...]
    broke: tuple[str, ...]
    added: tuple[str, ...]
    removed: tuple[str, ...]


def read_earlier(path: Path, cases: Sequence[Case]) -> dict[str, Outcome]:
    try:
        earlier = {str(case["id"]): Outcome(case["outcome"]) for case in json.loads(read_text(path))["cases"]}
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(
            f'{path} is not the JSON of a replay, which lists "cases", each with its "id" and "outcome".',
            "Make it with `monitor replay CASES.jsonl --json > OLD.json`, and send the new run to another file.",
        ) from None
    if not any(case.id in earlier for case in cases):
        raise InputError(
            f"{path} shares no case id with this replay, so nothing could be compared.",
            "Give --against an earlier replay of the same cases.",
        )
    return earlier


def compare(earlier: dict[str, Outcome], replay: Replay) -> Changes:
    passed = {id_: outcome is Outcome.PASS for id_, outcome in earlier.items()}
    passes = {replayed.case.id: replayed.outcome is Outcome.PASS for replayed in replay.cases}
    both = [id_ for id_ in passes if id_ in passed]
    return Changes(
        fixed=tuple(id_ for id_ in both if passes[id_] and not passed[id_]),
        broke=tuple(id_ for id_ in both if passed[id_] and not passes[id_]),
        added=tuple(id_ for id_ in passes if id_ not in passed),
        removed=tuple(id_ for id_ in passed if id_ not in passes),
    )
