"""The guard's first stage: what the catalogue says that the role could change."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

import psycopg

from monitor.source.queries import NAME, query
from monitor.source.session import rows

RELATIONS = ("TABLE", "VIEW", "MATERIALIZED VIEW", "FOREIGN TABLE")


@dataclass(frozen=True)
class Identity:
    """A row of sql/identity.sql. `role` and `reader` are spelt as in SQL."""

    name: str
    role: str
    reader: str
    database: str
    backend: int
    has_one_connection: bool


@dataclass(frozen=True)
class Power:
    """A row of sql/write_privileges.sql, spelt as in SQL. `gate` is the membership that it comes through, if any."""

    kind: Literal["attribute", "predefined", "owner", "grant", "routine"]
    privilege: str
    target: str | None
    schema: str | None
    owner: str | None
    holder: str
    grantor: str | None
    gate: str | None
    gate_grantors: tuple[str, ...]


@dataclass(frozen=True)
class Audit:
    powers: list[Power]
    """Every way in which the role could change or destroy a table, worst first. Reviewed ones are left out."""
    reviewable: list[str]
    """The routines and tables among those that database.reviewed could list."""
    reviewed: tuple[str, ...]
    """The entries of database.reviewed that were passed over."""
    overruled: list[str]
    """The entries of database.reviewed that were refused, since a write to them could change the history."""
    depends_on_history: bool
    """Whether the audit has to be repeated once the history's tables are known."""


def identify(connection: psycopg.Connection) -> Identity:
    return Identity(*rows(connection, query("identity"))[0])


def audit(connection: psycopg.Connection, reviewed: Sequence[str], history: Sequence[str] | None) -> Audit:
    """`history` is the tables that are read, spelt as in SQL with their schemas. None means that any may be."""
    may_become = "SET" if connection.info.server_version >= 160_000 else "MEMBER"
    with connection.transaction(force_rollback=True):
        connection.execute("SET LOCAL search_path = pg_catalog, pg_temp")
        connection.execute("SET LOCAL standard_conforming_strings = on; SET LOCAL jit = off")
        ways_in = dict(rows(connection, query("ways_into_history", tables=history and list(history))))
        routines = rows(connection, query("definer_routines", history=list(ways_in)))
        writers = _writing_routines(routines, reviewed)
        found = rows(connection, query("write_privileges", may_become=may_become, routines=[r.oid for r in writers]))
    powers = [Power(*row._replace(gate_grantors=tuple(row.gate_grantors))) for row in found]

    relations = [power for power in powers if power.kind == "grant" or power.privilege in RELATIONS]
    # When the history's tables are unknown, the reading itself shows whether a reviewed one is among them.
    history_names = set(ways_in.values()) if history is not None else set()
    reviewable = {power for power in relations if power.target not in history_names and power.schema != "pg_catalog"}
    reviewable |= {power for power in powers if power.kind == "routine"}
    remaining = [power for power in powers if not (power in reviewable and _entries(reviewed, [power.target]))]
    return Audit(
        powers=remaining,
        reviewable=list(dict.fromkeys(_without_arguments(power) for power in remaining if power in reviewable)),
        reviewed=tuple(_entries(reviewed, [*(power.target for power in reviewable), *(r.name for r in writers)])),
        overruled=_entries(reviewed, [power.target for power in relations if power not in reviewable]),
        depends_on_history=bool(routines or reviewed),
    )


def _writing_routines(routines: Sequence[Any], reviewed: Sequence[str]) -> list[Any]:
    """The routines whose owner can write the history, directly or through another unreviewed routine."""
    unreviewed = [routine for routine in routines if not _entries(reviewed, [routine.name])]
    writers = {routine.owner for routine in routines if routine.owner_writes}
    while more := {caller for each in unreviewed if each.owner in writers for caller in each.callers} - writers:
        writers |= more
    return [routine for routine in routines if routine.owner in writers]


def _entries(reviewed: Sequence[str], targets: Sequence[str | None]) -> list[str]:
    """The `reviewed` entries that name a target. Arguments may be left out, and so may the schema `public`."""
    spellings = set()
    for words in map(_words, targets if reviewed else ()):
        for name in (words, words[: words.index("(")] if "(" in words else words):
            spellings |= {name, name[2:] if name[:2] == ("public", ".") else name}
    return [entry for entry in reviewed if _words(entry) in spellings]


@cache
def _words(name: str | None) -> tuple[str, ...]:
    """A name's words as SQL reads them: in lower case unless they are quoted."""
    words = re.findall(rf"{NAME}|\S", name or "")
    return tuple(word[1:-1] if word.startswith('"') else word.encode().lower().decode() for word in words)


def _without_arguments(power: Power) -> str:
    name = re.match(rf"{NAME}(?:\.{NAME})?", power.target or "")
    return name[0] if name else ""
