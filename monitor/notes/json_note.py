"""JSON as lines: a heading for each key, or for each titled member of a list, as in a FHIR Composition."""

import json
import re
from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, Context
from typing import Any, NamedTuple, NoReturn

from monitor.notes.document import Gap, Line
from monitor.notes.editors import editor_html
from monitor.notes.normal import normalise, section_key
from monitor.notes.note import MAX_DEPTH, UnreadableNoteError, check_depth
from monitor.notes.opaque import refuse_opaque
from monitor.notes.stamps import FHIR_STAMPS, STAMP_KEY
from monitor.notes.text_note import text_lines

looks_like_json = re.compile(r'[\s\ufeff]*+(?:\{\s*+["}]|\[\s*+[\[{"]|"(?:\s*+[{\[<]|[^"\n\\]*+\\[nru]))').match

_EXACT = Context(prec=MAX_PREC, Emax=MAX_EMAX, Emin=MIN_EMIN)
_LONGEST_PLAIN_NUMBER = 30
_CONTAINERS = (dict, list)
_FHIR_SECTION_FIELDS = frozenset(
    {"id", "extension", "code", "author", "focus", "text", "mode", "orderedBy", "entry", "emptyReason", "section"}
)
_SECTION_TEXTS = frozenset({"text", "content", "body", "value", "items"})
_CHARSET = re.compile(r"charset=\W?([\w-]+)", re.IGNORECASE)


class _Member(NamedTuple):
    name: str
    value: Any
    titled: bool = False


class JsonLines:
    """`ignored` keys are left out, but for any of `labels` under them: ignoring a section must not hide the line."""

    def __init__(self, labels: frozenset[str], ignored: frozenset[str], literal: bool = True) -> None:
        self._labels, self._ignored, self._literal = labels, ignored, literal

    def read(self, value: Any, depth: int = 1) -> list[Line]:
        check_depth(depth - 1)
        value = unwrapped(value)
        if value is None:
            return []
        if not isinstance(value, dict | list):
            return text_lines(json.dumps(value) if isinstance(value, bool) else value, literal=self._literal)
        if (html := as_html(value)) is not None:
            return text_lines(html, declared_html=True, literal=self._literal)
        if isinstance(value, dict) and _is_attachment(value):
            return text_lines(_decoded(value), declared_html="html" in str(value.get("contentType")))
        lines: list[Line] = []
        for name, part, titled in self._shown(_members(value)):
            if name or isinstance(value, dict) or any(isinstance(each, dict) for each in (value[0], part)):
                lines.append(Line(name and f"{normalise(name)}:", Gap.RULE, emphasis="bold" * titled, depth=depth))
            lines += self.read(part, depth + 1)
        return lines

    def _shown(self, members: list[_Member]) -> Iterator[_Member]:
        for member in members:
            key = section_key(member.name)
            if key in self._labels or not (key in self._ignored or STAMP_KEY.fullmatch(key)):
                yield member
            else:
                yield from self._labelled(member.value)

    def _labelled(self, value: Any) -> Iterator[_Member]:
        for member in _members(value):
            yield from [member] if section_key(member.name) in self._labels else self._labelled(member.value)


def unwrapped(value: Any) -> Any:
    """What a string holds, if that is JSON again: programs encode a document twice, or keep one in a value."""
    while isinstance(value, str) and looks_like_json(value):
        try:
            value = parse(value)
        except UnreadableNoteError:
            break
    return value


def as_html(value: Any) -> str | None:
    """The HTML of an editor's document or a FHIR narrative, and None for any other value."""
    if isinstance(value, dict) and isinstance(value.get("div"), str) and value.keys() <= {"div", "status", "id"}:
        return f"<div>{value['div']}</div>"
    with suppress(AttributeError, LookupError, TypeError, ValueError):
        return editor_html(value)
    raise UnreadableNoteError("malformed", "a misshapen editor document")


def _number(text: str) -> str:
    """One spelling for 1, 1.0 and 1e0, which programs exchange freely when they save a document again."""
    number = _EXACT.normalize(_EXACT.create_decimal(text))
    return f"{number:f}" if abs(number.adjusted()) < _LONGEST_PLAIN_NUMBER else str(number)


def _not_json(constant: str) -> NoReturn:
    raise ValueError(constant)


_DECODER = json.JSONDecoder(parse_int=str, parse_float=_number, parse_constant=_not_json)


def parse(text: str) -> Any:
    text = text.removeprefix("\ufeff").strip()
    try:
        document = _DECODER.decode(text) if text else None
    except RecursionError:
        problem = UnreadableNoteError("too_deep", f"nested beyond {MAX_DEPTH} levels")
    except (ValueError, ArithmeticError):
        problem = UnreadableNoteError("malformed", "malformed JSON")
    else:
        if text.count("{") + text.count("[") > MAX_DEPTH:
            _check_nesting(document)
        return document
    # Raised out here because the decoder's error, which would be chained to it, holds the whole note.
    raise problem


def _check_nesting(document: Any) -> None:
    """A level at a time, which is three times as quick as recursion."""
    level, depth = [document] if type(document) in _CONTAINERS else [], 0
    while level:
        check_depth(depth := depth + 1)
        level = [
            child
            for parent in level
            for child in (parent.values() if type(parent) is dict else parent)
            if type(child) in _CONTAINERS
        ]


def _members(value: Any) -> list[_Member]:
    """In order for a list, and sorted for an object."""
    if isinstance(value, list):
        return [_list_member(member) for member in value]
    if not isinstance(value, dict):
        return []
    names = value.keys() - FHIR_STAMPS if "resourceType" in value else value.keys()
    return [_Member(name, value[name]) for name in sorted(names, key=lambda name: (section_key(name), name))]


def _list_member(value: Any) -> _Member:
    if not isinstance(value, dict) or "resourceType" in value:
        return _Member("", value)
    # A "name" is a heading only beside a section's text: elsewhere it is a drug's or a person's.
    keys = ("title",) if _SECTION_TEXTS.isdisjoint(value) else ("title", "heading", "header", "label", "name")
    if not (key := next((key for key in keys if isinstance(value.get(key), str)), None)):
        return _Member("", value)
    title, content = value[key], {name: part for name, part in value.items() if name != key}
    if key != "title" and len(content) == 1:
        return _Member(title, next(iter(content.values())), True)
    if content.keys() <= _FHIR_SECTION_FIELDS:
        # What a reader sees of a FHIR section is its narrative. Its codes come and go with its title.
        return _Member(title, [content.get("text") or content.get("entry"), content.get("section")], True)
    return _Member(title, content, True)


def _is_attachment(value: dict[str, Any]) -> bool:
    return isinstance(value.get("data"), str) and isinstance(value.get("contentType"), str)


def _decoded(attachment: dict[str, Any]) -> str:
    """An attachment's size, hash and time of creation follow from its text, or are stamps."""
    kind = attachment["contentType"].lower()
    charset = _CHARSET.search(kind)
    text = None
    if kind.startswith("text/") or "html" in kind:
        with suppress(ValueError, LookupError):
            text = b64decode(attachment["data"]).decode(charset[1] if charset else "utf-8")
    if text is None:
        raise UnreadableNoteError("format", "an attachment that is not text")
    refuse_opaque(text)
    return text
