"""A copy of a project that runs like the original and does not lead back to its sources.

Installed packages are too large to copy, but linking all of .venv or node_modules would bring along the scripts and
editable installs that point at the original. So those folders are rebuilt down to the packages, and each is linked.
"""

import os
import re
import shutil
from collections import Counter
from collections.abc import Iterator
from enum import Enum, auto
from os.path import realpath
from pathlib import Path

from monitor.errors import InputError

MAX_BYTES = 10**9
_MAX_SCRIPT_BYTES = 2**20
_CACHES = ("__pycache__", ".tox", ".nox", "node_modules/.cache", "node_modules/.vite", "node_modules/.vite-temp")
_GIT_EXTRAS = (".git/lfs", ".git/modules", ".git/worktrees")
_VENV_FOLDERS = re.compile(r"bin|lib(64)?(/[^/]+(/site-packages)?)?")
_VENV_POINTERS = re.compile(r"pyvenv\.cfg|bin/[^/]+|.*/(.*\.pth|.*\.egg-link|_+editable.*\.py)")


class _Step(Enum):
    SKIP = auto()
    ENTER = auto()
    COPY = auto()
    LINK = auto()
    REPOINT = auto()  # a symbolic link
    REWRITE = auto()  # a small file that may spell out the project's path
    BORROW = auto()  # git's objects


def copy_project(root: Path, linked: frozenset[Path], copy: Path, scratch: Path) -> None:
    """Make the folder `copy`. `scratch`, which holds it, is left out in case it lies inside the project."""
    fixed = {root / path: _Step.LINK for path in linked} | {scratch: _Step.SKIP}
    try:
        steps = list(_survey(root, fixed))
        _refuse_if_large(root, [path for path, step in steps if step is _Step.COPY])
        copy.mkdir(parents=True)
        for path, step in steps:
            _take(step, path, root, copy)
    except OSError as error:
        raise InputError(
            f"Cannot copy {error.filename or root}: {error.strerror}.",
            'Check its permissions and the free space in TMPDIR, or use it in place: link = ["its folder"].',
        ) from None


def moved(path: str, root: Path, copy: Path) -> str:
    """Where an absolute path inside the project lies in the copy. Any other path stays as it is."""
    place = Path(realpath(path))
    return str(copy / place.relative_to(root)) if Path(path).is_absolute() and place.is_relative_to(root) else path


def _survey(folder: Path, fixed: dict[Path, _Step], venv: Path | None = None) -> Iterator[tuple[Path, _Step]]:
    """What to do with each path, a folder before its contents."""
    for path in folder.iterdir():
        step = fixed.get(path) or _step(path, venv)
        yield path, step
        if step is _Step.ENTER:
            yield from _survey(path, fixed, path if _is_venv(path) else venv)


def _step(path: Path, venv: Path | None) -> _Step:
    # A .git that is a file or a link would point git at the original's index.
    if _named(path, _CACHES) or (path.name == ".git" and (path.is_symlink() or path.is_file())):
        return _Step.SKIP
    if path.is_symlink():
        return _Step.REPOINT
    if venv:
        return _step_in_venv(path, path.relative_to(venv).as_posix())
    if path.is_dir():
        return _step_for_folder(path)
    return _Step.COPY if path.is_file() else _Step.SKIP


def _step_in_venv(path: Path, name: str) -> _Step:
    if path.is_dir():
        return _Step.ENTER if _VENV_FOLDERS.fullmatch(name) else _Step.LINK
    return _Step.REWRITE if _VENV_POINTERS.fullmatch(name) and path.stat().st_size < _MAX_SCRIPT_BYTES else _Step.LINK


def _step_for_folder(path: Path) -> _Step:
    if _is_venv(path):
        return _Step.ENTER
    if _named(path, (".git/objects",)):
        return _Step.BORROW
    if _named(path, _GIT_EXTRAS) or (path / "CACHEDIR.TAG").exists():
        return _Step.SKIP
    is_package = path.match("node_modules/[!@]*") or path.match("node_modules/@*/*")
    return _Step.LINK if (is_package and path.name != ".bin") or (path / "conda-meta").is_dir() else _Step.ENTER


def _is_venv(folder: Path) -> bool:
    return (folder / "pyvenv.cfg").is_file()


def _named(path: Path, names: tuple[str, ...]) -> bool:
    return path.name in names or "/".join(path.parts[-2:]) in names


def _refuse_if_large(root: Path, files: list[Path]) -> None:
    sizes = Counter[str]()
    for file in files:
        sizes[file.relative_to(root).parts[0]] += file.stat().st_size
    if (total := sizes.total()) > MAX_BYTES:
        [(largest, _)] = sizes.most_common(1)
        raise InputError(
            f"{root} holds {total / 1e9:.1f} GB to copy for every run, and the limit is {MAX_BYTES / 1e9:g} GB.",
            f'Use what the command only reads in place, with link = ["{largest}"] at the top of the file.',
        )


def _take(step: _Step, path: Path, root: Path, copy: Path) -> None:
    twin = copy / path.relative_to(root)
    match step:
        case _Step.ENTER:
            twin.mkdir()
        case _Step.COPY:
            shutil.copy2(path, twin)
        case _Step.LINK:
            twin.symlink_to(path)
        case _Step.REPOINT:
            twin.symlink_to(moved(realpath(path), root, copy))
        case _Step.REWRITE:
            twin.write_bytes(_rewritten(path.read_bytes(), root, copy))
            shutil.copymode(path, twin)
        case _Step.BORROW:
            (twin / "info").mkdir(parents=True)
            (twin / "info/alternates").write_bytes(os.fsencode(path) + b"\n")


def _rewritten(content: bytes, root: Path, copy: Path) -> bytes:
    if b"\0" in content:
        return content
    whole_path = rb"(?<![\w./-])" + re.escape(os.fsencode(root)) + rb"(?=[/'\"\r\n]|\Z)"
    return re.sub(whole_path, lambda _: os.fsencode(copy), content)
