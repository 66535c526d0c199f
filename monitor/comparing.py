"""Finds the two sides that `compare` is asked about, and compares them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta

from monitor.arguments import days_from
from monitor.config import Config
from monitor.errors import InputError
from monitor.judge.comparison import Comparison, compare
from monitor.judge.judged import Judged, Verdict
from monitor.judge.releases import releases, side_of
from monitor.judge.sides import Side
from monitor.measure.meter import Meter
from monitor.measure.weekly import count
from monitor.render.words import label
from monitor.weekly.job import Job
from monitor.weeks import YEARS, Week, midnight

MOST_NAMES_LISTED = 12
_DAY_OR_WEEK = r"(\d{4}-\d\d-\d\d|\d{4}-W\d\d)"

Days = tuple[date, date]


def compare_sides(
    job: Job, before: str, after: str, field: str | None = None, segment: str | None = None
) -> Comparison:
    """Each side is a release's name, a week, or a range of days or weeks."""
    config, asked = job.config, [_as_range(side) for side in (before, after)]
    field = _known_field(config, field)

    def look(meter: Meter, verdict: Verdict) -> Comparison:
        if segment is not None:
            _check_segment(config, verdict, segment)
        names = {release.name for release in releases(verdict.weeks, config)}
        one, other = (side if side in names else _as_week(side) for side in asked)
        if one == other or (
            isinstance(one, tuple) and isinstance(other, tuple) and one[0] <= other[1] and other[0] <= one[1]
        ):
            raise InputError("The two sides share records.", "Name two releases, or two ranges that do not overlap.")
        weeks = verdict.series[field].weeks
        old, new = (
            _release(config, verdict, weeks, side) if isinstance(side, str) else _range(meter, weeks, *side)
            for side in (one, other)
        )
        if comparison := compare(old, new, config, segment):
            return comparison
        raise InputError(
            f"{label(new.name if old.sound else old.name)} has no records in a finished week that is neither broken "
            "nor excluded.",
            "`monitor report` shows each week's status.",
        )

    return job.examine(job.last_finished, look)


def _as_range(text: str) -> str | Days:
    ends = re.fullmatch(rf"{_DAY_OR_WEEK}(?:\.\.|:|/){_DAY_OR_WEEK}", text.strip())
    if not ends:
        return text
    first, last = days_from(ends[1], ends[2], ("the start", "the end"))
    return first, Week.of(last).sunday if "W" in ends[2] else last


def _as_week(side: str | Days) -> str | Days:
    """One week, if that is what the name spells."""
    with suppress(ValueError):
        if isinstance(side, str) and (week := Week.parse(side)).monday.year in YEARS:
            return week.monday, week.sunday
    return side


def _known_field(config: Config, name: str | None) -> str | None:
    """None for the line."""
    names = [config.history.line_name, *(field.name for field in config.fields)]
    if name is not None and name not in names:
        raise InputError(f"There is no field named {label(name)}.", f"The config has: {_listed(names)}.")
    return None if name == names[0] else name


def _check_segment(config: Config, verdict: Verdict, name: str) -> None:
    if not config.history.segment:
        raise InputError("The records have no segments.", "Name the column that holds the site as history.segment.")
    names = {each for judged in verdict.weeks for each in judged.figures.segment_records}
    if name not in names:
        raise InputError(
            f"No finished week has records of the segment {label(name)}.",
            f"The segments are: {_listed(sorted(names))}.",
        )


def _release(config: Config, verdict: Verdict, weeks: list[Judged], name: str) -> Side:
    known = releases(verdict.weeks, config)
    if release := next((release for release in known if release.name == name), None):
        return side_of(release, weeks, known)
    names = _listed(release.name for release in known[-MOST_NAMES_LISTED:])
    raise InputError(
        f"No finished week has records of the release {label(name)}.",
        (f"The latest releases are: {names}." if known else "Set history.release, or add release [[events]].")
        + " A date range is written 2026-09-01..2026-09-30.",
    )


def _range(meter: Meter, weeks: list[Judged], first: date, last: date) -> Side:
    touched = [judged for judged in weeks if judged.week.monday <= last and first <= judged.week.sunday]
    return Side(f"{first}..{last}", [_within(meter, judged, first, last) for judged in touched])


def _within(meter: Meter, judged: Judged, first: date, last: date) -> Judged:
    """A week that the range cuts is counted again, for just those days."""
    week, zone = judged.week, meter.config.timezone
    if first <= week.monday and week.sunday <= last:
        return judged
    start, end = midnight(max(first, week.monday), zone), midnight(min(last, week.sunday) + timedelta(days=1), zone)
    (figures,) = count(meter, [start, end])
    figures.last_draft_minute += (start - week.start(zone)) // timedelta(minutes=1)
    settled = judged.measurement.seen_until >= end + meter.config.history.horizon or judged.measurement.settled
    return replace(judged, measurement=replace(judged.measurement, figures=figures, settled=settled))


def _listed(names: Iterable[str]) -> str:
    shown = [label(name) for name in names]
    return ", ".join(shown[:MOST_NAMES_LISTED]) + ", …" * (len(shown) > MOST_NAMES_LISTED)
