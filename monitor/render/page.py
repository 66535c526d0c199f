"""What a report says, with no markup. The HTML, the plain text and the terminal's output are all made from this."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from monitor.rates import Rate
from monitor.render.words import Words, percent

Tone = Literal["worse", "better", "neutral", "broken"]


@dataclass(frozen=True)
class Cell:
    text: str
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.text} ({', '.join(self.detail.splitlines())})" if self.detail else self.text


BLANK = Cell("–")


def share_cell(rate: Rate, words: Words) -> Cell:
    return Cell(percent(rate.value), words.count(rate)) if rate.of else BLANK


def rate_cell(rate: Rate, words: Words) -> Cell:
    """The rate, its counts and its interval in one cell."""
    return Cell(percent(rate.value), f"{words.count(rate)}\n{words.interval(rate)}") if rate.of else BLANK


@dataclass(frozen=True)
class TextTable:
    headings: list[str]
    rows: list[list[Cell]]


@dataclass(frozen=True)
class Section:
    title: str
    lead: list[str] = field(default_factory=list)
    tables: list[TextTable] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Check:
    passed: bool | None
    """None if it could not run, or is only a statement."""
    text: str

    @property
    def symbol(self) -> str:
        return {True: "✓", False: "✕", None: "–"}[self.passed]

    @property
    def tone(self) -> Tone:
        return "neutral" if self.passed is None else "better" if self.passed else "broken"


@dataclass(frozen=True)
class Notice:
    """An alert, with what to do about it."""

    tone: Tone
    text: str
    advice: list[tuple[str, str]] = field(default_factory=list)
    """Each is a sentence, and perhaps a command to run or some lines to paste into the config."""
    sources: list[str] = field(default_factory=list)
    """Where the change comes from."""

    def __str__(self) -> str:
        advice = (part for sentence, paste in self.advice for part in (sentence.replace("`", ""), paste) if part)
        return "\n".join([self.text, *self.sources, *advice])


class Look(NamedTuple):
    """A verdict has a shape and a word as well as a colour."""

    tone: Tone
    symbol: str
    word: str

    def __str__(self) -> str:
        return f"{self.symbol} {self.word}"


@dataclass(frozen=True)
class Headline:
    subject: str
    look: Look
    verdict: str
    figure: str = ""
    caption: str = ""
    remarks: list[str] = field(default_factory=list)
    """Warnings that are shown right beside the figure."""
    facts: list[str] = field(default_factory=list)
