"""Reading users' files and writing ours, with errors that name the cause."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from monitor.errors import InputError


def shipped_text(folder: str, name: str) -> str:
    """A file of sql/ or reports/. An install puts those inside this package, and in a clone they lie beside it."""
    package = Path(__file__).parent
    return ((package if (package / folder).is_dir() else package.parent) / folder / name).read_text(encoding="utf-8")


def expanded(path: str | os.PathLike[str]) -> Path:
    """With a leading ~ as the shell reads it. Path.expanduser would raise where there is no such home folder."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.", "Check the path and its permissions.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text.", "Save it with the encoding UTF-8.") from None


def odd_space(text: str) -> str:
    """A hint for a syntax error, if the text holds a space that looks ordinary but is not."""
    names = {"\xa0": "a no-break space", "\u202f": "a no-break space", "\u3000": "a full-width space"}
    return next((f" (there is {names[each]} nearby: retype it as a plain one)" for each in text if each in names), "")


def write_atomically(
    path: Path, content: str | bytes | Iterable[bytes], *, private: bool = False, replace: bool = True
) -> None:
    """Leave either the whole new file or what was there before, whenever the process dies.

    A `private` file gets mode 0600. Without `replace`, an existing file is an error.
    """
    content = content.encode() if isinstance(content, str) else content
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".writing-") as folder:
            draft = Path(folder, "draft")
            draft.touch(mode=0o600 if private else 0o666)
            with draft.open("wb") as file:
                file.writelines([content] if isinstance(content, bytes) else content)
                file.flush()
                os.fsync(file.fileno())
            if replace:
                draft.replace(path)
            else:
                path.hardlink_to(draft)
    except OSError as error:
        if not replace and os.path.lexists(path):
            raise _exists(path) from None
        raise _unwritable(path, error) from None


@contextmanager
def new_private_file(path: Path) -> Iterator[IO[bytes]]:
    """Refuse at once a path that is taken or cannot be written. The file appears, as 0600, if the block succeeds.

    Until then the content is in an unnamed temporary file, so that even a kill leaves nothing behind.
    """
    if os.path.lexists(path):
        raise _exists(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=path.parent) as content:
            yield content
            content.seek(0)
            write_atomically(path, content, private=True, replace=False)
    except OSError as error:
        raise _unwritable(path, error) from None


def check_destinations(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Refuse, before any slow work, to write over a folder or an input. None is an option that was not given."""
    taken = {os.path.realpath(path) for path in inputs if path}
    for path in filter(None, outputs):
        try:
            if path.is_dir():
                raise InputError(f"{path} is a folder.", "Name a file to write.")
        except OSError as error:
            raise _unwritable(path, error) from None
        if os.path.realpath(path) in taken:
            raise InputError(f"Writing {path} would replace a file that this run uses.", "Name another file.")
        taken.add(os.path.realpath(path))


def _exists(path: Path) -> InputError:
    return InputError(f"{path} already exists.", "Name another file, or move that one away.")


def _unwritable(path: Path, error: OSError) -> InputError:
    return InputError(
        f"Cannot write {path}: {error.strerror}.", "Check the folder's permissions and the free disk space."
    )
