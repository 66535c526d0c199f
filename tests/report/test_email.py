"""What the weekly email says, and how much."""

import subprocess
from dataclasses import replace
from datetime import UTC

import lxml.html
import pytest

from monitor.ledger.reported import Reported
from monitor.rates import Rate
from monitor.render.email import report_email
from monitor.render.news import message, records_command
from tests.report.stories import FIELDS, LAST, STORIES, quiet, report_of, visible

FIVE_FIELDS = FIELDS | {"allergies": 3, "assessment": 40, "plan": 25}


def email_of(weeks, **options):
    return report_email(report_of(weeks, **options))


def test_a_quiet_week_with_five_fields_takes_130_words():
    weeks = quiet(27, fields=FIVE_FIELDS) + quiet(3, fields=FIVE_FIELDS, release="v2")
    email = email_of(weeks, is_fresh_ledger=True)
    assert email.subject == "No clear change: next-appointment line 5.6% corrected (9 of 161), 28 Sep to 4 Oct"
    for said in (email.text, visible(email.html)):
        assert len(said.split()) <= 130
        for phrase in ("medications 8.1% (13 of 161) No clear change", "All checks passed", "afresh", "2026-W40.html"):
            assert phrase in said


def test_each_picture_is_attached_and_described():
    email = email_of(STORIES["quiet"])
    pictures = lxml.html.fromstring(email.html).xpath("//img")
    assert [picture.get("src") for picture in pictures] == [f"cid:{name}" for name in email.images]
    assert [bool(picture.get("alt")) for picture in pictures] == [True] * 3
    assert "max-width" not in email.html


def test_an_alert_gives_its_source_and_its_records_before_a_way_to_silence_it():
    text = email_of(STORIES["alert"]).text
    phrases = ("release v2 went out", "the rule agreed_last", "monitor records --week 2026-W40", "[[events]]")
    places = [text.index(phrase) for phrase in phrases]
    assert places == sorted(places)


@pytest.mark.parametrize("language", ["en", "ja"])
@pytest.mark.parametrize("story", ["alert", "field", "broken", "site"])
def test_an_alerts_message_is_in_the_email_word_for_word(story, language):
    report = report_of(STORIES[story], language=language)
    email = report_email(report)
    assert report.news
    for alert in report.news:
        assert message(report, alert) in email.text
        assert " ".join(message(report, alert).split()) in visible(email.html)


def test_the_subject_names_the_field_that_moved_and_keeps_the_lines_count():
    email = email_of(STORIES["field"])
    assert email.subject.startswith("Higher: medications 32.9% changed (53 of 161); next-appointment line 5.0% corr")
    assert "monitor records --week 2026-W40 --field medications" in email.text


def test_the_subject_names_a_site_that_moved():
    email = email_of(STORIES["site"])
    assert "higher at Riverside" in email.subject
    assert "--segment Riverside" in email.text


def test_a_broken_week_shows_no_figure_for_the_line():
    email = email_of(STORIES["broken"])
    assert email.subject.startswith("Broken")
    assert "0.0%" not in email.subject + email.text
    assert "medications 8.1% (13 of 161)" in email.text


def test_a_repaired_week_is_not_called_still_higher():
    email = email_of(STORIES["repaired"])
    assert email.subject.startswith("Looks fixed, not yet confirmed: next-appointment line 5.0%")
    assert not [phrase for phrase in ("Still higher", "known figure", "new_level") if phrase in email.text]


def test_a_fall_is_worded_as_fewer_corrections_beside_the_signs_of_review():
    email = email_of(STORIES["fall"])
    assert "fewer corrections" in email.subject
    assert "Saved untouched since 14 September: 24.8% (120 of 483), against 24.8% (520 of 2,093)" in email.text
    assert "Time to first save" in email.text


def test_a_fall_among_unread_drafts_is_no_good_news():
    email = email_of(STORIES["unread"])
    assert email.subject.startswith("Drafts seem unread")
    assert "Lower" not in email.text


def test_with_one_save_a_note_every_change_leads_and_the_email_says_why():
    email = email_of(STORIES["one_save"])
    assert "9.3% changed (15 of 161)" in email.subject
    assert "because most are saved with other edits (alone: 1 of 161)" in email.text


def test_a_first_week_does_not_claim_that_all_checks_passed():
    assert "All checks passed" not in email_of(quiet(1)).text


def test_a_stalled_feed_and_a_restated_week_are_told():
    email = email_of(quiet(12), last={"feed_stopped": True}, restated={LAST - 4: Rate(3, 100)})
    assert "closed, or the feed stopped" in email.text
    assert "31 Aug to 6 Sep is restated, as rows arrived late: 8 of 161 corrected (it was 3 of 100)" in email.text
    assert "No clear change" not in email.subject


@pytest.mark.parametrize(("language", "stem"), [("en", " section"), ("ja", "𠮷" * 57)])
def test_fifty_fields_that_all_move_fit_in_an_email(language, stem):
    names = [f"{number}{stem}" for number in range(50)]
    weeks = quiet(10, fields=dict.fromkeys(names, 13)) + quiet(1, fields=dict.fromkeys(names, 60))
    report = report_of(weeks, language=language)
    email = report_email(report)
    assert email.size * 1.4 < 100_000
    told = sum(message(report, alert) in email.text for alert in report.news)
    assert told == 50 if language == "en" else 16 <= told < 50


@pytest.mark.parametrize("name", ["St Mary's; echo $HOME", "two  spaces " * 9, "a\r\nb's\u2028", "渋谷\u3000本院"])
def test_a_name_stays_one_argument_of_the_records_command(name):
    command = records_command(LAST - 1, LAST, name, name)
    given = subprocess.check_output(["bash", "-c", f"monitor() {{ printf '%s\\0' \"$@\"; }}; {command}"]).decode()
    assert given.split("\0")[1:-1] == ["--from", "2026-09-21", "--to", "2026-10-04", "--field", name, "--segment", name]
    assert len(command.splitlines()) == 1


def test_a_quiet_week_with_twelve_fields_says_their_verdict_once():
    email = email_of(quiet(30, fields=dict.fromkeys("abcdefghijkl", 13)))
    for said in (email.text, visible(email.html)):
        assert len(said.split()) <= 130
        assert said.count("(13 of 161)") == 12
        assert "without a verdict show no clear change" in said


def test_an_alert_of_a_missed_week_says_when_its_figures_are_from():
    report = report_of(quiet(12) + quiet(2, extra=21))
    report = replace(report, news=report.alerts)
    assert f"(As of 27 September) {message(report, report.alerts[0])}" in report_email(report).text


def test_an_alert_has_the_same_message_in_its_email_in_later_weeks_and_in_a_period():
    weeks = quiet(12) + quiet(1, extra=21, fields=FIELDS | {"medications": 53})
    sent = report_of(weeks)
    reports = (sent, replace(sent, news=[]), report_of(weeks, period_weeks=4))
    first, *others = ([message(report, alert) for alert in report.alerts] for report in reports)
    assert len(first) == 2
    assert others == [first, first]


def test_under_a_fields_headline_an_alert_about_the_line_names_the_line():
    weeks = quiet(24, corrected=32) + quiet(2) + quiet(1, fields=FIELDS | {"medications": 53})
    report = report_of(weeks)
    email = report_email(replace(report, news=report.alerts))
    assert email.subject.startswith("Higher: medications")
    assert "The next-appointment line. Lower since" in email.text


def test_the_subject_says_which_field_is_higher_at_a_site():
    report = report_of(STORIES["field"])
    at_site = replace(report.news[0], kind="segment", subject="Riverside")
    assert "; medications higher at Riverside" in report_email(replace(report, news=[*report.news, at_site])).subject


def test_records_without_a_site_are_not_called_none():
    report = report_of(STORIES["field"])
    email = report_email(replace(report, news=[replace(report.news[0], kind="segment", subject="none")]))
    assert ("higher at (no site recorded)" in email.subject, "Higher at (no site recorded)" in email.text) == (
        True,
        True,
    )


def test_the_line_and_a_field_each_get_their_own_config_lines():
    text = email_of(quiet(12) + quiet(1, extra=21, fields=FIELDS | {"medications": 53})).text
    assert (text.count("monitor records"), text.count("new_level"), text.count('field = "medications"')) == (2, 2, 2)


@pytest.mark.parametrize(
    ("story", "said"), [("quiet", "8 of 161 (first reported as 1)"), ("one_save", "15 of 161 (first reported as 12)")]
)
def test_last_weeks_final_count_is_that_of_the_headline(story, said):
    told = Reported(LAST - 1, LAST - 1, LAST.start(UTC), Rate(1, 161), Rate(12, 161), broken=False)
    assert f"21 to 27 Sep is now final: {said}" in email_of(STORIES[story], told={LAST - 1: told}).text
