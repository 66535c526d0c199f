"""Which rows are versions of which record, and in what order."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from monitor import config
from monitor.errors import InputError
from monitor.onboarding import vocabulary as words
from monitor.onboarding.interview import Interview, Question, flag
from monitor.onboarding.layouts import Layout
from monitor.onboarding.vocabulary import named
from monitor.source.survey import Column, Record, bracketed, literal, sample


@dataclass(frozen=True)
class Versions:
    database: config.Database
    layout: Layout
    record_id: Column
    recorded_at: Column
    sequence: Column | None = None
    where: str | None = None

    def sample(self, values: Sequence[str]) -> list[Record]:
        source = self.layout.source + (f" WHERE {bracketed(self.where)}" if self.where else "")
        order = [self.record_id.spelling, self.recorded_at.spelling, self.sequence.spelling if self.sequence else "0"]
        return sample(self.database, source, order, values)

    def problem_with(self, condition: str) -> str | None:
        try:
            self.sample([holds(condition)])
        except InputError as error:
            return error.cause.removeprefix("history.query: ")
        return None

    @property
    def other_columns(self) -> list[Column]:
        return [each for each in self.layout.columns if each not in (self.record_id, self.recorded_at, self.sequence)]


def find_column(layout: Layout, key: str, name: str) -> Column:
    for spelling in (name, name.lower()):
        for column in layout.columns:
            if spelling in (column.name, column.spelling, f'"{column.name}"'):
                return column
    listed = ", ".join(column.name for column in layout.columns)
    raise InputError(f"{flag(key)}: there is no column {name}.", f"The columns are: {listed}.")


def config_name(column: Column) -> str:
    """The config trims its texts, so a name with space at either end keeps its quotes."""
    return column.name if column.name == column.name.strip() else column.spelling


def settle_column(interview: Interview, layout: Layout, key: str, question: Question, *, sure: bool) -> Column:
    def problem(name: str) -> str | None:
        try:
            find_column(layout, key, name)
        except InputError as error:
            return f"there is no column {name}. {error.fix}"
        return None

    return find_column(layout, key, interview.settle(key, replace(question, problem=problem), sure=sure))


def optional_column(interview: Interview, layout: Layout, key: str, proposal: Column | None) -> Column | None:
    column = find_column(layout, key, given) if (given := interview.text(key)) else proposal
    if column:
        interview.record(key, config_name(column))
    return column


def settle_versions(interview: Interview, database: config.Database, layout: Layout) -> Versions:
    record_id = _record_id(interview, layout)
    sequence = optional_column(interview, layout, "sequence", layout.sequence if layout.sequence != record_id else None)
    if not layout.times:
        raise InputError(
            "The history has no timestamp column.",
            "Name another with --table, or give a --query that joins or converts the time; see docs/recipes.md.",
        )
    versions = Versions(database, layout, record_id, layout.times[0], sequence)
    versions = replace(versions, recorded_at=_recorded_at(interview, versions))
    return replace(versions, where=_where(interview, versions))


def _record_id(interview: Interview, layout: Layout) -> Column:
    names = [config_name(column) for column in layout.record_ids]
    question = Question(
        "Which column is the same in all versions of one note?",
        "The id of a patient or of a single version would give a wrong count." if len(names) != 1 else "",
        next(iter(names), None),
        names or [config_name(column) for column in layout.columns],
    )
    return settle_column(interview, layout, "record_id", question, sure=len(names) == 1 or names[:1] == ["record_id"])


def _recorded_at(interview: Interview, versions: Versions) -> Column:
    times = list(versions.layout.times)
    if len(times) > 1:
        # A time that is copied from version to version, as the visit's is, does not say when each was saved.
        records = versions.sample([column.spelling for column in times])
        moving = [each for each in times if any(len({row[each.spelling] for row in rows}) > 1 for rows in records)]
        times = moving or times
    likely = named(times, words.RECORDED_AT)
    sure = len(likely) == 1 or bool(versions.layout.library) or times[0].name == "recorded_at"
    question = Question(
        "Which column holds the time at which each version was saved?",
        "" if sure else "It must be the time at which each version was saved.",
        config_name(times[0]),
        [config_name(column) for column in versions.layout.times],
    )
    column = settle_column(interview, versions.layout, "recorded_at", question, sure=sure)
    if column.type not in words.TIME_TYPES:
        raise InputError(f"--recorded-at: {column.name} is not a timestamp.", "Convert it in a --query.")
    return column


def _where(interview: Interview, versions: Versions) -> str | None:
    usual = versions.layout.where
    if interview.text("where"):
        given = interview.settle("where", Question("", "", problem=versions.problem_with))
        if usual and usual.split()[0] not in given:
            interview.doubt("where", f"This keeps deletion rows, which would pass for edits. Add: and {usual}")
        return given
    if where := usual or _not_a_deletion(interview, versions):
        interview.record("where", where)
    return where


def _not_a_deletion(interview: Interview, versions: Versions) -> str | None:
    for column in named(versions.other_columns, words.OPERATION, (*words.TEXT_TYPES, "char")):
        value = f"lower({column.spelling}::text)"
        records = versions.sample([value])
        # What begins a record is no deletion: "D" may stand for a draft.
        openings = [rows[0][value] for rows in records if len(rows) > 1]
        seen = {row[value] for rows in records for row in rows}
        marks = [mark for mark in words.DELETIONS if openings.count(mark) <= len(openings) / 10]
        listed = ", ".join(literal(mark) for mark in [mark for mark in marks if mark in seen] or marks)
        if not seen.intersection(marks):
            interview.doubt("where", f"A guess. The sample has no deletion to show how {column.name} marks one.")
        return f"coalesce({value}, '') not in ({listed})"
    for column in named(versions.other_columns, words.DELETED, ("bool", *words.TIME_TYPES)):
        interview.doubt("where", f"A guess. Remove it if a deletion sets {column.name} on earlier versions too.")
        return f"{column.spelling} is {'not true' if column.type == 'bool' else 'null'}"
    return None


def holds(condition: str) -> str:
    """SQL that reads as "true" or "false"."""
    return f"({bracketed(condition)} IS TRUE)"
