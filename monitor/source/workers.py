"""Work done in another process, since reading rows in threads would keep them all waiting on one interpreter."""

import multiprocessing
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from typing import TypeVar

from monitor.errors import DatabaseError

# Forking saves a second start-up, but is not safe on macOS.
START_METHOD = "fork" if sys.platform == "linux" else "spawn"

Result = TypeVar("Result")


@contextmanager
def in_another_process(work: Callable[[], Result]) -> Iterator[Callable[[], Result]]:
    """Start the work, and yield a function that waits for its result. Leaving the block stops it."""
    context = multiprocessing.get_context(START_METHOD)
    ours, theirs = context.Pipe(duplex=False)
    worker = context.Process(target=_serve, args=(work, ours, theirs), daemon=True)  # type: ignore[attr-defined]

    def result() -> Result:
        try:
            answer: Result | Exception = ours.recv()
        except EOFError:
            raise DatabaseError(
                "A process that was reading the history died.", "Check the memory, or set database.connections = 1."
            ) from None
        if isinstance(answer, Exception):
            raise answer
        return answer

    with ours:
        with theirs:
            worker.start()
        try:
            yield result
        finally:
            worker.terminate()
            worker.join()


def _serve(work: Callable[[], object], parents_end: Connection, answers: Connection) -> None:
    # Holding both ends, an orphan would wait for ever to be heard.
    parents_end.close()
    with suppress(BaseException):
        try:
            answers.send(work())
        except Exception as error:
            # Printed here, its message could quote a note.
            answers.send(error)
