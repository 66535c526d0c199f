import logging
from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from monitor.dates import Decision, line_date, resolve, rewrite
from monitor.dates.cases import read_cases

TODAY = date(2026, 9, 14)


def decided(day):
    return Decision(day, "explicit_unique", consulted_on=TODAY)


@pytest.mark.parametrize(
    ("line", "rewritten"),
    [
        ("October 12 (Mon) 10:30", "January 5 (Tue) 10:30"),
        ("Mon 12th Oct, 2 pm, bring 7-day diary", "Tue 5th Jan, 2 pm, bring 7-day diary"),
        ("MONDAY the twelfth of October 2026", "TUESDAY the fifth of January 2027"),
        ("2026-10-12", "2027-01-05"),
        ("10/13", "1/5"),
        ("13/10/26", "05/01/27"),
        ("12.10.2026", "05.01.2027"),
        ("次回：１０月１２日（月）　１０：３０", "次回：１月５日（火）　１０：３０"),
        ("令和8年十月十二日 月曜日", "令和9年一月五日 火曜日"),
        ("4週間後(10月12日)採血あり", "16週間後(1月5日)採血あり"),
        ("Review in 4 weeks, fasting", "Review on January 5, fasting"),
        ("Oct 12; MRI on Oct 5; stop aspirin 3 days before", "Jan 5; MRI on Oct 5; stop aspirin 3 days before"),
        ("10月12日 ※10月5日に採血、薬は28日分、1/2錠", "1月5日 ※10月5日に採血、薬は28日分、1/2錠"),
        ("In 4 weeks for BP check on October 12", "In 16 weeks for BP check on January 5"),
        ("Oct 12. Nil by mouth on Oct 12. Form due Oct 1", "Jan 5. Nil by mouth on Oct 12. Form due Oct 1"),
        ("4週間後（10月5日に採血）", "1月5日（10月5日に採血）"),
        ("Mon 10:30 Oct 12", "Tue 10:30 Jan 5"),
        ("Room 3 Oct 12", "Room 3 Jan 5"),
        ("12-Oct-2026 09:00", "5-Jan-2027 09:00"),
        ("12-Oct-26", "5-Jan-27"),
        ("RTC 4/52 (Oct 12)", "RTC 16/52 (Jan 5)"),
        ("RTC 4w (Oct 12)", "RTC 16w (Jan 5)"),
        ("10月12日(月)、28日分処方", "1月5日(火)、28日分処方"),
        ("Oct 12, 7 days of antibiotics", "Jan 5, 7 days of antibiotics"),
        ("10/12㈪ 9:00", "1/5㈫ 9:00"),
        ("次回 10.12(月)", "次回 1.5(火)"),
        ("ﾚﾝﾄｹﾞﾝのあと、再診 10月12日 て\u3099す", "ﾚﾝﾄｹﾞﾝのあと、再診 1月5日 て\u3099す"),
        ("To be arranged", "To be arranged"),
    ],
)
def test_a_date_is_written_in_the_lines_own_style(line, rewritten):
    assert rewrite(line, decided(date(2027, 1, 5))) == rewritten


def rows(table):
    return [tuple(cell.strip() for cell in row.split("|")) for row in table.strip().splitlines()]


VISITS = rows("""
    Review in 4 weeks                           | Review in 5 weeks
    Review Oct 12                               | Review Oct 19
    Review in 3/12                              | Review in 5/52
    Review 2/52                                 | Review 5/52
    F/U in 5/7                                  | F/U in 5/52
    RTC 4 wks                                   | RTC 5 wks
    RTC 10/12                                   | RTC 10/19
    4-week follow-up                            | 5-week follow-up
    3-month follow-up                           | October 19 follow-up
    She will follow up with Dr. Lee in 2 weeks  | She will follow up with Dr. Lee in 5 weeks
    Next appointment: Mon 12 Oct at 10:30       | Next appointment: Mon 19 Oct at 10:30
    Return to clinic in two weeks with labs     | Return to clinic in five weeks with labs
    Review in 4 weeks or sooner if worse        | Review in 5 weeks or sooner if worse
    4W後 再診                                   | 5W後 再診
    ４週後に再診                                | ５週後に再診
    1M後 再診                                   | 10月19日 再診
    10/12 再診                                  | 10/19 再診
    次回 10/13(火) 10:30                        | 次回 10/19(月) 10:30
    次回は10月12日に来院してください            | 次回は10月19日に来院してください
    再診: 2週間後                               | 再診: 5週間後
""")
ALONE = rows("""
    Diabetes review in 4 weeks                  | Diabetes review in 5 weeks
    Follow up for knee pain in 4 weeks          | Follow up for knee pain in 5 weeks
    MRI Oct 5 then review Oct 12                | MRI Oct 5 then review Oct 19
    Review Oct 12, then review in 3 months      | Review Oct 19, then review in 3 months
    Oct 12 (28 weeks)                           | Oct 19 (28 weeks)
    Review in 4 weeks (7/10)                    | Review in 5 weeks (7/10)
    次回 10/5 CT、10/12 結果説明                | 次回 10/5 CT、10/19 結果説明
    10/5 (CT)、10/12 再診                       | 10/5 (CT)、10/19 再診
    10/5 CT 10/12 再診                          | 10/5 CT 10/19 再診
    Review Oct 12 pain 7/10                     | Review Oct 19 pain 7/10
    次回4週間後 10/5 CT                         | 次回5週間後 10/5 CT
    Oct 5 - CT; Oct 12 - review                 | Oct 5 - CT; Oct 19 - review
    3 week f/u                                  | 5 week f/u
    10/12 CT、10/12 再診                        | 10/12 CT、10/19 再診
    次回 10/12 採血                             | 次回 10/19 採血
    Recheck BP in 4 weeks                       | Recheck BP in 5 weeks
    Post-op check Oct 12                        | Post-op check Oct 19
    October 12 to discuss MRI results           | October 19 to discuss MRI results
    Scheduled for Oct 12 at 10                  | Scheduled for Oct 19 at 10
    Oct 12 - diabetes review                    | Oct 19 - diabetes review
    OB visit in 4 weeks, EDD 1/15/2027          | OB visit in 5 weeks, EDD 1/15/2027
    Return with mother in 4 weeks               | Return with mother in 5 weeks
    RTC 2 days if worse, otherwise RTC 4 weeks  | RTC 2 days if worse, otherwise RTC 5 weeks
    Oct 12 at 10 with Dr Lee                    | Oct 19 at 10 with Dr Lee
    RTC in 2 weeks with repeat x-ray            | RTC in 5 weeks with repeat x-ray
    Left knee follow-up in 2 weeks              | Left knee follow-up in 5 weeks
    Review in 4 weeks, copy to GP               | Review in 5 weeks, copy to GP
    Oct 12 by phone                             | Oct 19 by phone
    4 weeks, sooner if worse                    | 5 weeks, sooner if worse
    10月12日 予約済み                           | 10月19日 予約済み
    約4週間後に来てください                     | 約5週間後に来てください
    OPA 4/52                                    | OPA 5/52
    10/12 採血後診察                            | 10/19 採血後診察
    10/12 再診 MMT 4/5                          | 10/19 再診 MMT 4/5
    10/12 娘さんと来院                          | 10/19 娘さんと来院
    10月12日 10:30 整形                         | 10月19日 10:30 整形
""")


@pytest.mark.parametrize(("line", "rewritten"), VISITS + ALONE)
def test_the_visits_day_is_rewritten(line, rewritten):
    assert rewrite(line, decided(date(2026, 10, 19))) == rewritten


@pytest.mark.parametrize(
    "line",
    [
        *("10/5 CT、10/19 結果説明", "10/5 CT", "Oct 5 for MRI", "Oct 5 at 9:00 colonoscopy", "Review 10/5 CT"),
        *("Oct 12 or Oct 26", "Review in 2 weeks; review in 3 months", "Review 3/12", "Review 4/5", "pain 7/10"),
        *(
            "Review at 28 weeks",
            "Review 2 weeks after surgery",
            "手術の2週間後に再診",
            "妊娠28週で再診",
            "6-week check",
        ),
        *("Review after the wedding on Oct 5", "Cardiology follow-up Oct 5", "No review in 4 weeks", "Last visit 9/1"),
        *("Return to work in 2 weeks", "Results in 2 weeks", "Due Oct 5", "Review Oct 12, Oct 26 and Nov 9"),
        *("Oct 5, CT", "10/5 CT後に再診", "Oct 5, dietitian; Oct 12 knee review"),
        *("Follow up for a fall on Sept 1", "As needed; return in 2 days if worse", "If worse, return in 2 days"),
        *("Return in 2 days if fever persists", "Return in 48 hours for worsening symptoms", "発熱続けば3日後再診"),
        *("Grandson's check-up on Oct 5", "Mother has an appointment Oct 5", "10/5 母の受診", "Dietitian review Oct 5"),
        *("In 2 weeks, increase to 20 mg", "2週間後に1/2錠へ減量", "Oct 5 for cataract extraction"),
        *("Recheck potassium in 1 week", "Potassium check in 1 week"),
        *("PCP - follow up in 1 week", "Follow up in 1 week (PCP)", "Follow up with your doctor in 2 weeks"),
        *("1週間後 近医受診", "10/5 市民病院 受診", "次回 10月5日 がんセンター", "2週間後再診(かかりつけ医)"),
    ],
)
def test_a_line_that_does_not_show_the_visits_day_is_left_alone(line):
    assert rewrite(line, decided(date(2026, 10, 19))) == line
    assert rewrite(line, Decision(reason="month_scale", consulted_on=TODAY, wording="in a year")) == line


ELSEWHERE = (
    "Follow up with your {} in 1 week",
    "Follow up in 1 week with {}",
    "Follow up in 1 week, with the {}",
    "Follow up for knee pain with the {} in 1 week",
    "Review in 1 week by the {} team",
    "Follow up at {} in 1 week",
    "Return in 1 week to your {}",
    "{} follow-up in 1 week",
    "Oct 5 10:30 {}",
    "{}にて10月5日再診",
)


@pytest.mark.parametrize("carer", ["PCP", "GP", "pain clinic", "qxzjk"])  # The last stands for all that no list holds.
@pytest.mark.parametrize("form", ELSEWHERE)
def test_a_visit_with_anyone_who_is_not_known_to_be_here_is_left_alone(form, carer):
    line, decision = form.format(carer), decided(date(2026, 10, 19))
    assert rewrite(line, decision) == line
    assert rewrite(f"{line}; RTC in 4 weeks", decision) == f"{line}; RTC in 5 weeks"


def test_a_month_and_day_that_could_be_read_either_way_are_not_guessed():
    assert rewrite("Review 12/11", decided(date(2027, 2, 3))) == "Review 12/11"


def test_the_shared_lines(shared):
    for case in read_cases(shared / "dates" / "lines.jsonl"):
        assert rewrite(case.line, resolve(case.utterances, case.consulted_on)) == case.expected_line


FIGURES = st.one_of(
    st.builds("{}/{}".format, st.integers(1, 12), st.sampled_from([2, 4, 5, 6, 7, 10, 12, 15, 30, 52])),
    st.builds("{} {}".format, st.integers(1, 40), st.sampled_from(["days", "weeks", "months", "mg", "w"])),
    st.builds("{}{}".format, st.integers(1, 12), st.sampled_from(["日分", "週間", "週間後", "ヶ月", "W後", "錠"])),
    st.builds(
        date.strftime,
        st.dates(date(2026, 8, 1), date(2027, 3, 1)),
        st.sampled_from(["%b %d", "on %A %d %B", "%m/%d", "%d/%m/%Y", "%Y-%m-%d", "%m月%d日", "%m/%d(月)"]),
    ),
    st.sampled_from(["in 2 weeks", "tomorrow", "next month", "Friday"]),
)
# Made-up words stand for every subject that no list holds.
SUBJECTS = st.sampled_from(
    ["pain", "murmur", "MRI", "warfarin", "stitches out", "CT", "疼痛", "採血", "眼科", "抜糸", "ワーファリン"]
) | st.text("qxzjk鬱麟", min_size=3, max_size=8)
ASIDES = st.builds(str.format, st.sampled_from(["{0} {1}", "{1} {0}"]), SUBJECTS, FIGURES)
PLACES = st.sampled_from(["{0}, {1}", "{0}; {1}", "{0} ({1})", "{0}、{1}", "{0}. {1}", "{1}; {0}", "{1}、{0}"])


@settings(max_examples=600, derandomize=True)
@given(st.sampled_from([*VISITS, ("As needed", "As needed"), ("予約なし", "予約なし")]), ASIDES, PLACES)
def test_scores_doses_fractions_and_other_dates_come_out_byte_for_byte(visit, aside, place):
    line, rewritten = (place.format(each, aside) for each in visit)
    assert rewrite(line, decided(date(2026, 10, 19))) == rewritten


@settings(max_examples=300, derandomize=True)
@given(FIGURES, st.sampled_from([" ", ": ", " - ", " for ", " to "]), SUBJECTS)
def test_opening_the_line_does_not_make_a_day_the_visits(figure, joint, subject):
    line = figure + joint + subject
    assert rewrite(line, decided(date(2026, 10, 19))) == line


def test_an_interval_stays_an_interval_where_it_can():
    assert rewrite("In one week at 9:00", decided(date(2026, 10, 19))) == "In five weeks at 9:00"


@pytest.mark.parametrize(
    ("speech", "line", "rewritten"),
    [
        ("次は3ヶ月後です", "3ヶ月後(12月14日頃) 採血あり", "3ヶ月後 採血あり"),
        ("次は3ヶ月後です", "次回 12月14日(月) 10:30", "次回 3ヶ月後 10:30"),
        ("次は3ヶ月後です", "3ヶ月後（12月14日（月）頃）10:30", "3ヶ月後 10:30"),
        ("また来月診ましょう", "10月14日頃", "来月"),
        ("次は3ヶ月後です", "1ｶ月後(10月14日)、28日分処方", "3ヶ月後、28日分処方"),
        ("See you in a month", "2026-10-14T10:30", "in a month 10:30"),
        ("See you in three months", "Return in 3 months (around Dec 14), fasting", "Return in 3 months, fasting"),
        ("See you in a month", "Follow up on Wednesday, October 14 with labs", "Follow up in a month with labs"),
        ("See you in a month", "To be arranged", "To be arranged"),
        ("Take care", "October 12", "October 12"),
        ("Take care", "in 4 weeks", "in 4 weeks"),
    ],
)
def test_no_date_is_added_and_month_scale_speech_takes_a_computed_one_out(speech, line, rewritten):
    decision = resolve([speech], TODAY)
    assert rewrite(line, decision) == rewritten == rewrite(rewritten, decision)


def test_the_valve_keeps_a_line_that_needs_too_many_changes():
    decision = decided(date(2026, 10, 19))
    assert rewrite("Oct 12, " * 6, decision) == "Oct 19, " * 6
    assert rewrite("Oct 12, " * 7, decision) == "Oct 12, " * 7
    assert rewrite("Tue, Oct 13", decision, limit=1) == "Tue, Oct 13"


def test_the_valve_counts_changes_and_not_candidates():
    right = "Oct 19 (Mon), " * 20
    assert rewrite(right + "Oct 19 (Tue)", decided(date(2026, 10, 19))) == right + "Oct 19 (Mon)"


def test_the_log_holds_counts_and_no_text(caplog):
    with caplog.at_level(logging.INFO):
        rewrite("Mr Tanaka, Oct 12 (Mon)", decided(date(2026, 10, 19)))
        rewrite("Mr Tanaka, Oct 13 (Tue)", decided(date(2026, 10, 19)), limit=1)
    assert caplog.messages == ["Tokens changed: 1", "Line kept: 2 tokens would change, and the limit is 1"]


DAYS = st.integers(1, 300).map(lambda days: TODAY + timedelta(days))
STYLES = st.sampled_from(
    [
        lambda day: f"{day:%A, %B} {day.day}, {day.year}",
        lambda day: f"{day:%a} {day:%Y-%m-%d}",
        lambda day: f"{day.month}月{day.day}日({'月火水木金土日'[day.weekday()]})",
        lambda day: f"{day.year}年{day.month}月の{day.day}日",
    ]
)
HEADS = st.sampled_from(["", "Next appointment: ", "次回予約：", "\t**Follow-up** – ", "髙橋様　"])
NOTES = st.lists(
    st.sampled_from(
        [
            " 10:30",
            " at 9 am",
            "　１４時３０分",
            "; MRI on Oct 5",
            " ※9月30日に採血",
            ", 1/2 tab",
            " 😀, é\r",
            " (Room 12)",
        ]
    ),
    unique=True,
).map("".join)


@given(HEADS, STYLES, DAYS, DAYS, NOTES)
def test_nothing_outside_the_tokens_changes(head, style, old, new, notes):
    rewritten = rewrite(head + style(old) + notes, decided(new))
    assert rewritten == head + style(new) + notes
    assert line_date(rewritten, TODAY) == new


PIECES = [
    *(
        "Oct 12",
        "12 May",
        "10/11",
        "2026-10-12",
        "Monday",
        "(Tue)",
        "in 4 weeks",
        "in 3 months",
        "next week",
        "tomorrow",
    ),
    *(
        "10月12日",
        "(月)",
        "4週間後",
        "3ヶ月後",
        "来月の15日",
        "再来週の火曜",
        "10:30",
        "fasting",
        "採血",
        "(",
        ")",
        ";",
    ),
]
DECISIONS = DAYS.map(decided) | st.sampled_from(["See you in a month", "次は3ヶ月後です", "Bye"]).map(
    lambda speech: resolve([speech], TODAY)
)


@given(st.lists(st.sampled_from(PIECES), max_size=5).map(" ".join), DECISIONS)
def test_rewriting_twice_is_rewriting_once(line, decision):
    once = rewrite(line, decision)
    assert rewrite(once, decision) == once
