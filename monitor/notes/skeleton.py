"""A shortcut past the parsers, for notes whose layout has been seen before. Tests hold it equal to the full reading.

A note is split into runs of plain words, which cannot bear on its structure, and the skeleton around them. The full
reader is run on the skeleton, with a placeholder for each run, to learn who owns each. Notes from one system share few
skeletons, so that is remembered. Most saves only retype words inside a run.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Literal, NamedTuple

from rapidfuzz.distance import Prefix

from monitor.notes import stamps
from monitor.notes.document import BULLET, TITLE, WORDY_BULLET, Line
from monitor.notes.normal import INVISIBLE, differ, normalise
from monitor.notes.note import Change, LineChange
from monitor.notes.outline import Outliner
from monitor.notes.sections import DOSE

UNSURE: Literal[False] = False

_HOLE = "\ue001"
_PLACEHOLDER = re.compile(rf"x{_HOLE}(\d+){_HOLE}")
_MOST_REMEMBERED, _LONGEST_NOTE = 512, 20_000
_FEW = 80  # characters
_A_TITLE = Line("Title", level=1)
# Any character but markup and its full-width forms, line breaks, and those that could disguise a name.
_PLAIN = (
    r"[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029*_`\[\]<>&\\|:【】〔〕《》〈〉：＊＿｀［］＜＞｜＃#＼－Ａ-Ｚａ-ｚ"
    rf"{INVISIBLE}\u0300-\u036f\u3099\u309a\ue000]"
)
_RUN = rf"[^\W_](?<![Ａ-Ｚａ-ｚ]){_PLAIN}*+(?>(?:(?<=\d):\d{_PLAIN}*+)*)"
_END = r"(?=[\r\n]|\Z|(?>(?:</span>)?)(?:</(?:p|li|div|td|h\d)>|<br))"
# A lead starts with one of these characters, which lets the search skip to them.
_LEAD_START = r"[:：】\n<]"
_AFTER_LABEL = rf"(?<=[:：】])(?<!\d[:：])(?>(?: |\*\*|</b>|</strong>|<span[^<>]*+>)*)(?!{DOSE})"
_LINE_START = (
    r"(?:(?<=\n)[ \t]*+(?>(?:[-*•] ++|\d\d?[.)][ \t]++|・)?)"
    r"|(?<=<)(?:p|li|div|br|td)\b[^<>]*+>(?>(?:</?span[^<>]*+>)*))"
)


class Owner(NamedTuple):
    """A run that is in neither the line nor the rest is ignored or out of sight."""

    in_line: bool
    in_rest: bool
    field: str | None


class Skeleton(NamedTuple):
    """What the full reader made of a skeleton. A run is known by its index in the split note."""

    labelled: bool
    line: list[str]
    """Literal text and the indexes of runs, by turns."""
    fields: dict[str, list[str]]
    owners: dict[int, Owner]
    """A run is missing if text that was cut off above might have put it in a field."""


class Skeletons:
    def __init__(self, outliner: Outliner, lines_of: Callable[[str, bool], list[Line]]) -> None:
        self._outliner, self._lines_of = outliner, lines_of
        self._remembered = lru_cache(_MOST_REMEMBERED)(self._read)
        keys = sorted(outliner.labels | outliner.ignored | outliner.field_of.keys())
        names = "|".join(r"[\W_]*+".join(map(re.escape, key)) for key in keys) or "(?!)"
        could_be_structure = (
            rf"(?i:{names})|{BULLET}|{WORDY_BULLET}|{stamps.TIME_STAMP}{_END}"
            rf"|(?![a-z]){TITLE}\s*?(?:{_END}|\s[-‐-―−])"
        )
        lead = rf"{_LEAD_START}(?:{_AFTER_LABEL}|{_LINE_START}(?=\w)(?!{could_be_structure}))"
        run = re.compile(rf"({lead})({_RUN}){_END}")
        self._split, self._run_at = run.split, run.match
        self._retyping = lru_cache(_MOST_REMEMBERED)(self._compare_runs)

    def read(self, text: str, is_html: bool, is_cut: bool = False) -> tuple[Skeleton, list[str]] | None:
        """The skeleton, and the parts of the text to fill it with. None if the text needs the full reader."""
        if _needs_full_reading(text):
            return None
        parts = self._split(f"\n{text}")
        bones = parts.copy()
        del bones[2::3]
        return self._remembered(is_html, is_cut, *bones), parts

    def compare(
        self, before: str, after: str, is_html: bool, anything: bool, is_cut: bool
    ) -> Change | Literal[False] | None:
        """As `Reader.compare`, by label. With `is_cut`, text above was left out."""
        if _needs_full_reading(before + after):
            return UNSURE
        # A section is often a heading and one paragraph. Any retyping of that paragraph then has the same result.
        lead = before.rfind("<" if is_html else "\n", 0, Prefix.similarity(before, after))
        if 0 <= lead < _FEW and (old := self._run_at(before, lead)) and (new := self._run_at(after, lead)):
            above, below = before[: old.start(2)], before[old.end() :]
            if old[1] == new[1] and len(below) < _FEW and below == after[new.end() :] and differ(old[2], new[2]):
                change = self._retyping(f"{above}x{below}", f"{above}y{below}", is_html, anything, is_cut)
                if not (change and change.line):
                    return change
        return self._compare_runs(before, after, is_html, anything, is_cut)

    def _compare_runs(
        self, before: str, after: str, is_html: bool, anything: bool, is_cut: bool
    ) -> Change | Literal[False] | None:
        was, now = self._split(f"\n{before}"), self._split(f"\n{after}")
        bones, new_bones = was.copy(), now.copy()
        del bones[2::3], new_bones[2::3]
        if bones != new_bones:
            return UNSURE
        skeleton = self._remembered(is_html, is_cut, *bones)
        changed = [at for at in range(2, len(was), 3) if was[at] != now[at]]
        if len(changed) > 1 and not differ(*(" ".join([parts[at] for at in changed]) for parts in (was, now))):
            return UNSURE  # words were only wrapped on to another line
        in_line = in_rest = False
        fields: tuple[str, ...] = ()
        for at in changed:
            if not differ(was[at], now[at]):
                continue
            if not (owner := skeleton.owners.get(at)):
                return UNSURE
            in_line, in_rest, field = in_line or owner.in_line, in_rest or owner.in_rest, owner.field
            if field and field not in fields:
                fields = tuple(sorted((*fields, field), key=self._outliner.field_names.index)) if fields else (field,)
        line = LineChange(filled(skeleton.line, was), filled(skeleton.line, now), not in_rest) if in_line else None
        anything = anything and (in_line or in_rest)
        return Change(line, fields, (), anything) if line or fields or anything else None

    def _read(self, is_html: bool, is_cut: bool, *bones: str) -> Skeleton:
        outliner, runs = self._outliner, range(2, len(bones) // 2 * 3, 3)
        text = "".join(f"{bone}x{_HOLE}{runs[at // 2]}{_HOLE}" if at % 2 else bone for at, bone in enumerate(bones))
        outline = outliner.by_label(self._lines_of(text[1:], is_html))
        fields = outliner.fields(outline) if outliner.field_of else {}
        field_of = {at: name for name, text in fields.items() for at in _runs_in(text)}
        in_line, in_rest, settled = _runs_in(outline.line), _runs_in(outline.rest()), set(runs)
        if is_cut and outliner.field_of:
            nested = outliner.fields(outline._replace(lines=[_A_TITLE, *outline.lines])) if fields else {}
            settled = in_line | {
                at for name, text in nested.items() for at in _runs_in(text) if field_of.get(at) == name
            }
        return Skeleton(
            labelled=bool(outline.by),
            line=_PLACEHOLDER.split(outline.line),
            fields={name: _PLACEHOLDER.split(text) for name, text in fields.items()},
            owners={at: Owner(at in in_line, at in in_rest, field_of.get(at)) for at in settled},
        )


def _needs_full_reading(text: str) -> bool:
    """Whether a run's own words could bear on the reading, or the skeleton would be too large to keep."""
    is_unusual = len(text) > _LONGEST_NOTE or _HOLE in text or "~~" in text or "<blockquote" in text
    return is_unusual or stamps.may_hold(text.lower())


def filled(template: list[str], parts: list[str]) -> str:
    pieces = template.copy()
    pieces[1::2] = [normalise(parts[int(at)]) for at in template[1::2]]
    return "".join(pieces)


def _runs_in(text: str) -> set[int]:
    return set(map(int, _PLACEHOLDER.findall(text)))
