"""Telling the operator why a role can write, and the SQL that puts it right."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from psycopg import sql

from monitor.errors import RoleRefusedError
from monitor.source.audit import Identity, Power

MOST_LISTED = 8
WRITES = "INSERT, UPDATE, DELETE, TRUNCATE, TRIGGER"
ALTERABLE = ("DATABASE", "SCHEMA", "TABLE", "VIEW", "MATERIALIZED VIEW", "FOREIGN TABLE", "TYPE", "FUNCTION")

# Unquoted: (schema, name).
TableName = tuple[str, str]


def read_only_role_sql(role: str, database: str, tables: Iterable[TableName]) -> str:
    """The SQL that makes a role which the guard accepts, short of its password. All names are unquoted."""
    grantee = _quoted(role)
    statements = [f"CREATE ROLE {grantee} LOGIN;", f"GRANT CONNECT ON DATABASE {_quoted(database)} TO {grantee};"]
    return "\n".join([*statements, *_reading_grants(grantee, list(tables))])


def as_administrator(statements: Iterable[str]) -> str:
    return "As a superuser, in this database, run:" + _indented(statements)


def refusal(identity: Identity, powers: Sequence[Power], tables: Sequence[TableName]) -> RoleRefusedError:
    """`tables` are those that the role has to go on reading."""
    superuser = [power for power in powers if power.privilege == "SUPERUSER" and not power.gate]
    merged = _merged(powers)
    listed = superuser or merged
    reasons = [f"- it {_described(power)}" for power in listed[:MOST_LISTED]]
    if len(listed) > MOST_LISTED:
        reasons.append(f"- and {len(listed) - MOST_LISTED:,} more")
    cause = f"The role {identity.role} can change data, so no history was read:{_indented(reasons)}"

    if superuser:
        # Demoting it could lock the clinic out of its own server.
        new_role = read_only_role_sql("monitor_ro", identity.database, tables).splitlines()
        advice = "Connect as a role of the monitor's own, with a password set by \\password in psql."
        return RoleRefusedError(cause, f"{advice} {as_administrator(new_role)}")
    statements = list(dict.fromkeys(_revocations(identity, merged)))
    if any(power.gate or power.kind == "owner" for power in powers):
        statements += _reading_grants(identity.role, tables)
    advice = "If anything else logs in as this role, give the monitor its own: `monitor init URL` prints the SQL."
    if any(power.holder == "PUBLIC" for power in powers):
        advice += " Grant what PUBLIC loses to the roles that need it."
    return RoleRefusedError(cause, f"{advice} {as_administrator(statements)}")


def _merged(powers: Sequence[Power]) -> list[Power]:
    """One entry for all the privileges of one grant."""
    privileges = defaultdict(list)
    for power in powers:
        privileges[replace(power, privilege="") if power.kind == "grant" else power].append(power.privilege)
    return [replace(power, privilege=", ".join(names)) for power, names in privileges.items()]


def _described(power: Power) -> str:
    what = {
        "attribute": f"has {power.privilege}",
        "predefined": f"is a member of {power.privilege}",
        "owner": f"owns {power.privilege.lower()} {power.target}",
        "grant": f"holds {power.privilege} on {power.target}",
        "routine": f"holds EXECUTE on {power.target}, which writes with rights of its own",
    }[power.kind]
    if power.gate and power.gate != power.privilege:
        return f"{what}, through its membership of {power.gate}"
    return f"{what}, granted to PUBLIC" if power.holder == "PUBLIC" else what


def _revocations(identity: Identity, powers: Sequence[Power]) -> Iterator[str]:
    alike = Counter((power.kind, power.holder, power.schema) for power in powers)
    for power in powers:
        many = alike[power.kind, power.holder, power.schema] > MOST_LISTED
        if power.gate:
            for by in [f" GRANTED BY {grantor}" for grantor in power.gate_grantors] or [""]:
                yield f"REVOKE {power.gate} FROM {identity.role}{by} CASCADE;"
        elif power.kind == "attribute":
            yield f"ALTER ROLE {identity.role} NO{power.privilege};"
        elif power.kind == "owner" and (many or power.privilege not in ALTERABLE):
            yield f"REASSIGN OWNED BY {identity.role} TO {identity.first_superuser};"
        elif power.kind == "owner":
            yield f"ALTER {power.privilege} {power.target} OWNER TO {identity.first_superuser};"
        elif power.kind == "grant" and many and not power.grantor:
            yield f"REVOKE {WRITES} ON ALL TABLES IN SCHEMA {power.schema} FROM {power.holder} CASCADE;"
        else:
            routine = "ROUTINE " if power.kind == "routine" else ""
            revoke = f"REVOKE {power.privilege} ON {routine}{power.target} FROM {power.holder} CASCADE;"
            # A superuser's REVOKE undoes only what the owner granted.
            yield f"SET ROLE {power.grantor}; {revoke} RESET ROLE;" if power.grantor else revoke


def _reading_grants(grantee: str, tables: Sequence[TableName]) -> list[str]:
    schemas = dict.fromkeys(schema for schema, _ in tables)
    return [
        *(f"GRANT USAGE ON SCHEMA {_quoted(schema)} TO {grantee};" for schema in schemas),
        *(f"GRANT SELECT ON {_quoted(*table)} TO {grantee};" for table in tables),
    ]


def _quoted(*names: str) -> str:
    return sql.Identifier(*names).as_string()


def _indented(lines: Iterable[str]) -> str:
    return "".join(f"\n  {line}" for line in lines)
