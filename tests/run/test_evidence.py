"""More evidence restates a week, and less never does."""

from datetime import UTC, datetime, timedelta

import pytest

from monitor.weeks import Week
from tests.clinic import monday_after
from tests.run.team import FIRST, QUIET


def hold_back(team, condition):
    """Returns a function that lets those rows arrive."""
    team.sql(f"CREATE TEMPORARY TABLE held AS SELECT * FROM history WHERE {condition}")
    team.sql(f"DELETE FROM history WHERE {condition}")
    return lambda: team.sql("INSERT INTO history SELECT * FROM held; DROP TABLE held")


def figures(document):
    return [(week["corrected"], week["records"]) for week in document["weeks"]]


def test_a_feed_that_stops_on_a_thursday_settles_nothing_and_heals(team):
    last = team.history([6] * 16)
    stopped = last - 3
    restore = hold_back(team, f"recorded_at >= '{stopped.monday + timedelta(days=3)}'")
    *_, before, half = team.run(stopped, "--json").json["weeks"]
    assert (half["records"], half["settled"], half["status"]) == (36, False, "incomplete")
    assert (before["settled"], before["feed_stopped"]) == (False, True)
    assert "feed stopped" in team.mail.received[0].text
    assert "feed stopped" in team.monitor("check", "--as-of", monday_after(stopped)).stdout
    for week in (stopped + 1, stopped + 2):
        team.run(week, code=None)
    restore()
    assert figures(team.run(last, "--json").json) == [(6, 60)] * 16
    assert {kind for kind, _ in team.alerts} <= {"scorer"}


def test_a_usual_weekend_is_no_stop(team):
    week = team.history([6] * 12)
    assert [each["feed_stopped"] for each in team.run(week, "--json", hours=23).json["weeks"]] == [False] * 12


def test_saves_that_arrive_after_their_week_has_settled_restate_it(team):
    last = team.history([6] * 8)
    restore = hold_back(team, "sequence = 2 AND record_id IN (121, 122)")
    assert figures(team.run(last - 1, "--json").json)[2] == (4, 60)
    restore()
    assert figures(team.run(last, "--json").json)[2] == (6, 60)
    assert "4 of 60" in team.mail.received[-1].text
    team.sql("DELETE FROM history WHERE record_id <= 240")
    assert team.counts(last)[2] == (6, 60)


@pytest.mark.parametrize("command", ["run", "backfill"])
def test_a_clean_up_of_old_saves_lowers_no_week(team, command):
    last = team.history([6] * 12)
    team.run(last - 1)
    team.sql("DELETE FROM history WHERE sequence = 2 AND record_id % 60 BETWEEN 1 AND 4 AND record_id <= 660")
    result = team.run(last, "--json") if command == "run" else team.backfill(FIRST, last)
    assert (figures(result.json), team.alerts) == ([(6, 60)] * 12, [])
    assert figures(team.backfill(FIRST, last, "--replace").json)[0] == (2, 60)


def test_a_provisional_week_that_loses_a_record_goes_on_gaining_saves(team):
    week = team.history([QUIET] * 2)
    team.run(week - 1)
    team.sql("DELETE FROM history WHERE record_id IN (59, 60)")
    late = {"sequence": 3, "recorded_at": week.start(UTC) + timedelta(hours=9), "author": "dr", "rest": "Cough."}
    team.clinic.add([late | {"record_id": 10, "line": "26 October"}])
    first = team.run(week, "--json").json["weeks"][0]
    assert (first["corrected"], first["records"], first["settled"]) == (QUIET + 1, 58, True)


def test_a_week_that_is_thinned_while_provisional_settles_at_its_stored_figure(team):
    last = team.history([6] * 3)
    team.run(last - 2)
    team.sql("DELETE FROM history WHERE sequence = 2 AND record_id <= 30")
    for week in (last - 1, last):
        first = team.run(week, "--json").json["weeks"][0]
        assert (first["corrected"], first["pruned"], first["settled"]) == (6, True, True)


@pytest.mark.parametrize(("discarded", "saves_of"), [("% 20 = 0", "% 1 = 1"), ("% 3 = 0", "% 3 = 0")])
def test_a_clinic_that_deletes_discarded_drafts_is_not_flagged(team, discarded, saves_of):
    week = team.history([2] * 3)
    team.sql(f"DELETE FROM history WHERE sequence = 2 AND record_id {saves_of}")
    team.run(week - 1)
    team.sql(f"DELETE FROM history WHERE record_id {discarded} AND record_id BETWEEN 61 AND 120")
    weeks = team.run(week, "--json").json["weeks"]
    assert (weeks[1]["records"], weeks[1]["settled"]) == (60 - 60 // int(discarded.split()[1]), True)
    assert not any(each["pruned"] or each["lost_and_gained"] for each in weeks)


@pytest.mark.parametrize("change", [{}, {"segment": "site"}], ids=str)
def test_a_clean_up_of_the_ai_s_later_versions_raises_no_week(team, change):
    week = team.history([10, QUIET, QUIET])
    again = "SELECT record_id, 0, recorded_at - interval '1 minute', 'ai', line, rest FROM history"
    team.sql(f"INSERT INTO history {again} WHERE sequence = 2 AND record_id <= 7")
    team.sql("UPDATE history SET sequence = 1 WHERE sequence = 0")
    team.run(week - 1)
    team.sql("DELETE FROM history WHERE author = 'ai' AND line = '19 October'")
    team.configure(**change)
    assert figures(team.run(week, "--json").json) == [(QUIET, 60)] * 3
    assert figures(team.backfill(FIRST, week).json) == [(QUIET, 60)] * 3


@pytest.mark.parametrize("text", ["", "[erased]"])
def test_text_that_a_retention_job_erases_lowers_no_week(team, text):
    week = team.history([6] * 4)
    team.run(week)
    team.sql("UPDATE history SET line = %s, rest = %s WHERE record_id <= 120", text, text)
    assert figures(team.backfill(FIRST, week).json) == [(6, 60)] * 4


def test_rows_that_go_and_come_back_leave_no_flag(team):
    week = team.history([6] * 4)
    team.run(week - 1)
    restore = hold_back(team, "record_id <= 30")
    team.run(week - 1, hours=9)
    restore()
    assert not any(each["pruned"] or each["lost_and_gained"] for each in team.run(week, "--json").json["weeks"])


def test_a_week_that_both_lost_and_gained_rows_is_flagged(team):
    last = team.history([6] * 6)
    team.run(last - 1)
    team.sql("DELETE FROM history WHERE record_id <= 30")
    team.clinic.week(FIRST, 1, after=timedelta(days=5))
    weeks = team.run(last, "--json").json["weeks"]
    assert [each["lost_and_gained"] for each in weeks] == [True] + [False] * 5
    assert weeks[0]["records"] == 60


def test_a_wrong_machine_clock_is_refused_and_nothing_is_stored(team, monkeypatch):
    team.history([QUIET] * 2, Week.at(datetime.now(UTC), UTC) - 2)
    monkeypatch.setattr("monitor.source.connection.database_time", lambda _: datetime.now(UTC) - timedelta(weeks=3))
    assert "clock" in team.monitor("run", code=2).stderr
    assert [team.rows(f"SELECT * FROM {table}") for table in ("measurements", "reports", "outbox")] == [[]] * 3
    team.monitor("run", "--as-of", datetime.now(UTC).isoformat())


def test_an_emptied_ledger_is_refused_and_a_missing_one_starts_afresh(team):
    week = team.history([QUIET] * 3)
    team.ledger.touch()
    team.run(week - 2)
    team.run(week - 1)
    team.ledger.write_bytes(b"")
    assert "Restore it" in team.run(week, code=2).stderr
    team.ledger.unlink()
    team.run(week)
    assert ["afresh" in mail.text for mail in team.mail.received] == [True, False, True]


def test_an_emptied_ledger_is_refused_beside_the_reports_of_the_earlier_release(team):
    week = team.history([QUIET])
    team.ledger.touch()
    (team.clinic.folder / "out").mkdir()
    (team.clinic.folder / "out" / f"{week - 1}.html").touch()
    assert "Restore it" in team.run(week, code=2).stderr


def test_an_alert_that_reached_nobody_goes_with_the_next_email(team, risen):
    team.history([15, 15], risen + 1)
    team.mail.refused = {"team@example.org"}
    (message,) = (alert["message"] for alert in team.run(risen, "--json", code=6).json["alerts"])
    team.configure(email={"to": ["right@example.org"]})
    for week in (risen + 1, risen + 2):
        team.run(week)
    assert [message in mail.text for mail in team.mail.received] == [True, False]
    assert team.alerts == [("rate_up", risen)]


def test_report_says_what_the_email_said_after_missed_runs(team, risen):
    week = team.history([15, 15], risen + 1)
    page = team.clinic.folder / team.run(week, "--json").json["report"]
    sent = page.read_text()
    team.monitor("report", "--as-of", monday_after(week))
    assert page.read_text() == sent


def test_a_second_config_is_refused_the_ledger_and_gets_a_folder_of_its_own(team):
    week = team.history([QUIET])
    page = team.clinic.folder / team.run(week, "--json").json["report"]
    first = page.read_text()
    team.clinic.path = team.clinic.folder / "dosage.toml"
    team.configure(name="dosage", line="rest", rest=["line"])
    assert "belongs to another config" in team.run(week, code=2).stderr
    team.configure(name="dosage", line="rest", rest=["line"], top={"state": "second.db"})
    assert team.run(week, "--json").json["report"].endswith(f"out/dosage/{week}.html")
    assert (len(team.subjects), page.read_text()) == (2, first)


def test_a_second_config_shares_the_ledger_only_if_all_its_readers_get_their_email(team):
    week = team.history([QUIET])
    team.run(week)
    team.clinic.path = team.clinic.folder / "ja.toml"
    team.configure(top={"language": "ja"})
    team.run(week, code=2)
    team.configure(top={"language": "ja"}, email={"to": ["ja@example.org"]})
    team.run(week)
    assert team.recipients == ["team@example.org", "ja@example.org"]


def test_a_config_for_another_database_cannot_even_read_the_ledger(team, server, monkeypatch):
    week = team.history([QUIET])
    team.run(week)
    team.clinic.path = team.clinic.folder / "other.toml"
    team.configure()
    assert team.counts(week) == [(QUIET, 60)]
    monkeypatch.setenv("MONITOR_DATABASE_URL", server.url("other", "reader"))
    assert "belongs to another config" in team.monitor("report", "--week", week, code=2).stderr


def test_a_config_that_a_deployment_links_anew_keeps_its_ledger(team):
    week, link = team.history([QUIET] * 2), team.clinic.path
    for release, keys in enumerate([{}, {"segment": "site"}]):
        link.unlink()
        link.symlink_to(f"release-{release}.toml")
        team.configure(**keys)
        assert team.run(week - 1 + release, "--json").json["report"].endswith(f"out/{week - 1 + release}.html")


def test_a_config_that_is_renamed_keeps_its_ledger_and_folder(team):
    week = team.history([QUIET] * 2)
    team.run(week - 1)
    team.clinic.path = team.clinic.path.rename(team.clinic.folder / "clinic.toml")
    assert team.run(week, "--json").json["report"].endswith(f"out/{week}.html")
