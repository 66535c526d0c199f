"""Work done in another process, since reading rows in threads would keep them all waiting on one interpreter."""

import os
import pickle
import signal
import socket
import subprocess
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn, TypeVar

from monitor.errors import DatabaseError

Result = TypeVar("Result")

_may_fork = False
_FRESH_WORKER = (
    "import pickle, socket, sys; line = socket.socket(fileno=0); given = line.makefile('rb'); "
    "sys.path[:] = pickle.load(given); from monitor.source.workers import serve; serve(pickle.load(given), line)"
)


def allow_forking() -> None:
    """Forking saves each worker's start-up. It is for the command line: it is not safe in a notebook, nor on macOS."""
    global _may_fork
    _may_fork = sys.platform == "linux"


def may_fork() -> bool:
    return _may_fork


@contextmanager
def in_another_process(work: Callable[[], Result]) -> Iterator[Callable[[], Result]]:
    """Start the work, and yield a function that waits for its result. Leaving the block stops it."""
    ours, theirs = socket.socketpair()

    def result() -> Result:
        try:
            with ours.makefile("rb") as answers:
                answer: Result | Exception = pickle.load(answers)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise DatabaseError(
                "A process that was reading the history died.", "Check the memory, or set database.connections = 1."
            ) from None
        if isinstance(answer, Exception):
            raise answer
        return answer

    with ours, (_forked if _may_fork else _fresh)(work, ours, theirs):
        yield result


def serve(work: Callable[[], object], line: socket.socket) -> NoReturn:
    def die_with_parent() -> None:
        with suppress(OSError):
            line.recv(1)
        os._exit(1)

    with suppress(BaseException):
        threading.Thread(target=die_with_parent, daemon=True).start()
        try:
            answer = work()
        except Exception as error:
            answer = error  # Printed here, its message could quote a note.
        line.sendall(pickle.dumps(answer))
    os._exit(0)


@contextmanager
def _forked(work: Callable[[], object], ours: socket.socket, theirs: socket.socket) -> Iterator[None]:
    # Python warns of any other thread. Ours, the watcher, holds no lock at a fork.
    with theirs, warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        if not (pid := os.fork()):
            ours.close()
            serve(work, theirs)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)


@contextmanager
def _fresh(work: Callable[[], object], ours: socket.socket, theirs: socket.socket) -> Iterator[None]:
    """Unlike multiprocessing's, this process does not run the caller's script again."""
    with theirs:
        worker = subprocess.Popen(
            [sys.executable, "-P", "-c", _FRESH_WORKER], stdin=theirs.fileno(), start_new_session=True
        )
    with worker:
        try:
            with suppress(OSError):  # Its death is reported when its result is asked for.
                ours.sendall(pickle.dumps(sys.path) + pickle.dumps(work))
            yield
        finally:
            worker.kill()
