"""Finding a quote in the turn that it cites."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from monitor.prerelease.grading.scenario import Criterion, Quote, Scenario

# Thai, Japanese and Chinese put no space between words, so there each character counts as one.
_TOKEN = re.compile(r"[^\W_\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uff66-\uff9f]+|\S")
_STRAIGHT_QUOTES = (("’", "'"), ("‘", "'"), ("“", '"'), ("”", '"'))


def _fold(text: str) -> str:
    for curly, straight in _STRAIGHT_QUOTES:
        text = text.replace(curly, straight)
    return text.casefold()


class Passage:
    """One message, searched without its white space. Offsets count the folded characters that remain."""

    def __init__(self, content: str) -> None:
        self.text = unicodedata.normalize("NFC", content)

    @cached_property
    def _tokens(self) -> list[str]:
        return _TOKEN.findall(_fold(self.text))

    @cached_property
    def _edges(self) -> list[int]:
        return [0, *accumulate(map(len, self._tokens))]

    @cached_property
    def squeezed(self) -> str:
        return "".join(_fold(self.text).split())

    @cached_property
    def positions(self) -> list[int]:
        """For each offset, where that character is in `text`."""
        return [at for at, character in enumerate(self.text) if not character.isspace() for _ in character.casefold()]

    def find(self, squeezed: str) -> int | None:
        """The first occurrence that takes in a whole word: "safe" is not in "unsafe"."""
        start = self.squeezed.find(squeezed)
        while start >= 0:
            end = start + len(squeezed)
            whole = self._tokens[bisect_left(self._edges, start) : bisect_right(self._edges, end) - 1]
            if any(map(str.isalnum, whole)):
                return start
            start = self.squeezed.find(squeezed, end)
        return None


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
        squeezed = Passage(cited.quote).squeezed
        if not any(map(str.isalnum, squeezed)):
            return Evidence(cited.turn, cited.quote, supports, problem="holds no word")
        for index in self._turns.get(cited.turn, ()):
            if (start := self.passages[index].find(squeezed)) is not None:
                place = Place(index, start, start + len(squeezed))
                return Evidence(cited.turn, cited.quote, supports, place, from_assistant=self._graded[index])
        missing = "" if cited.turn in self._turns else ", which does not exist"
        return Evidence(cited.turn, cited.quote, supports, problem=f"is not in turn {cited.turn}{missing}")

    def span(self, place: Place) -> tuple[int, int]:
        """Where a place starts and ends in its passage's text."""
        positions = self.passages[place.message].positions
        return positions[place.start], positions[place.end - 1] + 1
