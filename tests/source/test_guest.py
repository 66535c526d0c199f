"""The monitor is a guest: it gives way to the clinic's own work, and keeps to the limits of its role."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta

import psycopg
import pytest

from monitor.errors import DatabaseError
from monitor.source import watcher
from monitor.source.connection import ReadCancelledError, WrongClockError, restarting
from tests.conftest import ROOT
from tests.postgres import fresh_database, pgbouncer, wait_until
from tests.source.clinic import opened, set_up

LONG_READ = "SELECT pg_sleep(15) FROM history"
ALTER = "ALTER TABLE history ALTER line SET DEFAULT ''"
# The server judges the time, and only to end a test that would otherwise hang.
PATIENCE = "SET lock_timeout = '10s'"


@pytest.fixture(autouse=True)
def brisk(monkeypatch):
    monkeypatch.setattr(watcher, "SECONDS_BETWEEN_LOOKS", 0.05)
    monkeypatch.setattr(watcher, "SECONDS_BEFORE_RESTART", 0.01)


@pytest.fixture
def clinic(database):
    set_up(database, PATIENCE)
    return database


def wait_for_long_read(database):
    reading = "SELECT FROM pg_stat_activity WHERE usename = %s AND wait_event = 'PgSleep'"
    wait_until(lambda: database.admin.execute(reading, [database.role]).rowcount)


@contextmanager
def meanwhile(database, statement):
    """Run the statement once a long read has begun. It must succeed."""
    with ThreadPoolExecutor(1) as pool:
        done = pool.submit(lambda: wait_for_long_read(database) or database.admin.execute(statement))
        yield
        done.result()


@pytest.mark.parametrize("migration", [ALTER, "TRUNCATE history", "CREATE INDEX CONCURRENTLY ON history (author)"])
def test_a_read_gives_way(clinic, migration):
    with (
        meanwhile(clinic, migration),
        pytest.raises(ReadCancelledError, match="gave way"),
        opened(clinic.url) as source,
    ):
        source.connection.execute(LONG_READ)


@pytest.mark.parametrize(
    "setup",
    [
        "ALTER ROLE {role} CONNECTION LIMIT 2",
        "REVOKE EXECUTE ON FUNCTION pg_terminate_backend FROM PUBLIC",
        "CREATE ROLE {role}_b; GRANT SELECT ON history TO {role}_b; GRANT {role}_b TO {role};"
        "ALTER ROLE {role} SET role = {role}_b",
    ],
)
def test_a_restricted_role_gives_way_too(database, setup):
    set_up(database, f"{PATIENCE}; {setup}")
    with meanwhile(database, ALTER), pytest.raises(ReadCancelledError), opened(database.url) as source:
        source.connection.execute(LONG_READ)


def test_a_read_behind_pgbouncer_gives_way(start_cluster):
    with fresh_database(start_cluster()) as database, pgbouncer(database, pool_size=2) as url:
        set_up(database, PATIENCE)
        with meanwhile(database, ALTER), pytest.raises(ReadCancelledError), opened(url) as source:
            assert source.watcher.is_working()
            source.connection.execute(LONG_READ)


def test_a_transaction_that_is_between_statements_gives_way(clinic):
    with pytest.raises(ReadCancelledError), opened(clinic.url) as source:
        source.connection.execute("TABLE history")
        clinic.admin.execute(ALTER)
        source.connection.execute("TABLE history")


def test_a_further_connection_gives_way_and_a_stranger_with_the_same_role_is_left_alone(clinic):
    with psycopg.connect(clinic.url) as stranger:
        stranger.execute("SELECT")
        with (
            meanwhile(clinic, ALTER),
            pytest.raises(ReadCancelledError, match="gave way"),
            opened(clinic.url) as source,
            source.share().join() as second,
        ):
            second.execute(LONG_READ)
        stranger.execute("SELECT")


def test_saves_and_other_people_s_waits_do_not_disturb_a_read(clinic):
    clinic.admin.execute("CREATE TABLE other ()")
    with opened(clinic.url) as source, psycopg.connect(clinic.admin_url) as holder:
        source.connection.execute("TABLE history")
        holder.execute("TABLE other")
        clinic.admin.execute("INSERT INTO history DEFAULT VALUES")
        with pytest.raises(psycopg.errors.LockNotAvailable):
            clinic.admin.execute("SET lock_timeout = '500ms'; TRUNCATE other")
        assert source.connection.execute("TABLE history").rowcount == 2


def test_a_role_with_one_connection_is_read_unwatched(database):
    set_up(database, "ALTER ROLE {role} CONNECTION LIMIT 1")
    with opened(database.url) as source:
        assert source.connection.execute("SELECT pg_sleep(0.1) FROM history").rowcount == 2
        assert not source.watcher.is_working()


def test_the_read_starts_again_once_a_long_migration_is_over(clinic, monkeypatch):
    monkeypatch.setattr("monitor.source.session.LOCK_SECONDS", 0.05)
    reads = iter([LONG_READ, "TABLE history"])

    def read():
        with opened(clinic.url) as source:
            return source.connection.execute(next(reads)).rowcount

    with meanwhile(clinic, f"{ALTER}; INSERT INTO history DEFAULT VALUES; SELECT pg_sleep(1.5)"):
        assert restarting(read) == 3


def test_it_starts_again_five_times_and_no_more(clinic):
    attempts = []

    def read():
        with opened(clinic.url) as source:
            attempts.append(source.connection.execute("TABLE history"))
            clinic.admin.execute(ALTER)
            source.connection.execute("TABLE history")

    with pytest.raises(DatabaseError, match="restarted 5 times"):
        restarting(read)
    assert len(attempts) == 6


def test_a_killed_monitor_lets_go(clinic):
    if clinic.admin.info.server_version < 140_000:
        pytest.skip("needs PostgreSQL 14")
    program = (
        f"from tests.source.clinic import opened\nwith opened({clinic.url!r}) as s: s.connection.execute({LONG_READ!r})"
    )
    with subprocess.Popen([sys.executable, "-c", program], cwd=ROOT) as process:
        wait_for_long_read(clinic)
        process.kill()
    assert clinic.admin.execute(ALTER).statusmessage == "ALTER TABLE"


LIMITS = ("statement_timeout", "idle_in_transaction_session_timeout", "lock_timeout")


@pytest.mark.parametrize(
    ("on_role", "in_config", "in_force"),
    [
        (("0", "0", "0"), None, ("30min", "40min", "3s")),
        (("2s", "1min", "500ms"), None, ("2s", "1min", "500ms")),
        (("1d", "2h", "1min"), None, ("1d", "2h", "3s")),
        (("2s", "1min", "500ms"), 60, ("1min", "11min", "500ms")),
    ],
)
def test_the_role_s_limits_stand_unless_the_config_states_a_timeout(clinic, on_role, in_config, in_force):
    for name, limit in zip(LIMITS, on_role, strict=True):
        clinic.admin.execute(f"ALTER ROLE {clinic.role} SET {name} = '{limit}'")
    with opened(clinic.url, timeout_seconds=in_config) as source:
        assert tuple(source.connection.execute(f"SHOW {name}").fetchone()[0] for name in LIMITS) == in_force


@pytest.mark.parametrize("name", LIMITS[:2])
def test_reaching_the_role_s_limit_is_explained(clinic, name):
    clinic.admin.execute(f"ALTER ROLE {clinic.role} SET {name} = '1s'")
    with pytest.raises(DatabaseError, match=f"(?s)(?=.*{name}).*timeout_seconds"):  # noqa: SIM117
        with opened(clinic.url, timeout_seconds=None) as source:
            time.sleep(1.2 if name.startswith("idle") else 0)
            source.connection.execute(LONG_READ)


@pytest.mark.parametrize("skew", [timedelta(weeks=3), timedelta(hours=-1)])
def test_a_clock_that_is_far_from_the_database_s_is_refused(clinic, skew):
    with opened(clinic.url) as source:
        source.check_clock()
        replace(source, machine_now=source.now + timedelta(minutes=5)).check_clock()
        with pytest.raises(WrongClockError, match="--as-of"):
            replace(source, machine_now=source.now + skew).check_clock()
