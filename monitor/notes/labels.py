"""Find the labelled lines of a text note, and where each one's value ends."""

import re
from collections.abc import Iterable, Iterator

from monitor.notes.markup import BULLET, CLOSING, NUMBER, SPACE, Item, Style, heading, is_rule, item, without_emphasis
from monitor.notes.normal import NAME_GAP, normalise

_LINE = re.compile(r"\n(.*)(?=\n(.*)|)")
_FIRST_BULLET = re.compile(rf"\s*+{BULLET}\s*+(?=\S)")
_LATER_BULLET = re.compile(rf"\n{SPACE}*+{BULLET}")
_QUOTE = re.compile(r"(?:\s*+>)++")

_SIGNS = r"[^\w\n]*+"
_BEFORE_NAME = rf"{_SIGNS}(?:(?:{NUMBER}|_++|[ー〇]|o(?={SPACE})|[xX]\]){_SIGNS}){{0,3}}"
_MARKS = rf"(?:[*_`~\u200b\ufeff]|{SPACE})*+"
_DASH = rf"(?<={SPACE})[-‐-―−]++(?!\S)"
_AFTER_NAME = (
    rf"{_MARKS}(?::(?:-(?!\S)|[\]】])?|{_DASH}"
    rf"|[{CLOSING}](?!\()(?:{_MARKS}(?::|{_DASH}))?|[#■□◆◇●=)]*+{SPACE}*+$)"
)


def label_pattern(keys: Iterable[str]) -> re.Pattern[str]:
    """Matches a whole line of prepared text that starts with one of the labels, given as section keys."""
    keys = sorted(filter(None, keys))
    names = "|".join(f"{NAME_GAP}*+".join(map(re.escape, key)) for key in keys) or "(?!)"
    # Most lines start with a word that no label starts with. Turning those away first halves the time of a search.
    initials = re.escape("".join(key[0] for key in keys))
    hopeful = rf"(?!(?i:[^\W\d_①-⑳ー〇ivx{initials}])\w|\n)"
    label = rf"(?P<lead>{_BEFORE_NAME})(?i:{names}){_AFTER_NAME}"
    return re.compile(rf"\n{hopeful}(?P<label>{label})(?P<text>.*)", re.MULTILINE)


def split(text: str, pattern: re.Pattern[str], label: re.Match[str] | None) -> tuple[str, list[str]]:
    """The line of a prepared text, and the pieces of text around it. `label` is the pattern's first match."""
    values, pieces, position = [], [], 0
    while label:
        pieces.append(text[position : label.start()])
        raw, position = _raw_value(text, pattern, label)
        if value := _plain(raw, label):
            values.append(value)
        label = pattern.search(text, position)
    pieces.append(text[position:])
    return " ".join(values), pieces


def _raw_value(text: str, pattern: re.Pattern[str], label: re.Match[str]) -> tuple[str, int]:
    """The value as written, and where it ends."""
    lines, end = [label["text"]], label.end()
    if end == len(text):
        return lines[0], end
    started = bool(lines[0].strip().strip("*_"))
    own = None
    for match, line in _lines_after(text, label):
        if not line.strip():
            if started:
                break
        elif is_rule(line):
            if started or match.start() != label.end():
                break
            end = match.end()  # the label's underline
        else:
            own = own or _own_form(text, label)
            if pattern.match(text, match.start()) or _ends_value(line, match[2] or "", *own, started):
                break
            lines.append(line)
            started, end = True, match.end()
    return "\n".join(lines), end


def _lines_after(text: str, label: re.Match[str]) -> Iterator[tuple[re.Match[str], str]]:
    """A leading ">" is markup only where the label is quoted too. Elsewhere it may mean "more than"."""
    quoted = ">" in label["lead"]
    for match in _LINE.finditer(text, label.end()):
        yield match, _unquoted(match[1]) if quoted else match[1]


def _unquoted(line: str) -> str:
    quote = _QUOTE.match(line)
    return line[quote.end() :] if quote else line


def _own_form(text: str, label: re.Match[str]) -> tuple[Item, Style | None]:
    line = _unquoted(label[0][1:])
    below = _LINE.match(text, label.end())
    own = heading(line, below[1] if below else "")
    return item(line), own.style if own else None


def _ends_value(line: str, next_line: str, own_item: Item, own_style: Style | None, started: bool) -> bool:
    this = item(line)
    if own_item.bullet and this.bullet and (this.indent < own_item.indent or this == own_item):
        return True
    found = heading(line, next_line)
    if found is None:
        return False
    if found.style is Style.COLON and not started:
        # "Date: 12 October" is the value under a heading or as a sub-item. Beside the label it is the next field.
        beneath = this.indent > own_item.indent or bool(this.bullet) or own_style is Style.HASHES
        return not (beneath and found.text.strip())
    # "**As needed**" and "PRN" may be values. They are headings where the label shows that headings look like that.
    if found.style in (Style.BOLD, Style.UNDERLINED):
        return started or found.style is own_style
    if found.style is Style.CAPITALS:
        return own_style is Style.CAPITALS and len(found.name) > len("PRN") and (started or bool(next_line.strip()))
    return True


def _plain(raw: str, label: re.Match[str]) -> str:
    """The value without its markup, which includes the end of any emphasis that began before the label."""
    if lead := label["lead"]:
        opening = lead[len(lead.rstrip("*_`")) :]
        if opening and opening[::-1] not in label["label"][len(lead) :]:
            raw = raw.replace(opening[::-1], "", 1)
    if bullet := _FIRST_BULLET.match(raw):
        raw = raw[bullet.end() :]
    if "\n" in raw:
        raw = _LATER_BULLET.sub(" - ", raw)
    return normalise(without_emphasis(raw))
