"""A spoken day placed on the calendar."""

import datetime
from dataclasses import dataclass, replace
from datetime import date, timedelta
from enum import Enum, auto

from monitor.dates.days import HALF_A_YEAR, NEAR, in_week_of, months_on, next_occurrence, real_date, weekday_after
from monitor.dates.languages import ENGLISH
from monitor.dates.speech.phrases import Phrase
from monitor.dates.vocabulary import Kind

_HALF_A_MONTH = 16
_MOST_WEEKS_AT = 9  # past this, "at 28 weeks" and a bare 28週 are the week of a pregnancy
_BOUND_BEFORE = (" week of", " commencing", " beginning", " starting", " before", " by", " after", " between")
_BOUND = ("の週", "以降", "以後", "までに", "より", "過ぎ")
_ROUGHLY = ("ほど", "くらい", "ぐらい", "程度")


class Precision(Enum):
    STATED = auto()  # "October 19th"
    RELATIVE = auto()  # "in four weeks", "next week on Tuesday"
    VAGUE = auto()  # "in two or three weeks"
    MONTH_SCALE = auto()


@dataclass(frozen=True)
class Mention:
    phrase: Phrase
    precision: Precision
    date: datetime.date | None  # None where the calendar has no such day; the middle of the span where it is not exact
    weekday: int | None = None  # as spoken with a stated date
    slack: int = NEAR  # by how many days another mention may differ and still mean this one

    @property
    def exact(self) -> bool:
        return self.precision in (Precision.STATED, Precision.RELATIVE)

    @property
    def weekday_agrees(self) -> bool:
        return self.date is not None and self.weekday in (None, self.date.weekday())

    def allows(self, day: datetime.date | None) -> bool:
        return day is not None and self.date is not None and abs((day - self.date).days) <= self.slack


def place(phrase: Phrase, today: date, last: Mention | None) -> Mention | None:
    """Finds the date. "The 19th" or "a week later" is counted from `last`, the day under discussion."""
    token, anchor = phrase.token, last.date if last else None
    match token.kind:
        case Kind.DATE:
            if (
                last and last.slack >= HALF_A_YEAR.days and token.values.keys() == {"day"}
            ):  # "in the spring, on the 8th"
                return replace(last, phrase=phrase, precision=Precision.VAGUE)
            day = _stated(phrase, today, anchor)
            if day and (_is_a_bound(phrase) or _has_another_month(phrase, day)):
                return Mention(phrase, Precision.VAGUE, day, slack=2 * _HALF_A_MONTH)
            return Mention(phrase, Precision.STATED, day, phrase.weekday)
        case Kind.WEEKDAY:
            return _weekday(phrase, today, last)
        case Kind.INTERVAL | Kind.NEAR_DAY:
            return _interval(phrase, today)
        case Kind.COUNT:
            return _in_last_unit(phrase, today, last)
        case Kind.SHIFT:
            return _shift(phrase, today, last)
        case Kind.WEEK:
            week = today + timedelta(weeks=token.values["ahead"])
            if phrase.weekday is not None:
                return Mention(phrase, Precision.RELATIVE, in_week_of(week, phrase.weekday))
            if "same" in token.values:
                return Mention(phrase, Precision.RELATIVE, week)
            return Mention(phrase, Precision.VAGUE, in_week_of(week, 3))
        case Kind.MONTH:
            return Mention(phrase, Precision.MONTH_SCALE, _in_month(phrase, today, 16), slack=_HALF_A_MONTH)
        case Kind.SEASON:
            return Mention(phrase, Precision.MONTH_SCALE, today + HALF_A_YEAR, slack=HALF_A_YEAR.days)
        case Kind.RANGE if token.values.get("upto") == token.values.get("count", 0) and token.days == token.most_days:
            return _interval(phrase, today)  # a stammer: "two, two weeks"
        case Kind.RANGE | Kind.MONTHS:
            longest = token.most_days
            middle, spread = today + timedelta((token.days + longest) // 2), (longest - token.days) // 2
            if token.kind is Kind.RANGE:
                return Mention(phrase, Precision.VAGUE, middle, slack=spread + NEAR)
            return Mention(phrase, Precision.MONTH_SCALE, middle, slack=spread + max(_HALF_A_MONTH, longest // 8))


def _stated(phrase: Phrase, today: date, anchor: date | None) -> date | None:
    values = phrase.token.values
    if "nth" in values:
        if (late := _in_month(phrase, today, 28)) is None:
            return None
        nth = weekday_after(late - timedelta(28), values["weekday"]) + timedelta(weeks=values["nth"] - 1)
        return nth if nth.month == late.month else nth - timedelta(weeks=1)  # "the last" is the fifth, if there is one
    if "first" in values:
        month, day = values["first"], values["second"]
        return _on(phrase, today, month, day) if month <= 12 else _on(phrase, today, day, month)
    if "month" in values or "ahead" in values:
        return _in_month(phrase, today, values["day"])
    near = anchor or today
    days = (months_on(near, months, values["day"]) for months in (0, 1, -1))
    return min((day for day in days if day and day > today), key=lambda day: abs(day - near), default=None)


def _is_a_bound(phrase: Phrase) -> bool:
    """As in "the week of October 12th" and 10月12日以降, which leave the day itself open."""
    lead = " ".join(["", *phrase.words_near(3, 0)[:-1]]).removesuffix(" the")
    is_phrasal = lead.endswith(" by") and "limit" not in phrase.cues_near(2, 0)  # "stop by October 12th"
    return (lead.endswith(_BOUND_BEFORE) and not is_phrasal) or "".join(phrase.words_near(0, 3)[1:]).startswith(_BOUND)


def _has_another_month(phrase: Phrase, day: date) -> bool:
    """As in "the 3rd of, let me see, November", where the month was said apart from its day."""
    if phrase.token.values.keys() != {"day"}:
        return False
    near = zip(phrase.words_near(30, 10), phrase.cues_near(30, 10), strict=True)
    months = {ENGLISH.value("month", word) for word, cue in near if cue == "month"}
    return bool(months - {day.month})


def _in_month(phrase: Phrase, today: date, day: int) -> date | None:
    values = phrase.token.values
    if "ahead" in values:
        return months_on(today, values["ahead"], day)
    return _on(phrase, today, values["month"], day)


def _on(phrase: Phrase, today: date, month: int, day: int) -> date | None:
    year = phrase.token.year
    if year is None:
        return next_occurrence(month, day, today + timedelta(1))
    return real_date(year, month, day) if abs(year - today.year) <= 150 else None


def _interval(phrase: Phrase, today: date) -> Mention:
    values = phrase.token.values
    start = (
        weekday_after(today, values["weekday"]) if "weekday" in values else today + timedelta(values.get("start", 0))
    )
    day = start + timedelta(phrase.token.days)
    if _counts_from_another_day(phrase):
        return Mention(phrase, Precision.VAGUE, today + HALF_A_YEAR, slack=HALF_A_YEAR.days)
    if phrase.weekday is not None and phrase.weekday != day.weekday():
        if phrase.token.days % 7:
            return Mention(phrase, Precision.VAGUE, day)
        day = in_week_of(day, phrase.weekday)
    is_rough = "hedge" in phrase.cues_near(4, 2) or any(word in phrase.said for word in _ROUGHLY)
    return Mention(phrase, Precision.RELATIVE, day, slack=2 * NEAR if is_rough else NEAR)


def _counts_from_another_day(phrase: Phrase) -> bool:
    """As in "two weeks after the operation" or before it, and "at 28 weeks" of a pregnancy."""
    if phrase.token.kind is not Kind.INTERVAL:
        return False
    is_gestation = phrase.token.days > _MOST_WEEKS_AT * 7 or "pregnancy" in phrase.cues_near(40, 10)
    around = zip(phrase.words_near(7, 0), phrase.cues_near(7, 0), strict=True)
    lead = " ".join(word for word, cue in around if cue != "hedge" and word != ",").removesuffix(" DAY")
    if phrase.turn.language is ENGLISH:
        if lead.endswith((" at", " youre", " you are", " you reach")) and not lead.endswith("looking at"):
            return is_gestation
        follows = phrase.cues_near(0, 1)[-1] in ("after", "since") and phrase.words_near(0, 2)[-1] != "all"
        follows |= phrase.words_near(0, 1)[-1] in ("before", "beforehand", "prior", "ahead")
        return follows and not lead.endswith(" in")
    if phrase.said.endswith("週") and is_gestation:
        return True
    subjects = [cue for cue in phrase.cues_near(7, 0)[:-1] if len(cue) > 1][-2:]
    return (
        lead.endswith(("の", "後", "か ら", "っ て"))
        and not {"procedure", "test"}.isdisjoint(subjects)
        and "す" not in lead
    )


def _in_last_unit(phrase: Phrase, today: date, last: Mention | None) -> Mention | None:
    if last is None or last.phrase.token.kind not in (Kind.INTERVAL, Kind.MONTHS):
        return None
    values = {**phrase.token.values, "unit": last.phrase.token.values.get("unit", 30)}
    return place(replace(phrase, token=replace(phrase.token, kind=last.phrase.token.kind, values=values)), today, None)


def _shift(phrase: Phrase, today: date, last: Mention | None) -> Mention:
    if last is None or last.date is None:
        return Mention(phrase, Precision.VAGUE, today, slack=HALF_A_YEAR.days)
    day = last.date + timedelta(-phrase.token.days if "back" in phrase.token.values else phrase.token.days)
    if not last.exact:
        return replace(last, phrase=phrase, precision=Precision.VAGUE, date=day)
    return Mention(phrase, Precision.RELATIVE, day if phrase.weekday is None else in_week_of(day, phrase.weekday))


def _weekday(phrase: Phrase, today: date, last: Mention | None) -> Mention:
    weekday, ahead = phrase.token.values["weekday"], phrase.token.values.get("ahead")
    coming = weekday_after(today, weekday)
    if last and last.date and ahead is None:
        if last.weekday == weekday:
            return replace(last, phrase=phrase)
        if last.exact or last.phrase.token.kind is Kind.WEEK:
            return Mention(phrase, Precision.RELATIVE, in_week_of(last.date, weekday), slack=0)
        return replace(last, phrase=phrase, precision=Precision.VAGUE)
    if ahead and coming == in_week_of(today, weekday):
        # Said on a Monday, "next Friday" is this week's to some people and next week's to others.
        return Mention(phrase, Precision.VAGUE, coming)
    return Mention(phrase, Precision.RELATIVE, coming + timedelta(weeks=ahead == 2))
