"""Small awkward histories, and notes as editors save them, with model-labelled answers."""

import json
from pathlib import Path

import pytest

FILES = [Path(__file__).with_name(name) for name in ("cases.jsonl", "note_cases.jsonl")]
CASES = [json.loads(line) for file in FILES for line in file.read_text(encoding="utf-8").splitlines()]
FORMATS = {"note": "text", "html": "html", "json": "json"}
LABELS = ["Next appointment", "Follow-up", "次回予約"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(case, clinic, measured):
    clinic.add(case["versions"])
    whole = {"line": None, "rest": None, "note": "note", "format": FORMATS.get(case["mode"]), "labels": LABELS}
    clinic.configure(top={"timezone": case["timezone"]}, **({} if case["mode"] == "column" else whole))
    weeks = measured(min(case["expect"]), max(case["expect"]))
    found = {
        week: {count: getattr(weeks[week].figures, count) for count in counts}
        for week, counts in case["expect"].items()
    }
    assert found == case["expect"], case["why"]
