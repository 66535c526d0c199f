"""What a spoken day is about. Its own clause decides; one that only names a day takes the subject being discussed."""

from enum import Enum, StrEnum, auto

from monitor.dates.phrases import EARSHOT, REACH, Phrase
from monitor.dates.vocabulary import LENGTHS, Kind, Talk

_BESIDE = 40
_CLOSING = 3 * REACH


class Cue(StrEnum):
    PAST = auto()
    ELSEWHERE = auto()  # another carer's appointment, or another person's
    TEST = auto()  # booked like an appointment, but not one
    ASIDE = auto()  # drugs, results, recovery
    RETURNING = auto()  # "see you", 次回
    ATTEND = auto()  # "come in": to the appointment or to a test
    OFFER = auto()  # "how about": of whatever is being booked


class About(Enum):
    APPOINTMENT = auto()
    IMPLIED = auto()  # a visit for a test, or at the end of a wait: the appointment, unless another is named
    OTHER_BOOKING = auto()
    IMPOSSIBLE_DAY = auto()  # "I'm away on the 12th"
    ONLY_IF_NEEDED = auto()
    NOTHING = auto()


def cues(text: str, talk: Talk) -> list[Cue]:
    return [Cue(str(found.lastgroup)) for found in talk.topics.regex.finditer(text) if found.lastgroup != "neutral"]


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
    if not lead and phrase.talk.plain.fills(phrase.tail) and not phrase.talk.sentence_end.within(phrase.tail):
        tail += cues(phrase.sequel, phrase.talk)  # "In two weeks, I'll see you again"
    subject = _from_clause(phrase, lead, tail) or _from_discussion(phrase, text, last)
    return About.IMPLIED if subject in (About.NOTHING, About.OTHER_BOOKING) and _ends_in_a_visit(phrase) else subject


def _ends_in_a_visit(phrase: Phrase) -> bool:
    """As in "give it three weeks, and then come back"."""
    talk, sequel = phrase.talk, phrase.sequel
    if phrase.token.kind not in LENGTHS or not talk.afterwards.within(sequel) or talk.condition.within(sequel):
        return False
    if not talk.wait.within(phrase.before) or talk.not_a_day_after.opens(phrase.after):
        return False
    said = set(cues(sequel, talk))
    return bool(said) and said <= {Cue.RETURNING, Cue.ATTEND}


def _is_turned_down(phrase: Phrase, lead: list[Cue]) -> bool:
    talk = phrase.talk
    if talk.rejected_before.within(phrase.before) or talk.rejected_after.opens(phrase.after):
        return True
    clause = phrase.around
    if talk.accept.within(phrase.after) or (talk.time_of_day.within(clause) and not talk.decline.within(clause)):
        return False
    if objection := talk.objection_in(phrase.lead):
        of_last_day = talk.pointing_back.within(phrase.lead)
        return not of_last_day and not cues(phrase.lead[objection.end() :], talk)
    if Cue.RETURNING in lead or Cue.ATTEND in lead:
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


def _from_discussion(phrase: Phrase, text: str, last: tuple[Phrase, About] | None) -> About:
    talk, token = phrase.talk, phrase.token
    offered = Cue.OFFER in cues(phrase.lead[-_BESIDE:], talk) + cues(phrase.tail[:_BESIDE], talk)
    linked = last is not None and _follows_on(phrase, last[0])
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
    planned = offered or talk.plan.within(phrase.around) or talk.confirmation.within(text[token.end :])
    return About.IMPLIED if planned else About.NOTHING


def _follows_on(phrase: Phrase, last: Phrase) -> bool:
    """Soon after one day, another with no subject of its own is about the same thing.

    To overlook it would leave the first standing, which risks a wrong date; to count it risks only a conflict.
    """
    talk, is_date = phrase.talk, phrase.token.kind is Kind.DATE
    if phrase.token.start - last.token.end > EARSHOT:
        return False
    if talk.alternative.fills(phrase.before) or (is_date and talk.change.within(phrase.lead[-_BESIDE:])):
        return True
    if not talk.plain.fills(phrase.lead.replace("、", ",").rpartition(",")[2]) or talk.own_affairs.within(phrase.tail):
        return False
    return is_date or "?" in phrase.tail or talk.plain.fills(phrase.tail)


def _goes_on_from(last: Phrase, phrase: Phrase, text: str) -> bool:
    """A date after an interval pins it down, and any day after an objection answers it."""
    talk, between = phrase.talk, text[last.token.end : phrase.token.start]
    pins_down = phrase.token.kind is Kind.DATE and last.token.kind is not Kind.DATE
    return pins_down or any(said.within(between) for said in (talk.change, talk.decline, talk.rebuff, talk.that_day))


def _last_raised(phrase: Phrase, text: str, since: int) -> Cue | None:
    """The latest subject that can be booked, or failing that any other. An objection or a condition raises none."""
    talk, start = phrase.talk, phrase.token.start
    passing = None
    for sentence in reversed(talk.sentence_end.regex.split(text[max(start - EARSHOT, since) : start])):
        said = [] if talk.condition.within(sentence) else cues(sentence, talk)
        objects = talk.decline.within(sentence) or talk.that_day.within(sentence)
        for cue in (Cue.RETURNING, Cue.ATTEND) if objects else (Cue.RETURNING, Cue.ELSEWHERE, Cue.TEST, Cue.ATTEND):
            if cue in said:
                return passing if passing is Cue.PAST else cue
        passing = passing or next((cue for cue in said if cue in (Cue.PAST, Cue.ASIDE) and not objects), None)
    return passing


def _is_conditional(phrase: Phrase, text: str) -> bool:
    talk, token = phrase.talk, phrase.token
    if talk.condition_after.opens(talk.sentence_end.regex.split(text[token.end : token.end + REACH], maxsplit=1)[0]):
        return True
    sentence = talk.sentence_end.regex.split(text[max(0, token.start - REACH) : token.start])[-1]
    conditions = list(talk.condition.regex.finditer(sentence))
    return bool(conditions) and not talk.condition_over.within(sentence[conditions[-1].end() :])
