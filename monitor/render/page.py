"""What a report says, with no markup. The HTML and the plain text are both made from this."""

from dataclasses import dataclass, field
from typing import Literal

Tone = Literal["worse", "better", "neutral", "broken"]


@dataclass(frozen=True)
class Cell:
    text: str
    detail: str = ""
    bar: float | None = None
    """A share to draw beneath the text."""
    stands_out: bool = False

    def __str__(self) -> str:
        return f"{self.text} ({', '.join(self.detail.splitlines())})" if self.detail else self.text


@dataclass(frozen=True)
class Table:
    headings: list[str]
    rows: list[list[Cell]]


@dataclass(frozen=True)
class Check:
    passed: bool | None
    """None if it could not run, or is only a statement."""
    text: str

    @property
    def symbol(self) -> str:
        return {True: "✓", False: "✕", None: "–"}[self.passed]


@dataclass(frozen=True)
class Section:
    title: str
    lead: list[str] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Notice:
    """An alert, with what to do about it."""

    tone: Tone
    text: str
    advice: list[tuple[str, str]] = field(default_factory=list)
    """Each is a sentence, and perhaps some lines to paste into the config."""

    def __str__(self) -> str:
        return "\n".join([self.text, *(part for advice in self.advice for part in advice if part)])


@dataclass(frozen=True)
class Headline:
    subject: str
    tone: Tone
    symbol: str
    word: str
    verdict: str
    figure: str = ""
    caption: str = ""
    cause: str = ""
    lines: list[str] = field(default_factory=list)
