"""What is said about a day after it is put forward: yes, no, or back to the one before."""

from monitor.dates.context import Cue, cues
from monitor.dates.phrases import EARSHOT
from monitor.dates.table import Table
from monitor.dates.vocabulary import Talk


def hear_reply(table: Table, text: str, start: int, end: int) -> None:
    """Act on what is said, between `start` and `end`, about the day last put forward."""
    if table.last is None:
        return
    phrase = table.last.phrase
    talk = phrase.talk
    heard = text[start : max(start, min(end, phrase.token.end + EARSHOT))]
    for number, turn in enumerate(heard.split("\n"), start=text.count("\n", phrase.token.end, start) if heard else 0):
        answers_request = table.requested and number == 1
        if _objects(turn, talk, number, answers_request):
            table.decline_all()
        elif answers_request and table.replaced and not _agrees(turn, talk):
            table.standing = {}  # an answer that we cannot read settles nothing
        if talk.keep.within(turn):
            table.go_back()


def _agrees(turn: str, talk: Talk) -> bool:
    signs = (talk.assent, talk.accept, talk.pivot, talk.change, talk.time_of_day)
    booking = not {Cue.OFFER, Cue.ATTEND, Cue.RETURNING}.isdisjoint(cues(turn, talk))
    return booking or talk.plain.fills(turn) or any(sign.within(turn) for sign in signs)


def _objects(turn: str, talk: Talk, turns_later: int, answers_request: bool) -> bool:
    if answers_request and talk.refusal.opens(turn) and not talk.accept.within(turn):
        return True
    if talk.that_day.within(turn) or (answers_request and not talk.assent.opens(turn)):
        objection = talk.objection_in(turn)
    else:
        objection = talk.decline.regex.search(turn) or (talk.rebuff.regex.search(turn) if turns_later <= 1 else None)
    if objection is None or talk.accept.within(turn[objection.end() :]):
        return False
    sentence = talk.sentence_end.regex.split(turn[: objection.end()])[-1]
    return not talk.time_of_day.within(sentence) and not talk.condition.within(sentence)
