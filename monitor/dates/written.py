"""The tokens of a written line that give its appointment, apart from those in its annotations."""

from dataclasses import dataclass
from datetime import date

from monitor.dates.context import Cue, cues
from monitor.dates.days import months_on, next_occurrence, real_date
from monitor.dates.languages import ENGLISH, JAPANESE, fold, language_of
from monitor.dates.phrases import REACH
from monitor.dates.tokens import Token, find_tokens
from monitor.dates.vocabulary import Kind, Language, Pattern

_TIME = r"\d\d?(?::\d\d){1,2}(?: ?[ap]\.?m\b\.?)?|\d\d?(?:\.\d\d)? ?[ap]\.?m\b\.?|\d\d?時(?!間)(?:半|\d\d?分)?"
TIME = Pattern(_TIME, r"午前中?|午後|\b(?:morning|afternoon|evening|noon|[ap]m)\b", before=r"(?<!\d)")
# All that may stand between two tokens that say the same day: "in 4 weeks (around Monday, October 12)".
_JOINT = Pattern(
    r"[ ,.:、・(\[)\]=~→–—/-]|の|頃|ごろ|約|目安|'|\b(?:on|in|of|the|or|around|about|approx|approximately|i\.e|time)\b",
    after="*+",
)
_ANNOTATION_END = Pattern(r"[,;、。()\[\]※*|\n]|\. | [-–—/] ")
_LATIN = Pattern(r"[a-z]{3}")
_APPOINTMENT = (Cue.RETURNING, Cue.ATTEND)
_OTHER = (Cue.PAST, Cue.ELSEWHERE, Cue.TEST, Cue.ASIDE)


@dataclass(frozen=True)
class Written:
    token: Token
    language: Language
    group: int  # tokens of one group stand side by side


@dataclass(frozen=True)
class Line:
    text: str
    folded: str
    tokens: tuple[Written, ...]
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
    text = fold(line)
    groups = _groups(text)
    edges = [0, *(edge for group in groups for edge in (group[0].token.start, group[-1].token.end)), len(text)]
    found: list[Written] = []
    for number, group in enumerate(groups):
        last_end, start, end, next_start = edges[2 * number : 2 * number + 4]
        before, after = text[max(last_end, start - REACH) : start], text[end : min(next_start, end + REACH)]
        if not _is_annotation(group, before, after, text, first=not found, alone=len(groups) == 1):
            found += group
    weekdays = frozenset(written.token.values["weekday"] for written in found if written.token.kind is Kind.WEEKDAY)
    return Line(line, text, tuple(found), frozenset(written.token.kind for written in found), weekdays)


def _on(token: Token, month: int, day: int, since: date) -> date | None:
    return real_date(token.year, month, day) if token.year else next_occurrence(month, day, since)


def _groups(text: str) -> list[list[Written]]:
    language = language_of(text)
    tokens = [(token, language) for token in find_tokens(text, language.calendar, 0, len(text))]
    if language is JAPANESE and _LATIN.within(text):
        tokens += [(token, ENGLISH) for token in find_tokens(text, ENGLISH.calendar, 0, len(text))]
        tokens.sort(key=lambda pair: pair[0].start)
    groups: list[list[Written]] = []
    end = 0
    for token, language in tokens:
        if token.start < end or token.kind is Kind.COUNT:
            continue
        if not groups or not _JOINT.fills(text[end : token.start]) or _repeats(token, groups[-1]):
            groups.append([])
        groups[-1].append(Written(token, language, len(groups)))
        end = token.end
    return groups


def _repeats(token: Token, group: list[Written]) -> bool:
    return any(written.token.kind is token.kind for written in group)


def _is_annotation(group: list[Written], before: str, after: str, text: str, *, first: bool, alone: bool) -> bool:
    talk, last = group[0].language.talk, group[-1].token
    if talk.not_a_day_before.within(before) or talk.not_a_day_after.opens(after) or last.kind is Kind.SHIFT:
        return True
    is_length = len(group) == 1 and last.kind in (Kind.INTERVAL, Kind.RANGE, Kind.MONTHS)
    if is_length and (
        talk.duration_before.within(before)
        or talk.duration_after.regex.match(text, last.end)
        or talk.other_start_after.opens(after)
    ):
        return True
    clause = _ANNOTATION_END.regex.split(before)[-1]
    lead = [cue for cue in cues(clause, talk) if cue is not Cue.OFFER]
    if lead:
        is_subject = alone and lead[-1] is not Cue.PAST and (clause == before or lead[0] in _APPOINTMENT)
        return lead[-1] in _OTHER and not is_subject
    if first:
        return False
    # After the appointment has been given, a day with words of its own is about something else.
    remark = TIME.regex.sub("", f"{clause} {_ANNOTATION_END.regex.split(after)[0]}")
    return not _JOINT.fills(remark.replace(" at ", " ").replace(" and ", " "))
