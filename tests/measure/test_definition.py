"""The figure, as small tables."""

import pytest

from monitor.errors import InputError
from monitor.figures import count_by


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
