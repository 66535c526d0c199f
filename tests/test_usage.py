import pytest


@pytest.mark.parametrize("arguments", [["compare"], ["backfill"], ["report", "--from", "2026-01-05"], ["report", "-x"]])
def test_a_missing_or_unknown_argument_is_a_usage_error(cli, arguments):
    result = cli(*arguments)
    assert (result.returncode, "Error: " in result.stderr) == (2, True)


@pytest.mark.parametrize("command", ["grade", "mutate"])
def test_a_path_that_cannot_be_looked_up_is_an_input_error(cli, command):
    result = cli(command, "a" * 300)
    assert (result.returncode, "name too long" in result.stderr) == (2, True)
