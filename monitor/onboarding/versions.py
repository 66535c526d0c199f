"""Which rows are versions of which record, and in what order."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from monitor import config
from monitor.errors import InputError
from monitor.onboarding import vocabulary as words
from monitor.onboarding.candidates import Candidate
from monitor.onboarding.interview import Interview, Question, flag
from monitor.onboarding.vocabulary import named
from monitor.source.survey import Column, Record, bracketed, literal, sample


@dataclass(frozen=True)
class Versions:
    database: config.Database
    candidate: Candidate
    record_id: Column
    recorded_at: Column
    sequence: Column | None = None
    where: str | None = None

    @property
    def keys(self) -> dict[str, str]:
        """Those of [history] that say which rows are versions, of what and in what order."""
        columns = {"record_id": self.record_id, "recorded_at": self.recorded_at, "sequence": self.sequence}
        names = {key: config_name(column) for key, column in columns.items() if column}
        return {**self.candidate.keys, **names, **({"where": self.where} if self.where else {})}

    @property
    def live_key(self) -> str:
        """SQL for the key of a version's row in the live table."""
        return self.candidate.link or f"{self.candidate.alias}.{self.record_id.spelling}"

    def of(self, candidate: Candidate) -> "Versions":
        return replace(self, candidate=candidate)

    def sample(self, columns: Sequence[Column]) -> list[Record]:
        return sample(self.database, self.keys, columns)

    def problem_with(self, condition: str) -> str | None:
        try:
            self.sample([Column.of_sql(holds(condition))])
        except InputError as error:
            return error.cause.rpartition("history.rest: ")[2]
        return None

    @property
    def other_columns(self) -> list[Column]:
        used = (self.record_id, self.recorded_at, self.sequence)
        return [each for each in self.candidate.columns if each not in used]

    @property
    def note_columns(self) -> list[Column]:
        """Those that are the note's own, and not what the history adds to it."""
        candidate, columns = self.candidate, self.other_columns
        if "payload" in candidate.keys:
            return [each for each in columns if each.attribute]
        is_live_known = len(candidate.lives) == 1 and any(candidate.lives[0].column(each.name) for each in columns)
        return [each for each in columns if not is_live_known or candidate.lives[0].column(each.name)]


def find_column(candidate: Candidate, key: str, name: str) -> Column:
    is_of_note = key in ("line", "rest", "note")
    for spelling in (name, name.lower()):
        for column in sorted(candidate.columns, key=lambda each: bool(each.attribute) != is_of_note):
            if spelling in (column.name, column.attribute, column.spelling, f'"{column.name}"'):
                return column
    if name.startswith("("):
        return Column(name, name, "timestamptz" if key == "recorded_at" else "text")
    listed = ", ".join(column.name for column in candidate.columns)
    raise InputError(f"{flag(key)}: there is no column {name}.", f"The columns are: {listed}.")


def config_name(column: Column) -> str:
    """The config trims its texts, so a name with space at either end keeps its quotes."""
    return column.name if column.name == column.name.strip() else column.spelling


def settle_column(interview: Interview, candidate: Candidate, key: str, question: Question, *, sure: bool) -> Column:
    def problem(name: str) -> str | None:
        try:
            find_column(candidate, key, name)
        except InputError as error:
            return f"there is no column {name}. {error.fix}"
        return None

    return find_column(candidate, key, interview.settle(key, replace(question, problem=problem), sure=sure))


def optional_column(interview: Interview, candidate: Candidate, key: str, proposal: Column | None) -> Column | None:
    column = find_column(candidate, key, given) if (given := interview.text(key)) else proposal
    if column:
        interview.record(key, config_name(column))
    return column


def settle_versions(interview: Interview, database: config.Database, candidate: Candidate) -> Versions:
    record_id = _record_id(interview, candidate)
    sequence = optional_column(
        interview, candidate, "sequence", candidate.sequence if candidate.sequence != record_id else None
    )
    if not candidate.times:
        raise InputError(
            "The history has no timestamp column.",
            "Name another with --table, or give a --query that joins or converts the time; see docs/recipes.md.",
        )
    versions = Versions(database, candidate, record_id, candidate.times[0], sequence)
    return replace(versions, recorded_at=_recorded_at(interview, versions))


def _record_id(interview: Interview, candidate: Candidate) -> Column:
    names = [config_name(column) for column in candidate.record_ids]
    live_key = [live.key.name for live in candidate.lives[:1] if live.key]
    question = Question(
        "Which column is the same in all versions of one note?",
        "The id of a patient or of a single version would give a wrong count." if len(names) != 1 else "",
        next(iter(names), None),
        names or [config_name(column) for column in candidate.columns],
    )
    return settle_column(
        interview, candidate, "record_id", question, sure=len(names) == 1 or names[:1] in (["record_id"], live_key)
    )


def _recorded_at(interview: Interview, versions: Versions) -> Column:
    times = list(versions.candidate.times)
    if len(times) > 1:
        # A time that is copied from version to version, as the visit's is, does not say when each was saved.
        records = versions.sample(times)
        moving = [each for each in times if any(len({row[each] for row in rows}) > 1 for rows in records)]
        times = moving or times
    likely = named(times, words.RECORDED_AT)
    sure = len(likely) == 1 or len(times) == 1 or times[0].type in words.PERIOD_TYPES or times[0].name == "recorded_at"
    question = Question(
        "Which column holds the time at which each version was saved?",
        "" if sure else "It must be the time at which each version was saved.",
        config_name(times[0]),
        [config_name(column) for column in versions.candidate.times],
    )
    column = settle_column(interview, versions.candidate, "recorded_at", question, sure=sure)
    if column.type not in (*words.TIME_TYPES, *words.PERIOD_TYPES):
        raise InputError(f"--recorded-at: {column.name} is not a timestamp.", "Convert it in a --query.")
    return column


def settle_where(interview: Interview, versions: Versions) -> Versions:
    """Sets `where` to leave out deletions, unless the layout does that itself."""
    if interview.text("where"):
        return replace(versions, where=interview.settle("where", Question("", "", problem=versions.problem_with)))
    layout = versions.candidate.layout
    return replace(versions, where=None if layout.is_version or layout.path else _not_a_deletion(interview, versions))


def _not_a_deletion(interview: Interview, versions: Versions) -> str | None:
    texts = [each for each in versions.other_columns if each.type in (*words.TEXT_TYPES, "char")]
    records = versions.sample(texts)
    for column in named(texts, [*words.OPERATION, ".*"]):
        values = [[(row[column] or "").lower() for row in rows] for rows in records]
        seen = {value for each in values for value in each}
        if any('"resourcetype"' in value for value in seen) and "" in seen:
            return f"{column.spelling} <> ''"
        if not named([column], words.OPERATION) and not (seen & set(words.DELETIONS) and seen & set(words.UPDATES)):
            continue
        # What begins a record is no deletion: "D" may stand for a draft.
        openings = [each[0] for each in values if len(each) > 1]
        marks = [mark for mark in words.DELETIONS if openings.count(mark) <= len(openings) / 10]
        listed = ", ".join(literal(mark) for mark in [mark for mark in marks if mark in seen] or marks)
        if not seen.intersection(marks):
            interview.doubt("where", f"A guess. The sample has no deletion to show how {column.name} marks one.")
        return f"coalesce(lower({column.spelling}::text), '') not in ({listed})"
    for column in named(versions.other_columns, words.DELETED, ("bool", *words.TIME_TYPES)):
        interview.doubt("where", f"A guess. Remove it if a deletion sets {column.name} on earlier versions too.")
        return f"{column.spelling} is {'not true' if column.type == 'bool' else 'null'}"
    return None


def holds(condition: str) -> str:
    """SQL that reads as "true" or "false"."""
    return f"({bracketed(condition)} IS TRUE)"
