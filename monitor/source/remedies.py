"""Telling the operator why a role can write, and the SQL that puts it right."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import psycopg

from monitor.errors import RoleRefusedError
from monitor.source.audit import RELATIONS, Audit, Identity, Power
from monitor.source.queries import query, quoted
from monitor.source.session import rows

MOST_LISTED = 8
WRITES = "INSERT, UPDATE, DELETE, TRUNCATE, TRIGGER"
ALTERABLE = ("DATABASE", "SCHEMA", *RELATIONS, "TYPE", "FUNCTION")

# Unquoted: (schema, name).
TableName = tuple[str, str]


def read_only_role_sql(role: str, database: str, tables: Iterable[TableName]) -> str:
    """The SQL that makes a role which the guard accepts, short of its password. All names are unquoted."""
    grantee = quoted(role)
    statements = [f"CREATE ROLE {grantee} LOGIN;", f"GRANT CONNECT ON DATABASE {quoted(database)} TO {grantee};"]
    return "\n".join([*statements, *_reading_grants(grantee, list(tables))])


def as_administrator(
    connection: psycopg.Connection,
    statements: Iterable[str],
    tables: Sequence[TableName] = (),
    owners: Iterable[str | None] = (),
) -> str:
    """Present statements that need the rights of `owners`, and of those who own `tables`.

    The administrator of a managed server is no superuser, and has to take those rights for the moment.
    """
    roles = [owner for owner in owners if owner]
    if tables:
        schemas, names = map(list, zip(*tables, strict=True))
        roles += [owner for (owner,) in rows(connection, query("table_owners", schemas=schemas, tables=names))]
    borrowed = [role.name for role in rows(connection, query("roles_to_borrow", roles=roles))]
    take = [f"GRANT {role} TO CURRENT_USER;" for role in borrowed]
    give_back = [f"REVOKE {role} FROM CURRENT_USER;" for role in borrowed]
    return "As the server's administrator, in this database, run:" + _indented([*take, *statements, *give_back])


def refusal(
    connection: psycopg.Connection,
    identity: Identity,
    found: Audit,
    tables: Sequence[TableName],
    reviewed: Sequence[str],
) -> RoleRefusedError:
    """`tables` are those that the role has to go on reading, and `reviewed` is the config's list."""
    powers = _merged(found.powers)
    attributes = {power.privilege: power for power in powers if power.kind == "attribute" and not power.gate}
    listed = [attributes["SUPERUSER"]] if "SUPERUSER" in attributes else powers
    reasons = [f"- it {_described(power)}" for power in listed[:MOST_LISTED]]
    if len(listed) > MOST_LISTED:
        reasons.append(f"- and {len(listed) - MOST_LISTED:,} more")
    cause = f"The role {identity.role} can change data, so no history was read:{_indented(reasons)}"

    has_more_than_grants = any(power.gate or power.kind == "owner" for power in powers)
    if "SUPERUSER" in attributes or (attributes and has_more_than_grants):
        # This is the server's administrator. Demoting it could lock the clinic out.
        new_role = read_only_role_sql("monitor_ro", identity.database, tables).splitlines()
        advice = "Connect as a role of the monitor's own, with a password set by \\password in psql."
        return RoleRefusedError(cause, f"{advice} {as_administrator(connection, new_role, tables)}")
    statements = list(dict.fromkeys(_revocations(identity, powers)))
    owners = [
        role for power in powers for role in (power.gate_grantors if power.gate else (power.owner, power.grantor))
    ]
    regranted = tables if has_more_than_grants else ()
    statements += _reading_grants(identity.role, regranted)
    advice = "If anything else logs in as this role, give the monitor its own: `monitor init URL` prints the SQL."
    if any(power.holder == "PUBLIC" for power in powers):
        advice += " Grant what PUBLIC loses to the roles that need it."
    return RoleRefusedError(
        cause, f"{_on_reviewing(found, reviewed)}{advice} {as_administrator(connection, statements, regranted, owners)}"
    )


def _on_reviewing(found: Audit, reviewed: Sequence[str]) -> str:
    advice = ""
    if found.overruled:
        advice = f"database.reviewed cannot excuse {', '.join(found.overruled)}, which can change the history. "
    if found.reviewable:
        line = json.dumps(list(dict.fromkeys([*reviewed, *found.reviewable])), ensure_ascii=False)
        advice += (
            "Revoke each right with the SQL below. For a routine or table that you have checked, or whose grant you "
            "cannot revoke, list it in database.reviewed instead, with this line under [database]:"
            f"\n  reviewed = {line}\n"
        )
    return advice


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
        "routine": f"holds EXECUTE on {power.target}, which can write with the rights of {power.owner}",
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
            yield f"REASSIGN OWNED BY {identity.role} TO CURRENT_USER;"
        elif power.kind == "owner":
            yield f"ALTER {power.privilege} {power.target} OWNER TO CURRENT_USER;"
        elif power.kind == "grant" and many and not power.grantor:
            yield f"REVOKE {WRITES} ON ALL TABLES IN SCHEMA {power.schema} FROM {power.holder} CASCADE;"
        else:
            routine = "ROUTINE " if power.kind == "routine" else ""
            revoke = f"REVOKE {power.privilege} ON {routine}{power.target} FROM {power.holder} CASCADE;"
            # An administrator's REVOKE undoes only what the owner granted.
            yield f"SET ROLE {power.grantor}; {revoke} RESET ROLE;" if power.grantor else revoke


def _reading_grants(grantee: str, tables: Sequence[TableName]) -> list[str]:
    schemas = dict.fromkeys(schema for schema, _ in tables)
    return [
        *(f"GRANT USAGE ON SCHEMA {quoted(schema)} TO {grantee};" for schema in schemas),
        *(f"GRANT SELECT ON {quoted(*table)} TO {grantee};" for table in tables),
    ]


def _indented(lines: Iterable[str]) -> str:
    return "".join(f"\n  {line}" for line in lines)
