"""Write a decision into a line that a model wrote, changing its date tokens and nothing else."""

import logging
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import groupby, product

from monitor.dates.days import HALF_A_YEAR, in_week_of
from monitor.dates.decision import Decision
from monitor.dates.edits import Edit, apply, describes_a_noun, in_weeks_of_the_year, remove, replace_whole, respell
from monitor.dates.languages import JAPANESE, language_of, places_before_composing
from monitor.dates.tokens import Token
from monitor.dates.vocabulary import MONTH_SCALE, Kind
from monitor.dates.written import Group, Line, Written, read_line

MOST_CHANGES = 6
"""Enough for a date, a weekday and an interval, each written twice. A line that needs more is left alone."""

_log = logging.getLogger("monitor.dates")
_A_MONTH = timedelta(31)
_ROUNDING = 3  # days by which "in 4 weeks" may miss the date that stands for it


class _UnsureError(Exception):
    """The line does not show which of its tokens are the visit's, or how to write the decision into them."""


def rewrite(line: str, decision: Decision, *, limit: int = MOST_CHANGES) -> str:
    """Return the line with the decision in it; as it was if unsure, or if over `limit` tokens would change."""
    changes = _changes(line, decision)
    if len(changes) > limit:
        _log.warning("Line kept: %d tokens would change, and the limit is %d", len(changes), limit)
        return line
    rewritten = apply(line, changes)
    if changes and _changes(rewritten, decision):
        _log.warning("Line kept: after %d changes it would still not read as the decision", len(changes))
        return line
    _log.info("Tokens changed: %d", len(changes))
    return rewritten


def _changes(text: str, decision: Decision) -> list[Edit]:
    if not (decision.date or decision.wording):
        return []
    line = read_line(text)
    try:
        groups = _visits_groups(line, decision)
        if decision.date:
            tokens = [written for group in groups for written in group]
            is_dated = any(written.token.kind is Kind.DATE for written in tokens)
            edits = [_write_date(line, written, decision.date, decision.consulted_on, is_dated) for written in tokens]
        else:
            edits = list(_write_wording(line, groups, decision.wording or ""))
    except _UnsureError:
        return []
    given = places_before_composing(text)
    changed = (edit for edit in edits if edit.text != line.text[edit.start : edit.end])
    return [Edit(given[edit.start], given[edit.end], edit.text) for edit in changed]


def _visits_groups(line: Line, decision: Decision) -> list[Group]:
    """The tokens that may be changed. All must say one day, or the line holds two visits and neither is touched."""
    today = decision.consulted_on or (decision.date - HALF_A_YEAR if decision.date else date.min)
    if not line.is_sure:
        raise _UnsureError
    day = next((written for written in line.tokens if written.token.kind is not Kind.WEEKDAY), line.tokens[0])
    if _may_be_no_date(line, day, today, decision.date):
        raise _UnsureError

    def agrees(written: Written) -> bool:
        slack = 0 if written.token.kind is day.token.kind else _ROUNDING
        pairs = product(_meanings(line, written, today), _meanings(line, day, today))
        return written.token.values == day.token.values or any(abs(a - b).days <= slack for a, b in pairs)

    first, *later = line.groups
    named = (group for group in later if any(written.token.kind is not Kind.WEEKDAY for written in group))
    if not all(any(map(agrees, group)) for group in named):
        raise _UnsureError
    # "October 12 (28 weeks)" and "in 4 weeks (7/10)" end in an age and a score.
    own = tuple(written for written in first if not written.is_figure or agrees(written))
    return [own, *later, *([line.beside] if any(map(agrees, line.beside)) else [])]


def _meanings(line: Line, written: Written, today: date) -> list[date]:
    if written.token.kind in (Kind.INTERVAL, Kind.NEAR_DAY, Kind.MONTHS):
        return [today + timedelta(written.token.days)]
    return list(line.readings(written, today).values())


def _may_be_no_date(line: Line, written: Written, today: date, day: date | None) -> bool:
    """In English, "Review 3/12" may mean three months and "Review 4/5" a score, unless the date is about right."""
    values = written.token.values
    if values.keys() != {"first", "second"} or line.weekdays or written.language is JAPANESE:
        return False
    if not (written.is_figure or (values["second"] in (7, 12) and values["first"] <= 12)):
        return False
    return not day or all(abs(meant - day) > _A_MONTH for meant in _meanings(line, written, today))


def _write_date(line: Line, written: Written, day: date, today: date | None, is_dated: bool) -> Edit:
    token, language = written.token, written.language
    if token.kind is Kind.WEEKDAY and "ahead" not in token.values:
        return respell(line, written, {"weekday": day.weekday()})
    if token.kind is Kind.DATE and not token.values.keys() & {"ahead", "nth"}:
        return respell(line, written, _date_parts(line, written, day))
    beside_date = is_dated and token.kind is not Kind.DATE
    if today is None or _is_true_of(token, day, today, loosely=beside_date):
        return respell(line, written, {})
    days = (day - today).days
    if "/" in line.folded[token.start : token.end] and days >= 7 and (beside_date or days % 7 == 0):
        return in_weeks_of_the_year(line, written, round(days / 7))
    if token.kind is Kind.INTERVAL and token.values.keys() == {"count", "unit"} and token.values["unit"] <= 7:
        count = round(days / token.values["unit"])
        if count > 0 and (beside_date or count * token.values["unit"] == days):
            said = line.folded[token.start : token.end]
            is_adjective = "-" in said or (token.values["count"] > 1 and not said.endswith("s"))  # "4 week f/u"
            return respell(line, written, {"count": count, "unit": 1 if is_adjective else count})
    if beside_date and token.kind is not Kind.WEEKDAY and days > 0:
        unit = 7 if days >= 7 else 1
        return replace_whole(line, [written], language.write_interval(round(days / unit), unit))
    return replace_whole(line, [written], language.write_date(day))


def _date_parts(line: Line, written: Written, day: date) -> dict[str, int]:
    token = written.token
    parts = {"month": day.month, "day": day.day}
    if "first" in token.values:
        parts = {"first": day.day, "second": day.day, _place_of_month(line, written, day): day.month}
    if token.year is not None:
        part = "era" if "era" in token.values else "year"
        parts[part] = token.values[part] + day.year - token.year
    return parts


def _place_of_month(line: Line, written: Written, day: date) -> str:
    """Which figure of 10/11 is the month: the reading that is much nearer the decision, or any if both are safe."""
    away = {part: abs(meant - day) for part, meant in line.readings(written, day - HALF_A_YEAR).items()}
    nearest, *others = sorted(away, key=away.__getitem__) or ["first"]
    if all(2 * away[nearest] < away[other] for other in others):
        return nearest
    if day.day > 12 or day.day == day.month:
        return "first"
    raise _UnsureError


def _is_true_of(token: Token, day: date, today: date, *, loosely: bool) -> bool:
    """Whether the token already says that day. `loosely` allows for rounding, as beside a written date."""
    values, days = token.values, (day - today).days
    months_ahead = (day.year - today.year) * 12 + day.month - today.month
    in_month = values.get("month", day.month) == day.month and values.get("ahead", months_ahead) == months_ahead
    match token.kind:
        case Kind.DATE:
            return (
                in_month and values.get("day", day.day) == day.day and values.get("nth") in (None, (day.day + 6) // 7)
            )
        case Kind.WEEKDAY:
            return values["weekday"] == day.weekday() and days < 14
        case Kind.WEEK:
            weekday = (today if "same" in values else day).weekday()
            return in_week_of(today + timedelta(weeks=values["ahead"]), weekday) == day
        case Kind.MONTH | Kind.SEASON:
            return loosely and in_month
        case _:
            slack = values.get("unit", 30 if token.kind is Kind.MONTHS else 1) // 2
            if loosely:
                return token.days - slack <= days <= token.most_days + slack
            return token.kind in (Kind.INTERVAL, Kind.NEAR_DAY) and days == token.days


def _write_wording(line: Line, groups: list[Group], wording: str) -> Iterator[Edit]:
    """Replaces the first day with month-scale wording, such as "in three months", and removes the later ones."""
    spoken = [(written.token.kind, written.token.values) for written in read_line(wording).tokens]
    for number, run in enumerate(_runs(groups)):
        if number:
            yield remove(line, run)
        elif (run[0].token.kind, run[0].token.values) not in spoken:
            is_foreign = any(map(str.isalpha, line.text)) and language_of(line.text) is not language_of(wording)
            if is_foreign or describes_a_noun(line, run):
                raise _UnsureError
            yield replace_whole(line, run, wording)


def _runs(groups: list[Group]) -> list[Group]:
    """Tokens that go together, such as a date and its weekday. A weekday on its own is a preference, and stays."""
    runs = (tuple(run) for group in groups for _, run in groupby(group, lambda each: each.token.kind in MONTH_SCALE))
    return [run for run in runs if any(written.token.values.keys() != {"weekday"} for written in run)]
