"""The `monitor` command. Each module here parses, calls and prints; it imports the work inside the command."""

import atexit
import gc
import io
import signal
import sys
import traceback
from typing import Annotated, NoReturn

import typer

from monitor.cli import check, compare, dates, demo, fields, grade, init, mutate, records, replay, reports, run
from monitor.errors import InputError, MonitorError

UNEXPECTED_FAILURE = 70

app = typer.Typer(
    help="How often do clinicians correct what a clinical AI drafted?",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"correction-monitor {version('correction-monitor')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


app.command()(demo.demo)
app.command()(init.init)
app.command()(check.check)
app.command()(reports.report)
app.command()(reports.backfill)
app.command()(run.run)
app.command()(run.schedule)
app.command()(records.records)
app.command()(fields.fields)
app.command()(compare.compare)
app.add_typer(dates.app, name="dates")
app.add_typer(replay.app, name="replay")
app.command()(mutate.mutate)
app.command()(grade.grade)


def main() -> None:
    # Counting makes millions of short-lived objects and hardly any cycles, so the default rate of collecting is waste.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)  # Or Python spends a tenth of a second collecting every module as it exits.
    # As an exception, SIGTERM lets every `finally` stop its server and remove its files.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # Cron's locale may be ASCII.
    try:
        app(prog_name="monitor")
    except MonitorError as error:
        _fail(error)
    except Exception as error:
        if isinstance(error, OSError) and error.filename:  # Even asking whether a file exists can fail.
            _fail(InputError(f"Cannot use {error.filename}: {error.strerror}.", "Check the path and its permissions."))
        # An unforeseen exception's message may quote a note or a password, so only its place is shown.
        traceback.print_tb(error.__traceback__)
        print(f"{type(error).__name__}: a fault in correction-monitor. Please report the lines above.", file=sys.stderr)
        sys.exit(UNEXPECTED_FAILURE)


def _fail(error: MonitorError) -> NoReturn:
    print(f"Error: {error}", file=sys.stderr)
    sys.exit(error.exit_code)
