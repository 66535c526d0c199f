import re
from pathlib import Path

SOURCE = Path(__file__).parent.parent / "monitor"


def test_no_group_is_repeated_possessively():
    """Before 3.11.5, as in Debian 12, Python matches `(?:...)*+` wrongly. `(?>(?:...)*)` means the same, and works."""
    possessive_group = re.compile(r"(?<!\\)\)(?:[*+?]|\{+[\d,]+\}+)\+")
    assert [path.name for path in SOURCE.rglob("*.py") if possessive_group.search(path.read_text("utf-8"))] == []
