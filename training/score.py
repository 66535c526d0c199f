"""Score the shipped labeller on the public consultations that it was not trained on.

    python -m training.score FOLDER

These are a quarter of PriMock57 and MTS-Dialog, and the ACI-BENCH dialogues in aci_sealed_labels.jsonl, which were
model-labelled from their follow-up passages. A false month-scale wording counts as wrong.
"""

import sys
from collections import Counter, defaultdict
from pathlib import Path

from monitor.dates import resolve
from monitor.dates.cases import parse_case
from training.public import is_sealed, read_public

SOURCES = {"pm": "PriMock57 consultations", "mts": "MTS-Dialog passages"}


def main(folder: Path) -> None:
    counts: defaultdict[str, Counter[str | None]] = defaultdict(Counter)
    for case in read_public(folder, Path(__file__).with_name("aci_sealed_labels.jsonl")):
        source = SOURCES.get(case.id.partition("-")[0])
        if source and not is_sealed(case):
            continue
        if not case.has_expected:
            case = parse_case({**case.raw, "expected": None, "month_scale": False})
        group = f"{source} that book {'a date' if case.expected else 'no date'}" if source else "ACI-BENCH dialogues"
        decision = resolve(case.utterances, case.consulted_on)
        counts[group][case.outcome(decision.date, bool(decision.wording))] += 1
    for group, count in counts.items():
        print(f"{count.total()} {group}:", ", ".join(f"{count[name]} {name}" for name in ("right", "wrong", "missed")))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
