from monitor.notes import NoteReader

LABELS = ["Next appointment", "Follow-up", "次回予約"]
IGNORE = ["Last saved", "Audit", "最終保存"]
READERS = {format: NoteReader(format, LABELS, IGNORE) for format in ("text", "html", "json")}


def line(note, format="text"):
    found = READERS[format].line((note,))
    assert found == read(note, format).line
    return found


def read(note, format="text"):
    return READERS[format].read((note,))


def changed(before, after, format="text"):
    """What differs: "nothing", "line", "rest" or "both". Also holds `line_change` to the full reading."""
    old, new = read(before, format), read(after, format)
    change = READERS[format].line_change((before,), (after,))
    if old.line == new.line:
        assert change is None
        return "nothing" if old.rest == new.rest else "rest"
    assert (change.before, change.after, change.alone) == (old.line, new.line, old.rest == new.rest)
    return "line" if change.alone else "both"
