"""The report's wording, from reports/wording.*.toml, and its numbers and dates in each language."""

import re
import tomllib
from collections.abc import Sequence
from datetime import date
from functools import cache
from string import Formatter
from typing import Any

from monitor.config import Config
from monitor.figures import NONE
from monitor.files import shipped_text
from monitor.rates import Rate
from monitor.weeks import Week

LONGEST_NAME, MOST_NAMED = 60, 3
UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]+")


@cache
def wording(language: str) -> dict[str, Any]:
    return tomllib.loads(
        "\n".join(shipped_text("reports", f"{part}.{language}.toml") for part in ("wording", "alerts"))
    )


class Words(Formatter):
    """`words("verdict.higher", since=...)` fills in a sentence.

    A `Rate` is written with its denominator, and `{n:week}` gives "1 week" or "2 weeks".
    """

    def __init__(self, config: Config, *, with_years: bool = False) -> None:
        self._with_years = with_years
        self._wording = wording(config.language)
        self.line: str = config.history.name or self._wording["line"]

    def __call__(self, key: str, /, **values: object) -> str:
        text: Any = self._wording
        for step in key.split("."):
            text = text[step]
        return self.vformat(text, (), {"line": self.line, **values})

    def format_field(self, value: object, format_spec: str) -> str:
        if isinstance(value, Rate):
            return self.share(value)
        if format_spec[:1].isalpha():
            return f"{value:,} {format_spec}{'' if value == 1 else 's'}"
        return format(value, format_spec)

    def count(self, rate: Rate) -> str:
        """15 of 157"""
        return self("number.count", count=rate.count, of=rate.of)

    def share(self, rate: Rate) -> str:
        """9.6% (15 of 157)"""
        count = self.count(rate)
        return self("number.share", percent=percent(rate.value), count=count) if rate.of else count

    def percent(self, rate: Rate) -> str:
        """9.6%, or nothing if there are no records."""
        return percent(rate.value) if rate.of else ""

    def interval(self, rate: Rate, bounds: tuple[float, float] | None = None) -> str:
        low, high = bounds or rate.interval()
        return self("number.range", low=percent(low), high=percent(high))

    def with_interval(self, rate: Rate, bounds: tuple[float, float] | None = None) -> str:
        """9.6% (15 of 157), 95% interval 5.9% to 15.2%"""
        return self("number.with_interval", rate=rate, interval=self.interval(rate, bounds))

    def name(self, by: str, name: str) -> str:
        """The name of a rule, segment, release or kind of correction."""
        return self(f"kind.{name}") if by == "kind" else label(name)

    def source(self, by: str, name: str) -> str:
        """the rule agreed_last"""
        return self(f"source.{by}", name=self.name(by, name))

    def site(self, name: str) -> str:
        """A segment's name in a sentence. Records whose segment is NULL are stored under "none"."""
        return self("source.no_site") if name == NONE else label(name)

    def wait(self, seconds: int) -> str:
        """≤ 5 minutes. Times to a first save are kept in steps, so only an upper bound is known."""
        if seconds < 120:
            time = self("number.seconds", n=seconds)
        else:
            time = self("number.minutes", n=f"{seconds / 60:g}") if seconds % 3600 else self.duration(seconds // 60)
        return self("number.at_most", time=time)

    def points(self, difference: float) -> str:
        return self("number.points", points=signed(difference))

    def duration(self, minutes: int) -> str:
        unit, size = ("minutes", 1) if minutes < 60 else ("hours", 60) if minutes < 72 * 60 else ("days", 24 * 60)
        return self(f"number.{unit}", n=minutes // size)

    def day(self, day: date, style: str = "day") -> str:
        if self._with_years and style in ("day", "month", "short"):
            style += "_with_year"
        month = self._wording["date"]["months"][day.month - 1]
        return self(f"date.{style}", day=day.day, month=month, mon=month[:3], number=day.month, year=day.year)

    def dates(self, first: Week, last: Week | None = None) -> str:
        """21 to 27 Sep"""
        start, end = first.monday, (last or first).sunday
        if (start.year, start.month) == (end.year, end.month):
            return self("date.within_month", first=start.day, last=end.day, mon=self.day(end, "month"))
        style = "short_with_year" if (end - start).days > 300 else "short"
        return self("date.range", first=self.day(start, style), last=self.day(end, style))

    def listed(self, items: list[str]) -> str:
        return self("separator").join(items)

    def some(self, names: Sequence[str]) -> str:
        """a, b, c, and 2 more"""
        more = [self("subject.more", count=len(names) - MOST_NAMED)] if len(names) > MOST_NAMED else []
        return self.listed([*map(label, names[:MOST_NAMED]), *more])


def percent(share: float) -> str:
    """Never 0% or 100% for a share that is not."""
    digits = 1
    while 0 < share < 1 and float(f"{100 * share:.{digits}f}") in (0, 100):
        digits += 1
    return f"{100 * share:.{digits}f}%"


def signed(difference: float) -> str:
    """In percentage points."""
    return f"{100 * difference:+.1f}".replace("-", "−")


def label(name: str) -> str:
    """A rule, release or segment name, on one line and short enough for a phone."""
    name = UNPRINTABLE.sub(" ", name)
    return name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 1] + "…"
