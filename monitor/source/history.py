"""Reads the history: chooses the quickest route to a selection's timelines, and answers small questions about it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing
from datetime import UTC, datetime, timedelta
from functools import cache, partial
from itertools import chain
from typing import Any

from psycopg.sql import SQL, Composable

from monitor.figures import Cell
from monitor.progress import Progress, no_progress
from monitor.source.connection import Source
from monitor.source.history_sql import ID_HASH, NOTHING, TRUE, EarlierDrafts, HistorySql, Route, Selection
from monitor.source.queries import query
from monitor.source.streaming import SETTINGS, Batches, Queried, Rebuilt, Result, Stream, fold_beside, streamed
from monitor.source.versions import AI, MICROSECOND, Instant, Timeline, cell_of, instant, moment
from monitor.source.workers import in_another_process, may_fork
from monitor.weeks import YEARS

EARLIEST = datetime(YEARS[0], 1, 1, tzinfo=UTC)

ROWS_WORTH_SPLITTING = 100_000
SOONER_IF_FORKED = 5
"""A forked worker needs no start-up, so it pays on a history this many times smaller."""
ROWS_WORTH_COMPRESSING = 20_000
ROWS_WORTH_AN_INDEX = 100_000
ROWS_WORTH_A_PROBE = 15
"""One look into an index costs about as much as reading and sorting this many rows."""
ROWS_TO_JUDGE_CUTS_BY = 20_000
MOST_ROWS_IN_A_SLICE = 50_000
THIN_SAMPLE = 0.04


class History:
    def __init__(self, source: Source, field_columns: tuple[str, ...] = ()) -> None:
        self.source = source
        self.sql = HistorySql(source.history, source.relation, field_columns)
        self._versions = self.sql.versions()
        # The snapshot never changes, so these are asked once.
        self._is_indexed, self._cuts = cache(self._find_index), cache(self._find_cuts)
        source.connection.execute(SETTINGS)

    def timelines(self, selection: Selection) -> closing[Batches]:
        (stream,) = self._streams(selection, [TRUE])
        return closing(stream(self.source.connection))

    def fold_in_parts(
        self,
        selection: Selection,
        fold: Callable[[Iterator[list[Timeline]]], Result],
        show_progress: Progress = no_progress,
    ) -> list[Result]:
        """Fold a large selection in parts at once, each in its own process on the same snapshot."""
        rows = self._estimated_rows(selection)
        is_large = rows * (SOONER_IF_FORKED if may_fork() else 1) >= ROWS_WORTH_SPLITTING
        snapshot = self.source.share() if is_large else None
        first, *others = self._streams(
            selection, self._parts(selection, self.source.database.connections if snapshot else 1)
        )
        jobs = [partial(fold_beside, snapshot, stream, fold) for stream in others] if snapshot else []
        with ExitStack() as running:
            waits = [running.enter_context(in_another_process(job)) for job in jobs]
            with closing(first(self.source.connection)) as own:
                result = fold(_with_progress(own, rows / (1 + len(others)), show_progress))
            return [result, *(wait() for wait in waits)]

    def first_draft(self, before: datetime) -> datetime | None:
        return self._outermost(SQL("is_ai"), before, SQL("ASC"))

    def last_draft(self, before: datetime) -> datetime | None:
        return self._outermost(SQL("is_ai"), before, SQL("DESC"))

    def newest_row(self, before: datetime) -> datetime | None:
        return self._outermost(TRUE, before, SQL("DESC"))

    def rows_between(self, bounds: Sequence[datetime]) -> list[int]:
        """How many versions lie between each bound and the next."""
        stored = [self.sql.as_stored(bound) for bound in bounds]
        if self._is_indexed("stored_at"):
            statement = query("history_rows_by_index", versions=self._versions, starts=stored[:-1], ends=stored[1:])
        else:
            statement = query("history_rows", versions=self._versions, bounds=stored, start=stored[0], end=stored[-1])
        counts = dict(self._fetch(statement))
        return [counts.get(place, 0) for place in range(1, len(bounds))]

    def likely_drafts(self, selection: Selection, most: int) -> list[int] | None:
        """About how many records lie between each bound and the next. None if the AI's versions average over `most`."""
        by_the_ai = SQL("is_ai AND {}").format(self.sql.between(selection.since, selection.until))
        if self._plan(by_the_ai)["Plan Rows"] > most * len(selection.bounds):
            return None
        counts = dict(self._fetch(self.sql.drafts(selection, self._earlier_drafts(selection))))
        return [counts.get(place, 0) for place in range(1, len(selection.bounds))]

    def latest_cells(self, before: datetime, most: int) -> list[Cell]:
        """The segment, release and rule of each record among the AI's latest `most` versions."""
        selected = self.sql.between(EARLIEST, before)
        latest = query("history_latest_drafts", versions=self._versions, selected=selected, most=most)
        if not (rebuild := self.source.relation.rebuild):
            return [cell_of(*names) for _, *names in self._fetch(latest)]
        stream = Rebuilt(rebuild, SQL("SELECT record_id FROM ({}) AS latest").format(latest), before)
        with closing(stream(self.source.connection)) as batches:
            return [each.authors.cells[max(each.authors.kinds.find(AI), 0)] for each in chain.from_iterable(batches)]

    def close_saves(
        self, selection: Selection, times: Sequence[Instant], within: timedelta
    ) -> AbstractContextManager[Iterator[tuple[str, str, Instant]]]:
        """The rows of history_close_saves.sql, at least for the saves made at those times or `within` before."""
        are_few = ROWS_WORTH_A_PROBE * len(times) < self._estimated_rows(selection) and self._is_indexed("stored_at")
        statement = self.sql.close_saves(selection, within, list(map(moment, times)) if are_few else None)
        return streamed(self.source.connection, statement)

    def unplaced_rows(self) -> int:
        return int(self._fetch(query("history_unplaced", versions=self._versions, earliest=EARLIEST))[0][0])

    def missing_indexes(self) -> list[str]:
        """The columns that would be worth an index and have none that the planner uses."""
        if self._plan(TRUE)["Plan Rows"] < ROWS_WORTH_AN_INDEX:
            return []
        history = self.source.history
        columns = {"record_id": history.record_id, "stored_at": history.recorded_at}
        return [theirs for ours, theirs in columns.items() if not self._is_indexed(ours)]

    def _streams(self, selection: Selection, parts: list[Composable]) -> list[Stream]:
        if rebuild := self.source.relation.rebuild:
            wanted = selection.until, selection.shares is not None, selection.with_every_text
            return [Rebuilt(rebuild, self.sql.record_ids(selection, part), *wanted) for part in parts]
        route = self._route(selection)
        ((largest,),) = self._fetch(self.sql.largest_record())
        statements = [self.sql.timelines(selection, part, route).as_bytes(self.source.connection) for part in parts]
        bounds, span = list(map(instant, selection.bounds)), (selection.alike_within or timedelta()) // MICROSECOND
        return [Queried(statement, largest, bounds, span) for statement in statements]

    def _route(self, selection: Selection) -> Route:
        history, rows, is_indexed = self.source.history, self._estimated_rows(selection), self._is_indexed("record_id")
        is_large = rows >= ROWS_WORTH_COMPRESSING
        is_thin_sample = max(selection.shares or [1]) <= THIN_SAMPLE
        return Route(
            self._earlier_drafts(selection),
            is_indexed,
            # Too many whole notes differ for it to pay, since the eventful records are read a second time.
            compresses=bool(is_large and selection.alike_within and history.line and history.is_ai),
            slices=1 + int(rows / len(selection.bounds) / MOST_ROWS_IN_A_SLICE) if history.clinician else 1,
            draws_from_index=is_indexed and is_thin_sample and self._is_much(selection),
        )

    def _outermost(self, whose: Composable, before: datetime, order: Composable) -> datetime | None:
        selected = SQL("{} AND {}").format(whose, self.sql.between(EARLIEST, before))
        found = self._fetch(query("history_outermost", versions=self._versions, selected=selected, order=order))
        return found[0][0].astimezone(UTC) if found else None

    def _earlier_drafts(self, selection: Selection) -> EarlierDrafts:
        """How to find records that were drafted before the selection.

        A join reads all the earlier history once. A probe without an index would read it again for every draft.
        """
        if self.first_draft(before=selection.since) is None:
            return "none"
        if not self._is_indexed("record_id"):
            return "join"
        is_short = self._estimated_rows(selection) < self._plan(self.sql.before(selection.since))["Plan Rows"]
        return "probe" if is_short or selection.shares else "look_up"

    def _estimated_rows(self, selection: Selection) -> float:
        return float(self._plan(self.sql.between(selection.since, selection.until))["Plan Rows"])

    def _is_much(self, selection: Selection) -> bool:
        """Whether the selection is so much of the history that reading it by id is quicker than by time."""
        return bool(3 * self._estimated_rows(selection) > self._plan(TRUE)["Plan Rows"])

    def _find_index(self, column: str) -> bool:
        one_value = SQL("{0} = (SELECT {0} FROM ({1}) AS version LIMIT 1)").format(SQL(column), self._versions)
        return bool(self._plan(one_value)["Total Cost"] < self._plan(TRUE)["Total Cost"] / 50)

    def _parts(self, selection: Selection, count: int) -> list[Composable]:
        """Conditions that share out the records: by ranges of id if an index can serve those, and else by hash."""
        if count == 1:
            return [TRUE]
        by_range = self._is_much(selection) and self._is_indexed("record_id") and self._is_indexed("stored_at")
        if not (by_range and (found := self._cuts(selection.since, selection.until, count))):
            return [SQL("abs({} % {}) = {}").format(ID_HASH, count, part) for part in range(count)]
        times, ranks = map(list, zip(*found, strict=True))
        cuts = [
            query("history_cut", versions=self._versions, times=times, ranks=ranks, place=place)
            for place in range(len(found))
        ]
        lower = [TRUE, *(SQL("record_id >= ({})").format(cut) for cut in cuts)]
        upper = [*(SQL("record_id < ({})").format(cut) for cut in cuts), TRUE]
        return [SQL(" AND ").join(bounds) for bounds in zip(lower, upper, strict=True)]

    def _find_cuts(self, since: datetime, until: datetime, parts: int) -> list[tuple[datetime, int]]:
        selected = self.sql.between(since, until)
        share = min(ROWS_TO_JUDGE_CUTS_BY / self._plan(selected)["Plan Rows"], 1)
        by_page = self._table_kind() in ("r", "m", "p")
        statement = query(
            "history_cuts",
            parts=parts,
            versions=self._versions,
            some_versions=self.sql.versions(SQL("TABLESAMPLE SYSTEM ({})").format(100 * share) if by_page else NOTHING),
            selected=selected,
            some_rows=TRUE if by_page else SQL("random() < {}").format(share),
        )
        return self._fetch(statement)

    def _table_kind(self) -> str | None:
        """Its relkind: an ordinary table is r, a materialized view m and a partitioned table p."""
        kind = SQL("SELECT relkind::text FROM pg_catalog.pg_class WHERE oid = to_regclass({})")
        return self._fetch(kind.format(table))[0][0] if (table := self.source.relation.table) else None

    def _plan(self, condition: Composable) -> Any:
        select = SQL("EXPLAIN (FORMAT JSON) SELECT FROM ({}) AS version WHERE {}").format(self._versions, condition)
        return self._fetch(select)[0][0][0]["Plan"]

    def _fetch(self, statement: Any) -> list[Any]:
        return self.source.connection.execute(statement, binary=True).fetchall()


def _with_progress(batches: Batches, versions: float, show: Progress) -> Batches:
    done = 0
    show(done, versions)
    for batch in batches:
        yield batch
        done += sum([len(timeline.times) * timeline.copies for timeline in batch])
        show(min(done, versions), versions)
