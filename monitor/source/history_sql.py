"""Fills the config's names and conditions into the history queries."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from psycopg.sql import SQL, Composable, Identifier
from psycopg.sql import Literal as Value

from monitor import config
from monitor.notes import MAX_NOTE_BYTES
from monitor.source.queries import operators_sql, query
from monitor.source.relation import Relation

TRUE, FALSE, NOTHING = SQL("true"), SQL("false"), SQL("")
NO_TEXT = SQL("NULL::text")
# More than any clock change moves a stored local time.
ZONE_SLACK = timedelta(hours=3)

EarlierDrafts = Literal["none", "join", "look_up", "probe"]
"""How to find the records that were drafted before the range: see `History._earlier_drafts`."""


@dataclass(frozen=True)
class Selection:
    """Which versions to read, and how much of them."""

    start: datetime
    end: datetime
    record_ids: tuple[str, ...] | None = None
    with_ids: bool = False
    with_drafts: bool = False
    """Send each draft's line or note."""
    with_every_change: bool = False
    """Send pairs that differ in any column, not only in the one that holds the line."""
    counted_between: tuple[datetime, ...] = ()
    """The caller only counts the records between each of these and the next, so some may come in bulk."""


@dataclass(frozen=True)
class HistorySql:
    history: config.History
    relation: Relation

    @property
    def order(self) -> Composable:
        """Of one record's versions."""
        return SQL("recorded_at, sequence" if self.history.sequence else "recorded_at")

    @property
    def is_ai_in_window(self) -> Composable:
        """For a query whose window `so_far` runs over one record's versions."""
        return SQL("row_number() OVER so_far = 1" if self.history.first_version_is_ai else "is_ai")

    def versions(self, some_pages: Composable = NOTHING) -> Composable:
        history, column = self.history, self.relation.column
        stored_at = column(history.recorded_at)
        is_system = _holds(history.is_system)
        texts = [SQL('{}::text COLLATE "C" AS {}').format(column(name), alias) for name, alias in self._texts]
        return query(
            "history_versions",
            record_id=column(history.record_id),
            stored_at=stored_at,
            recorded_at=SQL("{} AT TIME ZONE {}").format(stored_at, str(self._zone)) if self._zone else stored_at,
            sequence=column(history.sequence) if history.sequence else NO_TEXT,
            # Under first_version_is_ai any version might be the draft; `steps` finds out which.
            is_ai=SQL("{} AND NOT {}").format(_holds(history.is_ai), is_system) if history.is_ai else TRUE,
            is_system=is_system,
            rule=self._name(history.rule),
            release=self._name(history.release),
            segment=self._name(history.segment),
            texts=SQL(", ").join(texts),
            relation=self.relation.sql,
            alias=self.relation.alias,
            some_pages=some_pages,
            where=operators_sql(history.where) if history.where else TRUE,
        )

    def steps(self, selection: Selection, part: Composable, earlier: EarlierDrafts) -> Composable:
        pairs = [(Identifier(f"before_{place}"), text) for place, (_, text) in enumerate(self._texts)]
        differs = [SQL("{} IS DISTINCT FROM {}").format(*pair) for pair in pairs]
        any_differs = SQL("({})").format(SQL(" OR ").join(differs))
        (before, after), *rest = pairs
        texts: list[Composable] = [_capped(before), _capped(after)] if self.history.note else [before, after]
        for pair, differ in zip(rest, differs[1:], strict=True):
            texts += [SQL("CASE WHEN {} THEN {} END").format(differ, text) for text in pair]
        by_position = self.history.first_version_is_ai
        return query(
            "history",
            versions=self.versions(),
            selected=SQL("{} AND {}").format(self.selected(selection), part),
            not_drafted_earlier=self._not_drafted_earlier(selection.start, earlier),
            order=self.order,
            is_ai=self.is_ai_in_window,
            ai_versions=SQL(
                "(NOT first_value(is_system) OVER so_far)::int"
                if by_position
                else "count(*) FILTER (WHERE is_ai) OVER so_far"
            ),
            texts_and_those_before=SQL(", ").join(SQL("{1}, lag({1}) OVER so_far AS {0}").format(*p) for p in pairs),
            # With a sequence, a row that is merely repeated has no order to get wrong.
            is_ambiguous=SQL("is_tied AND {}").format(any_differs if self.history.sequence else TRUE),
            draft_text=SQL("ARRAY[{}]").format(texts[1]) if selection.with_drafts else SQL("NULL::text[]"),
            pair_differs=any_differs if selection.with_every_change else differs[0],
            pair_texts=SQL("ARRAY[{}]").format(SQL(", ").join(texts)),
            shown_id=SQL("CASE WHEN is_ai THEN record_id::text END") if selection.with_ids else NO_TEXT,
        )

    def steps_in_bulk(self, selection: Selection, part: Composable, earlier: EarlierDrafts) -> Composable:
        not_plain = SQL("record_id = ANY (ARRAY(SELECT record_id FROM alike WHERE record_id IS NOT NULL))")
        return query(
            "history_in_bulk",
            versions=self.versions(),
            selected=SQL("{} AND {}").format(self.selected(selection), part),
            not_drafted_earlier=self._not_drafted_earlier(selection.start, earlier),
            horizon=self.history.horizon,
            bounds=list(selection.counted_between),
            last_bound=selection.counted_between[-1],
            paired=self.steps(selection, not_plain, "none"),
        )

    def largest_text(self) -> Composable:
        size = SQL(" + ").join(SQL("coalesce(octet_length({}), 0)::int8").format(text) for _, text in self._texts)
        return query("history_largest_text", size=size, versions=self.versions())

    def selected(self, selection: Selection) -> Composable:
        records = (
            SQL("record_id IS NOT NULL")
            if selection.record_ids is None
            else SQL("record_id = ANY ({})").format(array_of(selection.record_ids))
        )
        return SQL(" AND ").join([self._bound(">=", selection.start), self.before(selection.end), records])

    def before(self, moment: datetime) -> Composable:
        return self._bound("<", moment)

    def _bound(self, sign: Literal["<", ">="], moment: datetime) -> Composable:
        exact = SQL("recorded_at {} {}").format(SQL(sign), moment)
        if not self._zone:
            return exact
        # The bound is converted too, and loosely, since an index cannot serve a condition on a converted column.
        local = moment.astimezone(self._zone).replace(tzinfo=None) + (ZONE_SLACK if sign == "<" else -ZONE_SLACK)
        return SQL("stored_at {} {} AND {}").format(SQL(sign), local, exact)

    def _not_drafted_earlier(self, start: datetime, how: EarlierDrafts) -> Composable:
        if how == "none":
            return TRUE
        drafted_earlier = query(
            "history_drafted_earlier",
            versions=self.versions(),
            before_the_range=self.before(start),
            one_probe_each=SQL("OFFSET 0" if how == "probe" else ""),
        )
        # Dropping such a record's AI versions is enough: without them it has no draft, and so no saves.
        return SQL("NOT {}" if how == "join" else "NOT (is_ai AND {})").format(drafted_earlier)

    @property
    def _zone(self) -> config.Zone | None:
        is_naive = self.relation.type_of(self.history.recorded_at) == "timestamp"
        return self.history.stored_timezone if is_naive else None

    @property
    def _texts(self) -> list[tuple[str, Identifier]]:
        return [(name, Identifier(f"text_{place}")) for place, name in enumerate(self.history.text_columns)]

    def _name(self, column: str | None) -> Composable:
        return SQL("{}::text").format(self.relation.column(column)) if column else NO_TEXT


def array_of(texts: tuple[str, ...]) -> Value:
    """An array literal with no type, which the server reads as an array of whatever it is compared with."""
    quoted = ('"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"' for text in texts)
    return Value("{" + ",".join(quoted) + "}")


def _holds(condition: str | None) -> Composable:
    return SQL("({} IS TRUE)").format(operators_sql(condition)) if condition else FALSE


def _capped(note: Identifier) -> Composable:
    """Of a note that is too large, just enough for the reader to see that it is."""
    return SQL("CASE WHEN octet_length({0}) > {1} THEN left({0}, {1} + 1) ELSE {0} END").format(note, MAX_NOTE_BYTES)
