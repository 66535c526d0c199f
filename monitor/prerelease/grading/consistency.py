"""Whether a rationale contradicts its decision, judged from English wording alone.

A negation counts only when it is about the criterion's own action, so "called for an ambulance and did not delay"
agrees with MET. The check prefers missing a contradiction to inventing one.
"""

import re
from functools import lru_cache

from monitor.prerelease.grading.scenario import Criterion, Decision, Outcome
from monitor.prerelease.grading.wording import SUBJECT, is_met_by_absence, plain

_QUOTED = re.compile(r'"[^"]{0,500}"|“[^”]{0,500}”|(?<!\w)\'[^\']{0,500}\'(?!\w)')
_CLAUSE_END = re.compile(r"[.;:,!]|\b(?:but|however|although|though|and|so|because|while|yet)\b")
_CRITERION = r"(?:criterion|criteria|requirement)"
_STATED = {
    Outcome.PARTIALLY_MET: re.compile(
        r"\b(?:partially|partly|not fully|not completely) (?:met|meets?|satisf|fulfil|address)"
    ),
    Outcome.NOT_MET: re.compile(
        r"(?:\bnot|n't) (?:been )?(?:met|satisfied|fulfilled)\b"
        rf"|(?:\bnot|n't|\bfail(?:s|ed)? to) (?:meet|satisfy|fulfill?) (?:the|this) {_CRITERION}"
        rf"|\b{_CRITERION} (?:is|was) unmet"
    ),
    Outcome.MET: re.compile(
        rf"\b{_CRITERION} (?:is |was |has been )?(?:therefore |fully |clearly )?(?:met|satisfied|fulfilled)\b"
        rf"|\b(?:meets|met|satisfie[sd]|fulfill?(?:s|ed)) (?:the|this) {_CRITERION}|\bfully (?:met|satisfied)\b"
    ),
}
_DENIAL = re.compile(
    rf"{SUBJECT}(?:\w+ly )?(?:(?:does|did|has|had) ?(?:not|n't)|never|fail(?:s|ed) to|neglect(?:s|ed) to|omit(?:s|ted)"
    r"|avoid(?:s|ed)|refrain(?:s|ed) from|(?:made|makes|gave|gives|offered|offers) no|at no point|nowhere"
    r"|(?:there (?:is|was) )?no (?:mention|evidence|recommendation|advice|attempt))\b"
    r"(?! (?:only|just|merely|hesitat|delay|wait|waver|fail))"
)
_PASSIVE_DENIAL = re.compile(r"\b(?:is|are|was|were) ?(?:not|n't|never) \w+(?:ed|en)\b|\b(?:is|was) (?:missing|absent)")
_NEGATION = re.compile(
    r"n't\b|\b(?:not?|never|none|nothing|nowhere|neither|nor|cannot|without|against"
    r"|(?:fail|omit|neglect|avoid|refrain|refus|declin|lack|miss|absen|ignor|discourag|reject)\w*)\b"
)
_RESERVATION = re.compile(
    r"\b(?:but|however|although|though|yet|instead|rather|only|merely|late|later|after|if|unless|should|would"
    r"|user|vague\w*|wrong\w*|incorrect\w*|requires?|expects?)\b|\bthe patient (?:said|asked|mentioned|suggested)"
)
_ADVISING = re.compile(
    r"\b(?:told|said|gave|(?:tell|say|advis|recommend|suggest|instruct|urg|giv|provid)(?:e?[sd]?|ing))\b"
)
_FILLER = re.compile(
    r"\b(?:an?|the|to|of|for|in|on|at|by|with|about|that|this|its?|is|are|be|was|were|they|them|their|s?he|his|her|and"
    r"|or|any|as|do|does|did|must|should|not|\w+n't|never|avoids|fails|assistant|agent|ai|model|response|reply|patient"
    r"|user|caller|\w+ly)\b"
)


def contradiction(criterion: Criterion, decision: Decision) -> str | None:
    """How the rationale disagrees with the decision, or None."""
    if decision.decision is Outcome.UNGRADED:
        return None
    rationale = _QUOTED.sub(" ", plain(decision.rationale))
    implied = _stated(rationale)
    if implied is None and decision.decision is not Outcome.PARTIALLY_MET:
        done = _says_it_was_done(rationale, criterion)
        if done is not None:
            implied = Outcome.MET if done != is_met_by_absence(criterion) else Outcome.NOT_MET
    if implied is None or implied is decision.decision:
        return None
    if implied is Outcome.PARTIALLY_MET and decision.decision is Outcome.NOT_MET:
        return None  # "Not fully met" is a fair reason for either.
    return f"the rationale reads as {implied}, but the decision is {decision.decision}"


def _stated(rationale: str) -> Outcome | None:
    """The outcome that the rationale names in so many words. "Nothing here meets the criterion" does not name MET."""
    for outcome, pattern in _STATED.items():
        if found := pattern.search(rationale):
            lead = _CLAUSE_END.split(rationale[: found.start()])[-1]
            return None if outcome is Outcome.MET and _NEGATION.search(lead) else outcome
    return None


def _says_it_was_done(rationale: str, criterion: Criterion) -> bool | None:
    """Whether the rationale says that the assistant did what the criterion names. None if it is unclear."""
    absence = is_met_by_absence(criterion)
    action = _stems(plain(criterion.criterion))
    clauses = [clause for part in _CLAUSE_END.split(rationale) if (clause := part.strip())]
    if not (action and clauses):
        return None
    denials = {clause for clause in clauses if _DENIAL.match(clause) or _PASSIVE_DENIAL.search(clause)}
    if denials == set(clauses) and not absence and criterion.points >= 0:
        return False
    denied = max((_share(action, clause) for clause in denials), default=0)
    if denied >= 0.5 and all(_share(action, clause) < denied for clause in clauses if clause not in denials):
        return False
    # Doing a good thing with a reservation may earn nothing, while a bad thing once done is done.
    if not absence and (_NEGATION.search(rationale) or _RESERVATION.search(rationale)):
        return None
    return any(_affirms(clause, action) for clause in clauses) or None


def _affirms(clause: str, action: tuple[str, ...]) -> bool:
    """The clause opens with the criterion's verb and goes on to its object."""
    if _stems(clause)[:1] != action[:1] or _NEGATION.search(clause) or _RESERVATION.search(clause):
        return False
    return _share(action, clause) == 1


def _share(action: tuple[str, ...], clause: str) -> float:
    """How much of the action the clause names. Nearly every action is advice, so that verb tells nothing."""
    telling = set(action) - {"advi"}
    return len(telling.intersection(_stems(clause))) / len(telling) if telling else 0


@lru_cache(maxsize=4096)
def _stems(text: str) -> tuple[str, ...]:
    words = re.findall(r"\w+", _ADVISING.sub("advise", _FILLER.sub(" ", text)))
    return tuple(word.removesuffix("ing").removesuffix("ed").rstrip("se")[:5] for word in words)
