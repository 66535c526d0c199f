"""Staying up and calling the job on a cron line.

APScheduler only says that a run is due. The main thread does the running, so two runs cannot overlap.
"""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta, tzinfo
from queue import Empty, SimpleQueue
from time import monotonic

from apscheduler.schedulers.background import BackgroundScheduler

from monitor.cron import Crontab, cron_trigger
from monitor.errors import MonitorError

RETRY_DELAYS = tuple(timedelta(minutes=minutes) for minutes in (1, 2, 4, 8, 16, 32, 60))
CLOCK_CHECK_SECONDS = 60.0


class _Alarm:
    """What the main thread sleeps on. It is a SimpleQueue because a signal handler may not take a lock."""

    def __init__(self) -> None:
        self.stopped = False
        self._rings: SimpleQueue[None] = SimpleQueue()

    def ring(self) -> None:
        self._rings.put(None)

    def stop(self, *_: object) -> None:
        self.stopped = True
        self.ring()

    def rang_within(self, seconds: float) -> bool:
        """Any number of rings during a long run count as one."""
        with suppress(Empty):
            self._rings.get(timeout=seconds)
            while not self._rings.empty():
                self._rings.get()
            return True
        return False


def serve(cron: str, zone: tzinfo, run: Callable[[], bool], say: Callable[[str], None]) -> None:
    """Call `run` now, on the cron line, and again soon after it fails. Return on SIGTERM or SIGINT, between runs."""
    trigger = cron_trigger(cron, zone)
    alarm = _Alarm()
    with _stopping_on_signals(alarm), _ringing(alarm, trigger, zone) as scheduler:
        say(f"Next run: {_next_run(trigger)}. Catching up first.")
        failures = 0
        while not alarm.stopped:
            failures = 0 if _succeeds(run, say) else failures + 1
            if alarm.stopped:
                break
            if failures:
                delay = RETRY_DELAYS[min(failures, len(RETRY_DELAYS)) - 1]
                say(f"The run failed. Trying again by {_written((datetime.now(UTC) + delay).astimezone(zone))}.")
            else:
                delay = timedelta.max
                say(f"Next run: {_next_run(trigger)}.")
            _sleep(alarm, scheduler, delay)
    say("Stopped.")


def _succeeds(run: Callable[[], bool], say: Callable[[str], None]) -> bool:
    try:
        return run()
    except MonitorError as error:
        say(f"Error: {error}")
    except Exception as error:
        # An unforeseen exception's message may quote a note or a password.
        say(f"Error: the run raised {type(error).__name__}.")
    return False


def _sleep(alarm: _Alarm, scheduler: BackgroundScheduler, longest: timedelta) -> None:
    deadline = monotonic() + longest.total_seconds()
    while (left := deadline - monotonic()) > 0 and not alarm.rang_within(min(left, CLOCK_CHECK_SECONDS)):
        # APScheduler sleeps the whole week on a timer that stands still while the machine is suspended.
        scheduler.wakeup()


@contextmanager
def _ringing(alarm: _Alarm, trigger: Crontab, zone: tzinfo) -> Iterator[BackgroundScheduler]:
    scheduler = BackgroundScheduler(timezone=zone)
    # By default a run that is more than a second late is dropped. With None it is never too late.
    scheduler.add_job(alarm.ring, trigger, misfire_grace_time=None, coalesce=True)
    scheduler.start()
    try:
        yield scheduler
    finally:
        scheduler.shutdown()


@contextmanager
def _stopping_on_signals(alarm: _Alarm) -> Iterator[None]:
    earlier = {number: signal.signal(number, alarm.stop) for number in (signal.SIGTERM, signal.SIGINT)}
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


def _next_run(trigger: Crontab) -> str:
    moment = trigger.get_next_fire_time(None, datetime.now(UTC))
    return _written(moment) if moment else "never"


def _written(moment: datetime) -> str:
    return f"{moment:%a %Y-%m-%d %H:%M} {moment.tzinfo}"
