"""The weekly rates as a PNG, which every mail client shows.

The picture holds only digits and Latin letters, so it needs no font from the machine. Names stand in its key.
"""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil

from PIL import Image, ImageDraw, ImageFont

from monitor.judge.verdict import Judged
from monitor.rates import Rate
from monitor.render.report import Report
from monitor.render.words import Words
from monitor.weeks import Week

WIDTH, HEIGHT = 600, 280
LEFT, RIGHT, TOP, BOTTOM = 46, 588, 34, 250
SHARPNESS, SMOOTHING = 2, 2
MOST_DATES, MOST_MARKS = 5, 9
INK, FAINT, GREY, WORSE, BETTER, BROKEN = "#475260", "#e4e7eb", "#7b8794", "#d9600f", "#0b6bc4", "#8b1a4a"
PALE = "#b8c0c9"


@dataclass(frozen=True)
class Mark:
    number: int
    week: Week
    kind: str
    note: str


def marks(report: Report) -> list[Mark]:
    """The latest releases and events within the chart."""
    found = [(release.week, "release", release.name) for release in report.releases]
    found += [(event.week, event.kind, event.note) for event in report.config.events if event.kind != "release"]
    shown = sorted(mark for mark in found if report.weeks[0].week <= mark[0] <= report.last.week)[-MOST_MARKS:]
    weeks = sorted({week for week, _, _ in shown})
    return [Mark(weeks.index(week) + 1, week, kind, note) for week, kind, note in shown]


def chart(report: Report, baseline: Rate | None, words: Words) -> bytes:
    canvas = _Canvas(report.weeks, _ceiling(report.weeks, baseline))
    canvas.axes(words)
    for number, week in {mark.number: mark.week for mark in marks(report)}.items():
        canvas.mark(week, number)
    if older := [judged.week for judged in report.weeks if judged.week in report.older]:
        canvas.definition_break(older[-1] + 1)
    if baseline:
        canvas.dashes((LEFT, canvas.y(baseline.value)), (RIGHT, canvas.y(baseline.value)), INK)
    for judged in report.weeks:
        canvas.week(judged, _colour(report, judged))
    return canvas.png()


def _colour(report: Report, judged: Judged) -> str:
    if judged.excluded or judged.status == "too_few" or judged.week in report.older:
        return PALE
    # A shift is coloured from the week in which it began, though it was confirmed only later.
    for later in (each for each in report.weeks if each.week >= judged.week and each.status in ("higher", "lower")):
        if later.since and later.since <= judged.week:
            return WORSE if later.status == "higher" else BETTER
    return GREY


def _ceiling(weeks: list[Judged], baseline: Rate | None) -> tuple[float, float]:
    """The top of the axis and its step. A broken or tiny week does not get to squash the others."""
    sound = [judged for judged in weeks if judged.figures.records and not judged.faults]
    telling = [judged for judged in sound if judged.status != "too_few"] or sound
    highest = max([0.01, baseline.value if baseline else 0, *(each.figures.rate.interval()[1] for each in telling)])
    step = next(step for step in (0.01, 0.02, 0.05, 0.1, 0.2) if highest <= 5 * step)
    return ceil(highest / step) * step, step


class _Canvas:
    """Drawn large and then reduced, since Pillow does not smooth its lines."""

    def __init__(self, weeks: list[Judged], ceiling: tuple[float, float]) -> None:
        self._top, self._step = ceiling
        self._first, self._last = weeks[0].week, weeks[-1].week
        self._slots = self._last.since(self._first) + 1
        self._pitch = (RIGHT - LEFT) / self._slots
        self._scale = SHARPNESS * SMOOTHING
        self._image = Image.new("RGB", (WIDTH * self._scale, HEIGHT * self._scale), "white")
        self._draw = ImageDraw.Draw(self._image)
        self._font = ImageFont.load_default(16 * self._scale)

    def x(self, week: Week) -> float:
        return RIGHT - (self._last.since(week) + 0.5) * self._pitch

    def y(self, share: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * min(share / self._top, 1)

    def axes(self, words: Words) -> None:
        for share in (place * self._step for place in range(round(self._top / self._step) + 1)):
            self._line((LEFT, self.y(share)), (RIGHT, self.y(share)), FAINT if share else GREY, 1)
            self._text((LEFT - 6, self.y(share)), f"{share:.0%}", "rm")
        style = "axis" if self._slots <= 60 else "axis_with_year"
        for week in self._first.through(self._last)[:: -ceil(self._slots / MOST_DATES)]:
            self._line((self.x(week), BOTTOM), (self.x(week), BOTTOM + 5), GREY, 1)
            self._text((min(self.x(week), WIDTH - 34), BOTTOM + 17), words.day(week.monday, style), "mm")

    def mark(self, week: Week, number: int) -> None:
        x = self.x(week) - self._pitch / 2
        self._line((x, TOP - 10), (x, BOTTOM), PALE, 1)
        self._dot((x, TOP - 21), 11, INK, INK)
        self._text((x, TOP - 21), str(number), "mm", "white")

    def definition_break(self, week: Week) -> None:
        for offset in (-2, 2):
            x = self.x(week) - self._pitch / 2 + offset
            self.dashes((x, TOP), (x, BOTTOM), INK)

    def week(self, judged: Judged, colour: str) -> None:
        x, rate, radius = self.x(judged.week), judged.figures.rate, min(max(self._pitch / 3, 2.25), 5.5)
        if judged.faults:
            y = self.y(rate.value if rate.of else 0)
            for lean in (-6, 6):
                self._line((x - 6, y - lean), (x + 6, y + lean), BROKEN, 3)
        elif rate.of:
            low, high = rate.interval()
            self._line((x, self.y(low)), (x, self.y(high)), colour, min(self._pitch / 6, 2))
            if rate.value <= self._top:
                self._dot((x, self.y(rate.value)), radius, colour, colour if judged.measurement.settled else "white")

    def dashes(self, start: tuple[float, float], end: tuple[float, float], colour: str) -> None:
        points = list(_between(start, end, every=5))
        for dash_start, dash_end in zip(points[::2], points[1::2], strict=False):
            self._line(dash_start, dash_end, colour, 1.25)

    def png(self) -> bytes:
        out = io.BytesIO()
        self._image.reduce(SMOOTHING).quantize(64, Image.Quantize.MAXCOVERAGE).save(out, "PNG")
        return out.getvalue()

    def _line(self, start: tuple[float, float], end: tuple[float, float], colour: str, width: float) -> None:
        self._draw.line([*self._scaled(start), *self._scaled(end)], colour, round(width * self._scale))

    def _dot(self, centre: tuple[float, float], radius: float, edge: str, fill: str) -> None:
        self._draw.circle(self._scaled(centre), radius * self._scale, fill, edge, round(radius / 3 * self._scale))

    def _text(self, place: tuple[float, float], text: str, anchor: str, colour: str = INK) -> None:
        self._draw.text(self._scaled(place), text, colour, self._font, anchor)

    def _scaled(self, point: tuple[float, float]) -> tuple[float, float]:
        return point[0] * self._scale, point[1] * self._scale


def _between(start: tuple[float, float], end: tuple[float, float], every: float) -> Iterator[tuple[float, float]]:
    across, down = end[0] - start[0], end[1] - start[1]
    steps = round(max(abs(across), abs(down)) / every)
    return ((start[0] + across * step / steps, start[1] + down * step / steps) for step in range(steps + 1))
