"""`monitor replay`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from monitor.arguments import clock_from, days_from
from monitor.cli.options import DEFAULT_CONFIG, AsJson, AsOf, ConfigPath, FromDate, ToDate, load_config
from monitor.cli.terminal import print_json, print_table, progress, remark
from monitor.errors import CHECK_FAILED, InputError

# No argument can hold a NUL, so this name never hides a case file.
UNNAMED = "\0"


class _ReplayGroup(TyperGroup):
    """A first word that names a command runs it. Anything else, `--help` too, goes to the unnamed command."""

    def make_context(self, info_name: str | None, args: list[str], parent: Any = None, **extra: Any) -> Any:
        if args and args[0] in self.commands:
            return super().make_context(info_name, args, parent, **extra)
        unnamed = self.commands[UNNAMED]
        unnamed.epilog = "\n\n".join(
            f"monitor replay {name}: {command.get_short_help_str(120)}"
            for name, command in self.commands.items()
            if name != UNNAMED
        )
        return unnamed.make_context(info_name, args, parent, **extra)


app = typer.Typer(cls=_ReplayGroup, help="Replay real cases over several rounds.")


@app.command(UNNAMED, no_args_is_help=True)
def replay(
    file: Annotated[Path, typer.Argument(metavar="CASES.jsonl", help="The cases, one JSON object a line.")],
    rounds: Annotated[int, typer.Option(min=1, max=1000, help="How often to run each case.")] = 3,
    command: Annotated[
        str | None,
        typer.Option(
            metavar="CMD",
            help='Your pipeline, in place of the built-in resolver. It reads a case and prints {"date": ...}.',
        ),
    ] = None,
    timeout: Annotated[float, typer.Option(min=0.01, metavar="SECONDS", help="For one run of the command.")] = 60,
    jobs: Annotated[int, typer.Option(min=1, max=64, help="Cases to give the command at once.")] = 4,
    resume: Annotated[bool, typer.Option("--resume", help="Keep the answers of an interrupted run.")] = False,
    show_stderr: Annotated[
        bool, typer.Option("--show-stderr", help="Show the command's standard error, which may quote a transcript.")
    ] = False,
    allow_drift: Annotated[bool, typer.Option("--allow-drift", help="Report drift without failing.")] = False,
    max_missed: Annotated[
        float, typer.Option(metavar="SHARE", help="Fail if more than this share of the expected dates is missed.")
    ] = 0.1,
    against: Annotated[
        Path | None, typer.Option(metavar="OLD.json", help="An earlier --json: list what was fixed and what broke.")
    ] = None,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write an HTML report here.")] = None,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write JUnit XML here.")] = None,
    as_json: AsJson = False,
) -> None:
    """Run every case in every round and compare the dates with the person's.

    Exits 1 on a disagreement, an error, drift, too many missed dates, or a case that no longer passes.
    """
    from monitor.dates.cases import read_cases
    from monitor.files import check_destinations, write_atomically
    from monitor.prerelease.replay import report
    from monitor.prerelease.replay.gate import judge, read_earlier
    from monitor.prerelease.replay.pipeline import Command
    from monitor.prerelease.replay.rounds import replay_command, replay_resolver

    _check_options(command, max_missed)
    check_destinations([html, junit], [file, against])
    cases = read_cases(file)
    earlier = read_earlier(against, cases) if against else None
    with progress("Replaying") as show:
        if command:
            pipeline = Command(command, file.parent, timeout, show_stderr)
            result = replay_command(cases, rounds, show, path=file, command=pipeline, jobs=jobs, resume=resume)
        else:
            result = replay_resolver(cases, rounds, show)
    verdict = judge(result, earlier, allow_drift=allow_drift, max_missed=max_missed)
    if as_json:
        print_json(report.as_json(verdict))
    else:
        for table in report.tables(verdict):
            print_table(table.headings, table.rows)
            print()
    say = remark if as_json else print
    for line in (*verdict.notes, report.headline(verdict), *(f"  {failure}" for failure in verdict.failures)):
        say(line)
    if command and not show_stderr and any(answer.error for case in result.cases for answer in case.answers):
        remark("To see what the command said about its errors, add --show-stderr.")
    for path, render in ((html, report.as_html), (junit, report.as_junit)):
        if path:
            write_atomically(path, render(verdict))
            remark(f"Wrote {path}")
    if not verdict.passed:
        raise typer.Exit(CHECK_FAILED)


@app.command()
def export(
    first: FromDate,
    last: ToDate,
    out: Annotated[Path, typer.Option(metavar="FILE", help="A new file. It will hold clinical text, as mode 0600.")],
    beside: Annotated[
        Path | None, typer.Option(metavar="CASES.jsonl", help="Your existing cases: show which phrasings they lack.")
    ] = None,
    accept_unsaved: Annotated[
        bool,
        typer.Option("--accept-unsaved", help="Take a draft that nobody saved within the horizon as accepted."),
    ] = False,
    corrected_only: Annotated[
        bool, typer.Option("--corrected-only", help="Only records in which a person corrected the line alone.")
    ] = False,
    config_path: ConfigPath = DEFAULT_CONFIG,
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """Turn the records drafted on those days into cases."""
    days = days_from(first, last)
    config = load_config(config_path)
    clock = clock_from(as_of, config.timezone)

    from monitor.prerelease.replay import receipt
    from monitor.prerelease.replay.export import export_cases

    with progress("Exporting") as show:
        done = export_cases(
            config, clock, days, out, show, beside=beside, accept_unsaved=accept_unsaved, corrected_only=corrected_only
        )
    if as_json:
        print_json(receipt.as_json(done))
    else:
        print_table(*receipt.phrasing_table(done))
        print()
    say = remark if as_json else print
    for line in receipt.sentences(done):
        say(line)


def _check_options(command: str | None, max_missed: float) -> None:
    if command is not None and not command.strip():
        raise InputError("--command is empty.", "Give your pipeline's command, or leave it out for the built-in one.")
    if not 0 <= max_missed <= 1:
        raise InputError("--max-missed is a share from 0 to 1.", "For a fifth of the dates, give 0.2.")
