"""When each release went out: from the history's release column, and from the config's events."""

from collections.abc import Sequence
from dataclasses import dataclass

from monitor.config import Event
from monitor.figures import NONE, ranked, total
from monitor.judge.alerts import Alert
from monitor.judge.comparison import Period
from monitor.judge.verdict import Judged
from monitor.weeks import Week

RECENT_WEEKS = 13


@dataclass(frozen=True)
class Release:
    name: str
    week: Week
    is_event: bool = False


def releases(weeks: Sequence[Judged], events: Sequence[Event]) -> list[Release]:
    """The oldest first. Those already there when the history begins have its first week."""
    first_seen: dict[str, Week] = {}
    for judged in weeks:
        for name in ranked(judged.figures.releases):
            first_seen.setdefault(name, judged.week)
    found = [Release(name, week) for name, week in first_seen.items() if name != NONE]
    found += [
        Release(event.note or str(event.week), event.week, is_event=True)
        for event in events
        if event.kind == "release" and event.week <= weeks[-1].week
    ]
    return sorted(found, key=lambda release: release.week)


def gone_out(weeks: Sequence[Judged], events: Sequence[Event]) -> list[Release]:
    """Those that were seen to arrive."""
    first = next((judged.week for judged in weeks if judged.figures.records), None)
    return [release for release in releases(weeks, events) if release.is_event or release.week != first]


def around(onset: Week, arrivals: Sequence[Release], alert: Alert | None = None) -> list[Release]:
    """The releases of the week in which a change began, or else of the weeks beside it: an onset is often one out."""
    near = [each for each in arrivals if abs(each.week.since(onset)) <= 1 and (not alert or each.week <= alert.week)]
    return [each for each in near if each.week == onset] or near


def period_of(release: Release, weeks: Sequence[Judged], every: Sequence[Release]) -> Period:
    if not release.is_event:
        own = [judged for judged in weeks if release.name in judged.figures.releases]
        return Period(release.name, own, release=release.name)
    end = next((later.week for later in every if later.is_event and later.week > release.week), weeks[-1].week + 1)
    return Period(release.name, [judged for judged in weeks if release.week <= judged.week < end])


def recent_pair(weeks: Sequence[Judged], events: Sequence[Event]) -> tuple[Period, Period] | None:
    """The newest release if it is recent, after the one that it replaced."""
    every, arrivals = releases(weeks, events), gone_out(weeks, events)
    if not arrivals or weeks[-1].week.since(arrivals[-1].week) >= RECENT_WEEKS:
        return None
    new = arrivals[-1]
    before = [judged for judged in weeks if judged.week < new.week][-RECENT_WEEKS:]
    if new.is_event:
        old = next((each for each in reversed(every) if each.is_event and each.week < new.week), None)
    else:
        in_use = ranked(total(judged.figures for judged in before[-2:]).releases)
        old = next((each for each in every if not each.is_event and [each.name] == in_use[:1]), None)
    return period_of(old, weeks, every) if old else Period("", before), period_of(new, weeks, every)
