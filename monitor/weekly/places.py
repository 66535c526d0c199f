"""The ledger and the output folder each belong to one config, so that a second config cannot overwrite them."""

import os
import re
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from sqlite3 import Connection

from monitor.config import Config, load
from monitor.config.values import by_mailbox
from monitor.errors import InputError
from monitor.files import read_text, write_atomically

OWNER_FILE = ".config-file"
COUNTS_FILE = "counts.csv"
KEYS_OF_THE_VERDICT = ("timezone", "history", "fields", "baseline", "events")


def refuse_emptied_ledger(config: Config) -> None:
    with suppress(OSError):
        if config.state.stat().st_size == 0 and _holds_earlier_runs(config):
            raise InputError(
                f"The ledger {config.state} is empty, though {config.output} holds the reports of earlier runs.",
                "Restore it from a backup. To start afresh instead, delete the empty file.",
            )


def refuse_ledger_of_another_database(config: Config, ledger: Connection) -> None:
    """This applies to commands that only read, too: they would show the other clinic's figures."""
    if (owner := _other_owner(config, ledger)) and owner[1] != _database(config):
        raise _belongs_to(config, owner[0])


def claim_ledger(config: Config, ledger: Connection) -> None:
    """Record this config as the ledger's owner, or refuse if another owns it. The caller commits."""
    if owner := _other_owner(config, ledger):
        if not _can_share(config, owner[0]):
            raise _belongs_to(config, owner[0])
    elif config.path:
        claim = _relative(config.path, config.state.parent), _database(config)
        if claim not in map(tuple, ledger.execute("SELECT config, database FROM owner").fetchall()):
            ledger.execute("DELETE FROM owner")
            ledger.execute("INSERT INTO owner VALUES (?, ?)", claim)


def output_folder(config: Config) -> Path:
    """The configured folder or, if another config writes there, a folder inside it that is named after this one."""
    owner = config.output / OWNER_FILE
    other = _other_config(config, config.output, read_text(owner)) if os.path.isfile(owner) else None  # noqa: PTH113
    if config.path and other and other.output.resolve() == config.output.resolve():
        is_namesake = other.path and other.path.name == config.path.name
        return config.output / (config.path.parent.name if is_namesake else config.path.stem)
    return config.output


def claim_output_folder(config: Config) -> None:
    if config.path and output_folder(config) == config.output:
        write_atomically(config.output / OWNER_FILE, _relative(config.path, config.output))


def _holds_earlier_runs(config: Config) -> bool:
    """Whether `run` or `backfill` has written here. Version 0.1 left only reports, and no counts or owner file."""
    if (config.output / OWNER_FILE).exists():
        return (output_folder(config) / COUNTS_FILE).exists()
    return any(config.output.glob("????-W??.html"))


def _other_owner(config: Config, ledger: Connection) -> tuple[Config, str] | None:
    """The other config that owns the ledger, if any, and a digest of the database that it last read."""
    row = ledger.execute("SELECT config, database FROM owner").fetchone()
    other = _other_config(config, config.state.parent, row["config"]) if row else None
    return (other, row["database"]) if other and other.state.resolve() == config.state.resolve() else None


def _can_share(config: Config, other: Config) -> bool:
    """Two configs can share a ledger if they reach the same verdicts, and nobody is due two different messages."""
    if any(getattr(other, key) != getattr(config, key) for key in KEYS_OF_THE_VERDICT):
        return False
    if config.webhook and other.webhook and config.webhook != other.webhook:
        return False
    ours, theirs = (by_mailbox(each.email.to if each.email else ()) for each in (config, other))
    return config.language == other.language or ours.keys().isdisjoint(theirs)


def _belongs_to(config: Config, other: Config) -> InputError:
    return InputError(
        f"The ledger {config.state} belongs to another config, {other.path}.",
        'Give this one a ledger of its own, as state = "second.db", at the top of the file. To watch another part of '
        "the same notes, add [[fields]] to the first config instead. If this one replaces the first, remove that file.",
    )


def _database(config: Config) -> str:
    """A digest of the database's URL, without the user and password."""
    url = config.database.url.get_secret_value().strip()
    return sha256(re.sub(r"//[^/]*@|[?& ]?\b(user|password) ?= ?[^& ]*", "", url).encode()).hexdigest()[:8]


def _relative(path: Path, folder: Path) -> str:
    """A relative path, so that the set-up can be moved. A link is not followed, since a deployment may repoint it."""
    return os.path.relpath(path, folder.resolve())


def _other_config(config: Config, folder: Path, name: str) -> Config | None:
    """Load the config of that name. None if it is this very config, or can no longer be loaded."""
    path = (folder.resolve() / name).resolve()
    with suppress(InputError):
        if config.path and path != config.path.resolve():
            return load(path)
    return None
