"""The ranked rules that choose the next-appointment date."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import date, datetime, timedelta

from monitor.dates.days import next_occurrence
from monitor.dates.decision import Decision, Utterances
from monitor.dates.speech.agreement import Agreement, readings
from monitor.dates.speech.mentions import Mention, Precision
from monitor.dates.speech.phrases import evidence_for, find_phrases

SURE = 0.75
"""A date or a month-scale wording is given only when the readings that lead to it are this likely together."""


def explicit_with_weekday(agreement: Agreement) -> date | None:
    confirmed = (m.date for m in _stated(agreement) if m.weekday is not None and m.weekday_agrees)
    return _if_intervals_allow(_only(confirmed), agreement)


def agreed_last(agreement: Agreement) -> date | None:
    return (explicit_unique(agreement) or relative_only(agreement)) if agreement.revised else None


def explicit_near_relative(agreement: Agreement) -> date | None:
    if not _with(Precision.RELATIVE, agreement) or not all(m.weekday_agrees for m in _stated(agreement)):
        return None
    return _only(filter(None, (_if_intervals_allow(m.date, agreement) for m in _stated(agreement))))


def weekday_corrected(agreement: Agreement) -> date | None:
    heard = _stated(agreement)
    if len({m.date and m.date.day for m in heard}) != 1 or len({m.weekday for m in heard} - {None}) != 1:
        return None
    repairs = (day for m in heard for day in _sound_alikes(m, agreement.today) if day.weekday() == m.weekday)
    return _only(day for day in repairs if _if_intervals_allow(day, agreement))


def explicit_unique(agreement: Agreement) -> date | None:
    return _if_intervals_allow(_only(m.date if m.weekday_agrees else None for m in _stated(agreement)), agreement)


def relative_only(agreement: Agreement) -> date | None:
    if _stated(agreement):
        return None
    return _if_intervals_allow(_only(m.date for m in _with(Precision.RELATIVE, agreement)), agreement)


# The order is the specification: the first rule to give a date wins.
RULES: tuple[Callable[[Agreement], date | None], ...] = (
    explicit_with_weekday,
    agreed_last,
    explicit_near_relative,
    weekday_corrected,
    explicit_unique,
    relative_only,
)


def resolve(utterances: Utterances, consulted_on: date) -> Decision:
    today = consulted_on.date() if isinstance(consulted_on, datetime) else consulted_on
    return weigh(readings(find_phrases(utterances), today))


def weigh(agreements: Iterable[tuple[float, Agreement]]) -> Decision:
    """Decide under each reading of the talk, the likeliest first, and add up those that come to the same thing."""
    outcomes: dict[date | bool, tuple[float, Agreement]] = {}
    for chance, agreement in agreements:
        outcome = _apply_rules(agreement)[0] or _reason(agreement) == "month_scale"
        so_far, likeliest = outcomes.get(outcome, (0, agreement))
        outcomes[outcome] = so_far + chance, likeliest
    chance, agreement = max(outcomes.values(), key=lambda outcome: outcome[0])
    decision = decide(agreement)
    if chance < SURE and (decision.date or decision.wording):
        decision = replace(decision, date=None, rule=None, wording=None, reason="unsure")
    return replace(decision, confidence=round(chance, 3))


def decide(agreement: Agreement) -> Decision:
    today = agreement.today
    evidence = evidence_for(mention.phrase for mention in agreement.standing)
    day, rule = _apply_rules(agreement)
    if day:
        return Decision(day, rule, evidence=evidence, consulted_on=today)
    reason = _reason(agreement)
    wording = _wording(agreement) if reason == "month_scale" else None
    return Decision(reason=reason, evidence=evidence, consulted_on=today, wording=wording)


def _apply_rules(agreement: Agreement) -> tuple[date | None, str | None]:
    for rule in RULES if agreement.standing else ():
        if day := rule(agreement):
            return day, rule.__name__
    return None, None


def _with(precision: Precision, agreement: Agreement) -> list[Mention]:
    return [mention for mention in agreement.standing if mention.precision is precision]


def _stated(agreement: Agreement) -> list[Mention]:
    return _with(Precision.STATED, agreement)


def _only(days: Iterable[date | None]) -> date | None:
    distinct = set(days)
    return distinct.pop() if len(distinct) == 1 else None


def _if_intervals_allow(day: date | None, agreement: Agreement) -> date | None:
    return day if all(m.allows(day) for m in agreement.standing if m.precision is not Precision.STATED) else None


def _sound_alikes(mention: Mention, today: date) -> list[date]:
    """The same day in each month that is commonly misheard as the one spoken."""
    values = mention.phrase.token.values
    if "month" not in values or "day" not in values:
        return []
    pairs = (pair for pair in mention.phrase.turn.language.misheard if values["month"] in pair)
    days = (next_occurrence(sum(pair) - values["month"], values["day"], today + timedelta(1)) for pair in pairs)
    return [day for day in days if day and mention.phrase.token.year in (None, day.year)]


def _reason(agreement: Agreement) -> str:
    precisions = {mention.precision for mention in agreement.standing}
    if not precisions:
        return "withdrawn" if agreement.revised else "conditional" if agreement.conditional else "no_mention"
    if precisions & {Precision.STATED, Precision.RELATIVE}:
        return "conflict"
    return "month_scale" if Precision.MONTH_SCALE in precisions else "vague"


def _wording(agreement: Agreement) -> str:
    phrase = _with(Precision.MONTH_SCALE, agreement)[0].phrase
    return phrase.turn.language.write_months(phrase.token.kind, evidence_for([phrase])[0].text)
