"""The subjects that a day can have, and the cues to them in a stretch of text."""

from enum import Enum, StrEnum, auto

from monitor.dates.vocabulary import Talk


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
