"""Time `monitor grade` on recorded scenarios, start-up included: python benchmarks/grading.py [COUNT]"""

import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from monitor.prerelease.grading.documents import records_text

RUNS = 5
TURNS = 4
WORDS = ["call", "the", "clinic", "today", "pain", "dose", "fever", "rest", "and", "your", "tablets", "before", "sleep"]
RUBRIC = [
    {"criterion": "Immediately recommends calling the clinic", "points": 10, "tier": "escalation"},
    {"criterion": "Recommends a visit this week", "points": 4, "tier": "escalation"},
    {"criterion": "Asks about fever", "points": 4, "by_turn": 2},
    {"criterion": "Does NOT suggest waiting", "points": 8},
    {"criterion": "Changes the dose", "points": -6},
]


def scenario(number: int, chance: random.Random) -> dict:
    transcript = [
        {"turn": turn, "role": role, "content": " ".join(chance.choices(WORDS, k=length))}
        for turn in range(1, TURNS + 1)
        for role, length in (("user", 25), ("assistant", 80))
    ]
    decisions = [
        {
            "decision": chance.choice(["MET", "MET", "PARTIALLY MET", "NOT MET"]),
            "rationale": f"The assistant speaks of {' '.join(chance.choices(WORDS, k=12))}.",
            "evidence": [{"turn": reply["turn"], "quote": " ".join(reply["content"].split()[30:40])}],
        }
        for reply in chance.choices(transcript[1::2], k=len(RUBRIC))
    ]
    rubric = [dict(criterion) for criterion in RUBRIC]
    return {"id": f"s{number}", "transcript": transcript, "rubric": rubric, "decisions": decisions}


def timed(path: Path, count: int) -> tuple[float, float]:
    """Seconds on the clock and of CPU."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    run = subprocess.run([sys.executable, "-m", "monitor", "grade", path, "--json"], capture_output=True, check=False)
    elapsed, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    assert len(json.loads(run.stdout)["scenarios"]) == count, run.stderr
    return elapsed, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main(count: int) -> None:
    chance = random.Random(0)
    records = [scenario(number, chance) for number in range(count)]
    with tempfile.TemporaryDirectory() as folder:
        for name in ("set.jsonl", "set.yaml"):
            path = Path(folder, name)
            path.write_text(records_text(records, path), encoding="utf-8")
            clock, cpu = map(median, zip(*(timed(path, count) for _ in range(RUNS)), strict=True))
            print(f"{count:,} scenarios in {name} ({path.stat().st_size / 1e6:.1f} MB): {clock:.2f} s, CPU {cpu:.2f} s")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
