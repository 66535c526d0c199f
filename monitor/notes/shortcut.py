"""Answers that need only an excerpt of a text or HTML note. This is the hot path, so it stays flat and plain."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Literal

from rapidfuzz.distance import Postfix, Prefix

from monitor.notes.booking import Booking, may_book
from monitor.notes.document import Line
from monitor.notes.excerpt import Names, around_labels, block_end, block_start, blocks, label_row, may_be_this_visit
from monitor.notes.note import REST_CHANGED, SHORT, Change, Found, with_edit_elsewhere
from monitor.notes.outline import Outliner
from monitor.notes.rewording import is_reworded
from monitor.notes.sentence import bookings, chosen_sentences
from monitor.notes.skeleton import UNSURE, Skeletons, filled

_ALIGNED = 12  # characters; two excerpts that are followed by the same ones end at the same place
Answer = Change | Literal[False] | None
_prefix, _postfix = Prefix.similarity, Postfix.similarity


class Shortcut:
    """Each method gives UNSURE where only the full reading can tell."""

    def __init__(
        self,
        outliner: Outliner,
        labels: Iterable[str],
        ignore: Iterable[str],
        field_labels: Iterable[str],
        lines_of: Callable[[str, bool], list[Line]],
    ) -> None:
        self._outliner, self._lines_of = outliner, lines_of
        self.labels, self._ignored = Names(labels), Names(ignore, reaching_on=True) if outliner.ignored else None
        self.field_labels = Names(field_labels)
        self._skeletons = Skeletons(outliner, lines_of)
        self._compare_short = lru_cache(4096)(self._compare_excerpts)
        self._short_line = lru_cache(4096)(self._line)
        self._block_bookings = lru_cache(16)(self._read_bookings)  # The two versions of a pair share most blocks.
        self._is_label = lru_cache(256)(self._holds_label)
        self._usual_label = "\0"

    def find(self, text: str, is_html: bool) -> Found | Literal[False]:
        if self._outliner.whole_section:
            return UNSURE
        if places := self.labels.places(text):
            if may_be_this_visit(text, places[0]):
                return UNSURE
            start, end = around_labels(text, places, is_html)
            if found := (self._short_line if end - start < SHORT else self._line)(text[start:end], is_html):
                return found
        if not self._outliner.by_sentence or self._ignored_above(text, len(text)):
            return UNSURE
        line = " ".join(chosen_sentences(self._bookings(text, is_html)))
        return Found(line, "sentence" if line else None)

    def fields(self, text: str, is_html: bool) -> dict[str, str] | Literal[False]:
        read = self._skeletons.read(text, is_html)
        if not read or (self._outliner.by_sentence and not read[0].labelled):
            return UNSURE
        return {name: filled(template, read[1]) for name, template in read[0].fields.items()}

    def compare(self, old: str, new: str, is_html: bool, anything: bool, may_divide: bool = True) -> Answer:
        """Reads only the blocks that differ, and all the labelled lines if one of those is among them."""
        outliner, first, growth = self._outliner, _prefix(old, new), len(new) - len(old)
        start = block_start(old, first, is_html)
        end = block_end(old, max(len(old) - _postfix(old, new), first, first - growth), is_html)
        was, now = old[start:end], new[start : end + growth]
        near_label = outliner.whole_section or self.labels.may_be_in(f"{was}\n{now}")
        if outliner.by_sentence and old.rfind(self._usual_label) < 0 and not self._has_label(old, is_html):
            if near_label:
                return UNSURE
            if self._bookings(was, is_html) != self._bookings(now, is_html):
                return self._compare_bookings(old[:start], was, now, old[end:], is_html, anything)
        if not (near_label or (outliner.field_of and self._may_be_in_a_field(old[:end], now))):
            if not anything:
                return None
            if not self._ignored_above(old, start) and is_reworded(was, now, outliner.ignored):
                return REST_CHANGED
        if outliner.whole_section:
            start, end, was, now = 0, len(old), old, new
        elif near_label:
            if not (places := self.labels.places(old)) or may_be_this_visit(old, places[0]):
                return UNSURE
            labels_start, labels_end = labelled = around_labels(old, places, is_html)
            if may_divide and (start < labels_start or labels_end < len(old)):
                change = self._compare_divided(old, new, labelled, len(places), is_html, anything)
                if change is not UNSURE:
                    return change
            start, end = min(start, labels_start), max(block_end(old, end, is_html), labels_end)
            was, now = old[start:end], new[start : end + growth]
        if self._ignored and (ignored := self._ignored_above(old, start)):
            start = block_start(old, ignored[0], is_html)
            was, now = old[start:end], new[start : end + growth]
        # An edit to the layout can move where an ignored section or a value ends.
        is_whole = end == len(old) or not (self._ignored or near_label)
        compare = self._compare_short if near_label and len(was) < SHORT > len(now) else self._compare_excerpts
        change = compare(was, now, is_html, anything, start > 0, is_whole)
        if change is not UNSURE:
            return change
        if outliner.field_of:
            return start > 0 and self._skeletons.compare(old[:end], new[: end + growth], is_html, anything, False)
        return self._in_full(old[start:], new[start:], is_html, anything)

    def _compare_bookings(self, above: str, was: str, now: str, below: str, is_html: bool, anything: bool) -> Answer:
        """For a note without a label, in which the blocks that differ book different visits."""
        if self._ignored_above(above + was, len(above + was)) or self.labels.may_be_in(above + was + below):
            return UNSURE
        if self._bookings(above, is_html) or self._bookings(below, is_html):
            return UNSURE
        if self._outliner.field_of and self._may_be_in_a_field(above + was, now):
            was, now = above + was, above + now
        return self._in_full(was, now, is_html, anything, by_label=False)

    def _compare_divided(
        self, old: str, new: str, labelled: tuple[int, int], labels: int, is_html: bool, anything: bool
    ) -> Answer:
        """Takes the save as two: one to the `labelled` blocks of the old text, and one to the text around them."""
        if len(places := self.labels.places(new)) != labels or may_be_this_visit(new, places[0]):
            return UNSURE
        (start, end), (new_start, new_end) = labelled, around_labels(new, places, is_html)
        was, now = old[start:end], new[new_start:new_end]
        if 2 * len(was) > len(old) or old[end : end + _ALIGNED] != new[new_end : new_end + _ALIGNED]:
            return UNSURE
        if self._ignored and (self._ignored_above(old, start) or self._ignored_above(new, new_start)):
            return UNSURE
        compare = self._compare_short if len(was) < SHORT > len(now) else self._compare_excerpts
        inside = None if was == now else compare(was, now, is_html, True, start > 0, True)
        if inside is UNSURE:
            return UNSURE
        if not (inside or anything or self._outliner.field_of):
            return None
        if (halfway := old[:start] + now + old[end:]) != new:
            if inside and not (inside.line and inside.line.alone):
                return UNSURE  # The text may only have moved from one to the other.
            if (outside := self.compare(halfway, new, is_html, True, False)) is UNSURE or (outside and outside.line):
                return UNSURE
            if outside and outside.anything:
                return with_edit_elsewhere(inside, outside.fields, self._outliner.field_names, anything)
            if outside:
                return UNSURE
        if not inside or anything:
            return inside
        return Change(inside.line, inside.fields) if inside.line or inside.fields else None

    def _compare_excerpts(
        self, was: str, now: str, is_html: bool, anything: bool, is_cut: bool, is_whole: bool
    ) -> Answer:
        """`is_cut` if text above was left out, and `is_whole` if nothing below can matter."""
        change = self._skeletons.compare(was, now, is_html, anything, is_cut)
        if change is UNSURE and is_whole and not self._outliner.field_of:
            return self._in_full(was, now, is_html, anything)
        return change

    def _in_full(self, was: str, now: str, is_html: bool, anything: bool, by_label: bool = True) -> Change | None:
        return self._outliner.compare(self._lines_of(was, is_html), self._lines_of(now, is_html), anything, by_label)

    def _line(self, excerpt: str, is_html: bool) -> Found | None:
        """None if no label is in it."""
        if read := self._skeletons.read(excerpt, is_html):
            line, is_labelled = filled(read[0].line, read[1]), read[0].labelled
        else:
            outline = self._outliner.by_label(self._lines_of(excerpt, is_html))
            line, is_labelled = outline.line, bool(outline.by)
        return Found(line, "label" if line else None) if is_labelled else None

    def _may_be_in_a_field(self, down_to_the_edit: str, edited: str) -> bool:
        return self.field_labels.may_be_in(edited) or self.field_labels.may_be_in(down_to_the_edit)

    def _ignored_above(self, text: str, start: int) -> list[int]:
        return self._ignored.places(text[:start]) if self._ignored else []

    def _has_label(self, text: str, is_html: bool) -> bool:
        for at in reversed(self.labels.places(text)):
            if self._is_label(row := label_row(text, at, is_html), is_html) and not may_be_this_visit(text, at):
                if row.startswith(("\n", "<")) and row.endswith((":", "：", "】", ">")) and not row.startswith("<h1"):
                    self._usual_label = row
                return True
        return False

    def _bookings(self, text: str, is_html: bool) -> list[tuple[Booking, str]]:
        return [
            each for block in blocks(text, is_html) if may_book(block) for each in self._block_bookings(block, is_html)
        ]

    def _read_bookings(self, block: str, is_html: bool) -> list[tuple[Booking, str]]:
        return bookings(self._outliner.by_label(self._lines_of(block, is_html)).lines)

    def _holds_label(self, row: str, is_html: bool) -> bool:
        return bool(self._outliner.by_label(self._lines_of(row, is_html)).by)
