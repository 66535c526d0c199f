import json
import threading

import pytest
import typer
from typer.testing import CliRunner

from monitor.cli.grade import grade as command
from monitor.prerelease.grading.endpoint import KEY_VARIABLES
from tests.grading.server import ScriptedServer


@pytest.fixture
def server():
    with ScriptedServer() as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.closing.set()
        running.shutdown()


@pytest.fixture
def grade(tmp_path, monkeypatch):
    """Run the command in this process, on records saved as set.json. A known failure is raised."""
    monkeypatch.chdir(tmp_path)
    for variable in (*KEY_VARIABLES, "MONITOR_CONFIG"):
        monkeypatch.delenv(variable, raising=False)
    app = typer.Typer()
    app.command()(command)

    def run(records, *options):
        (tmp_path / "set.json").write_text(json.dumps(records))
        return CliRunner().invoke(app, ["set.json", *map(str, options)], catch_exceptions=False)

    return run
