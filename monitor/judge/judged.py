"""What the judge says of one week, and of all the weeks of the line or of a field."""

import dataclasses
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from monitor.figures import Figures, Measurement, count_by, rates
from monitor.judge.alerts import Alert, Fault, Figure
from monitor.judge.evidence import Count, Series, Span
from monitor.rates import Rate
from monitor.weeks import Week

POOLED_WEEKS = 13

Status = Literal["broken", "too_few", "higher", "lower", "watch", "learning", "incomplete", "steady"]
Doubt = Literal["review", "uncompared"]
"""Why fewer corrections may not mean better drafts: they go unread, or some saves could not be compared."""


def rate_of(figures: Figures, figure: Figure, field: str | None = None) -> Rate:
    if field is not None:
        return figures.fields[field].rate if field in figures.fields else Rate()
    return Rate(figures.corrected if figure == "corrected" else figures.line_changed, figures.records)


def counts_by(label: str, figures: Figures, figure: Figure, field: str | None = None) -> Counter[str] | None:
    """The changed records under each segment, release, rule or kind. None if these weeks were stored without that."""
    if field is None and figure == "corrected":
        return figures.segment_corrected if label == "segment" else count_by(label, figures.corrections)
    if field is not None and field not in figures.fields:
        return None
    if label == "kind" or not figures.cells.records:
        return None
    return count_by(label, figures.cells.changed if field is None else figures.fields[field].cell_changed)


def rates_by(label: str, figures: Figures, figure: Figure, field: str | None = None) -> dict[str, Rate]:
    """The rate under each segment, release or rule, the largest first. Empty where `counts_by` has none."""
    changed = counts_by(label, figures, figure, field)
    if changed is None:
        return {}
    if field is not None or figure == "line_changed":
        return rates(changed, count_by(label, figures.cells.records))
    return rates(changed, figures.segment_records if label == "segment" else count_by(label, figures.drafts))


class Reading(NamedTuple):
    """One sound week, as the shift rule sees it."""

    week: Week
    rates: dict[Figure, Rate]
    is_complete: bool = True
    """An incomplete week may have more changes than it shows, so nothing acts on its being low."""
    uncompared: int = 0
    """Records that may have been changed without being counted."""
    unread_since: Week | None = None
    may_be_unread: bool = False
    """More drafts seem to go unread, whether or not that has reached an alert."""
    restated: Mapping[Figure, Count] = {}
    """The rates without the effect of a change in the mix of segments. These are what is judged."""
    segment_hits: Mapping[Figure, list[int]] = {}
    segment_records: list[int] = []  # noqa: RUF012
    """Both lists have a place for each of `Sites.names`."""


@dataclass(slots=True)
class Judged:
    measurement: Measurement
    status: Status
    faults: tuple[Fault, ...] = ()
    excluded: bool = False
    usual_records: int | None = None
    """Set when the week has far fewer: closed, or the history stopped."""
    since: Week | None = None
    """Where the change began, if the rate is higher, lower or to be watched."""
    field: str | None = None
    """None for the line."""
    headline: Figure = "corrected"
    moved: Figure | None = None
    """The figure that is higher, lower or to be watched."""
    stated_baseline: Rate | None = None
    """The config's [baseline], while the checks still use it."""
    passed: tuple[str, ...] = ()
    not_run: tuple[str, ...] = ()
    """Checks that had too little to go on, or nothing to compare with."""
    looks_fixed: bool = False
    """Still higher, but this week is like the earlier level."""
    unread_since: Week | None = None
    """Set while a `review` alert lasts."""
    withheld: Doubt | None = None
    """The figure fell, and this is why it is not called lower."""
    reading: Reading | None = None
    """None unless the week is sound."""

    @property
    def week(self) -> Week:
        return self.measurement.week

    @property
    def figures(self) -> Figures:
        return self.measurement.figures

    @property
    def rate(self) -> Rate:
        return self.rate_of(self.headline)

    def rate_of(self, figure: Figure) -> Rate:
        return rate_of(self.figures, figure, self.field)

    @property
    def is_sound(self) -> bool:
        return not self.faults and not self.excluded and self.figures.records > 0


def span_of(weeks: Iterable[Judged], figure: Figure) -> Span:
    """Sums the sound ones of these weeks."""
    series = Series()
    for judged in weeks:
        if judged.reading and (rate := judged.rate_of(figure)).of:
            series.append(rate, judged.reading.restated.get(figure))
    return series.span()


@dataclass(frozen=True)
class Verdict:
    """`weeks` and `alerts` cover every week. The rest describes the last."""

    weeks: list[Judged]
    alerts: list[Alert]
    """The line's verdict holds those of the fields too."""
    usual_weeks: list[Judged] = dataclasses.field(default_factory=list)
    """The sound weeks before the change, or before the last week if nothing has changed. At most a year."""
    usual_rate: Rate | None = None
    """The level to read the last week against, in its headline figure."""
    weeks_to_learn: int = 0
    visible_rate: float | None = None
    """The lowest rate that would raise an alert within four weeks."""
    standing_out: frozenset[str] = frozenset()
    """The segments whose alert for a high rate is not over."""
    segment_ends: dict[Alert, Week] = dataclasses.field(default_factory=dict)
    """For each `segment` alert that is over, its last week."""
    fields: dict[str, "Verdict"] = dataclasses.field(default_factory=dict)
    """A field's verdict leaves out the weeks that were measured without it."""

    @property
    def series(self) -> dict[str | None, "Verdict"]:
        """The line's verdict, under None, and then each field's."""
        return dict([(None, self), *self.fields.items()])

    @property
    def warning_signs(self) -> list[str]:
        """What a reader of the last week should know, though it is too little to call the week broken."""
        last, week = self.weeks[-1], self.weeks[-1].figures
        usual, now = span_of(self.usual_weeks, last.headline), span_of([last], last.headline)
        signs = {
            "feed_stopped": last.measurement.feed_stopped,
            "thin": last.usual_records and not last.measurement.feed_stopped,
            "never_drafted": not any(judged.figures.records for judged in self.weeks),
            "never_saved": week.records and last.status != "too_few" and not week.saved,
            "sites_changed": last.is_sound and usual.rate_beside(now) != usual.rate,
        }
        return [name for name, applies in signs.items() if applies and (name == "feed_stopped" or not last.faults)]

    def at(self, week: Week) -> Judged | None:
        return self._by_week.get(week)

    @cached_property
    def _by_week(self) -> dict[Week, Judged]:
        return {judged.week: judged for judged in self.weeks}
