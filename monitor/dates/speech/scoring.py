"""For `monitor dates`: answer each case of a file, and count how the answers compare with those expected."""

from collections import Counter, defaultdict

from monitor.dates.cases import Case
from monitor.dates.decision import Decision, Utterance
from monitor.dates.languages import language_code
from monitor.dates.rewriting import rewrite
from monitor.dates.speech.rules import resolve

OUTCOMES = ("right", "wrong_date", "missed")

Row = dict[str, str | None]


def answer(case: Case, *, rewriting: bool) -> Row:
    """The decision, and its `outcome` if the case says what to expect."""
    only_audio = case.audio and not _speech(case)
    decision = Decision(reason="no_transcript") if only_audio else resolve(_speech(case), case.consulted_on)
    line = rewrite(case.line, decision) if rewriting and case.line is not None else None
    outcome = None if only_audio else case.outcome(decision.date, bool(decision.wording), case.line_outcome(line))
    day = decision.date.isoformat() if decision.date else None
    row = {"id": case.id, "date": day, "rule": decision.rule, "reason": decision.reason}
    if decision.wording:
        row["wording"] = decision.wording
    if outcome and case.has_expected:
        row["expected"] = case.expected.isoformat() if case.expected else None
    if line is not None:
        row["line"] = line
    if case.line_outcome(line):
        row["expected_line"] = case.expected_line
    if outcome:
        row["outcome"] = "wrong_date" if outcome == "wrong" else outcome
    return row


def score(cases: list[Case], rows: list[Row]) -> dict[str, dict[str, int]]:
    """The outcomes counted for each language, and for all."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for case, row in zip(cases, rows, strict=True):
        if outcome := row.get("outcome"):
            for group in (language_code(turn.text for turn in _speech(case)), "all"):
                counts[group].update(("cases", outcome))
    groups = (group for group in ("en", "ja", "all") if group in counts)
    return {group: {name: counts[group][name] for name in ("cases", *OUTCOMES)} for group in groups}


def _speech(case: Case) -> tuple[Utterance, ...]:
    return case.utterances or next(iter(case.transcripts), ())
