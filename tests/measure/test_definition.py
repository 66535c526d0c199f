"""The figure, as small tables."""

import pytest

from monitor.errors import InputError
from monitor.figures import Figures, count_by
from monitor.measure import weekly
from tests.clinic import WHOLE_NOTES


def test_a_save_that_changes_only_the_line_is_a_correction(measure):
    week = measure("""
        record | at        | by     | line   | rest
        1      | Mon 09:00 | ai     | Oct 12 | cough
        1      | Mon 09:30 | person | Oct 19 | cough
        2      | Mon 10:00 | ai     | Oct 12 | knee
    """)
    assert (week.records, week.corrected, week.line_changed, week.saved) == (2, 1, 1, 1)


def test_a_save_that_changes_more_is_only_a_changed_line(measure):
    week = measure("""
        record | at        | by     | line   | rest
        1      | Mon 09:00 | ai     | Oct 12 | cough
        1      | Mon 09:30 | person | Oct 19 | dry cough
    """)
    assert (week.corrected, week.line_changed, week.saves, week.edits) == (0, 1, 1, 0)


def test_a_record_counts_once_and_its_saves_count_each(measure):
    week = measure("""
        record | at        | by     | line   | rest
        1      | Mon 09:00 | ai     | Oct 12 | cough
        1      | Mon 09:10 | person | Oct 12 | cough
        1      | Mon 09:20 | person | Oct 19 | cough
        1      | Mon 09:30 | person | Oct 20 | cough
    """)
    assert (week.records, week.corrected, week.saves, week.edits) == (1, 1, 3, 2)


def test_a_regeneration_is_not_a_correction(measure):
    week = measure("""
        record | at        | by     | line   | rest
        1      | Mon 09:00 | ai     | Oct 12 | cough
        1      | Mon 09:02 | ai     | Oct 19 | cough
        1      | Mon 09:30 | person | Oct 19 | cough
    """)
    assert (week.records, week.corrected, week.saves) == (1, 0, 1)


def test_what_the_system_writes_is_no_save_but_is_the_version_before_the_next(measure):
    week = measure("""
        record | at        | by     | line   | rest
        1      | Mon 09:00 | ai     | Oct 12 | cough
        1      | Mon 23:00 | system | 12 Oct | cough
        1      | Tue 09:30 | person | 12 Oct | cough
    """)
    assert (week.corrected, week.saves) == (0, 1)


def test_a_version_that_matches_both_conditions_is_the_systems(measure):
    table = """
        record | at        | by     | line   | rest
        1      | Mon 09:00 | system | Oct 12 | cough
        2      | Mon 09:00 | ai     | Oct 12 | cough
    """
    assert measure(table, is_ai="author <> 'person'").records == 1


def test_an_unknown_author_is_a_person(measure):
    table = """
        record | at        | by | line   | rest
        1      | Mon 09:00 | ai | Oct 12 | cough
        1      | Mon 09:30 | x  | Oct 19 | cough
    """
    assert measure(table, is_ai="nullif(author, 'x') = 'ai'", is_system="NULL::boolean").corrected == 1


def test_a_record_drafted_last_week_is_not_counted_again(measure):
    week = measure("""
        record | at             | by     | line   | rest
        1      | last Mon 09:00 | ai     | Oct 12 | cough
        1      | Fri 09:00      | ai     | Oct 13 | cough
        1      | Fri 09:30      | person | Oct 19 | cough
    """)
    assert (week.records, week.saves) == (0, 0)


def test_the_horizon_is_whole_days_of_24_hours_and_excludes_its_end(measure):
    table = """
        record | at           | by     | line   | rest
        1      | Mon 09:00    | ai     | Oct 12 | cough
        1      | Wed 08:59:59 | person | Oct 19 | cough
        2      | Mon 09:00    | ai     | Oct 12 | cough
        2      | Wed 09:00    | person | Oct 19 | cough
    """
    week = measure(table, horizon_days=2)
    assert (week.records, week.corrected, week.saves) == (2, 1, 1)


def test_the_clock_hides_later_rows(measure):
    table = """
        record | at             | by     | line   | rest
        1      | Fri 09:00      | ai     | Oct 12 | cough
        1      | next Mon 08:00 | person | Oct 19 | cough
        2      | Fri 09:00      | ai     | Oct 12 | cough
        2      | next Mon 08:01 | person | Oct 19 | cough
    """
    assert measure(table, as_of="next Mon 08:00").corrected == 1


def test_rule_release_and_segment_are_those_of_the_draft(measure):
    table = """
        record | at        | by     | line   | rest  | rule   | release | site
        1      | Mon 08:00 | person | NULL   | cough | before | v0      | west
        1      | Mon 09:00 | ai     | Oct 12 | cough | first  | v1      | north
        1      | Mon 09:02 | ai     | Oct 13 | cough | second | v2      | south
        1      | Mon 09:30 | person | Oct 19 | cough | third  | v3      | east
        2      | Mon 09:00 | ai     | Oct 12 | cough | NULL   | v1      | north
    """
    week = measure(table, rule="rule", release="release", segment="site")
    assert {rule: (rate.count, rate.of) for rule, rate in week.rule_rates.items()} == {"first": (1, 1), "none": (0, 1)}
    assert (week.releases, week.segment_records, week.segment_corrected) == ({"v1": 2}, {"north": 2}, {"north": 1})


def test_deletion_rows_are_not_versions_and_a_deleted_draft_still_counts(measure):
    table = """
        record | at        | by      | line   | rest
        1      | Mon 09:00 | ai      | Oct 12 | cough
        1      | Mon 09:30 | deleted | NULL   | cough
    """
    week = measure(table, where="author <> 'deleted' -- 100% of them")
    assert (week.records, week.saves) == (1, 0)


def test_the_first_version_can_be_taken_for_the_ais(measure):
    table = """
        record | at             | by     | line   | rest
        1      | Mon 09:00      | x      | Oct 12 | cough
        1      | Mon 09:30      | x      | Oct 19 | cough
        2      | last Sun 09:00 | x      | Oct 12 | cough
        2      | Mon 09:00      | x      | Oct 19 | cough
        3      | Mon 09:00      | system | Oct 12 | cough
        3      | Mon 09:30      | x      | Oct 19 | cough
    """
    week = measure(table, is_ai=None, first_version_is_ai=True)
    assert (week.records, week.corrected, week.saves) == (1, 1, 1)


def test_with_no_rest_every_changed_line_is_a_correction(measure):
    table = """
        record | at        | by     | line   | rest
        1      | Mon 09:00 | ai     | Oct 12 | cough
        1      | Mon 09:30 | person | Oct 19 | dry cough
    """
    assert measure(table, rest=[]).corrected == 1


def test_text_moved_from_one_column_to_another_is_a_change(measure):
    table = """
        record | at        | by     | line   | rest  | note
        1      | Mon 09:00 | ai     | Oct 12 | cough | NULL
        1      | Mon 09:30 | person | Oct 19 | NULL  | cough
    """
    assert measure(table, rest=["rest", "note"]).corrected == 0


TIED = """
    record | at        | by     | sequence | line   | rest
    1      | Mon 09:00 | ai     | 1        | Oct 12 | cough
    1      | Mon 09:00 | person | {}       | Oct 19 | cough
"""


@pytest.mark.parametrize(("sequence", "column"), [(2, None), (1, "sequence")])
def test_tied_versions_with_no_order_are_an_error(measure, sequence, column):
    with pytest.raises(InputError, match=r"history\.sequence"):
        measure(TIED.format(sequence), sequence=column)


def test_a_sequence_orders_tied_versions(measure):
    assert measure(TIED.format(2)).corrected == 1


def test_each_corrected_record_has_one_kind(measure):
    week = measure("""
        record | at        | by     | line             | rest
        1      | Mon 09:00 | ai     | October 12       | cough
        1      | Mon 09:30 | person | October 19       | cough
        2      | Mon 09:00 | ai     | October 12       | cough
        2      | Mon 09:30 | person | October 19       | cough
        2      | Mon 09:40 | person | October 12       | cough
        3      | Mon 09:00 | ai     | October 12       | cough
        3      | Mon 09:30 | person | October 12 10:00 | cough
        3      | Mon 09:40 | person | November 12      | cough
        4      | Mon 09:00 | ai     | NULL             | cough
        4      | Mon 09:30 | person | October 12       | cough
    """)
    assert count_by("kind", week.corrections) == {"moved_weeks": 1, "undone": 1, "moved_month": 1, "date_added": 1}


def test_a_tie_is_refused_even_if_only_the_rest_differs(measure, monkeypatch):
    # The sample would find it too, but of a large week it holds few records.
    monkeypatch.setattr(weekly, "sample", lambda *_: [Figures()])
    with pytest.raises(InputError, match=r"history\.sequence"):
        measure("""
            record | at        | by     | sequence | line   | rest
            1      | Mon 09:00 | ai     | 1        | Oct 12 | cough
            1      | Mon 09:10 | person | 2        | Oct 12 | cough
            1      | Mon 09:30 | person | 3        | Oct 12 | dry cough
            1      | Mon 09:30 | person | 3        | Oct 12 | wet cough
        """)


def test_a_streamed_draft_has_its_last_text_and_its_first_week(measure):
    table = """
        record | at                | by     | line   | rest  | release
        1      | Sun 23:59:50      | ai     | NULL   | NULL  | v1
        1      | Sun 23:59:55      | ai     | NULL   | cough | v1
        1      | next Mon 00:00:20 | ai     | Oct 12 | cough | v2
        1      | next Mon 00:00:25 | person | Oct 12 | cough | v2
    """
    week = measure(table, release="release")
    assert (week.releases, week.found, week.gained_line, week.line_changed) == ({"v1": 1}, 1, 0, 0)
    assert (week.review.quick, week.review.first_save_seconds) == (1, {5: 1})


def test_a_field_is_changed_with_or_without_other_changes(measure):
    table = """
        record | at        | by     | line   | rest  | note
        1      | Mon 09:00 | ai     | Oct 12 | cough | aspirin 75 mg
        1      | Mon 09:30 | person | Oct 19 | cough | aspirin 100 mg
        2      | Mon 09:00 | ai     | Oct 12 | cough | aspirin
        2      | Mon 09:30 | person | Oct 12 | cough | aspirin with food
        3      | Mon 09:00 | ai     | Oct 12 | cough | aspirin
        3      | Mon 09:01 | ai     | Oct 12 | cough | warfarin
        3      | Mon 09:30 | person | Oct 12 | knee  | warfarin
        4      | Mon 09:00 | ai     | Oct 12 | cough | NULL
    """
    week = measure(table, more='[[fields]]\nname = "drugs"\ncolumn = "note"\n')
    drugs = week.fields["drugs"]
    assert (drugs.records, drugs.changed, drugs.found, drugs.kinds) == (4, 2, 3, {"number": 1, "added": 1})
    assert week.corrected == 1  # Listing a field alters no count of the line.


def test_a_field_that_cannot_be_read_is_broken_alone(measure):
    table = r"""
        record | at        | by     | line   | rest  | note
        1      | Mon 09:00 | ai     | Oct 12 | cough | {\rtf1\ansi aspirin}
        1      | Mon 09:30 | person | Oct 19 | cough | {\rtf1\ansi warfarin}
    """
    week = measure(table, more='[[fields]]\nname = "drugs"\ncolumn = "note"\n')
    drugs = week.fields["drugs"]
    assert (drugs.changed, drugs.uncompared, drugs.unreadable) == (0, 1, 1)
    assert (week.corrected, week.uncompared, week.unreadable) == (1, 0, 0)


def test_untouched_and_quick(measure):
    table = """
        record | at           | by  | line   | rest
        1      | Mon 09:00:00 | ai  | Oct 12 | cough
        1      | Mon 09:00:10 | ito | Oct 12 | cough
        2      | Mon 10:00:00 | ai  | Oct 12 | cough
        2      | Mon 10:00:05 | ito | Oct 12 | dry cough
        3      | Mon 11:00:00 | ai  | Oct 12 | cough
        3      | Mon 17:00:00 | ito | Oct 12 | cough
        4      | Mon 12:00:00 | ai  | Oct 12 | cough
        4      | Mon 17:00:04 | ito | Oct  12 | cough
        5      | Mon 13:00:00 | ai  | Oct 12 | cough
        5      | Mon 17:00:06 | lee | Oct 12 | cough
        6      | Mon 14:00:00 | ai  | Oct 12 | cough
    """
    review = measure(table, clinician="author").review
    # 1 is signed at once, and 4 straight after the same clinician's 3. Nobody saved 6.
    assert (review.records, review.untouched, review.quick) == (6, 4, 2)


def test_a_first_version_is_not_the_clinicians_previous_record(measure):
    table = """
        record | at           | by  | line   | rest
        1      | Mon 09:00:00 | ito | Oct 12 | cough
        2      | Mon 09:10:00 | ito | Oct 12 | cough
        1      | Mon 09:10:05 | ito | Oct 12 | cough
        3      | Mon 09:15:00 | ito | Oct 12 | cough
        2      | Mon 09:20:00 | ito | Oct 12 | cough
        3      | Mon 09:20:05 | ito | Oct 12 | cough
    """
    review = measure(table, clinician="author", is_ai=None, first_version_is_ai=True).review
    assert (review.untouched, review.quick) == (3, 1)


def test_clinicians_are_kept_as_a_histogram_without_ids(measure):
    table = """
        record | at        | by  | line   | rest
        1      | Mon 09:00 | ai  | Oct 12 | cough
        1      | Mon 09:30 | ito | Oct 19 | cough
        2      | Mon 10:00 | ai  | Oct 12 | cough
        2      | Mon 10:30 | lee | Oct 12 | cough
        3      | Mon 11:00 | ai  | Oct 12 | cough
        3      | Mon 11:30 | kim | Oct 12 | cough
    """
    week = measure(table, clinician="author")
    assert {(each.records, each.corrected): many for each, many in week.clinicians.items()} == {(1, 1): 1, (1, 0): 2}
    assert "kim" not in repr(week)


def test_a_release_is_dated_by_its_first_draft(measure):
    table = """
        record | at        | by | line   | release
        1      | Thu 10:00 | ai | Oct 12 | v2
        2      | Wed 15:00 | ai | Oct 12 | v2
        3      | Fri 09:00 | ai | Oct 12 | v2
        4      | Mon 09:00 | ai | Oct 12 | v1
    """
    starts = measure(table, release="release").release_starts
    assert {name: f"{time:%a %H:%M}" for name, time in starts.items()} == {"v1": "Mon 09:00", "v2": "Wed 15:00"}


SKEWED = """
    record | at             | by     | sequence | line   | rest
    1      | Mon 00:01      | ai     | 1        | Oct 12 | cough
    1      | last Sun 23:59 | person | 2        | Oct 19 | cough
    2      | Mon 09:02      | ai     | 1        | Oct 12 | cough
    2      | Mon 09:00      | person | 2        | Oct 12 | cough
    3      | Mon 09:00      | person | 1        | NULL   | cough
    3      | Mon 09:02      | ai     | 2        | Oct 12 | cough
"""


def test_saves_that_a_wrong_clock_puts_before_their_drafts_are_counted_as_such(measure):
    week = measure(SKEWED)
    assert (week.records, week.corrected, week.out_of_order, week.out_of_order_changed) == (3, 0, 2, 1)


def test_a_sequence_that_is_no_number_cannot_disagree_with_time(measure):
    assert measure(SKEWED, sequence="(md5(sequence::text))").out_of_order == 0


def test_the_line_is_found_by_label_or_by_sentence(measure):
    table = """
        record | at        | by | note
        1      | Mon 09:00 | ai | Cough.¶¶Next appointment: Oct 12
        2      | Mon 09:00 | ai | Cough. She will follow up in 2 weeks.
        3      | Mon 09:00 | ai | Cough.
    """
    week = measure(table, **WHOLE_NOTES)
    assert (week.sampled, week.found, week.found_by_label, week.found_by_sentence) == (3, 2, 1, 1)


def test_the_same_text_gained_in_the_line_is_counted_as_a_stamp(measure):
    week = measure("""
        record | at        | by     | line                   | rest
        1      | Mon 09:00 | ai     | Oct 12                 | cough
        1      | Mon 09:30 | person | Oct 12 [slot ref 1041] | cough
        2      | Mon 09:00 | ai     | Nov 3                  | cough
        2      | Mon 09:30 | person | Nov 3 [slot ref 77]    | cough
        3      | Mon 09:00 | ai     | Oct 12                 | cough
        3      | Mon 09:30 | person | Oct 19                 | cough
    """)
    assert (week.stamped, week.sample_saved) == (2, 3)


def test_hidden_text_is_counted_and_repetition_is_not(measure):
    week = measure("""
        record | at        | by     | line       | rest
        1      | Mon 09:00 | ai     | [FILTERED] | [FILTERED]
        1      | Mon 09:30 | person | [FILTERED] | [FILTERED]
        2      | Mon 09:00 | ai     | Oct 12     | Come back on Oct 12
        2      | Mon 09:30 | person | Oct 12     | Come back on Oct 12
        3      | Mon 09:00 | ai     | vault:v1:8SDd3WHDOjf7mq69CyCqYjBXAiQQAVZRkFM13ok481zoCmHnSeDX9vyf7w== | NULL
    """)
    assert (week.sampled, week.masked, week.ciphertext) == (3, 1, 1)
