"""Whether a replay lets the release go ahead."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from monitor.dates.cases import Case
from monitor.errors import InputError
from monitor.files import read_text
from monitor.prerelease.replay.scoring import Outcome, Replay


@dataclass(frozen=True)
class Verdict:
    replay: Replay
    changes: dict[str, list[str]] | None  # the ids that were fixed, broke, added and removed since an earlier replay
    failures: tuple[str, ...]
    failing: frozenset[str]  # the ids of the cases behind those failures
    notes: tuple[str, ...]  # what this replay could not show

    @property
    def passed(self) -> bool:
        return not self.failures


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


def judge(replay: Replay, earlier: dict[str, Outcome] | None, *, allow_drift: bool, max_missed: float) -> Verdict:
    changes = _compare(earlier, replay) if earlier else None

    def ids(outcome: Outcome) -> list[str]:
        return [replayed.case.id for replayed in replay.cases if replayed.outcome is outcome]

    missed = [replayed.case.id for replayed in replay.cases if replayed.missed]
    never_right = [each.case.id for each in replay.cases if each.outcome is Outcome.DRIFT and each.is_never_right]
    too_many = bool(missed) and replay.missed.value > max_missed
    # Whatever the limit, a pipeline that never gives a date must not pass.
    never = not any(answer.day for replayed in replay.cases for answer in replayed.answers)
    cases, dated = f"{len(replay.cases)} cases", f"{replay.missed.of} cases with a date"
    checks = {
        f"{cases} disagreed with the person": ids(Outcome.DISAGREEMENT),
        f"{cases} ended in an error": ids(Outcome.ERROR),
        f"{cases} drifted between rounds": [] if allow_drift else ids(Outcome.DRIFT),
        f"{cases} drifted, and no round was right": never_right if allow_drift else [],
        f"{dated} missed it, over the limit of {max_missed * 100:g}%": missed if too_many else [],
        f"{dated} missed it, and no case got a date at all": missed if never and not too_many else [],
        f"{cases} passed in the earlier replay and not in this one": changes["broke"] if changes else [],
    }
    failures = tuple(f"{len(found)} of {what}." for what, found in checks.items() if found)
    return Verdict(replay, changes, failures, frozenset().union(*checks.values()), _notes(replay, allow_drift))


def _compare(earlier: dict[str, Outcome], replay: Replay) -> dict[str, list[str]]:
    passed = {id_: outcome is Outcome.PASS for id_, outcome in earlier.items()}
    passes = {replayed.case.id: replayed.outcome is Outcome.PASS for replayed in replay.cases}
    both = [id_ for id_ in passes if id_ in passed]
    return {
        "fixed": [id_ for id_ in both if passes[id_] and not passed[id_]],
        "broke": [id_ for id_ in both if passed[id_] and not passes[id_]],
        "added": [id_ for id_ in passes if id_ not in passed],
        "removed": [id_ for id_ in passed if id_ not in passes],
    }


def _notes(replay: Replay, allow_drift: bool) -> tuple[str, ...]:
    cases = [replayed.case for replayed in replay.cases]
    unanswered = sum(not each.has_answer for each in replay.cases)
    unlined = sum(each.case.expected_line is not None and not each.has_line for each in replay.cases)
    unread = sum(len(case.transcripts) > replay.rounds for case in cases)
    allowed = allow_drift and sum(each.outcome is Outcome.DRIFT and not each.is_never_right for each in replay.cases)
    notes = {
        "With one round, drift was not measured.": replay.rounds == 1,
        f"{allowed} of {len(cases)} cases drifted, which --allow-drift permits.": allowed,
        f"{unanswered} of {len(cases)} cases have no expected answer to compare with.": unanswered,
        f'{unlined} of {len(cases)} cases have an expected_line, but no "line" was given to compare with it.': unlined,
        f"{unread} of {len(cases)} cases have more transcripts than rounds. Raise --rounds to use them all.": unread,
        f"{replay.resumed} of {len(cases) * replay.rounds} answers come from an interrupted run.": replay.resumed,
    }
    return tuple(note for note, applies in notes.items() if applies)
