"""The next-appointment date: chosen from a transcript, and read from or written into a line. No model, no network."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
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

# Each name is loaded on first use: checking a field should not cost the vocabulary of two languages.
_HOMES = {
    "Decision": "decision",
    "Evidence": "decision",
    "UnsafeTextError": "fields",
    "Utterance": "decision",
    "check_text": "fields",
    "correction_kind": "lines",
    "line_date": "lines",
    "line_form": "lines",
    "phrasings": "phrasing",
    "resolve": "rules",
    "rewrite": "rewriting",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
        return globals()[name]
