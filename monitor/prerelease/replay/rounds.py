"""Every case in every round. A command's answers go to a journal, so that an interrupted replay can resume."""

import hashlib
import json
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import astuple
from itertools import count, cycle, islice
from pathlib import Path
from threading import Event
from typing import BinaryIO

from monitor.dates.cases import Case
from monitor.errors import InputError
from monitor.prerelease.replay.pipeline import Answer, Command, ask_resolver
from monitor.prerelease.replay.scoring import Replay, Replayed
from monitor.prerelease.shell import in_parallel
from monitor.progress import Progress


def replay_resolver(cases: Sequence[Case], rounds: int, show: Progress) -> Replay:
    """The resolver is a pure function, so it reads each transcript once, however many rounds use it."""
    replayed = []
    for case in cases:
        answers = [ask_resolver(case, utterances) for utterances in case.transcripts[:rounds] or [case.utterances]]
        replayed.append(Replayed(case, tuple(islice(cycle(answers), rounds))))
        show(len(replayed), len(cases))
    return Replay(tuple(replayed), rounds)


def replay_command(
    cases: Sequence[Case], rounds: int, show: Progress, *, path: Path, command: Command, jobs: int, resume: bool
) -> Replay:
    """Cases run side by side, and each one's rounds in order. `path` is the case file."""
    journal = _journal_path(path, command)
    done = count(1)
    resumed: list[str] = []

    def replay_case(case: Case, stop: Event) -> Replayed:
        answers = []
        for round_ in range(1, rounds + 1):
            key = _digest(case.raw, round_)  # An edited case is asked again.
            if answer := earlier.get(key):
                resumed.append(key)
            else:
                answer = command.ask(case, round_, stop)
                _keep(file, key, answer)
            answers.append(answer)
        return Replayed(case, tuple(answers))

    with _open_journal(journal, resume) as file:
        earlier = _read_journal(journal) if resume else {}
        replayed = in_parallel(replay_case, cases, jobs, lambda: show(next(done), len(cases)))
    with suppress(OSError):
        journal.unlink()
    return Replay(tuple(replayed), rounds, len(resumed))


def _digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:32]


def _journal_path(cases: Path, command: Command) -> Path:
    """There is one for each case file, command and working folder."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))  # noqa: PTH111 (never raises)
    return cache / "correction-monitor" / f"replay-{_digest(str(cases.resolve()), command.line, str(Path.cwd()))}.jsonl"


def _open_journal(path: Path, resume: bool) -> BinaryIO:
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        return path.open("ab" if resume else "wb", buffering=0)
    except OSError as error:
        if not resume:  # A container may have no home, and can do without.
            return Path(os.devnull).open("wb", buffering=0)
        raise InputError(
            f"Cannot keep answers in {path.parent}: {error.strerror}.", "Set XDG_CACHE_HOME to a folder of yours."
        ) from None


def _keep(journal: BinaryIO, key: str, answer: Answer) -> None:
    # One unbuffered write, so threads do not interleave. The line break comes first to end any line that a kill cut
    # short. A full disk costs the means to resume, not the run.
    with suppress(OSError):
        journal.write(b"\n" + json.dumps([key, *astuple(answer)]).encode())


def _read_journal(path: Path) -> dict[str, Answer]:
    answers = {}
    for line in path.read_bytes().splitlines():
        with suppress(ValueError, TypeError):
            key, *answer = json.loads(line)
            answers[key] = Answer(*answer)
    return answers
