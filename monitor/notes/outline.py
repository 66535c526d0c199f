"""Split the text around the line into named sections, leaving out the ignored ones."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from monitor.notes.labels import Split, label_heading, label_pattern
from monitor.notes.markup import (
    Heading,
    Item,
    Style,
    heading,
    is_underline,
    item,
    without_emphasis,
    without_line_markup,
)
from monitor.notes.normal import normalise
from monitor.notes.note import Section

_ITEM_NUMBER = re.compile(r"\n[^\S\n]*+(\d{1,3})[.)](?=\s)")
_TIMESTAMP = re.compile(r".{0,30}\d:\d\d.{0,20}")

# Levels 1 to 6 are Markdown's and HTML's own.
_BRACKET_LEVEL = 7
_LABEL_LEVEL = 8
_SUBLABEL_LEVEL = 9


@dataclass(frozen=True, slots=True, eq=False)
class Prose:
    """Text that equals both its re-wrapped self and its re-bulleted self.

    No single form does that: a "-" or a "2." at the start of a line is markup, unless wrapping put it there.
    """

    with_markers: str
    without_markers: str

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Prose) and (
            self.with_markers == other.with_markers or self.without_markers == other.without_markers
        )


class Outliner:
    """Reads the pieces around the labelled lines. Each is read afresh, so a label ends an ignored section."""

    def __init__(self, ignored: frozenset[str], headings: frozenset[str]) -> None:
        self._ignored = label_pattern(ignored) if ignored else None
        self._headings = label_pattern(headings)

    def rest(self, split: Split) -> Prose:
        text = "".join(map(self._kept, split.pieces))
        return Prose(normalise(without_emphasis(text)), _without_markers(text))

    def sections(self, split: Split) -> tuple[Section, ...]:
        parts: list[tuple[str, int, list[str]]] = [("", 0, [])]
        for label, piece in zip([None, *split.labels], split.pieces, strict=True):
            # What follows a labelled line in a list goes on with the section. What follows a heading does not.
            if label and (own := label_heading(label)).style in (Style.HASHES, Style.BRACKETS):
                parts.append(("", own.hashes or _BRACKET_LEVEL, []))
            self._add_sections(self._kept(piece), parts)
        return tuple(
            Section(normalise(name), _without_markers("\n".join(lines)), level)
            for name, level, lines in parts
            if name or any(line.strip() for line in lines)
        )

    def _add_sections(self, text: str, parts: list[tuple[str, int, list[str]]]) -> None:
        under_label = False
        for line, found, _ in _lines(text, self._headings):
            if found is None:
                parts[-1][2].append(line)
                under_label = under_label and bool(line.strip()) and parts[-1][1] == _SUBLABEL_LEVEL
                continue
            has_text = bool(found.text.strip())
            level = _level(found, item(line), under_label and has_text)
            under_label = under_label if level == _SUBLABEL_LEVEL else level == _LABEL_LEVEL and not has_text
            parts.append((found.name, level, [found.text]))

    def _kept(self, piece: str) -> str:
        if self._ignored is None or not self._ignored.search(piece):
            return piece
        kept = [""]
        skipping = None
        for line, found, is_ignored in _lines(piece, self._ignored):
            if found and is_ignored:
                skipping = _IgnoredSection(found, item(line))
            elif not (skipping and skipping.takes(line, found)):
                skipping = None
                kept.append(line)
        return "\n".join(kept)


@dataclass(slots=True)
class _IgnoredSection:
    opener: Heading
    place: Item
    started: bool = False
    after_blank: bool = False

    def takes(self, line: str, found: Heading | None) -> bool:
        """Whether the section goes on into this line. In doubt it does not, since that could hide an edit."""
        if not line.strip():
            self.after_blank = True
        elif not is_underline(line):
            if not self._goes_on(line, found):
                return False
            self.started, self.after_blank = True, False
        return True

    def _goes_on(self, line: str, found: Heading | None) -> bool:
        this = item(line)
        if this.follows(self.place) or (found and found.style is not Style.COLON):
            return False
        if this.indent > self.place.indent and not self.after_blank:
            return True
        if self.opener.text.strip():
            return False
        if self.opener.style in (Style.HASHES, Style.BRACKETS):
            return not (found and self.started and self.after_blank)
        if found or (self.started and self.after_blank):
            return False
        # After "Last saved:" and a blank line comes the note itself, unless it is the time, as in a table's next cell.
        return not self.after_blank or self.opener.style is not Style.COLON or bool(_TIMESTAMP.fullmatch(line))


def _lines(text: str, names: re.Pattern[str]) -> Iterator[tuple[str, Heading | None, bool]]:
    """Each line, the heading that it starts with, and whether that is one of the names."""
    for line, next_line in pairwise([*text.split("\n")[1:], ""]):
        if named := names.match(f"\n{line}"):
            yield line, label_heading(named), True
        else:
            yield line, heading(line, next_line) if line else None, False


def _level(found: Heading, place: Item, under_label: bool) -> int:
    """A label is subordinate when it is a list item, is indented, or runs on from a label that has no text."""
    if found.style in (Style.HASHES, Style.BRACKETS):
        return found.hashes or _BRACKET_LEVEL
    if found.style is Style.COLON and (under_label or place.bullet or place.indent):
        return _SUBLABEL_LEVEL
    return _LABEL_LEVEL


def _without_markers(text: str) -> str:
    """List numbers go only while they count up, since "12. Oktober" is a date. One may have left with the line."""
    count = 0

    def unnumbered(match: re.Match[str]) -> str:
        nonlocal count
        if int(match[1]) > count + 2:
            return match[0]
        count = int(match[1])
        return "\n"

    text = without_emphasis(_ITEM_NUMBER.sub(unnumbered, without_line_markup(text)))
    return normalise(f"{text}\n".replace(":\n", "\n"))
