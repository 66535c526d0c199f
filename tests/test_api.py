"""`from monitor import Monitor`."""

import os
import subprocess
import sys

import pandas
import pytest

from monitor import Monitor
from monitor.errors import InputError
from tests.clinic import monday_after
from tests.conftest import ROOT

FIELD = '[[fields]]\nname = "history"\ncolumn = "rest"'


@pytest.fixture
def monitor(clinic):
    clinic.configure(FIELD, rule="rule", release="release", segment="site", clinician="author")
    clinic.weeks("2026-W38", [2, 2], 20, rule="agreed", release="v1", site="=北")
    clinic.week("2026-W40", 20, 5, rule="agreed", release="v2", site="=北")
    clinic.week("2026-W40", 10, 1, rule="agreed", release="v2", site="south", save={"rest": "Fever."})
    return Monitor(clinic.path, as_of=monday_after("2026-W40"))


def test_weeks_has_a_row_for_the_line_and_for_each_field(monitor):
    line, field = monitor.weeks().query("week == '2026-W40'").to_dict("records")
    assert list(line) == ["week", "field", "records", "changed", "corrected", "low", "high", "status"]
    assert list(line.values())[:5] == ["2026-W40", "next_appointment", 30, 6, 5]
    assert list(field.values())[:4] == ["2026-W40", "history", 30, 10]
    assert pandas.isna(field["corrected"])
    assert line["low"] < 5 / 30 < line["high"]


def test_counts_add_up_to_the_weeks_and_are_what_backfill_keeps(monitor, clinic):
    counts = monitor.counts()
    summed = counts.groupby(["week", "field"])[["records", "changed"]].sum()
    assert summed.equals(monitor.weeks().set_index(["week", "field"])[["records", "changed"]].sort_index())
    assert [path.name for path in clinic.folder.iterdir()] == ["config.toml"]
    monitor.backfill("2026-09-14", "2026-10-04")
    path = clinic.folder / "out" / "counts.csv"
    assert path.read_bytes().startswith(b"\xef\xbb\xbfweek,field,segment,release,rule,records,changed,corrected")
    kept = pandas.read_csv(path, dtype={"corrected": "Int64"})
    assert kept.drop(columns="segment").equals(counts.drop(columns="segment"))
    assert set(kept["segment"]) == {"'=北", "south"}


def test_weeks_shows_what_a_resend_has_stored(monitor, clinic):
    monitor.run()
    assert list(monitor.weeks()["records"])[-1] == 30
    clinic.week("2026-W40", 7, rule="agreed", release="v2", site="south")
    monitor.run(resend="2026-W40")
    assert list(monitor.weeks()["records"])[-1] == 37


def test_alerts_keep_their_columns_when_there_are_none(monitor):
    alerts = monitor.alerts()
    assert (len(alerts), list(alerts)[:4]) == (0, ["kind", "week", "since", "field"])


def test_records_are_those_behind_the_figure(monitor):
    assert len(monitor.records("2026-W40")) == 5
    assert len(monitor.records("2026-W40", listed="changed")) == 6
    assert set(monitor.records("2026-W40", field="history")["segment"]) == {"south"}
    assert len(monitor.records(first="2026-09-14", last="2026-10-04", release="v1")) == 4
    assert monitor.clinicians("2026-W40")[["clinician", "records", "corrected"]].values.tolist() == [["dr", 30, 5]]


def test_the_command_lists_the_same_records(monitor, clinic):
    asked = ("records", "--from", "2026-09-21", "--to", "2026-10-04", "--segment", "=北")
    listed = clinic.json(*asked, "--as-of", monday_after("2026-W40"))
    assert listed["totals"] == {"records": 40, "corrected": 7, "line_changed": 7}
    frame = monitor.records(first="2026-09-21", last="2026-10-04", segment="=北")
    assert [row["id"] for row in listed["records"]] == list(frame["id"])
    assert "5 of 30" in clinic.cli("records", "--week", "2026-W40", "--by-clinician").stdout


def test_compare_gives_what_the_command_prints(monitor, clinic):
    printed = clinic.json("compare", "v1", "v2", "--as-of", monday_after("2026-W40"))
    assert monitor.compare("v1", "v2")["verdict"] == printed["verdict"]


def test_mistakes_are_exceptions(monitor, tmp_path):
    with pytest.raises(InputError, match="no config file"):
        Monitor(tmp_path / "missing.toml")
    with pytest.raises(InputError, match="next_appointment, history"):
        monitor.records(field="histroy")
    with pytest.raises(InputError, match="corrected, changed, all"):
        monitor.records(listed="every")
    with pytest.raises(InputError, match="ISO week"):
        monitor.records(pandas.Timestamp("2026-09-28"))


def test_days_may_be_timestamps_and_an_empty_table_keeps_its_types(monitor):
    assert len(monitor.records(first=pandas.Timestamp("2026-09-28"), last=pandas.Timestamp("2026-10-04 12:00"))) == 5
    nothing = monitor.records("2026-W01")
    assert list(nothing[nothing["corrected"]]) == list(nothing)


def test_a_field_cannot_be_a_column_that_tells_versions_apart(clinic):
    clinic.configure('[[fields]]\nname = "when"\ncolumn = "recorded_at"')
    with pytest.raises(InputError, match=r"already belongs to history\.recorded_at"):
        Monitor(clinic.path)


def test_importing_the_package_loads_none_of_the_job():
    code = "import sys, monitor, monitor.dates; print(*sys.modules)"
    loaded = subprocess.check_output(
        [sys.executable, "-c", code], env={**os.environ, "PYTHONPATH": str(ROOT)}, text=True
    )
    assert not {"pandas", "psycopg", "monitor.api", "monitor.dates.speech"} & set(loaded.split())


def test_a_backfill_loads_nothing_that_only_other_commands_use():
    code = "import sys, monitor.cli, monitor.api; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True)
    assert not {"pandas", "PIL", "smtplib", "cronsim", "monitor.checkup", "monitor.comparing"} & set(loaded.split())
