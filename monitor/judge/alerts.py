"""What the rules raise."""

from dataclasses import dataclass, field
from typing import Literal

from monitor.rates import Rate
from monitor.weeks import Week

Kind = Literal["rate_up", "rate_down", "rate_back", "rule_mix", "segment", "scorer"]


@dataclass(frozen=True)
class Fault:
    """A scorer check that failed. Its message and hint stand under its name in reports/wording.*.toml."""

    name: str
    seen: Rate = field(default_factory=Rate)
    usual: Rate = field(default_factory=Rate)


@dataclass(frozen=True)
class Alert:
    kind: Kind
    week: Week
    """The week whose figures raised it."""
    since: Week
    before: Rate
    after: Rate
    subject: str = ""
    """The rule, the segment or the scorer check that it is about."""
    while_higher: bool = False
    """The rate was already higher, and is still above the earlier level."""


def once_for_each_fault(alerts: list[Alert]) -> list[Alert]:
    """A scorer check raises its alert in every week that it stays broken. The latest stands for them all."""
    latest = {(alert.subject, alert.since): alert for alert in alerts if alert.kind == "scorer"}
    return [alert for alert in alerts if alert.kind != "scorer" or latest[alert.subject, alert.since] is alert]
