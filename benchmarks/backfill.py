"""`monitor` beside a tuned Polars script, on one workload in one run, with every answer checked.

python benchmarks/backfill.py [--records 1000000] [--runs 3] [--peer-python PATH | --no-peer] [--short-notes]
"""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from urllib.parse import quote

from harness import (
    COLUMNS,
    HERE,
    NOTES,
    SECTIONS,
    Timing,
    Workload,
    heading,
    median_of,
    row,
    timed,
    workload,
)

PEER_NEEDS = ["polars", "connectorx", "pyarrow"]


def install_peer() -> Path:
    python = HERE.parent / ".venv" / "peer" / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", python.parent.parent], check=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", *PEER_NEEDS], check=True)
    return python


def peer(loaded: Workload, python: Path, mode: str) -> Timing:
    url = f"postgresql://reader@{quote(str(loaded.cluster.folder), safe='')}/postgres"
    timing = timed([python, HERE / "peer.py", url, mode], loaded.folder)
    weeks = json.loads(timing.output)
    for week in weeks:
        week["fields"] = {name.lower(): {"changed": week[name]} for name in SECTIONS if name in week}
    loaded.check(weeks, weeks=48)
    return timing


def bare_scan(loaded: Workload) -> Timing:
    start = time.perf_counter()
    loaded.execute("select count(clinic) from examination_record_history")
    return Timing(time.perf_counter() - start, 0, "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--peer-python", type=Path, help="a Python that has the peer's libraries")
    parser.add_argument("--no-peer", action="store_true")
    parser.add_argument("--short-notes", action="store_true", help="a tenth of the words, to spare the disk")
    options = parser.parse_args()
    python = None if options.no_peer else options.peer_python or install_peer()

    def edit(script: str) -> str:
        return script.replace("20 + p % 60", "2 + p % 6") if options.short_notes else script

    with workload(options.records, edit) as loaded:
        heading(f"{options.records:,} records", "Seconds", "MB", "Times the peer's speed")

        def show(name: str, run: Callable[[], Timing], theirs: Timing | None = None) -> Timing:
            timing = median_of(options.runs, run)
            ratio = f"{theirs.seconds / timing.seconds:.2f}" if theirs else ""
            row(name, f"{timing.seconds:.2f}", round(timing.megabytes) or "", ratio)
            return timing

        theirs = show("Polars, line in a column", lambda: peer(loaded, python, "column")) if python else None
        show("`backfill`, line in a column", lambda: loaded.backfill(COLUMNS), theirs)
        show("The same, by clinician too", lambda: loaded.backfill(COLUMNS | {"clinician": "author"}), theirs)
        show("A bare scan of the table", lambda: bare_scan(loaded))
        weekly = loaded.weekly_run(COLUMNS, options.runs)
        row("Weekly `run`, warm ledger", f"{weekly.seconds:.2f}", round(weekly.megabytes), "")
        theirs = show("Polars, whole notes, four fields", lambda: peer(loaded, python, "notes")) if python else None
        for name, fields in (("", []), (", one field", ["Plan"]), (", four fields", SECTIONS)):
            show(f"`backfill`, whole notes{name}", partial(loaded.backfill, NOTES | {"fields": fields}), theirs)


if __name__ == "__main__":
    main()
