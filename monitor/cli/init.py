"""`monitor init`."""

import os
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from monitor.cli.options import DEFAULT_CONFIG, ConfigPath
from monitor.cli.terminal import printable, remark
from monitor.errors import InputError

if TYPE_CHECKING:
    from monitor.onboarding.interview import Question, Value

EXCLUSIVE = (
    ("table", "query"),
    ("is_ai", "first_version_is_ai"),
    ("ai", "is_ai"),
    ("ai", "first_version_is_ai"),
    *((one, other) for one in ("line", "rest") for other in ("note", "format", "labels")),
)


def _flag(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help)


def init(
    # A list, so that the words of an unquoted `host=... password=...` are never echoed as extra arguments.
    # Hidden, or the help would show that type.
    url: Annotated[list[str], typer.Argument(metavar="URL", envvar="MONITOR_DATABASE_URL", hidden=True)],
    timezone: Annotated[str | None, _flag("ZONE", "The clinic's time zone, as Asia/Tokyo.")] = None,
    table: Annotated[str | None, _flag("NAME", "The history table, or the notes' own.")] = None,
    query: Annotated[str | None, _flag("SQL", "A query in place of a table.")] = None,
    record_id: Annotated[str | None, _flag("COLUMN", "The same in all versions of a record.")] = None,
    recorded_at: Annotated[str | None, _flag("COLUMN", "When a version was saved.")] = None,
    stored_timezone: Annotated[str | None, _flag("ZONE", "For times without a zone.")] = None,
    sequence: Annotated[str | None, _flag("COLUMN", "Orders versions that share a time.")] = None,
    where: Annotated[str | None, _flag("SQL", "The rows that are versions.")] = None,
    is_note: Annotated[str | None, _flag("SQL", "The notes' rows in a log of many tables.")] = None,
    ai: Annotated[list[str] | None, _flag("NAME", "The AI's account. Repeatable.")] = None,
    is_ai: Annotated[str | None, _flag("SQL", "True for the AI's versions.")] = None,
    first_version_is_ai: Annotated[
        bool, typer.Option("--first-version-is-ai", help="Take each record's first version for the AI's.")
    ] = False,
    is_system: Annotated[str | None, _flag("SQL", "True for a migration's or a job's.")] = None,
    line: Annotated[str | None, _flag("COLUMN", "The line, if it has a column of its own.")] = None,
    rest: Annotated[list[str] | None, _flag("COLUMN", "The rest of the note. Repeatable.")] = None,
    note: Annotated[str | None, _flag("COLUMN", "The whole note.")] = None,
    format: Annotated[Literal["text", "html", "json"] | None, typer.Option(help="Markdown is text.")] = None,
    labels: Annotated[
        list[str] | None, typer.Option("--label", "--labels", metavar="TEXT", help="The line's heading. Repeatable.")
    ] = None,
    ignore: Annotated[list[str] | None, _flag("NAME", "A section to leave out. Repeatable.")] = None,
    rule: Annotated[str | None, _flag("COLUMN", "The rule that chose the date.")] = None,
    release: Annotated[str | None, _flag("COLUMN", "The release that wrote the draft.")] = None,
    segment: Annotated[str | None, _flag("COLUMN", "A clinic or department.")] = None,
    clinician: Annotated[str | None, _flag("COLUMN", "Who saved a version.")] = None,
    found_in: Annotated[float | None, _flag("SHARE", "The share of notes that have the line.")] = None,
    reviewed: Annotated[
        list[str] | None, _flag("NAME", "A routine or table for the guard to pass over. Repeatable.")
    ] = None,
    config_path: ConfigPath = DEFAULT_CONFIG,
) -> None:
    """Find the history table and write a config.

    URL is postgresql://role@host/db, or else MONITOR_DATABASE_URL. Each flag but --ai sets the config key of its name.
    """
    flags = {key: value for key, value in locals().items() if value and key not in ("url", "config_path")}
    given = {key: tuple(value) if isinstance(value, list) else value for key, value in flags.items()}
    _refuse_misuse(given, config_path)

    from monitor.files import write_atomically
    from monitor.onboarding.interview import Interview
    from monitor.onboarding.proposal import WritingRoleError, propose

    interview = Interview(given, _ask if sys.stdin and sys.stdin.isatty() and sys.stderr.isatty() else None)
    try:
        proposal = propose(" ".join(url), interview, config_path)
    except WritingRoleError as refusal:
        print(refusal.sql, flush=True)
        raise
    write_atomically(config_path, proposal.text, replace=False)
    for finding in (*proposal.findings, f"Wrote {config_path}."):
        print(printable(finding), flush=True)
    for key, doubt in interview.doubts:
        value = interview.settings[key]
        remark(printable(f"CHECK {key} = {', '.join(value) if isinstance(value, tuple) else value}"))
        remark(printable(f"      {doubt}"))
    if proposal.had_password:
        remark("The password was not written. Put it in ~/.pgpass or PGPASSWORD, or set MONITOR_DATABASE_URL.")
    option = "" if config_path == DEFAULT_CONFIG else f" --config {shlex.quote(str(config_path))}"
    print(f"Next: monitor check{option}")


def _refuse_misuse(given: "dict[str, Value]", path: Path) -> None:
    from monitor.onboarding.interview import flag

    if os.path.lexists(path):
        raise InputError(f"{path} already exists.", "Name another file with --config, or move that one away.")
    for one, other in EXCLUSIVE:
        if one in given and other in given:
            raise InputError(f"{flag(one)} does not go with {flag(other)}.", "Leave one of them out.")


def _ask(question: "Question") -> str:
    choices = {str(number): choice for number, choice in enumerate(question.choices, 1)}
    remark(f"\n{printable(question.finding)}".rstrip())
    for number, choice in choices.items():
        remark(f"  {number}. {printable(choice)}")
    shown = f" [{printable(question.proposal)}]" if question.proposal else ""
    while True:
        print(f"{printable(question.text)}{shown}: ", end="", file=sys.stderr, flush=True)
        if not (typed := sys.stdin.readline()):
            remark("")
            raise InputError("The question was not answered, and nothing was written.", "Answer it, or use its flag.")
        if answer := choices.get(typed.strip(), typed.strip()) or question.proposal:
            try:
                question.check(answer)
            except InputError as error:
                remark(f"  {printable(error.cause)} {printable(error.fix)}")
            else:
                return answer
