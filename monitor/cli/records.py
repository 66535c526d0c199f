"""`monitor records`: the records behind a figure."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from monitor.cli.options import DEFAULT_CONFIG, AsJson, AsOf, ConfigPath, RangeFrom, RangeTo, WeekName, monitoring
from monitor.cli.terminal import print_json, print_table, remark
from monitor.weeks import Week

if TYPE_CHECKING:
    from monitor.config import Config
    from monitor.records import RecordFilter


def records(
    week: WeekName = None,
    first: RangeFrom = None,
    last: RangeTo = None,
    field: Annotated[str | None, typer.Option(help="List the records in which this field was changed.")] = None,
    segment: Annotated[str | None, typer.Option(help="Only this segment's records.")] = None,
    release: Annotated[str | None, typer.Option(help="Only this release's records.")] = None,
    changed: Annotated[bool, typer.Option("--changed", help="List those whose line changed, alone or not.")] = False,
    every: Annotated[bool, typer.Option("--all", help="List every drafted record, corrected or not.")] = False,
    by_clinician: Annotated[bool, typer.Option("--by-clinician", help="Give each clinician's rates instead.")] = False,
    config_path: ConfigPath = DEFAULT_CONFIG,
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """List the records behind a count, on standard output only."""
    with monitoring(config_path, as_of) as clinic:
        from monitor.records import clinician_rates, listing, record_filter

        wanted = record_filter(clinic.job, week, first, last, field, segment, release)
        if by_clinician:
            rows, totals = clinician_rates(clinic.job, wanted), dict[str, int]()
        else:
            rows, totals = listing(clinic.job, wanted, "all" if every else "changed" if changed else "corrected")
    span = {"from": str(wanted.first), "to": str(wanted.last)} if first else {"week": str(Week.of(wanted.first))}
    if as_json:
        print_json(span | ({"clinicians": rows} if by_clinician else {"totals": totals, "records": rows}))
    elif by_clinician:
        _show_clinicians(rows, wanted, clinic.config)
    else:
        _show_records(rows, clinic.config)
    if totals:
        remark(f"{' to '.join(span.values())}: {_summary(totals, wanted)}")


def _show_records(rows: list[dict[str, Any]], config: "Config") -> None:
    labels = [key for key in ("segment", "release") if getattr(config.history, key)]
    columns = ["id", "drafted_at", *labels, "rule", "kind", *(["fields"] if config.fields else [])]
    shown = (
        row | {"fields": ", ".join(row["fields"]), "kind": row["kind"] or "changed" * row["changed"]} for row in rows
    )
    print_table(columns, ([row[column] or "-" for column in columns] for row in shown))


def _show_clinicians(rows: list[dict[str, Any]], wanted: "RecordFilter", config: "Config") -> None:
    from monitor.rates import Rate
    from monitor.render.words import Words

    words, counts = Words(config), ["changed"] if wanted.field else ["corrected", "changed"]

    def cells(row: dict[str, Any]) -> list[str]:
        rates = [Rate(row[count], row["records"]) for count in counts]
        return [row["clinician"], *(text for rate in rates for text in (words.share(rate), words.interval(rate)))]

    print_table(["clinician", *(text for count in counts for text in (count, "95% interval"))], map(cells, rows))


def _summary(totals: dict[str, int], wanted: "RecordFilter") -> str:
    if not totals["records"] and (wanted.segment or wanted.release):
        return "no records. Check the spelling of the segment or release against the report."
    if wanted.field:
        return f"{wanted.field} changed in {totals['changed']} of {totals['records']}."
    return f"{totals['corrected']} of {totals['records']} corrected, {totals['line_changed']} line changed."
