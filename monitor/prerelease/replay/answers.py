"""The answer that a person's line holds: a date, that no date is right, or none that can be read."""

from datetime import date

from monitor.dates import line_date, line_form
from monitor.dates.languages import fold
from monitor.dates.vocabulary import Kind, Pattern
from monitor.dates.written import names_a_time, read_line

_LAST_DAY = date(2999, 12, 31)  # that a case file can hold
_LONGEST_UNDATED_LINE = 200
_VISIT = r"(?:follow[ -]?up|f/u|appointments?|visits?|review|return|come back|rtc)"
_NEEDED = r"(?:needed|required|necessary|planned|scheduled)"
# The whole line must say so: "after the scan, or as needed" may well stand for a day that was spoken.
_NO_APPOINTMENT = Pattern(
    rf"(?:none|not|no(?: further| routine)?(?: {_VISIT}){{1,2}})(?: {_NEEDED})?|nil|n/a|discharged",
    rf"(?:{_VISIT} )?(?:only )?(?:(?:as|if|when) {_NEEDED}|p\.?r\.?n)",
    r"(?:次回)?(?:予約|再診)?は?(?:なし|無し|不要)|特になし|終診|(?:必要時|有事|有症時)(?:再診|受診)?",
    r"[-–—ー―]*",
    after=r"[.。]?",
)


def date_of(line: str, consulted_on: date) -> date | None:
    """The line's date. One before the consultation is ignored: it is a slip, or not the next appointment."""
    day = line_date(line, consulted_on)
    return day if day and consulted_on <= day <= _LAST_DAY else None


def answer_in(line: str, consulted_on: date) -> tuple[str, dict[str, str | bool | None]]:
    """The kind of answer, and the keys that state it in a case."""
    is_month_scale = line_form(line).startswith("month_scale")
    if day := date_of(line, consulted_on):
        return "date", {"expected": day.isoformat(), **({"month_scale": True} if is_month_scale else {})}
    if rightly_has_no_date(line):
        return "no_date", {"expected": None, "month_scale": is_month_scale}
    return "unparsed", {}


def names_a_day(line: str) -> bool | None:
    """None for a line that is empty or says "none", which does not show whether the line is about dates."""
    return None if _NO_APPOINTMENT.fills(fold(line[:_LONGEST_UNDATED_LINE])) else names_a_time(line[:1000])


def rightly_has_no_date(line: str) -> bool:
    """The line is empty, says that there is no appointment, or is month-scale or a range: "in 3 months"."""
    if len(line) > _LONGEST_UNDATED_LINE:
        return False
    return (
        _NO_APPOINTMENT.fills(fold(line)) or line_form(line) == "month_scale" or read_line(line).kinds == {Kind.RANGE}
    )
