"""What the rules raise."""

import dataclasses
from dataclasses import dataclass
from typing import Literal

from monitor.rates import Rate
from monitor.weeks import Week

Kind = Literal["rate_up", "rate_down", "rate_back", "rule_mix", "segment", "scorer", "saving", "review"]
Figure = Literal["corrected", "line_changed"]
"""Changed alone, or changed at all. A field has only the second."""


@dataclass(frozen=True)
class Fault:
    """A check that failed. Its message and hint stand under its name in reports/alerts.*.toml."""

    name: str
    seen: Rate = dataclasses.field(default_factory=Rate)
    usual: Rate = dataclasses.field(default_factory=Rate)
    field: str | None = None


@dataclass(frozen=True)
class Alert:
    kind: Kind
    week: Week
    """The week whose figures raised it."""
    since: Week
    before: Rate
    after: Rate
    subject: str = ""
    """The rule, the segment or the check that it is about."""
    while_higher: bool = False
    """The rate was already higher, and is still above the earlier level."""
    field: str | None = None
    """None for the line."""
    figure: Figure = "corrected"
    """What `before` and `after` count, where they are rates of correction."""
    one_clinician: bool = False
    """A segment's excess goes away without one person's records."""
    against_others: bool = False
    """`before` is the rate at the other segments, and not this segment's own past."""
    mix_changed: bool = False
    """The mix of segments has changed, and `before` is what the earlier rate would have been at the new one."""
    in_batches: bool = False
    """A `review` alert that rests on late saves, and whose rates are of untouched drafts."""
    line_changed: tuple[Rate, Rate] | None = None
    """Of a `saving` alert: how often the line was changed at all, before and after."""

    @property
    def is_fall(self) -> bool:
        """A fall waits for its week to settle, so it can be news after that week's report has gone out."""
        fell = self.after.count * self.before.of < self.before.count * self.after.of
        return self.kind in ("rate_down", "rate_back") or (self.kind in ("segment", "saving") and fell)


def once_for_each_fault(alerts: list[Alert]) -> list[Alert]:
    """A check raises its alert in every week that it stays broken. The latest stands for them all."""
    latest = {(alert.field, alert.subject, alert.since): alert for alert in alerts if alert.kind == "scorer"}
    return [each for each in alerts if each.kind != "scorer" or latest[each.field, each.subject, each.since] is each]
