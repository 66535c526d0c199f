"""Everything that a report is made from."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path

from monitor.config import Config
from monitor.judge.alerts import Alert
from monitor.judge.judged import Judged, Verdict
from monitor.judge.period import Period
from monitor.judge.releases import Release, gone_out
from monitor.ledger.reported import Reported
from monitor.measure.rewrites import Rewrites
from monitor.rates import Rate
from monitor.render.watched import Watched
from monitor.render.words import Words, label
from monitor.source.guard import Proof
from monitor.weeks import Week

WEEKS_WITHOUT_YEARS = 44


@dataclass(frozen=True)
class Report:
    config: Config
    clock: datetime
    proof: Proof
    verdict: Verdict
    weeks: list[Judged]
    """The weeks that are drawn and listed, the reported one last."""
    news: list[Alert]
    """The alerts to tell the reader about."""
    folder: Path
    """Where its files go."""
    chat_news: list[Alert] = field(default_factory=list)
    """For the webhook. They differ from `news` if one channel failed to deliver an earlier alert."""
    restated: dict[Week, Rate] = field(default_factory=dict)
    """What each week was at the previous email, for the closed weeks that have changed since."""
    is_redefined: bool = False
    """The restated weeks changed through an upgrade or new settings, and not through late rows."""
    is_fresh_ledger: bool = False
    older: frozenset[Week] = frozenset()
    """Weeks that exist only under an older definition."""
    period: Period | None = None
    """None in a weekly report."""
    told: dict[Week, Reported] = field(default_factory=dict)
    """Each week's figure, as the earlier emails last gave it."""
    corrects: Reported | None = None
    """With --resend, what the first email said of this week."""
    rewrites: Rewrites | None = None
    is_synthetic: bool = False

    @property
    def last(self) -> Judged:
        return self.weeks[-1]

    def path(self, ending: str = ".html") -> Path:
        name = f"{self.weeks[0].week}_{self.last.week}" if self.period else self.last.week
        return self.folder / f"{name}{ending}"

    @cached_property
    def words(self) -> Words:
        """Dates carry their year where the weeks span so long that a month could come twice."""
        return Words(self.config, with_years=self.last.week.since(self.weeks[0].week) >= WEEKS_WITHOUT_YEARS)

    @cached_property
    def watched(self) -> list[Watched]:
        """The line, and then the fields in the config's order."""
        watched = []
        for name, own in self.verdict.series.items():
            weeks = [each for each in own.weeks if each.week >= self.weeks[0].week] if name else self.weeks
            last = own.at(self.last.week) if name else self.last
            news = [alert for alert in self.news if alert.field == name]
            change = self.period.changes[name] if self.period else None
            watched.append(Watched(name, label(name or self.words.line), own, weeks, last, news, change))
        return watched

    @property
    def by_urgency(self) -> list[Watched]:
        return sorted(self.watched, key=lambda each: -each.urgency)

    @property
    def lead(self) -> Watched:
        """What the headline is about: the line, unless it is sound and a field has moved more urgently."""
        return self.watched[0] if self.watched[0].state == "broken" else self.by_urgency[0]

    @property
    def alerts(self) -> list[Alert]:
        return [alert for alert in self.verdict.alerts if alert.week >= self.weeks[0].week]

    @property
    def is_broken(self) -> bool:
        """A broken week with an `exclude` event does not count, since the team knows of it."""
        reported = self.weeks if self.period else [self.last]
        return any(judged.status == "broken" and not judged.excluded for judged in reported)

    @cached_property
    def releases(self) -> list[Release]:
        return gone_out(self.verdict.weeks, self.config)
