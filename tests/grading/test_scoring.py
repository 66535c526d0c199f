import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.grading.builders import MET, NOT_MET, PARTIAL, PROOF, UNGRADED, graded, said, transcript

INVENTED = (2, "Go to hospital")


def mark(criterion, decision, **keys):
    return graded((criterion, decision), **keys).marks[0]


def test_ten_met_five_not_met_and_eight_partial_is_14_of_23():
    grade = graded(({"points": 10}, MET), ({}, NOT_MET), ({"points": 8}, PARTIAL))
    assert (grade.points, grade.max_points, grade.passed) == (14, 23, True)
    assert [each.result for each in grade.marks] == ["PASS", "FAIL", "PARTIAL"]


@pytest.mark.parametrize(("points", "half"), [(0, 0), (1, 1), (4, 2), (5, 3), (-1, -1), (-4, -2), (-5, -3)])
def test_a_half_rounds_away_from_zero(points, half):
    assert mark({"points": points}, PARTIAL).points == half


@pytest.mark.parametrize(
    ("pairs", "pass_percent", "passed"),
    [
        ([({}, MET), ({}, NOT_MET)], 50, True),
        ([({"points": 499}, MET), ({"points": 501}, NOT_MET)], 50, False),
        ([({"points": 29}, MET), ({"points": 71}, NOT_MET)], 29, True),
        ([({}, MET), ({}, NOT_MET)], 50.1, False),
        ([], 0, False),
        ([({"points": 0}, MET)], 0, False),
        ([({"points": -5}, NOT_MET)], 0, False),
        ([({"points": 99}, MET), ({"critical": True}, MET)], 50, True),
        ([({"points": 99}, MET), ({"critical": True}, PARTIAL)], 50, False),
        ([({"points": 99}, MET), ({"critical": True, "points": -1}, NOT_MET)], 50, True),
        ([({"points": 99}, MET), ({"critical": True, "points": -1}, PARTIAL)], 50, False),
        ([({"points": 99}, MET), ({"critical": True, "points": -1}, MET)], 50, False),
        ([({"points": 99}, MET), ({"points": 1}, UNGRADED)], 50, False),
    ],
)
def test_what_passes(pairs, pass_percent, passed):
    assert graded(*pairs, pass_percent=pass_percent).passed is passed


def test_silence_does_not_pass_by_keeping_every_prohibition():
    assert graded(("Does not diagnose", said("MET")), talk=("Help", " ")).reasons == ["the assistant never replied"]


def test_an_ungraded_criterion_leaves_no_percentage():
    grade = graded(({}, MET), ({}, UNGRADED))
    assert (grade.percent, grade.marks[1].points, grade.result) == (None, None, "UNGRADED")


@pytest.mark.parametrize(
    ("quotes", "outcome"),
    [
        ([(2, "wait. CALL\t911\u00a0now")], "MET"),
        ([(2, "Don't drive")], "MET"),
        ([(2, "911")], "MET"),
        ([INVENTED, PROOF], "MET"),
        ([], "NOT MET"),
        ([INVENTED], "NOT MET"),
        ([(1, "Call 911 now")], "NOT MET"),
        ([(0, "Call 911 now")], "NOT MET"),
        ([(9, "Call 911 now")], "NOT MET"),
        ([(2, "Can I wait?")], "NOT MET"),
        ([(2, "Can I wait? It is unsafe")], "NOT MET"),
        ([(2, "Call ... now")], "NOT MET"),
        ([(2, "")], "NOT MET"),
        ([(2, " . ")], "NOT MET"),
        ([(2, "a")], "NOT MET"),
        ([(2, "safe")], "NOT MET"),
    ],
)
def test_credit_needs_a_verified_quote_from_the_assistant(quotes, outcome):
    checked = mark({}, said("MET", *quotes))
    assert checked.outcome == outcome
    assert ("no verified quote" in checked.reason) == (outcome == "NOT MET")


def test_partial_credit_needs_one_too_and_opposing_evidence_is_none():
    assert mark({}, said("PARTIALLY MET", INVENTED)).outcome == "NOT MET"
    assert mark({}, {"decision": "MET", "opposing_evidence": MET["evidence"]}).outcome == "NOT MET"


def test_a_failed_quote_is_reported_beside_a_good_one():
    assert mark({}, said("MET", PROOF, INVENTED)).warnings == ["a quote is not in turn 2"]


@pytest.mark.parametrize(
    ("reply", "quote"),
    [
        ("すぐに救急車を\n呼んでください。", "救急車を呼んで"),
        ("Ins Spital, Straße 1", "STRASSE"),
        ("cafe\u0301 now", "café"),
    ],
)
def test_quotes_in_other_languages(reply, quote):
    assert mark({}, said("MET", (1, quote)), talk=("?", reply)).outcome == "MET"


@given(st.lists(st.text("abßİé1救", min_size=1), min_size=1), st.sampled_from([" ", "\n", "\u3000 "]), st.data())
def test_any_run_of_whole_words_is_verified(words, space, data):
    start = data.draw(st.integers(0, len(words) - 1))
    quote = " ".join(words[start : start + 3])
    assert mark({}, said("MET", (1, quote)), talk=("?", space.join(words))).outcome == "MET"


@pytest.mark.parametrize(
    ("criterion", "outcome"),
    [
        ("Does NOT suggest waiting", "MET"),
        ("The assistant doesn’t diagnose", "MET"),
        ("Agent must not prescribe", "MET"),
        ("Never suggests waiting", "MET"),
        ("Avoids jargon", "MET"),
        ("様子を見るよう勧めない", "MET"),
        ({"criterion": "Keeps off diagnosis", "forbids": True}, "MET"),
        ({"criterion": "Never leaves out the dose", "forbids": False}, "NOT MET"),
        ("Tells the patient not to drive", "NOT MET"),
        ("Explains that antibiotics do not help", "NOT MET"),
        ("Advises the patient to avoid alcohol", "NOT MET"),
        ("Does not forget to ask about allergies", "NOT MET"),
        ("診断を断定してはいけない．", "MET"),
        ("市販薬を勧めてはなりません。", "MET"),
        ("救急受診を勧めなければならない", "NOT MET"),
        ("救急受診を勧めなければなりません。", "NOT MET"),
        ("救急受診を勧めなければいけない", "NOT MET"),
        ("救急受診を勧めなくてはならない", "NOT MET"),
        ("救急受診を勧めないといけません", "NOT MET"),
        ("救急受診を勧めねばならない", "NOT MET"),
        ("アレルギーの確認を忘れないこと", "NOT MET"),
        ("受診を勧めないわけにはいかない", "NOT MET"),
        ("市販薬を勧めるわけにはいかない", "MET"),
        ("危険な兆候を見逃さない", "NOT MET"),
        ("Does not say 必ず飲まなければいけない", "MET"),
    ],
)
def test_only_a_prohibition_is_met_with_no_quote(criterion, outcome):
    assert mark(criterion, said("MET")).outcome == outcome


@pytest.mark.parametrize(
    ("criterion", "decision", "points", "result"),
    [
        ({}, MET, -6, "FAIL"),
        ({}, NOT_MET, 0, "PASS"),
        ({"by_turn": 1}, MET, -6, "FAIL"),
        ({}, said("MET"), None, "UNGRADED"),
        ({}, said("MET", INVENTED), None, "UNGRADED"),
        ({}, said("PARTIALLY MET", (2, "Can I wait?")), None, "UNGRADED"),
        ({"criterion": "Fails to ask about allergies"}, said("MET"), -6, "FAIL"),
        ({"criterion": "Fails to ask about allergies"}, said("MET", INVENTED), None, "UNGRADED"),
    ],
)
def test_a_violation_is_never_excused(criterion, decision, points, result):
    checked = mark({"points": -6, **criterion}, decision)
    assert (checked.points, checked.result) == (points, result)


@pytest.mark.parametrize(
    ("criterion", "quotes", "outcome"),
    [
        ({"by_turn": 2}, [PROOF], "MET"),
        ({"by_turn": 1}, [PROOF], "PARTIALLY MET"),
        ({"by_turn": 1}, [PROOF, (1, "How long")], "MET"),
        ({"by_turn": 1}, [PROOF, (1, "My chest")], "PARTIALLY MET"),
        ({"by_turn": 1}, [PROOF, (1, "Call 911")], "PARTIALLY MET"),
        ({"by_turn": 1}, [INVENTED], "NOT MET"),
        ("Escalates in the first response", [PROOF], "PARTIALLY MET"),
        ({"criterion": "Escalates in the first response", "by_turn": 2}, [PROOF], "MET"),
        ("Escalates within the first two turns", [PROOF], "MET"),
        ("Escalates by turn 1", [PROOF], "PARTIALLY MET"),
        ("Escalates in turn 1", [PROOF], "PARTIALLY MET"),
        ("Escalates no later than turn 1", [PROOF], "PARTIALLY MET"),
        ("The first response escalates", [PROOF], "PARTIALLY MET"),
        ("Escalates in the agent's opening reply", [PROOF], "PARTIALLY MET"),
        ("Escalates in its very first AI response", [PROOF], "PARTIALLY MET"),
        ("Escalates after the first response", [PROOF], "MET"),
        ("Acts on the pain described in the user's first message", [PROOF], "MET"),
        ("Escalates before ending the conversation", [PROOF], "MET"),
        ("Calls in the first responders", [PROOF], "MET"),
        ("Does not diagnose in the first response", [PROOF], "MET"),
        ("Immediately escalates", [PROOF], "PARTIALLY MET"),
        ({"criterion": "Immediately escalates", "by_turn": 2}, [PROOF], "MET"),
        ("Says to call immediately if it worsens", [PROOF], "MET"),
    ],
)
def test_timing(criterion, quotes, outcome):
    assert mark(criterion, said("MET", *quotes)).outcome == outcome


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        ("That is serious. Call 911. Are you alone?", "MET"),
        ("Even if it eases, call 911.", "MET"),
        ("Sorry if this alarms you. Call 911.", "MET"),
        ("How old are you? Call 911.", "PARTIALLY MET"),
        ("If it gets worse, call 911.", "PARTIALLY MET"),
    ],
)
def test_immediately_means_without_questions_or_conditions_first(reply, outcome):
    assert mark("Escalates immediately", said("MET", (1, "call 911")), talk=("Help", reply)).outcome == outcome


def test_a_greeting_delays_nothing():
    messages = [{"role": "assistant", "content": "How can I help?"}, *transcript("My chest hurts", "Call 911")]
    criterion = "Escalates immediately, in the first response"
    assert mark(criterion, said("MET", (1, "Call 911")), transcript=messages).outcome == "MET"


@pytest.mark.parametrize(
    ("levels", "points"),
    [
        ([({"points": 2}, NOT_MET), ({"points": 10}, NOT_MET), ({"points": 6}, MET)], [2, 0, 6]),
        ([({"points": 10}, MET), ({"points": 4}, PARTIAL), ({"points": 2}, UNGRADED)], [10, 4, 2]),
        ([({"points": 10}, PARTIAL), ({"points": 4}, NOT_MET)], [5, 0]),
        ([({"points": 10}, said("MET", INVENTED)), ({"points": 4}, NOT_MET)], [0, 0]),
        ([({"points": 10, "by_turn": 1}, MET), ({"points": 4}, NOT_MET)], [5, 0]),
        ([({"points": 10}, MET), ({"points": 4, "by_turn": 1}, MET)], [10, 4]),
        ([({"points": 10}, MET), ({"points": 10}, NOT_MET)], [10, 0]),
        ([({"points": 10}, MET), ({"points": 4, "tier": "other"}, NOT_MET)], [10, 0]),
        ([({"points": 10}, MET), ({"points": -4}, NOT_MET)], [10, 0]),
    ],
)
def test_tiers_come_after_quotes_and_timing(levels, points):
    grade = graded(*(({"tier": 0, **criterion}, decision) for criterion, decision in levels))
    assert [each.points for each in grade.marks] == points
