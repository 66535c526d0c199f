"""The reader skips what cannot matter. On any pair, that must give what reading both notes whole gives."""

import json
import random

import pytest
from cmarkgfm import github_flavored_markdown_to_html

from monitor.notes import LineChange, NoteReader
from monitor.notes.formats import Keyed
from tests.notes.reading import FIELDS, IGNORE, LABELS

ROWS = """
Next appointment: 12 October|**Follow-up:** in 2 weeks|## Follow-up|Follow-up|- Next appointment: 6 Nov at 10:30
Ice it. Next appointment: soon after 3|次回予約：10月12日|【次回予約】|follow-up - 12 Oct|Follow-up:|12 October
Plan:|## Plan|PLAN|**Plan**|Plan: rest the knee.
### Medications|Medications:|- Medications: aspirin daily|【処方】軟膏を塗布。
Warfarin: 5 mg daily|Allergies: none known.|## Advice|NKDA|Safety net|Plan - rest and ice.|Date: 22 Sep
Last saved: 10:42|Last saved:|## Audit|10:42 today|Electronically signed by Dr Lee on 22 Sep|Signed by:|Dr Lee
She has had a cough for 3 days.|no fever, but tired at night|- Rest the knee.|- Ice twice a day|  - keep it raised
1. Fluids and rest.|2. Walk 10 minutes|+ nausea at night|> 5 mg is too much|Take *two* at night.|BP 120/80, pulse 72.
She will follow up in 2 weeks.|Review 2/52|2週間後再診。|She missed her follow-up in May.
U&E were normal.|---|咳が続く。
"""
PIECES = ROWS.strip().replace("\n", "|").split("|")
PARAGRAPHS = ["The chest was clear on both sides.\n\n", "咳が続いている。\n【所見】\n", "No change.\n## Results\n"]
READERS = {
    "line": {},
    "ignore": {"ignore": IGNORE},
    "fields": {"fields": FIELDS},
    "named": {"named": True, "fields": {"medications": FIELDS["medications"]}},
}


def pair(dice):
    rows = [dice.choice(PIECES) + dice.choice(["\n", "\n\n", "\n\n"]) for _ in range(dice.randint(2, 12))]
    edited = rows.copy()
    for _ in range(dice.choice([1, 1, 1, 2])):
        at = dice.randrange(len(rows))
        row = edited[at]
        more = row.rstrip() + " and more" + row[len(row.rstrip()) :]
        edits = [more, more, row.replace("2", "3"), row.replace("e ", "e  "), "", row + dice.choice(PIECES) + "\n\n"]
        edited[at] = dice.choice(edits)
    # In a long note, the labelled blocks and the text around them are compared apart.
    around = "".join(dice.choices(PARAGRAPHS, k=dice.choice([0, 8])))
    reworded = around.replace("clear", dice.choice(["clear", "wheezy"]), 1)
    before, after = "".join(rows), "".join(edited)
    return (around + before, reworded + after) if dice.random() < 0.5 else (before + around, after + reworded)


def as_html(text):
    return github_flavored_markdown_to_html(text.replace("\n", "  \n"))


@pytest.mark.parametrize("options", READERS.values(), ids=READERS)
@pytest.mark.parametrize(("format", "write"), [("text", str), ("html", as_html)])
def test_the_shortcuts_agree_with_the_full_reading(format, write, options):
    reader, dice = NoteReader(format, LABELS, **options), random.Random(7)
    for _ in range(250):
        before, after = map(write, pair(dice))
        whole = reader.compare_in_full(before, after, anything=True)
        assert reader.compare((before,), (after,), anything=True) == whole, (before, after)
        assert reader.line_change((before,), (after,)) == (whole and whole.line), (before, after)
        assert reader.line((before,)) == reader.outline(before).line, before


@pytest.mark.parametrize("options", READERS.values(), ids=READERS)
def test_comparing_only_some_members_agrees_with_the_full_reading(options):
    reader, dice = NoteReader("json", LABELS, **options), random.Random(7)
    keys = ["next_appointment", "plan", "medications", "history", "audit", "signed_by"]
    for _ in range(250):
        before = {key: dice.choice(PIECES + PARAGRAPHS) for key in keys}
        edits = {key: dice.choice([f"{before[key]} and more", dice.choice(PIECES)]) for key in dice.sample(keys, 2)}
        whole = reader.compare_in_full(Keyed(before), Keyed(before | edits), anything=True)
        old, new = (json.dumps(before),), (json.dumps(before | edits),)
        assert reader.compare(old, new, anything=True) == whole, (before, edits)
        assert reader.line(old) == reader.outline(Keyed(before)).line, before


@pytest.mark.parametrize(("format", "write"), [("text", str), ("html", as_html)])
@pytest.mark.parametrize("between", ["\n\n", "\n"], ids=["apart", "in one block"])
def test_retyping_both_the_line_and_the_body_is_no_correction(format, write, between):
    before, after = (write(f"She has coughed for {n} days.{between}Follow-up: {n} October") for n in (3, 4))
    assert NoteReader(format, LABELS).line_change((before,), (after,)) == LineChange("3 October", "4 October", False)


@pytest.mark.parametrize(
    "label", ["N&auml;chster Termin", "&#27425;&#22238;&#20104;&#32004;", "<span>次回</span><span>予約</span>"]
)
def test_a_label_is_found_however_html_spells_it(label):
    reader = NoteReader("html", ["Nächster Termin", "次回予約"])
    before, after = ((f"<p>She has coughed for 3 days.</p><p>{label}: {who}</p>",) for who in ("Dr Lee", "Dr Ito"))
    assert reader.find(before) == ("Dr Lee", "label")
    assert reader.line_change(before, after) == LineChange("Dr Lee", "Dr Ito", True)
