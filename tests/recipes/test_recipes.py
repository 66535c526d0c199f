"""docs/recipes.md, run as it is written, by a role that has only the grants on the page."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from datetime import UTC
from pathlib import Path

import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict

from monitor.demo.cluster import server_account
from tests.conftest import ROOT
from tests.postgres import fresh_database, wait_until
from tests.recipes.counts import backfilled
from tests.recipes.story import EXPECTED, FIRST_DAY, LAST_DAY, STEPS

PAGE = {
    section.partition("\n")[0]: re.findall(r"^```(\w+)\n(.*?)^```", section, re.MULTILINE | re.DOTALL)
    for section in (ROOT / "docs/recipes.md").read_text(encoding="utf-8").split("\n## ")[1:]
}
ROLE, POOLER = "The role", "PgBouncer in transaction mode"
OWN_TABLE, AUDIT, LIVE = (
    "A table of your own",
    "An audit trigger that stores jsonb rows",
    "A history table and a live table",
)


def block(heading, language):
    (text,) = [text for kind, text in PAGE[heading] if kind == language]
    return text


def own_table(admin):
    versions = Counter()
    for step in STEPS:
        versions[step.record] += 1
        at, operation = step.at.astimezone(UTC).replace(tzinfo=None), "SAVE" if step.line else "DELETE"
        row = [step.uuid, versions[step.record], at, operation, step.author, step.line, step.body]
        admin.execute("INSERT INTO note_versions VALUES (%s, %s, %s, %s, %s, %s, %s)", row)


def audited(admin):
    admin.execute("ALTER TABLE audit_log ALTER changed_at SET DEFAULT current_setting('story.clock')::timestamptz")
    admin.execute("CREATE TABLE letters (LIKE notes)")
    admin.execute("CREATE TRIGGER audit AFTER INSERT ON letters FOR EACH ROW EXECUTE FUNCTION audit()")
    for step in STEPS:
        settings = "SELECT set_config('story.clock', %s, false), set_config('app.username', %s, false)"
        admin.execute(settings, [step.at.isoformat(), step.author])
        admin.execute("INSERT INTO letters VALUES (%s, 'another table')", [step.record])
        save = """INSERT INTO notes VALUES (%(record)s, %(line)s, %(body)s, %(at)s) ON CONFLICT (id)
                  DO UPDATE SET next_appointment = %(line)s, body = %(body)s, updated_at = %(at)s"""
        admin.execute(save if step.line else "DELETE FROM notes WHERE id = %(record)s", step._asdict())


def archived(admin):
    save = """INSERT INTO notes VALUES (%(record)s, 1, %(at)s, %(author)s, %(line)s, %(body)s) ON CONFLICT (id)
              DO UPDATE SET version = notes.version + 1, updated_at = %(at)s, updated_by = %(author)s,
                            next_appointment = %(line)s, body = %(body)s"""
    for step in STEPS:
        admin.execute(save if step.line else "DELETE FROM notes WHERE id = %(record)s", step._asdict())


LIBRARIES = {
    "django-simple-history": ("written_by_django", "simple-history"),
    "django-pghistory": ("written_by_django", "pghistory"),
    "SQLAlchemy-Continuum": ("written_by_continuum",),
}
APPLICATIONS = {OWN_TABLE: own_table, AUDIT: audited, LIVE: archived}
RECIPES = [*LIBRARIES, *APPLICATIONS]


def follow(recipe, database):
    """Returns the URL of the page's role."""
    if recipe in LIBRARIES:
        module, *arguments = LIBRARIES[recipe]
        if "django" in module and database.admin.info.server_version < 140_000:
            pytest.skip("Django needs PostgreSQL 14")
        command = [sys.executable, "-m", f"tests.recipes.{module}", database.admin_url, *arguments]
        subprocess.run(command, cwd=ROOT, check=True)
    role = f"{database.role}_page"
    database.admin.execute((block(ROLE, "sql") + block(recipe, "sql")).replace("monitor_ro", role))
    if recipe in APPLICATIONS:
        APPLICATIONS[recipe](database.admin)
    return database.server.url(database.name, role)


def measured(cli, folder, url, history):
    config = f'timezone = "Asia/Tokyo"\n[database]\nurl = "{url}"\n{history}'
    (folder / "config.toml").write_text(config, encoding="utf-8")
    return backfilled(cli, FIRST_DAY, LAST_DAY)


@pytest.fixture(scope="module", params=RECIPES)
def followed(request, server):
    with fresh_database(server) as database:
        yield request.param, follow(request.param, database)


@pytest.fixture
def pooled(database):
    """Turns a URL of the database into one that goes through PgBouncer, set up as on the page."""
    program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
    if not program:
        pytest.skip("pgbouncer is not installed")
    server = conninfo_to_dict(database.url)
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        folder, account = Path(name), server_account()
        (folder / "users").write_text(f'"{database.role}_page" ""\n')
        (folder / "ini").write_text(
            f"[databases]\nclinic = host={server['host']} port={server['port']} dbname={database.name}\n"
            f"{block(POOLER, 'ini')}unix_socket_dir = {folder}\nauth_type = trust\nauth_file = {folder}/users\n"
        )
        for path in (folder, *folder.iterdir()) if account else ():
            os.chown(path, account["user"], account["group"])
        with subprocess.Popen([program, "-q", folder / "ini"], **account) as process:
            try:
                wait_until((folder / ".s.PGSQL.6432").exists)
                url = tomllib.loads(block(POOLER, "toml"))["database"]["url"]
                options = conninfo_to_dict(url) | {"host": str(folder), "user": f"{database.role}_page"}
                yield psycopg.conninfo.make_conninfo(**options)
            finally:
                process.kill()


def test_no_block_on_the_page_goes_untested():
    languages = {heading: [language for language, _ in blocks] for heading, blocks in PAGE.items()}
    assert languages == {ROLE: ["sql"], POOLER: ["ini", "toml"]} | {recipe: ["sql", "toml"] for recipe in RECIPES}


def test_the_recipe_gives_the_right_counts(followed, cli, tmp_path):
    recipe, url = followed
    assert measured(cli, tmp_path, url, block(recipe, "toml")) == EXPECTED


def test_init_reaches_the_same_counts(followed, cli):
    recipe, url = followed
    flags = ["--query", tomllib.loads(block(recipe, "toml"))["history"]["query"]] if recipe in (AUDIT, LIVE) else []
    result = cli("init", url, "--timezone", "Asia/Tokyo", *flags)
    assert result.returncode == 0, result.stderr
    assert backfilled(cli, FIRST_DAY, LAST_DAY) == EXPECTED


@pytest.mark.parametrize(("recipe", "code", "said"), [(AUDIT, 2, "--query"), (LIVE, 0, "in the live table alone")])
def test_init_says_when_a_table_alone_would_give_a_wrong_number(database, cli, recipe, code, said):
    result = cli("init", follow(recipe, database))
    assert result.returncode == code
    assert said in result.stderr


def test_ids_may_be_text(database, cli, tmp_path):
    url = follow(OWN_TABLE, database)
    database.admin.execute("""ALTER TABLE note_versions ALTER note_id TYPE text USING '診 "{''' || note_id""")
    assert measured(cli, tmp_path, url, block(OWN_TABLE, "toml")) == EXPECTED


@pytest.mark.parametrize(
    ("right", "wrong"),
    [('stored_timezone = "UTC"', 'stored_timezone = "Asia/Tokyo"'), ("operation <> 'DELETE'", "true")],
)
def test_the_story_shows_a_wrong_zone_and_a_deletion_row(database, cli, tmp_path, right, wrong):
    history = block(OWN_TABLE, "toml").replace(right, wrong)
    assert measured(cli, tmp_path, follow(OWN_TABLE, database), history) != EXPECTED


def test_through_pgbouncer(database, pooled, cli, tmp_path):
    follow(OWN_TABLE, database)
    assert cli("init", pooled, "--timezone", "Asia/Tokyo").returncode == 0
    assert backfilled(cli, FIRST_DAY, LAST_DAY) == EXPECTED
    assert measured(cli, tmp_path, pooled, block(OWN_TABLE, "toml")) == EXPECTED
    with psycopg.connect(pooled) as next_client:
        assert next_client.execute("SHOW statement_timeout").fetchone() == ("0",)
