"""The records, clinicians and rows behind the counts."""

from datetime import UTC, date, datetime

import pytest

from monitor.errors import InputError
from monitor.measure.feed import newest_row, rows_by_day
from monitor.measure.listing import by_clinician, list_records
from monitor.measure.meter import open_meter
from monitor.source.history import History
from monitor.weeks import Week

WEEK = Week.parse("2026-W40")
DAYS = WEEK.start(UTC), WEEK.end(UTC)


@pytest.fixture
def meter(clinic):
    clinic.week(WEEK, 5, 2, site="north", release="v1", save={"author": "ito"})
    clinic.week(WEEK, 3, site="south", release="v2", save={"author": "ito", "rest": "Dry cough."})
    clinic.week(WEEK, 2, 1, site="south", release="v1", save={"author": "lee"})
    field = '[[fields]]\nname = "history"\ncolumn = "rest"\n'
    clinic.configure(
        field, top={"timezone": "Pacific/Kiritimati"}, segment="site", release="release", clinician="author"
    )
    with open_meter(clinic.config, datetime(2026, 10, 2, 10, 10, tzinfo=UTC)) as meter:
        yield meter


def test_records_can_be_chosen_by_field_segment_and_release(meter):
    def changed(**filters):
        return sorted(int(each.record_id) for each in list_records(meter, *DAYS, **filters) if each.changed)

    assert changed() == changed(field="next_appointment") == [1, 2, 9]
    assert changed(field="history") == [6, 7, 8]
    assert changed(segment="south") == [9]
    assert changed(field="history", release="v1") == []
    with pytest.raises(InputError, match="next_appointment, history"):
        changed(field="plan")


def test_counts_by_clinician(meter):
    assert by_clinician(meter, *DAYS) == {"ito": (7, 2, 2), "lee": (2, 1, 1)}  # The clock hides Friday's save.
    assert by_clinician(meter, *DAYS, field="history", segment="south") == {"ito": (3, 3, 0), "lee": (2, 0, 0)}


@pytest.mark.parametrize("is_indexed", [True, False])
def test_rows_are_counted_by_local_day_up_to_the_clock(meter, monkeypatch, is_indexed):
    monkeypatch.setattr(History, "_find_index", lambda *_: is_indexed)
    rows = rows_by_day(meter, date(2026, 9, 30), date(2026, 10, 9))
    assert {day.isoformat()[5:]: count for day, count in rows.items()} == {
        "09-30": 6,
        "10-01": 4,
        "10-02": 2,
        "10-03": 1,
    }
    assert newest_row(meter) == datetime(2026, 10, 2, 10, 0, 4, tzinfo=UTC)
