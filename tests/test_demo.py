"""The demo, and the causes planted in it."""

import json
from pathlib import Path

import lxml.html
import pytest

from monitor.demo.clinic import history
from monitor.demo.tour import BASELINE, HISTORY, load
from monitor.weeks import Week
from tests.clinic import as_toml

FINDINGS = [
    "when release v2 went out",
    "comes from the rule agreed_last",
    "v2 was corrected more often than v1",
    "Riverside stands out",
    "“assessment” is nearly always rewritten",
]
SIGNS_OF_A_FINDING = ["went out", "comes from", "corrected more often", "most of it is", "stands out", "nearly always"]


def report_text(clinic, planted):
    load(clinic.database.admin, history(Week.parse("2026-W40"), planted=planted))
    clinic.configure(f"[baseline]\n{as_toml(BASELINE)}", **HISTORY)
    return lxml.html.fromstring(clinic.report("2026-W40")["html"]).text_content()


def test_the_report_names_each_planted_cause(clinic):
    text = report_text(clinic, planted=True)
    assert [finding for finding in FINDINGS if finding not in text] == []


def test_the_report_names_no_cause_when_none_is_planted(clinic):
    text = report_text(clinic, planted=False)
    assert "No clear change" in text
    assert [sign for sign in SIGNS_OF_A_FINDING if sign in text] == []


@pytest.mark.parametrize(
    ("language", "said", "clock"),
    [
        ("en", "synthetic", []),
        ("en", "synthetic", ["--as-of", "2026-10-05T00:01Z"]),
        ("ja", "合成データ", ["--as-of", "2026-10-11T23:00Z"]),
    ],
    ids=["now", "early on a Monday", "late on a Sunday"],
)
def test_the_demo_shows_a_doubled_rate_and_one_broken_week(cli, tmp_path, language, said, clock):
    result = cli("demo", "--json", "--language", language, *clock)
    document = json.loads(result.stdout)
    weeks = document["weeks"]
    assert (result.returncode, len(weeks), weeks[-1]["status"]) == (0, 26, "higher")
    assert [(week["corrected"], week["records"]) for week in weeks if week["status"] == "broken"] == [(76, 77)]
    assert [alert["since"] for alert in document["alerts"] if alert["kind"] == "rate_up"] == [weeks[-5]["week"]]
    assert len(weeks[-1]["rules"]) == 7
    assert {name: field["status"] for name, field in weeks[-1]["fields"].items()} == {
        "medications": "steady",
        "diagnosis": "steady",
    }
    assert said in Path(document["report"]).read_text(encoding="utf-8")
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
