"""`monitor dates`: run the date rules on a file of cases."""

from pathlib import Path
from typing import Annotated

import typer

from monitor.cli.options import AsJson
from monitor.cli.terminal import print_json, print_table
from monitor.errors import InputError

app = typer.Typer(help="Choose next-appointment dates from transcripts.", no_args_is_help=True)

Cases = Annotated[Path, typer.Argument(metavar="CASES.jsonl", help="One JSON case a line.")]


@app.command()
def resolve(cases: Cases, as_json: AsJson = False) -> None:
    """Choose each case's date.

    The cases that have `expected` are scored.
    """
    _show(cases, as_json, rewriting=False)


@app.command()
def rewrite(cases: Cases, as_json: AsJson = False) -> None:
    """Write each case's date into its `line`.

    The cases that have `expected` or `expected_line` are scored.
    """
    _show(cases, as_json, rewriting=True)


def _show(path: Path, as_json: bool, *, rewriting: bool) -> None:
    from monitor.dates.cases import read_cases
    from monitor.dates.speech.scoring import OUTCOMES, answer, score
    from monitor.prerelease.shares import share_in_brief
    from monitor.rates import Rate

    cases = [case for case in read_cases(path) if not rewriting or case.line is not None]
    if not cases:
        raise InputError(f'No case in {path} has a "line".', 'Give each the line to rewrite: "line": "October 12".')
    rows = [answer(case, rewriting=rewriting) for case in cases]
    scores = score(cases, rows)
    if as_json:
        print_json({"cases": rows, **({"scores": scores} if scores else {})})
        return
    columns = list(dict.fromkeys(column for row in rows for column in row))
    print_table(columns, ([row.get(column) or "-" for column in columns] for row in rows))
    if scores:
        print()
        shares = (
            [group, *(share_in_brief(Rate(count[name], count["cases"])) for name in OUTCOMES)]
            for group, count in scores.items()
        )
        print_table(["language", "right", "wrong date", "missed"], shares)
