"""Finds the two sides that `monitor compare` is asked about."""

from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta

from monitor.errors import InputError
from monitor.judge.comparison import Comparison, Period, compare
from monitor.judge.releases import period_of, releases
from monitor.judge.verdict import Judged, Verdict
from monitor.measure.meter import Meter
from monitor.measure.weekly import count
from monitor.render.words import label
from monitor.weeks import YEARS, Week, midnight

MOST_RELEASES_LISTED = 12

Days = tuple[date, date]


def compare_sides(meter: Meter, verdict: Verdict, before: str | Days, after: str | Days) -> Comparison:
    """Each side is a release's name, or a first and a last day."""
    names = {release.name for release in releases(verdict.weeks, meter.config.events)}
    before, after = (side if side in names else _as_days(side) for side in (before, after))
    if before == after or (
        isinstance(before, tuple) and isinstance(after, tuple) and before[0] <= after[1] and after[0] <= before[1]
    ):
        raise InputError("The two sides share records.", "Name two releases, or two ranges that do not overlap.")
    periods = [
        _release(meter, verdict, side) if isinstance(side, str) else _range(meter, verdict, *side)
        for side in (before, after)
    ]
    comparison = compare(periods[0], periods[1], meter.config.timezone)
    if comparison is None:
        empty = next(period for period in periods if not period.sound)
        raise InputError(
            f"{label(empty.name)} has no records in a finished week that is neither broken nor excluded.",
            "`monitor report` shows each week's status.",
        )
    return comparison


def _as_days(side: str | Days) -> str | Days:
    """One week, if that is what the name spells."""
    with suppress(ValueError):
        if isinstance(side, str) and (week := Week.parse(side)).monday.year in YEARS:
            return week.monday, week.sunday
    return side


def _release(meter: Meter, verdict: Verdict, name: str) -> Period:
    known = releases(verdict.weeks, meter.config.events)
    if release := next((release for release in known if release.name == name), None):
        return period_of(release, verdict.weeks, known)
    names = ", ".join(label(release.name) for release in known[-MOST_RELEASES_LISTED:])
    raise InputError(
        f"No finished week has records of the release {label(name)}.",
        (f"The latest releases are: {names}." if known else "Set history.release, or add release [[events]].")
        + " A date range is written 2026-09-01..2026-09-30.",
    )


def _range(meter: Meter, verdict: Verdict, first: date, last: date) -> Period:
    weeks = [judged for judged in verdict.weeks if judged.week.monday <= last and first <= judged.week.sunday]
    return Period(f"{first}..{last}", [_within(meter, judged, first, last) for judged in weeks])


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
