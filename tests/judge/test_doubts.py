"""Moves that have another explanation: the way of saving, unread drafts, uncompared saves, a stalled feed."""

from collections import Counter
from dataclasses import replace

import pytest

from monitor.figures import Review
from monitor.judge.verdict import judge
from monitor.rates import Rate
from tests.judge.weeks import FIRST, PLAIN, QUIET, event, judged, measured, statuses, told, week


def both(corrected, changed, records=157):
    return week(corrected, records, line_changed=changed, review=Review(records, records // 20))


def kinds(verdict):
    return [alert.kind for alert in verdict.alerts]


SAVING = {
    "autosave turned on": (both(4, 19), both(18, 19), ["saving"], "corrected"),
    "autosave turned off": (both(18, 19), both(1, 19), ["saving"], "line_changed"),
    "autosave multiplies corrected by twenty": (both(8, 200, 2000), both(190, 200, 2000), ["saving"], "corrected"),
    "one save, and the line gets worse": (both(1, 8), both(2, 31), ["rate_up"], "line_changed"),
    "one save, and the line gets better": (both(2, 31), both(1, 8), ["rate_down"], "line_changed"),
    "both figures double": (both(8, 11), both(16, 22), ["rate_up"], "corrected"),
    "only changes with other edits rise": (both(12, 13), both(12, 40), ["rate_up"], "line_changed"),
    "only changes with other edits fall": (both(40, 70), both(40, 42), [], "corrected"),
    "worse, while more is edited": (both(56, 80, 1000), both(30, 120, 1000), ["rate_up", "saving"], "line_changed"),
}


@pytest.mark.parametrize(("before", "after", "expected", "headline"), SAVING.values(), ids=SAVING)
@pytest.mark.parametrize("is_stated", [False, True])
def test_corrected_is_never_judged_alone(before, after, expected, headline, is_stated):
    known = Rate(10 * before.corrected, 10 * before.records) if is_stated else None
    verdict = judged([before] * 12 + [after] * 30, known=known)
    assert (sorted(kinds(verdict)), verdict.weeks[-1].headline) == (expected, headline)
    assert {alert.since for alert in verdict.alerts} <= {FIRST + 12}
    assert ("higher" in statuses(verdict)) == ("rate_up" in expected)


def test_after_a_change_of_saving_a_real_rise_is_still_caught_and_the_old_weeks_are_no_baseline():
    weeks = [both(4, 19)] * 12 + [both(18, 19)] * 3
    assert judged(weeks).usual_rate == Rate(18, 157)
    assert told(judged([*weeks, both(45, 46)]).alerts)[1:] == [("rate_up", 15, 15)]


def test_turning_autosave_off_does_not_end_a_rise():
    verdict = judged([both(8, 8)] * 12 + [both(30, 30)] * 6 + [both(6, 30)] * 20)
    assert (kinds(verdict), statuses(verdict)[-1]) == (["rate_up", "saving"], "higher")


def read(corrected, quick=3, untouched=100):
    return week(corrected, review=Review(157, untouched, quick))


UNREAD = [read(30)] * 10 + [read(9, 110, 140)] * 30


def test_no_fall_is_announced_while_drafts_go_unread_nor_a_rise_when_they_are_read_again():
    verdict = judged(UNREAD + [read(30)] * 20)
    assert (told(verdict.alerts), "lower" in statuses(verdict)) == ([("review", 10, 10)], False)
    assert (verdict.weeks[11].unread_since, verdict.weeks[11].withheld) == (FIRST + 10, "review")
    assert (verdict.weeks[-1].unread_since, verdict.usual_rate.value) == (None, 30 / 157)


def test_a_new_level_accepts_unread_drafts():
    verdict = judged(UNREAD, events=[event("new_level", 10)])
    assert (verdict.alerts, verdict.weeks[-1].unread_since) == ([], None)


def test_a_rise_is_caught_even_while_drafts_go_unread():
    assert kinds(judged(UNREAD[:13] + [read(70, 80, 85)] * 4)) == ["review", "rate_up"]


def test_nobody_reading_is_not_a_broken_measurement():
    assert kinds(judged([read(40)] * 10 + [read(0, 157, 157)] * 5)) == ["review"]


def test_better_drafts_leave_more_untouched_and_that_is_no_lapse():
    assert kinds(judged([read(60, 10, 30)] * 10 + [read(15, 40, 120)] * 4)) == ["rate_down"]


def test_more_editing_leaves_fewer_untouched_and_that_is_no_lapse_either():
    assert kinds(judged([read(8, 10, 110)] * 10 + [read(8, 10, 15)] * 10)) == []


def signed(corrected, untouched, late):
    return week(corrected, review=Review(157, untouched, first_save_seconds=Counter({300: 157 - late, 21_600: late})))


LATE_SAVES = {
    "signed in batches": (signed(30, 80, 8), signed(9, 135, 112), ["review"]),
    "signed in batches, by people who were often late already": (signed(30, 80, 40), signed(9, 135, 100), ["review"]),
    "better drafts": (signed(30, 80, 8), signed(9, 135, 8), ["rate_down"]),
    "better drafts, where untouched ones wait for signing": (signed(30, 50, 50), signed(9, 110, 110), ["rate_down"]),
    "read as closely, but later": (signed(30, 80, 8), signed(30, 80, 112), []),
}


@pytest.mark.parametrize(("before", "after", "expected"), LATE_SAVES.values(), ids=LATE_SAVES)
def test_without_clinicians_batch_signing_shows_in_late_untouched_saves(before, after, expected):
    assert kinds(judged([before] * 10 + [after] * 30)) == expected


def test_reading_again_after_batch_signing_is_no_rise():
    before, after, _ = LATE_SAVES["signed in batches"]
    verdict = judged([before] * 10 + [after] * 20 + [before] * 10)
    assert (kinds(verdict), verdict.weeks[-1].unread_since) == (["review"], None)


def test_with_clinicians_only_the_quick_share_counts():
    before, after, _ = LATE_SAVES["signed in batches"]
    assert kinds(judged([before] * 10 + [after] * 4, clinician="who")) == ["rate_down"]


def test_no_verdict_that_uncompared_records_could_account_for():
    usual, malformed = [week(50, 1000)] * 10, [week(20, 1000, uncompared=30)] * 40
    verdict = judged(usual + malformed + usual)
    assert {alert.subject for alert in verdict.alerts} == {"unreadable_saves"}
    assert statuses(verdict)[10:] == ["broken"] * 40 + ["steady"] * 10
    assert statuses(judged([*usual, *malformed[:2], week(34, 1000, uncompared=25)], provisional=1))[-1] == "broken"
    slight = judged(usual + [week(33, 1000, uncompared=17)] * 40)
    assert (slight.alerts, slight.weeks[20].withheld) == ([], "uncompared")
    assert judged(usual + [week(50, 1000, uncompared=30)] * 10).alerts == []
    assert kinds(judged(usual + [week(20, 1000, uncompared=2)] * 4)) == ["rate_down"]
    assert kinds(judged(usual + [week(100, 1000, uncompared=30)] * 4)) == ["rate_up"]


@pytest.mark.parametrize(("corrected", "status"), [(30, "incomplete"), (0, "incomplete"), (70, "higher")])
def test_a_week_whose_feed_stopped_is_neither_steady_nor_lower_nor_broken(corrected, status):
    *earlier, last = measured([30] * 10 + [corrected])
    verdict = judge([*earlier, replace(last, feed_stopped=True)], PLAIN)
    assert (statuses(verdict)[-1], kinds(verdict)) == (status, ["rate_up"] * (status == "higher"))


def test_a_repaired_week_looks_fixed_and_is_held_against_the_earlier_level():
    higher = [*QUIET, 15, 15, 15, 16, 15]
    assert not judged(higher).weeks[-1].looks_fixed
    verdict = judged([*higher, 8], provisional=1)
    last, usual = verdict.weeks[-1], Rate(sum(QUIET), 8 * 157)
    assert (last.status, last.looks_fixed, verdict.usual_rate) == ("higher", True, usual)
