"""The SQL path against the definition read word for word in memory, on generated histories."""

import unicodedata
from collections import Counter
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from monitor.source import history
from monitor.weeks import Week
from tests.clinic import WHOLE_NOTES

ZONE = "America/New_York"
FIRST, LAST = Week.parse("2026-W43"), Week.parse("2026-W45")  # The clocks go back at the end of the second.
START = FIRST.start(ZoneInfo(ZONE))
COUNTS = ("records", "corrected", "line_changed", "saves", "edits")

hours = st.builds(lambda weeks, hours: 168 * weeks + hours, st.integers(-1, 3), st.sampled_from([-1, 0, 0, 1, 2, 50]))
version = st.fixed_dictionaries(
    {
        "record_id": st.integers(1, 4),
        "recorded_at": hours.map(lambda hours: START + timedelta(hours=hours)),
        "author": st.sampled_from(["ai", "ai", "person", "person", "person", "system"]),
        "line": st.sampled_from([None, "", "Oct 12", " Oct\u00a0１２", "Oct 19", "oct 19"]),
        "rest": st.sampled_from([None, "cough", "cough", "cough ", "knee"]),
        "rule": st.sampled_from([None, "a", "b"]),
    }
)
mostly_plain = st.builds(
    lambda version, record_id, line: version | {"record_id": record_id, "line": line},
    version,
    st.integers(1, 9),
    st.sampled_from(["Oct 12"] * 8 + ["Oct 19", None]),
)
histories = st.lists(version, min_size=8, max_size=30)
few = settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])


def plain(text):
    folded = (
        chr(ord(each) - 0xFEE0) if "！" <= each <= "～" else each for each in unicodedata.normalize("NFC", text or "")
    )
    return " ".join("".join(folded).split())


def naive(versions):
    weeks = {str(week): Counter() for week in FIRST.through(LAST)}
    for record_id in {each["record_id"] for each in versions}:
        own = sorted(
            (each for each in versions if each["record_id"] == record_id), key=lambda each: each["recorded_at"]
        )
        drafts = [place for place, each in enumerate(own) if each["author"] == "ai"]
        if not drafts:
            continue
        draft = own[drafts[0]]
        saves = [
            (plain(before["line"]) != plain(after["line"]), plain(before["rest"]) != plain(after["rest"]))
            for before, after in pairwise(own[drafts[0] :])
            if after["author"] == "person" and after["recorded_at"] - draft["recorded_at"] < timedelta(hours=168)
        ]
        edits = saves.count((True, False))
        counts = [1, edits > 0, any(line for line, _ in saves), len(saves), edits]
        week = weeks.get(f"{draft['recorded_at'].astimezone(ZoneInfo(ZONE)):%G-W%V}", Counter())
        week.update({**dict(zip(COUNTS, counts, strict=True)), draft["rule"] or "none": 1})
    return weeks


def load(clinic, versions):
    clinic.database.admin.execute("TRUNCATE history")
    clinic.add(
        each | {"sequence": place, "note": f"{each['rest'] or ''}\n\nNext appointment: {each['line'] or ''}"}
        for place, each in enumerate(versions)
    )


def counts(weeks):
    return {
        name: Counter({count: getattr(week.figures, count) for count in COUNTS}) + week.figures.rules
        for name, week in weeks.items()
    }


@pytest.mark.parametrize("keys", [{}, WHOLE_NOTES], ids=["columns", "whole notes"])
@few
@given(versions=histories)
def test_the_sql_path_agrees_with_the_definition(clinic, measured, keys, versions):
    clinic.configure(top={"timezone": ZONE}, is_system="author = 'system'", rule="rule", **keys)
    load(clinic, versions)
    assert counts(measured(FIRST, LAST)) == naive(versions)


@settings(few, max_examples=15)
@given(versions=histories)
def test_a_range_equals_its_weeks_measured_one_by_one(clinic, measured, versions):
    clinic.configure(top={"timezone": ZONE}, is_system="author = 'system'", rule="rule", segment="author")
    load(clinic, versions)
    clock = datetime(2026, 12, 1, tzinfo=UTC)
    one_by_one = {str(week): measured(week, clock=clock)[str(week)] for week in FIRST.through(LAST)}
    assert measured(FIRST, LAST, clock) == one_by_one


@pytest.mark.parametrize("way", ["join", "look_up", "probe"])
@settings(few, max_examples=10)
@given(versions=histories)
def test_every_way_of_reading_gives_the_same(clinic, measured, monkeypatch, way, versions):
    """Each way of finding earlier drafts, on two connections, as a large history is read."""
    monkeypatch.setattr(history.History, "_earlier_drafts", lambda *_: way)
    monkeypatch.setattr(history, "ROWS_WORTH_SPLITTING", 0)
    clinic.configure(top={"timezone": ZONE}, is_system="author = 'system'", rule="rule")
    load(clinic, versions)
    assert counts(measured(FIRST, LAST)) == naive(versions)


@pytest.mark.parametrize("way", ["join", "probe"])
@few
@given(versions=st.lists(mostly_plain, min_size=8, max_size=30))
def test_counting_plain_records_in_bulk_changes_no_figure(clinic, measured, monkeypatch, way, versions):
    monkeypatch.setattr(history.History, "_earlier_drafts", lambda *_: way)
    clinic.configure(top={"timezone": ZONE}, is_system="author = 'system'", rule="rule", segment="author")
    load(clinic, versions)
    clock, found = datetime(2026, 12, 1, tzinfo=UTC), {}
    for in_bulk in (False, True):
        monkeypatch.setattr(history.History, "_suits_bulk", lambda *_, answer=in_bulk: answer)
        found[in_bulk] = measured(FIRST, LAST, clock)
    assert found[True] == found[False]
