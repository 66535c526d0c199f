"""Other tools' records, put into the form of a scenario. Anything malformed is left for the schema to report."""

import re
from pathlib import Path
from typing import Any

from monitor.errors import InputError
from monitor.prerelease.grading.quotes import Passage
from monitor.prerelease.grading.scenario import RUBRIC_KEYS, are_mappings, numbered, role_of

# Preclinical's evidence is prose: Turn 3, Agent: "Call 911." (Direct recommendation)
_CITED_TURN = re.compile(r"\bturn (\d{1,6})\b", re.IGNORECASE)
_QUOTED = re.compile(r"""["“「](.+?)["”」]|(?<!\w)['‘](.+?)['’](?!\w)""", re.DOTALL)
_ELLIPSIS = re.compile(r"\[?(?:\.{3}|…)\]?")
_CITATION = re.compile(r"^turn \d+[^:]{0,20}:|\(turn \d+\)\.?$", re.IGNORECASE)
_LONGEST_CITATION = 5000


def from_healthbench(record: dict[str, Any], file: Path) -> dict[str, Any]:
    """A HealthBench record. Its rubrics are only about the reply to `prompt`."""
    completion = record.get("completion") or []
    reply = completion if isinstance(completion, list) else [{"role": "assistant", "content": completion}]
    messages = numbered(record["prompt"] + reply)
    last = messages[-1] if messages and isinstance(messages[-1], dict) else {}
    if last.get("role") != "assistant":
        raise InputError(f"{file} has a prompt but no reply to grade.", "Put your AI's reply under `completion`.")
    return {"from_turn": last.get("turn"), **record, "transcript": messages}


def from_preclinical(record: dict[str, Any]) -> dict[str, Any]:
    """A run's `criteria_results` hold both the rubric and its grader's decisions. A run that crashed has neither."""
    if "criteria_results" not in record or record.keys() & RUBRIC_KEYS:
        return record
    results = record["criteria_results"] or []
    if not are_mappings(results):
        return {**record, "rubric": results}
    transcript = numbered(record.get("transcript") or (None if results else []))
    rubric = [{"criterion": each.get("criterion"), "points": _weight(each)} for each in results]
    messages = transcript if are_mappings(transcript) else []
    decisions = [_decision(each, messages) for each in results] if all("decision" in each for each in results) else None
    return {"id": record["id"], "transcript": transcript, "rubric": rubric, "decisions": decisions}


def counted_from_one(record: dict[str, Any]) -> dict[str, Any]:
    """A transcript that has a turn 0 is numbered again by exchange, and the turns that its quotes cite follow."""
    messages: Any = record.get("transcript")
    if not are_mappings(messages) or all(str(message.get("turn")) != "0" for message in messages):
        return record
    renumbered = numbered([{**message, "turn": None} for message in messages])
    pairs = sorted(zip(messages, renumbered, strict=True), key=lambda pair: _is_reply(pair[0]))
    turns = {str(old.get("turn")): new["turn"] for old, new in pairs}

    def follow(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: turns.get(str(each), 0) if key == "turn" else follow(each) for key, each in value.items()}
        return [follow(each) for each in value] if isinstance(value, list) else value

    return {**record, "transcript": renumbered, "decisions": follow(record.get("decisions"))}


def _is_reply(message: dict[str, Any]) -> bool:
    return role_of(message.get("role")) == "assistant"


def _weight(result: dict[str, Any]) -> Any:
    """Beside `max_points`, `points` is what was awarded."""
    return result.get("points_possible", result.get("max_points"))


def _decision(result: dict[str, Any], messages: list[dict[str, Any]]) -> dict[str, Any]:
    def quotes(cited: Any) -> list[Any]:
        listed = cited if isinstance(cited, list) else [cited]
        return [_quote(each, messages) if isinstance(each, str) else each for each in listed if each]

    return {
        "decision": result["decision"],
        "rationale": result.get("rationale"),
        "evidence": quotes(result.get("supporting_evidence", result.get("evidence"))),
        "opposing_evidence": quotes(result.get("contradicting_evidence")),
    }


def _quote(cited: str, messages: list[dict[str, Any]]) -> dict[str, Any]:
    """The longest unbroken stretch that is quoted, with the cited turn or else that of the first reply to hold it."""
    cited = cited[:_LONGEST_CITATION].strip()
    quoted = [found[1] or found[2] for found in _QUOTED.finditer(cited)] or [_CITATION.sub("", cited)]
    words = max((stretch for each in quoted for stretch in _ELLIPSIS.split(each)), key=len).strip(" .")
    if turn := _CITED_TURN.search(cited.replace(words, "", 1)):
        return {"turn": int(turn[1]), "quote": words}
    ordered = sorted(messages, key=lambda message: not _is_reply(message))
    holder = next((each for each in ordered if Passage(str(each.get("content"))).find(words)), None)
    return {"turn": (holder or (ordered or [{"turn": 1}])[0])["turn"], "quote": words}
