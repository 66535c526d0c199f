"""Measures weeks."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import groupby

from monitor.figures import Figures, Measurement, total
from monitor.measure.meter import Meter
from monitor.measure.sample import MOST_REVIEWED_WHOLE, sample, sample_and_tally, shares_of
from monitor.measure.tally import Tally, figures_of, tally
from monitor.weeks import Week


def measure(meter: Meter, weeks: Iterable[Week]) -> list[Measurement]:
    """Measure the weeks in order. Consecutive weeks are read together."""
    measurements = []
    for _, numbered in groupby(enumerate(sorted(weeks)), key=lambda pair: pair[1] - pair[0]):
        run = [week for _, week in numbered]
        measurements += [
            _measurement(meter, *each) for each in zip(run, count(meter, meter.bounds_of(run)), strict=True)
        ]
    return measurements


def count(meter: Meter, bounds: Sequence[datetime]) -> list[Figures]:
    """The figures of the records drafted between each bound and the next.

    Large weeks are read twice, since the size of their sample depends on their count. Small weeks are read whole
    anyway, so one pass does for both, unless the server's guess at their sizes proves wrong.
    """
    sampled, tallies = list[Figures](), list[Tally]()
    likely = meter.history.likely_drafts(meter.select(bounds), MOST_REVIEWED_WHOLE) or []
    if any(likely) and max(likely) <= MOST_REVIEWED_WHOLE:
        sampled, tallies = sample_and_tally(meter, bounds, likely)
    # That pass compares more than the tally needs, so a text that it could not read may not matter here.
    if not tallies or any(week.totals.uncompared for week in tallies):
        tallies = tally(meter, bounds)
    exact = [figures_of(week) for week in tallies]
    if not any(sizes := [week.records for week in exact]):
        return exact
    if not sampled or list(map(shares_of, sizes)) != list(map(shares_of, likely)):
        sampled = sample(meter, bounds, sizes)
    return [total(parts) for parts in zip(exact, sampled, strict=True)]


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
