"""Which rows are versions of which record, and in what order."""

from dataclasses import replace

from monitor.errors import InputError
from monitor.onboarding import vocabulary as words
from monitor.onboarding.candidates import Candidate
from monitor.onboarding.interview import Interview, Question, flag
from monitor.onboarding.vocabulary import is_named, named
from monitor.source.queries import bracketed, literal
from monitor.source.survey import Column


def settle_versions(interview: Interview, candidate: Candidate) -> Candidate:
    record_id = _record_id(interview, candidate)
    sequence = candidate.sequence if candidate.sequence != record_id else None
    if given := interview.text("sequence"):
        sequence = find_column(candidate, "sequence", given)
    if not candidate.times:
        raise InputError(
            "The history has no timestamp column.",
            "Name another with --table, or give a --query that joins or converts the time; see docs/recipes.md.",
        )
    candidate = replace(candidate, record_ids=[record_id], sequence=sequence)
    return replace(candidate, times=[_recorded_at(interview, candidate), *candidate.times])


def find_column(candidate: Candidate, key: str, name: str) -> Column:
    """The column that the operator means by `name`. For the note's text, a payload's key comes before the log's own."""
    is_of_note = key in ("line", "rest", "note")
    for spelling in (name, name.lower()):
        for column in sorted(candidate.columns, key=lambda each: bool(each.attribute) != is_of_note):
            if spelling in (column.name, column.attribute, column.spelling, f'"{column.name}"'):
                return column
    if name.startswith("("):
        return Column(name, name, "timestamptz" if key == "recorded_at" else "text")
    listed = ", ".join(column.name for column in candidate.columns)
    raise InputError(f"{flag(key)}: there is no column {name}.", f"The columns are: {listed}.")


def settle_column(interview: Interview, candidate: Candidate, key: str, question: Question, *, sure: bool) -> Column:
    question = replace(question, check=lambda name: find_column(candidate, key, name))
    return find_column(candidate, key, interview.settle(key, question, sure=sure))


def optional_column(interview: Interview, candidate: Candidate, key: str, proposal: Column | None) -> Column | None:
    column = find_column(candidate, key, given) if (given := interview.text(key)) else proposal
    if column:
        interview.record(key, column.config_name)
    return column


def check_condition(candidate: Candidate, key: str, condition: str) -> None:
    try:
        candidate.sample([truth_of(condition)])
    except InputError as error:
        said = error.cause.rpartition("history.rest: ")[2]  # A sample reads its columns as `rest`.
        raise InputError(f"{flag(key)}: {said}", "Correct the SQL.") from None


def truth_of(condition: str) -> Column:
    """A column that reads as "true" or "false"."""
    return Column.of_sql(f"({bracketed(condition)} IS TRUE)")


def _record_id(interview: Interview, candidate: Candidate) -> Column:
    names = [column.config_name for column in candidate.record_ids]
    live_key = [live.key.name for live in candidate.lives[:1] if live.key]
    question = Question(
        "Which column is the same in all versions of one note?",
        "The id of a patient or of a single version would give a wrong count." if len(names) != 1 else "",
        next(iter(names), None),
        names or [column.config_name for column in candidate.columns],
    )
    return settle_column(
        interview, candidate, "record_id", question, sure=len(names) == 1 or names[:1] in (["record_id"], live_key)
    )


def _recorded_at(interview: Interview, candidate: Candidate) -> Column:
    times = list(candidate.times)
    if len(times) > 1:
        # A time that is copied from version to version, as the visit's is, does not say when each was saved.
        records = candidate.sample(times)
        moving = [each for each in times if any(len({row[each] for row in rows}) > 1 for rows in records)]
        times = moving or times
    likely = named(times, words.RECORDED_AT)
    sure = len(likely) == 1 or len(times) == 1 or times[0].type in words.PERIOD_TYPES or times[0].name == "recorded_at"
    question = Question(
        "Which column holds the time at which each version was saved?",
        "" if sure else "It must be the time at which each version was saved.",
        times[0].config_name,
        [column.config_name for column in candidate.times],
    )
    column = settle_column(interview, candidate, "recorded_at", question, sure=sure)
    if column.type not in (*words.TIME_TYPES, *words.PERIOD_TYPES):
        raise InputError(f"--recorded-at: {column.name} is not a timestamp.", "Convert it in a --query.")
    return column


def settle_where(interview: Interview, candidate: Candidate) -> Candidate:
    """Sets `where` to leave out deletions, unless the layout does that itself."""
    if where := interview.text("where"):
        check_condition(candidate, "where", where)
    elif not (candidate.layout.is_version or candidate.layout.path):
        where = _not_a_deletion(interview, candidate)
    return candidate.with_keys(where=where) if where else candidate


def _not_a_deletion(interview: Interview, candidate: Candidate) -> str | None:
    texts = [each for each in candidate.other_columns if each.type in (*words.TEXT_TYPES, "char")]
    records = candidate.sample(texts)
    for column in named(texts, [*words.OPERATION, ".*"]):
        values = [[(row[column] or "").lower() for row in rows] for rows in records]
        seen = {value for each in values for value in each}
        if any('"resourcetype"' in value for value in seen) and "" in seen:
            return f"{column.spelling} <> ''"
        if not is_named(column, words.OPERATION) and not (seen & set(words.DELETIONS) and seen & set(words.UPDATES)):
            continue
        # What begins a record is no deletion: "D" may stand for a draft.
        openings = [each[0] for each in values if len(each) > 1]
        marks = [mark for mark in words.DELETIONS if openings.count(mark) <= len(openings) / 10]
        listed = ", ".join(literal(mark) for mark in [mark for mark in marks if mark in seen] or marks)
        if not seen.intersection(marks):
            interview.doubt("where", f"A guess. The sample has no deletion to show how {column.name} marks one.")
        return f"coalesce(lower({column.spelling}::text), '') not in ({listed})"
    for column in named(candidate.other_columns, words.DELETED, ("bool", *words.TIME_TYPES)):
        interview.doubt("where", f"A guess. Remove it if a deletion sets {column.name} on earlier versions too.")
        return f"{column.spelling} is {'not true' if column.type == 'bool' else 'null'}"
    return None
