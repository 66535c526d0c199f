"""The languages, and the folding that their patterns expect."""

import unicodedata
from collections.abc import Iterable, Sequence

from monitor.dates import english, japanese
from monitor.dates.vocabulary import Language, Pattern

ENGLISH, JAPANESE = english.LANGUAGE, japanese.LANGUAGE

_JAPANESE_SCRIPT = Pattern(r"[^\x00-\u3040\u9fff-\uff65\uffa0-\U0010ffff]")
_FULL_WIDTH = {code + 0xFEE0: chr(code).lower() for code in range(0x21, 0x7F)}
_CAPITALS = {code: chr(code).lower() for code in range(ord("A"), ord("Z") + 1)}
_LOOK_ALIKES = str.maketrans("’‘\u3000\xa0\u202f\u2009\t\r‐‑−｡､", "''      ---。、")
_HALF_WIDTH = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFF62, 0xFF9E)}
_VOICED = Pattern(r"[ぁ-ヺｦ-ﾝ][\u3099\u309a\uff9e\uff9f]")
_FOLDED: dict[int, str | int] = {**_FULL_WIDTH, **_HALF_WIDTH, **_CAPITALS, **_LOOK_ALIKES}


def language_of(text: str) -> Language:
    return JAPANESE if not text.isascii() and _JAPANESE_SCRIPT.within(text) else ENGLISH


def language_code(texts: Iterable[str]) -> str:
    """It is "ja" if over a third of the characters are Japanese, so that one name in kanji does not decide."""
    words = [word for text in texts for word in text.split()]
    japanese = sum(len(word) for word in words if language_of(word) is JAPANESE)
    return "ja" if 3 * japanese > sum(map(len, words)) else "en"


def fold(text: str) -> str:
    """Character for character, so that a span in the result is the same span in the original."""
    return text.lower().replace("\t", " ").replace("\r", " ") if text.isascii() else text.translate(_FOLDED)


def compose(text: str) -> str:
    """Join each kana to its voicing mark, which decomposed (NFD) and half-width text write as a second character."""
    if text.isascii():
        return text
    return _VOICED.regex.sub(lambda pair: unicodedata.normalize("NFKC", pair[0])[0], text)


def places_before_composing(text: str) -> Sequence[int]:
    """For each place in `compose(text)`, and for its end, the same place in `text`."""
    marks = set() if text.isascii() else {pair.end() - 1 for pair in _VOICED.regex.finditer(text)}
    places = range(len(text) + 1)
    return [place for place in places if place not in marks] if marks else places
