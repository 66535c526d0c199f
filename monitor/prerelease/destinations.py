"""The files that a check was asked to write, looked at before its slow or costly work begins."""

from collections.abc import Iterable
from os.path import realpath
from pathlib import Path

from monitor.errors import InputError


def check_destinations(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """None stands for an option that was not given."""
    taken = {realpath(path) for path in inputs if path}
    for path in filter(None, outputs):
        if path.is_dir():
            raise InputError(f"{path} is a folder.", "Name a file to write.")
        if realpath(path) in taken:
            raise InputError(f"Writing {path} would replace a file that this run uses.", "Name another file.")
        taken.add(realpath(path))
