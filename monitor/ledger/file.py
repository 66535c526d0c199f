"""Opening the ledger. A file that is not ours, is newer than us or is damaged is refused and left as it is."""

import fcntl
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from sqlite3 import Connection

from monitor.errors import InputError
from monitor.files import write_atomically
from monitor.ledger.schema import APPLICATION_ID, FORMAT_VERSION, STEPS

BUSY_SECONDS = 60
COLUMNS = "SELECT t.name, c.name FROM sqlite_master AS t, pragma_table_info(t.name) AS c WHERE t.type = 'table'"


class DamagedError(Exception):
    """The ledger holds a value that the monitor could not have written."""


LEDGER_FAILURES = (DamagedError, sqlite3.Error)
"""After one of these nothing more may be written. `open_ledger` explains them."""


@contextmanager
def open_ledger(path: Path, *, write: bool) -> Iterator[Connection]:
    """A writer waits for any other, and must commit. A reader gets a copy in memory, empty if there is no file."""
    try:
        with _for_writing(path) if write else _for_reading(path) as ledger:
            yield ledger
    except LEDGER_FAILURES as error:
        if isinstance(error, sqlite3.OperationalError) and "no such" not in str(error):
            raise _unusable(path, str(error)) from None
        raise InputError(
            f"{path} is corrupt, or is not a correction-monitor ledger. It was left untouched.",
            "Restore it from a backup, or point `state` at a new file and run `monitor backfill`.",
        ) from None


@contextmanager
def _for_writing(path: Path) -> Iterator[Connection]:
    with _lock(path), _connect(path) as ledger:
        version = _format_of(ledger, path)
        if 0 < version < FORMAT_VERSION:
            write_atomically(path.with_name(f"{path.name}.format-{version}"), ledger.serialize(), private=True)
        _migrate(ledger, version)
        yield ledger


@contextmanager
def _for_reading(path: Path) -> Iterator[Connection]:
    with _connect(":memory:") as copy:
        version = 0
        if _exists(path):
            with _connect(path) as ledger:
                ledger.execute("BEGIN")
                if version := _format_of(ledger, path):
                    ledger.backup(copy)
        _migrate(copy, version)
        yield copy


@contextmanager
def _connect(path: Path | str) -> Iterator[Connection]:
    with closing(sqlite3.connect(path, timeout=BUSY_SECONDS)) as connection:
        connection.row_factory = sqlite3.Row
        yield connection


@contextmanager
def _lock(path: Path) -> Iterator[None]:
    """Hold a file lock, which the kernel releases even if the process is killed."""
    with ExitStack() as held:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            fcntl.flock(held.enter_context(Path(f"{path.resolve()}.lock").open("a")), fcntl.LOCK_EX)
        except OSError as error:
            raise _unusable(path, error.strerror) from None
        yield


def _exists(path: Path) -> bool:
    try:
        return path.exists()
    except OSError as error:
        raise _unusable(path, error.strerror) from None


def _format_of(ledger: Connection, path: Path) -> int:
    """The ledger's format number, or 0 for an empty file."""
    application, version, tables = (
        int(ledger.execute(question).fetchone()[0])
        for question in ("PRAGMA application_id", "PRAGMA user_version", "SELECT count(*) FROM sqlite_master")
    )
    if version > FORMAT_VERSION:
        raise InputError(
            f"The ledger {path} has format {version}, from a newer correction-monitor; this one reads format "
            f"{FORMAT_VERSION}. It was left untouched.",
            "Upgrade correction-monitor, or point `state` at another file.",
        )
    if tables and (application != APPLICATION_ID or version < 1 or not _is_whole(ledger, version)):
        raise DamagedError
    return version if tables else 0


def _is_whole(ledger: Connection, version: int) -> bool:
    """Whether the file is undamaged. Checked first, or a run could write before it met a damaged table."""
    with _connect(":memory:") as model:
        model.executescript("".join(STEPS[:version]))
        expected = set(map(tuple, model.execute(COLUMNS)))
    return (
        expected <= set(map(tuple, ledger.execute(COLUMNS)))
        and ledger.execute("PRAGMA integrity_check(1)").fetchone()[0] == "ok"
        and not ledger.execute("SELECT 1 FROM measurements WHERE NOT json_valid(counts)").fetchone()
    )


def _migrate(ledger: Connection, version: int) -> None:
    """Bring the ledger to today's format in one transaction, so that a kill leaves the old format or the new."""
    if steps := "".join(STEPS[version:]):
        ledger.executescript(
            f"BEGIN; {steps} PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION}; COMMIT"
        )


def _unusable(path: Path, reason: str | None) -> InputError:
    return InputError(
        f"Cannot use the ledger {path}: {reason}.", "Check the folder's permissions and the free disk space."
    )
