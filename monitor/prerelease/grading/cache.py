"""Decisions already paid for, one JSON file each. They quote their transcripts, so only the owner can read them."""

import hashlib
from pathlib import Path

from pydantic import ValidationError

from monitor.files import write_atomically
from monitor.prerelease.grading.scenario import Decision


def prepare(folder: Path) -> None:
    """A folder that we make keeps itself out of git. One that cannot be made stops the run before anything is paid."""
    if not folder.is_dir():
        write_atomically(folder / ".gitignore", "*\n", private=True)


def recall(folder: Path, question: bytes) -> Decision | None:
    """A missing or damaged entry is asked for again."""
    try:
        return Decision.model_validate_json(_entry(folder, question).read_bytes())
    except (OSError, ValidationError):
        return None


def remember(folder: Path, question: bytes, decision: Decision) -> None:
    write_atomically(_entry(folder, question), decision.model_dump_json(), private=True)


def _entry(folder: Path, question: bytes) -> Path:
    # With no suffix, an entry is never taken for a scenario.
    return folder / hashlib.sha256(question).hexdigest()
