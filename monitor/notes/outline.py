"""Split the text around the line into named sections, leaving out the ignored ones."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from monitor.notes.markup import BULLET, SPACE, Heading, Style, heading, is_rule, item, without_emphasis
from monitor.notes.normal import normalise, section_key
from monitor.notes.note import Section

_LINE_MARKUP = re.compile(rf"\n{SPACE}*+(?:(?:#{{1,6}}+(?!\d)|>(?!{SPACE}*+\d)|{BULLET}){SPACE}*+)*+")
_ITEM_NUMBER = re.compile(r"\n(\d{1,3})[.)](?=\s)")

# Levels 1 to 6 are Markdown's and HTML's own.
_HEADING_LEVEL = 7
_LABEL_LEVEL = 8
_SUBLABEL_LEVEL = 9


@dataclass(frozen=True, slots=True, eq=False)
class Prose:
    """Text that equals its re-wrapped self and its re-bulleted self.

    No single form does both: a "-" or a "2." at the start of a line is markup, unless wrapping put it there.
    """

    with_markers: str
    without_markers: str

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Prose) and (
            self.with_markers == other.with_markers or self.without_markers == other.without_markers
        )

    def __hash__(self) -> int:
        return 0


def prose(lines: Iterable[str]) -> Prose:
    text = "".join(f"\n{line}" for line in lines)
    return Prose(normalise(without_emphasis(text)), _without_markers(text))


def kept_lines(pieces: Iterable[str], ignored: frozenset[str]) -> list[str]:
    """The lines outside ignored sections. Each piece is read afresh, so the line's label ends an ignored section."""
    kept = []
    for piece in pieces:
        lines = piece.split("\n")[1:]
        kept += _outside_ignored(lines, ignored) if ignored else lines
    return kept


def sections(lines: list[str], known: frozenset[str]) -> tuple[Section, ...]:
    parts: list[tuple[str, int, list[str]]] = [("", _SUBLABEL_LEVEL, [])]
    under_label = False
    for line, found in _with_headings(lines, known):
        if found is None:
            parts[-1][2].append(line)
            under_label = under_label and bool(line.strip()) and parts[-1][1] == _SUBLABEL_LEVEL
            continue
        has_text = bool(found.text.strip())
        level = _level(found, line, under_label and has_text)
        under_label = under_label if level == _SUBLABEL_LEVEL else level == _LABEL_LEVEL and not has_text
        parts.append((found.name, level, [found.text]))
    found_sections = (
        Section(normalise(name), _without_markers("".join(f"\n{line}" for line in body)), level)
        for name, level, body in parts
    )
    return tuple(section for section in found_sections if section.name or section.text)


def _level(found: Heading, line: str, under_label: bool) -> int:
    """A label is subordinate when it is a list item, is indented, or runs on from a label that has no text."""
    if found.style is Style.HASHES:
        return found.hashes
    if found.style is Style.BRACKETS:
        return _HEADING_LEVEL
    place = item(line)
    if found.style is Style.COLON and (under_label or place.bullet or place.indent):
        return _SUBLABEL_LEVEL
    return _LABEL_LEVEL


def _with_headings(lines: list[str], known: frozenset[str]) -> Iterator[tuple[str, Heading | None]]:
    for line, next_line in pairwise([*lines, ""]):
        yield line, heading(line, next_line, known) if line else None


def _outside_ignored(lines: list[str], ignored: frozenset[str]) -> Iterator[str]:
    opener = None
    indent, started, after_blank = 0, False, False
    for line, found in _with_headings(lines, ignored):
        if found and section_key(found.name) in ignored:
            opener, indent, started, after_blank = found, item(line).indent, False, False
        elif not line.strip():
            after_blank = True
            yield line
        elif opener and (
            item(line).indent > indent and not after_blank or _goes_on(opener, found, started, after_blank)
        ):
            started, after_blank = True, False
        else:
            opener = None
            yield line


def _goes_on(opener: Heading, found: Heading | None, started: bool, after_blank: bool) -> bool:
    """Whether an ignored section takes in one more line. In doubt it does not: that could hide an edit."""
    if opener.text.strip() or (found and found.style is not Style.COLON):
        return False
    if opener.style is Style.COLON:
        return not found and not after_blank
    if opener.style in (Style.HASHES, Style.BRACKETS):
        return not (found and started and after_blank)
    return not found and not (started and after_blank)


def _without_markers(text: str) -> str:
    """List numbers go only while they count up, since "12. Oktober" is a date. One may have left with the line."""
    count = 0

    def unnumbered(match: re.Match[str]) -> str:
        nonlocal count
        if int(match[1]) > count + 2:
            return match[0]
        count = int(match[1])
        return "\n"

    text = "\n".join(line for line in text.split("\n") if not is_rule(line))
    return normalise(without_emphasis(_ITEM_NUMBER.sub(unnumbered, _LINE_MARKUP.sub("\n", text))))
