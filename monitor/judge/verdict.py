"""Judges every week of the line and of each field: a pure function of the figures and the config."""

from collections.abc import Sequence
from dataclasses import replace

from monitor.config import Config, WatchedField
from monitor.figures import Measurement
from monitor.judge.judged import Judged, Verdict
from monitor.judge.scorer import RECENT_WEEKS
from monitor.judge.segments import Segments, Spell
from monitor.judge.shift import ALERT_Z, z_among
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
    line = _judge_line(measurements, config, sites, new_levels[None])
    fields = {each.name: _judge_field(each, line.weeks, config, sites, new_levels[each.name]) for each in config.fields}
    if len(sites.names) > 1:
        segments = Segments(line.weeks, sites.names, new_levels, len(fields))
        line = _with_spells(line, segments.of_line())
        fields = {name: _with_spells(each, segments.of_field(name, each)) for name, each in fields.items()}
    alerts = [alert for each in (line, *fields.values()) for alert in each.alerts]
    return replace(line, alerts=sorted(alerts, key=lambda alert: alert.week), fields=fields)


def _events(config: Config, kind: str, field: str | None) -> set[Week]:
    """The weeks that have an event of this kind for the field. None stands for the line."""
    return {event.week for event in config.events if event.kind == kind and event.field in (None, field)}


def _new_levels(measurements: Sequence[Measurement], config: Config, field: str | None) -> set[Week]:
    """The first measured week from each `new_level` event on."""
    events = _events(config, "new_level", field)
    firsts = (next((each.week for each in measurements if each.week >= week), None) for week in events)
    return {week for week in firsts if week}


def _judge_line(measurements: Sequence[Measurement], config: Config, sites: Sites, new_levels: set[Week]) -> Verdict:
    excluded = _events(config, "exclude", None)
    first = Week.of(config.history.since) if config.history.since else None
    walks = [LineWalk(config, sites, config.baseline.rate if config.baseline else None, WEEKS_TO_LEARN)]
    recent: list[Measurement] = []
    for measurement in measurements:
        week = measurement.week
        if week in new_levels:
            walks.append(LineWalk(config, sites, None, WEEKS_TO_RELEARN))
        is_excluded = week in excluded or (first is not None and week < first)
        walks[-1].add(measurement, is_excluded, [each.figures for each in recent[1 - RECENT_WEEKS :]])
        recent += [] if is_excluded else [measurement]
    return walks[-1].verdict(walks[:-1])


def _judge_field(
    field: WatchedField, line: list[Judged], config: Config, sites: Sites, new_levels: set[Week]
) -> Verdict:
    counts = [judged.figures.fields[field.name] for judged in line if field.name in judged.figures.fields]
    ever_found = Rate(sum(each.found for each in counts), sum(each.sampled - each.unreadable for each in counts))
    alert_z, excluded = z_among(len(config.fields), ALERT_Z, CAUTION_FOR_FIELDS), _events(config, "exclude", field.name)
    walks = [FieldWalk(field, sites, WEEKS_TO_LEARN, alert_z, ever_found)]
    for judged in line:
        is_measured = field.name in judged.figures.fields
        if judged.week in new_levels:
            weeks_to_learn = WEEKS_TO_RELEARN if is_measured else WEEKS_TO_LEARN
            walks.append(FieldWalk(field, sites, weeks_to_learn, alert_z, ever_found))
        if is_measured:
            walks[-1].add(replace(judged, excluded=True) if judged.week in excluded else judged)
    return walks[-1].verdict(walks[:-1])


def _with_spells(verdict: Verdict, spells: list[Spell]) -> Verdict:
    return replace(
        verdict,
        alerts=sorted([*verdict.alerts, *(alert for alert, _ in spells)], key=lambda alert: alert.week),
        standing_out=frozenset(alert.subject for alert, until in spells if until is None and not alert.is_fall),
        segment_ends={alert: until for alert, until in spells if until},
    )
