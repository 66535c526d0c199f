"""What a case is made from: a record's transcript, the AI's line and the person's."""

from collections.abc import Generator
from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import NamedTuple

from monitor.measure.definition import Definition, Record
from monitor.measure.meter import Meter
from monitor.notes import UnreadableNoteError
from monitor.source.transcripts import Transcript, transcripts
from monitor.source.versions import AI, moment
from monitor.weeks import midnight

PIECE = timedelta(weeks=1)


class Lines(NamedTuple):
    drafted_at: datetime
    rule: str
    ai: str
    """The line in the AI's last version before the last save: after a regeneration, that is what the person saw."""
    person: str | None
    """The line in the last save, if there is one."""
    is_changed: bool
    is_corrected: bool


def consultations(meter: Meter, days: tuple[date, date]) -> Generator[tuple[Lines | None, Transcript], None, None]:
    """In the order of the drafts, with None for the lines of a note that cannot be read.

    A week at a time, because one connection streams one query, and that week's lines are held meanwhile.
    """
    zone, definition = meter.config.timezone, Definition(meter.config)
    last = min(midnight(days[1] + timedelta(days=1), zone), meter.hidden_from)
    first = max(midnight(days[0], zone), meter.history.first_draft(before=last) or last)
    pieces = -((first - last) // PIECE)
    for piece in range(pieces):
        start, end = first + piece * PIECE, min(first + (piece + 1) * PIECE, last)
        selection = replace(meter.select([start, end]), with_ids=True, with_every_text=True)
        with meter.history.timelines(selection) as batches:
            records = definition.follow_all(batches, start, end)
            lines = {record.timeline.record_id: _lines(meter, record) for record in records}
        with transcripts(meter.history, start, end, meter.hidden_from) as rows:
            yield from ((lines[row.record_id], row) for row in rows if row.record_id in lines)
        meter.show_progress(piece + 1, pieces)


def _lines(meter: Meter, record: Record) -> Lines | None:
    roles, authors = record.roles, record.timeline.authors
    answered = max(roles.finished, authors.kinds.rfind(AI, 0, roles.saves[-1]) if roles.saves else 0)
    try:
        return Lines(
            moment(record.drafted_at).astimezone(meter.config.timezone),
            authors.cells[answered].rule,
            meter.reader.line(record.texts(answered)),
            meter.reader.line(record.texts(roles.saves[-1])) if roles.saves else None,
            bool(record.line_changes),
            bool(record.corrections),
        )
    except UnreadableNoteError:
        return None
