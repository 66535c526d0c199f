"""Measurements in the ledger: appended, never overwritten, and keyed by the definition that made them."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, fields
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, func, insert, select

from monitor.config import Config
from monitor.figures import Correction, Draft, Figures, Measurement
from monitor.ledger.file import DamagedError
from monitor.ledger.schema import measurements
from monitor.notes import READER_VERSION
from monitor.weeks import Week

KEYS_THAT_ALTER_NO_COUNT = {"since", "sections", "name", "transcript", "transcript_query"}
COMPOUND_LABELS = {"drafts": Draft, "corrections": Correction}


@dataclass(frozen=True)
class Stored:
    """The latest measurement of each week."""

    current: dict[Week, Measurement]
    older: dict[Week, Measurement]
    """Under any other definition."""


def definition(config: Config) -> str:
    """A hash, because a condition such as is_ai may name a person."""
    keys = config.history.model_dump(exclude=KEYS_THAT_ALTER_NO_COUNT, exclude_defaults=True)
    in_any_order = {key: sorted(value) if isinstance(value, tuple) else value for key, value in keys.items()}
    text = json.dumps([config.timezone, READER_VERSION, in_any_order], sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()


def load(ledger: Connection, config: Config, clock: datetime) -> Stored:
    column = measurements.c
    is_current = column.definition == definition(config)
    newest_first = [column.measured_at.desc(), column.id.desc()]
    place = func.row_number().over(partition_by=[column.week, column.definition], order_by=newest_first)
    latest = select(column.id, place.label("place")).where(column.measured_at <= clock.timestamp()).subquery()
    rows = ledger.execute(
        select(measurements, is_current.label("is_current"))
        .where(column.id.in_(select(latest.c.id).where(latest.c.place == 1)))
        .order_by(column.measured_at, column.id)
    )
    stored = Stored({}, {})
    try:
        for row in rows:
            week, seen_until = Week(row.week), datetime.fromtimestamp(row.seen_until, UTC)
            measurement = Measurement(week, _decode(row.counts), seen_until, row.settled, row.standby_behind)
            if row.is_current:
                stored.current[week] = measurement
            elif measurement.figures.records:  # An empty week may only have been pruned by then.
                stored.older[week] = measurement
    except (ValueError, TypeError, AttributeError):
        raise DamagedError from None
    return stored


def append(ledger: Connection, config: Config, clock: datetime, fresh: Iterable[Measurement]) -> None:
    shared = {"definition": definition(config), "measured_at": clock.timestamp()}
    rows = [
        {
            **shared,
            "week": measurement.week.monday,
            "seen_until": measurement.seen_until.timestamp(),
            "settled": measurement.settled,
            "standby_behind": measurement.standby_behind,
            "counts": _encode(measurement.figures),
        }
        for measurement in fresh
    ]
    if rows:
        ledger.execute(insert(measurements), rows)


def _encode(figures: Figures) -> str:
    """A name maps to a number, or to [labels, number] pairs. So a new dimension is only a new name."""
    counts = {
        name: sorted(value.items()) if isinstance(value, Counter) else value for name, value in vars(figures).items()
    }
    return json.dumps(counts, separators=(",", ":"))


def _decode(text: str) -> Figures:
    """A name that was not stored counts nothing, and one that we do not know is passed over."""
    stored = json.loads(text)
    counts: dict[str, Any] = {each.name: stored[each.name] for each in fields(Figures) if each.name in stored}
    for name, value in counts.items():
        if name in COMPOUND_LABELS:
            counts[name] = Counter({COMPOUND_LABELS[name](*labels): count for labels, count in value})
        elif isinstance(value, list):
            counts[name] = Counter(dict(value))
    return Figures(**counts)
