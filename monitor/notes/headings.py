"""Which lines open a section: marked headings, `Words:` labels, JSON keys, and names that stand alone."""

import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from monitor.notes.document import BULLET, NOT_A_HEADING, WORDY_BULLET, Gap, Line, is_title
from monitor.notes.normal import section_key

Keys = frozenset[str]


def keys_of(names: Iterable[str]) -> Keys:
    return frozenset(filter(None, map(section_key, names)))


# Nothing else tells these from a line of text when they stand alone without markup.
_MAIN = (
    "Subjective, Objective, Assessment, Plan, Assessment and plan, Assessment & plan, Chief complaint, History, "
    "History of present illness, Review of systems, Examination, Physical exam, Physical examination, Findings, "
    "Impression, 主訴, 現病歴, 所見, 身体所見, 評価, 計画, 方針, 治療方針"
)
_LESSER = (
    "Results, Diagnosis, Medications, Medication, Allergies, Advice, Instructions, Prescription, Prescriptions, "
    "Vitals, Vital signs, Past medical history, Family history, Social history, 既往歴, 診断, 処方, 備考"
)
# These name a section only before a colon.
_MAIN_IN_SHORT = "S, O, A, P, A/P, A&P, CC, PC, HPC, HPI, Hx, ROS, O/E, Ex, Exam, Imp"
_LESSER_IN_SHORT = (
    "PMH, PMHx, PSH, DH, DHx, FH, FHx, SH, SHx, Dx, Rx, Meds, Allergy, Safety net, アレルギー, 指導, 検査"
)
USUAL_HEADINGS = keys_of(f"{_MAIN}, {_LESSER}".split(", "))
MAIN_LABELS = keys_of(f"{_MAIN}, {_MAIN_IN_SHORT}".split(", "))
USUAL_LABELS = USUAL_HEADINGS | MAIN_LABELS | keys_of(_LESSER_IN_SHORT.split(", "))

TITLE_MARKS = frozenset("■□◆◇●")
LONGEST_NAME = 60
_LEAD = rf"(?>(?:(?:{WORDY_BULLET}|{BULLET}|\[[ xX]\]|[^\w\[【〔《〈<]|_) ?){{0,8}})"
# A colon between digits is a time, and one before slashes is an address.
_COLON = r":(?!//|(?<=\d:)\d)(?:-(?!\S))?"
_OPENING = re.compile(
    rf"{_LEAD}(?:[\[【〔《〈<] ?(?P<bracketed>[^\]】〕》〉>]{{1,{LONGEST_NAME}}}+)[\]】〕》〉>][*_]*+(?: ?:| -+(?!\S))?"
    rf"|(?P<name>(?>(?:[^: ]++| (?!-+(?: |$))){{1,24}}))(?:(?P<colon>{_COLON})|(?P<dash> -++)|$))(?:[*_]++(?!\S))? ?"
)
# Names with digits or signs in them: "24h urine:", "Problem #2:", "SpO2 (%):", "【2型糖尿病】".
_is_odd_name = re.compile(r"(?=[#\d]{0,4}+ ?[^\W\d_])(?![a-z]|\d++ )[\w'/&.,()\-・、#%°+? ]{1,40}+").fullmatch
_is_date_or_sentence = re.compile(
    r"\d ?(?:[年月日時週/]|.月|(?:st|nd|rd|th|[ap]\.?m|[dwm]|wks?|mos?)\b)|\d-\d|\. |(?:day|week|month|year)s?\b"
    r"|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)[a-z]*+,? \d"
    r"|\d (?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)",
    re.IGNORECASE,
).search
_LEADING = re.compile(_LEAD)
_LABEL_END = re.compile(rf"{_COLON}|】")
_WORD_START = re.compile(r"(?<=[ 。、(])(?=\S)|(?=【)")
# After one of these, a name is the end of a longer one: "Reason for Follow-up:".
_QUALIFIES = re.compile(
    r"(?:^| )(?:of|for|at|to|in|on|and|or|with|since|the|an?|his|her|their|your|no|last|past|previous|prior|&|/|\+) $",
    re.IGNORECASE,
).search
_ENDS_A_CLAUSE = re.compile(r"(?:[.!?;:,)-] |[。、(] ?)$").search


class Style(Enum):
    KEY = auto()
    HASHES = auto()
    BRACKETS = auto()
    COLON = auto()
    BARE = auto()
    UNDERLINED = auto()
    BOLD = auto()
    CAPITALS = auto()


class Heading(NamedTuple):
    """The name that a line opens with, and any text that follows it on that line."""

    style: Style
    name: str
    key: str
    text: str = ""


def heading(line: Line, names: Keys, only_names: bool = False) -> Heading | None:
    """`names`, from the config, are headings even in forms that other words are not: alone, or before a dash."""
    if line.depth:
        key = section_key(line.text)
        return Heading(Style.KEY, line.text[:-1], key) if key in names or not only_names else None
    if line.emphasis == NOT_A_HEADING:
        return None
    if not (found_name := _name_in(line.text[: 2 * LONGEST_NAME])):
        return Heading(Style.HASHES, line.text, "") if line.level and not only_names else None
    opening, name, key = found_name
    is_named = key in names
    if only_names and not is_named:
        return None
    if line.level:
        style = Style.HASHES
    elif opening["bracketed"] or opening["colon"]:
        style = Style.BRACKETS if opening["bracketed"] else Style.COLON
        if not (is_named or is_title(name) or (_is_odd_name(name) and not _is_date_or_sentence(name))):
            return None
    elif opening["dash"]:
        style = Style.COLON
        if not (is_named or (key in USUAL_HEADINGS and name[0].isupper())):
            return None
    elif found := _style_alone(line, name, is_named or (key in USUAL_HEADINGS and not name[0].islower())):
        style = found
    else:
        return None
    return Heading(style, name, key, line.text[opening.end() :])


@lru_cache(2048)
def _name_in(start: str) -> tuple[re.Match[str], str, str] | None:
    """Remembered, since each line is asked about several times and headings recur from note to note."""
    opening = _OPENING.match(start)
    name = (opening["bracketed"] or opening["name"]).strip("*_: ") if opening else ""
    return (opening, name, section_key(name)) if opening and 0 < len(name) <= LONGEST_NAME else None


def _style_alone(line: Line, name: str, is_known: bool) -> Style | None:
    if not is_known and (line.marker not in ("", *TITLE_MARKS) or not is_title(name)):
        return None
    if line.emphasis in ("bold", "underlined"):
        return Style.BOLD if line.emphasis == "bold" else Style.UNDERLINED
    return Style.CAPITALS if name.isupper() else Style.BARE if is_known else None


def cut_at_names(lines: list[Line], names: Keys) -> list[Line]:
    """Start a new line at each of the names that labels something after another sentence."""
    cut: list[Line] = []
    for line in lines:
        text = line.text
        if line.depth or (":" not in text and "】" not in text):
            cut.append(line)
            continue
        if line.gap is Gap.LINE and cut and text[0].islower() and _is_wrapped_name(cut[-1].text, text, names):
            line = cut.pop()
            line = line._replace(text=(text := f"{line.text} {text}"))
        done = 0
        for start in _label_starts(text, names):
            cut.append(line._replace(text=text[done:start].rstrip()))
            line, done = Line("", Gap.NONE, line.indent, column=line.column, watched=line.watched), start
        cut.append(line._replace(text=text[done:]) if done else line)
    return cut


def _is_wrapped_name(first: str, second: str, names: Keys) -> bool:
    return len(first) < LONGEST_NAME and section_key(first + second[:LONGEST_NAME].partition(":")[0]) in names


def _label_starts(text: str, names: Keys) -> Iterator[int]:
    done, lead = 0, _LEADING.match(text)
    for end in _LABEL_END.finditer(text):
        reach = max(done, end.start() - LONGEST_NAME, lead.end() + 1 if lead else 1)
        for start in [word.start() for word in _WORD_START.finditer(text, reach, end.start())][-5:]:
            name = text[start : end.start()]
            if (end[0] == "】") == name.startswith("【") and section_key(name) in names:
                if _starts_afresh(text[max(done, start - LONGEST_NAME) : start], name, at_start=not done):
                    yield start
                break
        done = end.end()


def _starts_afresh(before: str, name: str, at_start: bool) -> bool:
    """Whether a name in the middle of a line labels what follows, given the text since any earlier label."""
    if not before.strip() or name[0] == "【" or _ENDS_A_CLAUSE(before):
        return True
    words = before.split()
    is_longer_name = (
        at_start
        and len(words) <= 3
        and words[-1].isalpha()
        and words[-1][0].isupper()
        and (name.isupper() or not before.isupper())
    )
    return not (name[0].islower() or _QUALIFIES(before) or (is_longer_name and name.isascii()))
