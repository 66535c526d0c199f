"""A transcript as one folded text without fillers, and the way back to the words as they were given."""

from bisect import bisect_right
from dataclasses import dataclass

from monitor.dates.decision import Evidence, Utterance, Utterances
from monitor.dates.languages import ENGLISH, JAPANESE, compose, fold, language_of, places_before_composing
from monitor.dates.vocabulary import Language, Pattern

_NUMERAL = r"[\d一二三四五六七八九十]"
# Deleted before anything is read. A repeat that can fail is bounded, so that a long hesitation costs linear time.
_FILLERS = {
    ENGLISH: Pattern(
        r"(?:^|(?: ?,)? )(?:u[hm]+|erm|(?<!the )er|hmm+|ah|mm+)\b(?: ?,)?|(?<=, )you know ?, ?",
        r" (?=[ ,.?!]|n't|na\b|'s\b)",  # some transcribers write "do n't" and "gon na"
    ),
    JAPANESE: Pattern(
        r"(?:(?<![変考答さ])え[ーえ〜]{0,6}っ?と[ー〜]*|え[ー〜]+|あの[ーう〜]+|あの(?=、)"
        r"|その[ー〜]+|あ[ー〜]+|う[ー〜]+んと?|ん[ー〜]+と?|まあ)[、,]?",
        rf"(?<!{_NUMERAL}) | (?!{_NUMERAL})",  # spaces, except those that keep two numbers apart
    ),
}


@dataclass(frozen=True)
class Turn:
    number: int
    original: str
    language: Language
    start: int
    end: int


def read_transcript(utterances: Utterances) -> tuple[str, list[Turn]]:
    """The text, with a line for each turn, and where each turn lies in it."""
    lines, turns, start = [], [], 0
    for number, utterance in enumerate([utterances] if isinstance(utterances, str) else utterances):
        if isinstance(utterance, str):
            original = utterance
        else:
            original = utterance.text if isinstance(utterance, Utterance) else utterance["text"]
        language = language_of(original)
        line = _FILLERS[language].regex.sub("", _folded(original))
        lines.append(line)
        turns.append(Turn(number, original, language, start, start + len(line)))
        start += len(line) + 1
    return "\n".join(lines), turns


def quote(turn: Turn, spans: list[tuple[int, int]]) -> list[Evidence]:
    """The original words at these spans of the transcript's text, all within one turn."""
    places, deleted = [0], [0]
    for noise in _FILLERS[turn.language].regex.finditer(_folded(turn.original)):
        places.append(noise.start() - deleted[-1])
        deleted.append(deleted[-1] + len(noise[0]))

    def restore(place: int) -> int:
        return place - turn.start + deleted[bisect_right(places, place - turn.start) - 1]

    given = places_before_composing(turn.original)
    restored = ((given[restore(start)], given[restore(end - 1) + 1]) for start, end in spans)
    return [Evidence(turn.number, start, end, turn.original[start:end]) for start, end in restored]


def _folded(original: str) -> str:
    return fold(compose(original)).replace("\n", " ")
