"""Decisions already paid for, one file each.

A decision quotes its transcript, and nobody named this folder. So each file is masked with a stream drawn from its
own question, and can be read only by someone who already has that transcript.
"""

import hashlib
import os
from pathlib import Path

from pydantic import ValidationError

from monitor.files import write_atomically
from monitor.prerelease.grading.scenario import Decision

SALT_BYTES = 16


def recall(folder: Path, question: bytes) -> Decision | None:
    """A missing or damaged entry is asked for again."""
    try:
        stored = _entry(folder, question).read_bytes()
        return Decision.model_validate_json(_mask(stored[SALT_BYTES:], stored[:SALT_BYTES], question))
    except (OSError, ValidationError):
        return None


def remember(folder: Path, question: bytes, decision: Decision) -> None:
    salt = os.urandom(SALT_BYTES)
    masked = _mask(decision.model_dump_json().encode(), salt, question)
    write_atomically(_entry(folder, question), salt + masked, private=True)


def _entry(folder: Path, question: bytes) -> Path:
    return folder / hashlib.sha256(question).hexdigest()


def _mask(content: bytes, salt: bytes, question: bytes) -> bytes:
    stream = hashlib.shake_256(salt + question).digest(len(content))
    return bytes(byte ^ key for byte, key in zip(content, stream, strict=True))
