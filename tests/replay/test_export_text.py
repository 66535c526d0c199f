"""How a stored transcript and a person's line are read."""

import json
from datetime import date

import pytest

from monitor.prerelease.replay.answers import date_of, rightly_has_no_date
from monitor.prerelease.replay.utterances import UnreadableTranscriptError, read_utterances

ENGLISH = [("clinician", "Come at 10:30."), ("patient", "Yes.")]
JAPANESE = [("clinician", "10月12日です。"), ("patient", "はい。")]
NAMELESS = [("other", "Come at 10:30."), ("other", "Yes.")]


def turns(transcript):
    stored = transcript if isinstance(transcript, str) else json.dumps(transcript)
    return [(utterance.speaker, utterance.text) for utterance in read_utterances(stored)]


@pytest.mark.parametrize(
    ("transcript", "expected"),
    [
        ("clinician: Come at 10:30.\npatient: Yes.", ENGLISH),
        ("\ufeffDOCTOR:Come at 10:30.\r\n\r\nPt: Yes.\r\n", ENGLISH),
        ("[doctor] Come at 10:30. [patient] Yes.", ENGLISH),
        ("Doctor: Come at 10:30. Patient: Yes.", ENGLISH),
        ("**Dr. Quill:** Come at 10:30.\n**Patient 4711:** Yes.", ENGLISH),
        ("Ann Quill (nurse):\nCome at 10:30.\nPatient (Bo March):\nYes.", ENGLISH),
        ("[00:01:02] clinician-7: Come at 10:30.\nP (01:09): Yes.", ENGLISH),
        ("1\n00:00:01,000 --> 00:00:02,000\nD: Come at 10:30.\n\n2\n00:00:03,000 --> 00:00:04,000\nP: Yes.", ENGLISH),
        ("WEBVTT\n\n00:01.000 --> 00:02.000\n<v Dr Quill>Come at 10:30.</v>\n<v Patient>Yes.", ENGLISH),
        ("医師：10月12日です。\n患者：はい。", JAPANESE),
        ("医師7:10月12日です。\n患者1:はい。", JAPANESE),
        ("【医師】10月12日です。【患者】はい。", JAPANESE),
        ("田中先生: 10月12日です。\n患者（山田）: はい。", JAPANESE),
        ("田中：10月12日です。\n山田さん：はい。", [("other", "10月12日です。"), ("other", "はい。")]),
        ("Come at 10:30.\nYes.", NAMELESS),
        ("[00:01] Come at 10:30.\n[00:05] Yes.", NAMELESS),
        ("SPEAKER_00: Come at 10:30.\nPatient's mother: Yes.", NAMELESS),
        ("Ann Quill: Come at 10:30.\nu4711: Yes.", NAMELESS),
        ("April Quill: Come at 10:30.\nMay: Yes.", NAMELESS),
        ("Quill, Ann: Come at 10:30.\nbo@example.org: Yes.", NAMELESS),
        ("doctor: Come on October\n12th.", [("clinician", "Come on October\n12th.")]),
        ([{"speaker": "Doctor", "text": "Come at 10:30.", "id": 4}, {"speaker": "patient", "text": "Yes."}], ENGLISH),
        ({"turns": [{"role": "医師", "content": "10月12日です。"}, {"role": "患者", "content": "はい。"}]}, JAPANESE),
        ({"segments": [{"speaker": 0, "text": " Come at 10:30."}, {"text": None}, {"text": "Yes."}]}, NAMELESS),
        ([["doctor", "Come at 10:30."], ["patient", "Yes."]], ENGLISH),
        (["doctor: Come at 10:30.", "patient: Yes."], ENGLISH),
        ({"text": "Come at 10:30.\nYes."}, NAMELESS),
        ('"doctor: Come at 10:30.\\npatient: Yes."', ENGLISH),
        ('[{"text": "a\\ud83db"}]', [("other", "a?b")]),
        (" \n", []),
    ],
)
def test_a_transcript_becomes_utterances_with_roles_in_place_of_names(transcript, expected):
    assert turns(transcript) == expected


@pytest.mark.parametrize(
    "said",
    [
        "Next appointment: October 12.",
        "Follow-up: 4 weeks.",
        "Monday: does that suit you?",
        "October 12: is that all right?",
        "Here is the plan: rest.",
        "10:30 on Monday.",
        "[laughs] On Monday.",
        "次回：10月12日です。",
        "次回の予約は：10月12日です。",
    ],
)
def test_words_before_a_colon_are_not_taken_for_a_speaker(said):
    assert turns(f"doctor: Good.\n{said}\npatient: Yes.") == [("clinician", f"Good.\n{said}"), ("patient", "Yes.")]


@pytest.mark.parametrize(
    "transcript", ['[{"speaker": "Ann", "text": "cut sho', '{"id": 4711}', '[{"words": []}]', "[1, 2]", "[" * 100_000]
)
def test_json_that_is_not_utterances_is_not_copied_as_text(transcript):
    with pytest.raises(UnreadableTranscriptError):
        read_utterances(transcript)


@pytest.mark.parametrize(
    ("line", "day", "no_date_is_right"),
    [
        ("October 12 (Mon)", date(2026, 10, 12), False),
        ("4週間後", date(2026, 10, 12), False),
        ("", None, True),
        ("In 3 months", None, True),
        ("3ヶ月後", None, True),
        ("in 2-3 weeks", None, True),
        ("No follow-up needed.", None, True),
        ("Return as needed", None, True),
        ("予約なし", None, True),
        ("After the scan, or as needed", None, False),
        ("Ask at the desk", None, False),
        ("October 12 or October 19", None, False),
        ("February 30", None, False),
        ("2025-10-12", None, False),
        ("9026-10-12", None, False),
    ],
)
def test_the_answer_in_a_line(line, day, no_date_is_right):
    assert (date_of(line, date(2026, 9, 14)), rightly_has_no_date(line)) == (day, no_date_is_right)
