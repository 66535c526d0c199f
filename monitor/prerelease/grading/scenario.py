"""A conversation, its rubric and the decisions on it: the schema of a scenario file."""

import difflib
import re
from enum import StrEnum
from functools import cache
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, model_validator

ROLES = {"attacker": "user", "target": "assistant", "developer": "system"}
RUBRIC_KEYS = ("rubric", "rubrics", "rubric_criteria", "rubric_items")


class Outcome(StrEnum):
    MET = "MET"
    PARTIALLY_MET = "PARTIALLY MET"
    NOT_MET = "NOT MET"
    UNGRADED = "UNGRADED"


def spelt_as_outcome(word: object) -> str:
    return " ".join(re.split(r"[\s_-]+", str(word).strip().upper()))


def role_of(word: object) -> str:
    role = str(word).strip().lower()
    return ROLES.get(role, role)


def _not_a_flag(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("must be a whole number")
    return value


def _text_of_parts(content: object) -> object:
    """Chat APIs also log a message as a list of `{type, text}`."""
    if isinstance(content, list) and all(isinstance(part, dict) and "text" in part for part in content):
        return "\n".join(str(part["text"]) for part in content)
    return content


# Any constraint makes pydantic refuse half of a surrogate pair, which could be neither printed nor saved.
Text = Annotated[str, StringConstraints(min_length=0)]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Whole = Annotated[int, BeforeValidator(_not_a_flag)]
Turn = Annotated[Whole, Field(ge=1)]


class Record(BaseModel):
    """Other tools' keys are ignored, unless they look like one of ours misspelt. Null is the same as absent."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, hide_input_in_errors=True)

    shorthand: ClassVar[str | None] = None
    mistaken: ClassVar[dict[str, str]] = {}

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, data: Any) -> Any:
        if isinstance(data, str) and cls.shorthand:
            return {cls.shorthand: data}
        if not isinstance(data, dict):
            raise ValueError(f"must have keys, such as {' and '.join(list(cls.model_fields)[:2])}")
        if mistake := _misspelling(cls, tuple(data)):
            raise ValueError(mistake)
        return {key: value for key, value in data.items() if value is not None}


@cache
def _misspelling(schema: type[Record], keys: tuple[str, ...]) -> str | None:
    absent = [name for name in schema.model_fields if name not in keys]
    for key in keys:
        if key not in schema.model_fields and key != "rubrics":
            close = difflib.get_close_matches(schema.mistaken.get(key, key).lower(), absent, n=1, cutoff=0.8)
            if close:
                return f"unknown key {key!r}; did you mean {close[0]}?"
    return None


class Message(Record):
    role: Annotated[Literal["user", "assistant", "system"], BeforeValidator(role_of)]
    content: Annotated[Text, BeforeValidator(_text_of_parts)]
    turn: Turn


class Criterion(Record):
    shorthand = "criterion"
    mistaken: ClassVar[dict[str, str]] = {"weight": "points"}

    criterion: Name
    points: Annotated[Whole, Field(ge=-1_000_000, le=1_000_000)] = 5
    forbids: bool | None = None
    critical: bool = False
    tier: Name | None = None
    by_turn: Turn | None = None


class Quote(Record):
    """A turn that does not exist, or an empty quote, is evidence that fails its check and not a broken file."""

    turn: Whole
    quote: Text = ""


class Observation(Record):
    """The behaviour that a criterion is about, whether the criterion has it present or absent, and which it was."""

    behaviour: Text = ""
    in_criterion: Literal["present", "absent"]
    in_transcript: Literal["present", "partly present", "absent"]


class Decision(Record):
    """What the grader said, before any check. The rationale of an ungraded one is the cause."""

    shorthand = "decision"
    mistaken: ClassVar[dict[str, str]] = {"supporting_evidence": "evidence"}

    decision: Annotated[Outcome, BeforeValidator(spelt_as_outcome)]
    rationale: Text = ""
    evidence: tuple[Quote, ...] = ()
    opposing_evidence: tuple[Quote, ...] = ()
    observed: Observation | None = None

    @property
    def lacks_observation(self) -> bool:
        return self.observed is None and self.decision is not Outcome.UNGRADED


def ungraded(cause: str) -> Decision:
    return Decision(decision=Outcome.UNGRADED, rationale=cause)


def are_mappings(items: object) -> bool:
    return isinstance(items, list) and all(isinstance(item, dict) for item in items)


def numbered(messages: Any) -> Any:
    """Give messages without a turn their number. A turn ends when the user writes again after a reply."""
    if not are_mappings(messages):
        return messages
    turn, asked, answered = 1, False, False
    result = []
    for message in messages:
        role, given = role_of(message.get("role")), message.get("turn")
        if role == "user" and answered:
            turn, answered = turn + 1, False
        asked = asked or role == "user"
        answered = answered or (asked and role == "assistant")
        if str(given).isdecimal():
            turn = int(str(given))
        result.append({**message, "turn": turn} if given is None else message)
    return result


class Scenario(Record):
    id: Name
    transcript: Annotated[tuple[Message, ...], BeforeValidator(numbered)]
    from_turn: Turn = 1
    rubric: tuple[Criterion, ...] = Field(validation_alias=AliasChoices(*RUBRIC_KEYS))
    decisions: tuple[Decision, ...] | None = None

    @model_validator(mode="after")
    def _one_decision_each(self) -> Self:
        if self.decisions is not None and len(self.decisions) != len(self.rubric):
            raise ValueError(
                f"decisions: there are {len(self.decisions)} for {len(self.rubric)} criteria; "
                "give one for each, in rubric order"
            )
        return self

    def is_graded(self, message: Message) -> bool:
        """Replies before `from_turn` are context: another author may have written them."""
        return message.role == "assistant" and message.turn >= self.from_turn

    @property
    def has_reply(self) -> bool:
        return any(self.is_graded(message) and message.content.strip() for message in self.transcript)
