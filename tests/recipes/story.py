"""One week of a clinic in Tokyo, which every recipe's tables are made to hold."""

import uuid
from datetime import datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

AI = "scribe-bot"
TABLE = """
    kept          | 03-02 00:10 | scribe-bot | 9 March  | cough
    kept          | 03-02 09:00 | dr-sato    | 9 March  | cough
    untouched     | 03-03 09:00 | scribe-bot | 9 March  | cough
    corrected     | 03-03 10:00 | scribe-bot | 9 March  | cough
    corrected     | 03-03 10:20 | dr-sato    | 16 March | cough
    rewritten     | 03-04 10:00 | scribe-bot | 9 March  | cough
    rewritten     | 03-04 10:20 | dr-sato    | 16 March | fever
    regenerated   | 03-04 11:00 | scribe-bot | 9 March  | cough
    regenerated   | 03-04 11:01 | scribe-bot | 16 March | cough
    tied          | 03-05 10:00 | scribe-bot | 9 March  | cough
    tied          | 03-05 10:00 | dr-sato    | 16 March | cough
    deleted       | 03-05 11:00 | scribe-bot | 9 March  | cough
    deleted       | 03-05 11:30 | dr-sato    |          |
    by hand       | 03-06 10:00 | dr-sato    | 9 March  | cough
    by hand       | 03-06 10:20 | dr-sato    | 16 March | cough
    late on Sunday| 03-08 23:50 | scribe-bot | 9 March  | cough
    late on Sunday| 03-09 08:00 | dr-sato    | 16 March | cough
    next week     | 03-09 00:10 | scribe-bot | 16 March | cough
"""
FIRST_DAY, LAST_DAY = "2026-03-02", "2026-03-15"
EXPECTED = {
    "2026-W10": {"records": 8, "corrected": 3, "line_changed": 4},
    "2026-W11": {"records": 1, "corrected": 0, "line_changed": 0},
}


class Step(NamedTuple):
    """Without a line, the record is deleted."""

    record: str
    at: datetime
    author: str
    line: str
    body: str

    @property
    def uuid(self):
        return uuid.uuid5(uuid.NAMESPACE_OID, self.record)


def _step(record, at, *others):
    return Step(record, datetime.fromisoformat(f"2026-{at}").replace(tzinfo=ZoneInfo("Asia/Tokyo")), *others)


STEPS = [_step(*map(str.strip, row.split("|"))) for row in TABLE.strip().splitlines()]
