"""Where "Follow-up" is the kind of this visit, and no label for the next one."""

import re

from monitor.notes.booking import booking
from monitor.notes.document import NOT_A_HEADING, Line
from monitor.notes.headings import LONGEST_NAME, Keys, heading
from monitor.notes.normal import section_key
from monitor.notes.stamps import without_stamps

_TOP = 8  # lines, enough to see past a signature
_asks_the_kind = re.compile(
    r".*(?:type|kind|reason|complaint|purpose|title)(?:(?:of|for)(?:the|this)?\w+)?|visit|encounter|cc|.*(?:主訴|種別|区分|目的)"
).fullmatch


def with_answers_marked(lines: list[Line], names: Keys) -> list[Line]:
    """A name in plain letters answers "Visit type" above it, or is the whole value of a JSON key."""
    marked = lines.copy()
    for at in range(1, len(lines)):
        line, above = lines[at], lines[at - 1]
        if line.level or line.emphasis or line.marker or not _is_bare_name(line, names):
            continue
        below = lines[at + 1] if at + 1 < len(lines) else None
        is_whole_value = above.depth and (not below or below.depth) and section_key(above.text) not in names
        may_head_a_column = line.column > 2 or (line.column and below and below.column > line.column)
        is_answer = len(above.text) <= LONGEST_NAME and _asks_the_kind(section_key(above.text))
        if is_whole_value or (is_answer and not may_head_a_column):
            marked[at] = line._replace(emphasis=NOT_A_HEADING)
    return marked


def with_title_marked(lines: list[Line], names: Keys) -> list[Line]:
    """A name at the top with no time under it is the note's title, if a label follows or it outranks every heading."""
    top = without_stamps(lines[:_TOP])
    if len(top) < 2 or not _is_bare_name(top[0], names) or top[0].column or booking(f"Next appointment {top[1].text}"):
        return lines
    at = next((at for at, line in enumerate(lines) if line.text == top[0].text), 0)
    title, below = lines[at], lines[at + 1 :]
    levels = {line.level for line in below} - {0}
    if (title.level == 1 and levels and 1 not in levels) or any(
        heading(line, names, only_names=True) for line in below
    ):
        return [*lines[:at], title._replace(emphasis=NOT_A_HEADING), *below]
    return lines


def _is_bare_name(line: Line, names: Keys) -> bool:
    text = line.text
    return len(text) <= LONGEST_NAME and text[-1:].isalnum() and not line.depth and section_key(text) in names
