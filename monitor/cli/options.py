"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

DEFAULT_CONFIG = Path("config.toml")

ConfigPath = Annotated[Path, typer.Option("--config", envvar="MONITOR_CONFIG", help="The config file.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document on standard output, and nothing else.")]
AsOf = Annotated[
    str | None,
    typer.Option(metavar="TIMESTAMP", help="Stand in for the clock, hiding later rows and later measurements."),
]
