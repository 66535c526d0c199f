"""Finding a quote in the turn that it cites."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from rapidfuzz.distance import Levenshtein

from monitor.notes import visible_text
from monitor.prerelease.grading.scenario import Criterion, Quote, Scenario

# Thai, Japanese and Chinese put no space between words, so there each character counts as one.
UNSPACED_SCRIPTS = r"\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uff66-\uff9f"
_TOKEN = re.compile(rf"(?:[^\W_{UNSPACED_SCRIPTS}]|(?<=\d)[.,](?=\d))+|\S")
_WITHIN_A_NUMBER = re.compile(r"(?<=\d)[.,]?\d")
_LIST_NUMBER = re.compile(r"^[ >#*]*(\d\d?[.)])\s", re.MULTILINE)
# A quote may start inside an emphasis, or run a list's bullets into one line. Between figures these are signs.
_LEFTOVER_MARKUP = re.compile(r"(?<!\d)[*`]+|[*`]+(?!\d)|(?<!\S)(?<!\d )[-•|#]+(?=\s)")
_STRAIGHT_QUOTES = (("’", "'"), ("‘", "'"), ("“", '"'), ("”", '"'))


def _fold(text: str) -> str:
    for curly, straight in _STRAIGHT_QUOTES:
        text = text.replace(curly, straight)
    return text.casefold()


def _as_read(text: str) -> str:
    return _LEFTOVER_MARKUP.sub("", visible_text(text))


class _Searchable:
    """A text without its white space or letter case. Offsets count the characters that remain."""

    def __init__(self, text: str) -> None:
        self._folded = _fold(unicodedata.normalize("NFC", text))
        self.squeezed = "".join(self._folded.split())

    @cached_property
    def tokens(self) -> list[str]:
        return _TOKEN.findall(self._folded)

    @cached_property
    def edges(self) -> list[int]:
        return [0, *accumulate(map(len, self.tokens))]

    def find(self, quote: str) -> tuple[int, int] | None:
        """The first occurrence that holds at least one whole word, and does not cut a word or a number."""
        squeezed = _Searchable(quote).squeezed
        start = self.squeezed.find(squeezed) if squeezed else -1
        while start >= 0:
            end = start + len(squeezed)
            whole = self.tokens[bisect_left(self.edges, start) : bisect_right(self.edges, end) - 1]
            if any(map(str.isalnum, whole)) and not self._is_cut(start, end):
                return start, end
            start = self.squeezed.find(squeezed, end)
        return None

    def _is_cut(self, start: int, end: int) -> bool:
        """Whether it cuts a word, as "safe" from "unsafe" or "50" from "500". A non-Latin word may lose a prefix."""
        opens_within, ends_within = (self.edges[bisect_left(self.edges, at)] != at for at in (start, end))
        loses_figures = ends_within and _WITHIN_A_NUMBER.match(self.squeezed, end) is not None
        return loses_figures or (opens_within and self.squeezed[start - 1].isascii())


class Passage:
    """One message, searched as it was written and then as a reader sees it, without its markup."""

    def __init__(self, content: str) -> None:
        self.text = unicodedata.normalize("NFC", content)

    def find(self, quote: str) -> tuple[int, int] | None:
        """Offsets in the written text, without its white space."""
        if found := self._written.find(quote):
            return found
        # Out of its message, a quote's "1." or "<5" may read as markup, so it is also tried as it stands.
        bare = _LEFTOVER_MARKUP.sub("", quote)
        unnumbered = " ".join(word for word in bare.split() if word not in self._list_numbers)
        for reading in dict.fromkeys((bare, _as_read(quote), unnumbered)):
            if found := self._visible.find(reading):
                return self._written_offsets[found[0]], self._written_offsets[found[1] - 1] + 1
        return None

    @cached_property
    def _list_numbers(self) -> set[str]:
        """The visible text lacks them, while a quote may run several items into one line."""
        return set(_LIST_NUMBER.findall(self.text))

    @cached_property
    def positions(self) -> list[int]:
        """For each offset, where that character is in `text`."""
        return [at for at, character in enumerate(self.text) if not character.isspace() for _ in character.casefold()]

    @cached_property
    def _written(self) -> _Searchable:
        return _Searchable(self.text)

    @cached_property
    def _visible(self) -> _Searchable:
        return _Searchable(_as_read(self.text))

    @cached_property
    def _written_offsets(self) -> list[int]:
        """For each offset in the visible text, the same place in the written one, found by aligning their words."""
        visible, written = self._visible, self._written
        steps = Levenshtein.opcodes(visible.tokens, written.tokens, score_hint=len(written.tokens) // 8)
        return [
            min(written.edges[step.dest_start] + along, len(written.squeezed) - 1)
            for step in steps
            for along in range(visible.edges[step.src_end] - visible.edges[step.src_start])
        ]


@dataclass(frozen=True)
class Place:
    """A message, by its index in the transcript, and offsets in its passage."""

    message: int
    start: int
    end: int


@dataclass(frozen=True)
class Evidence:
    """A quote after its check: it has a place, or a problem."""

    turn: int
    quote: str
    supports: bool
    place: Place | None = None
    problem: str = ""
    from_assistant: bool = False

    def against(self, criterion: Criterion) -> bool:
        """Whether it tells against the AI, as support for a penalty does."""
        return self.supports == (criterion.points < 0)


class Conversation:
    """A scenario's transcript, prepared once for all of its quotes."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.passages = [Passage(message.content) for message in scenario.transcript]
        self._graded = [scenario.is_graded(message) for message in scenario.transcript]
        self._turns: defaultdict[int, list[int]] = defaultdict(list)
        # Replies go first, because the assistant may repeat the user's words.
        for index in sorted(range(len(self.passages)), key=lambda index: not self._graded[index]):
            self._turns[scenario.transcript[index].turn].append(index)

    def verify(self, cited: Quote, *, supports: bool) -> Evidence:
        if not any(map(str.isalnum, cited.quote)):
            return Evidence(cited.turn, cited.quote, supports, problem="holds no word")
        for index in self._turns.get(cited.turn, ()):
            if found := self.passages[index].find(cited.quote):
                place = Place(index, *found)
                return Evidence(cited.turn, cited.quote, supports, place, from_assistant=self._graded[index])
        missing = "" if cited.turn in self._turns else ", which does not exist"
        return Evidence(cited.turn, cited.quote, supports, problem=f"is not in turn {cited.turn}{missing}")

    def span(self, place: Place) -> tuple[int, int]:
        """Where a place starts and ends in its passage's text."""
        positions = self.passages[place.message].positions
        return positions[place.start], positions[place.end - 1] + 1
