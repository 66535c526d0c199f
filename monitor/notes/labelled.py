"""The labelled line: where its value ends, and what `ignore` leaves out around it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from monitor.notes.document import Gap, Line, joined
from monitor.notes.headings import USUAL_HEADINGS, Heading, Keys, Style, heading
from monitor.notes.normal import section_key
from monitor.notes.stamps import TIME_STAMP

_is_about_when = re.compile(
    r"date|time|dateandtime|when|(?:mon|tues|wednes|thurs|fri|satur|sun)day|日時|日付|.曜日?"
).fullmatch
_is_time_stamp = re.compile(TIME_STAMP).fullmatch
_WORD_END = re.compile(r"\b(?!-\w)(?<!\w-)|(?<=[^\x00-\x7f])")
_MARKED = (Style.HASHES, Style.BRACKETS)


class Item(NamedTuple):
    """How a line stands in a list: its indent, and its bullet ("1" for a number, "a" for a letter, "" for none)."""

    indent: int
    bullet: str

    def follows(self, other: "Item") -> bool:
        """Whether this is a further item of the other's list, or of a list around it."""
        return bool(self.bullet and other.bullet) and (self.indent < other.indent or self == other)


def item(line: Line) -> Item:
    bullet = line.marker.partition(" ")[0].strip("().、")
    return Item(line.indent, "1" if bullet[:1].isdigit() else "a" if bullet.isalpha() else bullet)


def items(lines: list[Line]) -> Iterator[Item]:
    """For each line, the item that it starts or goes on with."""
    current = Item(0, "")
    for line in lines:
        if line.marker or line.gap > Gap.LINE or not current.bullet or line.level or line.text.startswith("【"):
            current = item(line)
        yield current


def value_end(lines: list[Line], at: int, label: Heading, place: Item, names: Keys) -> int:
    """The index of the first line after the value of the label at `at`."""
    started, first_item = bool(label.text), place if place.bullet else None
    last_item = None
    for end in range(at + 1, len(lines)):
        line = lines[end]
        if label.style is Style.KEY:
            if 0 < line.depth <= lines[at].depth:
                return end
            continue
        this = item(line)
        if line.gap is Gap.RULE or (this.follows(place) and (started or lines[at].marker)):
            return end
        # Editors add and drop the blank lines between a list's items as they please.
        goes_on = this.bullet and first_item and (this in (first_item, last_item) or this.indent > first_item.indent)
        if started and line.gap is Gap.PARAGRAPH and not goes_on:
            return end
        if (found := heading(line, names)) and (
            found.key in names or _ends_value(lines, end, found, label, place, started)
        ):
            return end
        started = True
        if this.bullet:
            first_item, last_item = first_item or this, this
    return len(lines)


def _ends_value(lines: list[Line], at: int, found: Heading, label: Heading, place: Item, started: bool) -> bool:
    line = lines[at]
    if found.key in USUAL_HEADINGS:
        return True
    if found.style is Style.COLON:
        if found.text and _is_about_when(found.key) and (line.gap is Gap.NONE or not label.text):
            return False
        # "Clinic: knee" is the value under a heading or as a sub-item. Beside the label it is the next field.
        return started or not (found.text and (line.indent > place.indent or line.marker or label.style in _MARKED))
    # "**As needed**" and "PRN" may be values. They are headings where the label shows that headings look like that.
    if found.style in (Style.BOLD, Style.UNDERLINED):
        return started or found.style is label.style
    if found.style is Style.CAPITALS:
        heads_text = at + 1 < len(lines) and lines[at + 1].gap <= max(Gap.LINE, line.gap if not started else Gap.LINE)
        return label.style is Style.CAPITALS and len(found.name) > len("PRN") and heads_text
    return True


def value_text(label: Heading, below: list[Line], labels: Keys) -> str:
    """A dash parts the items of a list. A label repeated inside the value is no part of it."""
    lines = [Line(label.text)] if label.text else []
    started = bool(lines)
    for line in below:
        if again := heading(line, labels, only_names=True):
            line = line._replace(text=again.text)
        elif started and line.marker and not line.text.startswith(line.marker):
            line = line._replace(text=f"- {line.text}")
        lines.append(line)
        started = not line.depth and (started or bool(line.text))
    return joined(lines)


def without_ignored(lines: list[Line], ignored: Keys, labels: Keys) -> list[Line]:
    """Takes as little as the layout allows, since taking too much would turn a wider edit into a correction."""
    kept: list[Line] = []
    opener: tuple[Heading, Line] | None = None
    started = False
    for line in lines:
        found = heading(line, ignored | labels)
        is_label = line.depth or (found and found.key in labels)
        if not is_label and (opens := found if found and found.key in ignored else _opening(line, ignored)):
            opener, started = (opens, line), False
            continue
        if opener and not is_label and _goes_on(*opener, line, found, started):
            started = True
            continue
        kept.append(line._replace(gap=Gap.RULE) if opener else line)
        opener = None
    return kept


def _opening(line: Line, ignored: Keys) -> Heading | None:
    """An ignored name that the line merely opens with, as "Reviewed by" does "Reviewed by Dr Lee at 10:42"."""
    opening = line.text[:120]
    if section_key(opening).startswith(tuple(ignored)):
        for end in _WORD_END.finditer(opening):
            if (key := section_key(opening[: end.start()])) in ignored:
                return Heading(Style.COLON, key, key, line.text[end.start() :])
    return None


def _goes_on(opener: Heading, place: Line, line: Line, found: Heading | None, started: bool) -> bool:
    after_blank = line.gap > Gap.LINE
    if line.gap is Gap.RULE or item(line).follows(item(place)) or (found and found.style is not Style.COLON):
        return False
    if line.indent > place.indent and (not after_blank or line.marker):
        return True
    if opener.text:
        return False
    if opener.style in _MARKED:
        return not (found and started and after_blank)
    if found or (started and after_blank):
        return False
    # After "Last saved:" and a blank line comes the note itself, unless it is the time, as in a table's next cell.
    return not after_blank or opener.style is not Style.COLON or bool(_is_time_stamp(line.text))
