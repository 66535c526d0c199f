"""What a language must supply. Patterns are written for folded text: lower case, with full-width forms made plain."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date
from enum import Enum, auto
from functools import cached_property

_GRAMMAR_REACH = 50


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

    def last_end(self, text: str, start: int, end: int) -> int:
        """The end of the last match between `start` and `end`, or `start` itself."""
        return max((found.end() for found in self.regex.finditer(text, start, end)), default=start)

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
class Calendar:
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


@dataclass(frozen=True, eq=False)
class Talk:
    """How a language shows what a date is about, and whether it was agreed."""

    noise: Pattern  # deleted before anything is read
    sentence_end: Pattern
    clause_end: Pattern
    new_sentence: Pattern  # opens the words after a visit's day, where no full stop was written
    topics: Pattern  # one named group for each `subjects.Cue`

    # Grammar that touches a mention and makes it something other than a day to come on.
    not_a_day_before: Pattern
    not_a_day_after: Pattern
    from_today: Pattern  # ends "in two weeks" and 2週間後, which no later word can make a duration
    from_now: Pattern  # the same, after the length
    booked_for: Pattern  # the same, before it: "make an appointment at the desk for"
    duration_before: Pattern
    duration_after: Pattern
    other_start_before: Pattern  # "two weeks after the operation" counts from a day that we do not know
    other_start_after: Pattern
    plain: Pattern  # all that a clause holds when it only names a day, or only acknowledges one
    ahead: Pattern  # makes a length of time a day to come: "in", 後
    own_affairs: Pattern  # a clause about the speaker's life, or about what will happen unaided
    prospect: Pattern  # what the patient may do or expect: "you can golf"
    confirmation: Pattern  # "see you then"
    plan: Pattern  # a clause that settles something for both sides, whatever the verb
    wait: Pattern  # stands before a length of time that is to be sat out
    afterwards: Pattern  # joins a wait to the visit that ends it: "give it a week, then come back"

    open_question: Pattern  # "how long", "when": the next day spoken answers it
    subsequently: Pattern  # leads from the next visit to the one after

    condition: Pattern  # "if it gets worse"
    condition_over: Pattern  # "otherwise"
    condition_after: Pattern

    rejected_before: Pattern  # "instead of the 12th"
    rejected_after: Pattern
    denied_before: Pattern  # a negation that governs the visit: "no need to see you in"
    denied_after: Pattern
    left_open: Pattern  # "we'll sort it out later"
    contrast: Pattern  # "but", after a tentative day
    earlier_one: Pattern  # picks from the days on offer
    later_one: Pattern
    alternative: Pattern  # between two days on offer
    decline: Pattern  # turns a day down wherever it is said
    rebuff: Pattern  # turns a day down in the same breath or the next
    excuse: Pattern  # turns a day down only when it points at one, or answers a request
    that_day: Pattern
    pointing_back: Pattern  # in "that's full, the 13th", it is not the 13th that is full
    other_subject: Pattern  # stands before an objection that is not to the day: "the brace" doesn't work
    time_of_day: Pattern  # an objection to the hour leaves the day standing
    refusal: Pattern  # opens a reply that says no
    assent: Pattern  # opens a reply that says yes
    acknowledgement: Pattern  # opens a reply that takes note: "okay"
    accept: Pattern
    change: Pattern  # what follows replaces what went before
    change_after: Pattern
    tentative: Pattern  # stands before a day that the speaker is about to take back
    negation: Pattern
    pivot: Pattern  # "then": the same, in answer to something said against the day
    request: Pattern  # the same, if nobody objects
    keep: Pattern  # back to what went before

    def is_not_a_day(self, kind: Kind, before: str, said: str, after: str) -> bool:
        """A duration, a frequency, a deadline or a time past."""
        before = before[-_GRAMMAR_REACH:]
        if self.not_a_day_before.within(before) or self.not_a_day_after.opens(after):
            return True
        if kind not in LENGTHS:
            return False
        if self.from_now.opens(after) or self.booked_for.within(before):
            return False
        lasts = self.duration_after.opens(after) and not self.from_today.within(before + said)
        return lasts or self.duration_before.within(before)

    def counts_from_another_day(self, before: str, said: str, after: str) -> bool:
        follows = self.other_start_after.opens(after) and not self.from_today.within(before + said)
        return follows or self.other_start_before.within(before)

    def condition_in_force(self, text: str, start: int, end: int) -> bool:
        """Searched in place: a slice that cut "see if" in two would leave a condition."""
        opened = self.condition.last_end(text, start, end)
        return opened > start and not self.condition_over.within(text[opened:end])

    def objection_in(self, text: str) -> re.Match[str] | None:
        return self.decline.regex.search(text) or self.rebuff.regex.search(text) or self.excuse.regex.search(text)


@dataclass(frozen=True, eq=False)
class Language:
    calendar: Calendar
    talk: Talk


def named(groups: Mapping[str, tuple[str, ...]], before: str = "", after: str = "") -> Pattern:
    """One pattern whose matches tell by `lastgroup` which list they came from. Earlier lists win."""
    return Pattern(*(f"(?P<{name}>{'|'.join(words)})" for name, words in groups.items()), before=before, after=after)


# Dates in figures, the same in both languages. `first` and `second` are a month and a day in either order.
_NOT_AN_AMOUNT = r"(?![\d/]|[.:]\d| ?(?:tab|pill|dose|mg|ml|cup|tsp|hour|錠|包|量))"
NUMERIC_DATES = (
    (Kind.DATE, r"(?P<year>(?:19|20)\d\d)[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?!\d)"),
    (Kind.DATE, r"(?<![/.])(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>(?:19|20)\d\d)(?!\d)"),
    (Kind.DATE, r"(?<![/.])(?P<first>\d\d?)[-/](?P<second>\d\d?)[-/](?P<year>(?:19|20)\d\d)(?!\d)"),
    (Kind.DATE, rf"(?<![/.:])(?P<first>\d\d?)/(?P<second>\d\d?)(?:/(?P<year>\d\d))?{_NOT_AN_AMOUNT}"),
)
