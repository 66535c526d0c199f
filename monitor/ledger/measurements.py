"""Measurements in the ledger: appended, never overwritten, and keyed by the definition that made them."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from sqlite3 import Connection, Row

from monitor.config import Config
from monitor.figures import FieldFigures, Figures, Measurement
from monitor.ledger.definitions import Definition
from monitor.ledger.encoding import decode, encode
from monitor.ledger.file import DamagedError
from monitor.rates import Rate
from monitor.weeks import Week

FLAGS = ("settled", "standby_behind", "feed_stopped", "pruned", "lost_and_gained")
LATEST = """
    SELECT measurements.*, coalesce(json_extract(counts, '$.records'), 0) AS records
    FROM measurements JOIN (
        SELECT id, row_number() OVER (PARTITION BY definition, week ORDER BY seen_until DESC, id DESC) AS place
        FROM measurements WHERE measured_at <= :clock
    ) USING (id)
    WHERE place = 1
"""
"""For each week and definition, the measurement that saw the most of the history."""


@dataclass(frozen=True)
class Earlier:
    """The weeks with records that were stored under another definition."""

    key: str
    definition: Definition | None
    """None if format 1 stored them, which kept only the key."""
    weeks: dict[Week, Measurement]


@dataclass(frozen=True)
class Stored:
    current: dict[Week, Measurement]
    earlier: list[Earlier]
    """The definition that was used last comes first. Empty once `current` has all their weeks."""


def load(ledger: Connection, config: Config, clock: datetime) -> Stored:
    key = Definition.of(config).key
    rows = ledger.execute(f"{LATEST} ORDER BY id DESC", {"clock": clock.timestamp()}).fetchall()
    current = [row for row in rows if row["definition"] == key]
    others = [row for row in rows if row["definition"] != key and row["records"]]
    if {row["week"] for row in others} <= {row["week"] for row in current if row["records"]}:
        others = []
    try:
        known = {name: Definition.from_json(parts) for name, parts in ledger.execute("SELECT * FROM definitions")}
        earlier = [
            Earlier(name, known.get(name), _by_week(ledger, (row for row in others if row["definition"] == name)))
            for name in dict.fromkeys(row["definition"] for row in others)
        ]
        return Stored(_by_week(ledger, current), earlier)
    except (ValueError, TypeError, AttributeError, KeyError):
        raise DamagedError from None


def closed_rates(ledger: Connection, config: Config, moment: datetime) -> tuple[dict[Week, Rate], bool]:
    """The rates, as stored at that moment, of the weeks that were settled or waited only for a stopped feed.

    If today's definition had none, they are those of the definition that was used last, and the flag is true.
    """
    rows = ledger.execute(
        f"""SELECT definition, week, coalesce(json_extract(counts, '$.corrected'), 0), records FROM ({LATEST})
            WHERE settled OR feed_stopped ORDER BY id DESC""",
        {"clock": moment.timestamp()},
    )
    by_definition: dict[str, dict[Week, Rate]] = {}
    for definition, week, corrected, records in rows:
        by_definition.setdefault(definition, {})[Week.from_stored(week)] = Rate(corrected, records)
    today = by_definition.get(Definition.of(config).key)
    return today or next(iter(by_definition.values()), {}), not today


def any_before(ledger: Connection, moment: datetime) -> bool:
    return bool(ledger.execute("SELECT 1 FROM measurements WHERE measured_at < ?", [moment.timestamp()]).fetchone())


def append(ledger: Connection, config: Config, clock: datetime, fresh: Iterable[Measurement]) -> None:
    definition = Definition.of(config)
    ledger.execute("INSERT OR IGNORE INTO definitions VALUES (?, ?)", [definition.key, definition.as_json()])
    shared = {"definition": definition.key, "measured_at": clock.timestamp()}
    for measurement in fresh:
        row = {
            **shared,
            **{flag: getattr(measurement, flag) for flag in FLAGS},
            "week": measurement.week.stored,
            "seen_until": measurement.seen_until.timestamp(),
            "rows_by_day": json.dumps(measurement.rows_by_day),
            "counts": encode(replace(measurement.figures, fields={})),
        }
        added = ledger.execute(f"INSERT INTO measurements ({', '.join(row)}) VALUES (:{', :'.join(row)})", row)
        ledger.executemany(
            "INSERT INTO field_measurements VALUES (?, ?, ?)",
            [(added.lastrowid, name, encode(counts)) for name, counts in measurement.figures.fields.items()],
        )


def _by_week(ledger: Connection, rows: Iterable[Row]) -> dict[Week, Measurement]:
    measurements = (_measurement(ledger, row) for row in sorted(rows, key=lambda row: row["week"]))
    return {measurement.week: measurement for measurement in measurements}


def _measurement(ledger: Connection, row: Row) -> Measurement:
    figures = decode(Figures, row["counts"])
    fields = ledger.execute("SELECT field, counts FROM field_measurements WHERE measurement = ?", [row["id"]])
    figures.fields = {name: decode(FieldFigures, counts) for name, counts in fields}
    return Measurement(
        Week.from_stored(row["week"]),
        figures,
        datetime.fromtimestamp(row["seen_until"], UTC),
        rows_by_day=tuple(json.loads(row["rows_by_day"])),
        **{flag: bool(row[flag]) for flag in FLAGS},
    )
