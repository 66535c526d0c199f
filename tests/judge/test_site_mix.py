"""Sites that come, go or grow move the overall rate, and are no news about the drafts."""

from collections import Counter

import pytest

from monitor.figures import NONE, Cell, Cells, FieldFigures
from monitor.judge.period import period
from tests.judge.weeks import FIRST, judged, told, week


def at(**sites):
    """Each site is its corrections and records. The field `drugs` is changed as often as the line."""
    hits, records = (Counter({name: counts[place] for name, counts in sites.items()}) for place in (0, 1))
    changed, every = (Counter({Cell(name, NONE, NONE): n for name, n in each.items()}) for each in (hits, records))
    drugs = FieldFigures(records.total(), hits.total(), cell_changed=changed, sampled=100, found=100)
    by_site = {"segment_records": records, "segment_corrected": hits, "cells": Cells(every, changed, changed)}
    return week(hits.total(), records.total(), fields={"drugs": drugs}, **by_site)


EASY, BOTH = at(easy=(20, 400)), at(easy=(20, 400), hard=(50, 200))
STORIES = {
    "a hard site joins": ([EASY] * 12 + [BOTH] * 60, []),
    "it joins while the monitor is learning": ([EASY] * 5 + [BOTH] * 30, []),
    "it joins, and is far larger": ([EASY] * 12 + [at(easy=(20, 400), hard=(1000, 4000))] * 30, []),
    "it goes live after one trial record": ([at(easy=(20, 400), hard=(0, 1))] + [EASY] * 11 + [BOTH] * 30, []),
    "it grows week by week": ([at(easy=(20, 400), hard=(5 * n, 20 * n)) for n in range(1, 40)], []),
    "it closes": ([BOTH] * 12 + [EASY] * 60, []),
    "it closes for a month": ([BOTH] * 12 + [EASY] * 4 + [BOTH] * 8, []),
    "the easy site closes": ([at(easy=(20, 400), hard=(100, 400))] * 12 + [at(hard=(100, 400))] * 20, []),
    "it joins as the other gets worse": ([EASY] * 12 + [at(easy=(50, 400), hard=(50, 200))] * 4, [("rate_up", 12)]),
    "it closes as the other gets worse": ([BOTH] * 12 + [at(easy=(47, 400))] * 4, [("rate_up", 12)]),
    "it joins, and later gets worse": (
        [EASY] * 12 + [BOTH] * 12 + [at(easy=(20, 400), hard=(120, 200))] * 4,
        [("rate_up", 24)],
    ),
    "it joins during a rise, which ends": (
        [EASY] * 12 + [at(easy=(60, 400))] * 3 + [BOTH] * 6,
        [("rate_up", 12), ("rate_back", 15)],
    ),
    "every site is renamed": ([BOTH] * 12 + [at(a=(20, 400), b=(50, 200))] * 20, []),
    "every site is renamed, and gets worse": ([BOTH] * 12 + [at(a=(50, 400), b=(100, 200))] * 3, [("rate_up", 12)]),
}


@pytest.mark.parametrize(("weeks", "expected"), STORIES.values(), ids=STORIES)
def test_only_a_move_within_sites_is_announced(weeks, expected):
    alerts = judged(weeks, fields=["drugs"]).alerts
    for field in (None, "drugs"):
        own = [alert for alert in alerts if alert.field == field and alert.kind != "segment"]
        assert [(kind, since) for kind, since, _ in told(own)] == expected


def test_a_rise_is_told_against_the_earlier_rate_at_the_present_mix():
    (alert,) = (each for each in judged([BOTH] * 12 + [at(easy=(47, 400))] * 4).alerts if each.kind == "rate_up")
    assert (alert.mix_changed, alert.before.value, alert.after.value) == (
        True,
        pytest.approx(0.05, abs=0.003),
        47 / 400,
    )


def test_the_reader_is_told_why_a_steady_week_is_far_from_the_baseline():
    assert [judged([BOTH] * 12 + [last]).warning_signs for last in (BOTH, EASY)] == [[], ["sites_changed"]]


def test_a_quarter_is_not_better_than_the_last_because_a_hard_site_closed():
    assert period(judged([BOTH] * 13 + [EASY] * 13), FIRST + 13, FIRST + 25).changes[None].trend == "level"
