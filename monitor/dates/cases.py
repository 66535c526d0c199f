"""The case format: one JSON object a line. An error gives the line's number and never quotes it."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from monitor.dates.decision import Utterance
from monitor.errors import InputError
from monitor.files import read_text

_EXAMPLE = '{"id": "a", "consulted_on": "2026-09-14", "utterances": [{"speaker": "clinician", "text": "..."}]}'
_MOST_FAULTS_SHOWN = 10


@dataclass(frozen=True)
class Case:
    id: str
    consulted_on: date
    utterances: tuple[Utterance, ...]
    transcripts: tuple[tuple[Utterance, ...], ...]
    audio: str | None
    line: str | None
    expected: date | None
    has_expected: bool
    expected_line: str | None
    raw: Mapping[str, Any]

    @property
    def may_be_month_scale(self) -> bool:
        """Whether "in three months" can be right. Unless the case says, it is wrong only where a date is expected."""
        return bool(self.raw.get("month_scale", self.expected is None))

    def line_outcome(self, written: str | None) -> str | None:
        """One of "right", "missed" (left as drafted, so stale but undamaged) and "wrong"; None without both lines."""
        if written is None or self.expected_line is None:
            return None
        return "right" if written == self.expected_line else "missed" if written == self.line else "wrong"

    def outcome(self, day: date | None, is_month_scale: bool, line_outcome: str | None = None) -> str | None:
        """The worse of the date's outcome and the line's; None if the case does not say what to expect."""
        is_wrong_day = self.has_expected and day not in (None, self.expected)
        if is_wrong_day or line_outcome == "wrong" or (is_month_scale and not self.may_be_month_scale):
            return "wrong"
        if line_outcome == "missed" or (self.expected and not day):
            return "missed"
        return "right" if self.has_expected or line_outcome else None


class _BadLineError(Exception):
    pass


def read_cases(path: Path) -> list[Case]:
    cases: list[Case] = []
    faults: list[str] = []
    first_seen: dict[str, int] = {}
    content = read_text(path)
    if re.match(r"\s*\[\s*(\{|\]\s*$)", content):
        raise InputError(
            f"{path} is one JSON array.", f"Write one case a line, with no brackets around them: {_EXAMPLE}"
        )
    # Not splitlines(), which also splits at U+2028 and the like: JSON allows those inside a string.
    for number, text in enumerate(content.split("\n"), start=1):
        if not text.strip():
            continue
        try:
            case = parse_case(_json_object(text))
            if first_seen.setdefault(case.id, number) != number:
                raise _BadLineError(f'"id" is the same as on line {first_seen[case.id]}')
            cases.append(case)
        except _BadLineError as fault:
            faults.append(f"{path}, line {number}: {fault}.")
        if len(faults) == _MOST_FAULTS_SHOWN:
            break
    if faults or not cases:
        raise InputError("\n".join(faults) or f"{path} holds no cases.", f"Write one case a line, as in {_EXAMPLE}")
    return cases


def _json_object(text: str) -> dict[str, Any]:
    try:
        raw = json.loads(text)
        json.dumps(raw, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        raise _BadLineError(f"not valid JSON at column {error.colno} ({error.msg})") from None
    except UnicodeEncodeError:
        raise _BadLineError("a \\u escape is half of a surrogate pair") from None
    except (RecursionError, ValueError):
        raise _BadLineError("nested too deeply, or a number is too long") from None
    if not isinstance(raw, dict):
        raise _BadLineError("not a JSON object")
    return raw


def parse_case(raw: dict[str, Any]) -> Case:
    for key in ("id", "consulted_on"):
        if key not in raw:
            raise _BadLineError(f'"{key}" is missing')
    if type(raw["id"]) not in (str, int) or raw["id"] == "":
        raise _BadLineError('"id" must be text or a whole number')
    if "utterances" not in raw and not raw.get("transcripts") and not raw.get("audio"):
        raise _BadLineError('"utterances" is missing, and there is no "transcripts" or "audio" in its place')
    if not isinstance(raw.get("month_scale", False), bool):
        raise _BadLineError('"month_scale" must be true or false')
    transcripts = raw.get("transcripts", [])
    if not isinstance(transcripts, list):
        raise _BadLineError('"transcripts" must be a list of lists of utterances')
    return Case(
        id=str(raw["id"]),
        consulted_on=_date(raw, "consulted_on"),
        utterances=_utterances(raw.get("utterances", []), '"utterances"'),
        transcripts=tuple(_utterances(turns, f"transcript {n}") for n, turns in enumerate(transcripts, start=1)),
        audio=_optional_text(raw, "audio"),
        line=_optional_text(raw, "line"),
        expected=None if raw.get("expected") is None else _date(raw, "expected"),
        has_expected="expected" in raw,
        expected_line=_optional_text(raw, "expected_line"),
        raw=raw,
    )


def _date(raw: dict[str, Any], key: str) -> date:
    if isinstance(raw[key], str) and re.fullmatch(r"(19|2\d)\d\d-\d\d-\d\d", raw[key]):
        with suppress(ValueError):
            return date.fromisoformat(raw[key])
    raise _BadLineError(f'"{key}" must be a real date from 1900 to 2999, written YYYY-MM-DD')


def _optional_text(raw: dict[str, Any], key: str) -> str | None:
    value = raw.get(key)
    if value is None or isinstance(value, str):
        return value
    raise _BadLineError(f'"{key}" must be text')


def _utterances(turns: object, name: str) -> tuple[Utterance, ...]:
    if not isinstance(turns, list):
        raise _BadLineError(f"{name} must be a list")
    for number, turn in enumerate(turns, start=1):
        if not isinstance(turn, dict) or not isinstance(turn.get("text"), str):
            raise _BadLineError(f'item {number} of {name} must be an object whose "text" is text')
    return tuple(Utterance(str(turn.get("speaker") or "other"), turn["text"]) for turn in turns)
