from datetime import UTC, datetime, timedelta

import pytest

from monitor.measure import weekly
from monitor.measure.meter import open_meter
from monitor.measure.weekly import measure as measure_weeks
from monitor.source import history
from monitor.weeks import Week

WEEK = Week.parse("2026-W40")
DAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]


def moment(text):
    """A time such as "Mon 09:00" is in the measured week, unless "next" or "last" comes first."""
    *which, day, time = text.split()
    week = WEEK + {"next": 1, "last": -1, "": 0}["".join(which)]
    return datetime.fromisoformat(f"{week.monday + timedelta(days=DAYS.index(day))}T{time}Z")


@pytest.fixture
def measured(clinic):
    """Measures the clinic's weeks in this process, as {"2026-W40": Measurement}."""

    def run(first=WEEK, last=None, clock=None):
        first, last = Week.parse(str(first)), Week.parse(str(last or first))
        with open_meter(clinic.config, clock or datetime.now(UTC)) as meter:
            return {str(each.week): each for each in measure_weeks(meter, first.through(last))}

    return run


@pytest.fixture(params=["one by one", "compressed"])
def measure(clinic, measured, monkeypatch, request):
    """Loads a small table of versions, in which ¶ is a line break, and returns the week's figures."""
    if request.param == "compressed":
        monkeypatch.setattr(history, "ROWS_WORTH_COMPRESSING", 0)
        monkeypatch.setattr(weekly, "MOST_REVIEWED_WHOLE", 0)

    def run(table, as_of=None, more="", **keys):
        headings, *rows = ([cell.strip() for cell in line.split("|")] for line in table.strip().splitlines())
        versions = [dict(zip(headings, row, strict=True)) for row in rows]
        clinic.add(
            {key: None if value == "NULL" else value.replace("¶", "\n") for key, value in version.items()}
            | {"record_id": version["record"], "recorded_at": moment(version["at"]), "author": version["by"]}
            | {"sequence": version.get("sequence", place)}
            for place, version in enumerate(versions)
        )
        clinic.configure(more, **{"is_system": "author = 'system'"} | keys)
        return measured(clock=as_of and moment(as_of))[str(WEEK)].figures

    return run
