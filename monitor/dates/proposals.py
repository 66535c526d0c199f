"""How a newly spoken day bears on those before it: it repeats, pins down, rivals or replaces them."""

from dataclasses import replace
from datetime import timedelta

from monitor.dates.mentions import Mention, Precision
from monitor.dates.phrases import EARSHOT, REACH, Phrase
from monitor.dates.subjects import Cue, cues
from monitor.dates.table import Table
from monitor.dates.vocabulary import Kind


def put_forward(table: Table, mention: Mention, text: str) -> None:
    phrase = mention.phrase
    if table.last is None or not table.standing:
        table.requested = phrase.talk.request.within(phrase.around) and len(phrase.after) < REACH // 2
        table.add(mention)
    else:
        between = text[max(table.last.phrase.token.end, phrase.token.start - EARSHOT) : phrase.token.start]
        _weigh(table, mention, table.last, between)


def _weigh(table: Table, mention: Mention, last: Mention, between: str) -> None:
    phrase, talk = mention.phrase, mention.phrase.talk
    same_turn, pins_down = last.phrase.turn is phrase.turn, _pins_down(mention, last)
    changed, excused = _is_a_change(phrase, last.phrase, between), _is_excused(phrase, between)
    asked = (talk.request.within(phrase.around) or "?" in phrase.after[: len(phrase.tail) + 1]) and not (
        same_turn and pins_down
    )
    supersedes = changed or ((asked or excused) and not (pins_down and last.allows(mention.date)))

    if talk.alternative.fills(between) and last.precision is mention.precision and (asked or not changed):
        table.choosing = True
    elif table.choosing and any(day.date == mention.date for day in table.standing.values()):
        table.replace_all()
        table.requested = False
    elif phrase.token.kind is Kind.WEEKDAY and last.precision is Precision.STATED and not supersedes:
        table.standing.pop((last.precision, last.date, None), None)
        mention = replace(last, weekday=phrase.token.values["weekday"])
    elif _was_counted_from_declined(table, mention, last):
        table.standing = {}
    elif mention.date == last.date and (mention.weekday == last.weekday or not changed):
        table.requested &= same_turn
    elif _is_a_paraphrase(mention, last, excused=excused) or (not supersedes and _is_the_visit_after(mention, last)):
        return
    elif supersedes or phrase.token.kind in (Kind.WEEKDAY, Kind.SHIFT) or mention.key in table.replaced:
        table.replace_all()
        table.requested = asked and not same_turn
    table.add(mention)


def _is_a_change(phrase: Phrase, last: Phrase, between: str) -> bool:
    talk = phrase.talk
    return (
        talk.change.within(between[-REACH:])
        or talk.change_after.within(phrase.tail)
        or talk.tentative.within(last.lead)
    )


def _is_excused(phrase: Phrase, between: str) -> bool:
    """Whether something was said against the earlier day. Reasons are endless, so the answer to one counts too."""
    talk = phrase.talk
    _, *replies = between.split("\n")
    unaccepting = [reply for reply in replies if not talk.accept.within(reply)]
    if talk.objection_in(between) or any(map(talk.refusal.opens, unaccepting)):
        return True
    remarks = [reply for reply in replies[:-1] if reply in unaccepting and not talk.plain.fills(reply)]
    if Cue.RETURNING not in cues(phrase.around, talk):
        return bool(remarks) or talk.negation.within(between)
    return bool(remarks) and (talk.pivot.within(replies[-1] + phrase.after) or any(map(talk.that_day.within, remarks)))


def _pins_down(mention: Mention, last: Mention) -> bool:
    return mention.precision is Precision.STATED and last.precision is not Precision.STATED


def _is_a_paraphrase(mention: Mention, last: Mention, *, excused: bool) -> bool:
    """As when "see you in a couple of weeks" closes a visit at which the day was fixed."""
    phrase = mention.phrase
    its_week = phrase.token.kind is Kind.WEEK and last.phrase.token.kind is Kind.INTERVAL and mention.covers(last.date)
    if excused and not its_week:
        return False
    if last.phrase.token.kind is Kind.RANGE and phrase.token.kind is Kind.INTERVAL:  # "six to eight weeks" "six weeks"
        echo = phrase.turn.number == last.phrase.turn.number + 1 and not cues(phrase.around, phrase.talk)
        return echo and last.allows(mention.date)
    loosely_the_same = last.exact and not mention.exact and mention.allows(last.date)
    return loosely_the_same and not mention.phrase.talk.change.within(mention.phrase.around)


def _is_the_visit_after(mention: Mention, last: Mention) -> bool:
    """As in "two weeks for the stitches, and then I'll see you at six weeks"."""
    phrase = mention.phrase
    if phrase.turn is not last.phrase.turn or _pins_down(mention, last) or not (mention.date and last.date):
        return False
    return mention.date > last.date and phrase.talk.subsequently.within(phrase.before + phrase.said)


def _was_counted_from_declined(table: Table, mention: Mention, last: Mention) -> bool:
    """In "1週間後の3月10日", said of a declined 3 March, the week does not count from today."""
    if last.phrase.token.kind is not Kind.INTERVAL or mention.precision is not Precision.STATED or not mention.date:
        return False
    start = mention.date - timedelta(last.phrase.token.days)
    return any(day.date == start for day in (table.replaced or table.first_declined).values())
