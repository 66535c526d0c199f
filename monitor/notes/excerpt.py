"""The blocks of a note that bear on a question, found with string searches alone, so that only they need be parsed.

A block starts at a marked heading, or at a paragraph that is not in a list and follows text which cannot be a heading
or a bare label. So no labelled value runs on into another block.
"""

import re
from collections.abc import Iterable, Iterator
from html import unescape

from monitor.notes.normal import INVISIBLE, fold

_GAP = r"(?:[^\w<&]|_|<[^<>]{0,200}+>|&#?\w{1,8};){0,20}?"
# In prose a name is followed by more words: "follow-up of", "next appointment."
_NOT_PROSE = r"(?! ?[a-z\d.,]|[ぁ-ん])"
_HAS_NO_TEXT = r"(?![*_]*+[:：】][*_ ]*+[^\W_])"

# Text is not a name if it ends as a sentence or a value does, or ends in several words in lower case.
_ENDS = (r"[.。!?\d]", r"[.。!?] ", r"[a-z ,、ぁ-ヿ一-鿿]{26}")
_PARAGRAPH = r"(?=\*\*[^\W\d]|#|【|(?![a-zA-Z][.)、 ]|[ivxIVX]++[.)]|[ー〇①-⑳])[^\W\d_])"
_HTML_PARAGRAPH = r"(?=<h\d|<(?:p|div)\b[^<>]*+>(?>(?:<(?:b|strong|span)\b[^<>]*+>)*)[^\W\d_]{2})"
_CLOSED = "|".join(rf"(?<={end}{tags}</)" for end in _ENDS for tags in ("", "</span>", "</li>", "</p></li>"))
_AFTER_TEXT = "|".join(rf"(?<={end}{cr}\n)" for cr in ("", r"\r") for end in _ENDS)
_MARKED_HEADING = r"(?=【[^\W\d_]{1,30}+】|#{1,6}+ [^\W\d_])"
_BREAKS = (
    rf"\n(?:(?=\r?\n)(?:{_AFTER_TEXT})\r?\n{_PARAGRAPH}|{_MARKED_HEADING})",
    rf"</(?=(?:p|div|ul|ol)>)(?:{_CLOSED})\w++>\s*+{_HTML_PARAGRAPH}",
)
_NEXT_BREAK = [re.compile(each).search for each in _BREAKS]
_LAST_BREAK = [re.compile(f"(?s:.*){each}").match for each in _BREAKS]
_LAST_PARAGRAPH = [
    re.compile(f"(?s:.*){each}").match
    for each in (rf"\n(?:\r?\n{_PARAGRAPH}|(?=【|#++ ))", rf"</(?:p|div|ul|ol)>\s*+{_HTML_PARAGRAPH}")
]
_may_be_a_letter = re.compile(r"&(?!(?:amp|nbsp|[lg]t|quot|[lr][sd]quo|[mn]dash|#39|#x27|#160);)#?\w+;").search
_ALONE = re.compile(r"(?>(?:[^<:：】\d\n|]++|<(?!/(?:p|div|t[dh]|h\d)>|br)[^<>]*+>)*)(?:[\n|]|</\w++>|<br|\Z)").match
_MARKED = re.compile(r"\*\*|</(?:h\d|b|strong)>").search
_NO_WORDS_YET = re.compile(r"(?>(?:<[^<>]*+>|[^\w<]|_)*)").fullmatch
_LABEL_END = re.compile(r"[:：】]|</h\d>")
_LABEL_ROW = 160


class Names:
    """Finds every place where one of the names could be a label, and some more."""

    def __init__(self, names: Iterable[str], reaching_on: bool = False) -> None:
        """With `reaching_on`, for `ignore`: only the places from which a name could reach over later blocks."""
        names, patterns = tuple(names), []
        digits = "０-９" if any(map(str.isdigit, "".join(names))) else ""
        self._may_be_disguised = re.compile(rf"[Ａ-Ｚａ-ｚ{digits}{INVISIBLE}\u0300-\u036f\u3099\u309a]").search
        for name in names:
            first, *later = re.findall(r"[^\W_]+", fold(name).lower()) or [""]
            # Fixed letters at the start make the search far quicker. Editors often divide Japanese among tags.
            whole = 4 if first < "\u3000" else 1
            letters = [first[:whole], *first[whole:], *"".join(later)]
            pattern = _GAP.join(letters) + (_HAS_NO_TEXT if reaching_on else _NOT_PROSE)
            patterns.append(("".join(letters).isascii(), pattern))
        self._for_any = [re.compile(pattern).search for _, pattern in patterns]
        self._for_ascii = [re.compile(pattern).search for is_ascii, pattern in patterns if is_ascii]

    def may_be_in(self, text: str) -> bool:
        lowered = self._lowered(text)
        searches = self._for_ascii if lowered.isascii() else self._for_any
        for search in searches:
            if search(lowered):
                if search is not searches[0]:  # The name that was found is the likeliest next time.
                    searches.insert(0, searches.pop(searches.index(search)))
                return True
        return False

    def places(self, text: str) -> list[int]:
        """In order. Where folding would move the text, its two ends are given, which takes in all of it."""
        lowered = self._lowered(text)
        if len(lowered) != len(text):
            return [0, len(text)] if self.may_be_in(text) else []
        found = []
        for search in self._for_ascii if lowered.isascii() else self._for_any:
            match = search(lowered)
            while match:
                found.append(match.start())
                match = search(lowered, match.start() + 1) if match.end() < len(lowered) else None
        found.sort()
        return found

    def _lowered(self, text: str) -> str:
        """Entities and look-alike letters are undone too, if any could hide a name."""
        if "&" in text and _may_be_a_letter(text):
            text = unescape(text)
        return (text if text.isascii() or not self._may_be_disguised(text) else fold(text)).lower()


def block_start(text: str, at: int, is_html: bool) -> int:
    """The start of the block that holds `at`, judged by the text before `at` alone."""
    start = match.end() if (match := _LAST_BREAK[is_html](text, 0, at)) else 0
    return _above_tables(text, start) if is_html else start


def block_end(text: str, at: int, is_html: bool) -> int:
    """The start of the first block after `at`."""
    end = match.end() if (match := _NEXT_BREAK[is_html](text, at)) else len(text)
    if is_html and _is_among_tables(text, end):
        return block_end(text, text.rfind("</table") + 1, True)
    return end


def _above_tables(html: str, at: int) -> int:
    return block_start(html, html.find("<table"), True) if _is_among_tables(html, at) else at


def _is_among_tables(html: str, at: int) -> bool:
    """No excerpt may be cut there, since a cell may be labelled by another that is far from it."""
    return html.find("</table", at) >= 0 and html.find("<table", 0, at) >= 0


def blocks(text: str, is_html: bool) -> Iterator[str]:
    start, has_table = 0, is_html and "<table" in text
    while not has_table and (match := _NEXT_BREAK[is_html](text, start)):
        yield text[start : (start := match.end())]
    yield text[start:]


def around_labels(text: str, places: list[int], is_html: bool) -> tuple[int, int]:
    """No value can run on into the first label's paragraph, so it does not matter what that follows."""
    paragraph = _LAST_PARAGRAPH[is_html](text, 0, places[0] + 2)
    start = paragraph.end() if paragraph else 0
    return _above_tables(text, start) if is_html else start, block_end(text, places[-1], is_html)


def may_be_this_visit(text: str, at: int) -> bool:
    """Whether the name at that place stands alone, as the note's title or the kind of visit would: see visit_kind."""
    if not (name := _ALONE(text, at, at + _LABEL_ROW)):
        return False
    is_marked = "#" in text[max(at - 3, 0) : at] or _MARKED(name[0])
    return not is_marked or _NO_WORDS_YET(text, 0, at) is not None


def label_row(text: str, at: int, is_html: bool) -> str:
    """The line on which a possible label stands, up to its end: enough to tell whether it is one."""
    openings = ("<p", "<br", "<li", "<h", "<td", "<div") if is_html else ("\n",)
    start = max(0, *(text.rfind(opening, max(at - _LABEL_ROW, 0), at) for opening in openings))
    colon = _LABEL_END.search(text, at, at + _LABEL_ROW)
    return text[start : colon.end() if colon else at + _LABEL_ROW]
