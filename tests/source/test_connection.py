"""The transaction that a source gives, its snapshot, and how it fails."""

import multiprocessing
import pickle
import socket
import traceback
from concurrent.futures import ProcessPoolExecutor
from datetime import date, timedelta

import psycopg
import pytest

from monitor.errors import DatabaseError, InputError, MonitorError
from monitor.source.connection import ReadCancelledError
from tests.postgres import fresh_database, pgbouncer
from tests.source.clinic import count_in, opened, proof_of, set_up

SETTINGS = {
    "transaction_read_only": "on",
    "transaction_isolation": "repeatable read",
    "row_security": "off",
    "statement_timeout": "1min",
    "lock_timeout": "3s",
    "client_encoding": "UTF8",
}


def settings_of(connection):
    return {name: connection.execute(f"SHOW {name}").fetchone()[0] for name in SETTINGS}


def everything_shown(error):
    return "".join(traceback.format_exception(error, limit=0)) + repr(pickle.loads(pickle.dumps(error)))


def test_every_connection_has_the_same_safe_settings(database):
    set_up(database, "ALTER ROLE {role} SET statement_timeout = '1h'; ALTER ROLE {role} SET client_encoding = LATIN1")
    with opened(database.url) as source, source.share().join() as second:
        assert settings_of(source.connection) == settings_of(second) == SETTINGS
        assert source.current_until == source.now
        assert source.now.utcoffset() == timedelta(0)


def test_the_operators_sql_means_what_it_means_in_psql(database):
    set_up(database, "ALTER ROLE {role} SET TimeZone = 'Asia/Tokyo'; ALTER ROLE {role} SET DateStyle = 'SQL, DMY'")
    with opened(database.url) as source:
        days = source.connection.execute("SELECT '2026-10-01 20:00+00'::timestamptz::date, '02/10/2026'::date")
        assert days.fetchone() == (date(2026, 10, 2), date(2026, 10, 2))


def test_another_process_sees_the_same_rows(database):
    set_up(database)
    with opened(database.url) as source, ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        database.admin.execute("DELETE FROM history")
        assert pool.submit(count_in, source.share()).result() == 2


def test_a_snapshot_ends_with_its_source(database):
    set_up(database)
    with opened(database.url) as source:
        snapshot = source.share()
    with pytest.raises(ReadCancelledError):
        count_in(snapshot)


def test_a_role_with_few_connections_does_not_share(database):
    set_up(database, "ALTER ROLE {role} CONNECTION LIMIT 2")
    with opened(database.url) as source:
        assert source.share() is None


@pytest.mark.parametrize(
    ("statement", "said"),
    [
        ("SELECT rest::int FROM history", "could not be converted.*22P02"),
        ("SELECT pg_sleep(5)", "timed out.*57014"),
        ("SELECT pg_terminate_backend(pg_backend_pid())", "was lost"),
        ("CREATE TEMPORARY TABLE t ()", "read-only.*25006"),
        ("SELECT 'infinity'::timestamptz", "could not be read"),
        ("DO $$ BEGIN RAISE '%', (SELECT min(rest) FROM history); END $$", "RaiseException.*P0001"),
    ],
)
def test_a_failure_is_explained_without_the_row(database, statement, said):
    set_up(database)
    with pytest.raises(DatabaseError, match=said) as failure, opened(database.url, timeout_seconds=1) as source:
        source.connection.execute(statement).fetchall()
    assert failure.value.fix
    assert "private" not in everything_shown(failure.value)


@pytest.mark.parametrize(
    ("url", "kind"),
    [
        ("postgresql://ro:hunter2@/clinic?host={nowhere}", DatabaseError),
        ("postgresql://ro:1/hunter2@/clinic?host={nowhere}", DatabaseError),
        ("postgresql://ro:hunter2/x@/clinic?host={nowhere}", InputError),
        ("postgresql://ro:hunter2%zz@/clinic?host={nowhere}", InputError),
        ("postgresql://ro:hunter2%ff@/clinic?host={nowhere}", InputError),
        ("postgresql://ro:hunter2@[::1/clinic", InputError),
        ("postgresql+psycopg://ro:hunter2@/clinic?host={nowhere}", InputError),
        ("postgresql://ro@/clinic?host={nowhere}&sslmode=hunter2", InputError),
        ("host={nowhere} password=my hunter2", InputError),
    ],
)
def test_a_bad_url_keeps_its_password(tmp_path_factory, url, kind):
    with pytest.raises(kind) as failure:
        proof_of(url.format(nowhere=tmp_path_factory.getbasetemp()))
    assert "hunter2" not in everything_shown(failure.value)


def test_a_wrong_name_is_told_from_a_dead_server(database):
    with pytest.raises(DatabaseError, match="no database has that name"):
        proof_of(database.server.url("nothing", database.role))
    with pytest.raises(DatabaseError, match="the role does not exist"):
        proof_of(database.server.url(database.name, "nobody"))


def test_a_silent_server_is_given_up_on(monkeypatch):
    monkeypatch.setattr("monitor.source.session.CONNECT_SECONDS", 2)
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(DatabaseError, match="did not answer"):
        proof_of(f"postgresql://ro@127.0.0.1:{silent.getsockname()[1]}/clinic")


def test_a_shard_is_read_by_one_connection_and_named_when_unreachable(start_cluster):
    shard = start_cluster()
    with fresh_database(start_cluster()) as front, fresh_database(shard) as back:
        set_up(back)
        set_up(
            front,
            f"""CREATE EXTENSION postgres_fdw;
            CREATE SERVER east FOREIGN DATA WRAPPER postgres_fdw
                OPTIONS (host '{shard.folder}', port '5432', dbname '{back.name}');
            CREATE USER MAPPING FOR PUBLIC SERVER east OPTIONS (user '{back.role}', password_required 'false');
            CREATE FOREIGN TABLE east () INHERITS (history) SERVER east OPTIONS (table_name 'history')""",
        )
        with opened(front.url) as source:
            assert source.connection.execute("SELECT count(*) FROM history").fetchone() == (4,)
            assert source.share() is None
        assert proof_of(front.url, table="east").tables == ("public.east",)

        front.admin.execute("ALTER SERVER east OPTIONS (SET port '1')")
        with pytest.raises(DatabaseError, match=r'foreign server "east".*08001'), opened(front.url) as source:
            source.connection.execute("SELECT count(*) FROM history")

        front.admin.execute(f"GRANT DELETE ON east TO {front.role}")
        with pytest.raises(MonitorError, match=r"DELETE on public\.east"):
            proof_of(front.url)


def test_behind_pgbouncer_nothing_is_left_on_the_pooled_connection(start_cluster, monkeypatch):
    monkeypatch.setattr("monitor.source.watcher.FIRST_LOOK_SECONDS", 1)
    with fresh_database(start_cluster()) as database, pgbouncer(database, pool_size=1) as url:
        set_up(database)
        with opened(url) as source:
            assert settings_of(source.connection) == SETTINGS
            assert source.share() is None
            assert not source.watcher.is_working()
            backend = source.connection.execute("SELECT pg_backend_pid()").fetchone()
        with psycopg.connect(url) as next_client:
            assert next_client.execute("SELECT pg_backend_pid()").fetchone() == backend
            assert settings_of(next_client)["row_security"] == "on"
            assert not next_client.execute("SELECT FROM pg_locks WHERE locktype = 'advisory'").rowcount
