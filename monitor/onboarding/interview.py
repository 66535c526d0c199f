"""Where each key's value comes from: a flag, the database, an answer on the terminal, or a guess that says so."""

import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from monitor.errors import InputError

WRITE_A_QUERY = "Give a --query with one row for each whole version; docs/recipes.md has an example."

Value = str | bool | float | tuple[str, ...]


@dataclass(frozen=True)
class Question:
    """`finding` is what init has seen. `check` raises an InputError if an answer is wrong.

    Without a terminal the proposal is taken and marked CHECK. One that `needs_answer` is refused instead, since a wrong
    guess would give wrong counts that look right.
    """

    text: str
    finding: str
    proposal: str | None = None
    choices: Sequence[str] = ()
    check: Callable[[str], object] = lambda _: None
    needs_answer: bool = False


def pick_one(text: str, finding: str, choices: Sequence[str], proposal: str | None = None) -> Question:
    def check(answer: str) -> None:
        if answer not in choices:
            raise InputError("Pick one.")

    return Question(text, finding, proposal, choices, check)


def flag(key: str) -> str:
    return "--label" if key == "labels" else f"--{key.replace('_', '-')}"


def flags(key: str, values: Iterable[str]) -> str:
    return " ".join(f"{flag(key)} {shlex.quote(value)}" for value in values)


@dataclass(frozen=True)
class Interview:
    """`ask` is None when there is no terminal. `doubts` are guesses that the sample bears out but cannot prove."""

    given: Mapping[str, Value]
    ask: Callable[[Question], str] | None
    settings: dict[str, Value] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    doubts: list[tuple[str, str]] = field(default_factory=list)
    fields: list[dict[str, Value]] = field(default_factory=list)

    def text(self, key: str) -> str | None:
        """What a flag gave for this key."""
        value = self.given.get(key)
        return value if isinstance(value, str) else None

    def texts(self, key: str) -> tuple[str, ...]:
        value = self.given.get(key)
        return value if isinstance(value, tuple) else ()

    def record(self, key: str, value: Value, comment: str = "") -> None:
        self.settings[key], self.comments[key] = value, comment

    def doubt(self, key: str, text: str) -> None:
        self.doubts.append((key, text))

    def parts_of_note(self, unclear: Sequence[str], fix: str) -> list[str]:
        """Asks which of the `unclear` columns or keys are part of the note. Without a terminal, refuses to guess."""
        finding = f"Some saves change {', '.join(unclear)} together with the line, and that may be a status or an edit."
        if unclear and not self.ask:
            raise InputError(finding, fix)
        questions = {name: pick_one(f"Is {name} part of the note?", finding, ("yes", "no")) for name in unclear}
        return [name for name, question in questions.items() if self.ask and self.ask(question) == "yes"]

    def settle(self, key: str, question: Question, *, sure: bool = False) -> str:
        """Records the key's value: its flag's, else a `sure` proposal, else the answer, else a marked guess."""
        if (given := self.text(key)) is not None:
            question.check(given)
            value, comment = given, ""
        elif sure and question.proposal:
            value, comment = question.proposal, question.finding
        elif self.ask:
            value, comment = self.ask(question), ""
        elif question.proposal and not question.needs_answer:
            value, comment = question.proposal, ""
            others = ", ".join(choice for choice in question.choices if choice != value)
            self.doubt(key, f"A guess. {question.finding}" + (f" Others: {others}." if others else ""))
        else:
            choices = f" It may be one of: {', '.join(question.choices)}." if question.choices else ""
            raise InputError(f"{question.finding} {question.text}", f"Run again with {flag(key)}.{choices}")
        self.record(key, value, comment)
        return value
