import re
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from monitor import schedule
from monitor.errors import InputError
from tests.conftest import ROOT

PATIENCE_SECONDS = 20
# Half a year away, so that it cannot fire during a test.
MONTH = (datetime.now(UTC).month + 5) % 12 + 1
FAR_OFF = f"0 8 1 {MONTH} *"


def served(*outcomes, during=lambda: None):
    """What `serve` says while its runs return or raise each outcome in turn. SIGTERM comes in the run after those."""
    said, left = [], list(outcomes)

    def run():
        said.append("run")
        if not left:
            signal.raise_signal(signal.SIGTERM)
            return True
        during()
        said.append("ran")
        if isinstance(outcome := left.pop(0), Exception):
            raise outcome
        return outcome

    give_up = threading.Timer(PATIENCE_SECONDS, signal.pthread_kill, (threading.get_ident(), signal.SIGTERM))
    give_up.start()
    try:
        schedule.serve(FAR_OFF, ZoneInfo("Asia/Tokyo"), run, said.append)
    finally:
        give_up.cancel()
    assert said.count("run") == len(outcomes) + 1
    return said


def test_it_says_its_next_run_and_catches_up_at_once():
    handler = signal.getsignal(signal.SIGTERM)
    first, *rest = served()
    assert re.match(rf"Next run: \w+ \d+-{MONTH:02}-01 08:00 Asia/Tokyo\.", first)
    assert rest == ["run", "Stopped."]
    assert signal.getsignal(signal.SIGTERM) == handler


def test_a_bad_line_is_refused_before_any_run():
    with pytest.raises(InputError, match=r"schedule\.cron"):
        schedule.serve("weekly", UTC, pytest.fail, pytest.fail)


def test_retries_back_off_to_an_hour_and_start_afresh_after_a_success(monkeypatch):
    waits = []
    monkeypatch.setattr(schedule, "_sleep_until", lambda due, stops: waits.append(due - datetime.now(UTC)))
    served(*[False] * 9, True, False)
    minutes = [round(wait / timedelta(minutes=1)) if wait < timedelta(days=1) else "cron" for wait in waits]
    assert minutes == [1, 2, 4, 8, 16, 32, 60, 60, 60, "cron", 1]


def test_a_run_that_fails_or_cannot_be_started_is_retried(monkeypatch):
    monkeypatch.setattr(schedule, "RETRY_DELAYS", (timedelta(milliseconds=10),))
    said = "\n".join(served(False, OSError(12, "Cannot allocate memory")))
    assert said.count("Trying again") == 2
    assert "could not be started: Cannot allocate memory." in said


def test_runs_never_overlap_however_often_the_line_fires(monkeypatch):
    monkeypatch.setattr(schedule, "next_run", lambda line, zone, after: after + timedelta(seconds=0.02))
    said = served(True, True, True, during=lambda: time.sleep(0.1))
    assert [line for line in said if line in ("run", "ran")] == ["run", "ran"] * 3 + ["run"]


def test_a_run_that_fell_due_while_the_machine_was_suspended_starts_when_it_wakes(monkeypatch):
    class Later(datetime):
        @classmethod
        def now(cls, zone):
            return datetime.now(zone) + timedelta(days=300)

    def suspend():
        threading.Timer(0.1, monkeypatch.setattr, (schedule, "datetime", Later)).start()

    monkeypatch.setattr(schedule, "CLOCK_CHECK_SECONDS", 0.01)
    assert served(True, during=suspend).count("run") == 2


@contextmanager
def serving():
    """A process whose run lasts until it is given a line."""
    program = (
        "import datetime, monitor.schedule\n"
        f"monitor.schedule.serve({FAR_OFF!r}, datetime.UTC, lambda: print('run') or not print(input()), print)"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen([sys.executable, "-uc", program], cwd=ROOT, text=True, **pipes) as process:
        try:
            assert process.stdout.readline().startswith("Next run")
            assert process.stdout.readline() == "run\n"
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_lets_the_run_end_and_exits_0(number):
    with serving() as process:
        process.send_signal(number)
        assert process.communicate("ended\n", PATIENCE_SECONDS)[0] == "ended\nStopped.\n"
        assert process.returncode == 0


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_between_runs_exits_0(number):
    with serving() as process:
        print("ended", file=process.stdin, flush=True)
        assert process.stdout.readline() == "ended\n"
        assert process.stdout.readline().startswith("Next run")
        process.send_signal(number)
        assert process.communicate(timeout=PATIENCE_SECONDS)[0] == "Stopped.\n"
        assert process.returncode == 0
