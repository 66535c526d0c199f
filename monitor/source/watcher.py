"""Giving way to the clinic's own work.

A migration that waits for a table which we are reading makes every later save wait too. So a thread looks for anyone
who waits on us, and then ends the read. It knows our transactions, in whatever process, by a shared advisory lock:
the mark.
"""

import os
import secrets
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import count
from typing import TypeVar

import psycopg
from psycopg import sql

from monitor import config
from monitor.errors import MonitorError
from monitor.source.audit import Identity
from monitor.source.failures import LockedError, ReadCancelledError
from monitor.source.queries import query
from monitor.source.session import open_connection

MARK_CLASS = int.from_bytes(b"CMon")
SECONDS_BETWEEN_LOOKS = 0.5
SECONDS_BEFORE_RECONNECTING = 3
FIRST_LOOK_SECONDS = 3
MOST_RESTARTS = 5
SECONDS_BEFORE_RESTART = 1.0
LONGEST_MIGRATION_SECONDS = 600
SECONDS_FOR_AN_UNWATCHED_BATCH = 1.0

Item = TypeVar("Item")
Result = TypeVar("Result")

# A process that was forked while the thread connected could inherit a lock of the resolver's or of OpenSSL's.
_connecting = threading.Lock()
os.register_at_fork(before=_connecting.acquire, after_in_parent=_connecting.release, after_in_child=_connecting.release)


def enlist(connection: psycopg.Connection, mark: int) -> None:
    """Put this transaction under the watcher. As a query, it takes the snapshot if there is none yet."""
    connection.execute(sql.SQL("SELECT pg_catalog.pg_try_advisory_xact_lock_shared({}, {})").format(MARK_CLASS, mark))


@contextmanager
def giving_way(connection: psycopg.Connection, database: config.Database, identity: Identity) -> Iterator["Watcher"]:
    """If anyone waits for a transaction with the watcher's mark, end them all, and raise ReadCancelledError here.

    Without room for a second connection, only `Watcher.batches` notices anyone.
    """
    watcher = Watcher(connection, database, identity)
    enlist(connection, watcher.mark)
    if identity.has_one_connection:
        watcher.done.set()
    watcher.start()
    try:
        yield watcher
    except Exception:
        if not watcher.gave_way:
            raise
        raise _gave_way() from None
    finally:
        watcher.done.set()
        watcher.join(SECONDS_BETWEEN_LOOKS)  # No longer, since a pooler may be keeping it waiting for our connection.


def restarting(read: Callable[[], Result]) -> Result:
    """Call `read`, which opens the source, and call it afresh when it is cancelled."""
    restarts, patient_until = count(1), 0.0
    while True:
        try:
            return read()
        except ReadCancelledError as error:
            if next(restarts) > MOST_RESTARTS:
                raise ReadCancelledError(f"{error.cause} It was restarted {MOST_RESTARTS} times.", error.fix) from None
            patient_until = time.monotonic() + LONGEST_MIGRATION_SECONDS
        except LockedError:
            # Whoever we gave way to now holds the table.
            if time.monotonic() >= patient_until:
                raise
        time.sleep(SECONDS_BEFORE_RESTART)


class Watcher(threading.Thread):
    def __init__(self, reading: psycopg.Connection, database: config.Database, identity: Identity) -> None:
        super().__init__(daemon=True)
        self.done, self.gave_way = threading.Event(), False
        self.mark, self._has_looked = secrets.randbits(31), threading.Event()
        self._reading, self._database = reading, database
        # A pooler makes up a process id, and its pool may hold one connection.
        self._may_be_alone = identity.has_one_connection or identity.backend != reading.info.backend_pid
        # The URL may lead to several servers.
        self._server = {"host": reading.info.host, "hostaddr": reading.info.hostaddr, "port": str(reading.info.port)}

    def is_working(self) -> bool:
        """Whether the watcher has connected, after a short wait. A connection limit or a full pool can prevent it."""
        return not self.done.is_set() and self._has_looked.wait(FIRST_LOOK_SECONDS)

    def batches(self, items: Sequence[Item]) -> Iterator[Sequence[Item]]:
        """Splits work up if no second connection is watching, so that this one can look for waiters in between.

        A batch then takes about a second.
        """
        if not self._may_be_alone or self._has_looked.is_set():
            yield items
            return
        size = 1
        while items:
            with self._reading.transaction(force_rollback=True):
                if self._if_waited_for(self._reading, "pid"):
                    raise _gave_way()
            began, size = time.monotonic(), len(items) if self._has_looked.is_set() else size
            yield items[:size]
            items, is_quick = items[size:], 2 * (time.monotonic() - began) < SECONDS_FOR_AN_UNWATCHED_BATCH
            size *= 2 if is_quick else 1

    def run(self) -> None:
        pause = SECONDS_BETWEEN_LOOKS  # A short read is over by then, and never costs a second connection.
        while not self.done.wait(pause):
            with suppress(psycopg.Error, MonitorError):
                self._watch()
            pause = SECONDS_BEFORE_RECONNECTING

    def _watch(self) -> None:
        with _connecting:
            connection = open_connection(self._database, **self._server)
        with closing(connection):
            connection.autocommit = True
            while not self.done.is_set():
                if self._if_waited_for(connection, "pid"):
                    self._give_way(connection)
                self._has_looked.set()
                self.done.wait(SECONDS_BETWEEN_LOOKS)

    def _give_way(self, connection: psycopg.Connection) -> None:
        self.gave_way = True
        try:
            # Cancelling would leave the locks of a transaction that is between statements.
            self._if_waited_for(connection, "pg_catalog.pg_terminate_backend(pid)")
        except psycopg.errors.InsufficientPrivilege:
            self._reading.cancel_safe()

    def _if_waited_for(self, connection: psycopg.Connection, action: str) -> bool:
        cursor = connection.execute(query("waiters", action=sql.SQL(action), mark_class=MARK_CLASS, mark=self.mark))
        cursor.nextset()
        return cursor.rowcount > 0


def _gave_way() -> ReadCancelledError:
    return ReadCancelledError(
        "The read gave way to another session, such as a migration, that was waiting for one of its tables.",
        "Run again when that work is over. If it recurs, schedule the monitor for another hour, or read a standby.",
    )
