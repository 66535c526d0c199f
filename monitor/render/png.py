"""A weekly chart as a PNG, since mail clients drop SVG.

The background is transparent and the colours are mid-tones, so one picture serves light and dark mode. It holds only
digits and Latin letters, so it needs no font from the machine.
"""

import io
from dataclasses import replace

from PIL import Image, ImageDraw, ImageFont

from monitor.render.plots import Dot, WeeklyChart

SHARPNESS, SMOOTHING = 2, 2
SCALE = SHARPNESS * SMOOTHING
COLOURS = {"neutral": "#7b8794", "worse": "#e2670f", "better": "#2383e2", "broken": "#d0407f"}
PALE, GRID, CLEAR = "#7b879470", "#7b879440", "#00000000"
INK = COLOURS["neutral"]


def large_png(chart: WeeklyChart) -> bytes:
    canvas = _Canvas(560, 250, left=52, right=6, top=34 if chart.marks else 12, bottom=32)
    font = ImageFont.load_default(19 * SCALE)
    for level in chart.levels:
        canvas.line(0, level.at, 1, level.at, GRID if level.at else INK, 1)
        canvas.draw.text(canvas.at(0, level.at, right=-6), level.text, INK, font, "rm")
    for date in chart.dates:
        canvas.draw.line([canvas.at(date.at, 0), canvas.at(date.at, 0, down=5)], INK, SCALE)
        canvas.draw.text(canvas.at(min(date.at, 0.93), 0, down=19), date.text, INK, font, "mm")
    for mark in chart.marks:
        canvas.draw.line([canvas.at(mark.at, 0), canvas.at(mark.at, 1, down=-10)], PALE, SCALE)
        canvas.draw.circle(canvas.at(mark.at, 1, down=-21), 11 * SCALE, INK)
        canvas.draw.text(canvas.at(mark.at, 1, down=-21), mark.text, "white", font, "mm")
    if chart.redefined_at is not None:
        for offset in (-0.004, 0.004):
            canvas.line(chart.redefined_at + offset, 0, chart.redefined_at + offset, 1, INK, 1)
    canvas.weeks(chart, largest_radius=5.5, with_intervals=True)
    return canvas.png()


def small_png(chart: WeeklyChart) -> bytes:
    """The chart in a field's row. It has no axes or intervals, so its highest week can reach the top."""
    top = min(max([0.1, chart.baseline or 0, *(dot.value for _, dot in chart.dots if not dot.is_pale)]), 1)
    dots = [(x, replace(dot, value=dot.value / top)) for x, dot in chart.dots]
    chart = replace(chart, dots=dots, baseline=chart.baseline and chart.baseline / top)
    canvas = _Canvas(96, 32, left=2, right=2, top=3, bottom=3)
    canvas.line(0, 0, 1, 0, GRID, 1)
    canvas.weeks(chart, largest_radius=2.5, with_intervals=False)
    return canvas.png()


class _Canvas:
    """Drawn large and then reduced, since Pillow does not smooth its lines."""

    def __init__(self, width: int, height: int, *, left: int, right: int, top: int, bottom: int) -> None:
        self._left, self._floor = left, height - bottom
        self._width, self._height = width - left - right, height - top - bottom
        self._image = Image.new("RGBA", (width * SCALE, height * SCALE), CLEAR)
        self.draw = ImageDraw.Draw(self._image)

    def at(self, x: float, y: float, *, right: float = 0, down: float = 0) -> tuple[float, float]:
        return (self._left + x * self._width + right) * SCALE, (self._floor - y * self._height + down) * SCALE

    def line(self, x1: float, y1: float, x2: float, y2: float, colour: str, width: float) -> None:
        self.draw.line([self.at(x1, y1), self.at(x2, y2)], colour, round(width * SCALE))

    def weeks(self, chart: WeeklyChart, largest_radius: float, with_intervals: bool) -> None:
        if chart.baseline is not None:
            for start in range(0, self._width - 4, 9):
                self.line(start / self._width, chart.baseline, (start + 5) / self._width, chart.baseline, INK, 1)
        radius = min(max(chart.pitch * self._width / 2.8, 1.5), largest_radius)
        for x, dot in chart.dots:
            self._dot(x, dot, radius, with_intervals)

    def png(self) -> bytes:
        out = io.BytesIO()
        self._image.reduce(SMOOTHING).quantize(64, Image.Quantize.FASTOCTREE).save(out, "PNG")
        return out.getvalue()

    def _dot(self, x: float, dot: Dot, radius: float, with_interval: bool) -> None:
        colour = PALE if dot.is_pale else COLOURS[dot.tone]
        if dot.tone == "broken":
            for lean in (-radius, radius):
                ends = [
                    self.at(x, dot.value, right=-radius, down=-lean),
                    self.at(x, dot.value, right=radius, down=lean),
                ]
                self.draw.line(ends, colour, round(radius * SCALE / 2))
            return
        if with_interval:
            self.line(x, dot.low, x, dot.high, colour, radius / 2.75)
        if dot.value <= 1:
            fill = CLEAR if dot.is_hollow else colour
            self.draw.circle(self.at(x, dot.value), radius * SCALE, fill, colour, round(radius * SCALE / 2.75))
