import pytest

from monitor.notes import NoteReader, Section
from tests.notes.reading import LABELS, READERS, changed, field, line

LABELLED = [
    "Next appointment: X",
    "NEXT APPOINTMENT:X",
    "next  appointment : X",
    "Next\nappointment: X",
    "Follow up:- X",
    "Ｆｏｌｌｏｗ－ｕｐ：\u3000X",
    "follow‑up - X",
    "Follow-up – X",
    "Follow-up — X",
    *(f"{bullet}Follow-up: X" for bullet in ["- ", "-", "* ", "+ ", "• ", "・", "  ◦ ", "o ", "> ", "📅 ", "- [x] "]),
    *(f"{number}Follow-up: X" for number in ["1. ", "12) ", "(3) ", "b. ", "iv. ", "③", "２．", "4.1 "]),
    *(f"{mark}Follow-up:{mark} X" for mark in ["**", "*", "__", "_", "***", "`"]),
    *(f"- {mark}Follow-up{mark}: X" for mark in ["**", "*", "__", "_"]),
    *(f"{mark}Follow-up: X{mark}" for mark in ["**", "*", "__", "_"]),
    *(f"Follow-up: {mark}X{mark}" for mark in ["**", "*", "__", "_", "***"]),
    "**Follow-up** - X",
    "**1. Follow-up:**\n- X",
    "## Next appointment\nX",
    "### 5. **Next appointment** ###\n\n\nX",
    "## Next appointment: X",
    "Next appointment\nX",
    "**Next appointment**\n\nX",
    "Next appointment\n================\n\nX",
    "Next appointment:\r\n\r\nX",
    "Next appointment:\rX",
    "[Next Appointment] X",
    "[Next appointment]: X",
    "【次回予約】X",
    "【 次回予約 】\nX",
    "【次回予約】：X",
    "［次回予約］X",
    "＜次回予約＞X",
    "■次回予約\n・X",
    "次回予約：X",
    "## Follow-up\nNext appointment: X",
]


@pytest.mark.parametrize("form", LABELLED)
def test_every_form_of_label_gives_the_value_and_leaves_with_it(form):
    labelled = form.replace("X", "12 Oct").replace("NE12 OctT", "NEXT")
    assert line(labelled) == line("\ufeff" + labelled) == "12 Oct"
    assert changed("Cough.\n\nRest.", f"Cough.\n\n{labelled}\n\nRest.") == "line"
    assert changed("Cough.\nFollow-up: 12 Oct", f"Cough.\n{labelled}") == "nothing"


@pytest.mark.parametrize(
    "note",
    [
        None,
        "",
        "Follow-up of chronic problems",
        "Follow-up of chronic problems: stable",
        "## Follow-up of chronic problems\nStable",
        "**Follow-up** of chronic problems",
        "Follow-up-related worries",
        "Follow-ups: two",
        "Reason for Follow-up: knee",
        "Cardiology Follow-up: done",
        "She missed her follow-up: no reason",
        "Bring it to the\nnext appointment.\nRest.",
        "[Follow-up](https://example.org) leaflet",
        "次回予約は電話で",
        "Follow-up:",
        "**Follow-up:** \n\n",
        "Follow-up:\n## Advice\nRest",
        "Follow-up:\n\n【処方】なし",
        "Follow-up:\nSafety net: call us",
        "- Follow-up:\n- Rest",
        "## Follow-up\nPlan: rest",
        "## Follow-up\nLast saved: 10:42",
        "Follow-up\n\nPlan\nRest",
        "**Follow-up**\n\n**Safety net**\nCall us",
        "FOLLOW-UP\n\nSAFETY NET\nCall us",
        "Follow-up\n---\n\nSafety net\n---\nCall us",
    ],
)
def test_no_line_is_found(note):
    assert line(note) == ""


@pytest.mark.parametrize(
    "ending",
    [
        "\nRest.",
        " \u3000\xa0\nRest.",
        "# Advice",
        "[Safety net] Call us",
        "【注意】安静",
        "**Safety net**\nCall us",
        "Safety net\n----------",
        "Plan\nRest",
        "Safety net: call us",
        "**Safety net:** call us",
        "- Vitamin B12: 300",
        "💊 Tablets (new):",
        "注意事項：安静",
        "Last saved - 10:42",
        "Plan - rest",
        "24h urine: normal",
        "**Problem #2:** knee",
        "Visit 2 notes: none",
        "SpO2 (%): 98",
        "Temp (°C): 37",
        "Assessment + Plan: rest",
        "2型糖尿病：安定",
        "検査、処方：なし",
        "【2型糖尿病】\n安定",
        "【#1 高血圧】安定",
        "---",
        "```",
    ],
)
def test_the_value_ends_at(ending):
    assert line(f"Follow-up: 12 Oct\n{ending}") == line(f"## Follow-up\n12 Oct\n{ending}") == "12 Oct"


@pytest.mark.parametrize(
    ("note", "expected"),
    [
        ("Follow-up: 12 Oct\nat 10:30", "12 Oct at 10:30"),
        ("次回予約：10月12日\n午前10：30", "10月12日 午前10:30"),
        ("Follow-up: book at\nhttps://example.org", "book at https://example.org"),
        ("Follow-up: 2 weeks with\nresults", "2 weeks with results"),
        ("Follow-up: after the\nMRI\nis done", "after the MRI is done"),
        *(
            (f"Follow-up: twice\n{when}: bloods", f"twice {when}: bloods")
            for when in (
                "12 Oct",
                "Oct 12",
                "Mon 12",
                "12th",
                "In 2 weeks",
                "10/12",
                "10月12日",
                "2週間後",
                "3か月後",
                "9am",
            )
        ),
        ("次回予約：\n【10月12日】採血", "【10月12日】採血"),
        ("Follow-up: 12 Oct\nDr Lee - room 4", "12 Oct Dr Lee - room 4"),
        ("Follow-up: Monday: 10am", "Monday: 10am"),
        ("Follow-up: [to be booked]", "[to be booked]"),
        ("Follow-up:\n12. Oktober", "12. Oktober"),
        ("Follow-up:\n> 2 weeks", "> 2 weeks"),
        ("Follow-up:\n**As needed**", "As needed"),
        ("FOLLOW-UP\nAS NEEDED", "AS NEEDED"),
        ("Follow-up: -", "-"),
        ("Follow-up: ~~12~~ 19 Oct*", "~~12~~ 19 Oct*"),
        ("## Follow-up\nKnee clinic: 12 Oct", "Knee clinic: 12 Oct"),
        ("Follow-up:\nMonday: 10am", "Monday: 10am"),
        ("【次回予約】（月）○月○日", "(月)○月○日"),
        ("次回予約：○月○日", "○月○日"),
        ("Follow-up:\n* 12 Oct\n* bloods", "12 Oct - bloods"),
        ("- Follow-up: 12 Oct\n- Rest", "12 Oct"),
        ("-Follow-up: 12 Oct\n-Rest", "12 Oct"),
        ("・次回予約：10月12日\n・安静", "10月12日"),
        ("9. Follow-up: 12 Oct\n10. Rest", "12 Oct"),
        ("a) Follow-up: 12 Oct at 9\na.m.\nb) Rest", "12 Oct at 9 a.m."),
        ("- Follow-up: 12 Oct\n  - fasting\n- Rest", "12 Oct - fasting"),
        ("1. Knee\n   - Follow-up: 12 Oct\n2. Cough", "12 Oct"),
        ("1. Follow-up:\n- 12 Oct\n2. Rest", "12 Oct"),
        ("## Follow-up\n- 12 Oct\n\n- fasting\n\n1. Rest", "12 Oct - fasting"),
        ("Rest. Follow-up: 12 Oct", "12 Oct"),
        ("No fever Next appointment: 12 Oct **Advice:** rest", "12 Oct"),
        ("**Follow-up:** 12 Oct **Time:** 10:30", "12 Oct Time: 10:30"),
        ("| Follow-up | 12 Oct |\n|--|--|\n| Dose | 5 mg |", "12 Oct"),
        ("> Follow-up:\n> 12 Oct\n>\n> Rest", "12 Oct"),
        ("Follow-up: 12 Oct\nNext appointment - 19 Oct\n\nRest\n\n次回予約：未定", "12 Oct 19 Oct 未定"),
        ("## Audit\nsaved\nFollow-up: 12 Oct", "12 Oct"),
    ],
)
def test_the_value(note, expected):
    assert line(note) == expected


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Seen today. Plan: rest", "Seen today.\nPlan: rest"),
        ("Diabetes type 2. Stable - continue", "Diabetes type\n2. Stable\n- continue"),
        ("## Plan\n- rest\n- ice", "**Plan:**\n\n1. *rest*\n2. __ice__\n\n---"),
        ("Take 1.5 mg_daily", "Take 1\\.5 mg\\_daily"),
        ("See leaflet", "See [leaflet](https://example.org/a)"),
        ("Rest", "Last saved: 10:42\nRest"),
        ("Last saved:\n\nRest", "Last saved: 10:42\n\nRest"),
        ("Rest\nLast saved:\n10:42", "Rest\n**Last saved** - 10:43"),
        ("【最終保存】10:42\n安静", "【最終保存】10:43\n安静"),
        ("## Audit\nBy: A\nAt: 1\n\nfirst\n## Plan\nRest", "## Audit\nBy: B\nAt: 2\n\nsecond\n## Plan\nRest"),
        ("Audit:\n  By: A\nRest", "Audit:\n  By: B\nRest"),
    ],
)
def test_not_a_change_to_the_rest(before, after):
    assert changed(f"{before}\n\nFollow-up: 12 Oct", f"{after}\n\nFollow-up: 19 Oct") == "line"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("rest", "Rest"),
        ("Plan: rest", "Advice: rest"),
        ("Plan: rest\nAdvice: ice", "Plan: ice\nAdvice: rest"),
        ("# Draft\n## Plan\nrest", "## Plan\nrest"),
        ("+ nausea", "- nausea"),
        ("-2 kg", "2 kg"),
        ("> 5 mg", "5 mg"),
        ("2*3*4", "234"),
        ("aspirin", "~~aspirin~~"),
        ("Seen\n2. Mai", "Seen\n3. Mai"),
        ("Seen\n12. Oktober", "Seen\n13. Oktober"),
        *(
            (f"{ignored}{text}", f"{ignored}{text} more")
            for ignored, text in [
                ("Last saved: 10:42\n", "Rest"),
                ("Last saved:\n\n", "Rest"),
                ("Last saved:\n10:42\n\n", "Rest"),
                ("- Last saved:\n", "- Rest"),
                ("Last saved\n10:42\n", "Plan: rest"),
                ("## Audit\n10:42\n\n", "Plan: rest"),
                ("# Audit\n10:42\n", "## Plan\nRest"),
                ("【最終保存】\n", "  【所見】発赤"),
                ("## Audit\nNext appointment: soon\n\n", "Rest"),
            ]
        ),
    ],
)
def test_a_change_to_the_rest(before, after):
    assert changed(f"{before}\n\nFollow-up: 12 Oct", f"{after}\n\nFollow-up: 19 Oct") == "both"


@pytest.mark.parametrize("after", ["1. Rest\n2. Ice", "1. Rest\n3. Ice"])
def test_removing_the_line_from_a_numbered_list_changes_nothing_else(after):
    assert changed("1. Rest\n2. Follow-up: 12 Oct\n3. Ice", after) == "line"


def test_ignore_takes_the_opening_words_of_a_line():
    reader, note = NoteReader("text", LABELS, ["Checked by", "確認者"]), "Cough.\n\nFollow-up: 12 Oct"
    for stamp in ("Checked by Dr Lee at 10:42", "確認者 山田", "確認者山田"):
        assert reader.compare((note,), (f"{note}\n{stamp}",), anything=True) is None
    assert reader.line((f"{note}\nChecked bypass graft",)) == "12 Oct Checked bypass graft"


def test_a_note_is_a_list_of_named_sections():
    note = "Seen today.\n## Plan\n- Rest\n- Follow-up: 12 Oct\n- Ice\n\nLast saved: 10:42\n【所見】発赤"
    expected = (Section("", "Seen today."), Section("Plan", "Rest Ice", 1), Section("所見", "発赤", 2))
    assert READERS["text"].sections((note,)) == expected


@pytest.mark.parametrize(
    ("note", "expected"),
    [
        ("Cough", ""),
        ("Assessment: viral\nPLAN: rest\nand ice\nAdvice: none", "rest and ice"),
        ("# Note\n## 3. Plan\nRest\n### Knee\nIce\nDose: 5 mg\n## Advice\nNone", "Rest Knee Ice Dose: 5 mg"),
        ("Plan:\nKnee: ice\nCough: fluids\n\nAdvice: none", "Knee: ice Cough: fluids"),
        ("Plan:\nRest\n- Knee: ice\nAdvice: none", "Rest Knee: ice"),
        ("Plan\nRest\nAdvice\nNone", "Rest"),
        ("Plan: rest\nAdvice: none\nPlan: ice", "rest ice"),
        ("## Plan\nRest\n## Follow-up\n12 Oct\n\nKeep dry", "Rest"),
    ],
)
def test_the_text_under_a_name(note, expected):
    assert field("plan", note) == expected


def test_listed_headings_need_no_markup():
    reader = NoteReader("text", LABELS, headings=["Safety net", "Day 2"])
    sections = reader.sections(("Safety net\nCall us\nDay 2 - better",))
    assert sections == (Section("Safety net", "Call us", 1), Section("Day 2", "better", 1))


@pytest.mark.parametrize("label", ["F/U", "f/u:", "【F/U】", "■ F/U"])
def test_a_label_may_be_configured_as_it_looks(label):
    assert NoteReader("text", [label]).line(("F/U: 12 Oct",)) == "12 Oct"


def test_a_dotted_date_is_not_a_numbered_item():
    assert line("Next appointment:\n12. 10. 2026") == "12. 10. 2026"


def test_an_ignored_word_does_not_take_a_longer_one():
    note = "AUDIT-C score 4\n\nNext appointment: 12 Oct"
    assert changed(note, note.replace("4", "5").replace("12", "19")) == "both"
