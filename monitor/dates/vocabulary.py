"""What a language must supply. Patterns are written for folded text: lower case, with full-width forms made plain."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from enum import Enum, auto
from functools import cached_property


class Pattern:
    """Alternatives, compiled on first use so that importing the library stays quick."""

    def __init__(self, *alternatives: str, before: str = "", after: str = "") -> None:
        self.source = f"{before}(?:{'|'.join(alternatives)}){after}"

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return re.compile(self.source)

    def within(self, text: str) -> bool:
        return self.regex.search(text) is not None

    def opens(self, text: str) -> bool:
        return self.regex.match(text) is not None

    def end_from(self, text: str, start: int) -> int:
        """The end of a match at `start`, or `start` itself."""
        found = self.regex.match(text, start)
        return found.end() if found else start

    def fills(self, text: str) -> bool:
        return self.regex.fullmatch(text) is not None


class Kind(Enum):
    """What a token says, and the parts that its form may name."""

    DATE = auto()  # day, or nth and weekday; month or ahead (in months); year or era
    WEEKDAY = auto()  # weekday; ahead ("next Friday")
    INTERVAL = auto()  # count and unit (in days); start or weekday, to count from a later day
    COUNT = auto()  # count, of the unit last spoken: "make it three"
    NEAR_DAY = auto()  # count: "tomorrow"
    SHIFT = auto()  # count and unit, from the date last spoken; back
    WEEK = auto()  # ahead (in weeks); same (weekday as today)
    RANGE = auto()  # count, upto and unit
    MONTHS = auto()  # count, upto and unit; half
    MONTH = auto()  # month, or ahead (in months)
    SEASON = auto()


LENGTHS = frozenset({Kind.INTERVAL, Kind.RANGE, Kind.MONTHS})
MONTH_SCALE = frozenset({Kind.MONTHS, Kind.MONTH, Kind.SEASON})


@dataclass(frozen=True, eq=False)
class Language:
    """How a language says and writes dates."""

    hint: Pattern  # in every token, and cheap: text without it is not searched
    opening: str  # true where a token may start
    forms: tuple[tuple[Kind, str], ...]  # at one place in the text, the first that matches wins
    value: Callable[[str, str], int]  # a part's name and words, to its number
    spell: Callable[[str, int, str], str]  # a part's name and number, to words in the style of a sample
    write_date: Callable[[date], str]
    write_interval: Callable[[int, int], str]  # from a count and a unit
    write_months: Callable[[Kind, str], str]  # month-scale speech, as it would stand in a line
    preposition: Pattern  # ends the text before a token, and goes when the token is replaced whole
    postposition: Pattern  # the same, after it
    glue: Pattern  # all that may stand between a weekday and the date or week that it belongs to
    misheard: tuple[tuple[int, int], ...]


# Dates in figures, the same in both languages. `first` and `second` are a month and a day in either order.
_NOT_AN_AMOUNT = r"(?![\d/]|[.:]\d| ?(?:tab|pill|dose|mg|ml|cup|tsp|hour|錠|包|量))"
NUMERIC_DATES = (
    (Kind.DATE, r"(?P<year>(?:19|20)\d\d)[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?!\d)"),
    (Kind.DATE, r"(?<![/.])(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>(?:19|20)\d\d)(?!\d)"),
    (Kind.DATE, r"(?<![/.])(?P<first>\d\d?)[-/](?P<second>\d\d?)[-/](?P<year>(?:19|20)\d\d)(?!\d)"),
    (Kind.DATE, rf"(?<![/.])(?<!\d:)(?P<first>\d\d?)/(?P<second>\d\d?)(?:/(?P<year>\d\d))?{_NOT_AN_AMOUNT}"),
)
