"""An upgrade or a changed config, when the history has lost the baseline's weeks."""

import shutil

import pytest

from tests.clinic import monday_after
from tests.ledger.fixtures import KEYS, LABELS, fixture
from tests.run.team import FIRST, QUIET, RISEN

MEDICATIONS = '[[fields]]\nname = "medications"\ncolumn = "rest"'


def prune(team, before):
    team.sql("DELETE FROM history WHERE recorded_at < %s", before.monday)


@pytest.mark.parametrize(
    "change",
    [{"segment": None}, {"segment": "release"}, {"rule": None, "release": None}, {"more": MEDICATIONS}],
    ids=str,
)
def test_a_changed_breakdown_or_a_new_field_keeps_the_baseline(team, change):
    team.configure(**KEYS)
    week = team.history([QUIET] * 12 + [RISEN], **LABELS)
    team.run(week - 1)
    prune(team, before=week)
    team.configure(**KEYS | change)
    weeks = team.run(week, "--json").json["weeks"]
    assert [each["corrected"] for each in weeks] == [QUIET] * 12 + [RISEN]
    assert team.alerts == [("rate_up", week)]


@pytest.mark.parametrize(("change", "status"), [({"horizon_days": 5}, "higher"), ({"rest": ["note"]}, "learning")])
def test_other_settings_keep_the_baseline_only_if_the_weeks_measured_both_ways_agree(team, change, status):
    week = team.history([QUIET] * 12 + [RISEN])
    team.run(week - 1)
    prune(team, before=week - 3)
    team.configure(**change)
    assert team.run(week, "--json", code=None).json["weeks"][-1]["status"] in (status, "broken")
    assert (("rate_up", week) in team.alerts) == (status == "higher")


@pytest.mark.parametrize("run_between", [False, True])
@pytest.mark.parametrize(
    ("change", "first"), [({"horizon_days": 5}, QUIET), ({"is_system": "record_id % 60 = 1"}, None)]
)
def test_weeks_that_a_clean_up_thinned_never_become_the_baseline_of_other_settings(team, change, first, run_between):
    week = team.history([QUIET] * 16)
    team.run(week - 2)
    team.sql("DELETE FROM history WHERE line = '19 October' AND record_id <= 660")
    if run_between:
        team.run(week - 2, hours=9)
    team.configure(**change)
    for each in (week - 1, week):
        weeks = team.run(each, "--json").json["weeks"]
        assert [(each["corrected"], each["older_definition"]) for each in weeks[:11]] == [(QUIET, not first)] * 11
    assert team.alerts == []


def test_settings_that_leave_out_old_saves_on_purpose_are_followed(team):
    week = team.history([QUIET] * 6)
    team.run(week - 1)
    team.configure(where="NOT (line = '19 October' AND record_id <= 120)")
    assert [each["corrected"] for each in team.run(week, "--json").json["weeks"]] == [0, 0] + [QUIET] * 4


def test_an_upgrade_keeps_the_weeks_whichever_have_lost_or_gained_rows(team):
    shutil.copy(fixture(1), team.ledger)
    team.configure(**KEYS | {"rule": "site", "release": None, "segment": None})
    team.history([QUIET] * 12 + [RISEN], **LABELS)
    team.sql("DELETE FROM history WHERE line = '19 October' AND record_id BETWEEN 61 AND 540")
    team.clinic.week(FIRST + 10, 40, 8, **LABELS)
    weeks = team.run(FIRST + 12, "--json", hours=30).json["weeks"]
    assert [each["corrected"] for each in weeks] == [QUIET] * 10 + [QUIET + 8, QUIET, RISEN]
    assert not any(each["older_definition"] for each in weeks)


@pytest.mark.parametrize("change", [{}, {"segment": None}, {"more": MEDICATIONS}], ids=str)
def test_format_1_with_a_pruned_history_keeps_every_week_and_repeats_nothing(team, change):
    shutil.copy(fixture(1), team.ledger)
    team.configure(**KEYS | change)
    week = team.history([2 * RISEN + 5], FIRST + 13, **LABELS)
    weeks = team.run(week, "--json").json["weeks"]
    assert [each["corrected"] for each in weeks] == [QUIET] * 12 + [RISEN, 2 * RISEN + 5]
    assert not any(each["older_definition"] for each in weeks)
    assert (weeks[-1]["status"], ("rate_up", FIRST + 12) in team.alerts) == ("higher", False)
    assert [each["settled"] for each in weeks] == [True] * 13 + [False]
    assert "counted again" not in team.mail.received[-1].text
    assert team.rows("PRAGMA user_version") == [(2,)]
    team.ledger = team.ledger.with_name("monitor.db.format-1")
    assert team.rows("PRAGMA user_version") == [(1,)]
    assert team.rows("SELECT count(DISTINCT week) FROM measurements") == [(13,)]


@pytest.mark.parametrize("backfill_first", [False, True])
def test_the_first_email_after_an_upgrade_lists_the_weeks_whose_figure_changed(team, backfill_first):
    shutil.copy(fixture(1), team.ledger)
    team.configure(**KEYS)
    week = team.history([QUIET, QUIET + 1] + [QUIET] * 10 + [RISEN] * 3, **LABELS)
    if backfill_first:
        team.backfill(FIRST, week - 2, "--as-of", monday_after(week - 1, hours=7))
    for each in (week - 1, week):
        team.run(each)
    first, second = (mail.text for mail in team.mail.received)
    assert "counted again" in first
    assert "1 week changed:\n15 to 21 Jan: 4 of 60 corrected (it was 3 of 60)\n" in first.replace("\r", "")
    assert "it was 3 of 60" not in second


def test_a_reader_that_counts_otherwise_leaves_the_old_weeks_out_of_the_baseline(team):
    shutil.copy(fixture(1), team.ledger)
    team.configure(**KEYS)
    week = team.history([10, 10, 10, 10], FIRST + 9, **LABELS)
    weeks = team.run(week + 1, "--json", code=None).json["weeks"]
    assert [each["older_definition"] for each in weeks[:13]] == [True] * 9 + [False] * 4
    assert "3 weeks changed" in team.mail.received[-1].text


def test_kinds_come_back_when_the_line_loses_its_name(team):
    team.configure(name="dosage")
    week = team.history([QUIET] * 3)
    team.run(week)
    team.configure()
    weeks = team.monitor("report", "--week", week, "--json").json["weeks"]
    assert [each["kinds"] for each in weeks] == [{"moved_weeks": QUIET}] * 3


def test_a_new_field_is_news_for_a_rise_that_lasts_and_not_for_one_that_ended_long_ago(team):
    week = team.history([QUIET] * 28)
    for place, changed in enumerate([3] * 12 + [20] * 3 + [3] * 8 + [20] * 5):
        some = f"record_id - {60 * place + 30} BETWEEN 1 AND {changed}"
        team.sql(f"UPDATE history SET rest = 'Aspirin.' WHERE sequence = 2 AND {some}")
    for each in (FIRST + 5, week - 1):
        team.run(each)
    team.configure(MEDICATIONS)
    kinds = [alert["kind"] for alert in team.run(week, "--json").json["alerts"]]
    assert (kinds, team.alerts) == (["rate_up", "rate_back", "rate_up"], [("rate_up", FIRST + 23)])
