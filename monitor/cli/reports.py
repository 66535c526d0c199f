"""`monitor report` and `monitor backfill`."""

from typing import TYPE_CHECKING, Annotated

import typer

from monitor.arguments import day_from, refuse_half_a_range
from monitor.cli.options import (
    DEFAULT_CONFIG,
    AsJson,
    AsOf,
    ConfigPath,
    FromDate,
    RangeFrom,
    RangeTo,
    ToDate,
    WeekName,
    monitoring,
)
from monitor.cli.terminal import remark
from monitor.errors import BROKEN

if TYPE_CHECKING:
    from monitor.weekly.assessment import Restatement
    from monitor.weekly.reports import Outcome


def report(
    week: WeekName = None,
    first_day: RangeFrom = None,
    last_day: RangeTo = None,
    config_path: ConfigPath = DEFAULT_CONFIG,
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """Write the report for one week, or for a period. Stores and sends nothing."""
    refuse_half_a_range(week, first_day, last_day)
    with monitoring(config_path, as_of) as clinic:
        outcome = clinic.report(week) if first_day is None or last_day is None else clinic.period(first_day, last_day)
    raise typer.Exit(show_outcome(outcome, as_json))


def backfill(
    first_day: FromDate,
    last_day: ToDate,
    replace: Annotated[
        bool, typer.Option("--replace", help="Store a week even if it now has fewer records or saves than it had.")
    ] = False,
    config_path: ConfigPath = DEFAULT_CONFIG,
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """Measure and store past weeks. Takes every week that the dates touch, and writes one report and a CSV."""
    with monitoring(config_path, as_of) as clinic:
        outcome = clinic.backfill(first_day, last_day, replace=replace)
    if day_from(last_day, "--to") > (last := outcome.report.last.week).sunday:
        remark(f"Stopped at {last}, the last finished week.")
    remark(f"Weekly table: {outcome.beside}")
    raise typer.Exit(show_outcome(outcome, as_json))


def show_outcome(outcome: "Outcome", as_json: bool) -> int:
    """Print the restated weeks and the report, and return the exit code."""
    from monitor.cli.showing import show_report

    for restatement in outcome.restatements:
        _tell_restatement(restatement)
    show_report(outcome.report, outcome.path, as_json)
    return BROKEN if outcome.report.is_broken else 0


def _tell_restatement(restatement: "Restatement") -> None:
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
