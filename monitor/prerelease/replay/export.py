"""Production records turned into cases. The one place where clinical text is copied out of the database."""

import json
from contextlib import closing
from dataclasses import asdict, dataclass
from datetime import date, datetime
from pathlib import Path
from typing import Any

from monitor.config import Config
from monitor.dates import Utterance, phrasings
from monitor.dates.cases import read_cases
from monitor.dates.languages import language_code
from monitor.errors import InputError
from monitor.files import new_private_file
from monitor.measure.meter import Meter, open_meter
from monitor.prerelease.replay.answers import answer_in, date_of, names_a_day
from monitor.prerelease.replay.consultations import Lines, consultations
from monitor.prerelease.replay.receipt import Phrasings, Receipt, Skip, skipped_lines
from monitor.prerelease.replay.utterances import UnreadableTranscriptError, read_utterances
from monitor.progress import Progress
from monitor.rates import Rate
from monitor.source.connection import restarting
from monitor.source.transcripts import LONGEST, Transcript, check_transcripts

FEWEST_LINES_TO_JUDGE = 5
LEAST_SHARE_DATED = 0.2
_NO_DATE = "A replay compares dates. Export with a config whose line is the next appointment, and has no history.name."
# JSON allows these in a string, but many readers of lines would split the case at them.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def export_cases(
    config: Config,
    clock: datetime,
    days: tuple[date, date],
    path: Path,
    show_progress: Progress,
    *,
    beside: Path | None = None,
    accept_unsaved: bool = False,
    corrected_only: bool = False,
) -> Receipt:
    """Write a case for each record drafted on those days, both included. A read that is cancelled starts again."""
    if config.history.name:
        raise InputError(f"history.name says that the line is {config.history.name!r}, which is not a date.", _NO_DATE)
    existing = _phrasings_in(beside) if beside else None

    def write() -> Receipt:
        receipt = Receipt(path, days, existing)
        with new_private_file(path) as file:
            with open_meter(config, clock, show_progress, transcripts=True) as meter:
                check_transcripts(meter.history.source)
                maker = _CaseMaker(meter, receipt, accept_unsaved, corrected_only)
                with closing(consultations(meter, days)) as read:
                    for lines, transcript in read:
                        if case := maker.case(lines, transcript):
                            file.write(json.dumps(case, ensure_ascii=False).translate(_LINE_BREAKS).encode() + b"\n")
            _refuse_if_useless(receipt)
        return receipt

    return restarting(write)


@dataclass(frozen=True)
class _CaseMaker:
    meter: Meter
    receipt: Receipt
    accept_unsaved: bool
    corrected_only: bool

    def case(self, lines: Lines | None, transcript: Transcript) -> dict[str, Any] | None:
        """The record as a case, or None. Either way it is counted on the receipt."""
        receipt = self.receipt
        if lines is None:
            receipt.skipped[Skip.UNREADABLE_NOTE] += 1
            return None
        if telling := {names_a_day(line) for line in (lines.ai, lines.person or "")} - {None}:
            receipt.lines += Rate(any(telling), 1)
        if self.corrected_only and not (lines.is_corrected and lines.person != lines.ai):
            receipt.uncorrected += 1
            return None
        if isinstance(utterances := _utterances(transcript), Skip):
            receipt.skipped[utterances] += 1
            return None
        return self._case(lines, utterances)

    def _case(self, lines: Lines, utterances: list[Utterance]) -> dict[str, Any]:
        receipt, day, tags = self.receipt, lines.drafted_at.date(), phrasings(utterances)
        is_settled = self.meter.clock - lines.drafted_at >= self.meter.config.history.horizon
        person_line = lines.ai if lines.person is None and self.accept_unsaved and is_settled else lines.person
        accepted = None if person_line is None else not lines.is_changed or person_line == lines.ai
        answer, expected = ("unsaved", {}) if person_line is None else answer_in(person_line, day)
        changed = "corrected" if lines.is_corrected else "changed"
        receipt.kinds["unsaved" if accepted is None else "accepted" if accepted else changed] += 1
        receipt.answers[answer] += 1
        receipt.provisional += not is_settled
        receipt.production.add(tags)
        ai_date = date_of(lines.ai, day)
        return {
            "id": f"case-{receipt.cases:05}",
            "language": language_code(utterance.text for utterance in utterances),
            "consulted_on": day.isoformat(),
            "utterances": [asdict(utterance) for utterance in utterances],
            **expected,
            "shape": "+".join(sorted(tags)),
            "ai_line": lines.ai,
            "ai_date": ai_date and ai_date.isoformat(),
            "person_line": person_line,
            "accepted": accepted,
            "rule": lines.rule,
        }


def _utterances(transcript: Transcript) -> list[Utterance] | Skip:
    if transcript.has_several:
        return Skip.SEVERAL_TRANSCRIPTS
    if len(transcript.text or "") > LONGEST:
        return Skip.LONG_TRANSCRIPT
    try:
        return read_utterances(transcript.text or "") or Skip.NO_TRANSCRIPT
    except UnreadableTranscriptError:
        return Skip.UNREADABLE_TRANSCRIPT


def _phrasings_in(path: Path) -> Phrasings:
    """A case with only audio has no words to count, and is left out."""
    counted = Phrasings()
    for case in read_cases(path):
        if transcripts := [turns for turns in case.transcripts or [case.utterances] if turns]:
            counted.add(frozenset().union(*map(phrasings, transcripts)))
    return counted


def _refuse_if_useless(receipt: Receipt) -> None:
    first, last = receipt.days
    if receipt.lines.of >= FEWEST_LINES_TO_JUDGE and receipt.lines.value < LEAST_SHARE_DATED:
        counted = f"{receipt.lines.count} of {receipt.lines.of} records"
        raise InputError(f"The line is not a date: it names a day in only {counted}.", _NO_DATE)
    if not receipt.records:
        raise InputError(
            f"No record was drafted from {first} to {last}, so no file was written.",
            "Check the dates, and history.is_ai with `monitor check`.",
        )
    if not receipt.cases:
        cause = f"No record from {first} to {last} makes a case, so no file was written."
        raise InputError(
            "\n".join([cause, *skipped_lines(receipt)]),
            "Check history.transcript or history.transcript_query; docs/replay.md lists the forms that are read."
            if receipt.skipped
            else "Widen the dates, or leave out --corrected-only.",
        )
