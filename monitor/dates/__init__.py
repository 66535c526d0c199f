"""The next-appointment date: chosen from a transcript, and read from or written into a line. No model, no network."""

from monitor.dates.decision import Decision, Evidence, Utterance
from monitor.dates.fields import UnsafeTextError, check_text
from monitor.dates.lines import correction_kind, line_date, line_form
from monitor.dates.phrasing import phrasings
from monitor.dates.rewriting import rewrite
from monitor.dates.rules import resolve

__all__ = [
    "Decision",
    "Evidence",
    "UnsafeTextError",
    "Utterance",
    "check_text",
    "correction_kind",
    "line_date",
    "line_form",
    "phrasings",
    "resolve",
    "rewrite",
]
