"""When each release went out: from the history's release column, and from the config's events."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from monitor.config import Config
from monitor.figures import NONE, ranked
from monitor.judge.alerts import Alert
from monitor.judge.comparison import Comparison, compare
from monitor.judge.judged import Judged, Verdict
from monitor.judge.sides import Side
from monitor.weeks import Week

RECENT_WEEKS = 13


@dataclass(frozen=True)
class Release:
    name: str
    week: Week
    day: date
    """Of its first record. For an event, or a week stored without that, the week's Monday."""
    is_event: bool = False


def releases(weeks: Sequence[Judged], config: Config) -> list[Release]:
    """The oldest first. Those already there when the history begins have its first week."""
    first_seen: dict[str, Release] = {}
    for judged in weeks:
        for name in ranked(judged.figures.releases):
            if name not in first_seen and name != NONE:
                start = judged.figures.release_starts.get(name)
                day = start.astimezone(config.timezone).date() if start else judged.week.monday
                first_seen[name] = Release(name, judged.week, day)
    found = list(first_seen.values())
    found += [
        Release(event.note or str(event.week), event.week, event.week.monday, is_event=True)
        for event in config.events
        if event.kind == "release" and event.week <= weeks[-1].week
    ]
    return sorted(found, key=lambda release: release.day)


def gone_out(weeks: Sequence[Judged], config: Config) -> list[Release]:
    """The releases, without those that were already in use when the history begins."""
    first = next((judged.week for judged in weeks if judged.figures.records), None)
    return [release for release in releases(weeks, config) if release.is_event or release.week != first]


def around(onset: Week, arrivals: Sequence[Release], alert: Alert | None = None) -> list[Release]:
    """The releases of the week in which a change began, or else of the weeks beside it: an onset is often one out."""
    near = [each for each in arrivals if abs(each.week.since(onset)) <= 1 and (not alert or each.week <= alert.week)]
    return [each for each in near if each.week == onset] or near


def side_of(release: Release, weeks: Sequence[Judged], every: Sequence[Release]) -> Side:
    if not release.is_event:
        own = [judged for judged in weeks if release.name in judged.figures.releases]
        return Side(release.name, own, release=release.name)
    end = next((later.week for later in every if later.is_event and later.week > release.week), None)
    own = [judged for judged in weeks if release.week <= judged.week and (end is None or judged.week < end)]
    return Side(release.name, own)


def recent_comparison(verdict: Verdict, config: Config) -> Comparison | None:
    """The newest release, if it is recent, against the one that it replaced."""
    weeks = verdict.weeks
    every, arrivals = releases(weeks, config), gone_out(weeks, config)
    if not arrivals or weeks[-1].week.since(arrivals[-1].week) >= RECENT_WEEKS:
        return None
    new = arrivals[-1]
    before = [judged for judged in weeks if judged.week < new.week][-RECENT_WEEKS:]
    if new.is_event:
        old = next((each for each in reversed(every) if each.is_event and each.week < new.week), None)
    else:
        in_use = ranked(sum((judged.figures.releases for judged in before[-2:]), Counter()))
        old = next((each for each in every if not each.is_event and [each.name] == in_use[:1]), None)
    return compare(side_of(old, weeks, every) if old else Side("", before), side_of(new, weeks, every), config)
