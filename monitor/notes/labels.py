"""Find the labelled lines of a text note, and where each one's value ends."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from monitor.notes import markup
from monitor.notes.markup import BULLET, CLOSING, LINK, NUMBER, SPACE, Heading, Item, Style
from monitor.notes.normal import NAME_GAP, normalise, section_key

_LINE = re.compile(r"\n(.*)(?=\n(.*)|)")
_FIRST_BULLET = re.compile(rf"(?:{SPACE}*+\n\s*+{BULLET}|\s*+{BULLET}(?=\s))\s*+(?=\S)")
_LATER_BULLET = re.compile(rf"\n{SPACE}*+(?![-–—]){BULLET}")
_QUOTE = re.compile(r"(?>(?:\s*+>)*)")
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_ABOUT_WHEN = re.compile(r"date|time|dateandtime|when|(?:mon|tues|wednes|thurs|fri|satur|sun)day|日時|日付|.曜日?")

_SIGNS = r"[^\w\n]*+"
_BEFORE_NAME = rf"{_SIGNS}(?:(?:{NUMBER}|\d(?>(?:\.\d)+)|_++|[ー〇]|o(?={SPACE})|[xX]\]){_SIGNS}){{0,3}}"
_MARKS = rf"(?>(?:[*_`~\u200b\ufeff]|{SPACE})*)"
_DASH = rf"(?<={SPACE})[-‐-―−]++(?!\S)"
_COLON = r":(?:-(?!\S)|[\]】])?"
_BRACKET = rf"[{CLOSING}](?!{LINK})(?:{_MARKS}(?::|{_DASH}))?"
_ALONE = rf"[#■□◆◇●=]*+{SPACE}*+$"

Label = re.Match[str]


class Split(NamedTuple):
    """A note's line, its labels, and the pieces of text before, between and after the labelled lines."""

    line: str
    labels: list[Label]
    pieces: list[str]


def label_pattern(keys: frozenset[str]) -> re.Pattern[str]:
    """Matches a whole line of prepared text that starts with one of the names, given as section keys."""
    names = "|".join(f"{NAME_GAP}*+".join(map(re.escape, key)) for key in sorted(keys)) or "(?!)"
    # For speed, a line is turned away at once if its first word can be neither a name nor a bullet.
    initials = re.escape("".join(key[0] for key in keys))
    hopeful = rf"(?!\n|(?i:[^\W\d_①-⑳ー〇ivx{initials}])\w)"
    label = rf"(?P<lead>{_BEFORE_NAME})(?P<name>(?i:{names})){_MARKS}(?:{_COLON}|{_DASH}|{_BRACKET}|{_ALONE})"
    return re.compile(rf"\n{hopeful}(?P<label>{label})(?P<text>.*)", re.MULTILINE)


class LineFinder:
    """Works on prepared text. Only the lines next to a label are looked at one by one."""

    def __init__(self, labels: frozenset[str], ignored: frozenset[str]) -> None:
        self.search = label_pattern(labels).search
        self._is_named = label_pattern(labels | ignored).match

    def split(self, text: str, label: Label | None) -> Split:
        """`label` is the first in the text, from `search`."""
        values, labels, pieces, position = [], [], [], 0
        while label:
            labels.append(label)
            pieces.append(text[position : label.start()])
            raw, position = self._raw_value(text, label)
            if value := _plain(raw, label):
                values.append(value)
            label = self.search(text, position)
        pieces.append(text[position:])
        return Split(" ".join(values), labels, pieces)

    def surely_same(self, old_label: Label, new_label: Label) -> bool:
        """A shortcut, given each text's first label: whether all that could bear on the line is identical."""
        old, new = old_label.string, new_label.string
        old_start, new_start = old_label.start(), new_label.start()
        if old[old_start:] == new[new_start:]:
            return True
        if old_label[0] != new_label[0] or not (word := _LETTER_OR_DIGIT.search(old, old_label.end("label"))):
            return False
        blank = old.find("\n\n", word.start())
        return (
            blank >= 0
            and new.startswith(old[old_start : blank + 2], new_start)
            and not self.search(old, old_label.end())
            and not self.search(new, new_label.end())
        )

    def _raw_value(self, text: str, label: Label) -> tuple[str, int]:
        """The value as written, and where it ends."""
        lines, end = [label["text"]], label.end()
        started = bool(lines[0].strip().strip("*_"))
        if end == len(text) or (started and text.startswith("\n\n", end)):
            return lines[0], end
        own_item, own_heading = markup.item(_unquoted(label[0][1:])), label_heading(label)
        for match, line in _lines_after(label):
            if not line.strip():
                if started:
                    break
            elif not started and match.start() == label.end() and markup.is_underline(line):
                end = match.end()
            elif self._is_named(text, match.start()) or _ends_value(
                line, match[2] or "", own_item, own_heading, started
            ):
                break
            else:
                lines.append(line)
                started, end = True, match.end()
        return "\n".join(lines), end


def label_heading(label: Label) -> Heading:
    """A label as a heading. A name from the config is one in forms, as before a dash, where other words are not."""
    below = _LINE.match(label.string, label.end())
    found = markup.heading(_unquoted(label[0][1:]), below[1] if below else "")
    if found and section_key(found.name) == section_key(label["name"]):
        return found
    has_separator = label["text"] or label["label"].rstrip().endswith((":", "-"))
    return Heading(Style.COLON if has_separator else Style.BARE, label["name"], label["text"])


def _lines_after(label: Label) -> Iterator[tuple[re.Match[str], str]]:
    """A leading ">" is markup only where the label is quoted too. Elsewhere it may mean "more than"."""
    quoted = ">" in label["lead"]
    for match in _LINE.finditer(label.string, label.end()):
        yield match, _unquoted(match[1]) if quoted else match[1]


def _unquoted(line: str) -> str:
    quote = _QUOTE.match(line)
    return line[quote.end() :] if quote else line


def _ends_value(line: str, next_line: str, own_item: Item, own: Heading, started: bool) -> bool:
    this = markup.item(line)
    if markup.is_rule(line) or this.follows(own_item):
        return True
    found = markup.heading(line, next_line)
    if found is None:
        return False
    if found.style is Style.COLON and not started:
        # "Clinic: knee" is the value under a heading or as a sub-item. Beside the label it is the next field.
        key = section_key(found.name)
        beneath = this.indent > own_item.indent or this.bullet or own.style in (Style.HASHES, Style.BRACKETS)
        return key in markup.USUAL_HEADINGS or not (found.text.strip() and (beneath or _ABOUT_WHEN.fullmatch(key)))
    # "**As needed**" and "PRN" may be values. They are headings where the label shows that headings look like that.
    if found.style in (Style.BOLD, Style.UNDERLINED):
        return started or found.style is own.style
    if found.style is Style.CAPITALS:
        return own.style is Style.CAPITALS and len(found.name) > len("PRN") and bool(next_line.strip())
    return True


def _plain(raw: str, label: Label) -> str:
    """The value without its markup, which includes the end of any emphasis that began before the label."""
    if lead := label["lead"]:
        closing = lead[len(lead.rstrip("*_`")) :][::-1]
        if closing not in label["label"][len(lead) :]:
            raw = raw.replace(closing, "", 1)
    raw = markup.without_emphasis(raw)
    if bullet := _FIRST_BULLET.match(raw):
        raw = raw[bullet.end() :]
    return normalise(_LATER_BULLET.sub(" - ", raw) if "\n" in raw else raw)
