"""Write a decision into a line that a model wrote, changing its date tokens and nothing else."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from monitor.dates.days import in_week_of
from monitor.dates.decision import Decision
from monitor.dates.languages import fold
from monitor.dates.mentions import NEAR
from monitor.dates.vocabulary import MONTH_SCALE, Kind
from monitor.dates.written import Written, appointment_tokens, readings

MOST_CHANGES = 6
"""A date, a weekday and an interval, each written twice. A line that needs more is not one that we understand."""

_log = logging.getLogger("monitor.dates")
_TO_FULL_WIDTH = str.maketrans("0123456789", "０１２３４５６７８９")
_BRACKETS = {"(": ")", "[": "]"}
_HALF_A_YEAR = timedelta(183)


@dataclass(frozen=True)
class _Edit:
    start: int
    end: int
    text: str


def rewrite(line: str, decision: Decision, *, limit: int = MOST_CHANGES) -> str:
    """Return the line with the decision in it, or as it was if more than `limit` tokens would have to change."""
    found = appointment_tokens(line)
    if decision.date:
        edits = [_write_date(line, written, found, decision.date, decision.consulted_on) for written in found]
    elif decision.wording:
        edits = list(_write_wording(line, found, decision.wording))
    else:
        edits = []
    changes = [edit for edit in edits if edit.text != line[edit.start : edit.end]]
    if len(changes) > limit:
        _log.warning("Line kept: %d of %d tokens would change, over the limit of %d", len(changes), len(found), limit)
        return line
    _log.info("%d of %d tokens changed", len(changes), len(found))
    return _apply(line, changes)


def _apply(text: str, edits: list[_Edit]) -> str:
    pieces, done = [], 0
    for edit in sorted(edits, key=lambda edit: edit.start):
        pieces += text[done : edit.start], edit.text
        done = edit.end
    return "".join(pieces) + text[done:]


def _write_date(line: str, written: Written, found: list[Written], day: date, today: date | None) -> _Edit:
    token = written.token
    if token.kind is Kind.WEEKDAY and "ahead" not in token.values:
        return _respell(line, written, {"weekday": day.weekday()})
    if token.kind is Kind.DATE and not token.values.keys() & {"ahead", "nth"}:
        return _respell(line, written, _date_parts(written, day))
    dated = any(other.token.kind is Kind.DATE for other in found if other is not written)
    if today is None or _is_true_of(written, day, today, loosely=dated):
        return _respell(line, written, {})
    days = (day - today).days
    unit = token.values.get("unit", 7)
    if token.kind is Kind.INTERVAL and token.values.keys() == {"count", "unit"} and unit < 14:
        count = round(days / unit)
        if count and (dated or count * unit == days):
            return _respell(line, written, {"count": count}, plural=count)
    calendar = written.language.calendar
    if token.kind is Kind.WEEKDAY:
        return _replace(line, written, written, calendar.write_date(day))
    if dated:
        unit = 1 if days % 7 else 7
        return _replace(line, written, written, calendar.write_interval(days // unit, unit))
    return _replace(line, written, written, calendar.write_date(day))


def _date_parts(written: Written, day: date) -> dict[str, int]:
    token = written.token
    parts = {"month": day.month, "day": day.day}
    if "first" in token.values:
        possible = readings(token, written.language, day - _HALF_A_YEAR)
        month = min(possible, key=lambda part: abs(possible[part] - day), default="first")
        parts = {"first": day.day, "second": day.day, month: day.month}
    if token.year is not None:
        part = "era" if "era" in token.values else "year"
        parts[part] = token.values[part] + day.year - token.year
    return parts


def _is_true_of(written: Written, day: date, today: date, *, loosely: bool) -> bool:
    """Beside a written date, an interval need only be near it."""
    token, days = written.token, (day - today).days
    values = token.values
    months_ahead = (day.year - today.year) * 12 + day.month - today.month
    in_month = values.get("month", day.month) == day.month and values.get("ahead", months_ahead) == months_ahead
    match token.kind:
        case Kind.DATE:
            return (
                in_month and values.get("day", day.day) == day.day and values.get("nth", 0) in (0, (day.day + 6) // 7)
            )
        case Kind.WEEKDAY:
            return values["weekday"] == day.weekday() and days < 2 * NEAR
        case Kind.WEEK:
            return in_week_of(today + timedelta(weeks=values["ahead"]), day.weekday()) == day
        case Kind.RANGE:
            return (
                loosely
                and token.days - 3 <= days <= values.get("upto", values["count"] + 1) * values.get("unit", 1) + 3
            )
        case Kind.MONTHS:
            return loosely and abs(days - token.days) <= 15
        case Kind.MONTH | Kind.SEASON:
            return loosely and in_month
        case _:
            return abs(days - token.days) <= (values.get("unit", 1) // 2 if loosely else 0)


def _respell(line: str, written: Written, numbers: dict[str, int], plural: int | None = None) -> _Edit:
    """Put new numbers into a token's parts, each in the style of the part that it replaces."""
    token, spell = written.token, written.language.calendar.spell
    samples = {part: line[start:end] for part, (start, end) in token.spans.items()}
    words = {}
    for part, number in numbers.items():
        if part in samples and number != token.values[part]:
            sample = samples[part]
            words[part] = (
                _figures(number, sample, _padded(samples, line[token.start : token.end]))
                if sample.isdecimal()
                else spell(part, number, sample)
            )
    if plural is not None:
        words["unit"] = spell("unit", plural, samples["unit"])
    edits = [
        _Edit(token.spans[part][0] - token.start, token.spans[part][1] - token.start, text)
        for part, text in words.items()
    ]
    return _Edit(token.start, token.end, _apply(line[token.start : token.end], edits))


def _padded(samples: dict[str, str], whole: str) -> bool:
    figures = [sample for part, sample in samples.items() if sample.isdecimal() and part not in ("year", "era")]
    if any(int(sample[0]) == 0 for sample in figures):
        return True
    return "year" in samples and len(figures) == 2 and all(len(sample) == 2 for sample in figures) and "年" not in whole


def _figures(number: int, sample: str, padded: bool) -> str:
    text = f"{number:02}" if padded else str(number)
    return text if sample.isascii() else text.translate(_TO_FULL_WIDTH)


def _replace(line: str, first: Written, last: Written, text: str) -> _Edit:
    """Replace whole tokens, with the small words that belong to them: the "on" of "on Monday", the 頃 of 14日頃."""
    folded, calendar = fold(line), first.language.calendar
    start, end = first.token.start, last.token.end
    if before := calendar.preposition.regex.search(folded, max(0, start - 40), start):
        start = before.start()
    if folded[end : end + 1] in (")", "]") and any(
        folded.count(opening, start, end) > folded.count(closing, start, end) for opening, closing in _BRACKETS.items()
    ):
        end += 1
    if after := calendar.postposition.regex.match(folded, end):
        end = after.end()
    opens_line = line[start].isupper() and (before is not None or start == 0)
    return _Edit(start, end, text[:1].upper() + text[1:] if opens_line else text)


def _write_wording(line: str, found: list[Written], wording: str) -> Iterator[_Edit]:
    """Take computed dates out. The spoken wording stands in their place, unless the line has it already."""
    spoken = [written.token for written in appointment_tokens(wording)]
    kept = [written for written in found if written.token.kind in MONTH_SCALE]
    for written in kept:
        if not any((token.kind, token.values) == (written.token.kind, written.token.values) for token in spoken):
            yield _replace(line, written, written, wording)
    worded = bool(kept)
    for run in _computed(found):
        edit = _replace(line, run[0], run[-1], "" if worded else wording)
        yield _with_punctuation(line, edit) if worded else edit
        worded = True


def _computed(found: list[Written]) -> list[list[Written]]:
    """Runs of neighbouring tokens that name a day. A weekday on its own is a preference, and stays."""
    runs: list[list[Written]] = [[]]
    for written in found:
        if written.token.kind in MONTH_SCALE or (runs[-1] and runs[-1][-1].group != written.group):
            runs.append([])
        if written.token.kind not in MONTH_SCALE:
            runs[-1].append(written)
    return [run for run in runs if any(written.token.kind is not Kind.WEEKDAY for written in run)]


def _with_punctuation(line: str, removal: _Edit) -> _Edit:
    """Widen a removal so that it leaves no empty brackets or dangling comma."""
    folded, start, end = fold(line), removal.start, removal.end
    if start and folded[start - 1] in _BRACKETS:
        if folded[end : end + 1] != _BRACKETS[folded[start - 1]]:
            return _Edit(start, len(folded) - len(folded[end:].lstrip(" ,、")), "")
        start, end = start - 1, end + 1
    elif folded[end:].lstrip(" ").startswith(("(", "[")) and not folded[:start].strip(" ").rpartition(":")[2]:
        return _Edit(start, len(folded) - len(folded[end:].lstrip(" ")), "")
    return _Edit(len(folded[:start].rstrip(" ,、の=→–—-")), end, "")
