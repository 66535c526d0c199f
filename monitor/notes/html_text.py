"""HTML as the text that a reader sees, with headings and list items marked as Markdown marks them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import groupby
from operator import itemgetter

from lxml import etree

from monitor.notes.note import UnreadableNoteError, check_depth

_HEADINGS = {f"h{level}": "#" * level + " " for level in range(1, 7)}
_CELLS = frozenset({"td", "th", "dt"})
_BLOCKS = frozenset(
    {*_HEADINGS, *_CELLS, "address", "article", "aside", "blockquote", "caption", "center", "dd", "details", "div"}
    | {"dl", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "legend", "li", "main", "nav"}
    | {"ol", "p", "pre", "section", "summary", "table", "tr", "ul"}
)
_UNSEEN = frozenset({"script", "style", "template", "title"})
_IMPLIED = frozenset({"html", "body"})

_STRUCK, _RAISED, _LOWERED = ("~~", "~~"), ("^(", ")"), ("_(", ")")
_MARK_OF_TAG = {"s": _STRUCK, "strike": _STRUCK, "del": _STRUCK, "sup": _RAISED, "sub": _LOWERED}
_MARK_OF_STYLE = {"line-through": _STRUCK, "vertical-align:super": _RAISED, "vertical-align:sub": _LOWERED}
_SOURCE_BREAK = re.compile("[\n\r\x85\u2028\u2029]")

_Marks = frozenset[tuple[str, str]]


@dataclass(frozen=True, slots=True)
class _Context:
    """What the open elements make of the text inside them."""

    marks: _Marks = frozenset()
    list_depth: int = 0
    keeps_breaks: bool = False
    unseen: bool = False


def html_text(html: str) -> str:
    # Parser events, not a tree: libxml2's tree builder silently drops what is deep or follows </html>.
    page = _Page()
    parser = etree.HTMLParser(target=page, encoding="utf-8", huge_tree=True)
    data = html.encode(errors="replace")
    try:
        return etree.fromstring(data, parser) if html.strip() else ""
    except etree.LxmlError:
        pass
    raise UnreadableNoteError("malformed HTML")


class _Page:
    """An lxml parser target that writes lines."""

    def __init__(self) -> None:
        self._open = [_Context()]
        self._lines: list[str] = []
        self._runs: list[tuple[_Marks, str]] = []
        self._marker = ""

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag in _IMPLIED:
            return
        check_depth(len(self._open))
        context = _inside(self._open[-1], tag, attributes["style"] if "style" in attributes else "")
        self._open.append(context)
        if tag == "br":
            self._end_line()
        elif tag in _BLOCKS:
            self._end_block()
            if tag == "li":
                self._marker = "  " * (context.list_depth - 1) + "- "
            elif tag in _HEADINGS:
                self._marker = _HEADINGS[tag]

    def end(self, tag: str) -> None:
        if tag in _IMPLIED:
            return
        self._open.pop()
        if tag in _BLOCKS:
            self._end_block()
            if tag == "li" or tag in _HEADINGS:
                self._marker = ""

    def data(self, text: str) -> None:
        context = self._open[-1]
        if context.unseen:
            return
        first, *others = text.split("\n") if context.keeps_breaks else [_SOURCE_BREAK.sub(" ", text)]
        self._runs.append((context.marks, first))
        for line in others:
            self._end_line()
            self._runs.append((context.marks, line))

    def close(self) -> str:
        self._end_line()
        return "\n".join(self._lines)

    def _end_line(self) -> None:
        line = "".join(
            _marked(marks, "".join(text for _, text in runs)) for marks, runs in groupby(self._runs, itemgetter(0))
        )
        self._runs.clear()
        if line.strip():
            line = self._marker + (line if self._open[-1].keeps_breaks else line.lstrip(" \t"))
            self._marker = ""
        self._lines.append(line)

    def _end_block(self) -> None:
        if self._runs:
            self._end_line()
        self._lines.append("")


def _inside(outer: _Context, tag: str, style: str) -> _Context:
    if tag in _UNSEEN:
        return replace(outer, unseen=True)
    if tag in ("ul", "ol"):
        outer = replace(outer, list_depth=outer.list_depth + 1)
    if not (style or tag in _MARK_OF_TAG or tag == "pre"):
        return outer
    style = "".join(style.lower().split())
    marks = {mark for words, mark in _MARK_OF_STYLE.items() if words in style}
    if tag in _MARK_OF_TAG:
        marks.add(_MARK_OF_TAG[tag])
    keeps_breaks = outer.keeps_breaks or tag == "pre" or "white-space:pre" in style
    return replace(outer, marks=outer.marks | marks, keeps_breaks=keeps_breaks)


def _marked(marks: _Marks, text: str) -> str:
    """Marks go around the words, so that it does not matter on which side of a tag a space falls."""
    if not marks or not (words := text.strip()):
        return text
    marked = words
    for opening, closing in sorted(marks):
        marked = opening + marked + closing
    return text.replace(words, marked, 1)
