"""Are drafts still being read? A draft that nobody reads is never corrected, so it would pass for a good one."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from monitor.figures import Figures, Review, median
from monitor.judge.alerts import Alert
from monitor.judge.case import NEARLY_ALL
from monitor.judge.evidence import Series, chance_z, shift_z
from monitor.judge.judged import Reading
from monitor.judge.shift import ALERT_Z, WATCH_Z, ShiftRule
from monitor.judge.splits import WEEKS_TO_RELEARN, Split
from monitor.rates import Rate
from monitor.weeks import Week

REVIEW_Z = 3.5
LEAST_RISE = 0.03
"""As a share of all drafts. A smaller one hides too few corrections to matter."""
LATE_TIMES_MEDIAN, LATE_SECONDS = 4, 900
"""A first save is late if it is beyond both."""

Holds = Callable[[str, str], bool]
Picks = tuple[Holds | None, Holds | None]
"""Which segments and releases count, before and after. None is all."""


def seems_unread(before: Sequence[Figures], after: Sequence[Figures], holds: Picks = (None, None)) -> bool:
    """Whether more drafts go unread in the later weeks."""
    old, new = ([week.review for week in side] for side in (before, after))
    knows_clinicians = any(week.clinicians for week in after)
    return _is_less_read(old, new, holds) or (not knows_clinicians and _batch_signing_z(old, new, holds) >= WATCH_Z)


def _is_less_read(before: Sequence[Review], after: Sequence[Review], holds: Picks = (None, None)) -> bool:
    """More drafts are signed within seconds, and not merely because better drafts leave more of them untouched."""
    was, now = (_share("quick", side, own) for side, own in zip((before, after), holds, strict=True))
    if not (was.of and now.of) or now.value - was.value < LEAST_RISE or chance_z(was, now) < WATCH_Z:
        return False
    old, new = (_share("untouched", side, own).count for side, own in zip((before, after), holds, strict=True))
    return not old or now.count >= NEARLY_ALL * new or chance_z(Rate(was.count, old), Rate(now.count, new)) >= WATCH_Z


def _batch_signing_z(before: Sequence[Review], after: Sequence[Review], holds: Picks = (None, None)) -> float:
    """How clearly a rise in untouched drafts comes with many more first saves long after the draft.

    That is all that shows of batch signing when the config does not say who saved. Better drafts can do both too,
    since an untouched draft has no early autosave, so the late saves must outnumber those that this would explain.
    """
    before, after = ([each for each in side if each.records] for side in (before, after))
    was, now = (_share("untouched", side, own) for side, own in zip((before, after), holds, strict=True))
    if not (was.of and now.of) or now.value - was.value < LEAST_RISE:
        return 0
    usual_wait = median(sum((each.first_save_seconds for each in before), Counter[int]())) or 0
    cut = max(LATE_TIMES_MEDIAN * usual_wait, LATE_SECONDS)

    def late(week: Review) -> Rate:
        return Rate(sum(count for wait, count in week.first_save_seconds.items() if wait > cut), week.records)

    # Times are not kept by release, so weeks that hold both releases show nothing of the earlier one.
    if not (before := [week for week in before if not any(week is each for each in after)]):
        return 0
    old, new = (Series(map(late, side)).span() for side in (before, after))
    gained = (now.value - was.value) * now.of / new.records
    explained = old.share + gained * min(old.share / max(_share("untouched", before).value, LEAST_RISE), 1)
    return shift_z(old.at_share(min(explained, 1)), new) if new.share - old.share >= gained / 2 else 0


def _share(name: str, weeks: Sequence[Review], holds: Holds | None = None) -> Rate:
    """The `quick` or the `untouched` drafts, of all."""

    def count(name: str) -> int:
        if holds is None:
            return sum(getattr(week, name) for week in weeks)
        return sum(n for week in weeks for group, n in getattr(week, f"group_{name}").items() if holds(*group))

    return Rate(count(name), count("records"))


class ReviewRule:
    """The shift rule on the share of quick drafts and, if nobody is named, of untouched ones. Only a rise counts."""

    def __init__(self, knows_clinicians: bool) -> None:
        self._reviews: dict[Week, Review] = {}
        self._may_be_batches = False
        self._shifts = {
            name: ShiftRule("corrected", WEEKS_TO_RELEARN, REVIEW_Z, partial(self._is_unread, name))
            for name in (["quick"] if knows_clinicians else ["quick", "untouched"])
        }

    @property
    def unread_since(self) -> Week | None:
        return min((each.weeks[each.departure.onset] for each in self._shifts.values() if each.departure), default=None)

    @property
    def may_be_unread(self) -> bool:
        return self._may_be_batches or any(each.departure or each.rise for each in self._shifts.values())

    def add(self, week: Week, review: Review, is_complete: bool) -> list[Alert]:
        if not review.records:
            return []
        self._reviews[week], self._may_be_batches, was_unread = review, False, self.unread_since
        rises = [
            replace(alert, kind="review", in_batches=name == "untouched")
            for name, shift in self._shifts.items()
            for alert in shift.add(Reading(week, {"corrected": _share(name, [review])}, is_complete))
            if alert.kind == "rate_up"
        ]
        return [] if was_unread else rises[:1]

    def _is_unread(self, name: str, split: Split) -> bool:
        if split.change < LEAST_RISE:
            return False
        before, after = ([self._reviews[week] for week in side] for side in split.sides(self._shifts[name].weeks))
        if name == "quick":
            return _is_less_read(before, after)
        z = _batch_signing_z(before, after)
        self._may_be_batches |= z >= WATCH_Z
        return z >= ALERT_Z
