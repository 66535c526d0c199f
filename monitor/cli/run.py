"""`monitor run` and `monitor schedule`."""

import sys
from typing import Annotated

import typer

from monitor.cli.arguments import clock_from, finished_week
from monitor.cli.options import DEFAULT_CONFIG, AsJson, AsOf, ConfigPath, load_config
from monitor.cli.reports import tell_restatement
from monitor.cli.terminal import progress, remark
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
    """The scheduled job: catch up, measure, judge, store and deliver. Safe to repeat."""
    config = load_config(config_path)
    clock = clock_from(as_of, config.timezone)
    week = None if resend is None else finished_week(resend, clock, config.timezone, "--resend")

    from monitor import run as job
    from monitor.cli.showing import show_report
    from monitor.dispatch import summary

    with progress("Measuring") as show:
        outcome = (job.rehearse if dry_run else job.run)(config, clock, week, show)
    for restatement in outcome.restatements:
        if restatement.new.week == week:
            tell_restatement(restatement)
    if not outcome.is_new:
        remark(f"An earlier run made this {'correction' if week else 'report'}; nobody gets it twice.")
    if dry_run:
        remark(f"The email, not sent: {outcome.eml}" if outcome.eml else "No [email] is configured.")
    else:
        remark(f"Sent {outcome.sent} message(s)." if config.email or config.webhook else "No [email] is configured.")
    show_report(outcome.report, outcome.path, as_json)
    if outcome.failures:
        raise DeliveryError(summary(outcome.failures))
    raise typer.Exit(BROKEN if outcome.report.is_broken else 0)


def schedule(config_path: ConfigPath = DEFAULT_CONFIG) -> None:
    """Stay up, and call `run` now and on the configured cron line."""
    config = load_config(config_path)

    import subprocess

    from monitor.schedule import serve

    def run_once() -> bool:
        # A process of its own reads the config afresh and gives its memory back. In its own session, Ctrl-C spares it.
        command = [sys.executable, "-m", "monitor", "run", "--config", str(config_path)]
        return subprocess.run(command, stdin=subprocess.DEVNULL, start_new_session=True).returncode in (0, BROKEN)

    serve(config.schedule.cron, config.timezone, run_once, lambda text: print(text, flush=True))
