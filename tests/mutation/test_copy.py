"""The command sees the mutation, whatever the layout, and the user's files are never written."""

import os
import py_compile
import shutil
import subprocess
import sys
import tempfile
import venv

import pytest

from monitor.errors import InputError

CHECK = "from {} import LIMIT\nassert LIMIT == 10, 'limit moved'\n"


def outcomes_leaving_no_trace(project, *mutations, **top):
    project.plan(*mutations, **top)
    before = project.state()
    outcomes = project.outcomes(*mutations, **top)
    assert project.state() == before
    return outcomes


def test_bytecode_of_the_original_is_not_used(project):
    py_compile.compile(project.root / "guard.py", invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)
    assert outcomes_leaving_no_trace(project) == ["caught"]


@pytest.mark.parametrize(
    ("files", "module"),
    [
        (["src/limits.py"], "limits"),
        (["src/app/limits.py"], "app.limits"),
        (["backend/lib/app/limits.py", "backend/lib/app/__init__.py"], "app.limits"),
        (["src/limits.py", "src/__init__.py", "src/random.py"], "src.limits"),
    ],
)
def test_the_copy_is_imported_before_an_installed_version(project, tmp_path, monkeypatch, files, module):
    for name in files:
        project.write(name, "LIMIT = 10\n")
    installed = shutil.copytree(project.root, tmp_path / "installed")
    monkeypatch.setenv("PYTHONPATH", f"{installed}/backend/lib")
    project.write("check.py", "from random import seed\n" + CHECK.format(module))
    assert project.outcomes({"file": files[0]}) == ["caught"]


@pytest.mark.parametrize("command", [".venv/bin/check", "check", "env -i .venv/bin/python -I .venv/bin/check"])
def test_a_virtual_environment_runs_its_editable_install_from_the_copy(project, monkeypatch, command):
    venv.create(project.root / ".venv", symlinks=True)
    packages = ".venv/lib/python{}.{}/site-packages".format(*sys.version_info)
    project.write(".venv/CACHEDIR.TAG", "")
    project.write("odd/limits.py", "LIMIT = 10\n")
    project.write(f"{packages}/__editable__.app.pth", f"{project.root}/odd\n")
    os.truncate(project.write(f"{packages}/large/model.bin", ""), 2 * 10**9)
    script = f"#!{project.root}/.venv/bin/python\nimport large\n" + CHECK.format("limits")
    project.write(".venv/bin/check", script, 0o755)
    monkeypatch.setenv("PATH", f"{project.root}/.venv/bin:{os.environ['PATH']}")
    assert project.outcomes({"file": "odd/limits.py"}, command=command) == ["caught"]


def test_node_modules_is_linked_and_its_workspaces_lead_to_the_copy(project):
    project.write("packages/limits/index.js", "10")
    script = "#!/bin/sh\ngrep 10 node_modules/@app/limits/index.js || ! echo limit moved"
    project.write("node_modules/runner/run", script, 0o755)
    for link, target in {".bin/run": "../runner/run", "@app/limits": "../../packages/limits"}.items():
        (project.root / "node_modules" / link).parent.mkdir()
        (project.root / "node_modules" / link).symlink_to(target)
    command = "test -L node_modules/runner && touch node_modules/.cache && node_modules/.bin/run"
    assert outcomes_leaving_no_trace(project, {"file": "packages/limits/index.js"}, command=command) == ["caught"]


@pytest.mark.parametrize("file", ["guard.py", "absolute.py", "around.py", "loop/guard.py"])
def test_no_link_leads_a_write_back_to_the_original(project, file):
    links = {"absolute.py": project.root / "guard.py", "around.py": "../project/guard.py", "loop": project.root}
    for link, target in (links | {"dangling": "nothing", "itself": "itself"}).items():
        (project.root / link).symlink_to(target)
    os.mkfifo(project.root / "pipe")
    command = f"echo >> absolute.py; echo >> around.py; touch loop/new dangling; {sys.executable} -S check.py"
    assert outcomes_leaving_no_trace(project, {"file": file}, command=command) == ["caught"]


def test_a_target_that_links_out_of_the_project_is_refused(project, tmp_path):
    (project.root / "guard.py").rename(tmp_path / "guard.py")
    (project.root / "guard.py").symlink_to(tmp_path / "guard.py")
    with pytest.raises(InputError, match="outside the project"):
        project.trial()
    assert project.outcomes(root="..", command=f"cd project && {sys.executable} -S check.py") == ["caught"]


@pytest.mark.parametrize("file", ["node_modules/left/guard.py", "data/guard.py"])
def test_a_target_that_is_linked_rather_than_copied_is_refused(project, file):
    original = project.write(file, "LIMIT = 10")
    with pytest.raises(InputError, match="is not copied"):
        project.trial({"file": file}, link=["data"])
    assert original.read_text() == "LIMIT = 10"


def test_a_read_only_script_is_mutated_and_still_runs(project):
    project.write("guard.sh", "#!/bin/sh\ntest 10 -lt 20 || ! echo limit moved", 0o555)
    assert outcomes_leaving_no_trace(project, {"file": "guard.sh"}, command="./guard.sh") == ["caught"]


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_git_works_in_the_copy_without_touching_the_repository(project):
    commit = "git init -q && git add . && git -c user.name=a -c user.email=a@example.org commit -qm first"
    subprocess.run(commit, shell=True, cwd=project.root, check=True)
    command = "git add . && git diff --cached --exit-code HEAD guard.py"
    assert outcomes_leaving_no_trace(project, {"expect": r"\+LIMIT = 99"}, command=command) == ["caught"]


def test_a_large_project_is_refused_until_its_data_is_linked(project):
    os.truncate(project.write("recordings/all.wav", ""), 2 * 10**9)
    with pytest.raises(InputError, match=r'link = \["recordings"\]'):
        project.trial()
    command = f"test -s recordings/all.wav && {sys.executable} -S check.py"
    assert project.outcomes(link=["recordings"], command=command) == ["caught"]


def test_the_temporary_folder_may_lie_inside_the_project_and_is_left_empty(project, monkeypatch):
    (project.root / "tmp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(project.root / "tmp"))
    assert (project.outcomes(), list((project.root / "tmp").iterdir())) == (["caught"], [])
