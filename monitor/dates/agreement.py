"""Follow the conversation: which days were put forward, which were turned down or replaced, and which still stand."""

from dataclasses import dataclass, field, replace
from datetime import date, timedelta

from monitor.dates.context import About, Cue, about, cues
from monitor.dates.mentions import Mention, Precision, place
from monitor.dates.phrases import REACH, Phrase, find_phrases
from monitor.dates.transcript import Transcript
from monitor.dates.vocabulary import Kind, Talk

_REPLY_LASTS = 2 * REACH
_EXACT = (Precision.STATED, Precision.RELATIVE)

# Keyed by what is said, so that a day repeated a thousand times is held once.
_Days = dict[tuple[Precision, date | None, int | None], Mention]


@dataclass(frozen=True)
class Agreement:
    today: date
    standing: tuple[Mention, ...]
    revised: bool
    conditional: bool  # a visit was offered only in case of trouble


@dataclass
class _Table:
    """The days under discussion."""

    standing: _Days = field(default_factory=dict)
    replaced: _Days = field(default_factory=dict)  # they stand again if what replaced them is turned down
    first_declined: _Days = field(default_factory=dict)  # "never mind, I'll keep the original"
    last: Mention | None = None
    requested: bool = False  # the last day was asked for, and awaits an answer
    choosing: bool = False  # the standing days are alternatives
    revised: bool = False

    def add(self, mention: Mention) -> None:
        self.standing.setdefault((mention.precision, mention.date, mention.weekday), mention)
        self.last = mention

    def replace_all(self) -> None:
        if self.standing:
            self.replaced, self.standing, self.revised = self.standing, {}, True
        self.choosing = False

    def decline_all(self) -> None:
        if self.standing:
            self.first_declined = self.first_declined or self.standing
            self.standing, self.replaced, self.revised = self.replaced if self.requested else {}, {}, True
        self.requested = self.choosing = False

    def decline(self, day: Mention) -> None:
        if not any(mention.date == day.date for mention in self.standing.values()):
            self.replaced = {key: mention for key, mention in self.replaced.items() if mention.date != day.date}
        elif self.choosing:
            self.standing = {key: mention for key, mention in self.standing.items() if mention.date != day.date}
            self.revised = True
        else:
            self.decline_all()

    def go_back(self) -> None:
        if self.replaced or not self.standing:
            self.standing, self.replaced = self.replaced or self.first_declined, {}


def follow(transcript: Transcript, today: date) -> Agreement:
    text = transcript.text
    table, implied = _Table(), _Table()
    tables = {About.APPOINTMENT: table, About.IMPLIED: implied}
    booking: tuple[Phrase, About] | None = None
    anchor: Mention | None = None
    conditional = False
    read_to = 0
    for phrase in find_phrases(transcript):
        subject = about(phrase, text, booking)
        token = phrase.token
        if booking and booking[1] in tables:
            _hear_reply(tables[booking[1]], text, read_to, token.start - (0 if subject in tables else len(phrase.lead)))
        read_to = token.end + (0 if subject in tables else len(phrase.tail))
        if subject is About.NOTHING:
            continue
        mention = place(phrase, today, anchor if token.kind is Kind.SHIFT else table.last or anchor)
        if mention is None or (mention.date and mention.date <= today):
            continue
        anchor = mention
        if subject is About.IMPOSSIBLE_DAY:
            table.decline(mention)
            implied.decline(mention)
            continue
        conditional |= subject is About.ONLY_IF_NEEDED
        if subject in tables:
            _put_forward(tables[subject], mention, text)
        booking = phrase, subject
    if booking and booking[1] in tables:
        _hear_reply(tables[booking[1]], text, read_to, len(text))
    table = table if table.last else implied
    return Agreement(today, _without_later_visits(list(table.standing.values())), table.revised, conditional)


def _without_later_visits(standing: list[Mention]) -> tuple[Mention, ...]:
    """A review in six months, planned in another part of the talk, is no rival to a visit in two weeks."""
    exact = next((mention for mention in standing if mention.precision in _EXACT), None)
    if exact is None or exact.date is None:
        return tuple(standing)
    start, day = exact.phrase.token.start, exact.date
    return tuple(
        mention
        for mention in standing
        if mention.precision in _EXACT
        or abs(mention.phrase.token.start - start) < _REPLY_LASTS
        or (mention.date or day) < day
    )


def _put_forward(table: _Table, mention: Mention, text: str) -> None:
    last, phrase, talk = table.last, mention.phrase, mention.phrase.talk
    if last is None or not table.standing:
        table.add(mention)
        table.requested = talk.request.within(phrase.lead + phrase.tail) and len(phrase.after) < REACH // 2
        return
    between = text[max(last.phrase.token.end, phrase.token.start - _REPLY_LASTS) : phrase.token.start]
    same_turn = last.phrase.turn is phrase.turn
    changed = talk.change.within(between[-REACH:]) or talk.change_after.within(phrase.tail)
    asked = talk.request.within(f"{phrase.lead} {phrase.tail}") and not (same_turn and _refines(mention, last))
    excused = _is_excused(between, talk)

    if talk.alternative.fills(between) and last.precision is mention.precision and not changed:
        table.choosing = True
    elif table.choosing and any(day.date == mention.date for day in table.standing.values()):
        table.replace_all()
    elif phrase.token.kind is Kind.WEEKDAY and last.precision is Precision.STATED and not (changed or asked or excused):
        table.standing.pop((last.precision, last.date, None), None)
        mention = replace(last, weekday=phrase.token.values["weekday"])
    elif _was_counted_from_declined(table, mention, last):
        table.standing = {}
    elif mention.date == last.date and (mention.weekday == last.weekday or not changed):
        table.requested &= same_turn
    elif _is_a_paraphrase(mention, last) and not talk.change.within(phrase.lead + phrase.tail) and not excused:
        return
    elif (asked or excused) and not changed and _refines(mention, last) and last.allows(mention.date):
        pass
    elif (
        changed or asked or excused or phrase.token.kind in (Kind.WEEKDAY, Kind.SHIFT) or _was_replaced(table, mention)
    ):
        table.replace_all()
        table.requested = not same_turn and (asked or "?" in phrase.tail)
    table.add(mention)


def _is_excused(between: str, talk: Talk) -> bool:
    """Whether something was said against the earlier day. Reasons are endless, so the answer to one counts too."""
    if talk.objection_in(between):
        return True
    _, *replies = between.split("\n")
    if any(talk.refusal.opens(reply) and not talk.accept.within(reply) for reply in replies):
        return True
    objections = [reply for reply in replies[:-1] if not talk.plain.fills(reply) and not talk.accept.within(reply)]
    return bool(objections) and (talk.pivot.within(replies[-1]) or any(map(talk.that_day.within, objections)))


def _refines(mention: Mention, last: Mention) -> bool:
    return mention.precision is Precision.STATED and last.precision is not Precision.STATED


def _is_a_paraphrase(mention: Mention, last: Mention) -> bool:
    """As when "see you in a couple of weeks" closes a visit at which the day was fixed."""
    return mention.precision not in _EXACT and last.precision in _EXACT and mention.allows(last.date)


def _was_counted_from_declined(table: _Table, mention: Mention, last: Mention) -> bool:
    """In "1週間後の3月10日", said of a declined 3 March, the week does not count from today."""
    if last.phrase.token.kind is not Kind.INTERVAL or mention.precision is not Precision.STATED or not mention.date:
        return False
    start = mention.date - timedelta(last.phrase.token.days)
    return any(day.date == start for day in (table.replaced or table.first_declined).values())


def _was_replaced(table: _Table, mention: Mention) -> bool:
    return mention.precision in _EXACT and (mention.precision, mention.date, mention.weekday) in table.replaced


def _hear_reply(table: _Table, text: str, start: int, end: int) -> None:
    """Act on what is said, between `start` and `end`, about the day last put forward."""
    if table.last is None:
        return
    phrase = table.last.phrase
    talk = phrase.talk
    heard = text[start : max(start, min(end, phrase.token.end + _REPLY_LASTS))]
    for number, turn in enumerate(heard.split("\n"), start=text.count("\n", phrase.token.end, start) if heard else 0):
        answers_request = table.requested and number == 1
        if _objects(turn, talk, number, answers_request):
            table.decline_all()
        elif answers_request and table.replaced and not _agrees(turn, talk):
            table.standing = {}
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
