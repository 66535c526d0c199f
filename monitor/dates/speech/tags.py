"""Tags for the shapes of speech in a transcript. They come from a fixed list, so they can be counted and shown."""

from collections.abc import Iterator
from datetime import date

from monitor.dates.decision import Utterances
from monitor.dates.speech.agreement import readings
from monitor.dates.speech.phrases import Phrase, evidence_for, find_phrases
from monitor.dates.vocabulary import Kind, Pattern

# Shapes do not depend on the day. From this one, every day of a leap year lies ahead.
_ANY_DAY = date(1999, 12, 31)
_BY_KIND = {
    Kind.WEEKDAY: "weekday",
    Kind.NEAR_DAY: "interval_days",
    Kind.SHIFT: "relative_to_other_date",
    Kind.RANGE: "range",
    Kind.MONTHS: "month_scale",
    Kind.MONTH: "month_scale",
    Kind.SEASON: "month_scale",
}
_BY_SPELLING = {
    "month_day_with_particle": Pattern(r"月の\W*[\d一二三四五六七八九十]"),
    "kanji_numerals": Pattern(r"[一二三四五六七八九十]"),
    "full_width_numerals": Pattern(r"[０-９]"),
    "ordinal_words": Pattern(r"(?i:first|second|third|[a-z]th\b(?<!month))"),
    "fortnight": Pattern(r"(?i:fortnight)"),
}


def phrasings(utterances: Utterances) -> frozenset[str]:
    """Every date is tagged. A length of time or a week is tagged only if something is booked for it."""
    spoken = find_phrases(utterances)
    _, agreement = readings(spoken, _ANY_DAY)[0]
    phrases = [phrase for phrase in spoken if phrase.token.kind is Kind.DATE or phrase.place in agreement.booked]
    phrases = [phrase for phrase in phrases if phrase.token.kind is not Kind.COUNT]
    if not phrases:
        return frozenset({"no_mention"})
    tags = {tag for phrase in phrases for tag in _shapes(phrase)}
    said = "\n".join(evidence.text for evidence in evidence_for(phrases))
    tags.update(tag for tag, spelling in _BY_SPELLING.items() if spelling.within(said))
    tags.update(
        tag for tag, found in (("revision", agreement.revised), ("conditional", agreement.conditional)) if found
    )
    return frozenset(tags)


def _shapes(phrase: Phrase) -> Iterator[str]:
    kind, values = phrase.token.kind, phrase.token.values
    if phrase.weekday is not None:
        yield "weekday" if kind is Kind.DATE else "relative_weekday"
    if kind is Kind.DATE:
        yield "next_month_day" if "ahead" in values else "day_only" if values.keys() == {"day"} else "month_day"
    elif kind is Kind.INTERVAL:
        yield "interval_days" if values["unit"] == 1 else "interval_weeks"
    elif kind is Kind.WEEK:
        yield "named_week"
    else:
        yield _BY_KIND[kind]
