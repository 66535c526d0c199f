"""What an export wrote and what it skipped: counts and fixed words, with nothing from a record."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from enum import Enum
from pathlib import Path
from typing import Any

from monitor.prerelease.shares import share_in_brief
from monitor.rates import Rate
from monitor.source.transcripts import LONGEST

KINDS = {
    "corrected": "corrected",
    "changed": "changed along with other edits",
    "accepted": "accepted",
    "unsaved": "never saved by a person",
}
ANSWERS = {
    "date": "with a date",
    "no_date": "where no date is right",
    "unparsed": "with none, as the person's line could not be parsed",
    "unsaved": "with none, as nobody saved",
}


class Skip(Enum):
    NO_TRANSCRIPT = "no transcript"
    SEVERAL_TRANSCRIPTS = "several different transcripts (join them in history.transcript_query, with string_agg)"
    LONG_TRANSCRIPT = f"a transcript of more than {LONGEST:,} characters"
    UNREADABLE_TRANSCRIPT = "a transcript in JSON that is broken, or is not a list of utterances"
    UNREADABLE_NOTE = "a note that could not be read"


@dataclass
class Phrasings:
    cases: int = 0
    using: Counter[str] = field(default_factory=Counter)

    def add(self, tags: frozenset[str]) -> None:
        self.cases += 1
        self.using.update(tags)


@dataclass
class Receipt:
    path: Path
    days: tuple[date, date]
    existing: Phrasings | None
    production: Phrasings = field(default_factory=Phrasings)
    kinds: Counter[str] = field(default_factory=Counter)
    answers: Counter[str] = field(default_factory=Counter)
    skipped: Counter[Skip] = field(default_factory=Counter)
    provisional: int = 0
    """Cases whose horizon has not passed."""
    uncorrected: int = 0
    """Records that --corrected-only left out."""
    lines: Rate = field(default_factory=Rate)
    """Of the records whose line says something, those in which it names a day."""

    @property
    def cases(self) -> int:
        return self.production.cases

    @property
    def records(self) -> int:
        return self.cases + self.skipped.total() + self.uncorrected

    @property
    def sets(self) -> dict[str, Phrasings]:
        return {"production": self.production, **({"existing": self.existing} if self.existing else {})}

    @property
    def tags(self) -> list[str]:
        """The commonest in production first."""
        found = {tag for counted in self.sets.values() for tag in counted.using}
        return sorted(found, key=lambda tag: (-self.production.using[tag], tag))

    @property
    def lacking(self) -> list[str]:
        return [tag for tag in self.tags if self.existing and not self.existing.using[tag]]


def as_json(receipt: Receipt) -> dict[str, Any]:
    return {
        "file": str(receipt.path.absolute()),
        "from": receipt.days[0].isoformat(),
        "to": receipt.days[1].isoformat(),
        "records": receipt.records,
        "cases": receipt.cases,
        "kinds": {kind: receipt.kinds[kind] for kind in KINDS},
        "answers": {answer: receipt.answers[answer] for answer in ANSWERS},
        "skipped": {skip.name.lower(): receipt.skipped[skip] for skip in Skip},
        "uncorrected": receipt.uncorrected,
        "provisional": receipt.provisional,
        "phrasings": {
            tag: {name: {"count": counted.using[tag], "of": counted.cases} for name, counted in receipt.sets.items()}
            for tag in receipt.tags
        },
        "lacking": receipt.lacking if receipt.existing else None,
    }


def phrasing_table(receipt: Receipt) -> tuple[list[str], list[list[str]]]:
    rows = [
        [tag, *(share_in_brief(Rate(each.using[tag], each.cases)) for each in receipt.sets.values())]
        for tag in receipt.tags
    ]
    return ["phrasing", *receipt.sets], rows


def sentences(receipt: Receipt) -> Iterator[str]:
    first, last = receipt.days
    if receipt.lacking:
        yield f"In production, and in none of the existing cases: {', '.join(receipt.lacking)}."
    elif not receipt.existing:
        yield "To see which phrasings your own cases lack, add --beside CASES.jsonl."
    yield f"Wrote {receipt.cases} case(s) to {receipt.path}, of {receipt.records} record(s) drafted {first} to {last}."
    yield f"  Records: {_listed(receipt.kinds, KINDS)}."
    yield f"  Answers: {_listed(receipt.answers, ANSWERS)}."
    yield from skipped_lines(receipt)
    if receipt.kinds["unsaved"] and not receipt.kinds["accepted"]:
        yield "If accepting a draft writes no version in your system, add --accept-unsaved."
    if receipt.provisional:
        yield f"{receipt.provisional} case(s) are so recent that a person may yet correct them."
    yield "The file holds clinical text, with any name that was spoken or written in it. Only you can read it (0600)."


def skipped_lines(receipt: Receipt) -> list[str]:
    counts = {skip.value: receipt.skipped[skip] for skip in Skip} | {"not corrected": receipt.uncorrected}
    return [f"  Skipped {count}: {reason}." for reason, count in counts.items() if count]


def _listed(counts: Counter[str], words: dict[str, str]) -> str:
    return "; ".join(f"{counts[key]} {said}" for key, said in words.items() if counts[key])
