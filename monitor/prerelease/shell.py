"""Running a user's shell command so that nothing it starts outlives its time-out, or us."""

import os
import selectors
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import Literal, TypeVar

# This much is kept from each end of the output, so a command that prints for ever cannot fill the memory.
KEPT_BYTES = 8 * 2**20
_READ_BYTES = 2**20
_STDERR = {"merge": subprocess.STDOUT, "discard": subprocess.DEVNULL, "show": None}

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Finished:
    exit_code: int | None  # None after a time-out; negative after a signal
    output: str
    seconds: float

    @property
    def ending(self) -> str:
        if self.exit_code is None:
            return f"timed out after {self.seconds:.1f} s"
        if self.exit_code < 0:
            return f"was killed by signal {-self.exit_code}"
        meaning = {126: " (not executable)", 127: " (command not found)"}.get(self.exit_code, "")
        return f"exited with {self.exit_code}{meaning}"


def run_command(
    command: str,
    *,
    timeout: float,
    stop: Event,
    env: Mapping[str, str],
    cwd: Path | None = None,
    stdin: bytes = b"",
    stderr: Literal["merge", "discard", "show"] = "merge",
) -> Finished:
    """Run `command` in `sh`. Setting `stop` kills it and raises CancelledError."""
    started = time.monotonic()
    # Unlike a pipe, a file with no name never blocks on a command that does not read its input.
    with tempfile.TemporaryFile() as given, _process_group() as group:
        given.write(stdin)
        given.seek(0)
        with subprocess.Popen(
            command,
            shell=True,
            cwd=cwd,
            env=env,
            stdin=given,
            stdout=subprocess.PIPE,
            stderr=_STDERR[stderr],
            process_group=group,
        ) as process:
            try:
                output = _collect(process, started + timeout, stop)
            finally:
                if (exit_code := process.poll()) is None:
                    # Some programs, such as `timeout`, leave for a group of their own.
                    _kill_group(process.pid)
                    process.kill()
    return Finished(exit_code, output.decode(errors="replace"), time.monotonic() - started)


def in_parallel(
    work: Callable[[Item, Event], Result], items: Sequence[Item], jobs: int, finished: Callable[[], None]
) -> list[Result]:
    """`work(item, stop)` for each item, in their order. An error or an interruption sets `stop` for the rest."""
    stop = Event()
    pool = ThreadPoolExecutor(jobs)
    try:
        futures = [pool.submit(work, item, stop) for item in items]
        for future in as_completed(futures):
            future.result()
            finished()
        return [future.result() for future in futures]
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


@contextmanager
def _process_group() -> Iterator[int]:
    """A new group whose leader kills it once our end of a pipe closes, as it does even if we get SIGKILL."""
    with subprocess.Popen("read _; kill -s KILL 0", shell=True, stdin=subprocess.PIPE, process_group=0) as leader:
        try:
            yield leader.pid
        finally:
            _kill_group(leader.pid)


def _kill_group(group: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)


def _collect(process: subprocess.Popen[bytes], deadline: float, stop: Event) -> bytearray:
    """Read until the process ends, not until the pipe does: a server that it left behind may hold that open."""
    assert process.stdout
    output = bytearray()
    with selectors.DefaultSelector() as pipe:
        pipe.register(process.stdout, selectors.EVENT_READ)
        while time.monotonic() < deadline:
            if stop.is_set():
                raise CancelledError
            ended = process.poll() is not None
            ready = pipe.select(0 if ended else 0.05)
            chunk = os.read(process.stdout.fileno(), _READ_BYTES) if ready else b""
            output += chunk
            if len(output) > 3 * KEPT_BYTES:
                del output[KEPT_BYTES:-KEPT_BYTES]
            if ended and not chunk:
                break
            if ready and not chunk:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(0.05)
    return output
