"""A case is written `expected:answers`. A and B are dates, - is no date, ! an error, and ? no `expected`."""

import json
from xml.etree import ElementTree

import pytest

from monitor.dates.cases import read_cases
from monitor.prerelease.replay import report
from monitor.prerelease.replay.gate import judge
from monitor.prerelease.replay.pipeline import Answer
from monitor.prerelease.replay.scoring import Outcome, Replay, Replayed
from tests.replay.conftest import case

DAYS = {"A": "2026-10-19", "B": "2026-10-12", "-": None}
ANSWERS = {"A": Answer(DAYS["A"], "a"), "B": Answer(DAYS["B"], "b"), "-": Answer(), "!": Answer(error="crashed")}


@pytest.fixture
def verdict(write_cases):
    def of(written, earlier=None, allow_drift=False, max_missed=0.1):
        rows = [row.split(":") for row in written.split()]
        keys = [{} if expected == "?" else {"expected": DAYS[expected]} for expected, _ in rows]
        cases = read_cases(write_cases(*(case(f"c{n}", **key) for n, key in enumerate(keys, 1))))
        replayed = tuple(
            Replayed(one, tuple(ANSWERS[sign] for sign in signs)) for one, (_, signs) in zip(cases, rows, strict=True)
        )
        return judge(Replay(replayed, len(rows[0][1])), earlier, allow_drift=allow_drift, max_missed=max_missed)

    return of


@pytest.mark.parametrize(
    ("written", "outcome"),
    [
        ("A:AAA", "pass"),
        ("-:---", "pass"),
        ("A:AAB", "drift"),
        ("A:A-A", "drift"),
        ("-:-B-", "drift"),
        ("?:ABA", "drift"),
        ("A:BBB", "disagreement"),
        ("-:BBB", "disagreement"),
        ("A:---", "informational"),
        ("?:AAA", "informational"),
        ("?:---", "informational"),
        ("A:AA!", "error"),
        ("A:AB!", "error"),
        ("-:!!!", "error"),
        ("?:!--", "error"),
    ],
)
def test_outcome(verdict, written, outcome):
    assert verdict(written).replay.cases[0].outcome == outcome


@pytest.mark.parametrize(
    ("written", "options", "failing"),
    [
        ("A:AA -:-- ?:BB ?:--", {}, ""),
        ("A:AA A:BB", {"allow_drift": True}, "c2"),
        ("A:AA A:A!", {"allow_drift": True}, "c2"),
        ("A:AA A:AB", {}, "c2"),
        ("A:AA A:AB", {"allow_drift": True}, ""),
        ("A:AA A:B- -:AB ?:AB", {"allow_drift": True}, "c2 c3"),
        ("A:AA A:AB", {"allow_drift": True, "earlier": {"c2": Outcome.PASS}}, "c2"),
        ("A:- " + "A:A " * 9, {}, ""),
        ("A:- " + "A:A " * 8, {}, "c1"),
        ("A:- " + "A:A " * 9, {"earlier": {"c1": Outcome.PASS}}, "c1"),
        ("A:- A:A", {"max_missed": 0.5}, ""),
        ("A:- " + "-:- " * 19, {}, "c1"),
        ("A:A " + "A:- " * 5 + "-:- " * 94, {}, "c2 c3 c4 c5 c6"),
        ("-:- -:-", {"max_missed": 0}, ""),
        ("A:- A:-", {"max_missed": 1}, "c1 c2"),
    ],
)
def test_what_stops_a_release(verdict, written, options, failing):
    judged = verdict(written, **options)
    suite = ElementTree.fromstring(report.as_junit(judged))
    red = [test.get("name") for test in suite.iter("testcase") if {"failure", "error"} & {child.tag for child in test}]
    assert (judged.passed, red) == (not failing, failing.split())


LINES = {"line": "Review Oct 12, pain 7/10", "expected_line": "Review Oct 19, pain 7/10"}
MONTHS = Answer(is_month_scale=True)


@pytest.mark.parametrize(
    ("keys", "answer", "outcome", "missed"),
    [
        (LINES, Answer(DAYS["A"], line="right"), "pass", (0, 1)),
        (LINES, Answer(DAYS["A"], line="missed"), "informational", (1, 1)),
        (LINES | {"expected": DAYS["A"]}, Answer(DAYS["A"], line="wrong"), "disagreement", (0, 1)),
        (LINES, Answer(DAYS["A"]), "informational", (0, 0)),
        ({"expected": None}, MONTHS, "pass", (0, 0)),
        ({"expected": None, "month_scale": False}, MONTHS, "disagreement", (0, 0)),
        ({"expected": DAYS["A"], "month_scale": True}, MONTHS, "informational", (1, 1)),
        ({"expected": DAYS["A"]}, MONTHS, "disagreement", (0, 1)),
    ],
)
def test_the_line_and_month_scale_wording_are_scored(write_cases, keys, answer, outcome, missed):
    [only] = read_cases(write_cases(case("c", **keys)))
    judged = judge(Replay((Replayed(only, (answer,)),), 1), None, allow_drift=False, max_missed=0.1)
    document = report.as_json(judged)
    assert (document["cases"][0]["outcome"], document["missed"]["count"], document["missed"]["of"]) == (
        outcome,
        *missed,
    )
    assert "pain" not in report.as_html(judged) + report.as_junit(judged) + json.dumps(document)


def test_changes(verdict):
    earlier = {"c1": Outcome.PASS, "c2": Outcome.DRIFT, "c3": Outcome.PASS, "c4": Outcome.ERROR, "old": Outcome.PASS}
    changes = verdict("A:A A:A A:B A:B A:A", earlier).changes
    assert changes == {"fixed": ["c2"], "broke": ["c3"], "added": ["c5"], "removed": ["old"]}


def test_counts_and_intervals_overall_and_by_rule(verdict):
    document = json.loads(json.dumps(report.as_json(verdict("A:AA A:AA A:AA B:AA A:AB A:-- -:!-"))))
    assert document["counts"] == {"pass": 3, "drift": 1, "disagreement": 1, "informational": 1, "error": 1}
    passes = {rule: (it["counts"]["pass"], sum(it["counts"].values())) for rule, it in document["rules"].items()}
    assert passes == {"a": (3, 4), "none": (0, 2), "mixed": (0, 1)}
    assert document["rules"]["a"]["intervals"]["pass"] == pytest.approx([0.3006, 0.9544], abs=1e-4)
    assert document["cases"][-1]["answers"] == ["error", None]


@pytest.mark.parametrize(("written", "said"), [("A:A", True), ("A:AA", False)])
def test_one_round_does_not_measure_drift(verdict, written, said):
    judged = verdict(written)
    assert ("drift was not measured" in report.as_html(judged)) == said
    assert (("drift", "not measured", "", "") in report.tables(judged)[0].rows) == said
