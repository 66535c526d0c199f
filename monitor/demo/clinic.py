"""A synthetic clinic's history, with causes planted for the report to find. The same every time, but for its dates."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from random import Random
from typing import NamedTuple

from monitor.demo.visits import FIELDS, MONTH_SCALE, SECTIONS, Visit, line_for, pick, visit
from monitor.weeks import Week

SEED, FIELDS_SEED = 275, 100_000
WEEKS, WEEKS_OF_NEW_RELEASE, BROKEN_WEEK = 30, 5, 13
RECORDS_A_WEEK, RECORDS_IN_BROKEN_WEEK = 157, 77
SITES = {"Central": 30, "Harbour": 22, "Hillside": 18, "Riverside": 15, "Northgate": 15}
WORSE_SITE, MISHANDLED_RULE, REWRITTEN_SECTION = "Riverside", "agreed_last", "assessment"
USUAL_RATE = 0.048
FIELD_RATES = {"medications": 0.085, "diagnosis": 0.035}
MINUTES_TO_SAVE = {3: 25, 10: 30, 40: 20, 180: 14, 1200: 7, 4000: 3, 13_000: 1}


class Version(NamedTuple):
    record_id: int
    version: int
    recorded_at: datetime
    author: str
    next_appointment_line: str
    fired_rule: str | None
    release: str
    clinic: str
    transcript: str | None
    texts: dict[str, str]
    """The rest of the note: each of SECTIONS, then each of FIELDS."""


def history(last_week: Week, *, planted: bool = True) -> Iterator[Version]:
    """Without `planted`, every record has the same chance of a correction, and every section of a rewrite."""
    dice, record_id = Random(SEED), 0
    for place, week in enumerate((last_week - (WEEKS - 1)).through(last_week)):
        is_broken = planted and place == BROKEN_WEEK
        release = "v2" if place >= WEEKS - WEEKS_OF_NEW_RELEASE else "v1"
        for number in range(RECORDS_IN_BROKEN_WEEK if is_broken else round(dice.gauss(RECORDS_A_WEEK, 7))):
            record_id += 1
            drafted_at = week.start(UTC) + timedelta(days=dice.randrange(6), hours=dice.uniform(8, 18))
            seen, site = visit(dice, drafted_at.date()), pick(dice, SITES)
            drafted, edited = _fields(record_id)
            texts = {name: dice.choice(sentences) for name, sentences in SECTIONS.items()} | drafted
            draft = Version(record_id, 1, drafted_at, "ai", seen.line, seen.rule, release, site, seen.talk, texts)
            if is_broken and number:
                # The scribe's output gained a wrapper, its line was not extracted, and people typed it back in.
                yield draft._replace(next_appointment_line="")
                yield (saved := _saved(dice, draft)._replace(recorded_at=drafted_at + timedelta(minutes=10)))
                if edited:
                    yield saved._replace(version=3, texts=texts | edited)
            else:
                yield from _versions(dice, draft, seen, edited, planted)


def _versions(dice: Random, right: Version, seen: Visit, edited: dict[str, str], planted: bool) -> Iterator[Version]:
    is_corrected = dice.random() < (_chance_of_correction(right, seen) if planted else USUAL_RATE)
    is_mishandled = planted and (right.release, seen.rule) == ("v2", MISHANDLED_RULE)
    wrong = _mistake(dice, seen, is_mishandled)
    is_also_changed = not is_corrected and dice.random() < 0.012
    draft = right._replace(next_appointment_line=wrong) if is_corrected or is_also_changed else right
    if seen.computed_line and not (is_corrected or is_also_changed):
        draft = right = right._replace(next_appointment_line=seen.computed_line)
    yield draft
    latest = _saved(dice, right) if is_corrected else right
    if is_corrected:
        yield latest
    rewritten = {
        name: f"{right.texts[name]} {dice.choice(SECTIONS[name])}"
        for name in SECTIONS
        if dice.random() < (0.92 if planted and name == REWRITTEN_SECTION else 0.15)
    }
    if is_also_changed:
        rewritten["plan"] = f"{right.texts['plan']} Discussed again."
    if rewritten or dice.random() < 0.8:
        yield _saved(dice, latest)._replace(texts=right.texts | rewritten | edited)


def _fields(record_id: int) -> tuple[dict[str, str], dict[str, str]]:
    """Each field as drafted, and those that a person changes. No cause is planted in the fields."""
    dice = Random(FIELDS_SEED + record_id)
    texts = {name: dice.choice(pairs) for name, pairs in FIELDS.items()}
    edited = {name: after for name, (_, after) in texts.items() if dice.random() < FIELD_RATES[name]}
    return {name: before for name, (before, _) in texts.items()}, edited


def _chance_of_correction(draft: Version, seen: Visit) -> float:
    """These come to 4.8% of all records, and to 9.6% with the new release."""
    chance = 0.3 if seen.computed_line else 0.017
    chance += 0.13 if draft.clinic == WORSE_SITE else 0
    return chance + (0.4 if (draft.release, seen.rule) == ("v2", MISHANDLED_RULE) else 0)


def _mistake(dice: Random, seen: Visit, is_mishandled: bool) -> str:
    """What the scribe wrote in place of the right line."""
    days_out = pick(dice, {-7: 3, 7: 2, -1: 2, 2: 2, 0: 1})
    if seen.day is None:
        return seen.computed_line or MONTH_SCALE.replace("3", "2")
    if is_mishandled:
        return line_for(seen.day - timedelta(weeks=1))
    return line_for(seen.day + timedelta(days=days_out)) if days_out else f"{seen.line} at 09:00"


def _saved(dice: Random, before: Version) -> Version:
    delay = timedelta(minutes=pick(dice, MINUTES_TO_SAVE) * dice.uniform(0.8, 1.2))
    author = f"clinician-{dice.randrange(12)}"
    return before._replace(
        version=before.version + 1, recorded_at=before.recorded_at + delay, author=author, transcript=None
    )
