"""Real processes: killed, out of disk, racing one another, and started by `schedule`."""

import signal
import subprocess
import sys
import time
from datetime import UTC, datetime

import pytest

from monitor.weeks import Week
from tests.clinic import monday_after
from tests.conftest import ROOT
from tests.postgres import wait_until
from tests.run.team import QUIET


def start(team, *arguments):
    command = [sys.executable, "-m", *arguments, "--config", team.clinic.path]
    return subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def finish(process):
    try:
        output, _ = process.communicate(timeout=60)
    finally:
        process.kill()
    return process.returncode, output


def sabotaged_run(team, week, harm, after):
    return finish(start(team, "tests.run.sabotage", harm, f"monitor.{after}", "run", "--as-of", monday_after(week)))


@pytest.mark.parametrize(
    ("after", "emails", "posts"),
    [
        ("weekly.pipeline.assess", 1, 1),
        ("ledger.announcements.note", 1, 1),
        ("ledger.outbox.enqueue", 1, 1),
        ("weekly.pipeline._store", 1, 1),
        ("deliver.smtp._connect", 1, 1),
        # Accepted but not yet marked: the one moment at which a message can repeat.
        ("deliver.smtp.send", 2, 1),
        ("deliver.webhook.post", 1, 2),
        ("weekly.send.send_pending", 1, 1),
        ("ledger.reported.note_success", 1, 1),
    ],
)
def test_a_kill_after_any_step_loses_no_week_and_no_alert(team, risen, after, emails, posts):
    code, output = sabotaged_run(team, risen, "kill", after)
    assert code == -signal.SIGKILL, output
    team.run(risen, hours=11)
    assert [subject.partition(":")[0] for subject in team.subjects] == ["Higher"] * emails
    assert len({mail.message["Message-ID"] for mail in team.mail.received}) == 1
    assert team.alerts == [("rate_up", risen)] * posts
    assert team.rows("SELECT count(DISTINCT week) FROM measurements") == [(13,)]


def test_a_kill_while_the_ledger_is_being_made_leaves_one_that_opens(team):
    week = team.history([QUIET])
    assert sabotaged_run(team, week, "kill", "ledger.file._format_of")[0] == -signal.SIGKILL
    team.run(week)
    assert len(team.subjects) == 1


@pytest.mark.parametrize("after", ["weekly.pipeline.assess", "weekly.pipeline._store", "weekly.send.send_pending"])
def test_a_full_disk_loses_nothing_and_repeats_nothing(team, risen, after):
    code, output = sabotaged_run(team, risen, "fill", after)
    assert (code, "disk space" in output, team.heartbeats) == (2, True, 0), output
    team.run(risen, hours=11)
    assert (len(team.subjects), team.alerts) == (1, [("rate_up", risen)])


def test_two_runs_at_once_send_one_email(team):
    week = team.history([QUIET])
    # The first to send is kept waiting for the server's answer, which gives the other every chance.
    team.mail.on_accept = lambda mail: time.sleep(1)
    runs = [start(team, "monitor", "run", "--as-of", monday_after(week)) for _ in range(2)]
    codes, outputs = zip(*map(finish, runs), strict=True)
    assert codes == (0, 0), outputs
    assert len(team.subjects) == 1


def test_schedule_catches_up_with_the_real_run_and_lets_it_end_on_sigterm(team):
    team.history([QUIET, 5], Week.at(datetime.now(UTC), UTC) - 2)
    for is_repeat in (False, True):
        schedule, beats = start(team, "monitor", "schedule"), team.heartbeats
        team.mail.on_accept = lambda mail, schedule=schedule: schedule.terminate()
        try:
            wait_until(lambda beats=beats: team.heartbeats > beats)
        finally:
            if is_repeat or not team.subjects:  # A second signal could arrive as Python exits, and kill it.
                schedule.terminate()
            code, output = finish(schedule)
        assert (code, "Next run: Mon" in output, "failed" in output) == (0, True, False), output
    assert ["5 of 60" in subject for subject in team.subjects] == [True]


def test_schedule_tries_again_when_the_real_run_fails(team):
    team.configure(table="gone")
    schedule = start(team, "monitor", "schedule")
    try:
        assert any("Trying again" in line for line in schedule.stdout)
    finally:
        schedule.terminate()
    assert finish(schedule)[0] == 0
    assert team.subjects[0].startswith("No report")
