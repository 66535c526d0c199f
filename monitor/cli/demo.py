"""`monitor demo`."""

from datetime import UTC
from pathlib import Path
from typing import Annotated, Literal

import typer

from monitor.arguments import clock_from
from monitor.cli.options import AsJson, AsOf
from monitor.cli.terminal import remark


def demo(
    output: Annotated[Path, typer.Option(metavar="FOLDER", help="Where the report goes.")] = Path("out"),
    language: Annotated[Literal["en", "ja"], typer.Option(help="The report's language.")] = "en",
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """Report on a synthetic clinic, in a throwaway PostgreSQL."""
    from monitor.cli.showing import show_report
    from monitor.demo.tour import tour
    from monitor.weekly.reports import write_report

    clock = clock_from(as_of, UTC)
    remark("Loading a synthetic clinic into a throwaway PostgreSQL. No real records are involved.")
    report = tour(clock, output, language)
    show_report(report, write_report(report, ".demo.html"), as_json)
