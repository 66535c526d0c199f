"""What is said about a day after it is put forward: yes, no, or back to the one before."""

from monitor.dates.phrases import EARSHOT
from monitor.dates.subjects import Cue, cues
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
        if number == 0 and table.replaced and phrase.is_explained_by(turn):
            continue
        answers_request = table.requested and number == 1
        taken_back = number == 0 and talk.tentative.within(phrase.lead) and talk.contrast.within(turn)
        if taken_back or _objects(turn, talk, number, answers_request) or _leaves_it_open(turn, talk, number):
            table.decline_all()
        elif table.choosing and number and talk.earlier_one.within(turn) != talk.later_one.within(turn):
            table.choose(0 if talk.earlier_one.within(turn) else -1)
        elif answers_request and table.replaced and not _agrees(turn, talk):
            table.standing = {}  # an answer that we cannot read settles nothing
        if talk.keep.within(turn):
            table.go_back()


def _leaves_it_open(turn: str, talk: Talk, turns_later: int) -> bool:
    """Reasons are endless, so any plan of one's own for "that day" counts as one, unless the day is accepted too."""
    if found := talk.left_open.regex.search(turn):
        return not talk.condition.within(turn[: found.start()])
    if turns_later != 1 or not (talk.that_day.within(turn) and talk.own_affairs.within(turn)):
        return False
    if "?" in turn or talk.acknowledgement.opens(turn) or talk.request.within(turn) or talk.confirmation.within(turn):
        return False
    return not _agrees_outright(turn, talk)


def _agrees_outright(turn: str, talk: Talk) -> bool:
    booking = not {Cue.OFFER, Cue.ATTEND, Cue.RETURNING}.isdisjoint(cues(turn, talk))
    return booking or talk.accept.within(turn) or talk.time_of_day.within(turn)


def _agrees(turn: str, talk: Talk) -> bool:
    signs = (talk.assent, talk.pivot, talk.change)
    return _agrees_outright(turn, talk) or talk.plain.fills(turn) or any(sign.within(turn) for sign in signs)


def _objects(turn: str, talk: Talk, turns_later: int, answers_request: bool) -> bool:
    if answers_request and talk.refusal.opens(turn) and not talk.accept.within(turn):
        return True
    if turns_later == 1 and not answers_request and talk.accept.opens(turn) and not talk.contrast.within(turn):
        objection = talk.decline.regex.search(turn)  # "Great, I'm off that day"
    elif talk.that_day.within(turn) or (answers_request and not talk.assent.opens(turn)):
        objection = talk.objection_in(turn)
    else:
        objection = talk.decline.regex.search(turn) or (talk.rebuff.regex.search(turn) if turns_later <= 1 else None)
    if objection is None or talk.accept.within(turn[objection.end() :]):
        return False
    if turns_later == 0 and talk.other_subject.within(turn[: objection.start()]):
        return False
    sentence = talk.sentence_end.regex.split(turn[: objection.end()])[-1]
    return not talk.time_of_day.within(sentence) and not talk.condition.within(sentence)
