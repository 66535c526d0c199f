"""Calls the job at the times of a cron line. One thread waits and runs in turn, so two runs cannot overlap."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta, tzinfo
from queue import Empty, SimpleQueue

from monitor.cron import next_run

RETRY_DELAYS = tuple(timedelta(minutes=minutes) for minutes in (1, 2, 4, 8, 16, 32, 60))
CLOCK_CHECK_SECONDS = 60.0


def serve(cron: str, zone: tzinfo, run: Callable[[], bool], say: Callable[[str], None]) -> None:
    """Call `run` now, on the cron line, and again soon after it fails. Return on SIGTERM or SIGINT, between runs."""
    with _stop_signals() as stops:
        say(f"Next run: {_written(next_run(cron, zone, datetime.now(UTC)), zone)}. Catching up first.")
        failures = 0
        while stops.empty():
            # Worked out beforehand, so that a time which passes during the run is not missed.
            due = next_run(cron, zone, datetime.now(UTC))
            failures = 0 if _succeeds(run, say) else failures + 1
            if not stops.empty():
                break
            if failures:
                due = min(due, datetime.now(UTC) + RETRY_DELAYS[min(failures, len(RETRY_DELAYS)) - 1])
                say(f"The run failed. Trying again by {_written(due, zone)}.")
            else:
                say(f"Next run: {_written(due, zone)}.")
            _sleep_until(due, stops)
    say("Stopped.")


def _succeeds(run: Callable[[], bool], say: Callable[[str], None]) -> bool:
    try:
        return run()
    except OSError as error:
        say(f"Error: the run could not be started: {error.strerror}.")
        return False


def _sleep_until(due: datetime, stops: SimpleQueue[int]) -> None:
    # Sleep a minute at a time, since a timer stands still while the machine is suspended.
    while stops.empty() and (left := (due - datetime.now(UTC)).total_seconds()) > 0:
        with suppress(Empty):
            stops.put(stops.get(timeout=min(left, CLOCK_CHECK_SECONDS)))


@contextmanager
def _stop_signals() -> Iterator[SimpleQueue[int]]:
    """Yield a queue that receives SIGTERM and SIGINT. It is a SimpleQueue because a handler may not take a lock."""
    stops: SimpleQueue[int] = SimpleQueue()
    earlier = {
        each: signal.signal(each, lambda number, _: stops.put(number)) for each in (signal.SIGTERM, signal.SIGINT)
    }
    try:
        yield stops
    finally:
        for each, handler in earlier.items():
            signal.signal(each, handler)


def _written(moment: datetime, zone: tzinfo) -> str:
    return f"{moment.astimezone(zone):%a %Y-%m-%d %H:%M} {zone}"
