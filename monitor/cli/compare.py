"""`monitor compare`: two releases, or two date ranges."""

from typing import Annotated

import typer

from monitor.cli.options import DEFAULT_CONFIG, AsJson, AsOf, ConfigPath, monitoring
from monitor.cli.terminal import print_json
from monitor.errors import CHECK_FAILED


def compare(
    before: Annotated[str, typer.Argument(metavar="A", help="A release, or a range such as 2026-09-01..2026-09-30.")],
    after: Annotated[str, typer.Argument(metavar="B", help="Another. The difference is B minus A.")],
    field: Annotated[str | None, typer.Option(help="One of the config's fields, in place of the line.")] = None,
    segment: Annotated[str | None, typer.Option(help="Only this segment's records.")] = None,
    gate: Annotated[bool, typer.Option("--gate", help="Exit with 1 if B is corrected more often.")] = False,
    config_path: ConfigPath = DEFAULT_CONFIG,
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """Compare two releases, or two date ranges, like for like."""
    with monitoring(config_path, as_of) as clinic:
        from monitor.comparing import compare_sides

        comparison = compare_sides(clinic.job, before, after, field, segment)

    from monitor.cli.showing import show_section
    from monitor.render.compared import compared, comparison_as_json
    from monitor.render.words import Words

    if as_json:
        print_json(comparison_as_json(comparison, clinic.config))
    else:
        show_section(compared(comparison, clinic.config, Words(clinic.config), in_full=True))
    if gate and comparison.outcome == "higher":
        raise typer.Exit(CHECK_FAILED)
