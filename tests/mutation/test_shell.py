"""Nothing that a command starts is left running."""

import os
import select
import signal
import subprocess
import sys
from threading import Event

import pytest

from monitor.prerelease.shell import KEPT_BYTES, run_command
from tests.conftest import ROOT


class Witness:
    """A named pipe, which ends only when every process that holds it has gone."""

    def __init__(self, path):
        os.mkfifo(path)
        self.pipe = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        self.hold = f"exec 3> {path}; printf held >&3"

    def next(self):
        assert select.select([self.pipe], [], [], 30)[0]
        return os.read(self.pipe, 4)


@pytest.fixture
def witness(tmp_path):
    witness = Witness(tmp_path / "witness")
    yield witness
    os.close(witness.pipe)


def run(command, timeout=30, **options):
    return run_command(command, timeout=timeout, stop=Event(), env=os.environ, **options)


@pytest.mark.parametrize(
    ("rest", "exit_code"),
    [("sleep 90 & sleep 90", None), ("trap '' TERM; exec >&- 2>&-; sleep 90", None), ("sleep 90 & exit 3", 3)],
)
def test_children_end_with_the_command(witness, rest, exit_code):
    assert run(f"{witness.hold}; {rest}", timeout=1).exit_code == exit_code
    assert (witness.next(), witness.next()) == (b"held", b"")


def test_both_ends_of_a_long_output_are_kept():
    output = run(f"echo first; head -c {8 * KEPT_BYTES} /dev/zero; echo last").output
    assert (output[:5], output[-5:], len(output) <= 3 * KEPT_BYTES) == ("first", "last\n", True)


def test_input_need_not_be_read():
    assert run("echo done", stdin=bytes(2**20)).output == "done\n"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_kill_during_a_mutation_leaves_the_files_as_they_were(project, witness, tmp_path, number):
    plan = project.plan(command=f"grep 10 guard.py || {{ {witness.hold}; sleep 90; }}")
    before = project.state()
    env = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-m", "monitor", "mutate", plan], cwd=ROOT, env=env) as monitor:
        assert witness.next() == b"held"
        monitor.send_signal(number)
        assert witness.next() == b""
    assert monitor.returncode != 0
    assert project.state() == before
    assert number == signal.SIGKILL or not list(tmp_path.glob("monitor-mutate-*"))
