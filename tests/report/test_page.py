"""What the report says, and the files that hold it."""

import csv
import os
import re
import shutil
import subprocess
from pathlib import Path
from string import Formatter

import lxml.html
import pytest

from monitor.judge.scorer import CHECKS
from monitor.render.words import percent, wording
from tests.clinic import monday_after

WEEK = "2026-W40"
NASTY = '=cmd|<script>alert("x")</script>'


def text_of(report):
    return " ".join(lxml.html.fromstring(report["html"]).text_content().split())


def test_the_figure_stands_with_its_denominator_interval_baseline_and_proof(clinic):
    clinic.week("2026-W39", 160, 17)
    clinic.week(WEEK, 157, 15)
    clinic.configure("[baseline]\ncorrected = 96\nrecords = 2000\n")
    report = clinic.report(WEEK)
    for phrase in (
        "9.6% corrected (15 of 157), 28 Sep to 4 Oct",
        "15 of 157 records had only the next-appointment line corrected",
        "95% interval 5.9% to 15.2%",
        "provisional until 12 October",
        "4.8% (96 of 2,000)",
        "21 to 27 Sep is now final: 17 of 160",
        "Write refused (42501)",
        "A person saved 100.0% (157 of 157)",
        "name that column as history.rule",
    ):
        assert phrase in text_of(report)
    assert "accura" not in report["html"]
    week = report["weeks"][-1]
    assert (week["rate"], week["settled"]) == (15 / 157, False)
    assert week["interval"] == pytest.approx([0.058755, 0.151648], abs=1e-6)
    assert not (clinic.folder / "monitor.db").exists()


def test_the_page_loads_nothing_and_names_stay_text(clinic):
    clinic.week("2026-W39", 20, 2, rule="a", release="v1", site="north")
    clinic.week(WEEK, 20, 2, rule=NASTY, release=NASTY, site=NASTY)
    clinic.configure(rule="rule", release="release", segment="site")
    path = Path(clinic.json("backfill", "--from", "2026-09-21", "--to", "2026-10-04")["report"])
    page = lxml.html.parse(path).getroot()
    assert NASTY in page.text_content()
    assert not page.xpath("//script | //link | //iframe")
    assert [link.partition(";")[0] for _, _, link, _ in page.iterlinks()] == ["data:image/png"]
    with path.with_suffix(".csv").open(encoding="utf-8", newline="") as file:
        headings, *rows = csv.reader(file)
    assert not [cell for row in (headings, *rows) for cell in row if cell.startswith(("=", "+", "-", "@", "\t", "\r"))]
    last = dict(zip(headings, rows[-1], strict=True))
    assert (last["week"], last["corrected"], last["records"], last[f"rule: {NASTY}"]) == (WEEK, "2", "20", "20")


def test_assumptions_are_stated(clinic):
    clinic.week(WEEK, 20, 2)
    clinic.configure(is_ai=None, first_version_is_ai=True, rest=[])
    text = text_of(clinic.report(WEEK))
    assert all(phrase in text for phrase in ("first_version_is_ai", "rest = []", "check could not run"))


def test_small_sites_are_merged_when_shown(clinic):
    for site, records in (("Large", 20), ("Tiny", 4), ("Wee", 2)):
        clinic.week(WEEK, records, 1, site=site)
    clinic.configure(segment="site")
    report = clinic.report(WEEK)
    assert report["weeks"][-1]["segments"] == {
        "Large": {"corrected": 1, "records": 20},
        "other": {"corrected": 2, "records": 6},
    }
    assert "Tiny" not in report["html"]
    assert "2 of 6" in report["html"]


def test_another_line_can_be_watched_and_the_date_parts_drop_out(clinic):
    clinic.week(WEEK, 20, 2)
    clinic.configure(name="dosage")
    text = text_of(clinic.report(WEEK))
    assert "2 of 20 records had only the dosage corrected" in text
    assert not re.search("appointment|date|Kinds", text)


@pytest.mark.parametrize(("share", "written"), [(0, "0.0%"), (1, "100.0%"), (1 / 20_000, "0.01%"), (0.9999, "99.99%")])
def test_a_rate_is_never_rounded_to_none_or_all(share, written):
    assert percent(share) == written


def sentences(table, prefix=""):
    for key, value in table.items():
        if isinstance(value, dict):
            yield from sentences(value, f"{prefix}{key}.")
        elif isinstance(value, str):
            yield prefix + key, {name for _, name, _, _ in Formatter().parse(value) if name}


def test_both_languages_have_every_sentence_with_the_same_values():
    english, japanese = (dict(sentences(wording(language))) for language in ("en", "ja"))
    assert english.keys() == japanese.keys()
    assert {key for key in english if english[key] != japanese[key] and not key.startswith("date.")} == set()


def test_every_scorer_check_has_a_message_and_a_hint():
    names = {check.__name__ for check in CHECKS} - {"order_of_magnitude"} | {"far_above_baseline", "far_below_baseline"}
    assert {name: set(texts) for name, texts in wording("en")["fault"].items()} == {
        name: {"message", "hint"} for name in names
    }


def test_the_chart_needs_no_japanese_font():
    dates = wording("ja")["date"]
    for key in ("axis", "axis_with_year"):
        assert dates[key].format(day=1, number=2, year=2026).isascii()


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_the_page_fits_a_phone(clinic, tmp_path):
    clinic.weeks("2026-W38", [20, 21, 22], records=1200, rule="a_long_rule_name_" * 5, site="A long site name " * 5)
    clinic.configure(rule="rule", segment="site")
    page = Path(clinic.json("backfill", "--from", "2026-09-14", "--to", "2026-10-04")["report"])
    frame = tmp_path / "frame.html"
    frame.write_text(
        f"<iframe src='{page.as_uri()}' width=360 height=9000 "
        "onload='document.title = this.contentDocument.documentElement.scrollWidth'></iframe>"
    )
    flags = "--headless --disable-gpu --no-first-run --disable-background-networking --disable-component-update"
    command = ["chromium", *flags.split(), "--allow-file-access-from-files", f"--user-data-dir={tmp_path}/profile"]
    command += ["--no-sandbox"] * (os.geteuid() == 0)
    shown = subprocess.run([*command, "--dump-dom", frame.as_uri()], capture_output=True, text=True, timeout=120)
    assert "<title>360</title>" in shown.stdout


def test_a_first_week_can_be_on_watch_with_nothing_to_find_a_cause_in(clinic):
    clinic.week(WEEK, 157, 20, rule="agreed_last")
    clinic.configure("[baseline]\ncorrected = 96\nrecords = 2000\n", rule="rule")
    report = clinic.report(WEEK)
    assert report["weeks"][-1]["status"] == "watch"
    assert "Over 1 week" not in report["html"]


def test_a_handful_of_records_is_headed_by_its_count(clinic):
    clinic.week(WEEK, 6, 1)
    assert "a verdict needs 10 1 of 6 records had only" in text_of(clinic.report(WEEK))


def test_a_long_backfill_gives_its_whole_rate_and_the_year_of_each_date(clinic):
    clinic.weeks("2025-W38", [2] * 10, records=20, release="v1")
    clinic.weeks("2025-W48", [2] * 45, records=20, release="v2")
    clinic.configure(release="release")
    path = Path(clinic.json("backfill", "--from", "2025-09-15", "--to", "2026-09-27")["report"])
    text = text_of({"html": path.read_text(encoding="utf-8")})
    for phrase in ("15 Sep 2025 to 27 Sep 2026. The verdict", "Whole range: 10.0% (108 of 1,080)", "24 November 2025"):
        assert phrase in text
    assert "hollow" not in text


@pytest.mark.parametrize(
    ("is_ai", "week", "said"),
    [
        ("true", WEEK, "No person saved any of these drafts"),
        ("author = 'AI'", WEEK, "No earlier week has a draft"),
        ("author = 'ai'", "2026-W41", "closed, or the history stopped"),
    ],
)
def test_a_doubt_about_the_set_up_is_on_the_page_and_the_terminal(clinic, is_ai, week, said):
    clinic.weeks("2026-W35", [2] * 6, records=40)
    clinic.configure(is_ai=is_ai)
    assert said in text_of(clinic.report(week))
    assert said in clinic.cli("report", "--week", week, "--as-of", monday_after(week)).stdout


def test_a_backfill_tells_a_run_of_broken_weeks_once(clinic):
    clinic.weeks("2026-W30", [2] * 6, records=40)
    document = clinic.json("backfill", "--from", "2026-07-20", "--to", "2026-10-04", code=5)
    html = Path(document["report"]).read_text(encoding="utf-8")
    assert len(document["alerts"]) == 4
    assert html.count("The measurement of") == html.count("It has been broken since 7 September") == 1
