"""The next-appointment date: chosen from a transcript, and read from or written into a line. No network."""

from datetime import date

from monitor.dates.decision import Decision, Evidence, Utterance, Utterances
from monitor.dates.lines import correction_kind, line_date, line_form
from monitor.dates.rewriting import rewrite
from monitor.dates.safe_text import UnsafeTextError, check_text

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


# The weekly job reads only written lines, so the speech code is imported on first use.
def resolve(utterances: Utterances, consulted_on: date) -> Decision:
    """Choose the next-appointment date from a consultation's transcript, in Japanese or English."""
    from monitor.dates.speech import rules

    return rules.resolve(utterances, consulted_on)


def phrasings(utterances: Utterances) -> frozenset[str]:
    """Fixed tags for the ways in which a transcript speaks of days."""
    from monitor.dates.speech import tags

    return tags.phrasings(utterances)
