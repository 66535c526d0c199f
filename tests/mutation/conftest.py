import json
import sys

import pytest

from monitor.prerelease.mutation.plan import read_plan
from monitor.prerelease.mutation.trial import run_trial


class Project:
    """A folder with one guard, a check of it, and a mutation that the check catches."""

    def __init__(self, root):
        self.root = root
        self.write("guard.py", "LIMIT = 10\nNAME = 'aaa'\n")
        self.write("check.py", "from guard import LIMIT\nassert LIMIT == 10, 'limit moved'\n")

    def write(self, name, content, mode=0o644):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode())
        path.chmod(mode)
        return path

    def plan(self, *mutations, **top):
        usual = {"file": "guard.py", "find": "10", "replace": "99", "expect": "limit moved"}
        tables = [{"command": f"{sys.executable} -S check.py"} | top]
        tables += [{"name": f"m{n}"} | usual | changes for n, changes in enumerate(mutations or [{}], 1)]
        keys = ("".join(f"{k} = {json.dumps(v)}\n" for k, v in table.items() if v is not None) for table in tables)
        return self.write("mutations.toml", "[[mutation]]\n".join(keys))

    def trial(self, *mutations, **top):
        return run_trial(read_plan(self.plan(*mutations, **top)))

    def outcomes(self, *mutations, **top):
        trial = self.trial(*mutations, **top)
        assert trial.red_before == {}
        return [result.outcome for result in trial.results]

    def state(self):
        return {path: (path.lstat().st_mode, path.is_file() and path.read_bytes()) for path in self.root.rglob("*")}


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")
