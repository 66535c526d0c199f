"""The languages, and the folding that their patterns expect."""

from monitor.dates import english, english_talk, japanese, japanese_talk
from monitor.dates.vocabulary import Language, Pattern

ENGLISH = Language(english.CALENDAR, english_talk.TALK)
JAPANESE = Language(japanese.CALENDAR, japanese_talk.TALK)

_JAPANESE_SCRIPT = Pattern(r"[^\x00-\u3040\u9fff-\U0010ffff]")
_FULL_WIDTH = {code + 0xFEE0: chr(code).lower() for code in range(0x21, 0x7F)}
_CAPITALS = {code: chr(code).lower() for code in range(ord("A"), ord("Z") + 1)}
_LOOK_ALIKES = str.maketrans("’‘\u3000\xa0\u202f\u2009\t\r‐‑−｡､", "''      ---。、")
_FOLDED: dict[int, str | int] = {**_FULL_WIDTH, **_CAPITALS, **_LOOK_ALIKES}


def language_of(text: str) -> Language:
    return JAPANESE if not text.isascii() and _JAPANESE_SCRIPT.within(text) else ENGLISH


def fold(text: str) -> str:
    """Character for character, so that a span in the result is the same span in the original."""
    return text.translate(_FOLDED)
