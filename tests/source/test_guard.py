"""Which roles the guard lets through. A refusal's own SQL must be enough to get the role accepted."""

# One case a line reads as a table, however long the line.
# ruff: noqa: E501

import json
from pathlib import Path

import psycopg
import pytest

from monitor import config
from monitor.errors import DatabaseError, RoleRefusedError
from monitor.source import connection
from monitor.source.audit import Audit
from monitor.source.connection import open_catalogue
from monitor.source.remedies import read_only_role_sql
from tests.source.clinic import proof_of, set_up

CASES = [json.loads(line) for line in Path(__file__).with_name("roles.jsonl").read_text().splitlines()]

OTHER = "CREATE ROLE {role}_other;"
WRITERS = "CREATE ROLE {role}_writers; GRANT DELETE ON history TO {role}_writers;"
VIEW = "CREATE VIEW v AS SELECT * FROM history;"
UNWRITABLE_VIEW = "CREATE VIEW v AS SELECT DISTINCT * FROM history;"
BOTS = "CREATE TABLE bots (login text);"
BY_BOTS = {"is_ai": "author IN (SELECT login FROM bots)"}
JOINED = {"query": "SELECT h.* FROM history h LEFT JOIN bots ON login = author"}
POLICY = "ALTER TABLE history ENABLE ROW LEVEL SECURITY;"
COLUMNS = "REVOKE SELECT ON history FROM {role}; GRANT SELECT (%s) ON history TO {role};"
FUNCTION = "CREATE FUNCTION f() RETURNS SETOF history LANGUAGE plpgsql %s AS $$ BEGIN %s; END $$;"
READS = "RETURN QUERY SELECT * FROM history"
APPEND_ONLY = "CREATE RULE keep AS ON DELETE TO history DO INSTEAD NOTHING;"
MANY = "".join(f"CREATE TABLE t{number} (a int);" for number in range(12))


def case(name, setup, said="", keys=None, since=13):
    return pytest.param(setup, said, keys or {}, since, id=name)


HARMLESS = [
    case("monitoring roles", "GRANT pg_monitor, pg_read_server_files TO {role}"),
    case("createdb", "ALTER ROLE {role} CREATEDB"),
    case("references and sequences", "CREATE SEQUENCE s; GRANT USAGE ON s TO {role}; GRANT REFERENCES ON history TO {role}"),
    case("an empty schema of its own", "CREATE SCHEMA AUTHORIZATION {role}"),
    case("a function of its own", FUNCTION % ("", READS) + "ALTER FUNCTION f OWNER TO {role}"),
    case("only the needed columns", "ALTER TABLE history ADD secret text;" + COLUMNS % "record_id, sequence, recorded_at, author, line, rest"),
    case("a grant on a dropped column", "ALTER TABLE history ADD a int; GRANT UPDATE (a) ON history TO {role}; ALTER TABLE history DROP a"),
    case("identity and generated columns", "ALTER TABLE history ADD id int GENERATED ALWAYS AS IDENTITY, ADD n int GENERATED ALWAYS AS (length(rest)) STORED"),
    case("an append-only table", APPEND_ONLY),
    case("a frozen table", APPEND_ONLY + "CREATE RULE shut AS ON INSERT TO history DO INSTEAD NOTHING"),
    case("a simple view", VIEW, keys={"table": "v"}),
    case("a view of expressions", "CREATE VIEW v AS SELECT record_id + 0 AS record_id, sequence, recorded_at, author, line, rest FROM history", keys={"table": "v"}),
    case("a view over a closed schema", VIEW + "CREATE SCHEMA closed; ALTER TABLE history SET SCHEMA closed", keys={"table": "v"}),
    case("an idle grant on a view", UNWRITABLE_VIEW + "GRANT INSERT, UPDATE, DELETE ON v TO {role}", keys={"table": "v"}),
    case("a materialized view", "CREATE MATERIALIZED VIEW v AS TABLE history", keys={"table": "v"}),
    case("an idle grant on a materialized view", "CREATE MATERIALIZED VIEW v AS TABLE history; GRANT ALL ON v TO {role}", keys={"table": "v"}),
    case("a function whose owner only reads", OTHER + FUNCTION % ("SECURITY DEFINER", READS) + "GRANT SELECT ON history TO {role}_other; ALTER FUNCTION f OWNER TO {role}_other", keys={"query": "SELECT * FROM f()"}),
    case("a writing function out of reach", FUNCTION % ("SECURITY DEFINER", "DELETE FROM history") + "REVOKE ALL ON FUNCTION f FROM PUBLIC"),
    case("an audit trigger", "CREATE FUNCTION t() RETURNS trigger SECURITY DEFINER LANGUAGE plpgsql AS 'BEGIN INSERT INTO history SELECT; END'; REVOKE ALL ON FUNCTION t FROM PUBLIC"),
    case("row security elsewhere", BOTS + "ALTER TABLE bots ENABLE ROW LEVEL SECURITY"),
    case("a writer that is a member of it", WRITERS + "GRANT {role} TO {role}_writers"),
    case("awkward defaults", "ALTER ROLE {role} SET default_transaction_isolation = serializable; ALTER ROLE {role} SET standard_conforming_strings = off; ALTER ROLE {role} SET DateStyle = German"),
    case("a membership that gives nothing", WRITERS + "GRANT {role}_writers TO {role} WITH INHERIT FALSE, SET FALSE", since=16),
    case("an attribute that is not inherited", OTHER + "ALTER ROLE {role}_other CREATEROLE; GRANT {role}_other TO {role} WITH SET FALSE", since=16),
    case("maintenance", "GRANT pg_maintain TO {role}", since=17),
]  # fmt: skip

HARMFUL = [
    case("write all data", "GRANT pg_write_all_data TO {role}", "pg_write_all_data", since=14),
    case("server files", "GRANT pg_write_server_files TO {role}", "pg_write_server_files"),
    case("server programs, at one remove", OTHER + "GRANT pg_execute_server_program TO {role}_other; GRANT {role}_other TO {role}", "pg_execute_server_program"),
    case("lo_export", "GRANT EXECUTE ON FUNCTION lo_export TO {role}", "lo_export"),
    case("a chain with no inheritance", WRITERS + OTHER + "ALTER ROLE {role}_other NOINHERIT; GRANT {role}_writers TO {role}_other; GRANT {role}_other TO {role}", "DELETE"),
    case("two ways to one writer", WRITERS + OTHER + "GRANT {role}_writers TO {role}_other, {role}; GRANT {role}_other TO {role}", "DELETE"),
    case("a member of a superuser", OTHER + "ALTER ROLE {role}_other SUPERUSER; GRANT {role}_other TO {role}", "SUPERUSER"),
    case("reading only through the writers", WRITERS + "GRANT SELECT ON history TO {role}_writers; REVOKE SELECT ON history FROM {role}; GRANT {role}_writers TO {role}", "DELETE"),
    case("a writer that starts as a reader", OTHER + "GRANT SELECT ON history TO {role}_other; GRANT {role}_other TO {role}; ALTER ROLE {role} SET role = {role}_other; GRANT DELETE ON history TO {role}", "DELETE"),
    case("admin of a writer", WRITERS + "GRANT {role}_writers TO {role} WITH ADMIN TRUE, INHERIT FALSE, SET FALSE", "DELETE", since=16),
    case("inherits but cannot set", WRITERS + "GRANT {role}_writers TO {role} WITH SET FALSE", "DELETE", since=16),
    case("membership from another grantor", WRITERS + OTHER + "GRANT {role}_writers TO {role}_other WITH ADMIN OPTION; GRANT {role}_writers TO {role} GRANTED BY {role}_other", "DELETE"),
    case("a grant from another grantor", OTHER + "GRANT DELETE ON history TO {role}_other WITH GRANT OPTION; SET ROLE {role}_other; GRANT DELETE ON history TO {role}; RESET ROLE", "DELETE"),
    case("trigger", "GRANT TRIGGER ON history TO {role}", "TRIGGER"),
    case("two columns", "GRANT INSERT (line), UPDATE (rest) ON history TO {role}", "INSERT (line), UPDATE (rest)"),
    case("a system catalogue", "GRANT UPDATE ON pg_class TO {role}", "pg_class"),
    case("an awkward name", 'CREATE TABLE "a ""b%{}" (a int); GRANT DELETE ON "a ""b%{}" TO {role}', '"a ""b%{}"'),
    case("many grants", MANY + "GRANT ALL ON ALL TABLES IN SCHEMA public TO {role}", "and 5 more"),
    case("many tables of its own", "GRANT CREATE ON SCHEMA public TO {role}; SET ROLE {role};" + MANY + "RESET ROLE", "owns table"),
    case("database owner", "ALTER DATABASE {db} OWNER TO {role}", "owns database"),
    case("a member of the database's owner", OTHER + "ALTER DATABASE {db} OWNER TO {role}_other; GRANT {role}_other TO {role}", "owns database"),
    case("owner of a column's type", "CREATE DOMAIN words AS text; ALTER TABLE history ALTER rest TYPE words; ALTER DOMAIN words OWNER TO {role}", "owns type"),
    case("owner of a trigger's function", "CREATE FUNCTION t() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END'; CREATE TRIGGER t BEFORE INSERT ON history FOR EACH ROW EXECUTE FUNCTION t(); ALTER FUNCTION t OWNER TO {role}", "owns function"),
    case("owner of a materialized view", "CREATE MATERIALIZED VIEW v AS TABLE history; ALTER TABLE v OWNER TO {role}", "owns materialized view", {"table": "v"}),
    case("a writable view", VIEW + "GRANT UPDATE ON v TO {role}", "UPDATE on public.v"),
    case("a rule on a view", UNWRITABLE_VIEW + "CREATE RULE r AS ON INSERT TO v DO INSTEAD DELETE FROM history; GRANT INSERT ON v TO {role}", "INSERT on public.v"),
    case("a trigger on a view", UNWRITABLE_VIEW + "CREATE FUNCTION t() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN OLD; END'; CREATE TRIGGER t INSTEAD OF DELETE ON v FOR EACH ROW EXECUTE FUNCTION t(); GRANT DELETE ON v TO {role}", "DELETE on public.v"),
    case("a writing function", FUNCTION % ("SECURITY DEFINER", "UPDATE history AS h SET line = ''"), "EXECUTE on public.f()"),
    case("a writing procedure", "CREATE PROCEDURE p() SECURITY DEFINER LANGUAGE sql AS 'TRUNCATE history'", "EXECUTE on public.p()"),
    case("no select", "REVOKE SELECT ON history FROM {role}", "lacks SELECT on public.history"),
    case("a needed column", COLUMNS % "record_id, sequence, recorded_at, author, line", "lacks SELECT on (rest)"),
    case("a condition's column", COLUMNS % "record_id, sequence, recorded_at, line, rest", "lacks SELECT on (author)"),
    case("a query's star", "ALTER TABLE history ADD secret text;" + COLUMNS % "record_id, sequence, recorded_at, author, line, rest", "lacks SELECT", {"query": "SELECT * FROM history"}),
    case("a subquery's table", BOTS + "REVOKE SELECT ON bots FROM {role}", "lacks SELECT on public.bots", BY_BOTS),
    case("both tables of a join", BOTS + "REVOKE SELECT ON bots, history FROM {role}", "public.bots", JOINED),
    case("a schema on the search path", "REVOKE USAGE ON SCHEMA public FROM PUBLIC", "lacks USAGE on schema public"),
    case("a view's owner", VIEW + OTHER + "ALTER VIEW v OWNER TO {role}_other", "_other lacks SELECT", {"table": "v"}),
    case("a condition's function", "CREATE FUNCTION is_bot(text) RETURNS bool LANGUAGE plpgsql AS 'BEGIN RETURN true; END'; REVOKE ALL ON FUNCTION is_bot FROM PUBLIC", "is_bot", {"is_ai": "is_bot(author)"}),
    case("row security behind a view", POLICY + VIEW + OTHER + "GRANT SELECT ON history TO {role}_other; ALTER VIEW v OWNER TO {role}_other", "row-level security", {"table": "v"}),
    case("row security behind an invoker's view", POLICY + VIEW + "ALTER VIEW v SET (security_invoker)", "row-level security", {"table": "v"}, since=15),
    case("row security in a join", BOTS + "ALTER TABLE bots ENABLE ROW LEVEL SECURITY", "security on public.bots", JOINED),
    case("row security in a subquery", BOTS + "ALTER TABLE bots ENABLE ROW LEVEL SECURITY", "security on public.bots", BY_BOTS),
]  # fmt: skip


def needs(database, version):
    if database.admin.info.server_version < version * 10_000:
        pytest.skip(f"needs PostgreSQL {version}")


def refusal_of(database, **keys):
    with pytest.raises(RoleRefusedError) as refused:
        proof_of(database.url, **keys)
    return refused.value


def apply_fix(database, refusal, role):
    """Run the SQL that the refusal gives, and return the role to connect as afterwards."""
    statements = refusal.fix.partition("run:\n")[2]
    database.admin.execute(statements.replace("monitor_ro", f"{role}_new"))
    return f"{role}_new" if "CREATE ROLE" in statements else role


def assert_fix_works(database, refusal, **keys):
    role = apply_fix(database, refusal, database.role)
    assert proof_of(database.server.url(database.name, role), **keys).role == role


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_ordinary_roles(database, case):
    needs(database, 14 if "pg_read_all_data" in case["setup"] else 13)
    set_up(database, case["setup"])
    if case["expect"] == "accept":
        assert proof_of(database.url, table=case["relation"]).sqlstate == "42501"
    else:
        assert_fix_works(database, refusal_of(database, table=case["relation"]), table=case["relation"])


@pytest.mark.parametrize(("setup", "said", "keys", "since"), HARMLESS)
def test_a_harmless_role_is_accepted(database, setup, said, keys, since):
    needs(database, since)
    set_up(database, setup)
    assert proof_of(database.url, **keys).sqlstate == "42501"


@pytest.mark.parametrize(("setup", "said", "keys", "since"), HARMFUL)
def test_a_refusal_names_the_privilege_and_its_fix_works(database, setup, said, keys, since):
    needs(database, since)
    set_up(database, setup)
    refusal = refusal_of(database, **keys)
    assert said in refusal.cause
    assert_fix_works(database, refusal, **keys)


def test_the_first_superuser_is_never_told_to_demote_itself(database):
    set_up(database)
    with pytest.raises(RoleRefusedError, match="has SUPERUSER") as refused:
        proof_of(database.admin_url)
    assert "ALTER" not in refused.value.fix
    assert_fix_works(database, refused.value)


def test_a_temporary_table_in_another_session_is_harmless(database):
    set_up(database)
    with psycopg.connect(database.url, autocommit=True) as other:
        other.execute("CREATE TEMPORARY TABLE scratch (id serial PRIMARY KEY)")
        assert proof_of(database.url).tables == ("public.history",)


def test_the_proof_covers_every_table_that_is_read_even_if_pruned(database):
    set_up(database, BOTS + VIEW + "CREATE TABLE old (LIKE history) PARTITION BY RANGE (recorded_at);")
    database.admin.execute("CREATE TABLE old_all PARTITION OF old DEFAULT; CREATE TABLE unread ()")
    proof = proof_of(database.url, query="TABLE v UNION ALL SELECT * FROM old WHERE false", **BY_BOTS)
    assert proof.tables == ("public.bots", "public.history", "public.old", "public.v")
    assert (proof.role, proof.database, proof.standby) == (database.role, database.name, False)


@pytest.mark.parametrize("privilege", ["SELECT", "INSERT", "DELETE"])
def test_the_attempt_stops_a_writer_that_the_audit_missed_and_fires_no_trigger(database, monkeypatch, privilege):
    set_up(
        database,
        f"""CREATE SEQUENCE fired; GRANT USAGE ON fired TO PUBLIC; GRANT {privilege} ON history TO PUBLIC;
        CREATE FUNCTION t() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM nextval('fired'); RETURN NULL; END $$;
        CREATE TRIGGER t BEFORE INSERT OR DELETE ON history EXECUTE FUNCTION t()""",
    )
    monkeypatch.setattr(connection, "audit", lambda *_: Audit([], [], (), [], depends_on_history=False))
    if privilege == "SELECT":
        proof_of(database.url)
    else:
        assert f"was allowed {privilege}" in refusal_of(database).cause
    assert database.admin.execute("SELECT is_called, (SELECT count(*) FROM history) FROM fired").fetchone() == (
        False,
        2,
    )


@pytest.mark.parametrize("mode", ["SHARE", "ACCESS EXCLUSIVE"])
def test_a_lock_proves_nothing_and_is_not_waited_out(database, monkeypatch, mode):
    set_up(database)
    monkeypatch.setattr("monitor.source.session.LOCK_SECONDS", 0.1)
    with database.admin.transaction():
        database.admin.execute(f"LOCK history IN {mode} MODE")
        with pytest.raises(DatabaseError, match=r"holds a lock.*55P03"):
            proof_of(database.url)


def test_the_catalogue_opens_only_to_a_role_that_cannot_write(database):
    set_up(database, 'CREATE SCHEMA "Clinic"; ALTER TABLE history SET SCHEMA "Clinic"')
    role = f'{database.role} "Odd"'
    database.admin.execute(f"REVOKE CONNECT ON DATABASE {database.name} FROM PUBLIC")
    database.admin.execute(read_only_role_sql(role, database.name, [("Clinic", "history")]))
    url = database.server.url(database.name, role)

    with open_catalogue(config.Database(url=url)) as catalogue:
        assert catalogue.execute("SHOW transaction_read_only").fetchone() == ("on",)
    assert proof_of(url, table='"Clinic".history').role == role
    with pytest.raises(RoleRefusedError), open_catalogue(config.Database(url=database.admin_url)):
        pass
