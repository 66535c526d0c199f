"""Where the commands run: a fresh copy for each, all taken from one snapshot of the project."""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from os.path import realpath
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

from monitor.errors import InputError
from monitor.prerelease.mutation.copying import copy_project, moved
from monitor.prerelease.mutation.plan import Plan
from monitor.prerelease.shell import Finished, run_command


@dataclass(frozen=True)
class Workspace:
    plan: Plan
    snapshot: Path
    scratch: Path
    targets: tuple[Path, ...]  # the files to mutate, less any that are missing

    def read(self, file: Path) -> bytes | None:
        path = self.snapshot / file
        return path.read_bytes() if path.is_file() else None

    def run(self, command: str, timeout: float, stop: Event, changed: dict[Path, bytes]) -> Finished:
        """Run in a copy of its own, so that what one broken guard lets through cannot sway the next run."""
        with TemporaryDirectory(dir=self.scratch, ignore_cleanup_errors=True) as folder:
            copy = Path(folder, self.snapshot.name)
            copy_project(self.snapshot, self.plan.linked, copy, self.scratch)
            for file in self.targets:
                # Changed or not, it must look new to a build cache that saw another version of it.
                (copy / file).touch()
            for file, content in changed.items():
                _overwrite(copy / file, content)
            return run_command(command, timeout=timeout, stop=stop, cwd=copy, env=self._environment(copy))

    def _environment(self, copy: Path) -> dict[str, str]:
        env = dict(os.environ)
        for name in env.keys() & {"PATH", "PYTHONPATH", "NODE_PATH", "VIRTUAL_ENV"}:
            env[name] = os.pathsep.join(moved(entry, self.plan.root, copy) for entry in env[name].split(os.pathsep))
        if (copy / ".venv").exists():
            # `uv run` would otherwise reinstall the project, through the links, in the original's environment.
            env["UV_NO_SYNC"] = "1"
        first = [str(folder) for folder in (copy, *_import_roots(copy, self.targets))]
        return env | {
            "PYTHONPATH": os.pathsep.join(filter(None, [*first, env.get("PYTHONPATH")])),
            "PYTHONDONTWRITEBYTECODE": "1",
            "PWD": str(copy),
        }


@contextmanager
def open_workspace(plan: Plan) -> Iterator[Workspace]:
    with TemporaryDirectory(prefix="monitor-mutate-", ignore_cleanup_errors=True) as folder:
        scratch = Path(realpath(folder))
        root = scratch / "snapshot" / plan.root.name
        copy_project(plan.root, plan.linked, root, scratch)
        files = dict.fromkeys(mutation.file for mutation in plan.mutations)
        targets = tuple(file for file in files if (plan.root / file).is_file())
        for file in targets:
            if not (root / file).exists() or (root / file).resolve() != root / file:
                raise InputError(
                    f"{file} is not copied: it is in an installed package, a cache or a folder listed in `link`.",
                    "Mutate the project's own source, and keep it out of `link`.",
                )
        yield Workspace(plan, root, scratch, targets)


def _overwrite(path: Path, content: bytes) -> None:
    mode = path.stat().st_mode
    path.chmod(mode | stat.S_IWUSR)
    path.write_bytes(content)
    path.chmod(mode)


def _import_roots(copy: Path, targets: tuple[Path, ...]) -> list[Path]:
    """The folders from which the mutated Python files are imported, which must come before any installed version."""
    roots = set()
    for file in (file for file in targets if file.suffix == ".py"):
        packages = [folder for folder in file.parents if folder.name and (copy / folder / "__init__.py").exists()]
        sources = [folder for folder in file.parents if folder.name == "src" and folder not in packages]
        roots.update(sources or [package.parent for package in packages[-1:]])
    # A folder that holds, say, types.py is not imported from directly: it would hide the standard library's module.
    return [
        copy / root
        for root in sorted(roots - {Path()})
        if not any(module.stem in sys.stdlib_module_names for module in (copy / root).glob("*.py"))
    ]
