"""When two texts, or two names, are the same."""

import re
import unicodedata
from functools import lru_cache

from rapidfuzz.distance import Postfix, Prefix

from monitor.dates.vocabulary import Pattern

JAPANESE = r"\u3001-\u30ff\u3400-\u9fff\uff61-\uff9f"
INVISIBLE = "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufe0e\ufe0f\ufeff"

_PLAIN_FORMS = {
    **{chr(code): chr(code - ord("！") + ord("!")) for code in range(ord("！"), ord("～") + 1)},
    **dict.fromkeys(INVISIBLE, ""),
    **dict.fromkeys("‘’ʼ´", "'"),
    **dict.fromkeys("“”", '"'),
    **dict.fromkeys("‐‑‒–—―−", "-"),
    **dict.fromkeys("〜∼", "~"),
    "…": "...",
    "µ": "μ",
}
_LOOK_ALIKE = re.compile(f"[{''.join(_PLAIN_FORMS)}]")
_NAME_GAPS = re.compile(r"[\s_-]")
_LEADING_SIGNS = re.compile(r"^\W+")
_GAP_IN_JAPANESE = Pattern(rf"[ :](?:(?<=[{JAPANESE}].) ?|(?=[{JAPANESE}]))")
_RUN_OF_MARKS = re.compile(r"([^\w\s]{100})")
_SIGNS = bytes(code for code in range(128) if not chr(code).isalnum())
_LONG = 5000


def fold(text: str) -> str:
    """Full-width and look-alike characters in their plain forms, in NFC. White space is left as it is."""
    if text.isascii():
        return text
    # A note has few distinct look-alikes, and str.translate is slow on all its other characters.
    for character in set(_LOOK_ALIKE.findall(text)):
        text = text.replace(character, _PLAIN_FORMS[character])
    if len(text) < _LONG:
        return unicodedata.normalize("NFC", text)
    # NFC takes quadratic time over a run of combining marks, so one longer than any script needs is cut up.
    return "".join(unicodedata.normalize("NFC", part) for part in _RUN_OF_MARKS.split(text))


def normalise(text: str | None) -> str:
    """Folded text with single spaces. Not NFKC, which would turn 10⁹ into 109."""
    if text and text.isascii() and text.isprintable() and "  " not in text:
        return text.strip()
    return " ".join(fold(text).split()) if text else ""


def same(one: str, other: str) -> bool:
    """Whether two normalised texts read alike.

    A heading's colon comes and goes with its markup, Japanese needs no spaces, some editors double a tilde or take
    ">5" for a quotation, and a bullet is left in the text when lines are joined.
    """
    return one == other or _essence(one) == _essence(other)


def differ(one: str, other: str) -> bool:
    """Whether two texts that are not yet normalised read differently. Most do in a letter or digit, which is quick."""
    if one.isascii() and other.isascii():
        in_letters = one.encode().translate(None, _SIGNS) != other.encode().translate(None, _SIGNS)
    else:
        start = Prefix.similarity(one, other)
        end = Postfix.similarity(one[start:], other[start:])
        in_letters = letters(one[start : len(one) - end]) != letters(other[start : len(other) - end])
    return in_letters or not same(normalise(one), normalise(other))


def letters(text: str) -> str:
    """The letters and digits alone, folded."""
    if text.isascii():
        return text.encode().translate(None, _SIGNS).decode()
    return "".join(filter(str.isalnum, fold(text)))


def _essence(text: str) -> str:
    text = text.replace(": ", " ").removesuffix(":").replace("~~", "~").replace("> ", ">")
    return text if text.isascii() else _GAP_IN_JAPANESE.regex.sub("", text.replace("• ", ""))


@lru_cache(maxsize=4096)
def section_key(name: str) -> str:
    """The form in which names are matched: "Next appointment:", `next_appointment` and `nextAppointment` are one."""
    return _LEADING_SIGNS.sub("", _NAME_GAPS.sub("", fold(name))).rstrip("#*`=■□◆◇●:]】〕》〉>").lower()
