"""Each spoken day with the words around it. A weekday is joined to the date, week or interval that it belongs to."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import groupby

from monitor.dates.decision import Evidence
from monitor.dates.subjects import cues
from monitor.dates.tokens import Token, find_tokens
from monitor.dates.transcript import Transcript, Turn, quote
from monitor.dates.vocabulary import Kind, Pattern, Talk

# Looking no further than this from any phrase keeps the work linear, even in speech with no punctuation.
REACH = 100
EARSHOT = 2 * REACH  # how long a subject stays under discussion
_SIDE_BY_SIDE = 12
_COMMA = Pattern(r"[^,、]*[,、]")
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
    sequel: str  # the clause after `tail`, if that has no day of its own; or the tail of a day just beside

    @property
    def is_a_day(self) -> bool:
        return not self.talk.is_not_a_day(self.token.kind, self.before, self.said, self.after)

    def is_explained_by(self, words: str) -> bool:
        """In "four weeks, sorry, five weeks, I'm out that week", the objection is to the day that was corrected."""
        talk = self.talk
        corrects = self.token.kind is Kind.INTERVAL and len(self.before) < 2 * _SIDE_BY_SIDE
        if not (corrects and talk.change.within(self.before) and talk.that_day.within(words)):
            return False
        return not (talk.change.within(words) or talk.contrast.within(words) or talk.refusal.opens(words))

    @property
    def around(self) -> str:
        return f"{self.lead} {self.tail}"

    @property
    def talk(self) -> Talk:
        return self.turn.language.talk


def find_phrases(transcript: Transcript) -> list[Phrase]:
    return [phrase for turn in transcript.turns for phrase in _phrases_of(turn, transcript.text)]


def evidence_for(phrases: Iterable[Phrase]) -> tuple[Evidence, ...]:
    in_order = sorted(phrases, key=lambda phrase: phrase.token.start)
    return tuple(
        evidence
        for turn, said in groupby(in_order, key=lambda phrase: phrase.turn)
        for evidence in quote(turn, [(phrase.token.start, phrase.token.end) for phrase in said])
    )


def _phrases_of(turn: Turn, text: str) -> list[Phrase]:
    talk = turn.language.talk
    joined = _join_weekdays(list(find_tokens(text, turn.language.calendar, turn.start, turn.end)), turn, text)
    phrases: list[Phrase] = []
    for place, (token, weekday) in reversed(list(enumerate(joined))):
        last_end = joined[place - 1][0].end if place else turn.start
        following = phrases[-1] if phrases and phrases[-1].token.start - token.end < REACH else None
        before = text[max(last_end, token.start - REACH) : token.start]
        after = text[token.end : following.token.start if following else min(turn.end, token.end + REACH)]
        said = text[token.start : token.end]
        lead = _lead(before, said, talk, after_phrase=place > 0 and token.start - last_end < REACH)
        phrases.append(
            Phrase(token, weekday, turn, said, before, after, lead, *_tail_and_sequel(after, following, talk))
        )
    return phrases[::-1]


def _lead(before: str, said: str, talk: Talk, *, after_phrase: bool) -> str:
    """Where two phrases share a clause, a comma between them divides its words."""
    start = max((found.end() for found in talk.clause_end.regex.finditer(before + said[0])), default=0)
    if not start and after_phrase:
        start = _COMMA.end_from(before, 0)
    return before[start:]


def _tail_and_sequel(after: str, following: Phrase | None, talk: Talk) -> tuple[str, str]:
    ends = [found.end() for found in talk.clause_end.regex.finditer(after)]
    if following and not ends:
        side_by_side = len(after) < _SIDE_BY_SIDE and talk.plain.fills(after)
        return after[: _COMMA.end_from(after, 0) or None], following.tail if side_by_side else ""
    tail_end = ends[0] if ends else len(after)
    ends += [] if following else [len(after)]
    sequel_end = next((end for end in ends if _says_something(after[tail_end:end], talk)), tail_end)
    return after[:tail_end], after[tail_end:sequel_end]


def _says_something(clause: str, talk: Talk) -> bool:
    return not talk.plain.fills(clause) or bool(cues(clause, talk))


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
