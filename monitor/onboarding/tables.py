"""Choosing the history among a database's tables."""

from monitor import config
from monitor.errors import InputError, MonitorError
from monitor.onboarding import vocabulary as words
from monitor.onboarding.content import content_columns, line_columns, read_columns
from monitor.onboarding.interview import Interview, Question
from monitor.onboarding.layouts import Layout, layout_of
from monitor.onboarding.versions import Versions
from monitor.onboarding.vocabulary import is_like, named
from monitor.source.survey import Catalogue

MOST_SAMPLED = 8


def settle_table(interview: Interview, database: config.Database, catalogue: Catalogue) -> Layout:
    if catalogue.named:
        layout = layout_of(catalogue.named, catalogue.tables, interview.text("query"))
    else:
        layout = _choose(interview, database, catalogue)
    if _is_audit_log(layout):
        raise InputError(
            f"{layout.table.spelling} looks like an audit log that holds the rows of several tables as JSON.",
            "Run again with a --query that picks one table and unpacks its rows; docs/recipes.md has one.",
        )
    comment = f"Written by {layout.library}." if layout.library else ""
    # A library's table may have become a query, which then takes over what was said of the table.
    key = "query" if layout.query else "table"
    interview.settings.pop("table", None)
    interview.doubts[:] = [(key, text) for _, text in interview.doubts]
    interview.record(key, layout.query or layout.table.spelling, comment)
    if hidden := [column.name for column in layout.table.columns if column not in layout.columns]:
        interview.doubt(key, f"The role may not read {', '.join(hidden)}, so changes there go unseen.")
    return layout


def _choose(interview: Interview, database: config.Database, catalogue: Catalogue) -> Layout:
    layouts = {table.spelling: layout_of(table, catalogue.tables) for table in catalogue.tables}
    likely = sorted(filter(_could_be_history, layouts.values()), key=_promise, reverse=True)[:MOST_SAMPLED]
    evidence = {layout.table.spelling: _holds_the_line(interview, database, layout) for layout in likely}
    # One that could not be sampled comes before one that was sampled in vain.
    names = [name for verdict in (True, None, False) for name in evidence if evidence[name] is verdict]
    rivals = [name for name in names if evidence[name] is evidence[names[0]]]
    question = Question(
        "Which table holds every version of the notes?",
        "Several tables could be the history." if names else "No table looks like a history of notes.",
        next(iter(names), None),
        rivals or [name for name, layout in layouts.items() if layout.times][:MOST_SAMPLED],
        lambda name: None if name in layouts else f"there is no table or view {name}.",
    )
    return layouts[interview.settle("table", question, sure=len(rivals) == 1)]


def _could_be_history(layout: Layout) -> bool:
    has_text = bool(content_columns(layout.columns) or line_columns(layout.columns))
    is_versioned = _is_called_a_history(layout) or (layout.record_ids and (layout.sequence or layout.authors))
    return bool(layout.times and has_text and is_versioned and layout.table.name != "django_admin_log")


def _is_called_a_history(layout: Layout) -> bool:
    return bool(layout.library) or is_like(layout.table.name, words.HISTORY_TABLE)


def _promise(layout: Layout) -> tuple[bool, ...]:
    return (
        not _is_audit_log(layout),
        _is_called_a_history(layout),
        bool(line_columns(layout.columns)),
        is_like(layout.table.name, words.CLINICAL_TABLE),
        bool(named(layout.columns, words.NOTE)),
        bool(layout.authors),
    )


def _holds_the_line(interview: Interview, database: config.Database, layout: Layout) -> bool | None:
    """Whether it has the line, and more than one version of some record. None if the sample cannot tell."""
    if not layout.record_ids:
        return None if _is_called_a_history(layout) else False
    versions = Versions(database, layout, layout.record_ids[0], layout.times[0])
    try:
        if not _is_called_a_history(layout) and all(len(rows) == 1 for rows in versions.sample(["0"])):
            return False
        if line_columns(layout.columns):
            return True
        return any(notes.found for notes in read_columns(interview, versions, content_columns(layout.columns)))
    except MonitorError:
        return None  # If it is chosen all the same, the failure comes again and says why.


def _is_audit_log(layout: Layout) -> bool:
    rows = [column for column in layout.columns if column.type in (*words.JSON_TYPES, "hstore")]
    return bool(rows and named(layout.columns, words.AUDITED_TABLE) and not layout.query and not layout.library)
