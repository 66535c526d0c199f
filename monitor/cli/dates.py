"""`monitor dates`: run the date rules on a file of cases."""

from pathlib import Path
from typing import Annotated

import typer

from monitor.cli.options import AsJson
from monitor.cli.terminal import print_json, print_table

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
    from monitor.dates.speech.scoring import answer_cases, describe, score

    answers = answer_cases(path, rewriting=rewriting)
    rows, scores = [answer.row() for answer in answers], score(answers)
    if as_json:
        print_json({"cases": rows, **({"scores": scores} if scores else {})})
        return
    columns = list(dict.fromkeys(column for row in rows for column in row))
    print_table(columns, ([row.get(column) or "-" for column in columns] for row in rows))
    if scores:
        print()
        print_table(["language", "right", "wrong date", "missed"], describe(scores))
