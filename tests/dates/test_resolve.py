"""The rules, as small tables. Unless a row says otherwise the consultation is on Monday 14 September 2026."""

import subprocess
import sys
from datetime import date, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from monitor.dates import Utterance, phrasings, resolve
from monitor.dates.speech.agreement import readings
from monitor.dates.speech.phrases import find_phrases
from monitor.dates.speech.rules import weigh

TODAY = date(2026, 9, 14)


def decide(dialogue, today=TODAY):
    return resolve(dialogue.split(" / "), today)


def rows(table):
    return [tuple(cell.strip() for cell in row.split("|")) for row in table.strip().splitlines()]


@pytest.mark.parametrize(
    ("day", "rule", "dialogue"),
    rows("""
    2026-10-19 | explicit_with_weekday  | See you on Monday, October 19th.
    2026-10-19 | explicit_with_weekday  | 次回は10月の19日、月曜日です。
    2026-10-19 | agreed_last            | four weeks… no, we're closed then, make it October 19th
    2026-10-05 | agreed_last            | 次は2週間後です。 / その週は出張なので3週間後でもいいですか。 / いいですよ。
    2026-10-14 | explicit_near_relative | Come back in four weeks, on October 14th.
    2026-10-19 | explicit_near_relative | 次は4週間後、10月19日です。
    2026-10-22 | explicit_near_relative | I'd like to see you in about four weeks, so let's say October 22nd.
    2026-12-10 | weekday_corrected      | Your review is Thursday the 10th of November.
    2027-01-19 | weekday_corrected      | 次回は7月19日の火曜日です。
    2026-10-20 | explicit_unique        | The MRI is on October 6th. I'll see you on October 20th.
    2026-10-15 | explicit_unique        | 次は来月の15日に来てください。
    2026-09-28 | relative_only          | I'll see you in a fortnight.
    2026-09-24 | relative_only          | 10日くらいでまた来てください。
    2026-09-29 | relative_only          | 再来週の火曜に来てください。
    """),
)
def test_each_rule(day, rule, dialogue):
    decision = decide(dialogue)
    assert (str(decision.date), decision.rule, decision.reason) == (day, rule, None)


@pytest.mark.parametrize(
    ("rule", "dialogue"),
    rows("""
    explicit_with_weekday  | See you October 12th. / I can't make that. / Then Monday October 19th.
    explicit_with_weekday  | See you in four weeks, on Wednesday October 14th.
    agreed_last            | See you in two weeks. / I can't make that. / Four weeks then, October 14th.
    explicit_near_relative | See you in four weeks, on October 14th.
    """),
)
def test_where_two_rules_apply_the_earlier_wins(rule, dialogue):
    assert decide(dialogue).rule == rule


@pytest.mark.parametrize(
    ("day", "dialogue"),
    rows("""
    2026-11-05 | Does the 5th of November work? / Yes.
    2027-05-05 | Would the 5th of May be all right for your next visit? / Yes.
    2026-10-12 | Stop by October 12th and I'll take a look.
    2026-10-14 | Come back the week of October 12th. How about the 14th? / Sure.
    2026-10-30 | See you the last Friday of October.
    2026-10-26 | 次は10月の最後の月曜日に来てください。
    """),
)
def test_the_words_beside_a_day_place_it(day, dialogue):
    assert str(decide(dialogue).date) == day


@pytest.mark.parametrize(
    "dialogue",
    [
        "Doctor Imrie will see you in three weeks about the hip.",
        "10月9日に堀田先生が診てくれます。",
        "see you in two weeks if it hasn't settled / okay",
        "You came to see me on January 19th about this.",
        "Come in on October 6th just for a blood test.",
        "10月6日に採血だけ来てください。",
    ],
)
def test_a_visit_that_is_anothers_conditional_past_or_only_for_a_test_gives_no_date(dialogue):
    assert decide(dialogue).date is None


@pytest.mark.parametrize(
    "dialogue",
    [
        "Come back on the 12th, only if it gets worse.",
        "I'll see you in three weeks, that is, if the rash is still there.",
        "I'll see you on October 5th. / Okay. / Only if it hasn't cleared, mind.",
        "Come back in one week. / One week. / Yes, if it hasn't scabbed over.",
        "Come back in two weeks unless it's cleared up.",
        "I'll see you in two weeks. If it's gone by then, you don't need to come.",
        "Let's follow up in two weeks if you decide you want the injection.",
        "2週間後に来てください、まだ痛かったらですけど。",
        "10月5日に来てください。 / はい。 / 治ってなかったらの話です。",
        "10月19日に診ましょう。ただし症状が残っている場合のみです。",
    ],
)
def test_a_later_condition_with_no_consequence_of_its_own_is_the_visits(dialogue):
    decision = decide(dialogue)
    assert (decision.date, decision.reason) == (None, "conditional")


@pytest.mark.parametrize(
    "dialogue",
    [
        "See you in two weeks, sooner if it gets worse.",
        "See you in two weeks, and if it's no better we'll get an x-ray.",
        "I'll see you in two weeks. Take the codeine only if you need it.",
        "I'll see you in two weeks, unless something comes up before then.",
        "Come back in two weeks. / Should I use the inhaler? / Only if you're wheezy.",
        "See you in two weeks. / What if it bleeds? / Press on it for ten minutes.",
        "次は2週間後です。痛み止めは痛い時だけ飲んでください。",
        "2週間後に来てください。何かあったら言ってね。",
    ],
)
def test_a_later_condition_on_something_else_leaves_the_day_standing(dialogue):
    assert decide(dialogue).date == date(2026, 9, 28)


@pytest.mark.parametrize("plan", ["Come back {}.", "come back {}", "I'll see you {}.", "Please come in {}. / Okay."])
@pytest.mark.parametrize(
    ("days", "words"),
    [(1, "tomorrow"), (1, "in 24 hours"), (2, "in two days"), (2, "the day after tomorrow"), (3, "in three days")],
)
def test_a_visit_is_not_doubted_for_being_near(plan, days, words):
    assert decide(plan.format(words)).date == TODAY + timedelta(days)
    assert decide(f"The results will come back {words}.").date is None


def test_an_interval_decides_where_the_weekday_fits_both_months():
    today = date(2026, 8, 20)
    assert decide("See you on Thursday December 17th.", today).date == date(2026, 12, 17)
    assert decide("See you in four weeks, on Thursday December 17th.", today).date == date(2026, 9, 17)


@pytest.mark.parametrize(
    ("reason", "dialogue"),
    rows("""
    no_mention  | Take these for ten days. / My birthday is October 3rd.
    no_mention  | The swelling should come down in a week and we'll get you back on your feet in six weeks.
    no_mention  | She is here for her six week follow-up. / They told me to come back in two weeks.
    no_mention  | No need for a follow-up. The mark will fade in two weeks.
    no_mention  | My follow-up back then was on February tenth two thousand nine.
    no_mention  | Come to think of it, the letter should arrive by Thursday, Friday.
    no_mention  | You can play tennis in three weeks, and I won't need to see you again.
    no_mention  | 胃カメラは10月2日です。
    no_mention  | How long have you had this? / A week now.
    no_mention  | Do you smoke? / I did, for forty-five years.
    no_mention  | Your grandson's appointment is on October 20th.
    conditional | If it gets worse, come back in three days.
    conditional | 治らなければ1週間後に来てください。
    withdrawn   | See you October 7th. / I can't do that day.
    withdrawn   | How about October 7th? / Thank you, but let me ask my sister first.
    withdrawn   | 10月7日はいかがですか。 / ちょっと家の者に聞いてからお電話します。
    month_scale | See you in a month.
    month_scale | 次は10月5日です。いや、やっぱり3ヶ月後にしましょう。
    vague       | Come back in two to three weeks.
    vague       | See you next Friday.
    vague       | I'll see you two weeks after the surgery.
    vague       | I'll see you at 28 weeks.
    vague       | 次は28週で来てください。
    vague       | Come back in two weeks and three days.
    vague       | I'll see you a week before your surgery.
    vague       | Come back the week of October 12th.
    vague       | I'll see you some time after October 12th.
    vague       | 次は10月12日の週に来てください。
    vague       | 次は10月12日以降に来てください。
    vague       | What does November look like? / Pretty free. / Then come back on the 3rd.
    conflict    | Come back in four weeks, on October 20th.
    conflict    | 次回は10月20日の木曜日です。
    conflict    | Your next appointment is October 6th. / Okay. / Your next appointment is October 20th.
    conflict    | See you on November 31st.
    """),
)
def test_reasons_for_no_date(reason, dialogue):
    decision = decide(dialogue)
    assert (decision.date, decision.rule, decision.reason) == (None, None, reason)


@pytest.mark.parametrize(
    "dialogue",
    [
        "次は2週間後です。ご都合が悪ければお電話ください。",
        "次は2週間後の午前でどうですか。 / 午前は無理です。 / では午後で。",
        "See you in two weeks. If you can't make it, call us.",
        "see you in two weeks do you have any questions / no",
        "if it does n't get better we'll get an mri i wan na see you back in two weeks",
        "i'll see you in two weeks and if that does n't work we'll try an injection",
        "i'll see you in two weeks after your mri",
        "ice it then come back in two weeks",
        "ice it nightly come back in two weeks",
        "i'll see you in one week sorry two weeks i'm away that week",
        "See you in two weeks, to check that the wound is closed.",
        "You're all booked for September 28th.",
    ],
)
def test_talk_that_only_sounds_like_an_objection_leaves_the_day_standing(dialogue):
    assert decide(dialogue).date == date(2026, 9, 28)


def test_see_if_is_no_condition_however_far_back_it_lies():
    plans = (f"we'll see if you need it {'x' * gap} come back in two weeks" for gap in range(1, 120))
    assert {decide(plan).date for plan in plans} == {date(2026, 9, 28)}


@pytest.mark.parametrize(
    "words",
    [
        "10月21日",
        "10月の21日",
        "１０月２１日",
        "十月二十一日",
        "10 月 の 21 日",
        "10月の、えーと、21日",
        "来月の21日",
        "10/21",
    ],
)
def test_japanese_spellings_and_their_evidence(words):
    text = f"えー、次回は{words}です。"
    decision = resolve(["お大事に。", text], TODAY)
    (evidence,) = decision.evidence
    assert decision.date == date(2026, 10, 21)
    assert (evidence.utterance, text[evidence.start : evidence.end], evidence.text) == (1, words, words)


@pytest.mark.parametrize(
    "words",
    [
        "October 21st",
        "OCT. 21",
        "21 October 2026",
        "October, um, twenty-first",
        "twenty first of October",
        "2026-10-21",
    ],
)
def test_english_spellings_and_their_evidence(words):
    decision = decide(f"Um, so, uh, I'll see you on {words}.")
    assert (decision.date, decision.evidence[0].text) == (date(2026, 10, 21), words)


ONES = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
TEENS = ["ten", "eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"]
CARDINALS = [*ONES, *TEENS, "twenty", *(f"twenty-{one}" for one in ONES), "thirty", "thirty one"]
IRREGULAR = {"one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth", "nine": "ninth"}
KANJI = [tens + one for tens in ("", "十", "二十", "三十") for one in ("", *"一二三四五六七八九")][1:32]


def ordinal(cardinal):
    for ending, replacement in (*IRREGULAR.items(), ("twelve", "twelfth"), ("ty", "tieth"), ("", "th")):
        if cardinal.endswith(ending):
            return cardinal.removesuffix(ending) + replacement
    return None


@pytest.mark.parametrize("number", range(1, 32))
def test_every_number_in_words(number):
    cardinal, kanji = CARDINALS[number - 1], KANJI[number - 1]
    dates = [f"See you October {cardinal}", f"See you the {ordinal(cardinal)} of October", f"次は十月の{kanji}日です"]
    dates += [f"See you in October {ordinal(cardinal)}", f"次は来月{kanji}日です"]
    intervals = [
        f"See you in {cardinal} days",
        f"See you in {number} days",
        f"次は{kanji}日後です",
        f"次は{number}日後",
    ]
    assert {decide(speech).date for speech in dates} == {date(2026, 10, number)}
    assert {(decide(speech).date - TODAY).days for speech in intervals} == {number}


def reading(chance, dialogue):
    return chance, readings(find_phrases([dialogue]), TODAY)[0][1]


@pytest.mark.parametrize("plan", ["See you in two weeks.", "See you in three months."])
def test_a_doubtful_date_or_wording_is_withheld(plan):
    sure, doubtful = (weigh([reading(chance, plan), reading(1 - chance, "")]) for chance in (0.8, 0.6))
    assert (bool(sure.date or sure.wording), sure.confidence) == (True, 0.8)
    assert (doubtful.date, doubtful.wording, doubtful.reason, doubtful.confidence) == (None, None, "unsure", 0.6)


def test_readings_that_give_the_same_date_add_up():
    decision = weigh([reading(0.5, "See you in two weeks."), reading(0.4, "See you September 28th."), reading(0.1, "")])
    assert (decision.date, decision.confidence) == (date(2026, 9, 28), 0.9)


@pytest.mark.parametrize("talk", ["えー", "え", "um "], ids=range(3))
def test_a_plan_is_heard_after_a_long_hesitation(talk):
    plan = "See you on October 19th." if talk.isascii() else "次は10月19日に来てください。"
    assert resolve([talk * 30_000 + plan], TODAY).date == date(2026, 10, 19)


def test_reading_a_written_line_loads_no_speech_code():
    code = "import sys; from monitor.dates import *; line_form('In 3 months'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "monitor.dates.lines" in loaded
    assert "speech" not in loaded


def test_utterances_may_be_objects_mappings_or_strings():
    text = "See you in two weeks."
    forms = [[Utterance("patient", text)], [{"speaker": "clinician", "text": text}], [text], text]
    assert {resolve(form, TODAY).date for form in forms} == {date(2026, 9, 28)}
    assert resolve([text], datetime.fromisoformat("2026-09-14T23:00+09:00")).date == date(2026, 9, 28)
    assert resolve([], TODAY).reason == "no_mention"


SPEECH = (
    "see you |in |on |the |next |two |99 |0 |weeks |months |days |October |may |31st |Friday |no |actually |or |later "
    "|make it |if |after next |a |couple |to |um |, |. |? |\n|次回は|十|〇|2|31|9999|年|月|の|日|週間|ヶ月|後|来|第"
    "|火曜|か|、|いや|その|翌週|半|令和|/|-|٣|İ|²"
)
WORDS = SPEECH.split("|")


@given(st.lists(st.lists(st.sampled_from(WORDS), max_size=14).map("".join), max_size=4))
def test_any_speech_gives_a_later_date_with_its_words_or_a_reason(texts):
    decision = resolve(texts, TODAY)
    assert (decision.date is None) == (decision.rule is None) == (decision.reason is not None)
    assert decision.date is None or (decision.date > TODAY and decision.evidence)
    assert all(texts[words.utterance][words.start : words.end] == words.text != "" for words in decision.evidence)
    assert phrasings(texts)


@pytest.mark.parametrize(
    ("tags", "dialogue"),
    rows("""
    no_mention                                               | Take these for ten days.
    month_day month_day_with_particle kanji_numerals weekday | 次回は十月の十九日、月曜日です。
    interval_weeks month_day revision                        | See you in 4 weeks. No, make it October 19th.
    no_mention                                               | It has been better this week.
    named_week                                               | Come back later this week.
    month_scale                                              | 次は3ヶ月後です。
    next_month_day ordinal_words                             | Come on the fifteenth of next month.
    named_week relative_weekday                              | 再来週の火曜に来てください。
    """),
)
def test_phrasings(tags, dialogue):
    assert phrasings(dialogue.split(" / ")) == set(tags.split())


def test_resolving_loads_only_the_standard_library():
    code = (
        "import sys, datetime; known = set(sys.modules); from monitor.dates import *;"
        "resolve('See you in a week', datetime.date(2026, 9, 14)); print(*set(sys.modules) - known)"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {name.partition(".")[0] for name in loaded if name[0] != "_"} - sys.stdlib_module_names == {"monitor"}
