"""The driver's errors in our own words. A server's message can quote a row, and libpq's a password."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import psycopg

from monitor.errors import DatabaseError, MonitorError, RoleRefusedError


class ReadCancelledError(DatabaseError):
    """The read gave way to another session, or to a standby's replay. Starting afresh may succeed."""


class LockedError(DatabaseError):
    """Another session holds a table that the read needs."""


OPERATORS_KEYS = "history.query, is_ai, is_system and where"
SEE_THE_LOG = "The server's log has the full message, left out here because it can quote a row."
DROPPED = "The connection to the database was lost", "Check the server and the network, and run again."
ERRORS = {"40001": ReadCancelledError, "42501": RoleRefusedError, "55P03": LockedError}

# A cause and a fix, by SQLSTATE or by its class: the first two characters.
EXPLANATIONS = {
    "08": (
        "A server behind the database, such as a shard that a foreign table reads, could not be reached",
        "Bring it back, or correct its foreign server and user mapping, and run again.",
    ),
    "22": (
        "A value in the history could not be converted or computed",
        f"Look for a cast or a division that some row does not fit, in {OPERATORS_KEYS} or in a view. {SEE_THE_LOG}",
    ),
    "22021": (
        "The history holds text that is not valid UTF-8",
        f"Repair that row, or leave it out with history.where. {SEE_THE_LOG}",
    ),
    "21000": (
        "A subquery returned several rows where one was expected",
        f"Use EXISTS or IN for it, in {OPERATORS_KEYS}.",
    ),
    "25006": (
        "The SQL tried to write or lock rows, and the monitor's transaction is read-only",
        f"Remove the write, or the function that makes it, from {OPERATORS_KEYS}.",
    ),
    "2F003": (
        "A foreign server refused a connection without a password",
        "Give the role's user mapping a password that the foreign server asks for.",
    ),
    "40001": (
        "The standby cancelled the read to replay changes from its primary",
        "Turn on hot_standby_feedback or raise max_standby_streaming_delay on the standby, or read the primary.",
    ),
    "42501": (
        "The role may not read something that the history needs, or row-level security hides rows of it",
        f"Grant SELECT on what the history's functions and foreign tables read. {SEE_THE_LOG}",
    ),
    "53": (
        "The database ran out of disk, memory or connections",
        "Free some, raise temp_file_limit, or measure a shorter range.",
    ),
    "55000": (
        "Something that the history reads is not ready",
        f"If it is a materialized view, run REFRESH MATERIALIZED VIEW. {SEE_THE_LOG}",
    ),
    "55P03": (
        "Another session holds a lock on a table that the history needs",
        "Run again once it has finished, as after a migration; pg_locks shows who holds it.",
    ),
    "57014": (
        "The read timed out or was cancelled",
        "Index the history's record id and time, measure a shorter range, or set a longer database.timeout_seconds. "
        "Unless that is set, the role's own statement_timeout applies.",
    ),
    "57": DROPPED,
    "25P03": (
        "The read paused for longer than the role's idle_in_transaction_session_timeout",
        "Raise that setting for the role, or set database.timeout_seconds, which takes its place.",
    ),
    "25P04": ("The read outlasted transaction_timeout", "Raise that setting for the role."),
}


@contextmanager
def explained_failures(connection: psycopg.Connection) -> Iterator[None]:
    try:
        yield
    except psycopg.Error as error:
        raise _explain(error, lost=connection.broken) from None


def _explain(error: psycopg.Error, *, lost: bool) -> MonitorError:
    state = error.sqlstate or ""
    lost = lost or (not state and isinstance(error, psycopg.OperationalError))
    if lost and state not in ("40001", "25P03", "25P04"):  # With these, the server has said why it hung up.
        cause, fix = DROPPED
    elif state:
        unknown = (f"The database failed with {type(error).__name__}", SEE_THE_LOG)
        cause, fix = EXPLANATIONS.get(state) or EXPLANATIONS.get(state[:2], unknown)
    else:
        cause = f"A value from the database could not be read ({type(error).__name__})"
        fix = "Look for times outside the years 1 to 9999, such as 'infinity', and leave them out with history.where."
    if shard := re.fullmatch(r'could not connect to server (".+")', error.diag.message_primary or ""):
        cause += f": foreign server {shard[1]}"
    return ERRORS.get(state, DatabaseError)(f"{cause} (SQLSTATE {state})." if state else f"{cause}.", fix)
