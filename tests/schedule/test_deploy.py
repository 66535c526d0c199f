import re
import shlex
import shutil
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
import yaml

from monitor import config
from monitor.cron import next_run
from tests.conftest import ROOT

DEPLOY = ROOT / "deploy"
INSTALLED = "/opt/correction-monitor/bin/monitor"
CRONTAB = (DEPLOY / "crontab").read_text().splitlines()[-1].split(maxsplit=6)
SERVICE = (DEPLOY / "correction-monitor.service").read_text()
TIMER = (DEPLOY / "correction-monitor.timer").read_text()
DOCKERFILE = (DEPLOY / "Dockerfile").read_text()
CLAIM, CRONJOB = yaml.safe_load_all((DEPLOY / "cronjob.yaml").read_text())
WEEK_START = datetime(2026, 10, 5, tzinfo=UTC)
MONDAY_HOURS = [8, 11, 14, 17, 20, 23]

needs_systemd = pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd-analyze is not installed")


def value(text, key):
    return re.search(rf"^{key}[= ](.*)", text, re.MULTILINE)[1]


def analyze(*arguments):
    done = subprocess.run(["systemd-analyze", *arguments], capture_output=True, text=True, check=True)
    return done.stdout + done.stderr


@pytest.mark.parametrize("line", [" ".join(CRONTAB[:5]), CRONJOB["spec"]["schedule"]])
def test_the_report_goes_on_monday_morning_and_is_tried_again_within_hours(line):
    moment = WEEK_START
    runs = [moment := next_run(line, UTC, moment) for _ in range(7)]
    assert [(run - WEEK_START) / timedelta(hours=1) for run in runs] == [*MONDAY_HOURS, 24 + 8]


def test_cron_reads_secrets_that_were_saved_on_windows(tmp_path):
    (tmp_path / "secrets.env").write_bytes(b"MONITOR_SMTP_PASSWORD='r $5'\r\n")
    reading = CRONTAB[-1].partition("timeout")[0].replace("/etc/correction-monitor.env", "secrets.env")
    done = subprocess.run(["sh", "-c", reading + "printenv MONITOR_SMTP_PASSWORD"], cwd=tmp_path, capture_output=True)
    assert done.stdout == b"r $5\n"


@needs_systemd
def test_the_timer_keeps_the_same_hours(monkeypatch):
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    shown = analyze("calendar", "--iterations=6", "--base-time=2026-10-05 00:00", value(TIMER, "OnCalendar"))
    assert list(map(int, re.findall(r"Mon 2026-10-05 (\d\d):00:00 JST", shown))) == MONDAY_HOURS


@needs_systemd
def test_systemd_accepts_the_units(tmp_path):
    (tmp_path / "correction-monitor.service").write_text(SERVICE.replace(INSTALLED, sys.executable))
    (tmp_path / "correction-monitor.timer").write_text(TIMER)
    assert "correction-monitor" not in analyze("verify", *tmp_path.iterdir())


def test_by_default_the_ledger_and_the_reports_land_on_lasting_storage():
    for key in ("state", "output"):
        assert not config.Config.model_fields[key].default.is_absolute()

    command = value(SERVICE, "ExecStart")
    assert Path(shlex.split(command)[-1]).parent == Path("/var/lib", value(SERVICE, "StateDirectory"))
    assert command in CRONTAB[-1]

    folder = value(DOCKERFILE, "VOLUME")
    assert re.findall(r"^WORKDIR (.*)", DOCKERFILE, re.MULTILINE)[-1] == folder

    pod = CRONJOB["spec"]["jobTemplate"]["spec"]["template"]["spec"]
    volumes = {volume["name"]: volume for volume in pod["volumes"]}
    mounted = {mount["mountPath"]: volumes[mount["name"]] for mount in pod["containers"][0]["volumeMounts"]}
    assert mounted[folder]["persistentVolumeClaim"]["claimName"] == CLAIM["metadata"]["name"]
    assert "configMap" in mounted[f"{folder}/config.toml"]
    assert pod["securityContext"]["fsGroup"] == int(value(DOCKERFILE, "USER")) != 0


def test_the_image_s_build_is_given_what_it_copies_and_nothing_else():
    copied = {name for line in re.findall(r"^COPY (.*)", DOCKERFILE, re.MULTILINE) for name in line.split()[:-1]}
    ignored = (ROOT / ".dockerignore").read_text().splitlines()
    assert "*" in ignored
    assert {line[1:] for line in ignored if line.startswith("!")} == copied
    assert all((ROOT / name).exists() for name in copied)
