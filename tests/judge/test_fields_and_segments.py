"""The same rule on each field and each segment."""

from dataclasses import replace

import numpy as np
import pytest

from monitor.figures import Cells, FieldFigures, Review, total
from monitor.judge.causes import main_cause
from monitor.judge.comparison import compare
from monitor.judge.habits import site_intervals
from monitor.judge.sides import Side
from tests.judge.clinics import AUTOSAVE, Clinic, steady, step
from tests.judge.weeks import FIRST, PLAIN, QUIET, event, judged, statuses, week

FIELDS = ("drugs", "plan")


def with_drugs(changed, line=7, **counts):
    sound = {"sampled": 157, "found": 157}
    fields = {"drugs": FieldFigures(157, changed, **sound | counts), "plan": FieldFigures(157, 150, **sound)}
    return week(line, fields=fields)


def of_fields(weeks):
    verdict = judged(weeks, fields=FIELDS)
    return [statuses(each)[-1] for each in (verdict, *verdict.fields.values())], verdict.alerts


USUAL = [with_drugs(12)] * 10


def test_a_field_has_its_own_status_and_alerts():
    last, (alert,) = of_fields(USUAL + [with_drugs(52)] * 3)
    assert (last, alert.kind, alert.field, alert.since) == (
        ["steady", "higher", "steady"],
        "rate_up",
        "drugs",
        FIRST + 10,
    )


@pytest.mark.parametrize(
    ("name", "broken"),
    [
        ("field_unreadable", with_drugs(3, unreadable=40, found=117)),
        ("field_never_found", with_drugs(0, found=0)),
        ("field_found_less", with_drugs(3, found=40)),
        ("field_far_from_usual", with_drugs(155)),
    ],
)
def test_a_field_is_broken_alone_for_as_long_as_its_fault_lasts(name, broken):
    last, alerts = of_fields(USUAL + [broken] * 60)
    assert (last, {(each.subject, each.field) for each in alerts}) == (
        ["steady", "broken", "steady"],
        {(name, "drugs")},
    )
    assert of_fields([*USUAL, broken, USUAL[0]])[0] == ["steady"] * 3


def test_a_rare_field_is_no_fault():
    assert of_fields([with_drugs(0, found=found) for found in (0, 2, 0, 1, 3, 0, 0, 2, 1, 0)]) == (["steady"] * 3, [])


def test_a_fault_of_the_line_spares_the_fields_and_one_of_the_history_does_not():
    assert of_fields([*USUAL, with_drugs(12, line=120)])[0] == ["broken", "steady", "steady"]
    last, alerts = of_fields([*USUAL, replace(USUAL[0], ciphertext=157)])
    assert (last, len(alerts)) == (["broken"] * 3, 1)


def test_a_new_field_learns_while_the_line_keeps_its_baseline():
    assert of_fields([*QUIET, with_drugs(12, line=30)])[0] == ["higher", "learning", "learning"]
    assert judged(QUIET, fields=FIELDS).fields["drugs"].weeks == []


def simulated(weeks=26, **clinic):
    return Clinic(**{"sites": 8, "records": 100, "habits": 0, "wobble": 0} | clinic).weeks(
        np.random.default_rng(2), weeks
    )


def of_segments(weeks, **options):
    alerts = judged(weeks, **options).alerts
    return [
        (each.subject, each.field, each.since.since(FIRST), each.is_fall) for each in alerts if each.kind == "segment"
    ]


def as_first_stored(figures):
    """With only the counts that the first release kept."""
    return replace(figures, cells=Cells(), review=Review(), clinicians={}, delays={}, fields={})


RISE = step(0.05, 0.25, 14, [3])
SEGMENTS = {
    "a rise": ({"rate": RISE}, [("site 3", None, 14, False)]),
    "a rise, with one save": ({"rate": RISE, "alone": steady(0.05)}, [("site 3", None, 14, False)]),
    "a fall": ({"rate": step(0.3, 0.05, 14, [3])}, [("site 3", None, 14, True)]),
    "a rise in a field": ({"fields": {"drugs": RISE}}, [("site 3", "drugs", 14, False)]),
    "half of the sites rise": (
        {"rate": step(0.05, 0.25, 14, range(4))},
        [(f"site {site}", None, 14, False) for site in range(4)],
    ),
    "most sites rise": (
        {"rate": step(0.05, 0.25, 14, range(6))},
        [(f"site {site}", None, 14, False) for site in range(6)],
    ),
    "a rise everywhere": ({"rate": step(0.05, 0.25, 14)}, []),
    "autosave at one site": ({"rate": steady(0.15), "alone": step(0.1, AUTOSAVE, 14, [3])}, []),
    "one site stops reading": ({"rate": steady(0.3), "unread": step(0.02, 0.8, 14, [3])}, []),
}


@pytest.mark.parametrize(("clinic", "expected"), SEGMENTS.values(), ids=SEGMENTS)
def test_a_segment_is_named_once_and_only_for_a_shift_of_its_own(clinic, expected):
    assert sorted(of_segments(simulated(**clinic), fields=clinic.get("fields", ()))) == expected


def test_a_segment_that_recovers_has_an_end():
    verdict = judged(simulated(30, rate=lambda week, site, _: 0.25 if site == 3 and 14 <= week < 19 else 0.05))
    assert (list(verdict.segment_ends.values()), verdict.standing_out) == ([FIRST + 18], frozenset())


def test_the_event_that_a_segment_alert_prints_accepts_it():
    assert of_segments(simulated(rate=RISE), events=[event("new_level", 14)]) == []


def test_weeks_stored_by_the_first_release_are_still_a_segments_baseline():
    weeks = simulated(16, rate=RISE)
    assert of_segments([*map(as_first_stored, weeks[:14]), *weeks[14:]]) == [("site 3", None, 14, False)]


def test_intervals_between_segments_widen_where_clinicians_differ():
    def width(weeks):
        intervals = site_intervals(total(weeks).segment_rates, weeks, "corrected", None)
        return sum(high - low for low, high in intervals.values())

    weeks = simulated(13, habits=0.8, rate=steady(0.15))
    assert width(weeks) > 2 * width([replace(each, clinicians={}) for each in weeks])


def compared(weeks):
    every = judged(weeks).weeks
    return compare(*(Side(v, [each for each in every if v in each.figures.releases], v) for v in ("v1", "v2")), PLAIN)


def piloted(week, site, _):
    return "v2" if week >= 14 and site < 3 else "v1"


def hard_sites(with_v2=0.2, drift=1):
    def rate(week, site, release):
        return (0.05 if site >= 3 else with_v2 if release == "v2" else 0.2) * (drift if week >= 14 else 1)

    return rate


ROLLOUTS = {
    "equal": ({"rate": hard_sites()}, "no_clear_change"),
    "better": ({"rate": hard_sites(0.12)}, "lower"),
    "worse": ({"rate": hard_sites(0.3)}, "higher"),
    "equal, while every site doubles": ({"rate": hard_sites(drift=2)}, "no_clear_change"),
    "equal, while every site halves": ({"rate": hard_sites(drift=0.5)}, "no_clear_change"),
    "equal, while every site gains ten points": (
        {"rate": lambda week, site, release: hard_sites()(week, site, release) + 0.1 * (week >= 14)},
        "no_clear_change",
    ),
    "equal at easy sites, while every site gains ten points": (
        {"rate": lambda week, site, _: (0.04 if site < 3 else 0.25) + 0.1 * (week >= 14)},
        "no_clear_change",
    ),
    "worse at easy sites, while the hard ones swing": (
        {"rate": lambda week, site, release: 0.1 if release == "v2" else 0.04 if site < 3 else 0.2 + week % 4 / 20},
        "higher",
    ),
    "worse, beside one site that is too small to tell": (
        {
            "rate": step(0.05, 0.15, 14, range(7)),
            "busy": step(1, 0.02, 0, [7]),
            "release": lambda week, site, _: "v2" if week >= 14 and site < 7 else "v1",
        },
        "higher",
    ),
    "better, side by side while every site doubles": (
        {"rate": hard_sites(0.1, 2), "release": lambda week, site, who: piloted(week, site, who) if who else "v1"},
        "lower",
    ),
    "equal, but given to a clinician who rewords": (
        {"eager": 0.5, "release": lambda week, site, who: "v2" if week >= 14 and site == who == 0 else "v1"},
        "no_clear_change",
    ),
    "equal, but a clinician starts to reword": ({"eager": 0.5, "eager_from": 14}, "no_clear_change"),
    "at sites that never had the other": (
        {"release": lambda _, site, __: "v2" if site < 3 else "v1"},
        "not_comparable",
    ),
}


@pytest.mark.parametrize(("clinic", "outcome"), ROLLOUTS.values(), ids=ROLLOUTS)
def test_releases_are_compared_like_for_like(clinic, outcome):
    assert compared(simulated(**{"release": piloted} | clinic)).outcome == outcome


def test_weeks_stored_by_the_first_release_can_be_compared_with():
    weeks = simulated(rate=hard_sites(0.12), release=piloted)
    assert compared([*map(as_first_stored, weeks[:14]), *weeks[14:]]).outcome == "lower"


@pytest.mark.parametrize("seed", range(5))
def test_a_worse_release_at_easy_sites_is_not_lost_in_the_wobble_of_hard_ones(seed):
    def rate(_, site, release):
        return 0.1 if release == "v2" else 0.04 if site < 3 else 0.25

    weeks = Clinic(9, 70, rate=rate, release=piloted, wobble=0.25).weeks(np.random.default_rng(seed), 21)
    assert compared(weeks).outcome == "higher"


def test_a_release_is_the_cause_only_if_it_differs_from_the_one_beside_it():
    def named(rate):
        weeks = simulated(rate=rate, release=lambda week, *_: "v2" if week >= 16 else "v1")
        return getattr(main_cause("release", total(weeks[:14]), total(weeks[14:])), "name", None)

    assert (named(step(0.05, 0.15, 14)), named(step(0.05, 0.15, 16))) == (None, "v2")
