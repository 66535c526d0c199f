"""The one form that every format is read into: lines of visible text, each with its place in the layout."""

import re
from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple

from monitor.notes.normal import normalise

BOLD = "\ue000"
"""Stands on either side of bold text until `tidy` has seen it."""

NOT_A_HEADING = "none"
"""The emphasis of a line that only looks like one."""

_GLYPHS = "•‣⁃∙·・･▪▫■□▶▷▸►◆◇○●◎◦★☆\uf0a7\uf0b7"
BULLET = rf"[-*+](?= )|-(?=[^\W\d])|[{_GLYPHS}]|\d{{1,3}}[.)](?= |$|[^\x00-\x7f]|[A-Z][a-z])"
# These mark an item too, but stay in its text: "A. fib" and "V. fib" are different findings.
WORDY_BULLET = (
    r"\d(?>(?:\.\d)+)(?= [A-Z])|\(?(?:\d{1,3}(?:\.\d{1,2}){0,3}|[a-zA-Z]|[ivxIVX]{2,4})(?:\)|[.、](?!\d|[a-z]\.))|[①-⑳]"
    r"|o(?= )|[ー〇]|[\U0001f300-\U0001faff\u2600-\u27bf]"
)
_LEAD = re.compile(
    r"(?P<hashes>#{1,6}+(?= |(?<=##)|[^\x00-\x7f]))? ?"
    rf"(?P<bullets>(?:(?:{BULLET}) ?){{0,4}})(?:(?=(?P<wordy>{WORDY_BULLET})))?"
)
_QUOTE = re.compile(r"(?>(?:> ?)+)")
_RULE = re.compile(r"(?>(?:[-=_*─━] ?){3,})|(?:```|~~~)\w*+")
_UNDERLINE = re.compile(r"-{2,}|={2,}")
_TABLE_RULE = re.compile(r":?-+:?")
_MONTH = re.compile(
    r"(?:Jan|Feb|M[aä]r|Apr|Ma[iy]|Ju[nl]|Aug|Sep|O[ck]t|Nov|De[cz])(?:[a-z]?|uar|ruar|il|ust|\w*ber)\.?$"
)
_DAY_AND_MONTH = re.compile(r"\d\d?\. \d\d?\.")
_STARS = re.compile(r"(?<!\d)\*\*|\*\*(?!\d)")
# Emphasis that Markdown's own rules leave standing, as they do in Japanese, or that an editor escaped.
_LEFTOVERS = (
    ("*", re.compile(r"(?<![0-9A-Za-z])\*(?=\S)([^*]++)(?<=\S)\*")),
    ("_", re.compile(r"(?<!\w)__?+(?=\S)([^_]++)(?<=\S)__?+(?!\w)")),
    ("`", re.compile(r"`([^`]++)`")),
    ("~~", re.compile(r"(?<=\S)~~( )~~(?=\S)")),  # two struck-out words are one struck-out phrase
)
_BOLD_LABEL = re.compile(rf" (?={BOLD}[^\W\da-z][^{BOLD}:]{{0,40}}+(?::{BOLD}|{BOLD}:))")
_TITLE_WORD = r"[^\W\d_][\w'/&.()\-・]{0,30}+"
TITLE = rf"{_TITLE_WORD}(?>(?:,? (?:[&/(] ?)?{_TITLE_WORD}){{0,7}})"
"""Up to eight words that could be a heading."""
is_title = re.compile(TITLE).fullmatch


class Gap(IntEnum):
    """What parts a line from the one before."""

    NONE = 0  # it was cut from that line, at a label
    LINE = 1
    PARAGRAPH = 2
    RULE = 3  # also the end of a table row or a JSON value


class Line(NamedTuple):
    text: str
    gap: Gap = Gap.PARAGRAPH
    indent: int = 0
    marker: str = ""
    """The bullet or number of a list item."""
    level: int = 0
    """Of a marked heading, from 1 to 6."""
    emphasis: str = ""
    """ "bold" or "underlined" if all of it is, and "label" if it only starts in bold."""
    depth: int = 0
    """Above 0 for a JSON key, whose value is in the lines that follow."""
    column: int = 0
    """Of a table's cell, from 1."""
    watched: bool = False
    """Whether it is part of the monitored line."""


def plain_lines(text: str) -> list[Line]:
    """Text with no inline markup, cut into lines that are ready for `tidy`."""
    lines, gap = [], Gap.PARAGRAPH
    for row in text.splitlines():
        if words := row.lstrip():
            lines.append(Line(words, gap, len(row[: -len(words)].expandtabs(4))))
        gap = Gap.LINE if words else Gap.PARAGRAPH
    return lines


def tidy(raw: Iterable[Line], literal: bool) -> list[Line]:
    """Normalise each line, and read the layout that was typed into it: bullets, `#`, rules, quotes and table bars.

    Every format passes through here, since a person can type "- " into any editor. With `literal`, as in a column,
    the layout is noted but its characters stay text.
    """
    lines: list[Line] = []
    owed, quoted = Gap.NONE, False
    for line in raw:
        text, gap = normalise(line.text), max(line.gap, owed)
        if text.startswith(">") and not literal:
            text, quoted = _unquoted(text, quoted and gap is Gap.LINE)
        else:
            quoted = False
        if not text.strip(BOLD + " "):
            owed = max(gap, Gap.PARAGRAPH)
        elif not literal and text[0] in "-=_*─━`~" and (_RULE.fullmatch(text) or _UNDERLINE.fullmatch(text)):
            underlines = lines and gap is Gap.LINE and _UNDERLINE.fullmatch(text) and is_title(lines[-1].text)
            if underlines:
                lines[-1] = lines[-1]._replace(emphasis="underlined")
            owed = Gap.PARAGRAPH if underlines else Gap.RULE
        elif "|" in text and not literal:
            owed = _add_cells(text, gap, line, lines)
        else:
            _add(text, gap, line, literal, lines)
            owed = Gap.NONE
    return _with_signs(lines) if not literal and any(line.marker for line in lines) else lines


def joined(lines: Sequence[Line], nesting: bool = False) -> str:
    """The lines' text. As NULL equals empty, a JSON key with nothing under it is left out."""
    texts: list[str] = []
    following = -1  # the depth of the next line that is kept
    for line in reversed(lines):
        if not line.depth:
            texts.append(line.text)
        elif following == 0 or following > line.depth or line.emphasis:
            texts.append(f"{{{line.depth}}}{line.text}" if nesting else line.text)
        else:
            continue
        following = line.depth
    return " ".join(filter(None, reversed(texts)))


def _unquoted(text: str, in_quote: bool) -> tuple[str, bool]:
    """Before a number, and outside a quotation, ">" means "more than"."""
    words = _QUOTE.sub("", text, count=1)
    if words[:1].isdecimal() and not in_quote and not re.match(BULLET, words):
        return f"> {words}", False
    return words, True


def _add_cells(text: str, gap: Gap, row: Line, lines: list[Line]) -> Gap:
    """Bars are layout. Gives the gap that the next line is owed."""
    is_row = text.startswith("|")
    # A row that starts with no bar may go on from a line break inside a cell.
    first = 0 if is_row else max(lines[-1].column, 1) if lines and gap is Gap.LINE else 1
    cells = {at: cell for at, part in enumerate(text.split("|"), first) if (cell := part.strip()).strip(BOLD)}
    if all(map(_TABLE_RULE.fullmatch, cells.values())):
        return Gap.RULE
    gap, in_table = max(gap, Gap.PARAGRAPH) if is_row else gap, is_row or text.endswith("|")
    for column, cell in cells.items():
        if len(cell) < 3 or not _TABLE_RULE.fullmatch(cell):
            _add(cell, gap, row._replace(column=row.column or column * in_table), False, lines)
            gap, row = Gap.PARAGRAPH if is_row else Gap.NONE, Line("", indent=row.indent, column=row.column)
    return Gap.RULE if text.endswith("|") else Gap.NONE


def _add(text: str, gap: Gap, line: Line, literal: bool, lines: list[Line]) -> None:
    emphasis, later = line.emphasis, []
    if not literal:
        if "**" in text:
            text = _STARS.sub(BOLD, text)
        for mark, pair in _LEFTOVERS:
            if mark in text:
                text = pair.sub(r"\1", text)
    if BOLD in text:
        text, *later = _at_bold_labels(text.replace(f"{BOLD} {BOLD}", " ").replace(BOLD * 2, ""))
        lead, bold, *after = text.split(BOLD, 2) if BOLD in text else (text, "")
        if bold and not any(map(str.isalpha, lead)):
            emphasis = "label" if "".join(after).strip(" :") else "bold"
        text = _without_bold(text)
    marker, level = line.marker, line.level
    if not (text[:2].isalpha() and text[0] not in "ivxIVXー〇") and (lead_in := _LEAD.match(text)):
        marker = lead_in["bullets"].strip() or marker or lead_in["wordy"] or ""
        level = len(lead_in["hashes"] or "") or level
        if not literal and (lead_in.end() < len(text) or level):
            text = text[lead_in.end() :].removesuffix(f" {lead_in['hashes']}" if lead_in["hashes"] else "")
    if text:
        lines.append(Line(text, gap, line.indent, marker, level, emphasis, 0, line.column))
    if later:
        lines += [
            Line(_without_bold(part), Gap.NONE, line.indent, emphasis="label", column=line.column) for part in later
        ]


def _at_bold_labels(text: str) -> list[str]:
    """A bold `Words:` starts a line wherever it stands, since editors join lines that have no blank one between."""
    first, *later = _BOLD_LABEL.split(text)
    if later and _LEAD.fullmatch(f"{first} "):
        return [f"{first} {later[0]}", *later[1:]]
    return [first, *later]


def _without_bold(text: str) -> str:
    return text.replace(BOLD, "").replace("  ", " ").strip()


def _with_signs(lines: list[Line]) -> list[Line]:
    """Put back what only looked like a marker: "+ nausea" on its own or beside "- fever", and "12. 10. 2026"."""
    numbers = {int(line.marker[:-1]) for line in lines if line.marker[:-1].isdecimal()}
    beside_plus = {
        at: {
            other.marker
            for other in (*lines[max(at - 2, 0) : at], *lines[at + 1 : at + 3])
            if other.indent == line.indent
        }
        for at, line in enumerate(lines)
        if line.marker == "+"
    }
    has_plus_list = any("+" in markers and "-" not in markers for markers in beside_plus.values())
    for at, line in enumerate(lines):
        if line.marker == "+":
            is_text = "-" in beside_plus[at] or not has_plus_list
        elif _DAY_AND_MONTH.fullmatch(line.marker):
            is_text = line.text[0].isdecimal()
        elif line.marker[:-1].isdecimal() and not line.text.startswith(line.marker):
            number = int(line.marker[:-1])
            is_alone = number > 3 and numbers.isdisjoint((number - 2, number - 1, number + 1))
            is_text = is_alone or _MONTH.match(line.text) is not None
        else:
            continue
        if is_text:
            lines[at] = line._replace(text=f"{line.marker} {line.text}")
    return lines
