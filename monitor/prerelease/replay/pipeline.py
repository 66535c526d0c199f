"""One answer to one case: from the built-in resolver, or from the user's command."""

import json
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import chain
from pathlib import Path
from threading import Event
from typing import Any

from monitor.dates import Utterance, resolve, rewrite
from monitor.dates.cases import Case
from monitor.prerelease.shell import run_command

# Each of these gives away the person's answer.
WITHHELD = frozenset({"expected", "person_line", "accepted", "expected_line", "month_scale"})
MAX_RULE_LENGTH = 64
# Four Japanese characters, or two or three English words. Any less is shared with a transcript by chance.
_QUOTED_BYTES = 12


@dataclass(frozen=True)
class Answer:
    """`error` never repeats what a pipeline printed, since that may quote the transcript."""

    day: str | None = None  # YYYY-MM-DD
    rule: str | None = None
    error: str | None = None
    line: str | None = None  # its `Case.line_outcome`, since the line itself is clinical text
    is_month_scale: bool = False


def ask_resolver(case: Case, utterances: Sequence[Utterance]) -> Answer:
    if case.audio and not utterances:
        return Answer(error="the case has only audio, which needs --command")
    try:
        decision = resolve(utterances, case.consulted_on)
        line = None if case.line is None or case.expected_line is None else rewrite(case.line, decision)
    except Exception as error:
        return Answer(error=f"the resolver raised {type(error).__name__}")
    day = decision.date.isoformat() if decision.date else None
    return Answer(day, decision.rule, line=case.line_outcome(line), is_month_scale=decision.reason == "month_scale")


def question(case: Case, round_: int, folder: Path) -> bytes:
    """What a command reads: the case with this round's transcript, less the answer. `folder` holds the case file."""
    given = {key: value for key, value in case.raw.items() if key not in WITHHELD}
    if transcripts := given.get("transcripts"):
        given["utterances"] = transcripts[(round_ - 1) % len(transcripts)]
    if case.audio and os.path.exists(audio := folder / case.audio):  # noqa: PTH110 (Path.exists raises on long names)
        given["audio"] = str(audio.absolute())
    return json.dumps(given).encode() + b"\n"


@dataclass(frozen=True)
class Command:
    line: str
    folder: Path  # of the case file
    timeout: float
    show_stderr: bool = False

    def ask(self, case: Case, round_: int, stop: Event) -> Answer:
        run = run_command(
            self.line,
            timeout=self.timeout,
            stop=stop,
            env=os.environ | {"MONITOR_ROUND": str(round_)},
            stdin=question(case, round_, self.folder),
            stderr="show" if self.show_stderr else "discard",
        )
        return _read_answer(run.output, case) if run.exit_code == 0 else Answer(error=f"the command {run.ending}")


def _read_answer(output: str, case: Case) -> Answer:
    if not output.strip():
        return Answer(error="the command printed nothing")
    try:
        printed = json.loads(output.removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return Answer(error="the output is not one JSON document (logs belong on standard error)")
    if not isinstance(printed, dict) or "date" not in printed:
        return Answer(error='the output is not an object with the key "date"')
    if printed["date"] is not None and not _is_day(printed["date"]):
        return Answer(error='"date" is neither a real date as "YYYY-MM-DD" nor null')
    line = printed.get("line")
    return Answer(
        printed["date"],
        _rule_name(printed.get("rule"), case),
        line=case.line_outcome(line) if isinstance(line, str) else None,
        is_month_scale=printed["date"] is None and printed.get("reason") == "month_scale",
    )


def _is_day(value: Any) -> bool:
    try:
        return bool(date.fromisoformat(value).isoformat() == value)
    except (TypeError, ValueError):
        return False


def _rule_name(rule: object, case: Case) -> str | None:
    """The rule reaches the reports, so one that is prose, or quotes the case, is not passed on."""
    if rule is None or rule == "":
        return None
    name = str(rule)
    if len(name) > MAX_RULE_LENGTH or not name.isprintable():
        return "withheld"
    if re.fullmatch(r"[A-Za-z0-9_.:/-]+", name):
        return name
    spoken = [turn.text for turn in chain(case.utterances, *case.transcripts)]
    clinical = " ".join([*spoken, case.line or "", str(case.raw.get("ai_line") or "")]).casefold().encode()
    named = name.casefold().encode()
    pieces = (named[start : start + _QUOTED_BYTES] for start in range(max(1, len(named) - _QUOTED_BYTES + 1)))
    return "withheld" if any(piece in clinical for piece in pieces) else name
