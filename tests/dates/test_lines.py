"""Lines written on Monday 14 September 2026."""

from datetime import date

import pytest

from monitor.dates import UnsafeTextError, check_text, correction_kind, line_date, line_form

TODAY = date(2026, 9, 14)


def rows(table):
    return [tuple(cell.strip() for cell in row.split("|")) for row in table.strip().splitlines()]


@pytest.mark.parametrize(
    ("form", "day", "line"),
    rows("""
    dated                 | 2026-10-19 | October 19 (Mon)
    dated                 | 2026-10-19 | 19 October 2026 at 10:30
    dated                 | 2026-10-19 | 10/19
    dated                 | 2026-10-19 | 19/10
    dated                 | 2026-10-05 | 10/5
    dated                 | 2026-10-12 | 10/12 (Mon)
    dated                 | 2026-10-12 | 次回 10/12
    dated                 | None       | 10/12
    dated                 | 2026-10-19 | 10月19日(月) 10:30 ※10月5日に採血
    dated                 | 2027-01-05 | Jan 5
    dated                 | 2026-10-12 | in 4 weeks
    dated                 | 2026-10-14 | in 4 weeks (October 14)
    dated                 | 2026-09-29 | 再来週の火曜
    dated                 | None       | Oct 12 or Oct 19
    dated                 | None       | February 30
    month_scale_with_date | 2026-12-14 | 3ヶ月後(12月14日頃)
    month_scale           | None       | in 3 months
    month_scale           | None       | 12月上旬
    other                 | None       | in 2-3 weeks
    other                 | None       | As needed; continue for 10 days
    other                 | None       |
    """),
)
def test_form_and_date(form, day, line):
    assert (line_form(line), str(line_date(line, TODAY))) == (form, day)


@pytest.mark.parametrize(
    ("kind", "before", "after"),
    rows("""
    moved_days          | October 19 (Mon)     | October 21 (Wed) 10:00
    moved_days          | 10/12                | 10/13
    moved_weeks         | 10/12                | 10/19
    moved_weeks         | in 2 weeks           | in 3 weeks
    moved_weeks         | in 4 weeks           | 2026-10-19
    moved_month         | 2026-09-17           | 2026-12-17
    moved_month         | in 3 months          | in 6 months
    weekday_only        | 10月19日(火)         | 10月19日(月)
    time_only           | 10月19日(月) 10:30   | 10月19日(月) 14:00
    time_only           | Oct 19 at 9 am       | Oct 19 at 9 pm
    date_added          |                      | October 19
    date_added          | 3ヶ月後              | 3ヶ月後(12月14日頃)
    date_removed        | October 19           | As needed
    date_to_month_scale | 3ヶ月後(12月14日頃)  | 3ヶ月後
    date_to_month_scale | December 14          | in 3 months
    wording_only        | October 19 at 14:30  | 19 Oct 2026, 2:30 pm, fasting
    wording_only        | in 4 weeks           | October 12
    wording_only        | Oct 19; MRI on Oct 5 | Oct 19; MRI on Oct 6
    """),
)
def test_kinds_of_correction(kind, before, after):
    assert correction_kind(before, after, TODAY) == kind


@pytest.mark.parametrize(
    "name",
    [
        "髙橋",
        "﨑",
        "𠮷田",
        "葛\U000e0100城",
        "＜ＡＢＣ＞（株）",
        "山田\u3000太郎",
        "O'Brien",
        "Jose\u0301",
        "می\u200cرود",
        "",
    ],
)
def test_real_names_pass(name):
    assert check_text(name) == name


@pytest.mark.parametrize("character", "\x00\t\n\r\x1b\x7f\x85\u2028\u2029\u202a\u202e\u2066\u2069<>\ud800", ids=ord)
def test_a_denied_character_is_named_and_the_field_is_not(character):
    with pytest.raises(UnsafeTextError, match=rf"Character 7 .* U\+{ord(character):04X}") as raised:
        check_text(f"Tanaka{character}")
    assert "Tanaka" not in str(raised.value)
