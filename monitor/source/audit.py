"""The guard's first stage: what the catalogue says that the role could change."""

from collections.abc import Iterable
from dataclasses import dataclass

import psycopg
from psycopg import sql

from monitor.errors import RoleRefusedError
from monitor.source.queries import query
from monitor.source.session import rows

MOST_LISTED = 8
MOST_REVOKES = 40


@dataclass(frozen=True)
class Identity:
    """A row of sql/identity.sql. `role`, `reader` and `first_superuser` are spelt as in SQL."""

    name: str
    role: str
    reader: str
    database: str
    first_superuser: str
    standby: bool


@dataclass(frozen=True)
class Power:
    """A row of sql/powers.sql."""

    kind: str
    privilege: str
    target: str | None
    holder: str
    grantor: str | None
    gate: str | None
    gate_grantors: list[str]

    def __str__(self) -> str:
        what = {
            "attribute": f"has {self.privilege}",
            "predefined": f"is a member of {self.privilege}",
            "owner": f"owns {self.privilege.lower()} {self.target}",
            "grant": f"holds {self.privilege} on {self.target}",
            "routine": f"holds EXECUTE on {self.target}, which writes with its owner's rights (SECURITY DEFINER)",
        }[self.kind]
        if self.gate and self.gate != self.privilege:
            return f"{what}, through its membership of {self.gate}"
        return f"{what}, granted to PUBLIC" if self.holder == "PUBLIC" else what


def identify(connection: psycopg.Connection) -> Identity:
    return Identity(*rows(connection, query("identity"))[0])


def audit(connection: psycopg.Connection, identity: Identity, table: str | None = None) -> None:
    """Refuse a role that could change any table. `table`, if known, is what a role made in its place must read."""
    may_become = "SET" if connection.info.server_version >= 160_000 else "MEMBER"
    with connection.transaction(force_rollback=True):
        connection.execute("SET LOCAL search_path = pg_catalog, pg_temp; SET LOCAL jit = off")
        connection.execute("SET LOCAL standard_conforming_strings = on")
        powers = [Power(*row) for row in rows(connection, query("powers", may_become=may_become))]
    if identity.role == identity.first_superuser:
        powers = powers[:1]
    if powers:
        raise RoleRefusedError(_cause(identity, powers), _fix(identity, powers, table))


def read_only_role_sql(role: str, database: str, tables: Iterable[tuple[str, str]]) -> str:
    """The SQL that makes a role which the guard accepts. Names are unquoted, and a table is (schema, name)."""
    tables = list(tables)
    grantee = _quoted(role)
    schemas = dict.fromkeys(schema for schema, _ in tables)
    return "\n".join(
        [
            f"CREATE ROLE {grantee} LOGIN;",
            f"GRANT CONNECT ON DATABASE {_quoted(database)} TO {grantee};",
            *(f"GRANT USAGE ON SCHEMA {_quoted(schema)} TO {grantee};" for schema in schemas),
            *(f"GRANT SELECT ON {_quoted(*table)} TO {grantee};" for table in tables),
        ]
    )


def as_administrator(statements: Iterable[str]) -> str:
    return "As a superuser, in this database, run:" + "".join(f"\n  {statement}" for statement in statements)


def _quoted(*names: str) -> str:
    return sql.Identifier(*names).as_string()


def _cause(identity: Identity, powers: list[Power]) -> str:
    lines = [f"The role {identity.role} can change data, so no history was read. It:"]
    lines += [f"  - {power}" for power in powers[:MOST_LISTED]]
    if len(powers) > MOST_LISTED:
        lines.append(f"  - and {len(powers) - MOST_LISTED:,} more")
    return "\n".join(lines)


def _fix(identity: Identity, powers: list[Power], table: str | None) -> str:
    own_role = "Give the monitor a role that can only SELECT; `monitor init URL` prints the SQL."
    if identity.role == identity.first_superuser:
        return own_role
    statements = list(dict.fromkeys(each for power in powers for each in _remedy(identity, power)))
    return own_role + " Or, if nothing else needs these rights:\n" + as_administrator(statements)


def _remedy(identity: Identity, power: Power) -> list[str]:
    if power.gate:
        grantors = [f" GRANTED BY {grantor}" for grantor in power.gate_grantors] or [""]
        return [f"REVOKE {power.gate} FROM {identity.role}{by} CASCADE;" for by in grantors]
    if power.kind == "attribute":
        return [f"ALTER ROLE {identity.role} NO{power.privilege};"]
    if power.kind == "owner":
        return [f"REASSIGN OWNED BY {identity.role} TO {identity.first_superuser};"]
    revoke = f"REVOKE {power.privilege} ON {power.target} FROM {power.holder} CASCADE;"
    # A superuser's REVOKE undoes only what the owner granted.
    return [f"SET ROLE {power.grantor}; {revoke} RESET ROLE;" if power.grantor else revoke]
