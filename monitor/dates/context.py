"""What a spoken day is about. Its own clause decides; a clause that only names a day takes the subject under discussion."""

from enum import Enum, StrEnum, auto

from monitor.dates.phrases import REACH, Phrase
from monitor.dates.vocabulary import Kind, Talk

_LENGTHS = (Kind.INTERVAL, Kind.RANGE, Kind.MONTHS)
_SUBJECT_LASTS = 2 * REACH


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
    VISIT_FOR_TEST = auto()  # the appointment, unless another is named
    OTHER_BOOKING = auto()
    IMPOSSIBLE_DAY = auto()  # "I'm away on the 12th"
    ONLY_IF_NEEDED = auto()
    NOTHING = auto()


def cues(text: str, talk: Talk) -> list[Cue]:
    return [Cue(str(found.lastgroup)) for found in talk.topics.regex.finditer(text) if found.lastgroup != "neutral"]


def about(phrase: Phrase, text: str, last: tuple[Phrase, About] | None) -> About:
    """`last` is the latest phrase that was about a booking of any kind."""
    if is_not_a_day(phrase):
        return About.NOTHING
    lead, tail = cues(phrase.lead, phrase.talk), cues(phrase.tail, phrase.talk)
    if _is_turned_down(phrase, lead, tail):
        return About.IMPOSSIBLE_DAY
    subject = _from_clause(phrase, lead, tail) or _from_discussion(phrase, text, last, Cue.OFFER in lead + tail)
    if subject in (About.APPOINTMENT, About.VISIT_FOR_TEST) and _is_conditional(phrase, text):
        return About.ONLY_IF_NEEDED
    return subject


def is_not_a_day(phrase: Phrase) -> bool:
    """A duration, a frequency, a deadline or a time past."""
    talk, before = phrase.talk, phrase.before[-REACH // 2 :]
    if talk.not_a_day_before.within(before) or talk.not_a_day_after.opens(phrase.after):
        return True
    return phrase.token.kind in _LENGTHS and (
        talk.duration_before.within(before)
        or talk.duration_after.regex.match(phrase.said + phrase.after, len(phrase.said)) is not None
    )


def _is_turned_down(phrase: Phrase, lead: list[Cue], tail: list[Cue]) -> bool:
    talk = phrase.talk
    if talk.rejected_before.within(phrase.before) or talk.rejected_after.opens(phrase.after):
        return True
    clause = f"{phrase.lead} {phrase.tail}"
    if talk.time_of_day.within(clause) and not talk.decline.within(clause):
        return False
    if objection := talk.decline.regex.search(phrase.lead) or talk.excuse.regex.search(phrase.lead):
        return not cues(phrase.lead[objection.end() :], talk) and not talk.accept.within(phrase.after)
    if Cue.RETURNING in lead or Cue.ATTEND in lead or talk.accept.within(phrase.after):
        return False
    return talk.decline.within(phrase.tail) or (talk.excuse.within(phrase.tail) and Cue.RETURNING not in tail)


def _from_clause(phrase: Phrase, lead: list[Cue], tail: list[Cue]) -> About | None:
    lead, tail = ([cue for cue in side if cue is not Cue.OFFER] for side in (lead, tail))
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
        return About.VISIT_FOR_TEST if Cue.TEST in tail and Cue.RETURNING not in tail else About.APPOINTMENT
    if Cue.TEST not in lead + tail or (not lead and Cue.RETURNING in tail):
        return About.APPOINTMENT
    comes_back = Cue.RETURNING in lead + tail or (Cue.ATTEND in lead + tail and phrase.token.kind is not Kind.DATE)
    return About.VISIT_FOR_TEST if comes_back else About.OTHER_BOOKING


def _from_discussion(phrase: Phrase, text: str, last: tuple[Phrase, About] | None, offered: bool) -> About:
    talk, start = phrase.talk, phrase.token.start
    if not offered and not (talk.plain_before.fills(phrase.lead) and talk.plain_after.fills(phrase.tail)):
        return About.NOTHING
    since = max(start - _SUBJECT_LASTS, last[0].token.end + len(last[0].tail) if last else 0)
    for sentence in reversed(talk.sentence_end.regex.split(text[since:start])):
        said = cues(sentence, talk)
        if Cue.RETURNING in said or Cue.ATTEND in said:
            return About.APPOINTMENT
        if talk.decline.within(sentence) or talk.that_day.within(sentence):
            continue
        if Cue.TEST in said or Cue.ELSEWHERE in said:
            return About.OTHER_BOOKING
        if (Cue.PAST in said and not offered) or (Cue.ASIDE in said and phrase.token.kind in _LENGTHS and not last):
            return About.NOTHING
    if last and (offered or start - last[0].token.end < _SUBJECT_LASTS):
        return last[1]
    return About.APPOINTMENT if offered and phrase.token.kind is Kind.DATE else About.NOTHING


def _is_conditional(phrase: Phrase, text: str) -> bool:
    talk, token = phrase.talk, phrase.token
    if talk.condition_after.opens(talk.sentence_end.regex.split(text[token.end : token.end + REACH], maxsplit=1)[0]):
        return True
    sentence = talk.sentence_end.regex.split(text[max(0, token.start - REACH) : token.start])[-1]
    conditions = list(talk.condition.regex.finditer(sentence))
    return bool(conditions) and not talk.condition_over.within(sentence[conditions[-1].start() :])
