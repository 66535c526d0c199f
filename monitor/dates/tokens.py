"""Dates, weekdays and intervals in folded text, each with the place and value of its parts."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache

from monitor.dates.vocabulary import Kind, Language

_REIWA_ZERO = 2018


@dataclass(frozen=True)
class Token:
    kind: Kind
    start: int
    end: int
    values: Mapping[str, int]
    spans: Mapping[str, tuple[int, int]]

    @property
    def days(self) -> int:
        """The length of an interval."""
        unit = self.values.get("unit", 30 if self.kind is Kind.MONTHS else 1)
        return (
            self.values.get("count", 1) * self.values.get("lower_unit", unit) + self.values.get("half", 0) * unit // 2
        )

    @property
    def most_days(self) -> int:
        return max(self.days, self.values.get("upto", 0) * self.values.get("unit", 1))

    @property
    def year(self) -> int | None:
        if "era" in self.values:
            return _REIWA_ZERO + self.values["era"]
        year = self.values.get("year")
        return year + 2000 if year is not None and year < 100 else year


def find_tokens(text: str, language: Language, start: int, end: int) -> Iterator[Token]:
    if not language.hint.regex.search(text, start, end):
        return
    scanner, forms = _scanner(language)
    for found in scanner.finditer(text, start, end):
        kind, groups = forms[str(found.lastgroup)]
        spans = {part: found.span(group) for part, group in groups if found[group]}
        values = {part: language.value(part, text[slice(*span)]) for part, span in spans.items()}
        if "first" not in values or _could_be_a_date(values["first"], values["second"]):
            yield Token(kind, found.start(), found.end(), values, spans)


def _could_be_a_date(first: int, second: int) -> bool:
    return 1 <= min(first, second) <= 12 and max(first, second) <= 31


@cache
def _scanner(language: Language) -> tuple[re.Pattern[str], dict[str, tuple[Kind, list[tuple[str, str]]]]]:
    """All the forms as one pattern. Group names must be unique there, so each gets its form's number."""
    sources, forms = [], {}
    for number, (kind, source) in enumerate(language.forms):
        forms[f"form{number}"] = kind, [(part, f"{part}{number}") for part in re.findall(r"\?P<(\w+)>", source)]
        numbered = re.sub(r"(\?P<\w+)>", rf"\g<1>{number}>", source)
        sources.append(f"(?:{numbered})(?P<form{number}>)")
    return re.compile(f"{language.opening}(?:{'|'.join(sources)})"), forms
