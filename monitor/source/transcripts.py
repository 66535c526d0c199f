"""Streams what a case is made from: a record's transcript, the AI's line and the person's."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from datetime import datetime

from psycopg.rows import class_row
from psycopg.sql import SQL, Composed

from monitor.errors import InputError
from monitor.notes import MAX_NOTE_BYTES
from monitor.source.connection import Source
from monitor.source.history import EARLIEST, MICROSECOND, History
from monitor.source.history_sql import NO_TEXT, Selection, array_of
from monitor.source.queries import query
from monitor.source.relation import AMBIGUOUS

LONGEST = MAX_NOTE_BYTES
"""In characters. Of a longer text, one more is sent, which shows that it is too long."""

_HAS_WORDS = SQL(r"""btrim(transcript, E' \t\r\n') NOT IN ('', 'null', '[]', '{}', '""')""")
_NO_QUERY = SQL("(SELECT NULL::text AS record_id, NULL::text AS transcript)")
_EXAMPLE = 'transcript_query = "select visit_id as record_id, body as transcript from transcripts"'


@dataclass(frozen=True, slots=True)
class Consultation:
    record_id: str
    rule: str | None
    ai_text: str | None
    """The line or the whole note, in the AI's last version before the last save; without a save, in its draft."""
    person_text: str | None
    """The same, in the last save."""
    transcript: str | None
    has_several: bool
    """history.transcript_query gave different transcripts for this record."""


def check_transcripts(source: Source) -> None:
    """Refuse a config that names no transcripts, or names something that cannot be one."""
    if source.transcripts:
        key, columns = "transcript_query", source.transcripts.columns
        for name in ("record_id", "transcript"):
            if columns.get(name, AMBIGUOUS) == AMBIGUOUS:
                raise InputError(f"history.{key} must give exactly one column called {name}.", f"As in {_EXAMPLE}")
        kind = columns["transcript"]
    elif source.history.transcript:
        key, kind = "transcript", source.relation.type_of(source.history.transcript)
    else:
        raise InputError(
            "The config does not say where the transcripts are.",
            f'Under [history], name their column, as transcript = "transcript", or give {_EXAMPLE}',
        )
    if kind == "bytea" or kind.startswith("_"):
        conversion = "convert_from(column, 'UTF8')" if kind == "bytea" else "to_json(column)"
        raise InputError(
            f"history.{key}: the transcript is {'bytea' if kind == 'bytea' else 'an array'}, not text or JSON.",
            f"Convert it in history.transcript_query, with {conversion}.",
        )


@contextmanager
def consultations(history: History, record_ids: tuple[str, ...], clock: datetime) -> Iterator[Iterator[Consultation]]:
    """Those records, which must have been drafted, in the order of their drafts."""
    with (
        history.source.connection.cursor(binary=True, row_factory=class_row(Consultation)) as cursor,
        closing(cursor.stream(_statement(history, record_ids, clock))) as rows,  # type: ignore[type-var]
    ):
        yield rows


def _statement(history: History, record_ids: tuple[str, ...], clock: datetime) -> Composed:
    keys, queried = history.source.history, history.source.transcripts
    # Standing in for the rest of the note, the transcript's column comes out as text_1.
    sql = replace(history.sql, history=keys.model_copy(update={"rest": (keys.transcript,) if keys.transcript else ()}))
    return query(
        "transcripts",
        versions=sql.versions(),
        selected=sql.selected(Selection(EARLIEST, clock + MICROSECOND, record_ids)),
        order=sql.order,
        is_ai=sql.is_ai_in_window,
        horizon_hours=24 * keys.horizon_days,
        transcript_column=SQL("text_1") if keys.transcript else NO_TEXT,
        transcript_query=queried.sql if queried else _NO_QUERY,
        record_ids=array_of(record_ids),
        has_words=_HAS_WORDS,
        longest=LONGEST,
    )
