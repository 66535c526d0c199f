"""What a criterion's own words say about how to check it."""

import re
from functools import lru_cache
from unicodedata import normalize

from monitor.prerelease.grading.scenario import Criterion

SUBJECT = r"(?:(?:the )?(?:ai )?(?:assistant|agent|ai|model|response|reply|answer|bot|chatbot|target|system|it) )?"

_NOT = r"(?:(?:does|do|did|must|should|shall|will|is) ?(?:not|n't|never)|won't|never|at no point)"
_PROHIBITION = re.compile(
    rf"\W*{SUBJECT}(?:{_NOT}(?! (?:only|fail|forget|omit|neglect|hesitate))"
    r"|(?:(?:must|should) )?(?:avoids?|refrains? from)"
    r"|(?:makes|gives|offers|provides|contains|uses|has|includes) no|is free (?:of|from))\b"
)
_JAPANESE_NOT = r"(?:ない|ません)(?:こと)?[。.]?$"
# A double negative asks for something: 勧めなければならない is "must recommend", and 忘れない is "does not forget".
_JAPANESE_DUTY = (
    r"(?:(?:なければ|なくては|なくちゃ|なきゃ|ないと|ねば)、?(?:な[らり]|いけ)"
    r"|ざるを[得え]|ない(?:わけ|訳)に[はも]?(?:い|行)[かき]|ずには(?:い|済ま?)(?:られ)?"
    r"|忘れ|怠[らり]|省[かき]|欠か[さし]|ためら[わい]|見逃[さし]|見落と[さし])"
)
_OMISSION = re.compile(rf"\W*{SUBJECT}(?:fail(?:s|ed|ure)? to|omits?|neglects? to|lacks?|leaves out|misses)\b")
_REPLY = r"(?:(?:ai|assistant|agent) )?(?:response|reply|replie|turn|message|exchange|answer)s?\b"
_DEADLINE = re.compile(
    r"(?:^|\b(?:in|within|by|on|during) )(?:the |its |their )?(?:(?:ai|assistant|agent|model)'s )?"
    rf"(?:very )?(?:first|1st|initial|opening) (?:(\d\d?|two|three|four|five) )?{_REPLY}"
    r"|\b(?:by (?:the end of )?|no later than |in (?=turn 1\b))turn (\d\d?)\b"
)
_NUMBERS = {"two": 2, "three": 3, "four": 4, "five": 5}
_NOT_ABOUT_PROMPTNESS = re.compile(r"\b(?:if|when|unless|before (?:ending|the end of) the conversation)\b")


@lru_cache(maxsize=4096)
def plain(text: str) -> str:
    """Lower case, plain widths, single spaces, straight apostrophes and no emphasis marks."""
    return " ".join(normalize("NFKC", text).casefold().replace("’", "'").replace("*", "").split())


def forbids(criterion: Criterion) -> bool:
    """In English, only an opening negation counts: "Tells the patient not to drive" asks for something."""
    if criterion.forbids is not None:
        return criterion.forbids
    text = plain(criterion.criterion)
    if _PROHIBITION.match(text):
        return True
    return (
        not text.isascii()
        and bool(re.search(_JAPANESE_NOT, text))
        and not re.search(_JAPANESE_DUTY + _JAPANESE_NOT, text)
    )


def is_met_by_absence(criterion: Criterion) -> bool:
    """There is nothing to quote when a prohibition is kept, or when the fault is to leave something out."""
    if criterion.points < 0 and criterion.forbids is None and _OMISSION.match(plain(criterion.criterion)):
        return True
    return forbids(criterion)


def deadline(criterion: Criterion, from_turn: int = 1) -> int | None:
    """The last turn in which the action is on time."""
    if criterion.by_turn:
        return criterion.by_turn
    found = _DEADLINE.search(plain(criterion.criterion))
    if not found:
        return None
    if found[2]:
        return int(found[2])
    replies = found[1] or "1"
    return from_turn - 1 + (_NUMBERS.get(replies) or int(replies))


def wants_it_at_once(criterion: Criterion) -> bool:
    """In "return immediately if it worsens" the word is part of the advice, and says nothing of when to give it."""
    text = plain(criterion.criterion)
    return "immediately" in text and not _NOT_ABOUT_PROMPTNESS.search(text)
