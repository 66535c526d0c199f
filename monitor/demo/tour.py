"""Loads the synthetic clinic into a throwaway PostgreSQL, and runs the real job on it as a read-only role."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import psycopg

from monitor.config import Config, Language
from monitor.demo.clinic import Version, history
from monitor.demo.cluster import throwaway_cluster
from monitor.demo.visits import FIELDS, SECTIONS
from monitor.render.report import Report
from monitor.source.queries import query
from monitor.weekly.job import Job
from monitor.weekly.pipeline import look_at_week
from monitor.weeks import Week

HISTORY = {
    "table": "examination_record_history",
    "record_id": "record_id",
    "recorded_at": "recorded_at",
    "sequence": "version",
    "is_ai": "author = 'ai'",
    "line": "next_appointment_line",
    "rest": [*SECTIONS, *FIELDS],
    "clinician": "author",
    "rule": "fired_rule",
    "release": "release",
    "segment": "clinic",
    "transcript": "transcript",
}
BASELINE = {"corrected": 96, "records": 2000}


def tour(clock: datetime, output: Path, language: Language) -> Report:
    week = Week.last_finished(clock, UTC)
    # The history ends with that week, so any later than Monday morning its feed would seem to have stopped.
    clock = min(clock, week.end(UTC) + timedelta(hours=8))
    with throwaway_cluster() as cluster:
        with psycopg.connect(cluster.url(), autocommit=True) as admin:
            load(admin, history(week))
            admin.execute("CREATE ROLE monitor_ro LOGIN; GRANT SELECT ON examination_record_history TO monitor_ro")
        config = Config.model_validate(
            {
                "timezone": "UTC",
                "output": output,
                "state": cluster.folder / "never-written.db",
                "language": language,
                "database": {"url": cluster.url(user="monitor_ro")},
                "history": HISTORY,
                "fields": [{"name": name, "column": name} for name in FIELDS],
                "baseline": BASELINE,
            }
        )
        report = look_at_week(Job(config, clock), week)
    return replace(report, is_synthetic=True)


def load(admin: psycopg.Connection, versions: Iterable[Version]) -> None:
    admin.execute(query("demo_clinic"))
    with admin.cursor().copy("COPY examination_record_history FROM STDIN") as copy:
        for *columns, texts in versions:
            copy.write_row([*columns, *texts.values()])
