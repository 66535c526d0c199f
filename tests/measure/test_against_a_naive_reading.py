"""Every route through the database against the definition read word for word in memory, on generated histories."""

import unicodedata
from collections import Counter
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from monitor.figures import count_by
from monitor.measure import sample, weekly
from monitor.source import history, streaming, workers
from monitor.weeks import Week
from tests.clinic import WHOLE_NOTES

ZONE = "America/New_York"
FIRST, LAST = Week.parse("2026-W43"), Week.parse("2026-W45")  # The clocks go back at the end of the second.
START = FIRST.start(ZoneInfo(ZONE))
LATER = datetime(2026, 12, 1, tzinfo=UTC)
KEYS = {"top": {"timezone": ZONE}, "is_system": "author = 'system'", "rule": "rule", "clinician": "author"}
IN_A_COLUMN = '[[fields]]\nname = "drugs"\ncolumn = "site"\n'
UNDER_A_HEADING = '[[fields]]\nname = "drugs"\nlabels = ["Medications"]\n'
COLUMNS = {"more": IN_A_COLUMN, "rest": ["rest", "site"]}

times = st.builds(
    lambda weeks, hours, seconds: START + timedelta(weeks=weeks, hours=hours, seconds=seconds),
    st.integers(-1, 3),
    st.sampled_from([-1, 0, 0, 0, 1, 50]),
    st.sampled_from([0, 0, 4, 10, 11]),
)
version = st.fixed_dictionaries(
    {
        "record_id": st.integers(1, 4),
        "recorded_at": times,
        "author": st.sampled_from(["ai", "ai", "ai", "ito", "ito", "lee", "system"]),
        "line": st.sampled_from([None, "", "Oct 12", " Oct\u00a0１２", "Oct 19", "oct 19"]),
        "rest": st.sampled_from([None, "cough", "cough", "cough ", "knee"]),
        "drugs": st.sampled_from([None, "aspirin", "aspirin", "aspirin ", "warfarin"]),
        "rule": st.sampled_from([None, "a", "b"]),
    }
)


@st.composite
def mostly_untouched(draw):
    """Many short records, as most real ones are."""
    versions = []
    for record_id in range(draw(st.integers(3, 8))):
        draft = draw(version) | {"record_id": record_id, "author": "ai"}
        versions.append(draft)
        for seconds in draw(st.lists(st.sampled_from([-5, 0, 3, 10, 60, 65, 604_799, 604_800]), max_size=4)):
            other = draw(version)
            same = draw(st.sampled_from([["line", "drugs", "rest"]] * 4 + [["line", "drugs"], ["line"], []]))
            versions.append(other | {key: draft[key] for key in [*same, "record_id"]})
            versions[-1]["recorded_at"] = draft["recorded_at"] + timedelta(seconds=seconds)
    return versions


histories = st.lists(version, min_size=8, max_size=30) | mostly_untouched()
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
        draft = finished = own[drafts[0]]
        saves = []
        for before, after in pairwise(own[drafts[0] :]):
            if after["recorded_at"] - draft["recorded_at"] >= timedelta(hours=168):
                break
            if after["author"] == "ai" and not saves:
                finished = after
            elif after["author"] not in ("ai", "system"):
                saves.append(
                    (after, {key for key in ("line", "rest", "drugs") if plain(before[key]) != plain(after[key])})
                )
        changes = [changed for _, changed in saves]
        untouched = bool(saves) and not any(changes)
        weeks.get(f"{draft['recorded_at'].astimezone(ZoneInfo(ZONE)):%G-W%V}", Counter()).update(
            {
                "records": 1,
                "corrected": {"line"} in changes,
                "line_changed": any("line" in changed for changed in changes),
                "saves": len(saves),
                "edits": changes.count({"line"}),
                "found": bool(plain(finished["line"])),
                "drugs": any("drugs" in changed for changed in changes),
                "untouched": untouched,
                "quick": untouched and is_quick(saves[-1][0], finished, versions),
                "with a clinician": bool(saves),
                draft["rule"] or "none": 1,
            }
        )
    return weeks


def is_quick(last_save, finished, versions):
    def place(version):
        return version["recorded_at"], version["record_id"]

    others = [
        each
        for each in versions
        if each["author"] == last_save["author"]
        and each["record_id"] != last_save["record_id"]
        and place(each) < place(last_save)
    ]
    return any(last_save["recorded_at"] - each["recorded_at"] <= timedelta(seconds=10) for each in [finished, *others])


def load(clinic, versions):
    clinic.database.admin.execute("TRUNCATE history")
    note = "Medications: {drugs}\n\nPlan:\n{rest}\n\nNext appointment: {line}"
    clinic.add(
        each
        | {"sequence": place, "site": each["drugs"], "note": note.format_map({key: each[key] or "" for key in each})}
        for place, each in enumerate(versions)
    )


def counts(weeks):
    return {
        name: count_by("rule", figures.cells.records)
        + Counter(
            {key: getattr(figures, key) for key in ("records", "corrected", "line_changed", "saves", "edits", "found")}
            | {"drugs": figures.fields["drugs"].changed}
            | {"untouched": figures.review.untouched, "quick": figures.review.quick}
            | {"with a clinician": sum(each.records * many for each, many in figures.clinicians.items())}
        )
        for name, figures in ((name, week.figures) for name, week in weeks.items())
    }


@pytest.mark.parametrize("keys", [COLUMNS, WHOLE_NOTES | {"more": UNDER_A_HEADING}], ids=["columns", "whole notes"])
@few
@given(versions=histories)
def test_the_counts_agree_with_the_definition(clinic, measured, keys, versions):
    clinic.configure(**KEYS | keys)
    load(clinic, versions)
    assert counts(measured(FIRST, LAST)) == naive(versions)


@settings(few, max_examples=15)
@given(versions=histories)
def test_a_range_equals_its_weeks_measured_one_by_one(clinic, measured, monkeypatch, versions):
    monkeypatch.setattr(weekly, "MOST_REVIEWED_WHOLE", 0)
    monkeypatch.setattr(sample, "_reviewed_share", lambda records: 1 / max(records, 1))
    monkeypatch.setattr(sample, "share_of", lambda records, most=1: 1 / max(records, 1))
    clinic.configure(**KEYS | COLUMNS)
    load(clinic, versions)
    one_by_one = {str(week): measured(week, clock=LATER)[str(week)] for week in FIRST.through(LAST)}
    assert measured(FIRST, LAST, LATER) == one_by_one


@pytest.mark.parametrize("way", ["join", "look_up", "probe"])
@settings(few, max_examples=8)
@given(versions=histories)
def test_every_way_of_reading_gives_the_same(clinic, measured, monkeypatch, way, versions):
    """Each way of finding earlier drafts, compressed and on two connections, as a large history is read."""
    clinic.configure(**KEYS | COLUMNS)
    load(clinic, versions)
    plainly = measured(FIRST, LAST, LATER)
    with monkeypatch.context() as large:
        large.setattr(history.History, "_earlier_drafts", lambda *_: way)
        large.setattr(history.History, "_find_index", lambda *_: way != "join")
        large.setattr(history.History, "_is_much", lambda *_: way == "look_up")
        large.setattr(weekly, "MOST_REVIEWED_WHOLE", 0)
        large.setattr(history, "ROWS_WORTH_SPLITTING", 0)
        large.setattr(history, "ROWS_WORTH_COMPRESSING", 0)
        large.setattr(history, "ROWS_WORTH_A_PROBE", 0)
        large.setattr(history, "MOST_ROWS_IN_A_SLICE", 0.3)
        large.setattr(workers, "_may_fork", True)
        assert measured(FIRST, LAST, LATER) == plainly


@few
@given(versions=mostly_untouched())
def test_two_passes_and_compressing_change_no_figure(clinic, measured, monkeypatch, versions):
    clinic.configure(**KEYS | COLUMNS)
    load(clinic, versions)
    in_one_pass = measured(FIRST, LAST, LATER)
    with monkeypatch.context() as large:
        large.setattr(weekly, "MOST_REVIEWED_WHOLE", 0)
        assert measured(FIRST, LAST, LATER) == in_one_pass
        large.setattr(streaming, "MOST_RECORDS_AT_ONCE", 2)
        large.setattr(streaming, "MOST_ALIKE_HELD", 3)
        assert measured(FIRST, LAST, LATER) == in_one_pass
        large.setattr(history, "ROWS_WORTH_COMPRESSING", 0)
        assert measured(FIRST, LAST, LATER) == in_one_pass


def test_a_wrong_guess_at_the_size_changes_no_figure(clinic, measured, monkeypatch):
    clinic.week("2026-W40", 40, 5)
    rightly = measured(clock=LATER)
    monkeypatch.setattr(history.History, "likely_drafts", lambda *_: [2000])
    assert measured(clock=LATER) == rightly
