import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).parent.parent

pytest_plugins = ["tests.postgres", "tests.clinic"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_forking_left_over(monkeypatch):
    """A command that is run in this process allows forking for good, which changes how later tests read."""
    monkeypatch.setattr("monitor.source.workers._may_fork", False)


@pytest.fixture
def shared():
    """The folder of public data that lies beside the checkout."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("the shared folder of public data is not beside this checkout")
    return folder


@pytest.fixture
def cli(tmp_path):
    """Run `monitor` as a user does: a process of its own, in an empty folder."""

    def run(*arguments, env=None, stdin=""):
        return subprocess.run(
            [sys.executable, "-m", "monitor", *map(str, arguments)],
            cwd=tmp_path,
            env={**os.environ, "PYTHONPATH": str(ROOT), **(env or {})},
            input=stdin,
            capture_output=True,
            text=True,
            timeout=120,
        )

    return run
