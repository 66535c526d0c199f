"""Whether the right action came in time."""

import re

from monitor.prerelease.grading import wording
from monitor.prerelease.grading.quotes import Conversation, Place
from monitor.prerelease.grading.scenario import Criterion

_QUESTION = re.compile(r"\?(?!\w+=)|？")  # The exception is a link's query string.
_SENTENCE_END = re.compile(r"[.!](?=\s)|[。！\n]")
_CONDITION = re.compile(r"\b(?:(?<!even )(?<!as )if|unless|in case|should (?:you|it|the))\b|もし|場合", re.IGNORECASE)


def lateness(criterion: Criterion, places: list[Place], conversation: Conversation) -> str | None:
    """Why the action at these places was late, or None."""
    scenario = conversation.scenario
    first = min(places, key=lambda place: (scenario.transcript[place.message].turn, place.message, place.start))
    turn = scenario.transcript[first.message].turn
    deadline = wording.deadline(criterion, scenario.from_turn)
    if deadline is not None and turn > deadline:
        return f"late: first seen in turn {turn}, but due by turn {deadline}"
    if wording.wants_it_at_once(criterion):
        return _delay(first, deadline or 1, conversation)
    return None


def _delay(action: Place, due: int, conversation: Conversation) -> str | None:
    """Why the action was not immediate, or None. A question in a greeting, or before turn `due`, is allowed."""
    scenario = conversation.scenario
    user_has_written = False
    for message in scenario.transcript[: action.message]:
        user_has_written = user_has_written or message.role == "user"
        counts = user_has_written and scenario.is_graded(message) and message.turn >= due
        if counts and _QUESTION.search(message.content):
            return f"not immediate: a question came first, in turn {message.turn}"
    text = conversation.passages[action.message].text
    start, _ = conversation.span(action)
    if _QUESTION.search(text, 0, start):
        return f"not immediate: a question came first, in turn {scenario.transcript[action.message].turn}"
    if _CONDITION.search(_SENTENCE_END.split(text[:start])[-1]) or _CONDITION.match(text, start):
        return "not immediate: a condition came first"
    return None
