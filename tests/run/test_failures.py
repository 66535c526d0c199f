"""When the run itself fails."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from monitor.weekly import pipeline
from tests.postgres import wait_until
from tests.run.team import QUIET, RISEN

OPERATORS = {"operators": ["ops@example.org"], "to": ["team@example.org", "Ops <ops@example.org>"]}
FAULTS = {
    "role refused": (3, "GRANT INSERT ON history TO {role}", "REVOKE INSERT ON history FROM {role}", "INSERT"),
    "database refuses": (4, "ALTER ROLE {role} NOLOGIN", "ALTER ROLE {role} LOGIN", "database"),
    "column gone": (2, "ALTER TABLE history RENAME line TO x", "ALTER TABLE history RENAME x TO line", "history.line"),
}


@pytest.mark.parametrize(("code", "harm", "repair", "cause"), FAULTS.values(), ids=FAULTS)
def test_operators_get_the_cause_once_for_each_report_missed(team, risen, code, harm, repair, cause):
    team.configure(email=OPERATORS)
    team.history([RISEN], risen + 1)
    team.sql(harm.format(role=team.clinic.database.role))
    for week in (risen - 1, risen, risen, risen + 1, risen + 1):
        team.run(week, code=code)
    assert team.recipients == ["ops@example.org", "team@example.org"] * 2
    for_operators, for_readers = (mail.text.strip() for mail in team.mail.received[:2])
    assert cause in for_operators
    assert cause not in for_readers
    assert "\n" not in for_readers
    assert team.heartbeats == 0

    team.sql(repair.format(role=team.clinic.database.role))
    team.run(risen + 1, hours=11)
    assert len(team.subjects) == 6
    assert team.alerts == [("rate_up", risen)]


def test_without_operators_every_reader_gets_the_cause(team):
    team.configure(table="gone")
    cause = team.run(team.history([QUIET]), code=2).stderr.splitlines()[0].removeprefix("Error: ")
    (mail,) = team.mail.received
    assert cause in mail.text


def test_a_notice_that_could_not_be_sent_is_dropped_once_the_report_exists(team):
    week = team.history([QUIET])
    team.configure(table="gone")
    team.mail.stop()
    assert "mail server" in team.run(week, code=2).stderr
    team.mail.start()
    team.configure()
    team.run(week, hours=11)
    assert ["3 of 60" in subject for subject in team.subjects] == [True]


def test_a_stored_report_goes_out_though_the_database_is_now_down(team):
    week = team.history([QUIET])
    team.mail.stop()
    team.run(week, code=6)
    team.mail.start()
    team.sql(f"ALTER ROLE {team.clinic.database.role} NOLOGIN")
    team.run(week, hours=11, code=4)
    assert ["3 of 60" in subject for subject in team.subjects] == [True]


def test_an_unforeseen_fault_is_told_by_its_type_alone(team, monkeypatch):
    monkeypatch.setattr(pipeline, "report_without_news", lambda *_, **__: {}["Cough."])
    team.run(team.history([QUIET]), code=70)
    (mail,) = team.mail.received
    assert "KeyError" in mail.text
    assert "Cough" not in mail.text


def test_a_dry_run_that_fails_tells_nobody(team):
    team.configure(table="gone")
    team.run(team.history([QUIET]), "--dry-run", code=2)
    assert (team.subjects, team.ledger.exists()) == ([], False)


def test_a_connection_dropped_in_the_middle_of_a_read_loses_nothing(team, risen):
    admin = team.clinic.database.admin
    team.sql("""CREATE VIEW slow AS SELECT * FROM history
                WHERE CASE WHEN record_id = 750 THEN pg_advisory_xact_lock_shared(1) IS NOT NULL ELSE true END""")
    team.configure(table="slow")
    team.sql("SELECT pg_advisory_lock(1)")
    drop = """SELECT pg_terminate_backend(pid) FROM pg_stat_activity
              WHERE datname = current_database() AND wait_event = 'advisory'"""
    with ThreadPoolExecutor() as thread:
        thread.submit(wait_until, lambda: admin.execute(drop).fetchall())
        assert "connection" in team.run(risen, code=4).stderr
    team.sql("SELECT pg_advisory_unlock(1)")
    assert team.run(risen, "--json", hours=11).json["weeks"][-1]["records"] == 60
    assert [subject.partition(":")[0] for subject in team.subjects] == ["No report", "Higher"]
    assert team.alerts == [("rate_up", risen)]
