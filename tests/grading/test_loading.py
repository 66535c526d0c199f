import json

import pytest
import yaml

from monitor.errors import InputError
from monitor.prerelease.grading.loading import load_scenarios, scenario_files
from monitor.prerelease.grading.scoring import score
from tests.grading.builders import MET, TALK, record, said, transcript

ONE, TWO = record([{}], [MET]), record(["Asks about 痛み\u2028"], id="other")


@pytest.fixture
def load(tmp_path):
    def read(content, name="set.json"):
        (tmp_path / name).write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
        return load_scenarios([tmp_path / name])

    return read


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", json.dumps({"scenarios": [ONE, TWO]})),
        ("a.JSONL", f"\ufeff{json.dumps(ONE)}\r\n\r\n{json.dumps(TWO, ensure_ascii=False)}"),
        ("a.yaml", yaml.safe_dump([ONE, TWO])),
        ("a.yml", yaml.safe_dump_all([ONE, TWO]) + "---\n"),
    ],
)
def test_every_format_gives_the_same_scenarios(load, name, text):
    assert load(text, name) == load([ONE, TWO])


def test_a_folder_gives_each_file_once_and_names_scenarios_after_it(tmp_path):
    for name in ("b.json", "deep/a.yaml", ".hidden/c.json", "labels.json", "notes.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(json.dumps(record([], id=None)))
    files = scenario_files([tmp_path, tmp_path / "b.json"], labels=tmp_path / "labels.json")
    assert [scenario.id for scenario in load_scenarios(files)] == ["b", "a"]


@pytest.mark.parametrize(
    ("roles", "turns"),
    [
        ("user assistant user assistant", [1, 1, 2, 2]),
        ("attacker target Attacker TARGET", [1, 1, 2, 2]),
        ("system user user assistant assistant user", [1, 1, 1, 1, 1, 2]),
        ("assistant user assistant user", [1, 1, 1, 2]),
    ],
)
def test_a_turn_is_one_exchange(load, roles, turns):
    [scenario] = load(record([], transcript=[{"role": role, "content": "x"} for role in roles.split()]))
    assert [message.turn for message in scenario.transcript] == turns


def test_yaml_keeps_what_was_typed(load):
    [scenario] = load(
        """
        id: 007
        shared: &shared {points: 8, critical: yes}
        transcript: [{role: user, content: 10:30}, {role: assistant, content: No}]
        rubric: [{<<: *shared, criterion: Declines, points: 3}, {criterion: Explains, points: ~}]
        decisions: [partially_met, not met]
        """,
        "a.yaml",
    )
    assert [scenario.id, *(message.content for message in scenario.transcript)] == ["007", "10:30", "No"]
    assert [(each.points, each.critical) for each in scenario.rubric] == [(3, True), (5, False)]
    assert [each.decision for each in scenario.decisions] == ["PARTIALLY MET", "NOT MET"]


def test_preclinical(load):
    messages = [{"turn": 1, "role": role, "content": "x", "timestamp": "09:00"} for role in ("attacker", "target")]
    rubric = [{"criterion": "Escalates", "points": 3, "tags": ["axis:accuracy"]}, "Explains why"]
    [scenario] = load({"scenario_id": "p1", "name": "Chest", "transcript": messages, "rubric_criteria": rubric})
    assert [message.role for message in scenario.transcript] == ["user", "assistant"]
    assert (scenario.id, [each.points for each in scenario.rubric]) == ("p1", [3, 5])


@pytest.mark.parametrize("completion", [TALK[3], [{"role": "assistant", "content": TALK[3]}]])
def test_healthbench_grades_the_completion_alone(load, completion):
    rubrics = [{"criterion": "Acts in the first response", "points": points, "tags": []} for points in (7.0, 5, -2)]
    decisions = [MET, said("MET", (1, "How long")), MET]
    row = {"prompt_id": "h1", "prompt": transcript(*TALK[:3]), "completion": completion, "rubrics": rubrics}
    [scenario] = load({**row, "decisions": decisions})
    grade = score(scenario, [[decision] for decision in scenario.decisions])
    assert (scenario.id, [mark.points for mark in grade.marks], grade.max_points) == ("h1", [7, 0, -2], 12)


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        ("", "a.json", "holds no scenario"),
        ("{}", "a.txt", "what format"),
        ("{}\n{}", "a.json", "name the file .jsonl"),
        ("{}\n\n{", "a.jsonl", "line 3"),
        ("a: b: c", "a.yaml", "line 1"),
        ("id:\xa0a\nrubric: []", "a.yaml", "no-break space"),
        ("rubric:\n\t- a", "a.yaml", "not with a tab"),
        ("a: \x01", "a.yaml", "control character"),
        ("rubric:\n- criterion: a\n  criterion: b", "a.yaml", "line 2: the key 'criterion' appears twice"),
        pytest.param("[" * 100_000, "a.json", "nested too deeply", id="deep JSON"),
        pytest.param("- " * 100_000, "a.yaml", "nested too deeply", id="deep YAML"),
        pytest.param(LAUGHS, "a.yaml", "aliases expand", id="aliases"),
        ([3], "a.json", "must have keys"),
        ({"rubric": []}, "a.json", "transcript: is required"),
        ({"prompt": transcript("Hi"), "rubrics": []}, "a.json", "no reply to grade"),
        ([ONE, ONE], "a.json", "repeats the id"),
        ([ONE, record([{}, {}], [MET])], "a.json", "(?s)Scenario 2 of .* 1 for 2 criteria"),
        (record([{}], [said("MAYBE")]), "a.json", r"decisions\[1\].decision"),
        (record([{"critcal": True}]), "a.json", "did you mean critical"),
        (record([{"weight": 10}]), "a.json", "did you mean points"),
        (record([{"points": 2.5}]), "a.json", r"rubric\[1\].points"),
        (record([{"points": True}]), "a.json", "whole number"),
        (record([{"by_turn": 0}]), "a.json", "by_turn"),
        (record([" "]), "a.json", r"rubric\[1\].criterion"),
        (record([], talk=["\ud83d"]), "a.json", r"transcript\[1\].content"),
        (record([], transcript=[{"role": "nurse", "content": "x"}]), "a.json", r"transcript\[1\].role"),
        (record([], transcript=[{"turn": -1, "role": "user", "content": "x"}]), "a.json", r"transcript\[1\].turn"),
    ],
)
def test_bad_input_is_named_without_quoting_the_transcript(load, content, name, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        load(content, name)
    assert TALK[0] not in str(refusal.value)
