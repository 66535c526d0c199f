"""`monitor run` and `monitor schedule`."""

import sys
from typing import Annotated

import typer

from monitor.cli.options import DEFAULT_CONFIG, AsJson, AsOf, ConfigPath, load_config, monitoring
from monitor.cli.reports import show_outcome
from monitor.cli.terminal import remark
from monitor.errors import BROKEN, DeliveryError


def run(
    resend: Annotated[
        str | None, typer.Option(metavar="WEEK", help="Measure a reported week again and send it as a correction.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Write the email as a file; store and send nothing.")
    ] = False,
    config_path: ConfigPath = DEFAULT_CONFIG,
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """Do the weekly job: measure, judge, store and send. It catches up on missed weeks, and is safe to repeat."""
    with monitoring(config_path, as_of) as clinic:
        outcome = clinic.run(resend=resend, dry_run=dry_run)
    if not outcome.is_new:
        remark(f"An earlier run made this {'correction' if resend else 'report'}; nobody gets it twice.")
    if dry_run:
        remark(f"The email, not sent: {outcome.beside}" if outcome.beside else "No [email] is configured.")
    elif clinic.config.email or clinic.config.webhook:
        remark(f"Sent {outcome.sent} message(s).")
    else:
        remark("No [email] is configured.")
    code = show_outcome(outcome, as_json)
    if outcome.failures:
        from monitor.weekly.send import summary

        raise DeliveryError(summary(outcome.failures))
    raise typer.Exit(code)


def schedule(config_path: ConfigPath = DEFAULT_CONFIG) -> None:
    """Stay up, and call `run` now and on the configured cron line."""
    config = load_config(config_path)

    import subprocess

    from monitor.schedule import serve

    def run_once() -> bool:
        # A new process rereads the config and frees its memory at the end. Its own session shields it from Ctrl-C.
        command = [sys.executable, "-m", "monitor", "run", "--config", str(config_path)]
        return subprocess.run(command, stdin=subprocess.DEVNULL, start_new_session=True).returncode in (0, BROKEN)

    serve(config.schedule.cron, config.timezone, run_once, lambda text: print(text, flush=True))
