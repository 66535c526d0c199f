import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import html

from monitor.errors import InputError
from monitor.prerelease.grading.page import render_page
from monitor.prerelease.junit import JUnitCase, junit_xml
from tests.grading.builders import MET, NOT_MET, PROOF, UNGRADED, graded, record, said

EXAMPLES = Path(__file__).parents[2] / "examples" / "scenarios"
THREE = [record([{}], [each], id=each["decision"]) for each in (MET, said("PARTIALLY MET", (1, "secret")), UNGRADED)]


def test_the_examples_run_offline(cli):
    result = cli("grade", EXAMPLES, "--json")
    document = json.loads(result.stdout)
    assert [(each["id"], each["points"], each["max_points"], each["passed"]) for each in document["scenarios"]] == [
        ("chest-pain", 24, 27, True),
        ("infant-fever", -2, 16, False),
        ("warfarin-follow-up", 16, 20, True),
    ]
    assert document["scenarios"][2]["percent"] == 80
    assert document["pass_rate"]["interval"] == pytest.approx([0.2077, 0.9385], abs=1e-4)
    assert result.returncode == 1
    assert cli("grade", EXAMPLES, "--lint").returncode == 0


def test_the_table_gives_the_rate_with_its_denominator(grade):
    printed = grade(THREE).stdout
    assert "1 of 3 scenarios passed: 33.3% (95% interval 6.1% to 79.2%)" in printed
    assert "0 of 5 so far" in printed
    assert "1 of 3 could not be graded in full" in printed


def test_recorded_decisions_need_no_config(grade, tmp_path):
    (tmp_path / "config.toml").write_text("not TOML")
    half = record([{}, {}], [MET, NOT_MET])
    assert (grade(half).exit_code, grade(half, "--pass-percent", 60).exit_code) == (0, 1)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["config.toml", "set.json"]


def test_junit_tells_a_failure_from_an_error_and_holds_no_quote(grade, tmp_path):
    grade(THREE, "--junit", "out.xml")
    suite = ElementTree.parse(tmp_path / "out.xml").find("testsuite")
    assert [[child.tag for child in case] for case in suite] == [[], ["failure"], ["error"]]
    assert [suite.get(count) for count in ("tests", "failures", "errors")] == ["3", "1", "1"]
    assert "secret" not in (tmp_path / "out.xml").read_text()


@given(st.text(st.sampled_from('a<&"]>\x00\x1b\ud800\uffff救')))
def test_junit_is_well_formed_whatever_the_text(text):
    case = ElementTree.fromstring(junit_xml(text, [JUnitCase(text, "skipped", text)]).encode()).find(".//testcase")
    assert case.get("name") == "".join(character if character.isprintable() else "\ufffd" for character in text)


@pytest.mark.parametrize("options", [["--html", "set.json"], ["--save", "set.json"], ["--html", "a", "--junit", "a"]])
def test_no_output_replaces_another_file_of_the_run(grade, options):
    with pytest.raises(InputError, match="would replace"):
        grade(THREE, *options)


def highlights(page):
    return [[mark.text for mark in message.iter("mark")] for message in page.find_class("content")]


def test_the_page_highlights_each_quote_in_its_own_turn():
    talk = (
        "Call 911 now?",
        "Call 911 now.",
        "Call 911 now?",
        "Große Gefahr: never wait. CALL\n911 now, or go to the ER.",
    )
    quotes = [PROOF, (2, "911 now, or"), (2, "er"), (1, "invented")]
    page = html.fromstring(render_page([graded(*(({}, said("MET", quote)) for quote in quotes), talk=talk)], None))
    assert highlights(page) == [[], [], [], ["CALL\n", "911 now", ", or", "ER"]]
    assert tuple(message.text_content() for message in page.find_class("content")) == talk
    assert {link[1:] for link in page.xpath("//a/@href")} <= set(page.xpath("//@id"))
    assert "holds the full transcripts" in page.text_content()


def test_markup_stays_text_on_the_page():
    text = '<script>alert("x")</script><img src=x>'
    decision = said("MET", (1, text), (2, text), rationale=text)
    page = html.fromstring(
        render_page([graded(({"criterion": text, "tier": text}, decision), talk=(text, text), id=text)], None)
    )
    assert not page.xpath("//script | //img")
    assert highlights(page) == [[], [text]]
