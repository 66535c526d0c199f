"""The file of mutations."""

import re
import shlex
from collections import Counter
from dataclasses import dataclass
from os.path import realpath
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from monitor.config import Text, Texts
from monitor.errors import InputError
from monitor.toml import Section, read_toml, validate

FIX = "Give a `command`, then [[mutation]] tables of name, file, find, replace and expect. See docs/mutate.md."


def _pattern(text: str) -> str:
    try:
        re.compile(text)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"is not a regular expression ({error}); put \\ before a literal ( [ * + or ?") from None
    return text


def _command_line(command: object) -> object:
    return shlex.join(map(str, command)) if isinstance(command, list) else command


Seconds = Annotated[float, Field(strict=True, gt=0, le=86_400)]
Command = Annotated[Text, BeforeValidator(_command_line)]


class _Table(Section):
    name: Text
    file: Text
    find: Annotated[str, Field(min_length=1)]
    replace: str
    expect: Annotated[str, AfterValidator(_pattern)]
    command: Command | None = None
    timeout: Seconds | None = None

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if self.find == self.replace:
            raise ValueError("find and replace are the same, so nothing would be broken")
        return self


class _File(Section):
    command: Command | None = None
    timeout: Seconds | None = None
    root: Text = "."
    link: Texts = ()
    mutation: tuple[_Table, ...]


@dataclass(frozen=True)
class Mutation:
    name: str
    file: Path  # relative to the root, with no symbolic link in it
    find: str
    replace: str
    expect: str
    command: str
    timeout: float | None


@dataclass(frozen=True)
class Project:
    root: Path
    linked: frozenset[Path] = frozenset()  # relative to the root: used in place, not copied


@dataclass(frozen=True)
class Plan:
    project: Project
    mutations: tuple[Mutation, ...]


def read_plan(path: Path, *, only: list[str] | None = None, timeout: float | None = None) -> Plan:
    """The mutations named in `only`, or all. `timeout` replaces the one at the top of the file."""
    file = validate(_File, read_toml(path), path, FIX)
    root = Path(realpath(path.parent / file.root))
    if not root.is_dir():
        raise InputError(f"The root {root} is not a folder.", f"Give `root` relative to {path}.")
    _check_names([table.name for table in file.mutation], only or [], path)
    mutations = tuple(
        _mutation(table, root, file.command, timeout or file.timeout)
        for table in file.mutation
        if not only or table.name in only
    )
    return Plan(Project(root, frozenset(_inside(root, name) for name in file.link)), mutations)


def _check_names(names: list[str], wanted: list[str], path: Path) -> None:
    if not names:
        raise InputError(f"{path} has no mutations.", FIX)
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"{path} has more than one mutation named {repeated[0]!r}.", "Give each its own name.")
    if unknown := [name for name in wanted if name not in names]:
        raise InputError(f"{path} has no mutation named {unknown[0]!r}.", "Give --only a whole name from that file.")


def _mutation(table: _Table, root: Path, command: str | None, timeout: float | None) -> Mutation:
    command = table.command or command
    if command is None:
        raise InputError(f"The mutation {table.name!r} has no command.", "Put `command` at the top, or in its table.")
    file = _inside(root, table.file)
    return Mutation(table.name, file, table.find, table.replace, table.expect, command, table.timeout or timeout)


def _inside(root: Path, name: str) -> Path:
    place = Path(realpath(root / name))
    if not place.is_relative_to(root):
        raise InputError(
            f"{name!r} leads to {place}, outside the project {root}. Only the project is copied.",
            'Name a path inside it, or widen the project with `root = ".."` at the top of the file.',
        )
    return place.relative_to(root)
