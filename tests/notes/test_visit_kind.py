"""Where "Follow-up" names this visit, and not the next."""

import json

import pytest

from tests.notes.reading import changed, line

BODY = "She has coughed for 3 days.\n\n"
OPENINGS = [
    "## Visit type\nFollow-up\n\n",
    "Reason for visit:\nFollow-up\n\n",
    "CHIEF COMPLAINT\n\nFollow-up\n\n",
    "| Visit type | Follow-up |\n|---|---|\n| Seen by | Dr Lee |\n\n",
    "# Follow-up\n\n## History\n",
]


@pytest.mark.parametrize("ending", ["Review in 2 weeks.", "Next appointment: in 2 weeks."])
@pytest.mark.parametrize("opening", OPENINGS)
def test_the_kind_of_visit_is_no_label(opening, ending):
    note = opening + BODY + ending
    assert line(note).endswith("in 2 weeks.") and "cough" not in line(note)
    assert changed(note, note.replace("2 weeks", "4 weeks")) == "line"
    assert changed(note, note.replace("3 days", "4 days")) == "rest"


def test_a_title_gives_way_to_a_label():
    note = f"<p><b>Follow-up</b></p><p>{BODY}</p><p>Next appointment: 12 Oct</p>"
    assert (line(note, "html"), changed(note, note.replace("3 days", "4 days"), "html")) == ("12 Oct", "rest")


@pytest.mark.parametrize("visit", [{"visit_type": "follow_up"}, {"type": {"text": "Follow-up"}}])
def test_a_json_value_is_no_label(visit):
    note = json.dumps(visit | {"plan": "Review in 2 weeks."})
    assert changed(note, note.replace("2 weeks", "4 weeks"), "json") == "line"


@pytest.mark.parametrize(
    "note", ["# Follow-up\n12 Oct\n\n# Plan\nRest.", "Follow-up\n12 Oct\n\nPlan\nRest.", "Plan:\nFollow-up\n12 Oct"]
)
def test_a_heading_at_the_top_or_under_another_is_still_a_label(note):
    assert (line(note), changed(note, note.replace("12", "19"))) == ("12 Oct", "line")


def test_a_name_at_the_top_with_a_date_under_it_is_a_label_beside_another():
    note = f"# Follow-up\n2026-10-12\n\n## History\n{BODY}Next appointment: TBC"
    assert changed(note, note.replace("10-12", "11-12")) == "line"


def test_a_title_stays_one_under_a_signature():
    note = f"# Follow-up\n\n{BODY}Next appointment: 12 Oct"
    assert changed(note, f"Electronically signed by Dr Lee\n\n{note}") == "nothing"
