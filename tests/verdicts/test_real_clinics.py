"""What happened, and what the monitor says of it: from rows in PostgreSQL to the verdict."""

from monitor.weeks import Week

CHANGED = Week.parse("2026-W12")
"""The first week after ten usual ones."""
MEDICATIONS = '[[fields]]\nname = "medications"\nlabels = ["Medications"]\n'


def kinds(report):
    return [alert["kind"] for alert in report["alerts"]]


def statuses(report):
    return {week["status"] for week in report["weeks"]}


def sites(count, first=0, **habits):
    return [{"site": f"Site {number}", "records": 60, **habits} for number in range(first, first + count)]


def test_a_real_improvement_is_called_one(practice):
    practice.work(10, {"records": 200, "wrong": 0.2})
    practice.work(3, {"records": 200, "wrong": 0.07, "release": "v2", "first_day": 2})
    report = practice.report()
    assert (kinds(report), report["weeks"][-1]["status"]) == (["rate_down"], "lower")
    assert "since 18 March, when release v2 went out, with fewer corrections" in report["alerts"][0]["message"]
    assert practice.compare("--gate")["verdict"] == "lower"


def test_with_one_save_at_signing_a_worse_line_leads_with_every_change(practice):
    practice.work(10, {"records": 160, "edited": 0.92})
    practice.work(3, {"records": 160, "edited": 0.92, "wrong": 0.2, "release": "v2"})
    report = practice.report()
    last = report["weeks"][-1]
    assert (kinds(report), last["status"], last["headline"]) == (["rate_up"], "higher", "line_changed")
    assert f"changed ({last['line_changed']} of 160)" in report["html"].partition("</title>")[0]
    assert practice.compare("--gate", code=1)["like_for_like"]["figure"] == "line_changed"


def test_turning_autosave_on_is_no_rise(practice):
    usual = {"records": 160, "wrong": 0.12, "edited": 0.77}
    practice.work(10, usual)
    practice.work(5, usual | {"autosave": True, "release": "v2"})
    report = practice.report()
    assert (kinds(report), statuses(report)) == (["saving"], {"learning", "steady"})
    assert [report["weeks"][place]["headline"] for place in (9, -1)] == ["line_changed", "corrected"]
    comparison = practice.compare("--gate")
    assert (comparison["verdict"], comparison["withheld"]) == ("no_clear_change", "saving")


def test_a_better_release_that_also_turns_autosave_on_is_better(practice):
    practice.work(9, {"records": 200, "wrong": 0.25, "edited": 0.85})
    practice.work(4, {"records": 200, "wrong": 0.11, "edited": 0.85, "autosave": True, "release": "v2"})
    assert practice.compare()["verdict"] == "lower"


def test_more_edits_elsewhere_do_not_turn_a_rise_into_a_fall(practice):
    practice.work(10, {"records": 700, "wrong": 0.08})
    practice.work(6, {"records": 700, "wrong": 0.12, "edited": 0.75, "release": "v2"})
    report = practice.report()
    assert sorted(kinds(report)) == ["rate_up", "saving"]
    assert not statuses(report) & {"broken", "lower"}
    comparison = practice.compare()
    assert (comparison["verdict"], comparison["difference"] < 0) == ("higher", True)


def test_a_better_release_piloted_at_the_hard_sites_is_better(practice):
    easy = sites(6, first=3, wrong=0.04, edited=0)
    practice.work(10, *sites(3, wrong=0.3, edited=0), *easy)
    practice.work(6, *sites(3, wrong=0.18, edited=0, release="v2"), *easy)
    comparison = practice.compare("--gate")
    assert comparison["verdict"] == "lower"
    assert comparison["like_for_like"]["interval"][1] < 0 < comparison["interval"][0]
    assert comparison["interval_with_wobble"][0] < comparison["difference"] < comparison["interval_with_wobble"][1]
    assert (comparison["like_for_like"]["segments"], comparison["like_for_like"]["did_not_switch"]) == (3, 6)
    assert "Lower: v2 had fewer corrections than v1" in practice.report()["html"]
    assert practice.compare("--segment", "Site 0")["releases"][1]["records"] == 5 * 60
    assert practice.compare("--segment", "Site 5")["verdict"] == "not_comparable"


def test_one_site_of_twelve_is_named_soon_and_dated(practice):
    practice.work(10, *sites(12, edited=0.1))
    practice.work(3, *sites(1, wrong=0.2, edited=0.1), *sites(11, first=1, edited=0.1))
    (alert,) = (each for each in practice.report()["alerts"] if each["kind"] == "segment")
    assert (alert["segment"], alert["one_clinician"]) == ("Site 0", False)
    assert abs(Week.parse(alert["since"]).since(CHANGED)) <= 1


def test_one_clinician_who_rewords_is_not_the_site(practice):
    practice.work(8, *sites(1, rewords=0.5), *sites(5, first=1))
    report = practice.report()
    (alert,) = report["alerts"]
    assert (alert["kind"], alert["segment"], alert["one_clinician"]) == ("segment", "Site 0", True)
    assert "one clinician's records" in alert["message"]
    assert "dr Site" not in report["html"]


def test_drafts_signed_unread_are_no_improvement(practice):
    practice.configure(MEDICATIONS)
    usual = {"records": 200, "wrong": 0.2, "drug": 0.2}
    practice.work(10, usual)
    practice.work(4, usual | {"unread": 0.7, "release": "v2"})
    report = practice.report()
    assert [(each["kind"], each["week"]) for each in report["alerts"]] == [("review", str(CHANGED))]
    assert "lower" not in set(practice.monitor().weeks()["status"])
    for options in ((), ("--field", "medications")):
        comparison = practice.compare(*options)
        assert (comparison["verdict"], comparison["withheld"]) == ("no_clear_change", "review")


def test_a_release_that_spoils_one_field_fails_the_gate_for_that_field(practice):
    practice.configure(MEDICATIONS)
    practice.work(10, {"records": 160, "drug": 0.08, "autosave": True})
    practice.work(2, {"records": 160, "drug": 0.33, "autosave": True, "release": "v2"})
    (alert,) = practice.report()["alerts"]
    assert (alert["kind"], alert["field"], "had medications changed" in alert["message"]) == (
        "rate_up",
        "medications",
        True,
    )
    assert practice.compare("--gate", "--field", "medications", code=1)["verdict"] == "higher"
    assert practice.compare("--gate")["verdict"] == "no_clear_change"
    refused = practice.clinic.cli("compare", "v1", "v2", "--field", "drugs")
    assert (refused.returncode, "next_appointment, medications" in refused.stderr) == (2, True)


def test_batch_signing_is_no_improvement_even_if_nobody_is_named(practice):
    practice.configure(knows_clinicians=False)
    usual = {"records": 200, "wrong": 0.2}
    practice.work(10, usual)
    practice.work(4, usual | {"unread": 0.7, "in_batches": True, "release": "v2"})
    report = practice.report()
    (alert,) = report["alerts"]
    assert (alert["kind"], alert["since"], "in batches" in alert["message"]) == ("review", str(CHANGED), True)
    assert "lower" not in statuses(report)
    assert practice.compare()["withheld"] == "review"


def test_a_hard_site_that_closes_is_no_improvement_and_hides_no_rise(practice):
    practice.work(10, *sites(2, wrong=0.4), *sites(3, first=2))
    practice.work(3, *sites(3, first=2))
    report = practice.report()
    assert (set(kinds(report)), report["weeks"][-1]["status"]) == ({"segment"}, "steady")
    assert "The mix of sites differs from that of the baseline" in report["html"]
    practice.work(2, *sites(3, first=2, wrong=0.19))
    (rise,) = (alert for alert in practice.report()["alerts"] if alert["kind"] != "segment")
    assert (rise["kind"], "adjusted to the present mix" in rise["message"]) == ("rate_up", True)
