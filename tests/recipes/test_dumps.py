"""Histories that django-simple-history and SQLAlchemy-Continuum wrote, with known answers."""

import gzip
import json
import re
import shutil
import subprocess

import pytest

from tests.recipes.counts import backfilled

DAYS = ("2026-11-30", "2026-12-27")
BY_HAND = {
    "simple_history": """
        query = '''
        SELECT h.id AS record_id, h.history_date AS recorded_at, h.history_id AS sequence,
               (u.id IS NULL OR u.username = 'scribe-bot') AS is_ai, h.text
        FROM clinic_historicalnote h LEFT JOIN auth_user u ON u.id = h.history_user_id
        WHERE h.history_type <> '-';'''
        note = "text"
        format = "text"
        labels = ["Next appointment", "Follow-up", "次回予約"]
    """,
    "continuum": """
        query = '''
        SELECT v.*, v.id AS record_id, t.issued_at AT TIME ZONE 'UTC' AS recorded_at, v.transaction_id AS sequence,
               u.role = 'ai' AS is_ai
        FROM encounter_version v JOIN transaction t ON t.id = v.transaction_id JOIN app_user u ON u.id = t.user_id
        WHERE v.operation_type <> 2;'''
        line = "next_appointment"
        rest = ["subjective", "objective", "assessment", "plan"]
    """,
}


@pytest.fixture
def restore(shared, database):
    """Loads a dump, and returns its right answer."""
    if not shutil.which("psql"):
        pytest.skip("psql is not installed")

    def load(name):
        dump = gzip.decompress((shared / f"histories/{name}.sql.gz").read_bytes())
        command = ["psql", "-X", "-v", "ON_ERROR_STOP=1", database.admin_url]
        subprocess.run(command, input=dump, check=True, stdout=subprocess.DEVNULL)
        return json.loads((shared / "histories/expected.json").read_text())[name]

    return load


@pytest.mark.parametrize("name", BY_HAND)
def test_a_config_written_by_hand(restore, database, cli, tmp_path, name):
    expected = restore(name)
    keys = "".join(f'{key} = "{key}"\n' for key in ("record_id", "recorded_at", "sequence", "is_ai"))
    config = f'timezone = "Asia/Tokyo"\n[database]\nurl = "{database.url}"\n[history]\n{keys}{BY_HAND[name]}'
    (tmp_path / "config.toml").write_text(config, encoding="utf-8")
    assert backfilled(cli, *DAYS) == expected


@pytest.mark.parametrize("name", BY_HAND)
def test_the_config_that_init_proposes(restore, database, cli, name):
    expected = restore(name)
    assert cli("init", database.url, "--timezone", "Asia/Tokyo").returncode == 0
    assert backfilled(cli, *DAYS) == expected


def test_the_proposal_takes_an_is_ai_written_against_the_bare_table(restore, database, cli, tmp_path):
    expected = restore("simple_history")
    cli("init", database.url, "--timezone", "Asia/Tokyo")
    path = tmp_path / "config.toml"
    is_ai = "coalesce(clinic_historicalnote.history_user_id, 1) = 1"
    text, replaced = re.subn(r"(?m)^is_ai = .*", f'is_ai = "{is_ai}"', path.read_text(encoding="utf-8"))
    path.write_text(text, encoding="utf-8")
    assert replaced == 1
    assert backfilled(cli, *DAYS) == expected
