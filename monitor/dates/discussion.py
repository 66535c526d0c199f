"""A day whose own clause names no subject takes the one being discussed."""

from monitor.dates.phrases import EARSHOT, REACH, Phrase
from monitor.dates.subjects import About, Cue, cues
from monitor.dates.vocabulary import Kind, Talk

_BESIDE = 40
_LAST_WORDS = 70
_RIVALS = (Kind.DATE, Kind.INTERVAL, Kind.MONTHS)
_CLOSING = 3 * REACH


def from_discussion(phrase: Phrase, text: str, last: tuple[Phrase, About] | None) -> About:
    talk, token = phrase.talk, phrase.token
    offered = Cue.OFFER in cues(phrase.lead[-_BESIDE:], talk) + cues(phrase.tail[:_BESIDE], talk)
    if last and _answers_another_question(phrase, last[0], text):
        return About.NOTHING
    if token.kind is Kind.WEEKDAY and not offered and talk.own_affairs.within(phrase.lead):
        return About.NOTHING  # "it was Saturday"
    if not last and phrase.before == ", " and token.kind is Kind.WEEKDAY:
        return About.NOTHING  # it goes on from a day that was about nothing: "by Thursday, Friday"
    linked = last is not None and (_follows_on(phrase, last[0]) or _is_a_rival(phrase, last[0], text))
    bare = offered or linked or (talk.plain.fills(phrase.lead) and talk.plain.fills(phrase.tail))
    clause = f"{phrase.lead}{phrase.said}{phrase.tail}"
    answers = last is not None and talk.request.within(last[0].around)
    points_ahead = (
        token.kind in (Kind.DATE, Kind.MONTH) or talk.ahead.within(clause) or (answers and talk.plan.within(clause))
    )
    if not bare and not (points_ahead and not talk.own_affairs.within(clause)):
        return About.NOTHING
    raised = _last_raised(phrase, text, last[0].token.end + len(last[0].tail) if last else 0)
    names_it = token.kind is Kind.DATE or talk.plan.within(clause)
    if raised in (Cue.RETURNING, Cue.ATTEND) and (bare or (names_it and not last)):
        return About.APPOINTMENT
    if raised in (Cue.TEST, Cue.ELSEWHERE) and (bare or not last):
        return About.OTHER_BOOKING
    if raised is Cue.PAST and not offered and not talk.plan.within(clause):
        return About.NOTHING
    if last and (offered or token.start - last[0].token.end < EARSHOT):
        return last[1] if bare or answers or _goes_on_from(last[0], phrase, text) else About.NOTHING
    if raised is Cue.ASIDE and not points_ahead:
        return About.NOTHING
    return _with_no_subject(phrase, text, offered=offered, bare=bare)


def _with_no_subject(phrase: Phrase, text: str, *, offered: bool, bare: bool) -> About:
    talk, token = phrase.talk, phrase.token
    if token.values.keys() == {"day"}:
        return About.NOTHING
    if (offered and token.kind is Kind.DATE) or (bare and talk.decline.within(phrase.after)):
        return About.APPOINTMENT
    # With no word for it, a day is taken for the appointment only where one is made: as the consultation closes.
    if len(text) - token.end > _CLOSING:
        return About.NOTHING
    slot = token.kind is Kind.DATE and (phrase.weekday is not None or talk.time_of_day.within(phrase.around))
    planned = offered or slot or talk.plan.within(phrase.around) or talk.confirmation.within(text[token.end :])
    return About.IMPLIED if planned else About.NOTHING


def _follows_on(phrase: Phrase, last: Phrase) -> bool:
    """Soon after one day, another with no subject of its own is about the same thing.

    To overlook it would leave the first standing, which risks a wrong date; to count it risks only a conflict.
    """
    talk, is_date = phrase.talk, phrase.token.kind is Kind.DATE
    if phrase.token.start - last.token.end > EARSHOT:
        return False
    if phrase.is_explained_by(phrase.tail):
        return True
    if talk.alternative.fills(phrase.before) or (is_date and talk.change.within(phrase.lead[-_BESIDE:])):
        return True
    if not talk.plain.fills(phrase.lead.replace("、", ",").rpartition(",")[2]) or talk.own_affairs.within(phrase.tail):
        return False
    return is_date or "?" in phrase.tail or talk.plain.fills(phrase.tail)


def _is_a_rival(phrase: Phrase, last: Phrase, text: str) -> bool:
    """A second day, in a clause too short to have a subject of its own, whatever its words."""
    talk = phrase.talk
    if phrase.token.kind not in _RIVALS or phrase.token.start - last.token.end > EARSHOT:
        return False
    lead = phrase.lead.replace("、", ",").rpartition(",")[2]
    clause = f"{lead} {phrase.tail}"
    if len(clause.encode()) > _BESIDE or talk.own_affairs.within(clause):
        return False
    if not (talk.plain.fills(lead) or talk.plan.within(clause) or talk.request.within(clause)):
        return False
    between = text[last.token.end + len(last.tail) : phrase.token.start]
    return {Cue.ASIDE, Cue.TEST, Cue.ELSEWHERE}.isdisjoint(cues(between, talk))


def _answers_another_question(phrase: Phrase, last: Phrase, text: str) -> bool:
    """As in "When can I drive?" "Let's say three days."."""
    talk = phrase.talk
    if phrase.turn is last.turn or phrase.token.start - phrase.turn.start > REACH:
        return False
    question = text[max(last.token.end, phrase.turn.start - REACH) : phrase.turn.start - 1].rpartition("\n")[2]
    said = set(cues(question, talk))
    if said & {Cue.RETURNING, Cue.ATTEND, Cue.OFFER} or talk.that_day.within(question):
        return False
    asks = talk.open_question.within(question) or (Cue.ASIDE in said and talk.request.within(question))
    return asks and not talk.decline.within(question)


def _goes_on_from(last: Phrase, phrase: Phrase, text: str) -> bool:
    """A date after an interval pins it down, and any day after an objection answers it."""
    talk, between = phrase.talk, text[last.token.end : phrase.token.start]
    pins_down = phrase.token.kind is Kind.DATE and last.token.kind is not Kind.DATE
    return pins_down or any(said.within(between) for said in (talk.change, talk.decline, talk.rebuff, talk.that_day))


def _last_raised(phrase: Phrase, text: str, since: int) -> Cue | None:
    """The latest subject that can be booked, or failing that any other. An objection or a condition raises none."""
    talk, end = phrase.talk, phrase.token.start
    passing = None
    for start, stop in reversed(_sentences(talk, text, max(end - EARSHOT, since), end)):
        sentence = text[start:stop]
        said = [] if talk.condition_in_force(text, start, stop) else cues(sentence, talk)
        objects = talk.decline.within(sentence) or talk.that_day.within(sentence)
        for cue in (Cue.RETURNING, Cue.ATTEND) if objects else (Cue.RETURNING, Cue.ELSEWHERE, Cue.TEST, Cue.ATTEND):
            if cue in said:
                return passing if passing is Cue.PAST else cue
        passing = passing or next((cue for cue in said if cue in (Cue.PAST, Cue.ASIDE) and not objects), None)
    return passing


def _sentences(talk: Talk, text: str, start: int, end: int) -> list[tuple[int, int]]:
    """One that runs on is many with no full stops, so its last words count as a sentence of their own."""
    spans = []
    for stop, following in [
        *(found.span() for found in talk.sentence_end.regex.finditer(text, start, end)),
        (end, end),
    ]:
        cut = text.find(" ", stop - _LAST_WORDS, stop) if stop - start > REACH else -1
        spans += [(start, cut), (cut, stop)] if cut > 0 else [(start, stop)]
        start = following
    return spans
