"""The likely readings of a conversation: which days were put forward for the next visit, and which of them stand.

The days are read twice. Forwards, each gets a subject, knowing those before it. Backwards, each of the visit's days
stands or is dropped, knowing what became of those after it. Only the few likeliest readings are carried along.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import cache, partial
from itertools import zip_longest
from typing import TypeVar

from monitor.dates.speech import features
from monitor.dates.speech.conditions import under_later_conditions
from monitor.dates.speech.labeller import CONDITIONAL, OTHER, STANDS, VISIT, chances, scores
from monitor.dates.speech.mentions import Mention, Precision, place
from monitor.dates.speech.phrases import Phrase
from monitor.dates.vocabulary import Kind

_MOST_READINGS = 8
_LEAST_CHANCE = 0.01
_EARSHOT = 40  # words
_SOON = 120  # days

_Item = TypeVar("_Item")
_State = TypeVar("_State")
# The latest mention and those before it, so that readings share what they have in common.
_Chain = tuple[Mention, "_Chain"] | None


@dataclass(frozen=True)
class Agreement:
    """What one reading of the talk comes to, for the rules to choose a date from."""

    today: date
    standing: tuple[Mention, ...]  # the visit's days that nobody declined or replaced
    revised: bool  # some other day was
    conditional: bool  # a visit was offered only in case of trouble
    booked: frozenset[int]  # the places of the days that were any kind of booking


@dataclass(frozen=True)
class Subjects:
    """One way to label the days so far: each is a visit, a conditional visit, another booking or none."""

    today: date
    visits: _Chain = None
    previous: tuple[Mention, str] | None = None
    bookings: _Chain = None  # the visits, and the days of any other booking
    booked_as: str = OTHER  # the label of the last of those
    conditional: bool = False

    def place(self, phrase: Phrase) -> Mention | None:
        """The day on the calendar. "The 19th" or "Friday" is counted from the day under discussion."""
        booking = self.bookings[0] if self.bookings else None
        anchor = self.visits[0] if self.visits and phrase.token.kind is not Kind.SHIFT else booking
        if self.previous and phrase.token.kind is Kind.DATE and not self.visits:
            last = self.previous[0]
            is_soon = last.date is not None and 0 < (last.date - self.today).days < _SOON
            if is_soon and last.precision is Precision.STATED and phrase.place - last.phrase.place < _EARSHOT:
                anchor = last
        return place(phrase, self.today, anchor)

    def features(self, mention: Mention) -> set[str]:
        booking = self.bookings and (self.bookings[0], self.booked_as)
        return features.of_history(mention, self.today, self.previous, booking)

    def after(self, mention: Mention, label: str) -> "Subjects":
        is_visit = label == VISIT and (mention.date is None or mention.date > self.today)
        return Subjects(
            self.today,
            (mention, self.visits) if is_visit else self.visits,
            (mention, label),
            self.bookings if label == OTHER else (mention, self.bookings),
            self.booked_as if label == OTHER else label,
            self.conditional or label == CONDITIONAL,
        )


@dataclass(frozen=True)
class Fates:
    """One way to say which of the visit's days stand, from the last one back to here."""

    standing: _Chain = None
    following: Mention | None = None
    following_stands: bool = False
    revised: bool = False

    def inherited(self, mention: Mention) -> bool | None:
        """Whether the day stands, if it is said again later and that has settled it. Otherwise None."""
        if self.standing and features.relation(mention, self.standing[0]) == "same":
            return True
        return False if self.following and features.relation(mention, self.following) == "same" else None

    def situation(self, mention: Mention) -> str:
        """A feature: how the day relates to the next one put forward, and to the next that stands."""
        if self.following is None:
            return "last"
        if self.following_stands:
            return features.relation(mention, self.following)
        rest = features.relation(mention, self.standing[0]) if self.standing else "none"
        return f"{features.relation(mention, self.following)} dropped, {rest}"

    def before(self, mention: Mention, stands: bool) -> "Fates":
        return Fates((mention, self.standing) if stands else self.standing, mention, stands, self.revised or not stands)


def readings(phrases: list[Phrase], today: date) -> list[tuple[float, Agreement]]:
    """The readings of the talk, each with its chance, the likeliest first."""
    fate = cache(_chance_of_standing)
    label_subjects = partial(_label_subjects, under_later_conditions(phrases))
    found = [
        (chance * share, conclude(subjects, fates))
        for chance, subjects in _likeliest(phrases, Subjects(today), label_subjects)
        for share, fates in _likeliest(backwards(subjects), Fates(), partial(_label_fates, fate))
    ]
    return sorted(found, key=lambda reading: -reading[0])


def conclude(subjects: Subjects, fates: Fates) -> Agreement:
    standing = _without_later_visits(list(_unchain(fates.standing)))
    booked = frozenset(mention.phrase.place for mention in _unchain(subjects.bookings))
    return Agreement(subjects.today, standing, fates.revised, subjects.conditional, booked)


def backwards(subjects: Subjects) -> Iterator[tuple[Mention, Mention | None]]:
    """The visit's days from the last to the first, each with the one before it."""
    visits = list(_unchain(subjects.visits))
    return zip_longest(visits, visits[1:])


def _unchain(chain: _Chain) -> Iterator[Mention]:
    while chain:
        mention, chain = chain
        yield mention


def _likeliest(
    items: Iterable[_Item],
    start: _State,
    step: Callable[[_Item, list[tuple[float, _State]]], Iterable[tuple[float, _State]]],
) -> list[tuple[float, _State]]:
    """A beam search: `step` extends the readings so far by one item, and the likeliest few are kept."""
    kept = [(1.0, start)]
    for item in items:
        kept = sorted(step(item, kept), key=lambda reading: -reading[0])[:_MOST_READINGS]
        total = sum(chance for chance, _ in kept)
        kept = [(chance / total, state) for chance, state in kept]
    return kept


def _label_subjects(
    conditional: set[Phrase], phrase: Phrase, so_far: list[tuple[float, Subjects]]
) -> Iterator[tuple[float, Subjects]]:
    in_itself = scores("subject", phrase, features.of_subject(phrase))
    judged: dict[object, dict[str, float]] = {}  # most readings differ only in days that are too far back to matter
    for chance, reading in so_far:
        if (mention := reading.place(phrase)) is None:
            yield chance, reading
            continue
        recent = mention, reading.previous, reading.bookings and reading.bookings[0], reading.booked_as
        if (shares := judged.get(recent)) is None:
            history = scores("subject", phrase, reading.features(mention))
            shares = judged[recent] = chances("subject", in_itself, history)
            if phrase in conditional:
                shares[CONDITIONAL] += shares.pop(VISIT)
        for label, share in shares.items():
            if chance * share >= _LEAST_CHANCE * so_far[0][0]:
                yield chance * share, reading.after(mention, label)


def _label_fates(
    fate: Callable[..., float], said: tuple[Mention, Mention | None], so_far: list[tuple[float, Fates]]
) -> Iterator[tuple[float, Fates]]:
    mention, preceding = said
    for chance, reading in so_far:
        stands: float | None = reading.inherited(mention)
        if stands is None:
            stands = fate(preceding, mention, reading.following, reading.situation(mention))
        for label, share in ((True, stands), (False, 1 - stands)):
            if chance * share >= _LEAST_CHANCE * so_far[0][0]:
                yield chance * share, reading.before(mention, label)


def _chance_of_standing(
    preceding: Mention | None, mention: Mention, following: Mention | None, situation: str
) -> float:
    seen = features.of_fate(preceding, mention, following, situation)
    return chances("fate", scores("fate", mention.phrase, seen))[STANDS]


def _without_later_visits(standing: list[Mention]) -> tuple[Mention, ...]:
    """Drops a vague later plan from another part of the talk, so that it does not conflict with an exact day."""
    exact = next((mention for mention in standing if mention.exact), None)
    if exact is None or exact.date is None:
        return tuple(standing)
    here, day = exact.phrase.place, exact.date
    return tuple(m for m in standing if m.exact or abs(m.phrase.place - here) < _EARSHOT or (m.date or day) < day)
