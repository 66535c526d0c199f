"""Is a rate that left its level back there? benchmarks/alerts.py measures what these constants cost and gain."""

from collections.abc import Iterator

from monitor.judge.evidence import Series, Span, shift_z, support
from monitor.judge.splits import LEAST_RECORDS, LONGEST_REFERENCE, Split, split_at

SUPPORT = 7.5
"""The log of how much likelier the latest weeks must be at the earlier rate than at the new one."""
SUPPORT_AT_ONCE = 5.5
"""Less is needed for a return straight after the alert, since that is when spikes end and most rollbacks come."""
SUPPORT_AGAINST_DOUBLING = 3.0
"""The weeks behind an alert overstate the new level, so a run must also be unlike a mere doubling, or halving."""
LIKE_Z = 1.0
NEARLY_LIKE_Z = 2.0
WEEKS_IF_NEARLY_LIKE = 3
LONG_RUN_WEEKS = 26


def way_back(series: Series, start: int, ready: int, earlier: Span, direction: int) -> Split | None:
    """The run of latest weeks, if any, that shows a return to `earlier` from the level that began at `start`.

    The run begins at `ready` or later. `direction` is 1 if the rate had risen, and -1 if it had fallen.
    """
    oldest = max(ready, len(series) - LONGEST_REFERENCE)
    if oldest >= len(series):
        return None

    def away_z(run: Split) -> float:
        return direction * shift_z(earlier, run.window)

    convincing = []
    for run in _runs_nearer_to(earlier, series, start, oldest, direction):
        backing = support(run.window, earlier, run.reference)
        enough = SUPPORT_AT_ONCE if run.onset == ready else SUPPORT
        like = NEARLY_LIKE_Z if run.window.weeks >= WEEKS_IF_NEARLY_LIKE else LIKE_Z
        if backing >= enough and away_z(run) < like and _is_unlike_doubling(run, earlier, direction):
            convincing.append((backing, run))
    if convincing:
        return max(convincing)[1]
    # After a false alarm the two levels are too close for any run to tell them apart.
    longest = split_at(series, start, oldest)
    return longest if longest.window.weeks >= LONG_RUN_WEEKS and away_z(longest) < LIKE_Z else None


def _is_unlike_doubling(run: Split, earlier: Span, direction: int) -> bool:
    odds = 2.0**direction * earlier.smoothed_share / (1 - earlier.smoothed_share)
    doubled = Span(1, earlier.records * odds / (1 + odds), earlier.records)
    return support(run.window, earlier, doubled) >= SUPPORT_AGAINST_DOUBLING


def _runs_nearer_to(earlier: Span, series: Series, start: int, oldest: int, direction: int) -> Iterator[Split]:
    sums, now, earlier_share = series.sums, series.sums[-1], earlier.share
    for onset in range(oldest, len(series)):
        first, last = sums[max(start, onset - LONGEST_REFERENCE)], sums[onset]
        size = now.records - last.records
        halfway = (earlier_share + (last.hits - first.hits) / (last.records - first.records)) / 2
        if size >= LEAST_RECORDS and direction * ((now.hits - last.hits) / size - halfway) < 0:
            yield split_at(series, start, onset)
