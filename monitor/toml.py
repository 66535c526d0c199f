"""A TOML file checked against a pydantic schema, with every mistake reported at once and no value quoted."""

import difflib
import re
import tomllib
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from monitor.errors import InputError
from monitor.files import odd_space, read_text


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True, defer_build=True)


Schema = TypeVar("Schema", bound=BaseModel)


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        place = re.search(r"at line (\d+), column (\d+)", str(error))
        culprit = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1] if place else ""
        raise InputError(
            f"{path} is not valid TOML: {error}{odd_space(culprit)}.",
            'Correct that line. Text goes in straight quotes ("like this"), and a key or [section] appears once.',
        ) from None


def validate(schema: type[Schema], data: dict[str, Any], path: Path, fix: str) -> Schema:
    try:
        return schema.model_validate(data, context=path.absolute().parent)
    except ValidationError as error:
        mistakes = [line for details in error.errors() for line in _describe(schema, details).splitlines()]
        count = "a mistake" if len(mistakes) == 1 else f"{len(mistakes)} mistakes"
        raise InputError("\n  ".join([f"{path} has {count}:", *mistakes]), fix) from None


def _describe(schema: type[BaseModel], details: ErrorDetails) -> str:
    place = details["loc"]
    key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in place).lstrip(".")
    match details["type"]:
        case "missing":
            problem = "is required"
        case "extra_forbidden":
            problem = "unknown key" + _suggest(schema, place)
        case "tuple_type" | "list_type" if isinstance(details["input"], dict):
            problem = f"needs double brackets, as [[{key}]]"
        case "tuple_type" | "list_type":
            problem = 'must be a list, in square brackets: ["like this"]'
        case "int_type" | "float_type" | "bool_type" if isinstance(details["input"], str):
            problem = details["msg"].replace("Input should", "must") + ", without quotes"
        case "model_type":
            problem = "must be a section of keys"
        case _:
            problem = details["msg"].removeprefix("Value error, ").replace("Input should", "must")
    return f"{key}: {problem}" if key else problem


def _suggest(schema: type[BaseModel], place: tuple[int | str, ...]) -> str:
    *parents, name = (part for part in place if isinstance(part, str))
    keys = keys_of(schema)
    siblings = [key[-1] for key in keys if list(key[:-1]) == parents]
    if elsewhere := [key for key in keys if key[-1] == name]:
        home = ".".join(elsewhere[0][:-1])
        return f"; it belongs under [{home}]" if home else "; it belongs at the top, above every [section]"
    close = difflib.get_close_matches(name.lower(), siblings, n=1)
    return f"; did you mean {close[0]}?" if close else f"; the keys here are {', '.join(siblings)}"


def keys_of(annotation: Any) -> list[tuple[str, ...]]:
    """The path of every key in a schema."""
    if not (isinstance(annotation, type) and issubclass(annotation, BaseModel)):
        return [key for inner in get_args(annotation) for key in keys_of(inner)]
    return [
        (field.alias or name, *inner)
        for name, field in annotation.model_fields.items()
        for inner in [(), *keys_of(field.annotation)]
    ]
