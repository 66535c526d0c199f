"""`monitor` beside pandas with Evidently, on one workload in one run, with every answer checked.

python benchmarks/backfill.py [--records 1000000] [--runs 3] [--peer-python PATH | --no-peer] [--short-notes]
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path

from harness import (
    COLUMNS,
    DAY_AFTER,
    FIRST_DAY,
    HERE,
    NOTES,
    Timing,
    Workload,
    heading,
    median_of,
    row,
    timed,
    workload,
)

PEER_NEEDS = ["evidently", "pandas<3.1", "sqlalchemy", "psycopg[binary]"]
# The peer compares bytes, so it takes a changed space for a correction.
PEERS_ANSWER = """
    select to_char(drafted_at at time zone 'UTC', 'IYYY-"W"IW'),
           count(*) filter (where event in ('line_only', 'line_spacing')), count(*)
    from planted group by 1
"""


def install_peer() -> Path:
    python = HERE.parent / ".venv" / "peer" / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", python.parent.parent], check=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", *PEER_NEEDS], check=True)
    return python


def peer(loaded: Workload, python: Path) -> Timing:
    url = loaded.cluster.url(user="reader")
    timing = timed([python, HERE / "peer.py", url, FIRST_DAY, DAY_AFTER, "peer.html"], loaded.folder)
    found = {week: (int(k), int(n)) for week, k, n, *_ in map(str.split, timing.output.splitlines()[1:])}
    if found != {week: (k, n) for week, k, n in loaded.admin.execute(PEERS_ANSWER)}:
        sys.exit("The peer's answer is wrong.")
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
        theirs = median_of(options.runs, lambda: peer(loaded, python)) if python else None
        heading(f"{options.records:,} records", "Seconds", "MB", "Times the peer's speed")

        def show(name: str, timing: Timing) -> None:
            ratio = f"{theirs.seconds / timing.seconds:.1f}" if theirs else ""
            row(name, f"{timing.seconds:.2f}", round(timing.megabytes) or "", ratio)

        if theirs:
            show("pandas with Evidently, line in a column", theirs)
        show("`backfill`, line in a column", median_of(options.runs, lambda: loaded.backfill(COLUMNS)))
        show("A bare scan of the table", median_of(options.runs, lambda: bare_scan(loaded)))
        show("Weekly `run`, warm ledger", loaded.weekly_run(COLUMNS, options.runs))
        show("`backfill`, whole notes", median_of(options.runs, lambda: loaded.backfill(NOTES)))


if __name__ == "__main__":
    main()
