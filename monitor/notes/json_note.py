"""A JSON note as sections: one for each key, or for each titled member of a list, as in a FHIR Composition."""

import json
from collections.abc import Iterator
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, Context
from typing import Any, NoReturn

from monitor.notes.markup import prepare
from monitor.notes.normal import normalise, section_key
from monitor.notes.note import MAX_DEPTH, Note, Section, UnreadableNoteError, check_depth
from monitor.notes.outline import prose

_EXACT = Context(prec=MAX_PREC, Emax=MAX_EMAX, Emin=MIN_EMIN)
_LONGEST_PLAIN_NUMBER = 30


def read_json(text: str, labels: frozenset[str], ignored: frozenset[str]) -> Note:
    document = _parse(text)
    values: list[str] = []

    def walk(name: str, value: Any, level: int, in_line: bool) -> list[Section]:
        """The sections of one value. As NULL equals empty, a key with nothing under it is as good as absent."""
        if not isinstance(value, dict | list):
            words = normalise(value) if isinstance(value, str | None) else json.dumps(value)
            return [Section(name, words, level)] if words else []
        below: list[Section] = []
        for child_name, key, child in _children(value):
            if key in labels and not in_line:
                values.append(_flat(walk("", _line_value(child), 0, True)))
            elif key in ignored:
                if not in_line:
                    walk(child_name, child, level + 1, False)  # the line may be inside
            else:
                below += walk(child_name, child, level + 1, in_line)
        if not any(section.name for section in below):
            return [Section(name, _flat(below), level)] if below else []
        return [Section(name, "", level), *below]

    found = walk("", document, 0, False)
    sections = tuple(found if len(found) == 1 else found[1:])
    return Note(" ".join(filter(None, values)), sections, sections)


def _number(text: str) -> str:
    """One spelling for 1, 1.0 and 1e0, which programs exchange freely when they save a document again."""
    number = _EXACT.normalize(_EXACT.create_decimal(text))
    return f"{number:f}" if abs(number.adjusted()) < _LONGEST_PLAIN_NUMBER else str(number)


def _not_json(constant: str) -> NoReturn:
    raise ValueError(constant)


_DECODER = json.JSONDecoder(parse_int=str, parse_float=_number, parse_constant=_not_json)


def _parse(text: str) -> Any:
    text = text.removeprefix("\ufeff").strip()
    try:
        document = _DECODER.decode(text) if text else None
    except RecursionError:
        problem = f"nested beyond {MAX_DEPTH} levels"
    except (ValueError, ArithmeticError):
        problem = "malformed JSON"
    else:
        if text.count("{") + text.count("[") > MAX_DEPTH:
            _check_nesting(document, 1)
        return document
    # Raised out here because the decoder's error, which would be chained to it, holds the whole note.
    raise UnreadableNoteError(problem)


def _check_nesting(value: Any, depth: int) -> None:
    if isinstance(value, dict | list):
        check_depth(depth)
        for child in value.values() if isinstance(value, dict) else value:
            _check_nesting(child, depth + 1)


def _children(value: dict[str, Any] | list[Any]) -> Iterator[tuple[str, str, Any]]:
    """The name, key and value of each member: in order for a list, and sorted for an object."""
    if isinstance(value, list):
        for member in value:
            if isinstance(member, dict) and isinstance(member.get("title"), str) and "resourceType" not in member:
                content = {name: part for name, part in member.items() if name != "title"}
                yield normalise(member["title"]), section_key(member["title"]), content
            else:
                yield "", "", member
    elif _is_narrative(value):
        yield "", "", _narrative_text(value["div"])
    else:
        # A FHIR server rewrites `meta` on every save.
        names = (name for name in value if name != "meta" or "resourceType" not in value)
        for key, name, written in sorted((section_key(name), normalise(name), name) for name in names):
            yield name, key, value[written]


def _is_narrative(value: Any) -> bool:
    return isinstance(value, dict) and isinstance(value.get("div"), str) and value.keys() <= {"div", "status", "id"}


def _narrative_text(div: str) -> str:
    from monitor.notes.html_text import html_text  # lxml is slow to import, and only FHIR needs it here

    return prose(prepare(html_text(div)).split("\n")).without_markers


def _line_value(value: Any) -> Any:
    """The codes and references of a FHIR section come and go with it, as its title does."""
    if isinstance(value, dict) and (_is_narrative(value.get("text")) or value.keys() == {"text"}):
        return [value["text"], value.get("section")]
    if isinstance(value, dict) and "emptyReason" in value:
        return None
    return value


def _flat(sections: list[Section]) -> str:
    parts = (part for section in sections for part in (section.name and f"{section.name}:", section.text))
    return " ".join(filter(None, parts))
