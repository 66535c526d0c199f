"""A range of weeks as a whole: its figures against those of the range before, and the incidents in it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from monitor.figures import Figures, total
from monitor.judge.alerts import Alert, Figure
from monitor.judge.causes import Contribution, Label, main_cause
from monitor.judge.evidence import chance_z
from monitor.judge.judged import Judged, Verdict, rates_by, span_of
from monitor.judge.shift import ALERT_Z, WATCH_Z, shift_alert
from monitor.judge.trend import Trend, trend
from monitor.rates import Rate
from monitor.weeks import Week

WEEKS_BEFORE_A_CHANGE = 52
ONE_SEGMENTS_SHARE = 0.75
"""A general rise is told as one segment's if that holds this much of its extra corrections."""

Ending = Literal["over", "accepted", "looks_fixed", "ongoing"]
"""`accepted` is by a `new_level` event."""


@dataclass(frozen=True)
class Change:
    """The line or one field over the period's sound weeks, and over those of the period before."""

    figure: Figure
    rate: Rate
    previous: Rate
    trend: Trend | None
    """None if there is nothing to compare with, or a fall cannot be believed."""


@dataclass(frozen=True)
class Incident:
    """Weeks in which the line or a field was corrected more often than before, everywhere or in one segment."""

    alert: Alert
    until: Week
    """Its last week. It began in `since`, which may lie before the period."""
    ending: Ending
    during: Rate
    """Its rate in the sound weeks that lie in the period."""
    overall: Alert | None = None
    """The rise of the whole rate, unless only a segment's rose."""

    @property
    def field(self) -> str | None:
        return self.alert.field

    @property
    def since(self) -> Week:
        return self.alert.since

    @property
    def segment(self) -> str | None:
        return self.alert.subject if self.alert.kind == "segment" else None

    @property
    def extra(self) -> int:
        """Corrections beyond those that the earlier rate would have given."""
        return max(round(self.during.count - self.alert.before.value * self.during.of), 0)


@dataclass(frozen=True)
class Period:
    first: Week
    last: Week
    figures: Figures
    """Of the weeks in which the line was neither broken nor left out."""
    previous: Figures | None
    """The same for the period before, which is as long."""
    changes: dict[str | None, Change]
    """By field, and None for the line."""
    incidents: list[Incident]

    @property
    def weeks(self) -> int:
        return self.last.since(self.first) + 1

    def as_json(self) -> dict[str, Any]:
        def counts(figures: Figures) -> dict[str, int]:
            return {"records": figures.records, "corrected": figures.corrected, "line_changed": figures.line_changed}

        return {
            **counts(self.figures),
            "previous": counts(self.previous) if self.previous else None,
            "fields": {
                name: {"records": change.rate.of, "changed": change.rate.count}
                for name, change in self.changes.items()
                if name is not None
            },
            "incidents": [
                {
                    "field": each.field,
                    "segment": each.segment,
                    "since": str(each.since),
                    "until": str(each.until),
                    "ending": each.ending,
                    "extra": each.extra,
                }
                for each in self.incidents
            ],
        }


def period(verdict: Verdict, first: Week, last: Week) -> Period:
    start = first - (last.since(first) + 1)
    previous = sound_weeks(verdict, start, first - 1)
    return Period(
        first,
        last,
        total(judged.figures for judged in sound_weeks(verdict, first, last)),
        total(judged.figures for judged in previous) if previous else None,
        {name: _change(own, verdict.alerts, start, first, last) for name, own in verdict.series.items()},
        incidents(verdict, first, last),
    )


def incidents(verdict: Verdict, first: Week, last: Week) -> list[Incident]:
    """The incidents that touch these weeks, the earliest first."""
    found = [
        incident
        for name, own in verdict.series.items()
        for incident in _incidents(own, [alert for alert in verdict.alerts if alert.field == name], first, last)
    ]
    return sorted(found, key=lambda incident: incident.since)


def sound_weeks(series: Verdict, first: Week, last: Week) -> list[Judged]:
    return [judged for judged in series.weeks if first <= judged.week <= last and judged.is_sound]


def rise_so_far(series: Verdict, last: Judged) -> Alert | None:
    """The weeks since the change that the last week is part of, against the usual ones."""
    if last.since is None:
        return None
    figure, during = last.moved or last.headline, sound_weeks(series, last.since, last.week)
    before, after = span_of(series.usual_weeks, figure), span_of(during, figure)
    return replace(shift_alert("rate_up", last.week, last.since, figure, before, after), field=last.field)


def causes_of(verdict: Verdict, alert: Alert, until: Week) -> dict[str, Contribution]:
    """The release, segment, rule and kind of correction behind most of a rise or fall, where one of each is."""
    if alert.mix_changed:
        return {}  # Shares of all records would point at whatever the sites that came or went had.
    series = verdict.series[alert.field]
    earlier = sound_weeks(series, alert.since - WEEKS_BEFORE_A_CHANGE, alert.since - 1)
    # Go back only as far as the level that the alert was raised against.
    while earlier and sum(judged.figures.records for judged in earlier[1:]) >= alert.before.of:
        del earlier[0]
    before = total(judged.figures for judged in earlier)
    after = total(judged.figures for judged in sound_weeks(series, alert.since, until))
    labels: tuple[Label, ...] = ("release", "segment", "rule", "kind")
    return {by: cause for by in labels if (cause := main_cause(by, before, after, alert.field, alert.figure))}


def _change(series: Verdict, alerts: Sequence[Alert], start: Week, first: Week, last: Week) -> Change:
    before, now = sound_weeks(series, start, first - 1), sound_weeks(series, first, last)
    # `corrected` depends on how a system saves, so it cannot be compared across a change in that.
    saving_changed = any(alert.kind == "saving" and start <= alert.since <= last for alert in alerts)
    is_alone = not saving_changed and all(judged.headline == "corrected" for judged in now[-1:])
    figure: Figure = "corrected" if is_alone else "line_changed"

    def moved(figure: Figure) -> Trend | None:
        return trend(span_of(before, figure), span_of(now, figure))

    way = moved(figure)
    is_doubted = any(judged.unread_since or judged.withheld for judged in now) or moved("line_changed") == "rising"
    rate, previous = (sum((judged.rate_of(figure) for judged in weeks), Rate()) for weeks in (now, before))
    return Change(figure, rate, previous, None if way == "falling" and is_doubted else way)


def _incidents(series: Verdict, alerts: Sequence[Alert], first: Week, last: Week) -> Iterator[Incident]:
    """Where a general rise and a segment's overlap, only one is kept, so that no correction is counted twice."""

    def within(incident: Incident, start: Week, end: Week) -> Incident:
        weeks = sound_weeks(series, max(incident.since, start), min(incident.until, end))
        return replace(incident, during=sum((_rate_in(judged, incident.alert) for judged in weeks), Rate()))

    found = [
        Incident(alert, *_end_in_segment(series, alert), Rate())
        for alert in alerts
        if alert.kind == "segment" and not (alert.against_others or alert.is_fall)
    ]
    for alert in (alert for alert in alerts if alert.kind == "rate_up" and not alert.while_higher):
        rise = Incident(alert, *_end(series, alerts, alert), Rate(), alert)
        span = rise.since, rise.until
        inside = [each for each in found if not each.overall and rise.since <= each.until and each.since <= rise.until]
        least = ONE_SEGMENTS_SHARE * within(rise, *span).extra
        own = [replace(each, overall=alert) for each in inside if within(each, *span).extra >= least]
        if own and rise.ending == "over" and own[0].ending == "looks_fixed":
            own = [replace(own[0], ending="over")]
        found = [each for each in found if each not in inside] + (own[:1] or [rise])
    for incident in (within(each, first, last) for each in found):
        if incident.during.of:
            yield incident if incident.until <= last else replace(incident, until=last, ending="ongoing")


def _end(series: Verdict, alerts: Sequence[Alert], rise: Alert) -> tuple[Week, Ending]:
    later = [judged for judged in series.weeks if judged.week >= rise.week and judged.is_sound]
    later = [judged for judged in later if judged.status != "too_few" or judged.week == rise.week]
    after = next((judged for judged in later[1:] if judged.status != "higher"), None)
    if after is None:
        until = max((judged.week for judged in later if not judged.looks_fixed), default=rise.week)
        if not later or until == later[-1].week:
            return until, "ongoing"
        return _likeliest_end(series, rise, until), "looks_fixed"
    falls = [alert for alert in alerts if alert.kind in ("rate_back", "rate_down") and rise.week < alert.week]
    fall = next((alert for alert in reversed(falls) if alert.week <= after.week), None)
    return (_likeliest_end(series, rise, fall.since - 1), "over") if fall else (after.week - 1, "accepted")


def _end_in_segment(series: Verdict, alert: Alert) -> tuple[Week, Ending]:
    if end := series.segment_ends.get(alert):
        return _likeliest_end(series, alert, end), "over"
    end = _likeliest_end(series, alert, series.weeks[-1].week)
    is_last = not any(_rate_in(judged, alert).of for judged in sound_weeks(series, end + 1, series.weeks[-1].week))
    return end, "ongoing" if is_last else "looks_fixed"


def _likeliest_end(series: Verdict, rise: Alert, latest: Week) -> Week:
    """The last week of a rise. Of the weeks after which the rate is ordinary, it gives the rise its highest z."""
    rates = {judged.week: _rate_in(judged, rise) for judged in sound_weeks(series, rise.since, latest)}
    # If the rise is known to have ended, a high tail prolongs it only if that would raise an alert by itself.
    limit = WATCH_Z if latest == series.weeks[-1].week else ALERT_Z
    whole, so_far, clearness = sum(rates.values(), Rate()), Rate(), {}
    for week, rate in rates.items():
        so_far += rate
        if rate.of and (so_far == whole or chance_z(rise.before, whole - so_far) < limit):
            clearness[week] = chance_z(rise.before, so_far)
    return max(clearness, key=clearness.__getitem__, default=rise.since)


def _rate_in(judged: Judged, alert: Alert) -> Rate:
    if alert.kind != "segment":
        return judged.rate_of(alert.figure)
    return rates_by("segment", judged.figures, alert.figure, alert.field).get(alert.subject, Rate())
