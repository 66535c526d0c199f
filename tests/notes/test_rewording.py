import pytest

from monitor.notes.rewording import is_reworded

ABOVE = "She has had a cough for three days and "


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("no fever.", "a fever."),
        ("takes 5 mg at night", "takes 10 mg at night"),
        ("rests", "rests well"),
        ("rests</p><p>Plan for now</p>", "rests well</p><p>Plan for now</p>"),
        ("咳が続いている。", "咳は止まっている。"),
    ],
)
def test_other_words_are_known_at_once(before, after):
    assert is_reworded(ABOVE + before, ABOVE + after, frozenset())


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("rests\n1. Fluids and rest", "rests\n2. Fluids and rest"),
        ("rests\n**1**. Fluids and rest", "rests\n- Fluids and rest"),
        ("rests for day 2. Then walks", "rests for day ２． Then walks"),
        ("U&amp;E were normal", "U&E were normal"),
        ("[a leaflet](https://example.org/coughs)", "[a leaflet](https://example.org/colds)"),
        ('<span data-key="abcdefghijklm">rests</span>', '<span data-key="abcdefghijxyz">rests</span>'),
        ("<!-- a > b, saved on Monday --> rests", "<!-- a > b, saved on Friday --> rests"),
        ("rests.", "rests.\n\nElectronically signed by Dr Lee"),
        ("rests.\n\nSigned by:\nDr Annabel Lee", "rests.\n\nSigned by:\nDr Annabel Ito"),
        ("rests.\n\nAudit: opened by the nurse", "rests.\n\nAudit: opened by the doctor"),
    ],
)
def test_what_a_reader_may_not_see_is_left_to_the_full_reading(before, after):
    assert not is_reworded(ABOVE + before, ABOVE + after, frozenset({"audit"}))
