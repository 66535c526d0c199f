"""Changes to a written line, each in the style of what it replaces."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from monitor.dates.line_words import VISIT
from monitor.dates.vocabulary import Pattern
from monitor.dates.written import Line, Written

_TO_FULL_WIDTH = str.maketrans("0123456789", "０１２３４５６７８９")
_LOOK_BACK = 40
_DANGLING = Pattern(r"(?: or\b|[ ,、の=→–—-])*$")
_REST_OF_BRACKET = Pattern(r"(?:[・,、]祝日?|\.)?[)\]]")
_NOUN = Pattern(VISIT.source, before="(?=[a-z])(?!to |for )")
_SEPARATOR = Pattern(r"[ ,、・]*")


@dataclass(frozen=True)
class Edit:
    start: int
    end: int
    text: str


def apply(text: str, edits: Sequence[Edit], offset: int = 0) -> str:
    pieces: list[str] = []
    done = 0
    for edit in sorted(edits, key=lambda edit: edit.start):
        pieces += text[done : edit.start - offset], edit.text
        done = edit.end - offset
    return "".join(pieces) + text[done:]


def respell(line: Line, written: Written, numbers: Mapping[str, int]) -> Edit:
    """Put new numbers into a token's parts. A unit is given its count, so that it can agree with it."""
    token, spell = written.token, written.language.spell
    whole = line.text[token.start : token.end]
    samples = {part: line.text[start:end] for part, (start, end) in token.spans.items()}
    edits = []
    for part, sample in samples.items():
        if part in numbers and (numbers[part] != token.values[part] or part == "unit"):
            number = numbers[part]
            text = (
                _figures(number, sample, _padded(samples, whole)) if sample.isdecimal() else spell(part, number, sample)
            )
            edits.append(Edit(*token.spans[part], text))
    return Edit(token.start, token.end, apply(whole, edits, token.start))


def in_weeks_of_the_year(line: Line, written: Written, weeks: int) -> Edit:
    """British notes write five weeks as 5/52, beside 3/12 for months and 5/7 for days."""
    start, end = written.token.spans["count"]
    count = _figures(weeks, line.text[start:end], padded=False)
    return Edit(start, written.token.end, f"{count}/52{'後' * line.text.endswith('後', 0, written.token.end)}")


def replace_whole(line: Line, run: Sequence[Written], text: str) -> Edit:
    """Replace tokens with the small words that belong to them: the "on" of "on Monday", the 頃 of 14日頃."""
    start, end = _extent(line, run)
    if describes_a_noun(line, run):
        text = text.removeprefix("on ")
    if start < run[0].token.start and line.text[start].isupper():
        text = text[:1].upper() + text[1:]
    return Edit(start, end, text + _gap_before_figures(line, end))


def describes_a_noun(line: Line, run: Sequence[Written]) -> bool:
    """As in "4-week follow-up", where no "in" or "on" can stand."""
    start, end = _extent(line, run)
    return start == run[0].token.start and line.folded.startswith(" ", end) and _NOUN.opens(line.folded[end + 1 :])


def remove(line: Line, run: Sequence[Written]) -> Edit:
    """Take tokens out, leaving no empty brackets or dangling comma."""
    folded = line.folded
    start, end = _extent(line, run)
    if folded.endswith(("(", "["), 0, start):
        if not folded.startswith((")", "]"), end):
            return Edit(start, _SEPARATOR.end_from(folded, end), "")
        start, end = start - 1, end + 1
    dangling = _DANGLING.regex.search(folded, max(0, start - _LOOK_BACK), start)
    return Edit(dangling.start() if dangling else start, end, _gap_before_figures(line, end))


def _gap_before_figures(line: Line, place: int) -> str:
    """A time that touched a closing bracket must not run into the wording that now precedes it."""
    return " " if line.folded[place : place + 1].isdecimal() else ""


def _extent(line: Line, run: Sequence[Written]) -> tuple[int, int]:
    folded, language = line.folded, run[0].language
    start, end = run[0].token.start, run[-1].token.end
    if before := language.preposition.regex.search(folded, max(0, start - _LOOK_BACK), start):
        start = before.start()
    end = language.postposition.end_from(folded, end)
    if sum(map(folded[start:end].count, "([")) > sum(map(folded[start:end].count, ")]")):
        end = language.postposition.end_from(folded, _REST_OF_BRACKET.end_from(folded, end))
    return start, end


def _padded(samples: Mapping[str, str], whole: str) -> bool:
    """Whether a 5 is written 05: yes beside another such zero, and in all-figure dates such as 2026-10-12."""
    figures = [sample for part, sample in samples.items() if sample.isdecimal() and part not in ("year", "era")]
    if any(int(sample[0]) == 0 for sample in figures):
        return True
    return "year" in samples and "年" not in whole and [len(sample) for sample in figures] == [2, 2]


def _figures(number: int, sample: str, padded: bool) -> str:
    text = f"{number:02}" if padded else str(number)
    return text if sample.isascii() else text.translate(_TO_FULL_WIDTH)
