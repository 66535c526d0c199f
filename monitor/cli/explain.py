"""`monitor records`, `monitor fields` and `monitor compare`: what lies behind a figure. None stores or sends."""

import re
from datetime import date
from typing import Annotated

import typer

from monitor.cli.arguments import clock_from, days_from, finished_week
from monitor.cli.options import DEFAULT_CONFIG, AsJson, AsOf, ConfigPath, WeekName, load_config
from monitor.cli.terminal import print_json, print_table, progress, remark
from monitor.errors import InputError
from monitor.weeks import Week


def records(
    week: WeekName = None,
    every: Annotated[bool, typer.Option("--all", help="List every drafted record, corrected or not.")] = False,
    config_path: ConfigPath = DEFAULT_CONFIG,
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """List the records behind a week's count, on standard output only."""
    config = load_config(config_path)
    clock, zone = clock_from(as_of, config.timezone), config.timezone
    asked = finished_week(week, clock, zone)

    from monitor.measure.listing import week_of_records
    from monitor.measure.meter import with_meter

    rows, totals = with_meter(config, clock, lambda meter: week_of_records(meter, asked, every))
    if as_json:
        print_json({"week": str(asked), "totals": totals, "records": rows})
    else:
        columns = ("id", "drafted_at", "rule", "kind")
        print_table(columns, ([row[column] or "-" for column in columns] for row in rows))
    remark(f"{asked}: {totals['corrected']} of {totals['records']} corrected, {totals['line_changed']} line changed.")


def fields(
    week: WeekName = None,
    weeks: Annotated[int, typer.Option(min=1, max=104, help="How many weeks to look at.")] = 8,
    discover: Annotated[
        bool, typer.Option("--discover", help="Use the headings found in the notes, which may be patient text.")
    ] = False,
    config_path: ConfigPath = DEFAULT_CONFIG,
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """Rank the parts of the note by how often people rewrote them."""
    config = load_config(config_path)
    clock = clock_from(as_of, config.timezone)
    last = finished_week(week, clock, config.timezone)

    from monitor.cli.showing import show_section
    from monitor.job import examine
    from monitor.judge.verdict import Verdict
    from monitor.measure.meter import Meter
    from monitor.measure.rewrites import Rewrites, discover_headings, study_rewrites
    from monitor.render.rewritten import rewrites_as_json, rewritten
    from monitor.render.words import Words

    def study(meter: Meter, verdict: Verdict) -> Rewrites:
        # Broken weeks are what --discover is often wanted for: it finds the field that changes on every save.
        recent = [each for each in verdict.weeks[-weeks:] if each.is_sound or (discover and each.figures.records)]
        if not recent:
            raise InputError(
                f"None of the {weeks} week(s) up to {last} is sound and has records.",
                "Name a later or earlier --week, or add --discover, which reads broken weeks too.",
            )
        measured = [judged.measurement for judged in recent]
        return study_rewrites(meter, measured, discover_headings(meter, measured) if discover else None)

    with progress("Measuring") as show:
        rewrites = examine(config, clock, last, study, show)
    words = Words(config)
    if as_json:
        print_json(rewrites_as_json(rewrites, words))
    elif section := rewritten(rewrites, words):
        show_section(section)
    if discover and config.history.note:
        remark("These headings come from the notes. List in history.sections only those that name no patient.")


def compare(
    before: Annotated[str, typer.Argument(metavar="A", help="A release, or a range such as 2026-09-01..2026-09-30.")],
    after: Annotated[str, typer.Argument(metavar="B", help="Another. The difference is B minus A.")],
    config_path: ConfigPath = DEFAULT_CONFIG,
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """Compare two releases, or two date ranges."""
    sides = _side(before), _side(after)
    config = load_config(config_path)
    clock = clock_from(as_of, config.timezone)

    from monitor.cli.showing import show_section
    from monitor.job import examine
    from monitor.periods import compare_sides
    from monitor.render.compared import compared, comparison_as_json
    from monitor.render.words import Words

    last = finished_week(None, clock, config.timezone)
    with progress("Measuring") as show:
        comparison = examine(config, clock, last, lambda meter, verdict: compare_sides(meter, verdict, *sides), show)
    if as_json:
        print_json(comparison_as_json(comparison, config.history))
    else:
        show_section(compared(comparison, config.history, Words(config), in_full=True))


def _side(text: str) -> str | tuple[date, date]:
    ends = re.fullmatch(r"(\d{4}-\d\d-\d\d|\d{4}-W\d\d)(?:\.\.|:|/)(\d{4}-\d\d-\d\d|\d{4}-W\d\d)", text.strip())
    if not ends:
        return text
    first, last = days_from(ends[1], ends[2], ("the start", "the end"))
    return first, Week.of(last).sunday if "W" in ends[2] else last
