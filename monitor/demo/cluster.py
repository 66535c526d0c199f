"""A private PostgreSQL server that lasts no longer than the process that asked for it."""

import os
import pwd
import re
import select
import shutil
import stat
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from psycopg import pq

from monitor.errors import DatabaseError

PROGRAMS_VARIABLE = "MONITOR_POSTGRES_BIN"
USUAL_FOLDERS = (
    "usr/lib/postgresql/*/bin",
    "usr/pgsql-*/bin",
    "usr/local/pgsql/bin",
    "opt/homebrew/opt/postgresql*/bin",
    "usr/local/opt/postgresql*/bin",
    "opt/local/lib/postgresql*/bin",
    "Applications/Postgres.app/Contents/Versions/*/bin",
)
START_SECONDS = 60
# A socket's whole path must fit in 104 bytes on macOS.
LONGEST_PARENT = 60
SETTINGS = {"listen_addresses": "", "port": "5432", "fsync": "off", "timezone": "UTC"}

# Python cannot tidy up after SIGKILL, so a shell does, when its standard input ends: that happens however we die.
# It leaves its standard output to the server alone, so the end of that tells us that the server has gone.
KEEPER = """
folder=$1 postgres=$2
shift 2
trap : HUP INT TERM
exec 2>"$folder/log"
if "$@" </dev/null >&2; then
    cat "$folder/settings" >>"$folder/data/postgresql.auto.conf"
    "$postgres" -D "$folder/data" -k "$folder" &
    server=$!
fi
exec >/dev/null
read -r _
while [ -n "$server" ] && kill -QUIT "$server"; do sleep 0.02; done
rm -rf "$folder"
"""


@dataclass(frozen=True)
class Cluster:
    folder: Path
    port: str = "5432"

    def url(self, database: str = "postgres", user: str = "postgres") -> str:
        user, database, host = (quote(part, safe="") for part in (user, database, str(self.folder)))
        return f"postgresql://{user}@/{database}?host={host}&port={self.port}"


@contextmanager
def throwaway_cluster(
    *, standby_of: Cluster | None = None, settings: Mapping[str, str] | None = None
) -> Iterator[Cluster]:
    """Start an empty server, or a streaming standby of another, on a socket that no other user can reach."""
    programs = server_programs()
    with _without_libpq_variables():
        settings = {**SETTINGS, **(settings or {})}
        cluster = Cluster(_private_folder(settings), settings["port"])
        if standby_of:
            create = [f"{programs}/pg_basebackup", "-d", standby_of.url(), "--write-recovery-conf", "--checkpoint=fast"]
        else:
            create = [f"{programs}/initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C"]
        create += ["--no-sync", f"--pgdata={cluster.folder}/data"]
        with subprocess.Popen(
            ["/bin/sh", "-c", KEEPER, "keeper", cluster.folder, programs / "postgres", *create],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd="/",
            env={**os.environ, "LC_ALL": "C", "PATH": os.defpath},
            start_new_session=True,
            **server_account(),
        ) as keeper:
            assert keeper.stdin
            # A forked child that outlived us would otherwise hold the pipe open.
            os.register_at_fork(after_in_child=keeper.stdin.close)
            try:
                _wait_until_ready(cluster, keeper)
                yield cluster
            finally:
                keeper.stdin.close()
                keeper.wait()


def server_programs() -> Path:
    """The folder that holds initdb and postgres."""
    chosen = os.environ.get(PROGRAMS_VARIABLE)
    for folder in [Path(chosen).absolute()] if chosen else _likely_folders():
        if all(shutil.which(program, path=folder) for program in ("initdb", "postgres")):
            return folder
    if chosen:
        raise DatabaseError(
            f"{PROGRAMS_VARIABLE} names {chosen}, which does not hold initdb and postgres.",
            "Set it to the bin folder of a PostgreSQL server, or unset it.",
        )
    install = "brew install postgresql@17" if sys.platform == "darwin" else "sudo apt-get install postgresql"
    raise DatabaseError(
        "PostgreSQL's server programs (initdb and postgres) were not found.",
        f"Run `{install}`, or set {PROGRAMS_VARIABLE} to the folder that holds them.",
    )


def server_account() -> dict[str, Any]:
    """Arguments for Popen that run a server as someone other than root, which it insists on."""
    if os.geteuid() != 0:
        return {}
    try:
        account = pwd.getpwnam("postgres")
    except KeyError:
        account = pwd.getpwnam("nobody")
    return {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}


def _likely_folders() -> Iterator[Path]:
    if initdb := shutil.which("initdb"):
        yield Path(initdb).resolve().parent
    if pg_config := shutil.which("pg_config"):
        with suppress(OSError, subprocess.CalledProcessError):
            yield Path(subprocess.check_output([pg_config, "--bindir"], text=True, stderr=subprocess.DEVNULL).strip())
    for pattern in USUAL_FOLDERS:
        yield from sorted(Path("/").glob(pattern), key=_version, reverse=True)


def _version(folder: Path) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", str(folder))]


@contextmanager
def _without_libpq_variables() -> Iterator[None]:
    """PGHOSTADDR, PGSERVICE and the like are meant for a real server, and a URL cannot overrule them all."""
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("PG")}
    try:
        yield
    finally:
        os.environ.update(hidden)


def _private_folder(settings: Mapping[str, str]) -> Path:
    account = server_account()
    parent = Path(tempfile.gettempdir()).resolve()
    reachable = not account or all(step.stat().st_mode & stat.S_IXOTH for step in (parent, *parent.parents))
    # Commas and spaces separate the entries in a list of socket folders.
    fits = re.fullmatch(rf"[\w/.-]{{1,{LONGEST_PARENT}}}", str(parent), re.ASCII)
    folder = Path(tempfile.mkdtemp(prefix="monitor-pg-", dir=parent if reachable and fits else "/tmp"))
    file = folder / "settings"
    file.write_text("".join(f"{name} = '{value}'\n" for name, value in settings.items()), encoding="utf-8")
    if account:
        for path in (file, folder):
            os.chown(path, account["user"], account["group"])
    return folder


def _wait_until_ready(cluster: Cluster, keeper: subprocess.Popen[bytes]) -> None:
    assert keeper.stdout
    deadline = time.monotonic() + START_SECONDS
    while pq.PGconn.ping(cluster.url().encode()) != pq.Ping.OK:
        gone, _, _ = select.select([keeper.stdout], [], [], 0.02)
        if gone or time.monotonic() > deadline:
            log = (cluster.folder / "log").read_text(encoding="utf-8", errors="replace")
            raise DatabaseError(
                "The throwaway PostgreSQL server did not start:\n" + "\n".join(log.strip().splitlines()[-5:]),
                f"Check that {cluster.folder.parent} has free space, "
                f"or set {PROGRAMS_VARIABLE} to the bin folder of another PostgreSQL.",
            )
