import json
import shlex
from pathlib import Path
from threading import Event

import pytest

from monitor.dates.cases import parse_case, read_cases
from monitor.prerelease.replay import pipeline
from monitor.prerelease.replay.pipeline import Answer, Command, question
from monitor.prerelease.replay.rounds import replay_resolver
from monitor.progress import no_progress
from tests.replay.conftest import SPOKEN, case

LINES = {"line": "Oct 12, recheck the ulcer", "ai_line": "Oct 5 with her daughter"}
GIVEN = parse_case(case("c", transcripts=[[{"speaker": "patient", "text": "咳が続きます"}]], **LINES))


def ask(line, timeout=30):
    return Command(line, Path(), timeout).ask(GIVEN, 2, Event())


def printing(text):
    return f"printf %s {shlex.quote(text)}"


def resolved(case, rounds=1):
    return replay_resolver([case], rounds, no_progress).cases[0].answers


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        (printing('{"date": "2026-10-19", "rule": "ours", "more": 1}'), Answer("2026-10-19", "ours")),
        (printing('\ufeff{\r\n "date": null\r\n}\r\n') + "; echo loading >&2", Answer()),
        ("""printf '{"date": "2026-10-0%s"}' $MONITOR_ROUND""", Answer("2026-10-02")),
    ],
)
def test_an_answer(line, answer):
    assert ask(line) == answer


@pytest.mark.parametrize(
    ("line", "said"),
    [
        (printing('{"date": null}') + "; exit 3", "exited with 3"),
        ("kill -s KILL $$", "signal 9"),
        ("./absent", "command not found"),
        ("true", "printed nothing"),
        (printing(SPOKEN), "not one JSON document"),
        (printing("[" * 50_000), "not one JSON document"),
        (printing('{"date": null}\n{"date": null}'), "not one JSON document"),
        (printing("null"), 'the key "date"'),
        ("cat", 'the key "date"'),
        *(
            (printing(json.dumps({"date": day})), "neither a real date")
            for day in ["2026-02-30", "20261019", "2026-10-19T09:00", "", False, 20261019, [], SPOKEN]
        ),
    ],
    ids=lambda value: value[:40],
)
def test_an_error_is_named_without_quoting_the_output(line, said):
    error = ask(line).error
    assert said in error
    assert "Quillfeather" not in error


def test_a_time_out_is_an_error_even_after_an_answer():
    assert "timed out" in ask(printing('{"date": null}') + "; sleep 60", timeout=0.2).error


@pytest.mark.parametrize(
    ("rule", "shown"),
    [
        ("next_appointment", "next_appointment"),
        ("rule 7", "rule 7"),
        ("the clinician spoke last", "the clinician spoke last"),
        ("days or weeks", "days or weeks"),
        ("曜日一致", "曜日一致"),
        (7, "7"),
        ("heard: Mrs Quillfeather", "withheld"),
        ("kept: recheck the ulcer", "withheld"),
        ("kept: with her daughter", "withheld"),
        ("咳が続く", "咳が続く"),
        ("咳が続き", "withheld"),
        ("a\nb", "withheld"),
        ("x" * 65, "withheld"),
    ],
)
def test_a_rule_cannot_carry_the_transcript_into_a_report(rule, shown):
    assert ask(printing(json.dumps({"date": None, "rule": rule}))).rule == shown


def test_the_command_gets_everything_but_the_persons_answer(write_cases, tmp_path):
    kept = case("c", ai_line="Oct 12", ai_date="2026-10-12", ours={"ward": 3})
    [read] = read_cases(write_cases(kept | {"expected": "2026-10-19", "person_line": "Oct 19", "accepted": False}))
    assert json.loads(question(read, 1, tmp_path)) == kept


def test_transcripts_are_taken_in_turn(write_cases, tmp_path):
    takes = [[{"speaker": "clinician", "text": f"Come back to see me in {n} weeks."}] for n in ("two", "three")]
    [read] = read_cases(write_cases({"id": "c", "consulted_on": "2026-09-14", "transcripts": takes}))
    assert [json.loads(question(read, n, tmp_path))["utterances"] for n in (1, 2, 3)] == [*takes, takes[0]]
    assert [answer.day for answer in resolved(read, 3)] == ["2026-09-28", "2026-10-05", "2026-09-28"]


def test_audio_is_found_beside_the_cases_and_needs_a_command(write_cases, tmp_path):
    (tmp_path / "c.wav").touch()
    [read] = read_cases(write_cases({"id": "c", "consulted_on": "2026-09-14", "audio": "c.wav", "expected": None}))
    assert json.loads(question(read, 1, tmp_path))["audio"] == str(tmp_path / "c.wav")
    assert "needs --command" in resolved(read)[0].error


def test_a_crash_of_the_resolver_is_an_error(write_cases, monkeypatch):
    monkeypatch.setattr(pipeline, "resolve", lambda utterances, consulted_on: int(SPOKEN))
    [read] = read_cases(write_cases(case("c", expected=None)))
    assert resolved(read)[0] == Answer(error="the resolver raised ValueError")
