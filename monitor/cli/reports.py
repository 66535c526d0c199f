"""`monitor report` and `monitor backfill`."""

from typing import TYPE_CHECKING, Annotated

import typer

from monitor.cli.arguments import clock_from, days_from, finished_week
from monitor.cli.options import DEFAULT_CONFIG, AsJson, AsOf, ConfigPath, FromDate, ToDate, WeekName, load_config
from monitor.cli.terminal import progress, remark
from monitor.errors import BROKEN, InputError
from monitor.weeks import Week

if TYPE_CHECKING:
    from monitor.job import Restatement


def report(
    week: WeekName = None, config_path: ConfigPath = DEFAULT_CONFIG, as_of: AsOf = None, as_json: AsJson = False
) -> None:
    """Write the report for one week. Stores and sends nothing."""
    config = load_config(config_path)
    clock = clock_from(as_of, config.timezone)
    last = finished_week(week, clock, config.timezone)

    from monitor.cli.showing import show_report
    from monitor.job import gather
    from monitor.ledger.file import open_ledger
    from monitor.render.letters import render, write_report

    with open_ledger(config.state, write=False) as ledger, progress("Measuring") as show:
        made, _ = gather(config, clock, ledger, last, show_progress=show)
    show_report(made, write_report(made, render(made)), as_json)
    raise typer.Exit(BROKEN if made.is_broken else 0)


def backfill(
    first_day: FromDate,
    last_day: ToDate,
    replace: Annotated[
        bool, typer.Option("--replace", help="Store a week even if it now has fewer records than when it settled.")
    ] = False,
    config_path: ConfigPath = DEFAULT_CONFIG,
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """Measure afresh and store every week that the dates touch; write one report and a CSV."""
    start, end = days_from(first_day, last_day)
    config = load_config(config_path)
    clock = clock_from(as_of, config.timezone)
    finished = finished_week(None, clock, config.timezone)
    if Week.of(start) > finished:
        raise InputError("No week of that range has finished.", f"The last finished week ended on {finished.sunday}.")
    if Week.of(end) > finished:
        remark(f"Stopping at {finished}, the last finished week.")
    weeks = Week.of(start).through(min(Week.of(end), finished))

    from monitor.cli.showing import show_report
    from monitor.files import write_atomically
    from monitor.job import backfill as fill
    from monitor.render.document import as_csv
    from monitor.render.letters import render, write_report

    with progress("Measuring") as show:
        made, restatements = fill(config, clock, weeks, replace, show)
    for restatement in restatements:
        tell_restatement(restatement)
    table = config.output / f"{made.name}.csv"
    write_atomically(table, as_csv(made))
    remark(f"Weekly table: {table}")
    show_report(made, write_report(made, render(made)), as_json)
    raise typer.Exit(BROKEN if made.is_broken else 0)


def tell_restatement(restatement: "Restatement") -> None:
    week = restatement.old.week
    old, new = (
        f"{each.corrected} of {each.records} corrected "
        f"(line changed {each.line_changed}, saves {each.saves}, edits {each.edits})"
        for each in (restatement.old.figures, restatement.new.figures)
    )
    if not restatement.accepted:
        remark(
            f"{week}: kept {old}; the history now gives {new}, and may have been pruned. "
            "To store that, use `monitor backfill --replace`."
        )
    elif old != new:
        remark(f"{week}: was {old}{' under an older definition' * restatement.redefined}, now {new}.")
    elif restatement.old.figures.rules != restatement.new.figures.rules and not restatement.redefined:
        remark(f"{week}: still {new}, but the rules' counts have changed.")
