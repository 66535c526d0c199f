"""Finds the tokens of a written line that give its appointment, passing over scores, doses and other dates."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from monitor.dates import line_words as words
from monitor.dates.days import months_on, next_occurrence, real_date
from monitor.dates.languages import ENGLISH, JAPANESE, compose, fold, language_of
from monitor.dates.line_claims import Claim, Setting, claim_of, is_plain, may_say_it_again, setting_of
from monitor.dates.tokens import Token, find_tokens
from monitor.dates.vocabulary import LENGTHS, Kind, Language, Pattern

_REACH = 80
_TWO_LETTERS = Pattern(r"[a-z]{2}")
_LATIN = Pattern(r"[a-z]{3}")
# As notes abbreviate lengths: 2/52, "in 3/12", "in 5/7", 4w, 3M後.
_SHORTHAND = Pattern(
    r"(?<![a-z\d/.])(?P<count>\d\d?)"
    r"(?P<unit>/52|(?:(?<=in \d)|(?<=in \d\d))(?:/12|/7|[md])|w| ?[wmd](?=後))(?![a-z\d/])後?"
)
_SHORT_UNITS = {"/52": 7, "/12": 30, "/7": 1, "w": 7, "m": 30, "d": 1}
_SCALES = frozenset({2, 3, 4, 5, 6, 10})


class Written(NamedTuple):
    token: Token
    language: Language
    is_figure: bool  # it need not be a day at all: 7/10, or "4 weeks" without "in"


Group = tuple[Written, ...]
"""Tokens that stand side by side and say one day: "Mon 12 Oct (in 4 weeks)"."""
_Placed = list[tuple[Group, Setting]]


class Line(NamedTuple):
    text: str  # composed
    folded: str
    groups: tuple[Group, ...]
    is_sure: bool  # the words show that these are the visit's; otherwise they are only the likeliest
    beside: Group  # the visit's too if it falls on the same day: "in 4 weeks for a dressing on October 12"
    tokens: Group
    kinds: frozenset[Kind]
    weekdays: frozenset[int]

    def readings(self, written: Written, since: date) -> dict[str, date]:
        """The real dates that a token can mean, by the part that holds the month. Only 10/11 and its like have two."""
        token, values = written.token, written.token.values
        if "first" in values:
            orders = (("first", "second"), ("second", "first"))
            days = {month: _on(token, values[month], values[day], since) for month, day in orders}
            days = {"first": days["first"]} if written.language is JAPANESE and days["first"] else days
        elif "day" not in values:
            days = {}
        elif "month" in values:
            days = {"month": _on(token, values["month"], values["day"], since)}
        else:
            days = {"month": months_on(since, values.get("ahead", values["day"] < since.day), values["day"])}
        real = {part: day for part, day in days.items() if day}
        return {part: day for part, day in real.items() if day.weekday() in self.weekdays} or real


def read_line(line: str) -> Line:
    line = compose(line)
    text = fold(line)
    placed = _grouped(text)
    chosen, is_sure = _choose(placed)
    beside: Group = ()
    for place, (group, setting) in enumerate(placed):
        if place - 1 in chosen and place not in chosen and not group[0].is_figure:
            if words.LISTED.fills(setting.before) and is_plain(setting.tail):  # "October 12 or October 19"
                chosen.add(place)
            elif may_say_it_again(setting):
                beside = group
    groups = tuple(placed[place][0] for place in sorted(chosen))
    tokens = tuple(written for group in groups for written in group)
    kinds = frozenset(written.token.kind for written in tokens)
    weekdays = frozenset(written.token.values["weekday"] for written in tokens if written.token.kind is Kind.WEEKDAY)
    return Line(line, text, groups, is_sure, beside, tokens, kinds, weekdays)


def names_a_time(text: str) -> bool:
    """Whether the text holds a day, interval or month that is not a score, a duration or past, whatever it is for."""
    return any(_claim(group, setting) is not Claim.NO_DAY for group, setting in _grouped(fold(compose(text))))


def _on(token: Token, month: int, day: int, since: date) -> date | None:
    return real_date(token.year, month, day) if token.year else next_occurrence(month, day, since)


def _tokens(text: str) -> Iterator[Written]:
    language = language_of(text)
    found = []
    for short in _SHORTHAND.regex.finditer(text):
        values = {"count": int(short["count"]), "unit": _SHORT_UNITS[short["unit"].strip()]}
        kind = Kind.MONTHS if values["unit"] > 7 else Kind.INTERVAL
        found.append((Token(kind, *short.span(), values, {"count": short.span("count")}), language))
    for each in (language, ENGLISH) if language is JAPANESE and _LATIN.within(text) else (language,):
        found += [(token, each) for token in find_tokens(text, each, 0, len(text))]
    end = 0
    for token, each in sorted(found, key=lambda pair: pair[0].start):
        if token.start < end < token.end:  # "Oct 1、4週後" also reads as a range
            token = next(find_tokens(text, each, end, token.end), token)
        cuts_a_word = _TWO_LETTERS.opens(text[token.end - 1 : token.end + 1])
        if token.start >= end and token.kind is not Kind.COUNT and not cuts_a_word:
            end = token.end
            yield Written(token, each, _is_figure(token, text))


def _is_figure(token: Token, text: str) -> bool:
    if token.kind in LENGTHS:
        before = text[max(0, token.start - _REACH) : token.start]
        return not (words.AHEAD_BEFORE.within(before) or words.AHEAD_WITHIN.within(text[token.start : token.end]))
    values = token.values
    if values.keys() == {"day"}:
        return True  # "the 4th and 5th fingers"
    return values.keys() == {"first", "second"} and values["first"] <= values["second"] in _SCALES


def _grouped(text: str) -> _Placed:
    """Joins the tokens that say one day: first each date with its weekday, then those with an interval."""
    placed = _placed([(written,) for written in _tokens(text)], text)
    for joins in (_is_its_weekday, _says_the_same_day):
        groups: list[Group] = []
        for group, setting in placed:
            if groups and joins(groups[-1], group, setting) and _can_join(groups[-1], group, setting):
                groups[-1] += group
            else:
                groups.append(group)
        if len(groups) < len(placed):
            placed = _placed(groups, text)
    return placed


def _placed(groups: list[Group], text: str) -> _Placed:
    placed, last_end = [], 0
    for number, group in enumerate(groups, 1):
        start, end = group[0].token.start, group[-1].token.end
        next_start = groups[number][0].token.start if number < len(groups) else len(text)
        before, after = text[max(last_end, start - _REACH) : start], text[end : min(next_start, end + _REACH)]
        if text.count("(", start, end) > text.count(")", start, end):
            after = after.replace(")", " ", 1)  # 10/5(月) CT
        placed.append((group, setting_of(before, after + "\n" * (number == len(groups)), len(before) == start)))
        last_end = end
    return placed


def _can_join(group: Group, following: Group, setting: Setting) -> bool:
    kinds = [written.token.kind for written in group]
    is_near = following[0].token.start - group[-1].token.end <= _REACH
    return is_near and not any(each.token.kind in kinds for each in following) and words.JOINT.fills(setting.before)


def _is_its_weekday(group: Group, following: Group, setting: Setting) -> bool:
    kinds, between = (group[0].token.kind, following[0].token.kind), setting.before.strip()
    if kinds == (Kind.DATE, Kind.WEEKDAY):
        return not between or (between == "(" and is_plain(setting.tail))
    return kinds == (Kind.WEEKDAY, Kind.DATE) and not words.CLAUSE_END.within(between.replace(",", ""))


def _says_the_same_day(_: Group, following: Group, setting: Setting) -> bool:
    """False for a token that has a subject of its own, as the second has in "in 4 weeks, 10/5 CT"."""
    if setting.lead == setting.before and following[0].token.kind not in LENGTHS:
        return not (setting.before.isspace() and setting.has_subject_after)
    return is_plain(setting.tail) and not words.VISIT.within(setting.tail)


def _choose(placed: _Placed) -> tuple[set[int], bool]:
    """The places of the groups that give the appointment, and whether that is sure."""
    claims = [_claim(group, setting) for group, setting in placed]
    if clear := [place for place, claim in enumerate(claims) if claim is Claim.CLEAR]:
        chosen = {clear[0], *(place for place in clear[1:] if not words.SUBSEQUENT.within(placed[place][1].lead))}
        # Opening the line is not enough where a later day is called a visit: "Oct 5, dietitian; Oct 12 knee review".
        named = [claim for claim, (_, each) in zip(claims, placed, strict=True) if words.VISIT.within(each.clause)]
        return chosen, Claim.CLEAR in named or Claim.UNKNOWN not in named
    if Claim.LIKELY in claims:
        likely = claims.index(Claim.LIKELY)
        is_named = words.VISIT.within(placed[likely][1].clause)
        # Beside a named visit, a day with a subject of its own is no rival: "OB visit in 4 weeks, EDD 1/15".
        rivals = (
            claim in (Claim.LIKELY, Claim.UNKNOWN) and place != likely and not group[0].is_figure
            for place, (claim, (group, each)) in enumerate(zip(claims, placed, strict=True))
            if not is_named or words.VISIT.within(each.clause) or is_plain(each.clause)
        )
        return {likely}, not any(rivals)
    if Claim.UNKNOWN in claims:
        return {claims.index(Claim.UNKNOWN)}, False
    # A line that opens with a test's day, and has no other, is about the visit for that test.
    is_for_a_test = claims.count(Claim.OTHER) == 1 and claims[0] is Claim.OTHER and placed[0][1].in_first_clause
    return {0} if is_for_a_test else set(), False


def _claim(group: Group, setting: Setting) -> Claim:
    token = group[0].token
    return claim_of(setting, token.kind, all(written.is_figure for written in group), "first" in token.values)
