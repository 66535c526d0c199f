"""What a spoken day is about. Its own clause decides; one that only names a day takes the subject being discussed."""

from monitor.dates.discussion import from_discussion
from monitor.dates.phrases import REACH, Phrase
from monitor.dates.subjects import About, Cue, cues
from monitor.dates.vocabulary import LENGTHS, Kind


def about(phrase: Phrase, text: str, last: tuple[Phrase, About] | None) -> About:
    """`last` is the latest phrase that was about a booking of any kind."""
    subject = _subject(phrase, text, last)
    if subject in (About.APPOINTMENT, About.IMPLIED) and _is_conditional(phrase, text):
        return About.ONLY_IF_NEEDED
    return subject


def _subject(phrase: Phrase, text: str, last: tuple[Phrase, About] | None) -> About:
    if not phrase.is_a_day:
        return About.IMPLIED if _ends_in_a_visit(phrase) else About.NOTHING
    lead, tail = cues(phrase.lead, phrase.talk), cues(phrase.tail, phrase.talk)
    if _is_turned_down(phrase, lead):
        return About.IMPOSSIBLE_DAY
    if last and _corrects(phrase, lead, last[0]):
        tail = []  # what follows is the reason: "make that three weeks to give the injection time"
    elif lead[-1:] == [Cue.ATTEND] and phrase.token.kind in LENGTHS and phrase.talk.new_sentence.opens(phrase.tail):
        tail = []
    elif not lead and _may_open_a_sentence(phrase, last):
        if not last and phrase.tail.isspace() and from_discussion(phrase, text, last) is About.APPOINTMENT:
            return About.APPOINTMENT  # it answers what went before, and the next sentence lacks a full stop
        tail += cues(phrase.sequel, phrase.talk)  # "In two weeks, I'll see you again"
    if not lead and _is_a_trial(phrase):
        return About.ONLY_IF_NEEDED
    subject = _from_clause(phrase, lead, tail) or from_discussion(phrase, text, last)
    return About.IMPLIED if subject in (About.NOTHING, About.OTHER_BOOKING) and _ends_in_a_visit(phrase) else subject


def _may_open_a_sentence(phrase: Phrase, last: tuple[Phrase, About] | None) -> bool:
    """Not where it restates the day just spoken ("next week, in seven days") or ends a clause of its own."""
    talk = phrase.talk
    restates = last is not None and last[0].token.kind is Kind.WEEK and last[0].after == phrase.before
    if restates and talk.plain.fills(phrase.before):
        return False
    if talk.prospect.within(phrase.lead):
        return False
    return talk.plain.fills(phrase.tail) and not talk.sentence_end.within(phrase.tail)


def _corrects(phrase: Phrase, lead: list[Cue], last: Phrase) -> bool:
    in_one_breath = phrase.turn is last.turn and len(phrase.before) < REACH and not cues(last.tail, last.talk)
    only_offers = set(lead) == set(cues(phrase.before, phrase.talk)) == {Cue.OFFER}
    return in_one_breath and only_offers and phrase.talk.change.within(phrase.lead)


def _ends_in_a_visit(phrase: Phrase) -> bool:
    """As in "give it three weeks, and then come back"."""
    talk, sequel = phrase.talk, phrase.sequel
    if phrase.token.kind not in LENGTHS or not talk.afterwards.within(sequel) or talk.condition.within(sequel):
        return False
    if not talk.wait.within(phrase.before) or talk.not_a_day_after.opens(phrase.after):
        return False
    said = set(cues(sequel, talk))
    return bool(said) and said <= {Cue.RETURNING, Cue.ATTEND}


def _is_a_trial(phrase: Phrase) -> bool:
    """As in "give it two weeks, and if it's no better, come back"."""
    talk = phrase.talk
    waits = phrase.token.kind in LENGTHS and talk.wait.within(phrase.lead) and not talk.ahead.within(phrase.said)
    return waits and not cues(phrase.tail, talk) and talk.condition.within(phrase.sequel)


def _is_turned_down(phrase: Phrase, lead: list[Cue]) -> bool:
    talk = phrase.talk
    if talk.rejected_before.within(phrase.before) or talk.rejected_after.opens(phrase.after):
        return True
    if talk.denied_before.within(phrase.lead) or talk.denied_after.opens(phrase.after):
        return True
    clause = phrase.around
    if talk.accept.within(phrase.after) or (talk.time_of_day.within(clause) and not talk.decline.within(clause)):
        return False
    if objection := talk.objection_in(phrase.lead):
        of_last_day = talk.pointing_back.within(phrase.lead)
        return not of_last_day and not cues(phrase.lead[objection.end() :], talk)
    if Cue.RETURNING in lead or Cue.ATTEND in lead or phrase.is_explained_by(phrase.tail):
        return False
    objection = talk.objection_in(phrase.tail)
    return objection is not None and Cue.RETURNING not in cues(phrase.tail[: objection.start()], talk)


def _from_clause(phrase: Phrase, lead: list[Cue], tail: list[Cue]) -> About | None:
    if lead[-2:] == [Cue.ASIDE, Cue.OFFER]:  # "with the new dose, make it three weeks"
        lead = [cue for cue in lead if cue != Cue.ASIDE]
    lead, tail = [cue for cue in lead if cue != Cue.OFFER], [cue for cue in tail if cue != Cue.OFFER]
    nearest = lead[-1] if lead else tail[0] if tail else None
    if nearest is None:
        return None
    if nearest is Cue.ASIDE:
        visit = [cue for cue in (*lead, *tail[:1]) if cue in (Cue.RETURNING, Cue.ATTEND)]
        if not visit:
            return About.NOTHING
        nearest = visit[0]
    if nearest is Cue.PAST or (Cue.PAST in tail and Cue.RETURNING not in lead):
        return About.NOTHING
    if nearest is Cue.ELSEWHERE or (nearest is Cue.ATTEND and Cue.ELSEWHERE in lead + tail):
        return About.OTHER_BOOKING
    if nearest is Cue.RETURNING:
        return About.IMPLIED if Cue.TEST in tail and Cue.RETURNING not in tail else About.APPOINTMENT
    if Cue.TEST not in lead + tail or (not lead and Cue.RETURNING in tail):
        return About.APPOINTMENT
    comes_back = Cue.RETURNING in lead + tail or (Cue.ATTEND in lead + tail and phrase.token.kind is not Kind.DATE)
    return About.IMPLIED if comes_back else About.OTHER_BOOKING


def _is_named_only_afterwards(phrase: Phrase) -> bool:
    """As in "you can play in three weeks just come in if it hurts", where the visit belongs to the condition."""
    talk = phrase.talk
    return not talk.plain.fills(phrase.lead) and {Cue.RETURNING, Cue.ATTEND}.isdisjoint(cues(phrase.lead, talk))


def _is_conditional(phrase: Phrase, text: str) -> bool:
    talk, token = phrase.talk, phrase.token
    if talk.condition_after.opens(talk.sentence_end.regex.split(text[token.end : token.end + REACH], maxsplit=1)[0]):
        return True
    if talk.condition.within(phrase.tail) and _is_named_only_afterwards(phrase):
        return True
    start = talk.sentence_end.last_end(text, max(0, token.start - REACH), token.start)
    return talk.condition_in_force(text, start, token.start)
