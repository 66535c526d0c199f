"""`records`, `fields` and `compare`."""

from datetime import timedelta

import pytest

from tests.clinic import WHOLE_NOTES, monday_after

WEEK = "2026-W40"


def sides(comparison):
    return [(side["name"], side["corrected"], side["records"]) for side in comparison["releases"]]


def test_records_lists_what_the_report_counts_and_writes_no_file(clinic):
    clinic.week(WEEK, 12, 3, rule="agreed_last")
    clinic.configure(rule="rule")
    lines = clinic.cli("records", "--week", WEEK).stdout.splitlines()
    assert lines[1].split() == ["1", "2026-09-28T10:00:00+00:00", "agreed_last", "moved_weeks"]
    assert len(lines) == 1 + 3
    every = clinic.json("records", "--week", WEEK, "--all")
    assert (len(every["records"]), sum(record["corrected"] for record in every["records"])) == (12, 3)
    assert [path.name for path in clinic.folder.iterdir()] == ["config.toml"]
    assert every["totals"].items() <= clinic.report(WEEK)["weeks"][-1].items()


def test_fields_ranks_listed_sections_and_names_no_other(clinic):
    draft = "## Taro Yamada\nCough.\n\n## Plan\nRest.\n\nNext appointment: 12 October"
    clinic.week(WEEK, 18, draft={"note": draft}, save={"note": draft.replace("Rest.", "Fluids.")})
    clinic.week(WEEK, 2, draft={"note": draft}, save={"note": draft.replace("Cough.", "Dry cough.")})
    clinic.configure(**WHOLE_NOTES, sections=["Plan"])
    fields = clinic.json("fields", "--week", WEEK)["fields"]
    assert [(field["name"], field["rewritten"], field["records"]) for field in fields] == [
        ("Plan", 18, 20),
        ("rest of the note", 2, 20),
        ("next-appointment line", 0, 20),
    ]
    html = clinic.report(WEEK)["html"]
    assert "18 of 20" in html
    assert "Yamada" not in html
    assert "Taro Yamada" in clinic.cli("fields", "--week", WEEK, "--discover").stdout


def test_fields_shows_a_trend(clinic):
    clinic.weeks("2026-W33", [2] * 4, records=40)
    clinic.weeks("2026-W37", [2] * 4, records=20)
    clinic.weeks("2026-W37", [0] * 4, records=20, save={"rest": "Dry cough."})
    fields = clinic.json("fields", "--week", WEEK)["fields"]
    assert [(field["name"], field["trend"]) for field in fields] == [
        ("rest", "rising"),
        ("next-appointment line", "level"),
    ]


def test_fields_shows_a_spike_that_is_over(clinic):
    clinic.weeks("2026-W33", [2] * 8, records=40)
    clinic.weeks("2026-W33", [0] * 8, records=4, save={"rest": "Dry cough."})
    clinic.weeks("2026-W36", [0] * 2, records=30, save={"rest": "Dry cough."})
    assert clinic.json("fields", "--week", WEEK)["fields"][0]["trend"] == "spike"
    shown = clinic.cli("fields", "--week", WEEK).stdout
    assert ("spiked" in shown, "68 of 148" in shown, "otherwise 24 of 264" in shown) == (True, True, True)


def test_the_report_gives_the_share_of_corrections_after_the_horizon(clinic):
    clinic.weeks("2026-W33", [3] * 8, records=30)
    clinic.week("2026-W34", 3, 3, after=timedelta(days=9))
    assert "20.0% (3 of 15) of the corrections" in clinic.report(WEEK)["html"]


def test_two_releases_that_the_data_cannot_tell_apart(clinic):
    clinic.week("2026-W39", 77, 9, release="v1")
    clinic.week(WEEK, 40, 5, release="v2")
    clinic.configure(release="release")
    as_of = ("--as-of", monday_after("2026-W41"))
    comparison = clinic.json("compare", "v1", "v2", *as_of)
    assert sides(comparison) == [("v1", 9, 77), ("v2", 5, 40)]
    assert comparison["difference"] == pytest.approx(5 / 40 - 9 / 77)
    assert comparison["interval"][0] < 0 < comparison["interval"][1]
    said = clinic.cli("compare", "v1", "v2", *as_of).stdout
    assert all(phrase in said for phrase in ("No clear change", "more records", "not an experiment"))


def test_a_new_release_does_not_look_better_for_being_new(clinic):
    for week, release in (("2026-W38", "v1"), ("2026-W39", "v1"), (WEEK, "v2")):
        clinic.week(week, 100, 5, release=release)
        clinic.week(week, 100, 30, release=release, after=timedelta(days=6, hours=23))
    clinic.configure(release="release")
    comparison = clinic.json("compare", "v1", "v2", "--as-of", monday_after(WEEK))
    assert (sides(comparison), comparison["early"]) == ([("v1", 10, 400), ("v2", 5, 200)], True)
    assert "Early result" in clinic.report(WEEK)["html"]


def test_date_ranges_are_exact_to_the_day_and_leave_out_broken_weeks(clinic):
    clinic.weeks("2026-W38", [5, 49, 10], records=50)
    clinic.configure("[baseline]\ncorrected = 15\nrecords = 157\n", since="2026-09-14")
    ranges = ("2026-09-14..2026-09-29", "2026-09-30..2026-10-04")
    comparison = clinic.json("compare", *ranges, "--as-of", monday_after("2026-W41"))
    assert sides(comparison) == [(ranges[0], 5 + 4, 50 + 20), (ranges[1], 6, 30)]
    assert comparison["left_out"] == ["2026-W39"]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("compare", "v1", "v9"), "The latest releases are: v1"),
        (("compare", "2026-09-01..2026-09-30", "2026-09-30..2026-10-04"), "overlap"),
        (("compare", "2026-09-30..2026-09-01", "v1"), "reversed"),
        (("backfill", "--from", "2026-10-04", "--to", "2026-09-01"), "reversed"),
        (("backfill", "--from", "01/02/2026", "--to", "2026-09-01"), "year first"),
        (("report", "--week", "2025-W53"), "no ISO week 53"),
        (("report", "--week", "2189-W01"), "has not finished"),
        (("report", "--as-of", "yesterday"), "not a timestamp"),
    ],
)
def test_bad_arguments_name_the_cause(clinic, arguments, said):
    clinic.week(WEEK, 10, release="v1")
    clinic.configure(release="release")
    result = clinic.cli(*arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert said in result.stderr
    assert "Fix:" in result.stderr


def test_two_weeks_can_be_compared_by_name(clinic):
    clinic.weeks("2026-W39", [2, 5], records=20)
    comparison = clinic.json("compare", "2026-W39", WEEK, "--as-of", monday_after("2026-W41"))
    assert sides(comparison) == [("2026-09-21..2026-09-27", 2, 20), ("2026-09-28..2026-10-04", 5, 20)]


def test_one_week_has_no_trend(clinic):
    clinic.week(WEEK, 20, 2)
    said = clinic.cli("fields", "--week", WEEK).stdout
    assert "2 of 20" in said
    assert "0 of 0" not in said


def test_no_more_records_are_asked_for_when_there_are_enough(clinic):
    clinic.week("2026-W39", 6000, 60, release="v1")
    clinic.week(WEEK, 6000, 61, release="v2")
    clinic.configure(release="release")
    assert "enough to have shown" in clinic.cli("compare", "v1", "v2", "--as-of", monday_after("2026-W41")).stdout


def test_events_name_the_releases_where_no_column_does(clinic):
    clinic.weeks("2026-W37", [1, 2, 3, 4], records=20)
    event = '[[events]]\nweek = "{}"\nkind = "release"\nnote = "{}"\n'
    clinic.configure(event.format("2026-W38", "spring") + event.format("2026-W40", "summer"))
    comparison = clinic.json("compare", "spring", "summer", "--as-of", monday_after("2026-W41"))
    assert sides(comparison) == [("spring", 5, 40), ("summer", 4, 20)]
    assert "summer against spring" in clinic.report(WEEK)["html"]
