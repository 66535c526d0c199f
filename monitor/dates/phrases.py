"""Each spoken day with the words around it. A weekday is joined to the date, week or interval that it belongs to."""

from dataclasses import dataclass, replace

from monitor.dates.tokens import Token, find_tokens
from monitor.dates.transcript import Transcript, Turn
from monitor.dates.vocabulary import Kind, Talk

# Looking no further than this from any phrase keeps the work linear, even in speech with no punctuation.
REACH = 100
_TAKES_A_WEEKDAY = ((Kind.DATE,), (Kind.WEEK, Kind.SHIFT, Kind.INTERVAL))


@dataclass(frozen=True)
class Phrase:
    token: Token
    weekday: int | None
    turn: Turn
    said: str
    before: str  # back to the last phrase or the start of the turn
    after: str
    lead: str  # the end of `before` that is in the phrase's own clause
    tail: str

    @property
    def talk(self) -> Talk:
        return self.turn.language.talk


def find_phrases(transcript: Transcript) -> list[Phrase]:
    return [phrase for turn in transcript.turns for phrase in _phrases_of(turn, transcript.text)]


def _phrases_of(turn: Turn, text: str) -> list[Phrase]:
    tokens = list(find_tokens(text, turn.language.calendar, turn.start, turn.end))
    if not tokens:
        return []
    joined = _join_weekdays(tokens, turn, text)
    ends = [turn.start, *(token.end for token, _ in joined)]
    starts = [*(token.start for token, _ in joined[1:]), turn.end]
    clause_end = turn.language.talk.clause_end.regex
    phrases = []
    for (token, weekday), last_end, next_start in zip(joined, ends, starts, strict=False):
        before = text[max(last_end, token.start - REACH) : token.start]
        after = text[token.end : min(next_start, token.end + REACH)]
        opened = max((found.end() for found in clause_end.finditer(before + text[token.start])), default=0)
        closed = clause_end.search(after)
        lead, tail = before[opened:], after[: closed.end() if closed else None]
        phrases.append(Phrase(token, weekday, turn, text[token.start : token.end], before, after, lead, tail))
    return phrases


def _join_weekdays(tokens: list[Token], turn: Turn, text: str) -> list[tuple[Token, int | None]]:
    weekdays: dict[int, int] = {}
    absorbed = set()
    for place in (place for place, token in enumerate(tokens) if token.kind is Kind.WEEKDAY):
        neighbours = [
            other
            for other in (place - 1, place + 1)
            if 0 <= other < len(tokens) and other not in weekdays and other not in absorbed
            if _glued(tokens[min(place, other)], tokens[max(place, other)], turn, text)
        ]
        owner = next((other for kinds in _TAKES_A_WEEKDAY for other in neighbours if tokens[other].kind in kinds), None)
        if owner is not None:
            weekday, token = tokens[place], tokens[owner]
            weekdays[owner] = weekday.values["weekday"]
            tokens[owner] = replace(token, start=min(token.start, weekday.start), end=max(token.end, weekday.end))
            absorbed.add(place)
    return [(token, weekdays.get(place)) for place, token in enumerate(tokens) if place not in absorbed]


def _glued(first: Token, second: Token, turn: Turn, text: str) -> bool:
    return second.start - first.end < REACH and turn.language.calendar.glue.fills(text[first.end : second.start])
