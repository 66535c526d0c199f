"""The pipeline: guard, measure what the ledger lacks, judge, and gather a report."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import Connection

from monitor.config import Config
from monitor.figures import Measurement
from monitor.judge.alerts import Alert
from monitor.judge.verdict import Judged, Verdict, judge
from monitor.ledger import measurements, told
from monitor.ledger.file import open_ledger
from monitor.measure.meter import Meter, Result, with_meter
from monitor.measure.rewrites import WEEKS_STUDIED, study_rewrites
from monitor.measure.weekly import measure
from monitor.progress import Progress, no_progress
from monitor.render.report import Report
from monitor.weeks import Week

TREND_WEEKS = 26


@dataclass(frozen=True)
class Restatement:
    old: Measurement
    new: Measurement
    accepted: bool
    redefined: bool = False
    """The old one was made under another definition."""


@dataclass(frozen=True)
class Assessment:
    verdict: Verdict
    fresh: list[Measurement]
    """What the ledger does not hold yet."""
    restatements: list[Restatement]


def assess(
    meter: Meter, stored: dict[Week, Measurement], last: Week, afresh: Collection[Week] = (), shrink: bool = False
) -> Assessment:
    """Judge every week up to `last`. Settled, sound weeks come from the ledger unless they are to be measured afresh.

    A settled week gives way to one with fewer records only with `shrink`, since the history may have been pruned.
    """
    weeks = _first_week(meter, stored, last, afresh).through(last)
    known, restatements = dict(stored), []

    def update(due: Iterable[Week]) -> bool:
        changes = [new for new in measure(meter, due) if not _is_same(known.get(new.week), new)]
        for new in changes:
            old = known.get(new.week)
            accepted = old is None or shrink or not _would_lose(old, new)
            if old:
                restatements.append(Restatement(old, new, accepted))
            if accepted:
                known[new.week] = new
        return bool(changes)

    due = {week for week in weeks if week in afresh or week not in stored or not stored[week].settled}
    update(due)
    verdict = _judge(meter.config, [known[week] for week in weeks])
    if update({judged.week for judged in verdict.weeks if _is_in_doubt(judged)} - due):
        verdict = _judge(meter.config, [known[week] for week in weeks])
    return Assessment(verdict, [known[week] for week in weeks if known[week] is not stored.get(week)], restatements)


def gather(
    config: Config,
    clock: datetime,
    ledger: Connection,
    last: Week,
    *,
    afresh: Sequence[Week] = (),
    is_backfill: bool = False,
    shrink: bool = False,
    show_progress: Progress = no_progress,
) -> tuple[Report, Assessment]:
    stored, said = measurements.load(ledger, config, clock), told.reported_before(ledger, last, clock)
    ledger.rollback()

    def work(meter: Meter) -> tuple[Report, Assessment]:
        assessment = assess(meter, stored.current, last, afresh, shrink)
        verdict, first = assessment.verdict, afresh[0] if is_backfill else last - (TREND_WEEKS - 1)
        older = _only_under_older_definitions(meter, verdict, stored.older)
        by_week = {judged.week: judged for judged in (*verdict.weeks, *older)}
        report = Report(
            config,
            clock,
            meter.history.source.proof,
            verdict,
            weeks=[by_week[week] for week in sorted(by_week) if week >= first],
            news=[
                alert
                for alert in verdict.alerts
                if alert.week >= first and (is_backfill or _is_new(alert, config, last))
            ],
            older=frozenset(judged.week for judged in older),
            is_backfill=is_backfill,
            told={} if is_backfill else said,
        )
        studied = [judged.measurement for judged in verdict.weeks[-WEEKS_STUDIED:] if judged.is_sound]
        if studied and not is_backfill:
            report = replace(report, rewrites=study_rewrites(meter, studied))
        return report, assessment

    return with_meter(config, clock, work, show_progress)


def backfill(
    config: Config, clock: datetime, weeks: Sequence[Week], shrink: bool, show_progress: Progress
) -> tuple[Report, list[Restatement]]:
    with open_ledger(config.state, write=True) as ledger:
        report, assessment = gather(
            config, clock, ledger, weeks[-1], afresh=weeks, is_backfill=True, shrink=shrink, show_progress=show_progress
        )
        before = measurements.load(ledger, config, clock)
        fresh = [each for each in assessment.fresh if each.week >= weeks[0]]
        measurements.append(ledger, config, clock, fresh)
        ledger.commit()
    restatements = [each for each in assessment.restatements if each.new.week >= weeks[0]]
    restatements += [
        Restatement(before.older[new.week], new, accepted=True, redefined=True)
        for new in fresh
        if new.week in before.older.keys() - before.current.keys() - report.older
    ]
    return report, sorted(restatements, key=lambda each: each.new.week)


def examine(
    config: Config, clock: datetime, last: Week, look: Callable[[Meter, Verdict], Result], show_progress: Progress
) -> Result:
    """Judge the weeks, and then look further into them in the same snapshot."""
    with open_ledger(config.state, write=False) as ledger:
        stored = measurements.load(ledger, config, clock).current
    return with_meter(config, clock, lambda meter: look(meter, assess(meter, stored, last).verdict), show_progress)


def _first_week(meter: Meter, stored: dict[Week, Measurement], last: Week, afresh: Collection[Week]) -> Week:
    if since := meter.config.history.since:
        return min(Week.of(since), last, *afresh)
    in_ledger = [week for week, measurement in stored.items() if measurement.figures.records]
    return min(meter.first_week() or last, last, *afresh, *in_ledger)


def _judge(config: Config, weeks: Sequence[Measurement]) -> Verdict:
    known = config.baseline.rate if config.baseline else None
    return judge(weeks, known, config.events, Week.of(config.history.since) if config.history.since else None)


def _is_in_doubt(judged: Judged) -> bool:
    """Broken, or so short of records that rows may yet be restored."""
    return bool(judged.faults or judged.usual_records or not judged.figures.records)


def _is_same(old: Measurement | None, new: Measurement) -> bool:
    return old is not None and old.settled and replace(old, seen_until=new.seen_until) == new


def _would_lose(old: Measurement, new: Measurement) -> bool:
    return old.settled and (new.figures.records < old.figures.records or not new.settled)


def _is_new(alert: Alert, config: Config, last: Week) -> bool:
    """A fall shows only once its week has settled, and so is news that much later."""
    waits = alert.kind in ("rate_down", "rate_back")
    return alert.week >= last - (config.history.weeks_to_settle if waits else 0)


def _only_under_older_definitions(meter: Meter, verdict: Verdict, older: dict[Week, Measurement]) -> list[Judged]:
    """Judged among themselves. They are drawn, and compared with nothing that is measured now."""
    last = verdict.weeks[-1].week
    first = next((judged.week for judged in verdict.weeks if judged.figures.records), None)
    if first is None:
        # The reported week may itself be older than all that is left of the history.
        first = min(meter.first_week() or last, last + 1)
    return _judge(meter.config, [older[week] for week in sorted(older) if week < first]).weeks
