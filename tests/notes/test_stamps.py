"""Signing is not an edit, however a system words it. The wordings here are model-written."""

import pytest

from monitor.notes import ColumnReader
from tests.notes.reading import changed

NOTE = "Cough.\n\nFollow-up: 12 Oct"


@pytest.mark.parametrize(
    "stamp",
    [
        "Approved by Dr. Lee at 10:20",
        "Verified by: Dr Lee",
        "Reviewed and approved by Dr Lee 22 Sep 2026",
        "Confirmed by Ann Lee 22/09/2026 10:20",
        "Signed and locked by Dr Lee",
        "Signed at 2026-09-22T10:20:03+09:00 by clinician_a",
        "-- Dr Lee, signed 22/09/2026",
        "Jane Smith, MD - electronically signed 9/22/2026",
        "I personally saw and examined the patient and agree with the documentation above.",
        "Signed by Dr Lee\nGeneral Practitioner\nGMC 1234567",
        "Electronically signed by:\n\nJane Smith, MD\n\n22 September 2026",
        "医師署名：山田",
        "記載者：山田太郎",
        "署名：\n山田太郎\n2026年9月22日",
        "2026/09/22 10:20 山田太郎 確定",
        "上記内容を確認し、承認しました。山田太郎",
        "指導医確認済：佐藤",
    ],
)
def test_a_line_that_says_only_that_somebody_signed(stamp):
    assert changed(NOTE, f"{NOTE}\n{stamp}") == "nothing"
    assert changed(NOTE, f"{NOTE.replace('12', '19')}\n\n{stamp}") == "line"
    assert ColumnReader([]).line_change(("12 Oct",), (f"12 Oct\n{stamp}",)) is None


@pytest.mark.parametrize("stamp", [" Signed by Dr Lee", "\n\n| Signed by | Dr Lee |\n|-|-|\n| Date | 22/09/2026 |"])
def test_a_signature_joined_to_the_line_or_in_a_table(stamp):
    assert changed(NOTE, NOTE + stamp) == "nothing"


@pytest.mark.parametrize(
    "words",
    [
        "Confirmed by MRI 12/09/2026",
        "Approved by Medicare",
        "ECG reviewed by Dr Lee 10:20",
        "Reviewed by Dr Lee at 10:20, who stopped warfarin",
        "Signed, sealed form sent to insurer",
        "I agree with the above, but increase ramipril",
        "糖尿病確定",
        "手術承認済み",
        "同意書に署名済み",
    ],
)
def test_a_line_that_says_more_is_an_edit(words):
    assert changed(NOTE, f"{words}\n\n{NOTE}") == "rest"


def test_a_date_under_a_signature_at_the_top_is_the_notes_own():
    note = f"22 September 2026\n\n{NOTE}"
    assert changed(note, f"Signed by Dr Lee\n\n{note}") == "nothing"


@pytest.mark.parametrize(
    "value",
    ["Oct 12 (electronically signed by Lee)", "Oct 12 - Dr Lee signed", "11月12日 10:30 確定", "11月12日 署名：山田"],
)
def test_a_date_before_a_signature_is_the_lines_own(value):
    before, after = value, value.replace("12", "19")
    assert ColumnReader([]).line_change((before,), (after,))
    assert changed(f"## Follow-up\n{before}", f"## Follow-up\n{after}") == "line"


def test_a_signature_amid_a_line_does_not_hide_what_follows():
    note = "DNACPR Signed by Dr Lee. RTC 2 wks."
    assert changed(note, note.replace("2", "3")) == "line"


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize(
    "block",
    [
        "Jane Lee, MD\nElectronically signed 10/01/2026 10:42",
        "Dr Jane Lee\nFamily Medicine\nSigned electronically on 1 Oct 2026",
        "Electronically signed by Jane Lee, MD\nInternal Medicine\nTel: 555 0100",
        "/es/ JANE LEE MD\nSTAFF PHYSICIAN\nSigned: 10/01/2026 10:42",
        "内科 医師 山田太郎\n電子署名 2026/10/01 10:42",
    ],
)
def test_the_signers_name_and_post_are_part_of_the_signature(block, gap):
    draft = "She has a cough.\n\nNext appointment: 12 Oct"
    assert changed(draft, draft + gap + block) == "nothing"
    assert changed(draft, draft.replace("12", "19") + gap + block) == "line"
    assert ColumnReader([]).line_change(("12 Oct",), ("12 Oct" + gap + block,)) is None


def test_a_name_that_the_draft_had_and_words_added_at_signing_are_the_notes_own():
    draft = "Next appointment: 12 Oct\nDr Lee"
    assert changed(draft, draft + "\nSigned by Dr Lee") == "nothing"
    assert changed(draft, draft + "\n\nRepeat CBC\nSigned by Dr Lee") == "rest"


@pytest.mark.parametrize(
    ("note", "what"),
    [
        ("記載者：山田\n【次回予約】10月12日 10:30", "line"),
        ("Cough.\n\nSigned by Dr Lee\n\nPlease return on 12 Oct at 10:30.", "line"),
        ("記載者：山田\nS) 本日12:30から胸痛あり\n\n次回予約：来週", "rest"),
        ("Next appointment: soon\n\nSigned by Dr Lee\nMonday 12 Oct at 10:30 am EDT", "nothing"),
    ],
)
def test_a_clock_time_under_a_signature_is_a_stamp_only_by_itself(note, what):
    assert changed(note, note.replace("12", "11")) == what
