"""Each spoken day with the words around it. A weekday is joined to the date, week or interval that it belongs to."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import groupby

from monitor.dates.decision import Evidence, Utterances
from monitor.dates.speech.spoken_forms import SPOKEN
from monitor.dates.speech.transcript import Turn, quote, read_transcript
from monitor.dates.speech.words import TURN, find_cues, split
from monitor.dates.tokens import Token, find_tokens
from monitor.dates.vocabulary import Kind

DAY = "DAY"
"""Stands for a spoken day among the words, so that nothing is learned from which day it was."""

_REACH = 240  # characters; words further than this from any day are not read
_TAKES_A_WEEKDAY = ((Kind.DATE,), (Kind.WEEK, Kind.SHIFT, Kind.INTERVAL))


@dataclass(frozen=True, eq=False)
class Phrase:
    token: Token
    weekday: int | None
    turn: Turn
    said: str
    place: int  # in `words` and `cues`, which all the phrases of a transcript share
    words: list[str]
    cues: list[str]

    def words_near(self, before: int, after: int) -> list[str]:
        return self.words[max(0, self.place - before) : self.place + 1 + after]

    def cues_near(self, before: int, after: int) -> list[str]:
        return self.cues[max(0, self.place - before) : self.place + 1 + after]


def find_phrases(utterances: Utterances) -> list[Phrase]:
    text, turns = read_transcript(utterances)
    phrases, words, cues, end = [], [TURN], [""], 0

    def read(between: str) -> None:
        found = split(between if len(between) < 2 * _REACH else f"{between[:_REACH]}\n\n\n{between[-_REACH:]}")
        words.extend(found)
        cues.extend(find_cues(found))

    for turn in turns:
        tokens = list(find_tokens(text, SPOKEN[turn.language], turn.start, turn.end))
        for token, weekday in _join_weekdays(tokens, turn, text):
            read(text[end : token.start])
            phrases.append(Phrase(token, weekday, turn, text[token.start : token.end], len(words), words, cues))
            words.append(DAY)
            cues.append(DAY)
            end = token.end
    read(text[end : end + _REACH] + "\n")
    return phrases


def evidence_for(phrases: Iterable[Phrase]) -> tuple[Evidence, ...]:
    in_order = sorted(phrases, key=lambda phrase: phrase.token.start)
    return tuple(
        evidence
        for turn, said in groupby(in_order, key=lambda phrase: phrase.turn)
        for evidence in quote(turn, [(phrase.token.start, phrase.token.end) for phrase in said])
    )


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
    return second.start - first.end < _REACH and turn.language.glue.fills(text[first.end : second.start])
