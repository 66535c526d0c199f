"""The reported week as a file for the textfile collector of Prometheus's node exporter."""

import os
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any, get_args

from monitor.errors import DeliveryError, InputError
from monitor.files import write_atomically
from monitor.judge.judged import Status

STATUSES = get_args(Status)
COUNTS = {
    "records": "Records drafted in the reported week.",
    "corrected": "Records with a save that changed the next-appointment line and nothing else.",
    "line_changed": "Records with a save that changed the line, with or without other changes.",
    "saves": "Saves by a person.",
    "edits": "Saves that changed only the line.",
}


def write_textfile(path: Path, *, week: Mapping[str, Any], last_success: datetime | None) -> None:
    """`week` is one entry of the JSON document's "weeks"."""
    # The exporter runs as another user, and must be able to read the file from the moment it appears.
    umask = os.umask(0o022)
    try:
        write_atomically(path, "".join(_gauges(week, last_success)))
    except InputError as error:
        raise DeliveryError(error.cause, error.fix) from None
    finally:
        os.umask(umask)


def _gauges(week: Mapping[str, Any], last_success: datetime | None) -> Iterator[str]:
    # The week is a label of this series alone, or every series would end each Monday.
    yield _gauge("week_info", "The reported ISO week.", {f'{{week="{week["week"]}"}}': 1})
    for count, meaning in COUNTS.items():
        yield _gauge(count, meaning, {"": week[count]})
    if week["rate"] is not None and week["status"] != "broken":
        low, high = week["interval"]
        yield _gauge("rate", "Corrected records over drafted records.", {"": week["rate"]})
        yield _gauge("rate_interval", "The rate's 95% interval.", {'{bound="low"}': low, '{bound="high"}': high})
    yield _gauge("settled", "1 once the week's counts are final.", {"": int(week["settled"])})
    statuses = {f'{{status="{status}"}}': int(status == week["status"]) for status in STATUSES}
    yield _gauge("status", "1 for the week's status, 0 for the others.", statuses)
    yield from _by_label("field", week["fields"], ("records", "changed"))
    yield from _by_label("segment", week["segments"], ("records", "corrected"))
    if week["fields"]:
        statuses = {
            f'{{field={_quoted(name)},status="{status}"}}': int(status == field["status"])
            for name, field in week["fields"].items()
            for status in STATUSES
        }
        yield _gauge("field_status", "1 for each field's status, 0 for the others.", statuses)
    if last_success:
        yield _gauge("last_success_timestamp_seconds", "When a run last succeeded.", {"": last_success.timestamp()})


def _by_label(label: str, named: Mapping[str, Mapping[str, int]], counts: Iterable[str]) -> Iterator[str]:
    """Gauges by field or segment. They have their own names, so that summing the line's counts nothing twice."""
    for count in counts if named else ():
        values = {f"{{{label}={_quoted(name)}}}": figures[count] for name, figures in named.items()}
        yield _gauge(f"{label}_{count}", f"The reported week's {count} count, by {label}.", values)


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


def _gauge(name: str, meaning: str, values_by_labels: Mapping[str, float]) -> str:
    metric = f"correction_monitor_{name}"
    samples = "".join(f"{metric}{labels} {value}\n" for labels, value in values_by_labels.items())
    return f"# HELP {metric} {meaning}\n# TYPE {metric} gauge\n{samples}"
