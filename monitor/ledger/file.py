"""Opening the ledger. A file that is not ours, is newer than us or is damaged is refused and left as it is."""

import fcntl
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from sqlalchemy import Connection, NullPool, create_engine, event
from sqlalchemy.exc import DBAPIError

from monitor.errors import InputError
from monitor.ledger.schema import APPLICATION_ID, FORMAT_VERSION, metadata

BUSY_SECONDS = 60


class DamagedError(Exception):
    """Something stored cannot be what we wrote."""


LEDGER_FAILURES = (DamagedError, DBAPIError)
"""After one of these nothing more may be written. `open_ledger` explains them."""


@contextmanager
def open_ledger(path: Path, *, write: bool) -> Iterator[Connection]:
    """A writer waits for any other, and must commit. A reader creates nothing: a missing file reads as empty."""
    try:
        if write:
            with _lock(path), _connect(path) as ledger:
                if not _is_ours(ledger, path):
                    _create(ledger)
                yield ledger
            return
        if _exists(path):
            with _connect(path) as ledger:
                if _is_ours(ledger, path):
                    yield ledger
                    return
        with _connect(":memory:") as ledger:
            _create(ledger)
            yield ledger
    except DamagedError:
        raise _damaged(path) from None
    except DBAPIError as error:
        if not isinstance(error.orig, sqlite3.OperationalError) or "no such" in str(error.orig):
            raise _damaged(path) from None
        raise _unusable(path, str(error.orig)) from None


@contextmanager
def _connect(path: Path | str) -> Iterator[Connection]:
    engine = create_engine(
        "sqlite://",
        creator=lambda: sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None),
        poolclass=NullPool,
    )
    # Left to itself the driver begins no transaction for CREATE TABLE, and a kill could leave half a schema.
    event.listen(engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN"))
    with engine.connect() as connection:
        yield connection


@contextmanager
def _lock(path: Path) -> Iterator[None]:
    """The kernel lets go when the process dies, however it dies."""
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


def _is_ours(ledger: Connection, path: Path) -> bool:
    """False for an empty file."""
    application, version, tables = (
        ledger.exec_driver_sql(question).scalar_one()
        for question in ("PRAGMA application_id", "PRAGMA user_version", "SELECT count(*) FROM sqlite_master")
    )
    if version > FORMAT_VERSION:
        raise InputError(
            f"The ledger {path} has format {version}, from a newer correction-monitor; this one reads format "
            f"{FORMAT_VERSION}. It was left untouched.",
            "Upgrade correction-monitor, or point `state` at another file.",
        )
    if tables and (application != APPLICATION_ID or not _is_whole(ledger)):
        raise DamagedError
    ledger.rollback()
    return bool(tables)


def _is_whole(ledger: Connection) -> bool:
    """Looked at before anything is written, since a run may come to a damaged table only after it has stored."""
    for table in metadata.tables.values():
        ledger.execute(table.select().limit(0))
    return ledger.exec_driver_sql("PRAGMA integrity_check(1)").scalar() == "ok"


def _create(ledger: Connection) -> None:
    metadata.create_all(ledger)
    ledger.exec_driver_sql(f"PRAGMA application_id = {APPLICATION_ID}")
    ledger.exec_driver_sql(f"PRAGMA user_version = {FORMAT_VERSION}")
    ledger.commit()


def _damaged(path: Path) -> InputError:
    return InputError(
        f"{path} is corrupt, or is not a correction-monitor ledger. It was left untouched.",
        "Restore it from a backup, or point `state` at a new file and run `monitor backfill`.",
    )


def _unusable(path: Path, reason: str | None) -> InputError:
    return InputError(
        f"Cannot use the ledger {path}: {reason}.", "Check the folder's permissions and the free disk space."
    )
