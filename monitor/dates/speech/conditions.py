"""Conditions that are spoken after a day: "Come back on the 12th. Only if it gets worse."

A condition needs a consequence. "If it gets worse, call us" has its own. One that has none belongs to the last thing
that was proposed. That is grammar and not a matter of odds, so it overrules the labeller.
"""

from collections.abc import Iterator
from itertools import pairwise, takewhile

from monitor.dates.languages import JAPANESE
from monitor.dates.speech.phrases import DAY, Phrase
from monitor.dates.speech.words import STOP, TURN

_WORDS_READ = 60
_LONGEST_CLAUSE = 10  # words; a longer run without punctuation probably holds a second clause
# These sets hold the names of lists in words.*.toml.
_CONDITIONS = frozenset({"if", "unless", "as_needed"})
_OTHER_PLANS = frozenset({"drug", "activity", "contact", "urgent", "carer", "put_off"})
_OTHER_SUBJECTS = _OTHER_PLANS | {"test", "procedure"}
_CONSEQUENCES = _OTHER_PLANS | {"will", "you_may", "attend", "visit", "else"}
_CONVENIENCE = frozenset({"yes", "ask", "hour", "life", "that_day"})  # "if mornings suit you"
_HEALTH = frozenset({"symptom", "heal"})

_Said = list[tuple[str, str]]
"""Words with their cues."""


def under_later_conditions(phrases: list[Phrase]) -> set[Phrase]:
    """A day that is only echoed shares the condition of its echo, as in "In a week. A week? Only if it hurts"."""
    found = set(filter(_has_later_condition, phrases))
    for echo, phrase in pairwise(reversed(phrases)):
        is_echo = echo.token.values == phrase.token.values and echo.place - phrase.place <= _LONGEST_CLAUSE
        if is_echo and echo in found:
            found.add(phrase)
    return found


def _has_later_condition(phrase: Phrase) -> bool:
    cues = list(takewhile(DAY.__ne__, phrase.cues_near(0, _WORDS_READ)[1:]))
    if _CONDITIONS.isdisjoint(cues):
        return False
    for number, sentence in enumerate(_sentences(list(zip(phrase.words_near(0, _WORDS_READ)[1:], cues, strict=False)))):
        places = [place for place, (_, cue) in enumerate(sentence) if cue in _CONDITIONS]
        if places and phrase.turn.language is JAPANESE:
            return _governs_in_japanese(sentence[: places[-1]], sentence[places[-1] :], is_days_sentence=not number)
        if places:
            return _governs_in_english(sentence[: places[0]], sentence[places[0] :], is_days_sentence=not number)
        if len(sentence) > 2 * _LONGEST_CLAUSE or (number and _cues(sentence) & _OTHER_SUBJECTS):
            break
    return False


def _sentences(said: _Said) -> Iterator[_Said]:
    start = 0
    for end, (word, _) in enumerate(said):
        if word in (STOP, TURN, "?"):
            yield said[start:end]
            start = end + 1


def _cues(said: _Said) -> set[str]:
    return {cue for _, cue in said}


def _governs_in_english(lead: _Said, rest: _Said, *, is_days_sentence: bool) -> bool:
    """`lead` comes before the word for "if". The condition runs from there to a comma, and a consequence may follow."""
    if _cues(lead) & (_OTHER_PLANS | {"will", "and", "or", "else"}):
        return False
    if len(lead) > (_LONGEST_CLAUSE if is_days_sentence else 4):
        return False
    words = [word for word, _ in rest]
    comma = words.index(",") if "," in words else len(words)
    condition, said = _cues(rest[:comma]), _cues(rest)
    if "unless" in condition and condition & _HEALTH != {"heal"}:  # "unless it gets worse" leaves the visit standing
        return False
    if condition & _CONVENIENCE and not condition & _HEALTH:
        return False
    if said & {"no_need", "cancel"}:  # "If it's gone by then, you needn't come."
        return bool(condition & _HEALTH) and not said & _OTHER_SUBJECTS
    if {"only", "just"} & {*(word for word, _ in lead[-3:]), *words[:3]}:
        return True
    # A new sentence continues the last only after a word such as "but" or "that's". "What if it bleeds?" does not.
    continues = is_days_sentence or (bool(lead) and (lead[-1][0] == "," or lead[0][1] in ("but", "so", "change")))
    ends_there = comma <= _LONGEST_CLAUSE and len(rest) - comma <= 2
    return continues and ends_there and not condition & _CONSEQUENCES


def _governs_in_japanese(lead: _Said, rest: _Said, *, is_days_sentence: bool) -> bool:
    """The word for "if" ends its clause, so `lead` is the condition, and `rest` would hold a consequence."""
    condition, after = _cues(lead), _cues(rest)
    is_even_if = "".join(word for word, _ in rest[:2]) == "ても"
    if is_even_if or condition & {"life", "unable", "that_day", "when", "hour"}:
        return False
    if condition & _OTHER_PLANS and not is_days_sentence:
        return False
    if "no_need" in after:
        return not after & _OTHER_SUBJECTS
    # What follows a bare condition is grammar in kana, as in の話ですけどね. A consequence has words in kanji.
    has_kanji = any(not cue and word >= "一" and word != "話" for word, cue in rest)
    return not has_kanji and not after & (_CONSEQUENCES | _OTHER_SUBJECTS | {"offer", "ask", "heal"})
