"""Measures weeks."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import groupby

from monitor.figures import Figures, Measurement, total
from monitor.measure.meter import Meter
from monitor.measure.sample import add_sample
from monitor.measure.tally import refuse_too_many_names, tally
from monitor.weeks import Week


def measure(meter: Meter, weeks: Iterable[Week]) -> list[Measurement]:
    """In order. Each unbroken run of weeks is read in one pass."""
    measurements = []
    for _, numbered in groupby(enumerate(sorted(weeks)), key=lambda pair: pair[1] - pair[0]):
        run = [week for _, week in numbered]
        bounds = bounds_of(meter, run)
        figures = count(meter, bounds)
        if any(week.records for week in figures):
            add_sample(meter, bounds, figures)
        measurements += [_measurement(meter, *each) for each in zip(run, figures, strict=True)]
    return measurements


def bounds_of(meter: Meter, run: Sequence[Week]) -> list[datetime]:
    zone = meter.config.timezone
    return [*(week.start(zone) for week in run), run[-1].end(zone)]


def count(meter: Meter, bounds: Sequence[datetime]) -> list[Figures]:
    """The exact counts of the records drafted between each bound and the next."""
    selection = replace(meter.select(bounds[0], bounds[-1]), counted_between=tuple(bounds))
    parts = meter.history.fold_in_parts(selection, partial(tally, meter.config, bounds), meter.show_progress)
    weeks = [total(week) for week in zip(*parts, strict=True)]
    for week in weeks:
        refuse_too_many_names(meter.config, week)
    return weeks


def _measurement(meter: Meter, week: Week, figures: Figures) -> Measurement:
    zone, source = meter.config.timezone, meter.history.source
    seen_until = meter.seen_until or week.start(zone)
    return Measurement(
        week,
        figures,
        seen_until,
        settled=seen_until >= week.end(zone) + meter.config.history.horizon,
        standby_behind=source.current_until != source.now and seen_until < min(week.end(zone), meter.clock),
    )
