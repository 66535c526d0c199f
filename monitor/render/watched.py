"""The line and each field as the report shows them."""

from dataclasses import dataclass

from monitor.judge.alerts import Alert, Figure
from monitor.judge.judged import Judged, Verdict
from monitor.judge.period import Change
from monitor.rates import Rate
from monitor.render.page import Look, Tone
from monitor.render.words import Words

LOOKS: dict[str, tuple[Tone, str]] = {
    "broken": ("broken", "✕"),
    "higher": ("worse", "▲"),
    "still_higher": ("worse", "▲"),
    "unread": ("worse", "▲"),
    "watch": ("worse", "△"),
    "lower": ("better", "▼"),
    "looks_fixed": ("better", "▽"),
    "back": ("better", "●"),
    "steady": ("neutral", "●"),
}
UNJUDGED: tuple[Tone, str] = ("neutral", "○")
MOST_URGENT_FIRST = ("higher", "broken", "still_higher", "unread", "lower", "back", "looks_fixed", "watch")


@dataclass(frozen=True)
class Watched:
    field: str | None
    """None for the line."""
    name: str
    verdict: Verdict
    weeks: list[Judged]
    """Those of the report's weeks in which it was measured."""
    last: Judged | None
    """The reported week, unless that was measured without this field."""
    news: list[Alert]
    change: Change | None
    """Its figures over the period, in a report on a period."""

    @property
    def figure(self) -> Figure:
        if self.change:
            return self.change.figure
        return self.last.headline if self.last else "line_changed"

    @property
    def rate(self) -> Rate:
        """Empty for a broken week, whose figure is never shown as a result."""
        if self.change:
            return self.change.rate
        return self.last.rate if self.last and not self.last.faults else Rate()

    @property
    def baseline(self) -> Rate | None:
        if self.change:
            return self.change.previous if self.change.previous.of else None
        return self.verdict.usual_rate

    @property
    def state(self) -> str:
        """The key of its wording: the reported week's status, refined by the news into "still_higher" or "back"."""
        if self.last is None:
            return "not_measured"
        state, kinds = state_of(self.last), {alert.kind for alert in self.news}
        if state == "higher" and "rate_up" not in kinds:
            return "still_higher"
        return "back" if state in ("steady", "learning") and "rate_back" in kinds else state

    @property
    def urgency(self) -> int:
        """Zero if it has not moved. A field's fall matters only while it is news."""
        is_stale = self.state == "lower" and not self.news
        if self.state not in MOST_URGENT_FIRST or (self.field is not None and is_stale):
            return 0
        return len(MOST_URGENT_FIRST) - MOST_URGENT_FIRST.index(self.state)


def state_of(judged: Judged) -> str:
    if judged.faults:
        return "broken"
    if not judged.figures.records:
        return "no_records"
    if judged.excluded:
        return "excluded"
    if judged.status in ("too_few", "higher") and not judged.looks_fixed:
        return judged.status
    if judged.unread_since and judged.field is None:
        return "unread"
    return "looks_fixed" if judged.looks_fixed else "withheld" if judged.withheld else judged.status


def look(state: str, words: Words) -> Look:
    return Look(*LOOKS.get(state, UNJUDGED), words(f"word.{state}"))
