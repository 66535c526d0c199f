"""A quick proof that a save changed a text's words, from the first place where the two versions differ."""

import re

from rapidfuzz.distance import Prefix

from monitor.notes import stamps
from monitor.notes.headings import Keys
from monitor.notes.normal import fold, letters

_BEFORE, _AFTER = 8, 32  # characters on each side of that place
_NEAR_A_STAMP = 200  # a stamp that is further away cannot hold it
_MAY_BE_A_NUMBER = 3  # characters at the cut, which could be the start of an item's number

_may_hide_text = re.compile(r"<(?i:!|script|style|template|title|head)|display\s*:").search
_without_plain_tags = re.compile(r"</?(?:p|br|div|span|b|strong|em|i|u|h\d)\b[^<>:]*+>").sub
# Markup, or what may be the number of a list's item.
_first_doubt = re.compile(r"[<&\[\]\\`0-9](?:(?<![0-9])|[0-9]*+[*_]*+[.)](?![0-9]))").search


def is_reworded(one: str, other: str, ignored: Keys) -> bool:
    """True only if a full reading would find the texts different. False says nothing."""
    at = Prefix.similarity(one, other)
    start, stop = max(at - _BEFORE, 0), at + _AFTER
    was, now = _letters(one, start, stop), _letters(other, start, stop)
    if was.startswith(now) or now.startswith(was):
        return False
    above = 0 if ignored else one.rfind("\n", 0, max(at - _NEAR_A_STAMP, 0)) + 1
    if "<" in one and (one.rfind("<", 0, at) > one.rfind(">", 0, at) or _may_hide_text(one, 0, at)):
        return False
    below = at + _NEAR_A_STAMP
    around = f"{one[above : _row_end(one, below)]}\n{other[start : _row_end(other, below)]}"
    return "](" not in around and is_all_counted(around, ignored)


def is_all_counted(text: str, ignored: Keys) -> bool:
    """True only if the text has no stamp and no ignored line."""
    folded = fold(text).lower()
    return not stamps.may_hold(folded) and not (ignored and any(key[:3] in folded for key in ignored))


def _letters(text: str, start: int, stop: int) -> str:
    """The letters and digits that a reader is sure to see there, and a full stop if the text ends with them."""
    window = fold(text[start:stop])
    if "<" in window:
        window = _without_plain_tags("", window)
    if doubt := _first_doubt(window):
        return letters(window[: doubt.start()])
    return letters(window) + "." if stop >= len(text) else letters(window)[:-_MAY_BE_A_NUMBER]


def _row_end(text: str, at: int) -> int:
    return end if (end := text.find("\n", at)) >= 0 else len(text)
