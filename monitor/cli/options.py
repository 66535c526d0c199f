"""Options that several commands share."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from monitor.cli.terminal import progress

if TYPE_CHECKING:
    from monitor.api import Monitor
    from monitor.config import Config

DEFAULT_CONFIG = Path("config.toml")

ConfigPath = Annotated[Path, typer.Option("--config", envvar="MONITOR_CONFIG", help="The config file.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document on standard output, and nothing else.")]
AsOf = Annotated[
    str | None,
    typer.Option(metavar="TIMESTAMP", help="Stand in for the clock, hiding later rows and later measurements."),
]
WeekName = Annotated[
    str | None, typer.Option("--week", metavar="WEEK", help="As 2026-W40. By default the last finished week.")
]
FromDate = Annotated[str, typer.Option("--from", metavar="DATE", help="The first day, as 2026-01-05.")]
ToDate = Annotated[str, typer.Option("--to", metavar="DATE", help="The last day.")]
RangeFrom = Annotated[str | None, typer.Option("--from", metavar="DATE", help="In place of a week: the first day.")]
RangeTo = Annotated[str | None, typer.Option("--to", metavar="DATE", help="The last day.")]


def load_config(path: Path) -> "Config":
    """Imported late, so that `--help` needs no pydantic and a config error nothing heavier."""
    from monitor.config import load

    return load(path)


@contextmanager
def monitoring(path: Path, as_of: str | None) -> Iterator["Monitor"]:
    """A `Monitor` that shows a progress bar until the block ends."""
    # Both save start-up time: pydantic would search every package for plug-ins, and NumPy start a thread for each core.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    config = load_config(path)

    from monitor.api import Monitor
    from monitor.source.workers import allow_forking

    allow_forking()
    with progress("Measuring") as show:
        yield Monitor(config, as_of, show_progress=show)
