"""The throwaway server starts anywhere, and never outlives its process."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import psycopg
import pytest

from monitor.demo.cluster import PROGRAMS_VARIABLE, throwaway_cluster
from monitor.errors import DatabaseError
from tests.postgres import wait_until

HOLDER = """
import os, sys, time
from monitor.demo.cluster import throwaway_cluster
with throwaway_cluster() as cluster:
    if os.fork():
        print(cluster.folder, flush=True)
        while True:  # One long wait could miss a signal that came just before it began.
            time.sleep(0.01)
    else:
        os.setsid()
        sys.stdin.read()
        os._exit(0)
"""


def is_running(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda ending: ending.name)
def test_nothing_is_left_behind_even_if_a_forked_child_lives_on(ending):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    interruptible = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    with subprocess.Popen([sys.executable, "-c", interruptible + HOLDER], text=True, **pipes) as holder:
        folder = Path(holder.stdout.readline().strip())
        server = int((folder / "data/postmaster.pid").read_text().split()[0])
        holder.send_signal(ending)
        wait_until(lambda: not folder.exists())
        assert not is_running(server)


def test_the_environment_does_not_get_in_the_way(monkeypatch, tmp_path):
    unfit = tmp_path / ("a long, spaced name" * 6)
    unfit.mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(unfit))
    variables = {"PGSERVICE": "clinic", "PGPORT": "1", "PGDATA": str(tmp_path), "PGOPTIONS": "-x", "LC_ALL": "xx_XX"}
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    with throwaway_cluster() as cluster, psycopg.connect(cluster.url()) as connection:
        assert connection.execute("SHOW server_encoding").fetchone() == ("UTF8",)
        assert connection.execute("SHOW listen_addresses").fetchone() == ("",)
    assert not cluster.folder.exists()
    assert variables.items() <= os.environ.items()


def test_a_server_that_cannot_start_says_why():
    with pytest.raises(DatabaseError, match="no_such_setting"), throwaway_cluster(settings={"no_such_setting": "1"}):
        pass


def test_missing_programs_come_with_the_command_that_installs_them(monkeypatch, tmp_path):
    monkeypatch.setenv(PROGRAMS_VARIABLE, str(tmp_path))
    with pytest.raises(DatabaseError, match="does not hold initdb"), throwaway_cluster():
        pass
    monkeypatch.delenv(PROGRAMS_VARIABLE)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("monitor.demo.cluster.USUAL_FOLDERS", ())
    with pytest.raises(DatabaseError, match="install postgresql"), throwaway_cluster():
        pass
