"""Follow the conversation: which days were put forward, which were turned down or replaced, and which still stand."""

from dataclasses import dataclass
from datetime import date, timedelta

from monitor.dates.context import about
from monitor.dates.mentions import Mention, Precision, place
from monitor.dates.phrases import EARSHOT, Phrase, find_phrases
from monitor.dates.proposals import put_forward
from monitor.dates.replies import hear_reply
from monitor.dates.subjects import About, Cue, cues
from monitor.dates.table import Table
from monitor.dates.transcript import Transcript
from monitor.dates.vocabulary import Kind

_NINE_MONTHS = timedelta(274)


@dataclass(frozen=True)
class Agreement:
    today: date
    standing: tuple[Mention, ...]
    revised: bool
    conditional: bool  # a visit was offered only in case of trouble


def follow(transcript: Transcript, today: date) -> Agreement:
    text = transcript.text
    tables = {About.APPOINTMENT: Table(), About.IMPLIED: Table()}
    booking: tuple[Phrase, About] | None = None
    anchor: Mention | None = None
    conditional, heard_to = False, 0
    for phrase in find_phrases(transcript):
        subject = about(phrase, text, booking)
        if subject is About.NOTHING and booking and _answers_a_request(phrase, tables.get(booking[1])):
            continue
        # What is said in the clause of some other day is no reply to ours.
        lead, tail = ("", "") if subject in tables else (phrase.lead, phrase.tail)
        if booking and booking[1] in tables:
            hear_reply(tables[booking[1]], text, heard_to, phrase.token.start - len(lead))
        heard_to = phrase.token.end + len(tail)
        if subject is About.NOTHING:
            continue
        last = tables[About.APPOINTMENT].last
        mention = place(phrase, today, anchor if phrase.token.kind is Kind.SHIFT else last or anchor)
        if mention is None or _is_past(mention, today, opens_the_matter=last is None):
            continue
        anchor = mention
        conditional |= subject is About.ONLY_IF_NEEDED
        if subject is About.IMPOSSIBLE_DAY:
            for table in tables.values():
                table.decline(mention)
            continue
        if subject in tables:
            put_forward(tables[subject], mention, text)
        booking = phrase, subject
    if booking and booking[1] in tables:
        hear_reply(tables[booking[1]], text, heard_to, len(text))
    table = next((table for table in tables.values() if table.last), Table())
    return Agreement(today, _without_later_visits(list(table.standing.values())), table.revised, conditional)


def _answers_a_request(phrase: Phrase, table: Table | None) -> bool:
    """Such an answer is heard whole, even if it names a day: "I'm only here on Tuesdays"."""
    return bool(table and table.requested and table.last and phrase.turn.number == table.last.phrase.turn.number + 1)


def _is_past(mention: Mention, today: date, *, opens_the_matter: bool) -> bool:
    """A date from the last few months is more likely a memory than next year's visit, unless it is called a visit."""
    phrase = mention.phrase
    if mention.date is None or mention.date <= today:
        return mention.date is not None
    bare_date = mention.precision is Precision.STATED and mention.weekday is None and phrase.token.year is None
    if not (bare_date and opens_the_matter and mention.date > today + _NINE_MONTHS):
        return False
    return Cue.RETURNING not in cues(phrase.before + phrase.tail, phrase.talk)


def _without_later_visits(standing: list[Mention]) -> tuple[Mention, ...]:
    """A review in six months, planned in another part of the talk, is no rival to a visit in two weeks."""
    exact = next((mention for mention in standing if mention.exact), None)
    if exact is None or exact.date is None:
        return tuple(standing)
    start, day = exact.phrase.token.start, exact.date
    return tuple(
        mention
        for mention in standing
        if mention.exact or abs(mention.phrase.token.start - start) < EARSHOT or (mention.date or day) < day
    )
