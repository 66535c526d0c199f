"""Histories of other shapes and sizes."""

import json
import os
import subprocess
import sys
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from zoneinfo import ZoneInfo

import psycopg
import pytest

from monitor.errors import DatabaseError, InputError
from monitor.measure.meter import open_meter, with_meter
from monitor.source import history, watcher, workers
from monitor.source.connection import ReadCancelledError
from monitor.weeks import Week
from tests.clinic import WHOLE_NOTES
from tests.conftest import ROOT

WEEK = "2026-W40"
IN_THIS_TREE = os.environ | {"PYTHONPATH": str(ROOT)}


def flat(batches):
    return [timeline for batch in batches for timeline in batch]


def counts(measured):
    figures = measured()[WEEK].figures
    return figures.records, figures.corrected, figures.sampled


@pytest.mark.parametrize(
    "record_id", ["md5(record_id::text)::uuid", """'a,"b\\{''%s ' || record_id""", "record_id::numeric", "-record_id"]
)
def test_ids_of_any_comparable_type_can_be_split_and_sampled(clinic, measured, monkeypatch, record_id):
    monkeypatch.setattr(history, "ROWS_WORTH_SPLITTING", 0)
    monkeypatch.setattr(history, "ROWS_WORTH_COMPRESSING", 0)
    monkeypatch.setattr("monitor.measure.weekly.MOST_REVIEWED_WHOLE", 0)
    monkeypatch.setattr(history.History, "_find_index", lambda *_: True)
    monkeypatch.setattr(history.History, "_is_much", lambda *_: True)
    clinic.week(WEEK, 40, 5)
    query = f"select {record_id} as id, sequence, recorded_at, author, line, rest from history;"
    clinic.configure(table=None, query=query, record_id="id")
    assert counts(measured) == (40, 5, 40)


@pytest.mark.parametrize("times", ["second", "day"])
@pytest.mark.parametrize("is_indexed", [True, False])
def test_a_large_history_is_read_in_even_parts_that_share_no_record(clinic, monkeypatch, is_indexed, times):
    monkeypatch.setattr(history.History, "_find_index", lambda *_: is_indexed)
    monkeypatch.setattr(history.History, "_is_much", lambda *_: True)
    monkeypatch.setattr(history, "ROWS_WORTH_SPLITTING", 0)
    clinic.week(WEEK, 300)
    clinic.database.admin.execute("UPDATE history SET recorded_at = date_trunc(%s, recorded_at)", [times])
    with open_meter(clinic.config, datetime.now(UTC)) as meter:
        selection = replace(meter.select([datetime(2026, 1, 1, tzinfo=UTC), meter.clock]), with_ids=True)
        first, second = ({each.record_id for each in part} for part in meter.history.fold_in_parts(selection, flat))
    assert (len(first | second), first & second) == (300, set())
    assert 100 < len(first) < 200


@pytest.mark.parametrize("forks", [True, False])
def test_a_worker_gives_its_counts_or_its_error(clinic, measured, monkeypatch, forks):
    monkeypatch.setattr(history, "ROWS_WORTH_SPLITTING", 0)
    monkeypatch.setattr(workers, "_may_fork", forks)
    clinic.week(WEEK, 40, 5)
    clinic.configure(sequence=None)
    assert counts(measured) == (40, 5, 40)
    clinic.week(WEEK, 1, after=timedelta(0))
    with pytest.raises(InputError, match="same time"):
        measured()


def test_the_python_interface_neither_forks_nor_runs_its_script_again(clinic):
    clinic.week(WEEK, 40, 5)
    script = clinic.folder / "script.py"
    script.write_text(
        "import os; from monitor import Monitor; from monitor.source import history\n"
        "history.ROWS_WORTH_SPLITTING = 0; os.register_at_fork(before=lambda: print('forked'))\n"
        "print(Monitor(as_of='2026-10-05').weeks().corrected.sum())"
    )
    result = subprocess.run(
        [sys.executable, script], cwd=clinic.folder, env=IN_THIS_TREE, capture_output=True, text=True
    )
    assert (result.stdout, result.stderr) == ("5\n", "")


@pytest.mark.parametrize("forks", [True, False])
def test_a_worker_dies_with_its_parent(forks):
    script = (
        f"import functools, time; from monitor.source import workers; workers._may_fork = {forks}\n"
        "with workers.in_another_process(functools.partial(time.sleep, 600)) as result:\n"
        "    print(flush=True); result()"
    )
    with subprocess.Popen([sys.executable, "-c", script], env=IN_THIS_TREE, stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        parent.kill()
        # The worker shares this pipe, which therefore ends only when the worker has.
        assert parent.communicate(timeout=30)[0] == b""


def test_a_worker_that_dies_fails_the_read():
    with workers.in_another_process(partial(os._exit, 9)) as result, pytest.raises(DatabaseError, match="died"):
        result()


def test_four_parts_count_each_record_once_though_many_share_a_time(clinic, measured, monkeypatch):
    monkeypatch.setattr(history, "ROWS_WORTH_SPLITTING", 0)
    monkeypatch.setattr(history.History, "_find_index", lambda *_: True)
    monkeypatch.setattr(history.History, "_is_much", lambda *_: True)
    monkeypatch.setattr(workers, "_may_fork", True)
    clinic.week(WEEK, 200, 9)
    clinic.database.admin.execute(
        "UPDATE history SET recorded_at = date_trunc('minute', recorded_at), record_id = hashint8(record_id)"
    )
    clinic.path.write_text(clinic.path.read_text().replace("[history]", "connections = 4\n[history]"))
    assert counts(measured) == (200, 9, 200)


def test_a_role_allowed_one_connection_gets_the_same_answer(clinic, measured, monkeypatch):
    monkeypatch.setattr(history, "ROWS_WORTH_SPLITTING", 0)
    clinic.week(WEEK, 40, 5)
    clinic.database.admin.execute(f"ALTER ROLE {clinic.database.role} CONNECTION LIMIT 1")
    assert counts(measured) == (40, 5, 40)


@pytest.mark.parametrize("stored", ["UTC", "America/Los_Angeles", "CET", "EET", "EST"])
def test_times_without_a_zone_are_read_in_the_stored_one(clinic, measured, stored):
    times = ["2026-09-27T23:59+09", "2026-09-28T00:00+09", "2026-10-04T23:59+09", "2026-10-05T00:00+09"]
    clinic.database.admin.execute("ALTER TABLE history ALTER recorded_at TYPE timestamp")
    local = [datetime.fromisoformat(time).astimezone(ZoneInfo(stored)).replace(tzinfo=None) for time in times]
    clinic.add({"record_id": place, "recorded_at": time, "author": "ai"} for place, time in enumerate(local))
    clinic.configure(top={"timezone": "Asia/Tokyo"}, stored_timezone=stored)
    assert [week.figures.records for week in measured("2026-W39", "2026-W41").values()] == [1, 2, 1]


def test_a_collation_cannot_hide_a_change_of_letter_case(clinic, measured):
    admin = clinic.database.admin
    if not admin.execute("SELECT FROM pg_collation WHERE collprovider = 'i'").rowcount:
        pytest.skip("this PostgreSQL was built without ICU")
    admin.execute("CREATE COLLATION caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = false)")
    admin.execute("ALTER TABLE history ALTER line TYPE text COLLATE caseless")
    clinic.week(WEEK, 1, save={"line": "12 OCTOBER"})
    assert counts(measured) == (1, 1, 1)


@pytest.mark.parametrize("column_type", ["text", "json", "jsonb"])
def test_json_notes_in_any_column_type(clinic, measured, column_type):
    draft, save = ({"note": json.dumps({"plan": "Rest.", "next_appointment": day})} for day in ("Oct 12", "Oct 19"))
    clinic.week(WEEK, 3, draft=draft, save=save)
    clinic.database.admin.execute(f"ALTER TABLE history ALTER note TYPE {column_type} USING note::{column_type}")
    clinic.configure(**WHOLE_NOTES | {"format": "json"})
    assert counts(measured) == (3, 3, 3)


def test_an_unreadable_note_is_counted_and_is_no_correction(clinic, measured):
    clinic.week(WEEK, 30, 2)
    clinic.week(WEEK, 1, save={"note": "x" * 1_000_001 + "\n\nNext appointment: 19 October"})
    clinic.configure(**WHOLE_NOTES)
    week = measured()[WEEK].figures
    assert (week.records, week.corrected, week.uncompared, week.unreadable, week.found) == (31, 2, 1, 1, 30)


def test_large_notes_are_fetched_a_few_at_a_time(clinic, measured, monkeypatch):
    sizes, stream = [], psycopg.Cursor.stream

    def watched(cursor, statement, size):
        sizes.append(size)
        return stream(cursor, statement, size=size)

    monkeypatch.setattr(psycopg.Cursor, "stream", watched)
    clinic.week(WEEK, 3, 1, rest="cough " * 150_000)
    assert counts(measured) == (3, 1, 3)
    assert sizes == [2]


def test_the_sample_holds_at_most_500_drafts_and_the_counts_stay_exact(clinic, measured):
    clinic.week(WEEK, 1500, 70)
    records, corrected, sampled = counts(measured)
    assert (records, corrected) == (1500, 70)
    assert 400 < sampled <= 500
    assert measured()[WEEK].figures.review.untouched == 1430


def test_a_large_weeks_sample_is_the_same_by_every_route(clinic, measured, monkeypatch):
    clinic.week(WEEK, 2500, 100)
    clinic.week("2026-W41", 2100, 100, after=timedelta(seconds=3))
    clinic.database.admin.execute("CREATE INDEX ON history (record_id); ANALYZE history")
    clock = datetime(2026, 12, 1, tzinfo=UTC)
    alone = measured(WEEK, clock=clock) | measured("2026-W41", clock=clock)
    monkeypatch.setattr(history, "THIN_SAMPLE", 0.5)
    monkeypatch.setattr(history.History, "_find_index", lambda *_: True)
    monkeypatch.setattr(history.History, "_is_much", lambda *_: True)
    assert measured(WEEK, "2026-W41", clock) == alone
    slow, fast = (week.figures.review for week in alone.values())
    assert 400 < slow.records < 600
    assert (slow.quick, fast.quick) == (0, fast.untouched)
    assert fast.untouched > 400


@pytest.mark.parametrize("key", ["rule", "release", "segment"])
def test_more_than_1000_names_in_a_week_is_a_config_error(clinic, measured, key):
    clinic.week(WEEK, 2000)
    clinic.database.admin.execute("UPDATE history SET site = 'secret-' || record_id % 1000")
    clinic.configure(**{key: "site"})
    assert counts(measured)[0] == 2000
    clinic.week(WEEK, 1, site="one more")
    with pytest.raises(InputError, match=f"history.{key}: the column site") as refusal:
        measured()
    assert "secret" not in str(refusal.value)


def test_a_week_settles_on_the_databases_clock_too(measured):
    far_ahead = datetime(2190, 1, 1, tzinfo=UTC)
    assert measured(WEEK, clock=far_ahead)[WEEK].settled
    assert not measured("2189-W01", clock=far_ahead)["2189-W01"].settled
    assert measured(WEEK, clock=datetime(2026, 10, 12, tzinfo=UTC))[WEEK].settled
    assert not measured(WEEK, clock=datetime(2026, 10, 11, 23, 59, tzinfo=UTC))[WEEK].settled


def test_a_cancelled_read_starts_again_in_a_new_snapshot(clinic, monkeypatch):
    monkeypatch.setattr(watcher, "SECONDS_BEFORE_RESTART", 0)
    meters = []

    def work(meter):
        meters.append(meter)
        if len(meters) < 3:
            raise ReadCancelledError("cancelled")
        return "done"

    assert with_meter(clinic.config, datetime.now(UTC), work) == "done"
    assert len({id(meter.history.source.connection) for meter in meters}) == 3


def test_records_that_are_alike_come_as_one(clinic, measured):
    clinic.week(WEEK, 12_000, 100)
    clinic.database.admin.execute("CREATE INDEX ON history (record_id); ANALYZE history")
    bounds = [datetime(2026, 9, 28, tzinfo=UTC), datetime(2026, 10, 5, tzinfo=UTC)]
    with open_meter(clinic.config, datetime.now(UTC)) as meter:
        (sent,) = meter.history.fold_in_parts(replace(meter.select(bounds), alike_within=timedelta(days=7)), flat)
    assert sorted(each.copies for each in sent) == [1] * 101 + [11_899]
    assert counts(measured)[:2] == (12_000, 100)


def test_missing_indexes_are_named_only_where_they_would_matter(clinic, monkeypatch):
    def missing():
        clinic.database.admin.execute("ANALYZE history")
        with open_meter(clinic.config, datetime.now(UTC)) as meter:
            return meter.history.missing_indexes()

    clinic.database.admin.execute(
        "INSERT INTO history SELECT n, 1, to_timestamp(1767571200 + 60 * n) FROM generate_series(1, 50000) n"
    )
    assert missing() == []
    monkeypatch.setattr(history, "ROWS_WORTH_AN_INDEX", 10_000)
    assert missing() == ["record_id", "recorded_at"]
    clinic.database.admin.execute("CREATE INDEX ON history (record_id, sequence)")
    assert missing() == ["recorded_at"]


def test_a_large_history_in_local_time_is_known_to_be_large(clinic, monkeypatch):
    monkeypatch.setattr(history, "ROWS_WORTH_SPLITTING", 300)
    clinic.week(WEEK, 300)
    clinic.database.admin.execute("ALTER TABLE history ALTER recorded_at TYPE timestamp; ANALYZE history")
    clinic.configure(stored_timezone="UTC")
    with open_meter(clinic.config, datetime.now(UTC)) as meter:
        selection = meter.select([datetime(2026, 1, 1, tzinfo=UTC), meter.clock])
        assert len(meter.history.fold_in_parts(selection, list)) == 2


def test_like_records_come_as_one_whoever_saved_them(clinic, monkeypatch):
    monkeypatch.setattr(history, "ROWS_WORTH_COMPRESSING", 0)
    for clinician, records in {"ito": 7, "lee": 5}.items():
        clinic.week(WEEK, records, save={"author": clinician})
    clinic.configure(clinician="author")
    with open_meter(clinic.config, datetime.now(UTC)) as meter:
        selection = replace(meter.select(meter.bounds_of([Week.parse(WEEK)])), alike_within=timedelta(days=7))
        (sent,) = meter.history.fold_in_parts(selection, flat)
    assert sorted(each.copies for each in sent) == [1, 11]
    assert {names[1]: records for each in sent for names, records in each.clinicians} == {"ito": 7, "lee": 5}


@pytest.mark.parametrize("rows_worth_a_probe", [0, 1000], ids=["by the index", "by reading every save"])
@pytest.mark.parametrize("hour", ["03", "02"], ids=["by the new time", "by the old"])
def test_signing_in_a_batch_is_seen_as_the_clocks_go_forward(clinic, measured, monkeypatch, rows_worth_a_probe, hour):
    monkeypatch.setattr(history, "ROWS_WORTH_A_PROBE", rows_worth_a_probe)
    monkeypatch.setattr(history.History, "_find_index", lambda *_: True)
    clinic.database.admin.execute("ALTER TABLE history ALTER recorded_at TYPE timestamp")
    clinic.configure(stored_timezone="America/New_York", clinician="author")
    clinic.add(
        {"record_id": record, "sequence": place, "recorded_at": f"2026-03-08 {time}", "author": author, "line": "x"}
        for record, saved in enumerate(["01:59:57", f"{hour}:00:02", f"{hour}:00:30"])
        for place, (time, author) in enumerate([("01:00", "ai"), (saved, "ito")])
    )
    review = measured("2026-W10")["2026-W10"].figures.review
    assert (review.untouched, review.quick) == (3, 1)
