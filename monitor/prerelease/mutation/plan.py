"""The file of mutations, checked, with its paths resolved and its defaults filled in."""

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


class Mutation(Section):
    name: Text
    file: Path  # in a `Plan`, relative to the root and with no symbolic link in it
    find: Annotated[str, Field(min_length=1)]
    replace: str
    expect: Annotated[str, AfterValidator(_pattern)]
    command: Command = ""
    timeout: Seconds | None = None

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if self.find == self.replace:
            raise ValueError("find and replace are the same, so nothing would be broken")
        return self


class _File(Section):
    command: Command = ""
    timeout: Seconds | None = None
    root: Text = "."
    link: Texts = ()
    mutation: tuple[Mutation, ...]


@dataclass(frozen=True)
class Plan:
    root: Path
    linked: frozenset[Path]  # relative to the root: used in place, not copied
    mutations: tuple[Mutation, ...]


def read_plan(path: Path, *, only: list[str] | None = None, timeout: float | None = None) -> Plan:
    """The mutations named in `only`, or all. `timeout` replaces the one at the top of the file."""
    file = validate(_File, read_toml(path), path, FIX)
    root = Path(realpath(path.parent / file.root))
    if not root.is_dir():
        raise InputError(f"The root {root} is not a folder.", f"Give `root` relative to {path}.")
    _check_names([mutation.name for mutation in file.mutation], only or [], path)
    mutations = []
    for mutation in file.mutation:
        if only and mutation.name not in only:
            continue
        filled = {
            "file": _inside(root, mutation.file),
            "command": mutation.command or file.command,
            "timeout": mutation.timeout or timeout or file.timeout,
        }
        if not filled["command"]:
            raise InputError(f"The mutation {mutation.name!r} has no command.", FIX)
        mutations.append(mutation.model_copy(update=filled))
    return Plan(root, frozenset(_inside(root, name) for name in file.link), tuple(mutations))


def _check_names(names: list[str], wanted: list[str], path: Path) -> None:
    if not names:
        raise InputError(f"{path} has no mutations.", FIX)
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"{path} has more than one mutation named {repeated[0]!r}.", "Give each its own name.")
    if unknown := [name for name in wanted if name not in names]:
        raise InputError(f"{path} has no mutation named {unknown[0]!r}.", "Give --only a whole name from that file.")


def _inside(root: Path, name: str | Path) -> Path:
    place = Path(realpath(root / name))
    if not place.is_relative_to(root):
        raise InputError(
            f"{name} leads to {place}, outside the project {root}. Only the project is copied.",
            'Name a path inside it, or widen the project with `root = ".."` at the top of the file.',
        )
    return place.relative_to(root)
