"""The public consultations. Their labels give only each one's date, and nearly all of them book nothing.

Their folder holds consultations.jsonl.gz (PriMock57 and MTS-Dialog) and aci_dialogues.jsonl in the case format of
docs/dates.md, and aci_labels.jsonl with an "id" and "expected" for some of those dialogues. A consultation
has no "expected" if a search for follow-up words found no plan in it.
"""

import gzip
import json
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

from monitor.dates.cases import Case, parse_case
from monitor.dates.speech import features
from monitor.dates.speech.agreement import Subjects
from monitor.dates.speech.labeller import CONDITIONAL, ELSEWHERE, OTHER, VISIT
from monitor.dates.speech.phrases import find_phrases
from training.marked import Row

CREDIT = [
    "ACI-BENCH: Yim, Fu, Ben Abacha, Snider, Lin and Yetisgen, Scientific Data, 2023. CC BY 4.0.",
    "PriMock57: Papadopoulos Korfiatis, Moramarco, Sarac and Savkov, Babylon Health, ACL 2022. CC BY 4.0.",
    "MTS-Dialog: Ben Abacha, Yim, Fan and Lin, EACL 2023. CC BY 4.0.",
]


def read_public(folder: Path, labels: Path) -> Iterator[Case]:
    """The dialogues that have a line in the file `labels`, and then all the other consultations."""
    by_id = {label["id"]: label for label in map(json.loads, labels.read_bytes().splitlines())}
    for dialogue in map(json.loads, (folder / "aci_dialogues.jsonl").read_bytes().splitlines()):
        if dialogue["id"] in by_id:
            yield parse_case(dialogue | by_id[dialogue["id"]])
    for line in gzip.decompress((folder / "consultations.jsonl.gz").read_bytes()).splitlines():
        yield parse_case(json.loads(line))


def is_sealed(case: Case) -> bool:
    """A quarter of PriMock57 and MTS-Dialog is never trained on."""
    return case.id.startswith(("pm-", "mts-")) and zlib.crc32(case.id.encode()) % 4 == 0


def asides_of(case: Case) -> Iterator[str]:
    """Turns of real talk that name no day, to put around a written case."""
    for said in (turn.text for turn in case.utterances[-12::3]):
        if 40 < len(said) < 200 and not re.search(r"[+#^@|]", said) and not find_phrases([said]):
            yield said


def rows_of(case: Case) -> Iterator[Row]:
    """Where the one label cannot tell whether a day is the visit, the day is left out."""
    subjects = Subjects(case.consulted_on)
    for phrase in find_phrases(case.utterances):
        if (mention := subjects.place(phrase)) is None:
            continue
        speaks_of_a_visit = features.own_subject(phrase) == "visit"
        matches = mention.exact and mention.date == case.expected
        labels = (VISIT,) if matches and speaks_of_a_visit else (OTHER, CONDITIONAL, ELSEWHERE)
        if labels == (VISIT,) or not (matches or (case.has_expected and not mention.exact and speaks_of_a_visit)):
            yield Row("subject", "en", features.of_subject(phrase) | subjects.features(mention), labels)
        subjects = subjects.after(mention, labels[0])
