import pytest
from cmarkgfm import github_flavored_markdown_to_html as as_html

from tests.notes.reading import changed, compare, line

FORMS = pytest.mark.parametrize("write", [str, as_html])


@FORMS
@pytest.mark.parametrize(
    "table",
    [
        "| Drug | Follow-up |\n|-|-|\n| cream | 12 Oct |",
        "| Follow-up | Drug |\n|-|-|\n| 12 Oct | cream |",
        "| Drug | Follow-up | With |\n|-|-|-|\n| cream | 12 Oct | GP |\n| soap | | |",
        "| Follow-up |\n|-|\n| 12 Oct |\n\ncream",
        "| Follow-up | 12 Oct |\n|-|-|\n| Drug | cream |",
    ],
)
def test_a_label_heads_a_column_or_a_row(table, write):
    assert line(write(table)) == "12 Oct"
    assert changed(table, write(table.replace("12", "19"))) == "line"
    assert changed(table, write(table.replace("12 Oct", ""))) == "line"
    assert changed(table, write(table.replace("cream", "gel"))) == "rest"


@FORMS
def test_a_first_row_of_words_may_still_be_a_label_and_its_value(write):
    assert line(write("| Follow-up | As needed |\n|-|-|\n| Drug | Cream |")) == "As needed"


@FORMS
@pytest.mark.parametrize(
    ("word", "fields"), [("aspirin", ("medications",)), ("statin", ("medications",)), ("ice", ("plan",)), ("GP", ())]
)
def test_a_field_is_its_whole_column(word, fields, write):
    table = "| Medications | Plan | With |\n|-|-|-|\n| aspirin | ice | GP |\n| statin | | |\n\nFollow-up: 12 Oct"
    assert compare(write(table), write(table.replace(word, "other"))).fields == fields


@FORMS
def test_a_tick_moved_to_another_column_is_a_change(write):
    left, right = (f"| Left | Right |\n|-|-|\n{row}\n\nFollow-up: 12 Oct" for row in ("| x | |", "| | x |"))
    assert changed(write(left), write(right)) == "rest"
    assert changed(left, write(left)) == "nothing"


def test_a_column_keeps_its_label_past_a_cell_of_several_paragraphs():
    row = "<tr><td><p>Rest.</p><p>Bloods.</p></td><td>12 Oct</td></tr>"
    note = f"<p>Cough.</p><table><tr><th>Plan</th><th><b>Follow-up</b></th></tr>{row}</table><p>Thanks.</p>"
    assert (line(note, "html"), changed(note, note.replace("12", "19"), "html")) == ("12 Oct", "line")
