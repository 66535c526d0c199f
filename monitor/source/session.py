"""Connecting, and beginning a transaction, in a way that a pooler in transaction mode allows."""

import os
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

import psycopg
from psycopg import sql
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import namedtuple_row

from monitor import config
from monitor.errors import DatabaseError, InputError
from monitor.source.failures import explained_failures
from monitor.source.queries import query

LOCK_SECONDS = 3
CONNECT_SECONDS = 10
IDLE_MARGIN_SECONDS = 600
KEEPALIVES = {"keepalives_idle": 30, "keepalives_interval": 10, "keepalives_count": 3}

# A failure to connect has no SQLSTATE, and libpq's words can hold a password that a slip in the URL has put in
# another part's place. So they choose one of our messages, and are never shown.
CONNECT_FAILURES = (
    (
        "password supplied|authentication failed",
        "the login was refused",
        "Check the role's name, and its password in the URL or in ~/.pgpass.",
    ),
    ("pg_hba", "the server does not admit this role from this machine", "Add a line for it to pg_hba.conf."),
    ('role ".*" does not exist', "the role does not exist", "Check its name; `monitor init` prints SQL that makes it."),
    ("not permitted to log in", "the role may not log in", "Run ALTER ROLE ... LOGIN."),
    ('database ".*" does not exist|no such database', "no database has that name", "Check the end of the URL."),
    ("CONNECT privilege", "the role lacks CONNECT on it", "Run GRANT CONNECT ON DATABASE ... TO the role."),
    ("too many|connection slots", "no connection is free", "Lower database.connections, or raise the server's limit."),
    ("system is ", "the server is starting up or shutting down", "Run again in a moment."),
    ("SSL|certificate", "TLS could not be set up", "Check sslmode and sslrootcert in the URL."),
    ("resolve host|translate host", "the host name is not known", "Check it; write @ in a password as %40."),
    ("timeout|timed out", "the server did not answer in time", "Check the host, the port and any firewall."),
    (
        "refused|No such file",
        "no server is listening there",
        "Check that it is running, and the host and port in database.url or MONITOR_DATABASE_URL.",
    ),
    ("", "the connection failed", "Try database.url with psql, which shows the reason."),
)


@contextmanager
def connect(database: config.Database) -> Iterator[psycopg.Connection]:
    """A connection that never commits, and whose errors leave as our own."""
    with closing(_open(database.url.get_secret_value())) as connection, explained_failures(connection):
        connection.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
        yield connection
        # A pooler discards a server connection that is left inside a transaction.
        if connection.info.transaction_status == psycopg.pq.TransactionStatus.INTRANS:
            with suppress(psycopg.Error):
                connection.rollback()


def begin(connection: psycopg.Connection, database: config.Database, *, read_only: bool = True) -> None:
    """Roll back any transaction, and begin one that has taken no snapshot yet."""
    connection.rollback()
    connection.read_only = read_only
    seconds = {
        "timeout": database.timeout_seconds,
        "idle_timeout": database.timeout_seconds + IDLE_MARGIN_SECONDS,
        "lock_timeout": LOCK_SECONDS,
    }
    connection.execute(query("settings", **{name: f"{limit}s" for name, limit in seconds.items()}))


def rows(connection: psycopg.Connection, statement: sql.Composed) -> list[Any]:
    """Rows whose columns are attributes."""
    return connection.cursor(row_factory=namedtuple_row).execute(statement).fetchall()


def _open(url: str) -> psycopg.Connection:
    defaults = {
        "fallback_application_name": "correction-monitor",
        "connect_timeout": os.environ.get("PGCONNECT_TIMEOUT", CONNECT_SECONDS),
        **KEEPALIVES,
    }
    try:
        given = conninfo_to_dict(url.strip())
        options: dict[str, Any] = {**defaults, **given, "client_encoding": "utf8"}
        return psycopg.connect(**options, prepare_threshold=None)
    except (psycopg.ProgrammingError, UnicodeError):
        raise _malformed_url() from None
    except psycopg.Error as error:
        if re.search(r"invalid (\S+ value|port number)", str(error)):
            raise _malformed_url() from None
        cause, fix = next(words for pattern, *words in CONNECT_FAILURES if re.search(pattern, str(error)))
        # A slip can put part of a password where the host belongs, but then not without punctuation.
        host = str(given.get("host", ""))
        place = f" at {host}" if re.fullmatch(r"[\w./-]+", host) and url.count("@") <= 1 else ""
        raise DatabaseError(f"Could not connect to the database{place}: {cause}.", fix) from None


def _malformed_url() -> InputError:
    return InputError(
        "database.url is not a PostgreSQL URL. It is not shown, since it may hold a password.",
        "Write it as postgresql://role@host:5432/database, with no +driver. "
        "In a password, write @ as %40, / as %2F, % as %25 and a space as %20, or keep it in ~/.pgpass.",
    )
