"""A period as a whole, and its incidents."""

from dataclasses import replace

from numpy.random import default_rng

from monitor.judge.period import period
from monitor.judge.verdict import judge
from monitor.render.breakdowns import breakdowns
from monitor.render.full_report import full_report
from monitor.render.headline import headline
from tests.judge.clinics import Clinic, steady
from tests.judge.weeks import FIRST, config, measured
from tests.report.stories import FIELDS, LAST, RISEN, STORIES, Counts, quiet, report_of, visible


def quarter(weeks, **options):
    return report_of(weeks, period_weeks=13, **options)


def incidents(weeks, **options):
    """Each as (field, weeks from its start and from its end to the period's end, ending, extra corrections)."""
    found = quarter(weeks, **options).period.incidents
    return [(each.field, LAST.since(each.since), LAST.since(each.until), each.ending, each.extra) for each in found]


def test_a_quarter_is_headed_by_its_incident_and_not_by_its_last_week():
    report = quarter(STORIES["quarter"])
    assert headline(report).subject.startswith("1 incident: next-appointment line")
    said = visible(full_report(report))
    for phrase in (
        "3 weeks now over",
        "release v2, the rule agreed_last",
        "+63",
        "1 week left out",
        "The period before",
    ):
        assert phrase in said


def test_a_periods_site_intervals_allow_for_clinicians_as_a_weeks_do():
    figures = Clinic(4, 100, habits=0.8, rate=steady(0.15)).weeks(default_rng(1), 26)

    def site_bars(weeks):
        verdict = judge(measured(weeks), config(segment="site"))
        whole = period(verdict, FIRST, FIRST + 25)
        report = replace(quarter(quiet(1, fields={})), verdict=verdict, weeks=verdict.weeks, period=whole)
        (sites,) = (chart for chart in breakdowns(report, report.words)[0].charts if chart.title == "By site")
        return sum(row.interval[1] - row.interval[0] for row, _ in sites.rows)

    assert site_bars(figures) > 2 * site_bars([replace(each, clinicians={}) for each in figures])


def test_the_totals_leave_out_broken_weeks():
    document = quarter(quiet(25, corrected=8) + quiet(1, found=0)).period.as_json()
    assert (document["records"], document["corrected"], document["line_changed"]) == (12 * 161, 96, 120)
    assert document["previous"] == {"records": 13 * 161, "corrected": 104, "line_changed": 130}
    assert document["incidents"] == []


def test_the_first_period_has_no_previous_one():
    report = quarter(quiet(13))
    assert report.period.as_json()["previous"] is None
    assert headline(report).subject.startswith("No earlier period")


def test_an_incident_has_a_start_an_end_and_its_extra_corrections():
    level, risen = quiet(20, corrected=8), quiet(3, corrected=8, **RISEN)
    assert incidents(level + risen + level[:5]) == [(None, 7, 5, "over", 63)]
    assert incidents(level + risen) == [(None, 2, 0, "ongoing", 63)]
    assert incidents(level + risen + level[:1]) == [(None, 3, 1, "looks_fixed", 63)]
    assert incidents(level + risen + level[:13]) == []


def test_only_the_part_of_an_incident_within_the_period_is_counted():
    level = quiet(20, corrected=8)
    assert incidents(level + quiet(3, corrected=8, **RISEN) + level[:12]) == [(None, 14, 12, "over", 21)]


def test_a_new_level_ends_an_incident():
    accepted = {"events": [{"week": str(LAST - 1), "kind": "new_level"}]}
    weeks = quiet(20, corrected=8) + quiet(5, corrected=8, **RISEN)
    assert incidents(weeks, config=accepted) == [(None, 4, 2, "accepted", 63)]


def test_a_field_has_incidents_of_its_own():
    weeks = quiet(20) + quiet(2, fields=FIELDS | {"medications": 53}) + quiet(5)
    assert incidents(weeks) == [("medications", 6, 5, "over", 80)]
    report = quarter(weeks)
    assert headline(report).subject.startswith("1 incident: medications; next-appointment line")
    assert "1 incident (medications), with about 80 extra corrections" in visible(full_report(report))


def test_a_fall_from_the_period_before_is_not_believed_while_drafts_go_unread():
    before = quiet(26, corrected=24)
    assert quarter(before + quiet(13, corrected=4)).period.changes[None].trend == "falling"
    assert quarter(before + quiet(13, corrected=4, untouched=130, quick=110)).period.changes[None].trend is None


def test_report_gives_the_period_as_json(clinic):
    clinic.weeks("2026-W35", [2, 3, 4, 5], records=20)
    period = clinic.json("report", "--from", "2026-09-07", "--to", "2026-09-20")["period"]
    assert (period["corrected"], period["records"], period["previous"]["corrected"]) == (9, 40, 5)


def test_a_rise_at_one_site_is_that_sites_incident_though_it_lifted_the_whole_rate():
    level = quiet(20, corrected=8)
    report = quarter(level + quiet(3, corrected=8, local=20) + level[:2])
    assert {alert.kind for alert in report.alerts} >= {"rate_up", "segment"}
    (incident,) = report.period.incidents
    assert (incident.segment, incident.since, incident.until) == ("Riverside", LAST - 4, LAST - 2)
    assert incident.ending != "ongoing"
    assert 55 <= incident.extra <= 65


def test_a_sites_incident_is_over_once_the_whole_rate_is_back():
    level = quiet(20, corrected=8)
    for after in range(2, 8):
        report = quarter(level + quiet(3, corrected=8, local=20) + level[:after])
        if any(alert.kind == "rate_back" for alert in report.alerts):
            break
    assert [(each.segment, each.ending) for each in report.period.incidents] == [("Riverside", "over")]


def test_a_rise_everywhere_is_one_incident_though_one_site_rose_further():
    weeks = quiet(20, corrected=8) + quiet(3, corrected=24, local=12)
    assert [incident.segment for incident in quarter(weeks).period.incidents] == [None]


def test_one_high_week_after_the_repair_does_not_lengthen_an_incident():
    weeks = quiet(20, corrected=8) + [Counts(count) for count in (22, 22, 23, 8, 16, 8)]
    assert incidents(weeks) == [(None, 5, 3, "looks_fixed", 43)]


def test_an_incident_that_is_over_has_all_its_records_listed_and_is_not_offered_as_the_new_level():
    level = quiet(20, corrected=8)
    said = visible(full_report(quarter(level + quiet(3, corrected=8, **RISEN) + level[:5])))
    assert "monitor records --from 2026-08-10 --to 2026-08-30" in said
    assert "new_level" not in said
