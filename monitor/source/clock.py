"""The database's time, and how far a standby has got. One that lags would otherwise look like a quiet week."""

import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import psycopg

from monitor.errors import InputError
from monitor.source.queries import query
from monitor.source.session import rows

GLANCES = 20
SECONDS_BETWEEN = 0.1
OLD_COMMIT = timedelta(minutes=1)
MOST_SKEW = timedelta(minutes=30)
# Aurora's readers, which share the writer's storage, raise the first. Other hosts hide or leave out the functions.
NOT_TOLD = (psycopg.NotSupportedError, psycopg.errors.InsufficientPrivilege, psycopg.errors.UndefinedFunction)


class WrongClockError(InputError):
    """This machine and the database disagree about the time, so nobody knows which week is due."""


@dataclass(frozen=True)
class StandbyProgress:
    """A row of sql/standby_progress.sql. `received` and `replayed` are positions in the write-ahead log."""

    at: datetime
    receiving: bool
    received: int
    replayed: int
    awaits_rest_of_record: bool
    last_commit: datetime | None


def standby_behind(connection: psycopg.Connection) -> StandbyProgress | None:
    """None if the standby is current, or will not say. The answer holds for a snapshot that is taken afterwards."""
    try:
        first = latest = _glance(connection)
    except NOT_TOLD:
        return None
    # A busy primary always sends more, so the standby need only replay what it had received at the first glance.
    for _ in range(GLANCES):
        if not latest.receiving:
            break
        time.sleep(SECONDS_BETWEEN)
        latest = _glance(connection)
        caught_up = latest.replayed >= first.received or latest.awaits_rest_of_record
        if latest.receiving and caught_up:
            return latest if _old_commits_are_arriving(first, latest) else None
    return latest


def database_time(connection: psycopg.Connection) -> datetime:
    now: datetime = connection.execute("SELECT now()").fetchall()[0][0]
    return now.astimezone(UTC)


def refuse_wrong_clock(database_now: datetime, machine_now: datetime) -> None:
    if abs(machine_now - database_now) > MOST_SKEW:
        raise WrongClockError(
            f"This machine's clock says {machine_now:%Y-%m-%d %H:%M} UTC, and the database's says "
            f"{database_now:%Y-%m-%d %H:%M} UTC. Nothing was stored or sent.",
            "Correct the clock that is wrong. To run as of another moment on purpose, give --as-of.",
        )


def _glance(connection: psycopg.Connection) -> StandbyProgress:
    return StandbyProgress(*rows(connection, query("standby_progress"))[0])


def _old_commits_are_arriving(first: StandbyProgress, latest: StandbyProgress) -> bool:
    """After an outage, or on a slow line, replay keeps up with what arrives while the backlog is still upstream."""
    commit = latest.last_commit
    return commit is not None and commit != first.last_commit and latest.at - commit > OLD_COMMIT
