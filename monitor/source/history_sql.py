"""Fills the config's names and conditions into the history queries."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from typing import Literal

from psycopg.sql import SQL, Composable, Composed, Identifier
from psycopg.sql import Literal as Value

from monitor import config
from monitor.notes import MAX_NOTE_BYTES
from monitor.source.layouts.shapes import in_zone
from monitor.source.queries import operators_sql, query
from monitor.source.relation import Relation
from monitor.source.versions import AI, PERSON, SYSTEM

TRUE, FALSE, NOTHING = SQL("true"), SQL("false"), SQL("")
NO_TEXT = SQL("NULL::text")
ID_HASH = SQL('hashtext(record_id::text COLLATE "C")')
LOT = SQL("({}::float8 + 2 ^ 31) / 2 ^ 32").format(ID_HASH)
NAMES = ("segment", "release", "rule")
# Other types, such as uuid, can tell versions apart without saying which came first.
COUNTING_TYPES = ("int2", "int4", "int8", "numeric")
# More than any clock change moves a stored local time.
ZONE_SLACK = timedelta(hours=3)

EarlierDrafts = Literal["none", "join", "look_up", "probe"]
"""How to find the records that were drafted before the range: see `History._earlier_drafts`."""


@dataclass(frozen=True)
class Selection:
    """The records whose first AI version lies between the first bound and the last. A few others may come too."""

    bounds: Sequence[datetime]
    since: datetime
    until: datetime
    """Versions outside these two moments are not needed."""
    shares: Sequence[float] | None = None
    """For a sample: between each bound and the next, the highest lot that is wanted."""
    with_ids: bool = False
    with_every_text: bool = False
    alike_within: timedelta | None = None
    """The caller only counts, and exact times matter only in a record that lasts this long: see history_alike.sql."""


@dataclass(frozen=True)
class Route:
    """How a selection is best read from this history."""

    earlier: EarlierDrafts
    ids_are_indexed: bool
    compresses: bool = False
    """By history_alike.sql."""
    slices: int = 1
    """Each week is compressed in this many slices of time, so that a row's list of clinicians stays short."""
    draws_from_index: bool = False
    """The sample is drawn from the index on the ids, far smaller than the table, at its weeks' highest share."""


@dataclass(frozen=True)
class HistorySql:
    history: config.History
    relation: Relation
    field_columns: tuple[str, ...] = ()

    def versions(self, some_pages: Composable = NOTHING) -> Composable:
        history, column = self.history, self.relation.column
        stored_at = column(history.recorded_at)
        is_system = _holds(history.is_system)
        texts = [SQL('{}::text COLLATE "C" AS {}').format(column(name), alias) for name, alias in self._texts]
        return query(
            "history_versions",
            record_id=column(history.record_id),
            stored_at=stored_at,
            recorded_at=in_zone(stored_at, self._zone) if self._zone else stored_at,
            sequence=column(history.sequence) if history.sequence else NO_TEXT,
            # Under first_version_is_ai any version might be the AI's.
            is_ai=SQL("{} AND NOT {}").format(_holds(history.is_ai), is_system) if history.is_ai else TRUE,
            is_system=is_system,
            **{key: self._name(getattr(history, key)) for key in (*NAMES, "clinician")},
            texts=_listed(texts),
            relation=self.relation.sql,
            alias=self.relation.alias,
            some_pages=some_pages,
            where=self.relation.where,
        )

    def timelines(self, selection: Selection, part: Composable, route: Route) -> Composable:
        """The statement whose rows `streaming` turns into timelines."""
        in_range = self.between(selection.since, selection.until)
        if route.draws_from_index:
            drawn = SQL("SELECT record_id FROM ({}) AS version WHERE {} AND {} <= {}")
            part = _among(drawn.format(self.versions(), part, ID_HASH, _limit(max(selection.shares or [1]))), route)
        elif selection.shares and min(selection.shares) < 1:
            part = _among(self.record_ids(selection, part), route)
        selected = SQL("{} AND {}").format(self._drafted_in_range(selection, route.earlier), part)
        if not route.compresses:
            return self._records(selection, selected)
        eventful = _among(SQL("SELECT record_id FROM alike WHERE record_id IS NOT NULL"), route)
        return self._alike(
            selection, route, selected, self._records(selection, SQL("{} AND {}").format(in_range, eventful))
        )

    def record_ids(self, selection: Selection, part: Composable = TRUE) -> Composable:
        """The ids of records with an AI version between the bounds. An id may be repeated."""
        limits = [_limit(share) for share in selection.shares or [1] * len(selection.bounds)]
        drafts = self.between(selection.bounds[0], min(selection.bounds[-1], selection.until))
        return query(
            "history_sample",
            versions=self.versions(),
            selected=SQL("{} AND {}").format(drafts, part),
            id_hash=ID_HASH,
            bounds=list(selection.bounds),
            limits=limits,
            highest_limit=max(limits),
        )

    def drafts(self, selection: Selection, earlier: EarlierDrafts) -> Composable:
        selected = self._drafted_in_range(selection, earlier)
        return query("history_drafts", versions=self.versions(), selected=selected, bounds=list(selection.bounds))

    def close_saves(self, selection: Selection, within: timedelta, times: Iterable[datetime] | None) -> Composed:
        """With `times`, only the versions stored at one of those, or just before, are read."""
        versions = self.versions()
        is_no_draft = SQL("NOT is_ai") if self.history.is_ai else query("history_not_first", versions=versions)
        if times is not None:
            # Soon after the clocks change, a row may have been stored by the old time or by the new.
            stored = (self.as_stored(time - back) + back for time in times for back in (timedelta(), ZONE_SLACK))
            starts, ends = _merged((end - within, end) for end in stored)
            versions = query("history_in_spans", versions=versions, starts=starts, ends=ends)
        return query(
            "history_close_saves",
            versions=versions,
            selected=self.between(selection.since, selection.until),
            is_no_draft=is_no_draft,
            within=within,
        )

    def largest_record(self) -> Composable:
        size = SQL(" + ").join(SQL("coalesce(octet_length({}), 0)::int8").format(text) for _, text in self._texts)
        return query("history_largest_record", size=size, versions=self.versions())

    def between(self, start: datetime, end: datetime) -> Composable:
        return SQL("{} AND {} AND record_id IS NOT NULL").format(self._bound(">=", start), self.before(end))

    def before(self, moment: datetime) -> Composable:
        return self._bound("<", moment)

    def as_stored(self, moment: datetime) -> datetime:
        return moment.astimezone(self._zone).replace(tzinfo=None) if self._zone else moment

    def _records(self, selection: Selection, selected: Composable) -> Composable:
        history, texts = self.history, [alias for _, alias in self._texts]
        # A text that never varies is sent once, or not at all.
        sent = "CASE WHEN {0}[1] <> ANY ({0}) THEN {0} " + ("ELSE {0}[1:1] END" if selection.with_every_text else "END")
        counts = history.sequence and self.relation.type_of(history.sequence) in COUNTING_TYPES
        sequences = "array_agg(sequence)" if counts else "array_agg(sequence::text)"
        of_a_person = _author(PERSON, names=history.first_version_is_ai)
        return query(
            "history",
            versions=self.versions(),
            selected=selected,
            end=selection.bounds[-1],
            order=SQL("recorded_at, sequence" if history.sequence else "recorded_at"),
            author=SQL("CASE WHEN is_system THEN {} WHEN {} THEN {} ELSE {} END").format(
                _author(SYSTEM), SQL("is_ai") if history.is_ai else FALSE, _author(AI, names=True), of_a_person
            ),
            clinicians=self._clinicians(),
            sequences=SQL(sequences if history.sequence else "NULL::text[]"),
            texts=_listed(texts),
            text_arrays=_listed(SQL("array_agg({}) AS {}").format(_capped(text), text) for text in texts),
            sent_texts=_listed(SQL(sent).format(text) for text in texts),
            shown_id=SQL("record_id::text") if selection.with_ids else NO_TEXT,
            lot=LOT if selection.shares else SQL("NULL::float8"),
        )

    def _alike(self, selection: Selection, route: Route, selected: Composable, eventful: Composable) -> Composable:
        history, texts = self.history, [alias for _, alias in self._texts]
        watched: Composable = SQL("0")
        for text in (texts[0], *texts[len(history.text_columns) :]):
            watched = SQL("hashtextextended(coalesce({}, ''), {})").format(text, watched)
        lowest, highest = (
            SQL("{}(coalesce(clinician, '')) FILTER (WHERE NOT is_ai AND NOT is_system)").format(SQL(extreme))
            if history.clinician
            else NO_TEXT
            for extreme in ("min", "max")
        )
        names = [
            SQL("min({0}) FILTER (WHERE is_ai) AS {0}" if getattr(history, name) else "NULL::text AS {0}").format(
                Identifier(name)
            )
            for name in NAMES
        ]
        return query(
            "history_alike",
            versions=self.versions(),
            selected=selected,
            span=SQL("make_interval(secs => {})").format((selection.alike_within or timedelta()).total_seconds()),
            bounds=_divided(selection.bounds, route.slices),
            end=selection.bounds[-1],
            watched=watched,
            names=_listed(names),
            clinician=lowest,
            by_system=SQL("count(*) FILTER (WHERE is_system)" if history.is_system else "0"),
            one_clinician=SQL("{} IS NOT DISTINCT FROM {}").format(lowest, highest),
            ai=_author(AI, names=True),
            person=_author(PERSON),
            clinicians=self._clinicians(SQL("FILTER (WHERE is_uneventful)")),
            system=_author(SYSTEM),
            no_texts=_listed([SQL("NULL")] * len(texts)),
            eventful=eventful,
        )

    def _bound(self, sign: Literal["<", ">="], moment: datetime) -> Composable:
        exact = SQL("recorded_at {} {}").format(SQL(sign), moment)
        if not self._zone:
            return exact
        # An index cannot serve a condition on a converted column, nor can the planner tell how many rows meet it.
        # So the stored time decides, except within a few hours of the bound.
        local, slack = self.as_stored(moment), ZONE_SLACK if sign == "<" else -ZONE_SLACK
        return SQL("stored_at {0} {1} AND (stored_at {0} {2} OR {3})").format(
            SQL(sign), local + slack, local - slack, exact
        )

    def _drafted_in_range(self, selection: Selection, how: EarlierDrafts) -> Composable:
        in_range = self.between(selection.since, selection.until)
        if how == "none":
            return in_range
        drafted_earlier = query(
            "history_drafted_earlier",
            versions=self.versions(),
            before_the_range=self.before(selection.since),
            one_probe_each=SQL("OFFSET 0" if how == "probe" else ""),
        )
        # Dropping such a record's AI versions is enough: without them it is not selected.
        return SQL("{} AND NOT {}" if how == "join" else "{} AND NOT (is_ai AND {})").format(in_range, drafted_earlier)

    def _clinicians(self, which_rows: Composable = NOTHING) -> Composable:
        if not self.history.clinician:
            return SQL("NULL::bytea")
        return SQL("string_agg({}, '') {}").format(_ended("clinician"), which_rows)

    @property
    def _zone(self) -> config.Zone | None:
        is_naive = self.relation.type_of(self.history.recorded_at) == "timestamp"
        return self.history.stored_timezone if is_naive else None

    @property
    def _texts(self) -> list[tuple[str, Identifier]]:
        names = (*self.history.text_columns, *self.field_columns)
        return [(name, Identifier(f"text_{place}")) for place, name in enumerate(names)]

    def _name(self, column: str | None) -> Composable:
        return SQL('{}::text COLLATE "C"').format(self.relation.column(column)) if column else NO_TEXT


def _author(kind: str, *, names: bool = False) -> Composable:
    """The kind, segment, release and rule, each ended by a zero byte."""
    if not names:
        return Value(kind.encode() + bytes(1 + len(NAMES)))
    return SQL("({})").format(SQL(" || ").join([Value(kind.encode() + b"\0"), *map(_ended, NAMES)]))


def _ended(column: str) -> Composable:
    """A name as bytes, and then a zero byte, which no text can hold."""
    return SQL("textsend(coalesce({}, '')) || {}").format(Identifier(column), b"\0")


def _divided(bounds: Sequence[datetime], slices: int) -> list[datetime]:
    spans = pairwise(bound.astimezone(UTC) for bound in bounds)
    return [*(start + (end - start) * place / slices for start, end in spans for place in range(slices)), bounds[-1]]


def _merged(spans: Iterable[tuple[datetime, datetime]]) -> tuple[list[datetime], list[datetime]]:
    """The starts and the ends of the spans, once those that touch are joined."""
    starts: list[datetime] = []
    ends: list[datetime] = []
    for start, end in sorted(spans):
        if ends and start <= ends[-1]:
            ends[-1] = max(ends[-1], end)
        else:
            starts.append(start)
            ends.append(end)
    return starts, ends


def _limit(share: float) -> int:
    """The highest ID_HASH of a record whose LOT is within the share."""
    return min(int(share * 2**32), 2**32 - 1) - 2**31


def _among(record_ids: Composable, route: Route) -> Composable:
    """A condition for those ids. An array makes the planner use the index, where it would otherwise scan."""
    return SQL("record_id = ANY (ARRAY({}))" if route.ids_are_indexed else "record_id IN ({})").format(record_ids)


def _listed(items: Iterable[Composable]) -> Composable:
    return SQL(", ").join(items)


def _holds(condition: str | None) -> Composable:
    return SQL("({} IS TRUE)").format(operators_sql(condition)) if condition else FALSE


def _capped(text: Identifier) -> Composable:
    """Cut an oversized text to the limit plus a hash, which still shows that it is too large and if it changed."""
    cap = SQL("CASE WHEN octet_length({0}) > {1} THEN left({0}, {1}) || hashtext({0}) ELSE coalesce({0}, '') END")
    return cap.format(text, MAX_NOTE_BYTES)
