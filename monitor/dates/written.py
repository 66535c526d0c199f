"""The tokens of a written line that give its appointment, apart from those in its annotations."""

from dataclasses import dataclass
from datetime import date

from monitor.dates.days import months_on, next_occurrence, real_date
from monitor.dates.languages import ENGLISH, JAPANESE, compose, fold, language_of
from monitor.dates.phrases import REACH
from monitor.dates.subjects import Cue, cues
from monitor.dates.tokens import Token, find_tokens
from monitor.dates.vocabulary import LENGTHS, Kind, Language, Pattern

_TIME = r"\d\d?(?::\d\d){1,2}(?: ?[ap]\.?m\b\.?)?|\d\d?(?:\.\d\d)? ?[ap]\.?m\b\.?|\d\d?時(?!間)(?:半|\d\d?分)?"
TIME = Pattern(_TIME, r"午前中?|午後|\b(?:morning|afternoon|evening|noon|[ap]m)\b", before=r"(?<!\d)")
# All that may stand between two tokens that say the same day: "in 4 weeks (around Monday, October 12)".
_JOINT = Pattern(
    r"[ ,.:、・(\[)\]=~→–—/-]|の|頃|ごろ|約|目安|予定|'",
    r"\b(?:on|in|of|the|or|around|about|approx|approximately|i\.e|time)\b",
    before="(?>",
    after="*)",
)
_ANNOTATION_END = Pattern(r"[,;、。()\[\]※*|\n]|\. | [-–—/] ")
_LATIN = Pattern(r"[a-z]{3}")
_APPOINTMENT = frozenset({Cue.RETURNING, Cue.ATTEND})


@dataclass(frozen=True)
class Written:
    token: Token
    language: Language
    group: int  # tokens of one group stand side by side


@dataclass(frozen=True)
class Line:
    text: str  # composed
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
    line = compose(line)
    text = fold(line)
    groups = _groups(text)
    edges = [0, *(edge for group in groups for edge in (group[0].token.start, group[-1].token.end)), len(text)]
    found: list[Written] = []
    given: Token | None = None
    for number, group in enumerate(groups):
        last_end, start, end, next_start = edges[2 * number : 2 * number + 4]
        before, after = text[max(last_end, start - REACH) : start], text[end : min(next_start, end + REACH)]
        if _names_no_day(group, before, text[start:end], after) or _has_other_subject(group, before, len(groups) == 1):
            continue
        day = next((written.token for written in group if written.token.kind is Kind.DATE), None)
        if not found or _says_it_again(group, before, after, day is not None and day.values == (given or day).values):
            found += group
            given = given or day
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
        if not groups or not _JOINT.fills(text[end : token.start]) or _stands_apart(token, groups[-1], text, language):
            groups.append([])
        groups[-1].append(Written(token, language, len(groups)))
        end = token.end
    return groups


def _stands_apart(token: Token, group: list[Written], text: str, language: Language) -> bool:
    said, after = text[token.start : token.end], text[token.end : token.end + REACH]
    if token.kind in LENGTHS and language.talk.is_not_a_day(token.kind, "", said, after):
        return True  # 10月12日、28日分処方
    opens_a_remark = text[token.start - 1] == "(" and text.startswith("に", token.end)  # 4週間後(10月5日に採血)
    return opens_a_remark or any(written.token.kind is token.kind for written in group)


def _names_no_day(group: list[Written], before: str, said: str, after: str) -> bool:
    talk, kind = group[0].language.talk, group[0].token.kind if len(group) == 1 else Kind.DATE
    if kind is Kind.SHIFT or talk.is_not_a_day(kind, before, said, after):
        return True
    return kind in LENGTHS and talk.counts_from_another_day(before, said, after)


def _has_other_subject(group: list[Written], before: str, alone: bool) -> bool:
    """As in "; MRI on October 5". A line whose only day is that of a test is about the visit for that test."""
    clause = _ANNOTATION_END.regex.split(before)[-1]
    lead = [cue for cue in cues(clause, group[0].language.talk) if cue is not Cue.OFFER]
    if not lead or lead[-1] in _APPOINTMENT:
        return False
    return lead[-1] is Cue.PAST or not (alone and (clause == before or lead[0] in _APPOINTMENT))


def _says_it_again(group: list[Written], before: str, after: str, is_the_date: bool) -> bool:
    """After the appointment has been given, another day with words of its own is about something else."""
    lead, tail = _ANNOTATION_END.regex.split(before)[-1], _ANNOTATION_END.regex.split(after)[0]
    said = set(cues(f"{lead} {tail}", group[0].language.talk))
    if said <= {*_APPOINTMENT, Cue.OFFER} and (is_the_date or said & _APPOINTMENT):
        return True
    return _JOINT.fills(TIME.regex.sub("", f"{lead} {tail}").replace(" at ", " ").replace(" and ", " "))
