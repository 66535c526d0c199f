"""How far a standby has got. One that lags would otherwise look like a quiet week."""

import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import psycopg

from monitor.source.queries import query
from monitor.source.session import rows

GLANCES = 20
SECONDS_BETWEEN = 0.1
OLD_COMMIT = timedelta(minutes=1)


@dataclass(frozen=True)
class Replay:
    """A row of sql/replay.sql. `received` and `replayed` are positions in the write-ahead log."""

    at: datetime
    receiving: bool
    received: int
    replayed: int
    awaits_rest_of_record: bool
    last_commit: datetime | None


def standby_behind(connection: psycopg.Connection) -> Replay | None:
    """None if the standby is current. The answer holds for a snapshot that is taken afterwards."""
    first = latest = _glance(connection)
    # Behind a busy primary something is always waiting to be replayed, so the mark is what had arrived at first.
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


def _glance(connection: psycopg.Connection) -> Replay:
    return Replay(*rows(connection, query("replay"))[0])


def _old_commits_are_arriving(first: Replay, latest: Replay) -> bool:
    """After an outage, or on a slow line, replay keeps up with what arrives while the backlog is still upstream."""
    commit = latest.last_commit
    return commit is not None and commit != first.last_commit and latest.at - commit > OLD_COMMIT
