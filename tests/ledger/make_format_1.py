"""Made format-1.db, which every later version must open. Never make that file again: add one for each new format.

pytest tests/ledger/make_format_1.py
"""

from pathlib import Path

from tests.run.team import QUIET, RISEN

FIXTURE = Path(__file__).with_name("format-1.db")
KEYS = {"rule": "rule", "release": "release", "segment": "site"}
LABELS = {"rule": "agreed", "release": "v1", "site": "north"}


def test_make(team):
    """Two reports, the second with an alert; then a failed run, whose notice cannot be sent."""
    assert not FIXTURE.exists()
    team.configure(**KEYS)
    week = team.history([QUIET] * 12 + [RISEN], **LABELS)
    team.run(week - 1)
    team.run(week)
    team.mail.stop()
    team.sql("DROP TABLE history")
    team.run(week + 1, code=2)
    team.rows(f"VACUUM INTO '{FIXTURE}'")
