"""The definition: which version is the draft, which are saves, and when a record is changed or corrected.

docs/figure.md says the same in words. Every count, for every kind of history, comes through `Definition.follow`.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from monitor.config import Config
from monitor.dates import correction_kind
from monitor.errors import InputError
from monitor.figures import NONE, Cell
from monitor.notes import Change, LineChange, UnreadableNoteError, reader_for
from monitor.source.versions import (
    AI,
    MICROSECOND,
    PERSON,
    SECOND,
    SYSTEM,
    Instant,
    Texts,
    Timeline,
    instant,
    moment,
)

UNDONE = "undone"
QUICK = timedelta(seconds=10)
LOOK_BACK = timedelta(days=1)
"""How far before a draft to look for a save that a wrong clock has put there."""

_QUICK, _LOOK_BACK = QUICK // MICROSECOND, LOOK_BACK // MICROSECOND
_kind = lru_cache(maxsize=2000)(correction_kind)


class Roles(NamedTuple):
    """Which of a record's versions are the draft and the saves, as indexes into its timeline."""

    draft: int
    """The AI's first version, which gives the record its week, rule, release and segment."""
    finished: int
    """The AI's last version before a person's first save. Drafts are often streamed, so this has the draft's text."""
    saves: tuple[int, ...]
    """People's versions after the draft. Each is compared with the version just before it, whoever wrote that."""


@lru_cache(maxsize=10_000)
def roles_in(kinds: str) -> Roles:
    draft = kinds.index(AI)
    saves = tuple(place for place in range(draft, len(kinds)) if kinds[place] == PERSON)
    return Roles(draft, kinds.rindex(AI, 0, saves[0] if saves else None), saves)


@dataclass(slots=True)
class Record:
    """A drafted record, followed until its horizon."""

    timeline: Timeline
    roles: Roles
    drafted_at: Instant
    cell: Cell
    changes: tuple[tuple[int, Change], ...] = ()
    """The saves that changed something, each after its place."""
    line_changes: tuple[tuple[int, LineChange], ...] = ()
    """The line is changed if there are any."""
    corrections: tuple[tuple[int, LineChange], ...] = ()
    """The saves that changed the line and nothing else. The record is corrected if there are any."""
    uncompared: bool = False
    """A save could not be compared with the version before it."""
    out_of_order: bool = False
    """Time and sequence disagree about its versions."""
    order_matters: bool = False
    """In the order of the sequence, its line would be counted otherwise."""

    @property
    def clinician(self) -> str | None:
        """Whoever saved it first."""
        return self.clinician_of(self.roles.saves[0]) if self.roles.saves else None

    def clinician_of(self, place: int) -> str | None:
        clinicians = self.timeline.clinicians
        return (clinicians[0][0][place] or None) if clinicians else None

    @property
    def field_changes(self) -> dict[str, int]:
        """Each field that a save changed, with the place of the first that did."""
        return {name: place for place, change in self.changes[::-1] for name in change.fields}

    @property
    def is_untouched(self) -> bool:
        """Saved, and changed by no save. Known only where the definition looks at every change."""
        return bool(self.roles.saves) and not self.changes and not self.uncompared

    @property
    def seconds_to_first_save(self) -> float:
        times = self.timeline.times
        return (times[self.roles.saves[0]] - times[self.roles.finished]) / SECOND

    @property
    def was_saved_at_once(self) -> bool:
        """Whether its last save came just after the draft was finished."""
        times = self.timeline.times
        return times[self.roles.saves[-1]] - times[self.roles.finished] <= _QUICK

    def texts(self, place: int) -> Texts:
        """The texts of one version. The record must have been read with every text."""
        if texts := self.timeline.texts and self.timeline.texts[place]:
            return texts
        raise UnreadableNoteError("malformed", "a version could not be decoded")


class Definition:
    def __init__(self, config: Config, *, every_change: bool = False, horizon: timedelta | None = None) -> None:
        """Only changes to the line and the fields are looked for, unless `every_change`."""
        self.reader = reader_for(config)
        self.config = config
        self._compare, self._every_change = self.reader.comparer, every_change
        self._horizon = (horizon or config.history.horizon) // MICROSECOND
        self._undecoded = Change(unreadable=self.reader.field_names)
        self._labelled = tuple(field.name for field in config.fields if not field.column)

    def follow_all(self, batches: Iterable[list[Timeline]], start: datetime, end: datetime) -> Iterator[Record]:
        return chain.from_iterable(self.follow(batch, start, end) for batch in batches)

    def follow(self, timelines: list[Timeline], start: datetime, end: datetime) -> list[Record]:
        """The records drafted from `start` until `end`. These loops run once a record, so they stay flat and plain."""
        first, last, horizon = instant(start), instant(end), self._horizon
        first_is_ai = self.config.history.first_version_is_ai
        records, disordered = [], []
        for timeline in timelines:
            kinds, times, sequences = timeline.authors.kinds, timeline.times, timeline.sequences
            if first_is_ai and kinds[0] != SYSTEM:
                kinds = AI + kinds[1:]
            draft = kinds.find(AI)
            if draft < 0 or not first <= times[draft] < last:
                continue
            if times[-1] - times[draft] >= horizon:
                kinds = kinds[: bisect_left(times, times[draft] + horizon)]
            if len({*times}) < len(times):
                _refuse_ties(timeline, range(draft + 1, len(kinds)))
            records.append(Record(timeline, roles_in(kinds), times[draft], timeline.authors.cells[draft]))
            if sequences and (None in sequences or sequences != sorted(sequences)):
                disordered.append((records[-1], kinds, sequences))
        for record in records:
            if texts := record.timeline.texts:
                self._compare_saves(record, texts)
        for record, kinds, sequences in disordered:
            self._judge_order(record, kinds, sequences)
        return records

    def correction_kind(self, record: Record) -> str:
        """Compares the line as the first correction found it with the line as people left it."""
        before, final = record.corrections[0][1].before, record.line_changes[-1][1].after
        if final == before:
            return UNDONE
        if self.config.history.name:
            return NONE
        return _kind(before, final, moment(record.drafted_at).astimezone(self.config.timezone).date())

    def _compare_saves(self, record: Record, texts: Sequence[Texts | None]) -> None:
        for place in record.roles.saves:
            before, after = texts[place - 1], texts[place]
            if before == after and after is not None:
                continue
            if before is None or after is None:
                change: Change | None = self._undecoded
                record.uncompared = True
            else:
                try:
                    change = self._compare(before, after, self._every_change)
                except UnreadableNoteError:
                    columns = self.reader.compare_columns(before, after) or Change()
                    change = columns._replace(unreadable=(*columns.unreadable, *self._labelled))
                    record.uncompared = True
            if change:
                record.changes += ((place, change),)
                if line := change.line:
                    record.line_changes += ((place, line),)
                    if line.alone:
                        record.corrections += ((place, line),)

    def _judge_order(self, record: Record, kinds: str, sequences: Sequence[object]) -> None:
        timeline = record.timeline
        places = range(bisect_left(timeline.times, record.drafted_at - _LOOK_BACK), len(kinds))
        if any(sequences[place] is None or isinstance(sequences[place], str) for place in places):
            return
        in_sequence = sorted(places, key=sequences.__getitem__)  # type: ignore[arg-type]
        texts = timeline.texts or [()] * len(kinds)
        # With the draft first and the same line throughout, the order can alter no count.
        line_varies = len({(texts[place] or ())[:1] for place in places}) > 1
        if in_sequence == list(places) or not (line_varies or places[0] < record.roles.draft):
            return
        roles = roles_in("".join(kinds[place] for place in in_sequence))
        otherwise = Record(timeline, roles, record.drafted_at, record.cell)
        self._compare_saves(otherwise, [texts[place] for place in in_sequence])
        record.out_of_order = True
        record.order_matters = _outcome(otherwise) != _outcome(record)


def _outcome(record: Record) -> tuple[bool, bool]:
    return bool(record.line_changes), bool(record.corrections)


def _refuse_ties(timeline: Timeline, places: range) -> None:
    times, sequences, texts = timeline.times, timeline.sequences, timeline.texts
    for place in places:
        # With a sequence, a row that is merely repeated has no order to get wrong.
        is_ordered = sequences and (
            sequences[place] != sequences[place - 1] or not texts or texts[place] == texts[place - 1]
        )
        if times[place] == times[place - 1] and not is_ordered:
            raise InputError(
                "Two versions of one record have the same time, and nothing says which came first.",
                "Set history.sequence to a column that tells them apart, such as a version number or the row's own id.",
            )
