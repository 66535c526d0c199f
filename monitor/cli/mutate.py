"""`monitor mutate`."""

from pathlib import Path
from typing import Annotated

import typer

from monitor.cli.options import AsJson
from monitor.cli.terminal import print_json, print_table, printable, progress, remark
from monitor.errors import CHECK_FAILED


def mutate(
    file: Annotated[Path, typer.Argument(metavar="FILE.toml", help="The command and its [[mutation]] tables.")],
    only: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Try just this mutation. Repeatable.")] = None,
    jobs: Annotated[int, typer.Option(min=1, max=64, help="Commands to run at once, each in its own copy.")] = 1,
    timeout: Annotated[
        float | None, typer.Option(min=0.01, metavar="SECONDS", help="Replaces `timeout` at the top of the file.")
    ] = None,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write JUnit XML here.")] = None,
    as_json: AsJson = False,
) -> None:
    """Break each guard on purpose and see that a test notices.

    Works on copies of the project. Exits 1 unless every mutation is caught.
    """
    from monitor.files import check_destinations, write_atomically
    from monitor.prerelease.mutation import report
    from monitor.prerelease.mutation.plan import read_plan
    from monitor.prerelease.mutation.trial import run_trial

    plan = read_plan(file, only=only, timeout=timeout)
    check_destinations([junit], [file, *(plan.root / mutation.file for mutation in plan.mutations)])
    with progress("Mutating") as show:
        trial = run_trial(plan, jobs, show)
    if as_json:
        print_json(report.as_json(trial))
    elif trial.results:
        rows = [(r.mutation.name, r.outcome, f"{r.run.seconds:.1f}" if r.run else "") for r in trial.results]
        print_table(("Mutation", "Outcome", "Seconds"), rows)
    say = remark if as_json else print
    for line in [*report.explanations(trial), "", report.summary(trial)]:
        say(printable(line))
    if junit:
        write_atomically(junit, report.as_junit(trial))
    if not trial.passed:
        raise typer.Exit(CHECK_FAILED)
