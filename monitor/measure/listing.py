"""The records behind a count, one by one. They hold ids and lines, so they go only where the user asks."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from monitor.figures import NONE
from monitor.measure.meter import Meter
from monitor.measure.records import correction, follow
from monitor.notes import LineChange
from monitor.source.history import moment_of
from monitor.weeks import Week


@dataclass(frozen=True, slots=True)
class Record:
    record_id: str
    drafted_at: datetime
    rule: str
    kind: str | None
    """None unless it was corrected."""
    saves: int
    changes: list[LineChange]


def list_records(meter: Meter, start: datetime, end: datetime) -> Iterator[Record]:
    selection = replace(meter.select(start, end), with_ids=True)
    with meter.history.rows(selection) as rows:
        for draft, saves, changes, _ in follow(
            rows, start, end, meter.config.history.horizon, meter.reader.line_change
        ):
            _, time, rule, _, _, _, record_id = draft
            corrected = correction(meter.config, time, changes)
            yield Record(
                record_id,
                moment_of(time).astimezone(meter.config.timezone),
                rule or NONE,
                corrected.kind if corrected else None,
                len(saves),
                [change for _, change in changes],
            )


def week_of_records(meter: Meter, week: Week, every: bool) -> tuple[list[dict[str, Any]], dict[str, int]]:
    """The corrected records, or every one, in the order of their drafts; and the week's totals."""
    zone, listed = meter.config.timezone, []
    totals = {"records": 0, "corrected": 0, "line_changed": 0}
    for record in list_records(meter, week.start(zone), week.end(zone)):
        totals["records"] += 1
        totals["corrected"] += record.kind is not None
        totals["line_changed"] += bool(record.changes)
        if every or record.kind:
            listed.append(record)
    rows = [
        {
            "id": record.record_id,
            "drafted_at": record.drafted_at.isoformat(timespec="seconds"),
            "rule": record.rule,
            "corrected": record.kind is not None,
            "kind": "corrected" if record.kind == NONE else record.kind,
        }
        for record in sorted(listed, key=lambda record: record.drafted_at.timestamp())
    ]
    return rows, totals
