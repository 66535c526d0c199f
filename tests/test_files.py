import os

import pytest

from monitor.errors import InputError
from monitor.files import check_destinations, write_atomically


def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def disk_full(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "report.html"
    write_atomically(path, "old")
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(InputError, match="No space left"):
        write_atomically(path, "new")
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("report.html", "old")]


def test_a_private_file_is_the_owners_alone_and_replaces_nothing(tmp_path):
    path = tmp_path / "cases.jsonl"
    write_atomically(path, "first", private=True, replace=False)
    with pytest.raises(InputError, match="already exists"):
        write_atomically(path, "second", private=True, replace=False)
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("first", 0o600)


def test_a_destination_that_cannot_be_looked_for_is_refused_at_once(tmp_path):
    with pytest.raises(InputError, match="Cannot write"):
        check_destinations([tmp_path / ("x" * 300)], [])
