"""When two texts, or two names, are the same."""

import re
import unicodedata

NAME_GAP = r"[\s_\-‐-―−]"

_FULL_WIDTH = re.compile("[！-～]")
_FULL_WIDTH_OFFSET = ord("！") - ord("!")
_NAME_GAPS = re.compile(NAME_GAP)
_LEADING_SIGNS = re.compile(r"^\W+")
_RUN_OF_MARKS = re.compile(r"([^\w\s]{100})")
_LONG = 5000


def fold(text: str) -> str:
    """Full-width ASCII as ASCII, in NFC. White space is left as it is."""
    if text.isascii():
        return text
    # A note has few distinct full-width characters, and str.translate is slow on all the others.
    for wide in set(_FULL_WIDTH.findall(text)):
        text = text.replace(wide, chr(ord(wide) - _FULL_WIDTH_OFFSET))
    if len(text) < _LONG:
        return unicodedata.normalize("NFC", text)
    # NFC takes quadratic time over a run of combining marks, so one longer than any script needs is cut up.
    return "".join(unicodedata.normalize("NFC", part) for part in _RUN_OF_MARKS.split(text))


def normalise(text: str | None) -> str:
    """The form in which text is compared. Not NFKC, which would turn 10⁹ into 109."""
    return " ".join(fold(text).split()) if text else ""


def section_key(name: str) -> str:
    """The form in which names are matched: "Next appointment:", `next_appointment` and `nextAppointment` are one."""
    return _LEADING_SIGNS.sub("", _NAME_GAPS.sub("", fold(name))).rstrip("#*:]】〕》〉>").lower()
