import json
from xml.etree import ElementTree

import pytest

from monitor.errors import InputError
from monitor.prerelease.mutation.edit import find_lines, replaced
from monitor.prerelease.mutation.plan import read_plan


@pytest.mark.parametrize(
    ("mutation", "outcome", "said"),
    [
        ({}, "caught", ""),
        ({"expect": r"^Assertion\w+: limit (moved|gone)$"}, "caught", ""),
        ({"find": "'aaa'", "replace": "'b'"}, "survived", "may be running the original"),
        ({"replace": "(("}, "wrong_reason", "does not match"),
        ({"replace": "1; exit('t[x]')", "expect": "t[x]"}, "wrong_reason", "is a regular expression"),
        ({"find": "11"}, "target_missing", "does not occur"),
        ({"file": "gone.py"}, "target_missing", "no file gone.py"),
        ({"file": "."}, "target_missing", "no file"),
        ({"find": " = "}, "target_ambiguous", "lines 1, 2"),
        ({"find": "aa"}, "target_ambiguous", "2 times"),
        ({"command": "grep 10 guard.py || { echo limit moved; sleep 60; }", "timeout": 1}, "timeout", "timed out"),
        ({"command": "echo limit moved; grep 10 guard.py"}, "caught", "also matches the passing output"),
        ({"command": r"grep 10 guard.py || ! printf 'limit \033[31mmoved\377'"}, "caught", ""),
    ],
)
def test_outcome(project, mutation, outcome, said):
    trial = project.trial(mutation)
    [result] = trial.results
    assert (result.outcome, trial.passed) == (outcome, outcome == "caught")
    assert said in result.message if said else not result.message


def test_each_distinct_command_is_confirmed_green_before_and_after(project, tmp_path):
    a, b = (f"echo {name}$(head -1 guard.py | tr -dc 0-9) >> {tmp_path}/log" for name in "ab")
    project.trial({}, {"replace": "77"}, {"command": b}, command=a)
    assert (tmp_path / "log").read_text().split() == ["a10", "b10", "a99", "a77", "b99", "a10", "b10"]


def test_nothing_is_mutated_when_one_command_is_red_already(project, cli):
    done = cli("mutate", project.plan({}, {"command": "echo limit moved; false"}), "--json")
    assert (done.returncode, json.loads(done.stdout)["mutations"]) == (1, [])
    assert "exited with 1 before any mutation" in done.stderr
    assert "| limit moved" in done.stderr


def test_a_failure_that_outlasts_the_mutation_is_not_a_catch(project, tmp_path):
    trial = project.trial(command=f"mkdir {tmp_path}/once || ! echo limit moved")
    assert ([result.outcome for result in trial.results], trial.passed) == (["wrong_reason"], False)
    assert trial.red_after


def test_what_one_mutation_leaves_behind_does_not_reach_the_next(project):
    wrecking = {"replace": "99; open('check.py', 'w').write('exit(\"limit moved\")')"}
    assert project.outcomes(wrecking, {"find": "aaa"}) == ["caught", "survived"]


@pytest.mark.parametrize(
    ("content", "find", "replacement", "result"),
    [
        (b"a\r\nb\r\nc\r\n", "a\nb", "x\ny", b"x\r\ny\r\nc\r\n"),
        (b"a\r\nb\r\n", "\nb", "\nc", b"a\r\nc\r\n"),
        (b"a\nb\n", "a\nb", "x\ny", b"x\ny\n"),
        (b"\xef\xbb\xbfa \xe9", "a", "", b"\xef\xbb\xbf \xe9"),
        (b"f(.*) + 1", "(.*)", r"\1\n", rb"f\1\n + 1"),
        ("次回 予約".encode(), "予約", "なし", "次回 なし".encode()),
    ],
)
def test_only_the_target_changes(content, find, replacement, result):
    assert (len(find_lines(content, find)), replaced(content, find, replacement)) == (1, result)


@pytest.mark.parametrize(
    ("mutations", "top", "said"),
    [
        ([{"expect": None}], {}, r"mutation\[1\].expect: is required"),
        ([{"expect": "f("}], {}, "not a regular expression"),
        ([{"find": ""}], {}, r"mutation\[1\].find"),
        ([{"replace": "10"}], {}, "are the same"),
        ([{"comand": "true"}], {}, "did you mean command"),
        ([{"name": "x"}, {"name": "x"}], {}, "more than one mutation named 'x'"),
        ([{"file": "../other.py"}], {}, "outside the project"),
        ([{}], {"command": None}, "has no command"),
        ([{}], {"timeout": 0}, "timeout: must be greater than 0"),
        ([{}], {"root": "nowhere"}, "not a folder"),
    ],
)
def test_a_mistake_in_the_file_is_named(project, mutations, top, said):
    with pytest.raises(InputError, match=said):
        read_plan(project.plan(*mutations, **top))


@pytest.mark.parametrize("text", ["", "mutation = []", "[mutation]\nname = 'x'"])
def test_a_file_without_mutations_cannot_pass(project, text):
    with pytest.raises(InputError, match=r"\[\[mutation\]\]"):
        read_plan(project.write("mutations.toml", f"command = 'true'\n{text}"))


def test_the_command_line(project, cli, tmp_path):
    plan = project.plan({}, {"find": "aaa"})
    done = cli("mutate", plan, "--json", "--jobs", 2, "--junit", "junit.xml")
    outcomes = [(entry["name"], entry["outcome"]) for entry in json.loads(done.stdout)["mutations"]]
    assert (done.returncode, outcomes) == (1, [("m1", "caught"), ("m2", "survived")])
    assert [case.get("name") for case in ElementTree.parse(tmp_path / "junit.xml").findall(".//failure/..")] == ["m2"]
    done = cli("mutate", plan, "--only", "m1")
    assert (done.returncode, "1 of 1 mutations caught" in done.stdout) == (0, True)
    assert cli("mutate", plan, "--only", "m3").returncode == 2
    assert cli("mutate", plan, "--junit", plan).returncode == 2


def test_a_command_may_be_a_list_of_words(project):
    assert project.outcomes(command=["sh", "-c", "grep 10 guard.py || ! echo limit moved"]) == ["caught"]


@pytest.mark.parametrize("name", ["mutations.toml", "guard.py"])
def test_the_report_never_replaces_the_plan_or_a_target(project, cli, name):
    result = cli("mutate", project.plan(), "--junit", project.root / name)
    assert (result.returncode, "would replace" in result.stderr) == (2, True)
