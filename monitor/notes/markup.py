"""The marks that give plain text and Markdown a structure: bullets, emphasis, headings and `Words:` labels.

Every repeat that could run over a long stretch is possessive, so that no pattern goes back over it.
"""

import re
from dataclasses import dataclass
from enum import Enum, auto

from monitor.notes.normal import fold, section_key

SPACE = r"[^\S\n]"
_OPENING = r"\[【〔《〈<"
CLOSING = r"\]】〕》〉>"
# "+" is left out: "+ nausea" and "- nausea" are different findings.
BULLET = rf"(?:[-*–—](?={SPACE})|-(?=[^\W\d])|[•‣⁃∙·・･▪▫■□▶▷▸►◆◇○●◎◦★☆\uf0a7\uf0b7])"
LINK = r"\((?:https?:|mailto:|www\.|[/#])"
NUMBER = r"(?:\(?(?:\d{1,3}(?:\.\d{1,2}){0,3}|[a-zA-Z]|[ivxIVX]{2,4})(?:\)|[.、](?!\d|[a-z]\.))|[①-⑳])"

_WORD = r"[^\W\d_][\w'’/&.()\-・]{0,30}+"
_WORDS = rf"{_WORD}(?>(?:,?{SPACE}++(?:[&/(]{SPACE}*+)?{_WORD}){{0,7}})"
_SYMBOL = r"[^\w\s\x00-\x7f【〔《〈「『“‘]"
_ITEM = re.compile(rf"(\s*+)(?:({NUMBER})|({BULLET}|[+o](?=\s)|\*(?=[^*]++$)|{_SYMBOL}))?")
_LEAD = rf"\s*+(?:(?:{BULLET}|{NUMBER}|{_SYMBOL}|[+>]|\*\*)\s*+){{0,4}}"
_RULE = rf"{SPACE}*+(?:(?>(?:[-=_*─━]{SPACE}*+){{3,}})|(?:```|~~~)\w*+{SPACE}*+)$"
_IS_RULE = re.compile(_RULE)
_LINE_MARKUP = re.compile(
    rf"\n(?:{_RULE}|{SPACE}*+(?>(?:(?:#{{1,6}}+(?!\d)|>(?!{SPACE}*+\d)|{BULLET}){SPACE}*+)+))", re.MULTILINE
)
_HASHES = re.compile(rf"\s*+(#{{1,6}}+)(?:\s|(?<=##)|(?=[^\x00-\x7f])){_LEAD}(.*)")
_BRACKETS = re.compile(rf"{_LEAD}[*_]*+[{_OPENING}]\s*+({_WORDS})\s*+:?[{CLOSING}](?!{LINK})[*_]*+\s*+:?(.*)")
# A colon between digits is a time, and one before slashes is an address.
_LABEL = re.compile(rf"{_LEAD}[*_]*+({_WORDS})[*_]*+\s*+:(?!//|(?<=\d:)\d)(?:[*_]++(?!\S))?(.*)")
# Names with digits or signs in them: "24h urine:", "Problem #2:", "SpO2 (%):", "【2型糖尿病】".
_ODD_NAME = r"(?=[#\d]{0,4}+ ?[^\W\d_])(?![a-z]|\d++ )[\w'’/&.,()\-・、#%°+? ]{1,40}+"
_ODD_BRACKETS = re.compile(rf"{_LEAD}[*_]*+[{_OPENING}]({_ODD_NAME})[{CLOSING}](?!{LINK})[*_]*+\s*+:?(.*)")
_ODD_LABEL = re.compile(rf"{_LEAD}[*_]*+({_ODD_NAME})\**+:(?!//|(?<=\d:)\d)(?:[*_]++(?!\S))?(.*)")
_DATE_OR_SENTENCE = re.compile(
    r"\d ?(?:[年月日時週/]|.月|(?:st|nd|rd|th|[ap]\.?m|[dwm]|wks?|mos?)\b)|\d-\d|\. |(?:day|week|month|year)s?\b"
    r"|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)[a-z]*+,? \d"
    r"|\d (?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)",
    re.IGNORECASE,
)
_BEFORE_DASH = re.compile(rf"{_LEAD}[*_]*+({_WORDS})[*_]*+\s++[-–—]\s(.*)")
_BOLD = re.compile(rf"\s*+(?:\*\*|__)({_WORDS})(?:\*\*|(?<=__))\s*+")
_BARE = re.compile(rf"\s*+(?:[■□◆◇●]\s*+)?({_WORDS})\s*+")
_UNDERLINE = re.compile(r"\s*+(?:={3,}+|-{3,}+)\s*+")

_EMPHASIS = re.compile(r"(?<!\d)\*\*|\*\*(?!\d)")
_PAIRS = (
    ("*", re.compile(r"(?<![0-9A-Za-z\\])\*(?=\S)([^*]++)(?<=\S)\*")),
    ("_", re.compile(r"(?<!\w)__?+(?=\S)([^_]++)(?<=\S)__?+(?!\w)")),
    ("`", re.compile(r"`([^`]++)`")),
    ("](", re.compile(rf"\[([^\[\]]++)\]{LINK}[^()\s]*+\)")),
    ("~~", re.compile(r"(?<=\S)~~(\s++)~~(?=\S)")),  # two struck-out words are one struck-out phrase
    ("\\", re.compile(r"\\([-+*_#.()\[\]<>!]|\n)")),
)

# Nothing else tells these from a line of text when they stand alone without markup.
USUAL_HEADINGS = frozenset(
    section_key(name)
    for name in (
        *("Subjective", "Objective", "Assessment", "Plan", "Assessment and plan", "Chief complaint", "History"),
        *("History of present illness", "Review of systems", "Examination", "Physical exam", "Physical examination"),
        *("Findings", "Results", "Impression", "Diagnosis", "Medications", "Allergies", "Advice", "Instructions"),
        *("Medication", "Prescription", "Prescriptions", "Vitals", "Vital signs", "Past medical history"),
        *("主訴", "現病歴", "既往歴", "所見", "身体所見", "評価", "診断", "計画", "方針", "治療方針", "処方", "備考"),
    )
)


class Style(Enum):
    HASHES = auto()
    BRACKETS = auto()
    COLON = auto()
    BARE = auto()
    UNDERLINED = auto()
    BOLD = auto()
    CAPITALS = auto()


@dataclass(frozen=True, slots=True)
class Heading:
    """A line that opens a section, with any text that follows the name on that line."""

    style: Style
    name: str
    text: str = ""
    hashes: int = 0


@dataclass(frozen=True, slots=True)
class Item:
    """How a line stands in a list: its indent, and its bullet ("1" for a number, "a" for a letter, "" for none)."""

    indent: int
    bullet: str

    def follows(self, other: "Item") -> bool:
        """Whether this is a further item of the other's list, or of a list around it."""
        return bool(self.bullet and other.bullet) and (self.indent < other.indent or self == other)


def prepare(text: str) -> str:
    """Folded text in which every line, the first too, follows a line feed."""
    if not text.isascii():
        text = fold(text).removeprefix("\ufeff").replace("\u2028", "\n").replace("\u2029", "\n\n").replace("\x85", "\n")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return "\n" + text


def without_emphasis(text: str) -> str:
    """Strike-out marks stay, and so does a star or an underscore that has no partner."""
    if "**" in text:
        text = _EMPHASIS.sub("", text)
    for mark, pair in _PAIRS:
        if mark in text:
            text = pair.sub(r"\1", text)
    return text


def without_line_markup(text: str) -> str:
    """Prepared text without its rules, code fences, bullets, and heading and quotation marks."""
    return _LINE_MARKUP.sub("\n", text)


def is_rule(line: str) -> bool:
    """A horizontal rule, an underline or a code fence."""
    return _IS_RULE.match(line) is not None


def is_underline(line: str) -> bool:
    return _UNDERLINE.fullmatch(line) is not None


def item(line: str) -> Item:
    match = _ITEM.match(line)
    assert match  # every part of the pattern is optional
    indent, number, bullet = match.groups("")
    if number:
        bullet = "a" if number.strip("().、").isalpha() else "1"
    return Item(len(indent.expandtabs(4)), bullet)


def heading(line: str, next_line: str) -> Heading | None:
    """The heading or `Words:` label that a line starts with."""
    if match := _HASHES.match(line):
        name, _, text = without_emphasis(match[2]).rstrip().rstrip("#").partition(":")
        return Heading(Style.HASHES, name, text, len(match[1]))
    if match := _BRACKETS.match(line):
        return Heading(Style.BRACKETS, match[1], match[2])
    if match := _LABEL.match(line):
        return Heading(Style.COLON, match[1].rstrip("_"), match[2])
    for style, pattern in ((Style.BRACKETS, _ODD_BRACKETS), (Style.COLON, _ODD_LABEL)):
        if (match := pattern.match(line)) and not _DATE_OR_SENTENCE.search(match[1]):
            return Heading(style, match[1].rstrip("_"), match[2])
    if (match := _BEFORE_DASH.match(line)) and match[1][0].isupper() and section_key(match[1]) in USUAL_HEADINGS:
        return Heading(Style.COLON, match[1].rstrip("_"), match[2])
    bold = _BOLD.fullmatch(line)
    if not (match := bold or _BARE.fullmatch(line)):
        return None
    name = match[1].rstrip("_")
    if name[0].islower() and not bold:
        return None  # the tail of a wrapped sentence
    if section_key(name) in USUAL_HEADINGS:
        return Heading(Style.BARE, name)
    if bold:
        return Heading(Style.BOLD, name)
    if is_underline(next_line):
        return Heading(Style.UNDERLINED, name)
    return Heading(Style.CAPITALS, name) if name.isupper() else None
