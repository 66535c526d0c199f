"""Reading users' files and writing ours, with errors that name the cause."""

import os
import tempfile
from pathlib import Path

from monitor.errors import InputError


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.", "Check the path and its permissions.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text.", "Save it with the encoding UTF-8.") from None


def write_atomically(path: Path, content: str | bytes, *, private: bool = False, replace: bool = True) -> None:
    """Leave either the whole new file or what was there before, whenever the process dies.

    A `private` file gets mode 0600. Without `replace`, an existing file is an error.
    """
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".writing-") as folder:
            draft = Path(folder, "draft")
            draft.touch(mode=0o600 if private else 0o666)
            with draft.open("wb") as file:
                file.write(content.encode() if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
            if replace:
                draft.replace(path)
            else:
                path.hardlink_to(draft)
    except OSError as error:
        if not replace and os.path.lexists(path):
            raise InputError(f"{path} already exists.", "Name another file, or move that one away.") from None
        raise InputError(
            f"Cannot write {path}: {error.strerror}.", "Check the folder's permissions and the free disk space."
        ) from None
