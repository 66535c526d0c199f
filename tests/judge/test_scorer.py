import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from monitor.figures import Review
from monitor.judge import scorer
from monitor.judge.scorer import first_faults
from monitor.judge.verdict import judge
from monitor.rates import Rate
from monitor.render.words import wording
from tests.judge.clinics import Clinic, steady
from tests.judge.weeks import PLAIN, QUIET, event, judged, measured, sound_clinic, statuses, week


def failed(verdict):
    return [fault.name for fault in verdict.weeks[-1].faults]


@pytest.mark.parametrize(
    ("corrected", "records", "trips"),
    [
        *[(*case, True) for case in ((76, 77), (0, 500), (10, 10), (0, 185))],
        *[(*case, False) for case in ((9, 77), (5, 40), (0, 12), (2, 3), (3, 3), (0, 184))],
    ],
)
def test_order_of_magnitude_against_15_of_157(corrected, records, trips):
    assert bool(failed(judged([corrected], records, known=Rate(15, 157)))) == trips


CHECKS = {
    "unreadable_notes": ([week(7, unreadable=8, found=149)], [week(7, unreadable=7, found=150)]),
    "line_only_after_saves": ([week(7, found=78, gained_line=79)], [week(7, found=79, gained_line=78)]),
    "line_never_found": ([week(0, 10, found=0)], [week(0, 9, found=0)]),
    "line_found_less": ([*QUIET, week(7, found=78)], [*QUIET, week(7, found=79)]),
    "history_stopped": ([*QUIET, week(2, 47), week(2, 47)], [*QUIET, week(2, 47), week(2, 48)]),
    "saves_stopped": ([*QUIET, week(2, saved=47)], [*QUIET, week(2, saved=48)]),
    "never_the_line_alone": ([*QUIET, week(2, line_changed=9)], [*QUIET, week(3, line_changed=9)]),
    "text_encrypted": ([week(7, ciphertext=79)], [week(7, ciphertext=78)]),
    "text_masked": ([week(0, masked=157)], [week(0, masked=100)]),
    "time_against_sequence": (
        [week(7, out_of_order=90, out_of_order_changed=8)],
        [week(7, out_of_order=90, out_of_order_changed=2)],
    ),
    "line_rarely_found": ([week(1, found=16)], [week(1, found=17)]),
    "stamp_in_line": ([week(100, stamped=95)], [week(100, stamped=94)]),
    "every_save_changes_line": ([week(19, 20)], [week(18, 20)]),
    "far_above_baseline": ([*QUIET[:4], 60], [*QUIET[:3], 60]),
    "far_below_baseline": ([*[40] * 4, 2], [*[40] * 4, 6]),
}


@pytest.mark.parametrize("name", CHECKS)
def test_each_check_trips_and_nearly_trips(name):
    trips, nearly = CHECKS[name]
    assert failed(judged(trips))[0] == name
    assert failed(judged(nearly)) == []


def test_a_standby_that_is_behind():
    assert failed(judge([replace(measured([7])[0], standby_behind=True)], PLAIN)) == ["standby_behind"]


@pytest.mark.parametrize("name", CHECKS)
def test_a_check_holds_while_the_fault_lasts_and_no_longer(name):
    weeks = CHECKS[name][0]
    lasting = weeks + weeks[-1:] * 70
    assert statuses(judged(lasting))[-71:] == ["broken"] * 71
    assert failed(judged([*lasting, weeks[0] if len(weeks) > 1 else 7])) == []


def test_one_thin_week_is_a_closure():
    last = judged([*QUIET, week(0, 0)]).weeks[-1]
    assert (last.faults, last.usual_records) == ((), 157)


@pytest.mark.parametrize("records", [20, 40, 157])
def test_a_slowly_shown_collapse_is_never_an_improvement(records):
    usual = round(0.05 * records)
    weeks = [week(usual, records, line_changed=usual + 1)] * 26 + [week(0, records, line_changed=usual + 1)] * 60
    verdict = judged(weeks)
    assert {alert.subject for alert in verdict.alerts} == {"never_the_line_alone"}
    assert statuses(verdict)[-50:] == ["broken"] * 50


def test_a_real_improvement_is_not_a_fault():
    weeks = [week(count, 500, line_changed=count + 100) for count in [100] * 8 + [15] * 8]
    assert [alert.kind for alert in judged(weeks).alerts] == ["rate_down"]


def test_where_people_save_only_to_correct_the_baseline_must_say_so():
    weeks = [week(count, 500, saved=count) for count in [100] * 8 + [15] * 8]
    assert failed(judged(weeks[:1])) == ["every_save_changes_line"]
    assert [alert.kind for alert in judged(weeks, known=Rate(100, 500)).alerts] == ["rate_down"]


def test_a_scorer_that_breaks_just_after_a_shift_is_caught():
    assert failed(judged([*QUIET, 30, 155]))[0] == "far_above_baseline"


def test_excluded_closures_are_not_a_stopped_history():
    assert judged([*QUIET, week(0, 0), week(0, 0), 7], events=[event("exclude", 9)]).alerts == []


@pytest.mark.parametrize("size", [10, 40, 157, 20_000])
def test_sound_years_trip_nothing(size):
    assert "broken" not in statuses(judged(list(sound_clinic(np.random.default_rng(size), size, 520))))


@pytest.mark.parametrize("size", [25, 157, 2000])
@pytest.mark.parametrize(
    "odd",
    [{"with_line": 0.4}, {"saving": 0.999}, {"with_line": 0.1, "found_in": 0.1}],
    ids=["a follow-up in 40% of visits", "every draft saved", "a follow-up in 10%, as stated"],
)
def test_sound_clinics_that_look_odd_trip_nothing(size, odd):
    odd = dict(odd)
    found_in = odd.pop("found_in", None)
    weeks = list(sound_clinic(np.random.default_rng(size), size, 104, **odd))
    assert "broken" not in statuses(judged(weeks, found_in=found_in))


@pytest.mark.parametrize("size", [25, 157])
def test_one_save_with_nearly_every_note_edited_trips_nothing(size):
    clinic = Clinic(records=size, alone=steady(0.05), edited=0.95)
    assert "broken" not in statuses(judged(clinic.weeks(np.random.default_rng(size), 104)))


def test_a_rare_line_shows_over_several_weeks_and_is_mended_at_once():
    weeks = [week(0, 20, found=1)] * 8 + [week(1, 20)]
    assert statuses(judged(weeks))[::4] == ["learning", "broken", "learning"]
    assert "broken" not in statuses(judged(weeks, found_in=0.05))
    assert "line_rarely_found" not in judged(weeks, line="next").weeks[-1].passed


def test_a_stated_baseline_can_say_that_nearly_every_line_is_changed():
    assert failed(judged([150], known=Rate(90, 100))) == []
    assert "every_save_changes_line" in failed(judged([week(8, line_changed=150)], known=Rate(5, 100)))


def test_a_small_clinic_reaches_twenty_saves_over_two_weeks():
    assert statuses(judged([12, 12], records=12)) == ["learning", "broken"]


def test_a_stamp_in_every_save_is_a_fault_but_people_who_edit_nearly_every_note_are_not():
    def reviewed(corrected, untouched):
        return week(corrected, line_changed=16, review=Review(157, untouched))

    usual = [reviewed(15, 100)] * 10
    assert failed(judged([*usual, reviewed(0, 0)])) == ["never_the_line_alone"]
    assert [alert.kind for alert in judged(usual + [reviewed(0, 6)] * 8).alerts] == ["saving"]


def test_only_checks_that_had_something_to_compare_with_have_passed():
    first, *_, last = judged([week(count, review=Review(157, 100)) for count in QUIET]).weeks
    assert "line_never_found" in first.passed
    assert {"order_of_magnitude", "line_found_less", "saves_stopped", "history_stopped"} <= set(first.not_run)
    assert last.not_run == ()
    assert "stamp_in_line" in judged([7]).weeks[0].not_run, "a week stored without that count"


def test_check_and_init_see_a_fault_in_the_last_week_alone():
    assert [fault.name for fault in first_faults([week(7)] * 3 + [week(150)], PLAIN)] == ["every_save_changes_line"]
    assert first_faults([week(7, saved=7)] * 4, PLAIN) == ()


@pytest.mark.parametrize("language", ["en", "ja"])
def test_every_fault_has_a_message_and_a_hint(language):
    sources = (path.read_text() for path in Path(scorer.__file__).parent.glob("*.py"))
    names = {name for text in sources for name in re.findall(r'(?:Fault|_unreadable)\(\s*"(\w+)"', text)}
    expected = {name: {"message", "hint"} for name in (*names, "far_above_baseline", "far_below_baseline")}
    assert {name: set(texts) for name, texts in wording(language)["fault"].items()} == expected
