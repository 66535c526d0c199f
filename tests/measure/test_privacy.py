"""Ids stay out of the server's log, and free text out of everything."""

import re

import pytest

from monitor.errors import InputError
from monitor.weeks import Week
from tests.clinic import Clinic, monday_after
from tests.postgres import fresh_database

WEEK = Week.parse("2026-W40")


def test_no_record_or_clinician_id_reaches_the_servers_log(start_cluster, tmp_path, cli):
    """With enough rows to be shared between connections by ranges of id."""
    logged = {"logging_collector": "on", "log_filename": "statements.log"}
    with fresh_database(start_cluster(settings=logged)) as database:
        clinic, admin = Clinic(database, tmp_path, cli), database.admin
        clinic.week(WEEK, 55_000, 90, save={"author": "dr-secret"})
        admin.execute("UPDATE history SET record_id = record_id + 987600000")
        admin.execute(
            "UPDATE history SET rest = 'Knee.' WHERE sequence = 2 AND line = '12 October' AND record_id % 7 = 0"
        )
        admin.execute("CREATE INDEX ON history (record_id); CREATE INDEX ON history (recorded_at); ANALYZE history")
        admin.execute(f"ALTER ROLE {database.role} SET log_statement = 'all'")
        clinic.configure(clinician="author")
        assert clinic.report(WEEK)["weeks"][-1]["corrected"] == 90
        assert "987600001" in clinic.cli("records", "--week", WEEK).stdout
        init = "init", clinic.config.database.url.get_secret_value(), "--timezone", "UTC", "--config", "new.toml"
        assert clinic.cli(*init, "--line", "line", "--rest", "rest").returncode == 0
        (log,) = admin.execute("SELECT pg_read_file('log/statements.log')").fetchone()
    assert "record_id >= (" in log
    assert "count(distinct record_id)" in log
    assert not re.search(r"\b9876\d{5}\b", log)
    assert "secret" not in log


@pytest.mark.parametrize("key", ["rule", "release", "segment"])
def test_one_off_values_are_refused_however_few_come_in_a_week(clinic, measured, key):
    clinic.weeks("2026-W35", [0] * 6, records=6)
    clinic.database.admin.execute("UPDATE history SET site = 'Seen for Taro ' || record_id")
    clinic.configure(**{key: "site"})
    with pytest.raises(InputError, match=f"history.{key}: the column site") as refusal:
        measured()
    assert "Taro" not in str(refusal.value)


def test_one_off_values_stop_every_command_before_anything_is_shown_or_stored(clinic):
    clinic.week(WEEK, 157)
    clinic.database.admin.execute("UPDATE history SET rule = 'Seen for Taro ' || record_id")
    clinic.configure(rule="rule")
    as_of = ("--as-of", monday_after(WEEK))
    period = ("--from", "2026-09-28", "--to", "2026-10-04")
    for command in (["check"], ["run", *as_of], ["backfill", *period], ["records", "--all", *as_of]):
        result = clinic.cli(*command)
        assert (result.returncode, "Taro" in result.stdout + result.stderr) == (2, False), command
    assert not any(b"Taro" in path.read_bytes() for path in clinic.folder.rglob("*") if path.is_file())


def test_one_week_of_free_text_is_refused_among_sound_ones(clinic, measured):
    clinic.weeks("2026-W37", [0] * 4, records=40, rule="agreed_last")
    clinic.database.admin.execute("UPDATE history SET rule = 'Seen for Taro ' || record_id WHERE record_id <= 40")
    clinic.configure(rule="rule")
    assert measured()[str(WEEK)].figures.records == 40
    with pytest.raises(InputError, match="only once"):
        measured("2026-W37")


def test_a_small_clinics_rare_rules_pass(clinic, measured):
    """Within any one week, every record has a rule of its own."""
    clinic.weeks("2026-W37", [0] * 4, records=25)
    clinic.database.admin.execute("UPDATE history SET rule = 'rule ' || record_id % 40")
    clinic.configure(rule="rule")
    assert len(measured()[str(WEEK)].figures.rules) == 25
