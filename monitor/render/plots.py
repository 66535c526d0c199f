"""Where each mark of a chart goes, as a share of its width and height. The SVG and the PNG are both drawn from this."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from math import ceil, floor, log10
from typing import NamedTuple

from monitor.rates import Rate
from monitor.render.page import Look, Section, Tone
from monitor.render.words import Words, percent
from monitor.weeks import Week

MOST_DATES, MOST_STEPS = 4, 4
WEEKS_BEFORE_YEARS_SHOW = 60


class Tick(NamedTuple):
    at: float
    text: str


@dataclass(frozen=True)
class Axis:
    """An axis from zero to a round number."""

    top: float
    ticks: list[Tick]

    @classmethod
    def reaching(cls, highest: float, name: Callable[[float], str] = "{:.0%}".format) -> "Axis":
        highest = max(highest, 0.01 * MOST_STEPS / 2)
        unit = max(10.0 ** floor(log10(highest / MOST_STEPS)), 0.01)
        steps = (unit * times for times in (1, 2, *([2.5] if unit > 0.01 else []), 5, 10))
        step = next(step for step in steps if highest <= step * MOST_STEPS + 1e-9)
        count = ceil(highest / step - 1e-9)
        return cls(count * step, [Tick(place / count, name(place * step)) for place in range(count + 1)])

    def at(self, value: float) -> float:
        return min(value / self.top, 1)


@dataclass(frozen=True)
class Dot:
    """A value and its interval."""

    value: float
    low: float
    high: float
    tone: Tone = "neutral"
    text: str = ""
    is_pale: bool = False
    is_hollow: bool = False

    @classmethod
    def of(cls, rate: Rate, tone: Tone = "neutral", text: str = "") -> "Dot":
        return cls(rate.value, *rate.interval(), tone, text) if rate.of else cls(0, 0, 0, tone, text)

    def on(self, axis: Axis) -> "Dot":
        """Scale to the axis. A dot beyond its end is not drawn, but a broken week's cross is moved to the end."""
        value = axis.at(self.value) if self.tone == "broken" else self.value / axis.top
        return replace(self, value=value, low=axis.at(self.low), high=axis.at(self.high))


@dataclass(frozen=True)
class Calendar:
    """The weeks along the bottom of a chart."""

    first: Week
    last: Week

    @property
    def pitch(self) -> float:
        return 1 / (self.last.since(self.first) + 1)

    def edge(self, week: Week) -> float:
        return week.since(self.first) * self.pitch

    def middle(self, week: Week) -> float:
        return self.edge(week) + self.pitch / 2

    def ticks(self, words: Words) -> list[Tick]:
        weeks = self.first.through(self.last)
        style = "axis" if len(weeks) <= WEEKS_BEFORE_YEARS_SHOW else "axis_with_year"
        named = weeks[:: -ceil(len(weeks) / MOST_DATES)]
        return [Tick(self.middle(week), words.day(week.monday, style)) for week in named]


@dataclass(frozen=True)
class WeeklyChart:
    description: str
    """The alternative text, for a reader who cannot see the chart."""
    dots: list[tuple[float, Dot]]
    pitch: float
    levels: list[Tick]
    dates: list[Tick]
    baseline: float | None = None
    marks: list[Tick] = field(default_factory=list)
    """Releases and events, by their numbers in the key."""
    redefined_at: float | None = None
    bands: list[tuple[float, float]] = field(default_factory=list)
    """The start and end of each stretch to shade."""


def weekly_chart(
    description: str,
    calendar: Calendar,
    dots: dict[Week, Dot],
    words: Words,
    baseline: Rate | None = None,
    name: Callable[[float], str] = "{:.0%}".format,
) -> WeeklyChart:
    """The axis fits the sound weeks, so that a broken or pale one cannot flatten them."""
    sound = [dot for dot in dots.values() if dot.tone != "broken"]
    telling = [dot for dot in sound if not dot.is_pale] or sound
    axis = Axis.reaching(max([baseline.value if baseline else 0, *(dot.high for dot in telling)]), name)
    return WeeklyChart(
        description,
        [(calendar.middle(week), dot.on(axis)) for week, dot in dots.items()],
        calendar.pitch,
        axis.ticks,
        calendar.ticks(words),
        axis.at(baseline.value) if baseline else None,
    )


class Row(NamedTuple):
    name: str
    rate: Rate
    tone: Tone = "neutral"
    remark: str = ""
    interval: tuple[float, float] | None = None
    """If given, it is drawn in place of the rate's own interval."""


@dataclass(frozen=True)
class RowChart:
    """Named rates, one a row: dots with their intervals, or bars. Each row gives its figures as text too."""

    title: str
    rows: list[tuple[Row, Dot]]
    ticks: list[Tick]
    reference: float | None = None
    has_bars: bool = False
    note: str = ""


def dot_charts(groups: dict[str, list[Row]], reference: Rate, words: Words) -> list[RowChart]:
    """A chart for each group, on a common axis. The long interval of a name with few records runs off its end."""
    rates = [row.rate for rows in groups.values() for row in rows]
    axis = Axis.reaching(max((min(rate.interval()[1], 1.5 * rate.value) for rate in rates), default=0))

    def dot(row: Row) -> Dot:
        low, high = row.interval or row.rate.interval()
        return Dot(row.rate.value, low, high, row.tone, words.with_interval(row.rate, (low, high))).on(axis)

    return [
        RowChart(title, [(row, dot(row)) for row in rows], axis.ticks, axis.at(reference.value))
        for title, rows in groups.items()
        if rows
    ]


def bar_chart(title: str, rows: Sequence[Row], note: str = "") -> RowChart:
    bars = [(row, Dot(row.rate.value, 0, row.rate.value, row.tone, percent(row.rate.value))) for row in rows]
    return RowChart(title, bars, [], has_bars=True, note=note)


class Slice(NamedTuple):
    left: float
    bottom: float
    height: float


@dataclass(frozen=True)
class MixChart:
    """Each week as a column, divided among the names."""

    description: str
    layers: list[tuple[Row, list[Slice]]]
    pitch: float
    levels: list[Tick]
    dates: list[Tick]


@dataclass(frozen=True)
class Card:
    """One figure with its weekly chart."""

    name: str
    look: Look
    figure: str
    caption: str
    chart: WeeklyChart
    facts: list[str]


@dataclass(frozen=True)
class Part(Section):
    """What stands under one heading of the full report."""

    cards: list[Card] = field(default_factory=list)
    charts: list[RowChart] = field(default_factory=list)
    mix: MixChart | None = None
