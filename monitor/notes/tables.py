"""What a cell's place in a table means: the label that heads its column, and a move to another column."""

from itertools import groupby

from monitor.notes.document import NOT_A_HEADING, Gap, Line, is_title
from monitor.notes.headings import USUAL_LABELS, Keys
from monitor.notes.normal import section_key


def labelled_by_column(lines: list[Line], names: Keys) -> list[Line]:
    """Where one of the names heads a column, it is repeated before each cell below, as if it headed that cell's row."""
    if not any(line.column for line in lines):
        return lines
    labelled: list[Line] = []
    for in_table, group in groupby(lines, lambda line: line.column > 0):
        part = list(group)
        heads = _column_heads(part, names) if in_table else {}
        column = 0
        for line in part:
            head = heads.get(line.column)
            if line.column != column or line.gap is Gap.RULE:
                if head and head is not line and not line.watched:
                    labelled.append(head._replace(gap=Gap.RULE))
                    line = line._replace(gap=Gap.PARAGRAPH)
                elif column in heads:
                    line = line._replace(gap=Gap.RULE)
            labelled.append(line)
            column = line.column
    return labelled


def _column_heads(table: list[Line], names: Keys) -> dict[int, Line]:
    """Empty unless the first row is all titles. In a table of two columns, labels more often head the rows."""
    width = next((at for at, line in enumerate(table) if at and line.gap is Gap.RULE), 0)
    row = table[:width]
    if not row or not all(map(_is_title, row)):
        return {}
    below, keys = table[width], [section_key(line.text) for line in row]
    if below.column == 1 and section_key(below.text) in names | USUAL_LABELS:
        return {}
    has_two_columns = max(line.column for line in table) == 2
    if has_two_columns and names.union(USUAL_LABELS).isdisjoint(keys[1:]) and below.column == 1 and _is_title(below):
        return {}
    return {line.column: line for line, key in zip(row, keys, strict=True) if key in names and not line.watched}


def _is_title(cell: Line) -> bool:
    if cell.emphasis == NOT_A_HEADING:
        return False
    return not cell.text[:1].islower() and not any(map(str.isdigit, cell.text)) and bool(is_title(cell.text))


def with_moves_shown(before: list[Line], after: list[Line]) -> list[Line]:
    """Empty cells have no text, so a tick moved from "Left" to "Right" is given a mark to tell it by."""
    old, new = ([at for at, line in enumerate(lines) if line.column] for lines in (before, after))
    if not old or len(old) != len(new):
        return after
    shown = after.copy()
    for was, at in zip((before[at] for at in old), new, strict=True):
        if was.text == after[at].text and was.column != after[at].column:
            shown[at] = after[at]._replace(text=f"| {was.text}")
    return shown
