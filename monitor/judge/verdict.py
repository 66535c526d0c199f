"""Judges every week of the line and of each field: a pure function of the figures and the config."""

from collections.abc import Sequence
from dataclasses import replace

from monitor.config import Config, WatchedField
from monitor.figures import Measurement
from monitor.judge.judged import Judged, Verdict
from monitor.judge.scorer import POOLED_WEEKS
from monitor.judge.segments import Segments, Spell
from monitor.judge.shift import ALERT_Z, Reading, z_among
from monitor.judge.site_mix import Sites
from monitor.judge.splits import WEEKS_TO_LEARN, WEEKS_TO_RELEARN
from monitor.judge.walk import FieldWalk, LineWalk
from monitor.rates import Rate
from monitor.weeks import Week

CAUTION_FOR_FIELDS = 4


def judge(measurements: Sequence[Measurement], config: Config) -> Verdict:
    """The measurements are in order. Weeks before history.since are left out, as if by an event."""
    new_levels = {name: _new_levels(measurements, config, name) for name in (None, *(f.name for f in config.fields))}
    sites = Sites(each.figures for each in measurements)
    verdict, readings = _joined(_walk_line(measurements, config, sites, new_levels[None]))
    fields = {
        field.name: _joined(_walk_field(field, verdict.weeks, readings, new_levels[field.name], config, sites))
        for field in config.fields
    }
    if len(sites.names) > 1:
        segments = Segments(verdict.weeks, sites.names, new_levels, len(fields))
        verdict = _with_spells(verdict, segments.of_line(readings))
        fields = {
            name: (_with_spells(each, segments.of_field(name, read)), read) for name, (each, read) in fields.items()
        }
    alerts = [*verdict.alerts, *(alert for each, _ in fields.values() for alert in each.alerts)]
    alerts.sort(key=lambda alert: alert.week)
    return replace(verdict, alerts=alerts, fields={name: each for name, (each, _) in fields.items()})


def _events(config: Config, kind: str, field: str | None) -> set[Week]:
    """The weeks of those that apply to this field, or with None to the line."""
    return {event.week for event in config.events if event.kind == kind and event.field in (None, field)}


def _new_levels(measurements: Sequence[Measurement], config: Config, field: str | None) -> set[Week]:
    """The first measured week from each `new_level` event on."""
    events = _events(config, "new_level", field)
    firsts = (next((each.week for each in measurements if each.week >= week), None) for week in events)
    return {week for week in firsts if week}


def _walk_line(
    measurements: Sequence[Measurement], config: Config, sites: Sites, new_levels: set[Week]
) -> list[LineWalk]:
    excluded = _events(config, "exclude", None)
    first = Week.of(config.history.since) if config.history.since else None
    walks = [LineWalk(config, sites, config.baseline.rate if config.baseline else None, WEEKS_TO_LEARN)]
    recent: list[Measurement] = []
    for measurement in measurements:
        week = measurement.week
        if week in new_levels:
            walks.append(LineWalk(config, sites, None, WEEKS_TO_RELEARN))
        is_excluded = week in excluded or (first is not None and week < first)
        walks[-1].add(measurement, is_excluded, [each.figures for each in recent[1 - POOLED_WEEKS :]])
        recent += [] if is_excluded else [measurement]
    return walks


def _walk_field(
    field: WatchedField,
    line: list[Judged],
    readings: dict[Week, Reading],
    new_levels: set[Week],
    config: Config,
    sites: Sites,
) -> list[FieldWalk]:
    counts = [judged.figures.fields[field.name] for judged in line if field.name in judged.figures.fields]
    ever_found = Rate(sum(each.found for each in counts), sum(each.sampled - each.unreadable for each in counts))
    alert_z, excluded = z_among(len(config.fields), ALERT_Z, CAUTION_FOR_FIELDS), _events(config, "exclude", field.name)
    walks = [FieldWalk(field, sites, WEEKS_TO_LEARN, alert_z, ever_found)]
    for judged in line:
        is_measured = field.name in judged.figures.fields
        if judged.week in new_levels:
            walks.append(
                FieldWalk(field, sites, WEEKS_TO_RELEARN if is_measured else WEEKS_TO_LEARN, alert_z, ever_found)
            )
        if is_measured:
            walks[-1].add(
                replace(judged, excluded=True) if judged.week in excluded else judged, readings.get(judged.week)
            )
    return walks


def _joined(walks: Sequence[LineWalk] | Sequence[FieldWalk]) -> tuple[Verdict, dict[Week, Reading]]:
    weeks = [judged for walk in walks for judged in walk.weeks]
    alerts = [alert for walk in walks for alert in walk.alerts]
    return walks[-1].verdict(weeks, alerts), {week: each for walk in walks for week, each in walk.readings.items()}


def _with_spells(verdict: Verdict, spells: list[Spell]) -> Verdict:
    return replace(
        verdict,
        alerts=sorted([*verdict.alerts, *(alert for alert, _ in spells)], key=lambda alert: alert.week),
        standing_out=frozenset(alert.subject for alert, until in spells if until is None and not alert.is_fall),
        segment_ends={alert: until for alert, until in spells if until},
    )
