"""Pure reading: normalise text, find the next-appointment line, and split the rest of a note into sections."""

from monitor.notes.normal import normalise, section_key
from monitor.notes.note import MAX_NOTE_BYTES, LineChange, Note, Section, UnreadableNoteError
from monitor.notes.readers import READER_VERSION, ColumnReader, NoteReader, Reader, Version

__all__ = [
    "MAX_NOTE_BYTES",
    "READER_VERSION",
    "ColumnReader",
    "LineChange",
    "Note",
    "NoteReader",
    "Reader",
    "Section",
    "UnreadableNoteError",
    "Version",
    "normalise",
    "section_key",
]
