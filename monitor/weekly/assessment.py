"""Reading and judging: measure what the ledger lacks, and give every week its verdict."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import chain

from monitor.figures import Measurement
from monitor.judge.judged import Judged, Verdict
from monitor.judge.verdict import judge
from monitor.ledger.measurements import Stored
from monitor.measure.meter import Meter
from monitor.measure.rewrites import WEEKS_STUDIED, Rewrites, study_rewrites
from monitor.measure.weekly import measure
from monitor.source.guard import Proof
from monitor.weekly.carry_over import carried_over
from monitor.weekly.feed import read_feed
from monitor.weekly.restating import holds_less, restate
from monitor.weeks import Week

CHART_WEEKS = 26


@dataclass(frozen=True)
class Restatement:
    """A stored week that was measured again."""

    old: Measurement
    new: Measurement
    accepted: bool
    """False if the new one holds less, and the ledger keeps the old."""
    redefined: bool = False
    """The old one was made under another definition."""


@dataclass(frozen=True)
class Assessment:
    verdict: Verdict
    older: list[Judged]
    """Weeks that exist only under an older definition. They are drawn, but not compared with the other weeks."""
    measurements: list[Measurement]
    """Every week that is measured or stored, even after the last one judged."""
    fresh: list[Measurement]
    """What the ledger does not hold yet."""
    restatements: list[Restatement]
    """Old against new, for the stored weeks that the caller asked to measure afresh."""
    proof: Proof
    database_time: datetime
    rewrites: Rewrites | None = None


def assess(meter: Meter, stored: Stored, last: Week, afresh: Collection[Week] = (), shrink: bool = False) -> Assessment:
    """Judge every week up to `last`.

    A settled, sound week comes from the ledger, unless its rows have changed or it is to be measured `afresh`.
    With `shrink`, such a week is replaced even if the history now holds less.
    """
    config, source = meter.config, meter.history.source
    feed = read_feed(meter, last - (CHART_WEEKS - 1), last)
    known, measured = dict(stored.current), dict[Week, Measurement]()

    def update(weeks: Iterable[Week]) -> None:
        parts = (measure(meter, batch) for batch in source.watcher.batches(sorted(weeks)))
        for new in map(feed.mark, chain.from_iterable(parts)):
            old = None if shrink and new.week in afresh else known.get(new.week)
            measured[new.week], known[new.week] = new, restate(old, new) if old else new

    def is_open(week: Week) -> bool:
        return week not in known or not known[week].settled

    def judged() -> Verdict:
        return judge([known[week] for week in first.through(last)], config)

    first = _first_week(meter, stored.current, last, afresh)
    update(week for week in first.through(last) if is_open(week) or week in afresh or feed.has_changed(known[week]))
    carried = carried_over(config, stored, known, source.relation.columns)
    known |= {week: each for week, each in carried.items() if week <= last and not (shrink and week in afresh)}
    first = _first_week(meter, known, last, afresh) if stored.earlier else first
    update(week for week in first.through(last) if is_open(week) and week not in measured)
    verdict = judged()
    in_doubt = {each.week for series in verdict.series.values() for each in series.weeks if _is_in_doubt(each)}
    if doubtful := in_doubt - measured.keys():
        before = dict(known)
        update(doubtful)
        verdict = verdict if known == before else judged()

    older = _only_under_older_definitions(meter, verdict, stored)
    in_order = [known[week] for week in sorted(known) if week >= first]
    fresh = [each for each in in_order if each != stored.current.get(each.week)]
    asked = {week: measured[week] for week in set(afresh) - {each.week for each in older}}
    restatements = _restatements(stored, asked, known)
    return Assessment(verdict, older, in_order, fresh, restatements, source.proof, source.now)


def with_rewrites(meter: Meter, assessment: Assessment) -> Assessment:
    """Add which parts of the note people rewrote in the last sound weeks."""
    sound = [judged.measurement for judged in assessment.verdict.weeks[-WEEKS_STUDIED:] if judged.is_sound]
    return replace(assessment, rewrites=study_rewrites(meter, sound)) if sound else assessment


def _first_week(meter: Meter, known: dict[Week, Measurement], last: Week, afresh: Collection[Week]) -> Week:
    if since := meter.config.history.since:
        return min(Week.of(since), last, *afresh)
    with_records = [week for week, measurement in known.items() if measurement.figures.records]
    return min(meter.first_week() or last, last, *afresh, *with_records)


def _is_in_doubt(judged: Judged) -> bool:
    """Whether to measure the week again: it is broken or nearly empty, and the history may have been repaired."""
    is_empty = not judged.figures.records and not judged.measurement.pruned
    return bool(judged.faults or judged.usual_records or is_empty)


def _latest_of_earlier_definitions(stored: Stored) -> dict[Week, Measurement]:
    return {week: old for earlier in reversed(stored.earlier) for week, old in earlier.weeks.items()}


def _only_under_older_definitions(meter: Meter, verdict: Verdict, stored: Stored) -> list[Judged]:
    older, last = _latest_of_earlier_definitions(stored), verdict.weeks[-1].week
    if not older:
        return []
    first = next((judged.week for judged in verdict.weeks if judged.figures.records), None)
    if first is None:
        # The reported week may itself be older than all that is left of the history.
        first = min(meter.first_week() or last, last + 1)
    line_only = meter.config.model_copy(update={"fields": ()})
    return judge([older[week] for week in sorted(older) if week < first], line_only).weeks


def _restatements(
    stored: Stored, measured: dict[Week, Measurement], known: dict[Week, Measurement]
) -> list[Restatement]:
    was = _latest_of_earlier_definitions(stored) | stored.current
    return [
        Restatement(
            was[week], new, not holds_less(new.figures, known[week].figures), redefined=week not in stored.current
        )
        for week, new in sorted(measured.items())
        if week in was
    ]
