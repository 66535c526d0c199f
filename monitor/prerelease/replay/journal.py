"""A command's answers, kept as they arrive so that an interrupted replay can resume. It holds no transcript."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import BinaryIO

from monitor.errors import InputError
from monitor.prerelease.replay.pipeline import Answer


@dataclass(frozen=True)
class Journal:
    earlier: dict[str, Answer]
    file: BinaryIO | None  # None where there is nowhere to write, as in a container without a home

    def keep(self, key: str, answer: Answer) -> None:
        if self.file:
            # One unbuffered write to a file opened for appending, so threads do not interleave. The line break comes
            # first to end any line that a kill cut short. A full disk costs the means to resume, not the run.
            with suppress(OSError):
                self.file.write(b"\n" + json.dumps([key, *astuple(answer)]).encode())


def answer_key(given: bytes, round_: int) -> str:
    """An answer is reused only for the very same input."""
    return f"{hashlib.sha256(given).hexdigest()}/{round_}"


@contextmanager
def open_journal(cases: Path, command: str, *, resume: bool) -> Iterator[Journal]:
    """There is one journal for each case file, command and working folder. It is deleted when the replay ends."""
    identity = json.dumps([str(cases.resolve()), command, str(Path.cwd())])
    cache = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))  # noqa: PTH111 (never raises)
    path = cache / "correction-monitor" / f"replay-{hashlib.sha256(identity.encode()).hexdigest()[:32]}.jsonl"
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        file = path.open("a+b", buffering=0)
    except OSError as error:
        if resume:
            raise InputError(
                f"Cannot keep answers in {path.parent}: {error.strerror}.", "Set XDG_CACHE_HOME to a folder of yours."
            ) from None
        yield Journal({}, None)
        return
    with file:
        if not resume:
            file.truncate(0)
        file.seek(0)
        yield Journal(_read(file.read()), file)
    path.unlink(missing_ok=True)


def _read(content: bytes) -> dict[str, Answer]:
    answers = {}
    for line in content.splitlines():
        with suppress(ValueError, TypeError):
            key, *answer = json.loads(line)
            answers[key] = Answer(*answer)
    return answers
