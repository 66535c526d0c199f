"""A team that has set the monitor up: a clinic, a mail server, a web server, and the command run in this process."""

import json
import signal
import sqlite3
import sys
from contextlib import closing
from dataclasses import dataclass

import pytest

from monitor.cli import main
from monitor.weeks import Week
from tests.clinic import monday_after
from tests.deliver.servers import MailServer, WebServer

FIRST = Week.parse("2024-W02")
QUIET, RISEN = 3, 15
RECORDS = 60


@dataclass(frozen=True)
class Result:
    code: int
    stdout: str
    stderr: str

    @property
    def json(self):
        return json.loads(self.stdout)


class Team:
    def __init__(self, clinic, mail, web, capsys, monkeypatch):
        self.clinic, self.mail, self.web = clinic, mail, web
        self.ledger = clinic.folder / "monitor.db"
        self._capsys, self._monkeypatch = capsys, monkeypatch
        self.configure()

    def configure(self, more="", *, email=None, **keys):
        """`email` changes keys of [email]; the rest is as for `Clinic.configure`."""
        channels = f"""
            [webhook]
            url = "{self.web.url("/hook")}"
            format = "json"
            [heartbeat]
            url = "{self.web.url("/beat")}"
            [prometheus]
            textfile = "monitor.prom"
        """
        self.clinic.configure(f"{self.mail.toml(**email or {})}{channels}\n{more}", **keys)

    def history(self, corrected, first=FIRST, **columns):
        """A week of 60 records for each number. Returns the last week."""
        return self.clinic.weeks(first, corrected, RECORDS, **columns)

    def sql(self, statement, *values):
        self.clinic.database.admin.execute(statement, values or None)

    def monitor(self, *arguments, code=0):
        """`code` is the exit code to expect; None accepts any."""
        self._monkeypatch.setattr(sys, "argv", ["monitor", *map(str, arguments), "--config", str(self.clinic.path)])
        on_sigterm = signal.getsignal(signal.SIGTERM)
        with pytest.raises(SystemExit) as ending:
            main()
        signal.signal(signal.SIGTERM, on_sigterm)
        result = Result(ending.value.code, *self._capsys.readouterr())
        assert code in (None, result.code), result.stderr + result.stdout
        return result

    def run(self, week, *options, hours=8, code=0):
        """On the Monday after that week."""
        return self.monitor("run", "--as-of", monday_after(week, hours), *options, code=code)

    def backfill(self, first, last, *options, code=0):
        return self.monitor("backfill", "--from", first.monday, "--to", last.sunday, "--json", *options, code=code)

    def counts(self, week, *options, code=0):
        """Corrected and records, for each week of that week's report."""
        weeks = self.monitor("report", "--week", week, "--json", *options, code=code).json["weeks"]
        return [(each["corrected"], each["records"]) for each in weeks]

    def rows(self, query):
        with closing(sqlite3.connect(self.ledger)) as ledger:
            return ledger.execute(query).fetchall()

    @property
    def subjects(self):
        return [mail.subject for mail in self.mail.received]

    @property
    def recipients(self):
        return [mail.recipients[0] for mail in self.mail.received]

    @property
    def alerts(self):
        """The kind and the onset of each alert that reached the webhook."""
        posts = [request.json for request in self.web.requests if request.path == "/hook"]
        return [(alert["kind"], Week.parse(alert["since"])) for post in posts for alert in post["alerts"]]

    @property
    def heartbeats(self):
        return sum(request.path == "/beat" for request in self.web.requests)

    @property
    def gauges(self):
        lines = (self.clinic.folder / "monitor.prom").read_text().splitlines()
        samples = (line.removeprefix("correction_monitor_").split() for line in lines if not line.startswith("#"))
        return {name: float(value) for name, value in samples}


@pytest.fixture
def team(clinic, tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    for secret in ("DATABASE_URL", "WEBHOOK_URL", "HEARTBEAT_URL", "SMTP_PASSWORD"):
        monkeypatch.delenv(f"MONITOR_{secret}", raising=False)
    with MailServer(tmp_path) as mail, WebServer() as web:
        yield Team(clinic, mail, web, capsys, monkeypatch)


@pytest.fixture
def risen(team):
    """The last week of a history whose rate jumps in that week, after a first run for the week before."""
    week = team.history([QUIET] * 12 + [RISEN])
    team.run(week - 1)
    team.mail.received.clear()
    team.web.requests.clear()
    return week
