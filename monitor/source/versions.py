"""A record's versions, as every kind of history gives them to the rest of the program."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import groupby
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from monitor.figures import NONE, Cell

if TYPE_CHECKING:
    import psycopg
    from psycopg.sql import Composable

Texts = tuple[str | None, ...]
"""The whole note, or the line's column and the rest's; then the columns of fields."""

Instant = int
"""A time in microseconds, which is much quicker to read and compare than a datetime. See `instant` and `moment`."""

MICROSECOND = timedelta(microseconds=1)
SECOND = 1_000_000
_EPOCH = datetime(2000, 1, 1, tzinfo=UTC)  # PostgreSQL's own, so that its times need no conversion.

AI, SYSTEM, PERSON = "a", "s", "p"


def instant(time: datetime) -> Instant:
    return (time - _EPOCH) // MICROSECOND


def moment(time: Instant) -> datetime:
    return _EPOCH + time * MICROSECOND


class Version(NamedTuple):
    record_id: str
    time: datetime
    """In UTC."""
    is_ai: bool
    is_system: bool
    clinician: str | None
    rule: str | None
    release: str | None
    segment: str | None
    texts: Texts | None
    """None if they could not be decoded."""
    sequence: int | None = None
    """Any number that sorts one record's versions as `history.sequence` does."""


class Rebuild(Protocol):
    """How a layout whose versions must be put together in Python gives them."""

    def __call__(
        self, connection: "psycopg.Connection", record_ids: "Composable", with_every_text: bool
    ) -> Generator[Version, None, None]:
        """Every version of the records that the subquery `record_ids` names: record by record, in order of time.

        Unless `with_every_text`, a text that never varies within its record may be None.
        """


class Authors(NamedTuple):
    """What kind of author wrote each version of a record, and under which names. Many records share one of these."""

    kinds: str
    """One letter for each version: AI, SYSTEM or PERSON."""
    cells: tuple[Cell, ...]


Clinicians = Sequence[tuple[Sequence[str], int]]
"""Pairs of the clinician of each version, or "" for none, and the number of records of which that is true."""


@dataclass(slots=True)
class Timeline:
    """One record's versions in order of time and sequence. Each list has an item for each version."""

    authors: Authors
    times: Sequence[Instant]
    sequences: Sequence[Any] | None = None
    """Numbers, or text if the column's order may mean nothing. None without `history.sequence`."""
    clinicians: Clinicians = ()
    """One pair, unless it stands for several records. There may be none without `history.clinician`."""
    texts: Sequence[Texts | None] | None = None
    """Unless every text was asked for, a column that never varies holds None, and so does this if none varies."""
    record_id: str | None = None
    lot: float = 0
    """A hash of the id, from 0 to 1, by which samples are drawn."""
    copies: int = 1
    """How many records it stands for. They differ only in exact times, clinicians, and text that nobody asked about."""


def cell_of(segment: str | None, release: str | None, rule: str | None) -> Cell:
    return Cell(segment or NONE, release or NONE, rule or NONE)


def timelines_of(versions: Iterable[Version], with_every_text: bool) -> Iterator[Timeline]:
    for record_id, group in groupby(versions, key=lambda version: version.record_id):
        own = list(group)
        authors = Authors(
            "".join(SYSTEM if each.is_system else AI if each.is_ai else PERSON for each in own),
            tuple(cell_of(each.segment, each.release, each.rule) for each in own),
        )
        texts = [each.texts for each in own]
        sequences = None if own[0].sequence is None else [each.sequence for each in own]
        yield Timeline(
            authors,
            [instant(each.time) for each in own],
            sequences,
            [([each.clinician or "" for each in own], 1)],
            texts if with_every_text else _varying(texts),
            record_id,
        )


def _varying(texts: list[Texts | None]) -> Sequence[Texts | None] | None:
    decoded = [each for each in texts if each is not None]
    if len(decoded) < len(texts):
        return texts
    if texts.count(texts[0]) == len(texts):
        return None
    nothing = (None,) * len(texts)
    columns = (nothing if column.count(column[0]) == len(column) else column for column in zip(*decoded, strict=True))
    return list(zip(*columns, strict=True))
