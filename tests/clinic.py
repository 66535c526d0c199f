"""A clinic for end-to-end tests: a real history table, a config beside it, and the `monitor` command."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from monitor import config
from monitor.weeks import Week

COLUMNS = ("record_id", "sequence", "recorded_at", "author", "line", "rest", "note", "rule", "release", "site")
TABLE = """
    CREATE TABLE history (record_id bigint, sequence int, recorded_at timestamptz, author text,
                          line text, rest text, note text, rule text, release text, site text)
"""
HISTORY = {
    "table": "history",
    "record_id": "record_id",
    "recorded_at": "recorded_at",
    "sequence": "sequence",
    "is_ai": "author = 'ai'",
    "line": "line",
    "rest": ["rest"],
}
WHOLE_NOTES = {"line": None, "rest": None, "note": "note", "format": "text", "labels": ["Next appointment"]}


def as_toml(keys):
    return "".join(
        f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in keys.items() if value is not None
    )


def monday_after(week, hours=8):
    """When that week's report goes out, for --as-of."""
    return (Week.parse(str(week)).end(UTC) + timedelta(hours=hours)).isoformat()


class Clinic:
    def __init__(self, database, folder, cli):
        self.database, self.folder, self.cli = database, folder, cli
        self.path = folder / "config.toml"
        self._last_id = 0
        database.admin.execute(TABLE)
        self.configure()

    def configure(self, more="", *, top=None, url=None, **history):
        """`history` changes keys of [history], and None leaves one out. `more` is further TOML."""
        self.path.write_text(
            as_toml({"timezone": "UTC", **(top or {})})
            + f"[database]\n{as_toml({'url': url or self.database.url})}[history]\n{as_toml(HISTORY | history)}{more}",
            encoding="utf-8",
        )

    @property
    def config(self):
        return config.load(self.path)

    def add(self, versions):
        """Each version is a dict of some of COLUMNS."""
        with self.database.admin.cursor().copy("COPY history FROM STDIN") as copy:
            for version in versions:
                copy.write_row([version.get(column) for column in COLUMNS])

    def week(self, week, records, corrected=0, *, after=timedelta(minutes=20), draft=None, save=None, **columns):
        """Drafts from Monday to Friday, each saved once by a person, who corrects the first `corrected` of them.

        `columns` go into every version; `draft` and `save` change one of the two.
        """
        monday = datetime.combine(Week.parse(str(week)).monday, datetime.min.time(), UTC)
        versions = []
        for place in range(records):
            self._last_id += 1
            at = monday + timedelta(days=place % 5, hours=10, seconds=place)
            line = "19 October" if place < corrected else "12 October"
            for sequence, time, author, text, own in (
                (1, at, "ai", "12 October", draft),
                (2, at + after, "dr", line, save),
            ):
                version = {"record_id": self._last_id, "sequence": sequence, "recorded_at": time, "author": author}
                version |= {"line": text, "rest": "Cough.", **columns, **(own or {})}
                versions.append({"note": f"{version['rest']}\n\nNext appointment: {version['line']}"} | version)
        self.add(versions)

    def weeks(self, first, corrected, records=157, **columns):
        """One week for each number in `corrected`. Returns the last."""
        for place, count in enumerate(corrected):
            week = Week.parse(str(first)) + place
            self.week(week, records, count, **columns)
        return week

    def json(self, *arguments, code=0, **options):
        result = self.cli(*arguments, "--json", **options)
        assert result.returncode == code, result.stderr
        return json.loads(result.stdout)

    def report(self, week, *, code=0, days_later=0):
        """The JSON of the week's report on the Monday after it, with the page's HTML under "html"."""
        document = self.json("report", "--week", week, "--as-of", monday_after(week, 8 + 24 * days_later), code=code)
        return document | {"html": (self.folder / document["report"]).read_text(encoding="utf-8")}


@pytest.fixture
def clinic(database, tmp_path, cli):
    return Clinic(database, tmp_path, cli)
