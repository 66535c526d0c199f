"""Whole files of cases, and the commands that read them."""

import json
import unicodedata
from datetime import date
from pathlib import Path

import pytest

from monitor.dates import resolve
from monitor.dates.cases import read_cases
from monitor.dates.speech.scoring import answer
from monitor.errors import InputError

CASES = Path(__file__).parent / "cases"
GOOD = {"id": "a", "consulted_on": "2026-09-14", "utterances": [{"speaker": "clinician", "text": "See you in 5 weeks"}]}


def write(folder, *cases):
    path = folder / "cases.jsonl"
    path.write_text("\n".join(case if isinstance(case, str) else json.dumps(case) for case in cases), encoding="utf-8")
    return path


@pytest.mark.parametrize("name", ["open", "fresh"])
def test_cases_that_the_labeller_learned_from_are_right(name):
    cases = read_cases(CASES / f"{name}.jsonl")
    assert [case.id for case in cases if resolve(case.utterances, case.consulted_on).date != case.expected] == []


HALF_WIDTH = str.maketrans({unicodedata.normalize("NFKC", chr(code)): chr(code) for code in range(0xFF61, 0xFFA0)})


@pytest.mark.parametrize("widths", [{}, HALF_WIDTH], ids=["decomposed", "half-width"])
def test_japanese_reads_the_same_however_it_is_encoded(widths):
    def encoded(text):
        return unicodedata.normalize("NFD", text).translate(widths)

    for case in read_cases(CASES / "open.jsonl") + read_cases(CASES / "fresh.jsonl"):
        if case.raw["language"] == "ja":
            plain = resolve(case.utterances, case.consulted_on)
            other = resolve([encoded(turn.text) for turn in case.utterances], case.consulted_on)
            assert (other.date, other.rule, other.reason) == (plain.date, plain.rule, plain.reason), case.id
            assert [words.text for words in other.evidence] == [encoded(words.text) for words in plain.evidence]


def test_real_dialogues(shared):
    labels = [json.loads(line) for line in (shared / "dates/aci_labels.jsonl").read_text().splitlines()]
    cases = {case.id: case for case in read_cases(shared / "dates/aci_dialogues.jsonl")}
    days = [resolve(cases[label["id"]].utterances, cases[label["id"]].consulted_on).date for label in labels]
    assert [day and day.isoformat() for day in days] == [label["expected"] for label in labels]


def test_expected_null_differs_from_no_expected(tmp_path):
    path = write(tmp_path, GOOD, GOOD | {"id": "b", "expected": None}, GOOD | {"id": 3, "expected": "2026-10-19"})
    assert [(case.id, case.has_expected, case.expected) for case in read_cases(path)] == [
        ("a", False, None),
        ("b", True, None),
        ("3", True, date(2026, 10, 19)),
    ]


def test_audio_or_transcripts_may_stand_in_for_utterances(tmp_path):
    bare = {"consulted_on": "2026-09-14", "site": "x"}
    path = write(
        tmp_path, bare | {"id": "a", "audio": "a.wav"}, bare | {"id": "b", "transcripts": [GOOD["utterances"]] * 2}
    )
    recorded, transcribed = read_cases(path)
    assert (recorded.audio, recorded.utterances, recorded.raw["site"]) == ("a.wav", (), "x")
    assert [turns[0].text for turns in transcribed.transcripts] == ["See you in 5 weeks"] * 2


@pytest.mark.parametrize("indent", [None, 2])
def test_a_json_array_is_named_as_one(tmp_path, indent):
    with pytest.raises(InputError, match="is one JSON array"):
        read_cases(write(tmp_path, json.dumps([GOOD], indent=indent)))


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    case = GOOD | {"line": "a\u2028b"}
    path = tmp_path / "cases.jsonl"
    path.write_bytes(f"\ufeff{json.dumps(case, ensure_ascii=False)}\r\n\r\n".encode())
    assert [read.raw for read in read_cases(path)] == [case]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ('{"id": SECRET', "not valid JSON at column 8"),
        ('["SECRET"]', "not a JSON object"),
        ("[" * 100_000, "nested too deeply"),
        (GOOD, '"id" is the same as on line 1'),
        ({"id": "b", "utterances": []}, '"consulted_on" is missing'),
        ({"id": "b", "consulted_on": "2026-09-14"}, '"utterances" is missing'),
        (GOOD | {"consulted_on": "2026-02-30"}, '"consulted_on" must be a real date'),
        (GOOD | {"expected": "SECRET"}, '"expected" must be a real date'),
        (GOOD | {"utterances": [{"words": "SECRET"}]}, 'item 1 of "utterances"'),
        (GOOD | {"line": ["SECRET"]}, '"line" must be text'),
        (GOOD | {"month_scale": "SECRET"}, '"month_scale" must be true or false'),
        (GOOD | {"line": "\ud800"}, "a \\u escape is half of a surrogate pair"),
    ],
    ids=range(12),
)
def test_a_bad_line_gets_its_number_and_cause_and_is_not_quoted(tmp_path, bad, cause):
    with pytest.raises(InputError) as raised:
        read_cases(write(tmp_path, GOOD, "", bad))
    assert f"line 3: {cause}" in str(raised.value)
    assert "SECRET" not in str(raised.value)


def test_resolve_prints_json_and_scores(cli, tmp_path):
    path = write(tmp_path, GOOD, GOOD | {"id": "b", "expected": None}, GOOD | {"id": "c", "expected": "2026-10-19"})
    printed = json.loads(cli("dates", "resolve", path, "--json").stdout)
    assert printed["cases"][0] == {"id": "a", "date": "2026-10-19", "rule": "relative_only", "reason": None}
    assert printed["scores"]["en"] == {"cases": 2, "right": 1, "wrong_date": 1, "missed": 0}
    assert "1 of 2 (50.0%)" in cli("dates", "resolve", path).stdout


def test_rewrite_prints_the_new_line_of_each_case_that_has_one(cli, tmp_path):
    path = write(tmp_path, GOOD, GOOD | {"id": "b", "line": "Oct 12, 10:30"})
    assert [case["line"] for case in json.loads(cli("dates", "rewrite", path, "--json").stdout)["cases"]] == [
        "Oct 19, 10:30"
    ]


MONTHS = GOOD | {"utterances": [{"text": "See you in three months."}]}


@pytest.mark.parametrize(
    ("case", "outcome"),
    [
        (GOOD | {"expected_line": "Oct 19"}, "right"),
        (GOOD | {"expected_line": "Oct 26"}, "wrong_date"),
        (GOOD | {"expected_line": "Oct 19", "expected": "2026-10-26"}, "wrong_date"),
        (GOOD | {"utterances": [], "expected_line": "Oct 19"}, "missed"),
        (MONTHS | {"expected": None}, "right"),
        (MONTHS | {"expected": None, "month_scale": False}, "wrong_date"),
        (MONTHS | {"month_scale": False}, "wrong_date"),
        (MONTHS | {"expected": None, "expected_line": "Oct 12"}, "wrong_date"),
        (MONTHS | {"expected": "2026-10-12"}, "wrong_date"),
        (MONTHS | {"expected": "2026-12-14", "month_scale": True}, "missed"),
    ],
)
def test_the_line_and_a_false_month_scale_decision_are_scored(tmp_path, case, outcome):
    [read] = read_cases(write(tmp_path, case | {"line": "Oct 12"}))
    assert answer(read, rewriting=True)["outcome"] == outcome


def test_a_bad_file_exits_2_without_a_traceback(cli, tmp_path):
    result = cli("dates", "resolve", write(tmp_path, GOOD, "{"))
    assert (result.returncode, result.stdout) == (2, "")
    assert "line 2" in result.stderr
    assert "Traceback" not in result.stderr
