"""A report for programs: the JSON document and the weekly table as CSV. Both carry a broken week's figures."""

import csv
import io
from pathlib import Path
from typing import Any

from monitor.figures import count_by, ranked, rates, total
from monitor.judge.alerts import Alert
from monitor.judge.verdict import Judged
from monitor.rates import Rate
from monitor.render.breakdowns import merge_small, rules_by_kind
from monitor.render.notices import notice
from monitor.render.report import Report

COUNTS = ("records", "corrected", "line_changed", "saves", "edits", "saved")


def as_json(report: Report, path: Path) -> dict[str, Any]:
    return {
        "weeks": [week_as_json(report, judged) for judged in report.weeks],
        "alerts": [alert_as_json(report, alert) for alert in report.alerts],
        "report": str(path),
    }


def week_as_json(report: Report, judged: Judged) -> dict[str, Any]:
    figures, history = judged.figures, report.config.history
    segments = merge_small(figures.segment_rates, "other") if history.segment else {}
    return {
        "week": str(judged.week),
        **{count: getattr(figures, count) for count in COUNTS},
        "rate": figures.rate.value if figures.records else None,
        "interval": figures.rate.interval() if figures.records else None,
        "settled": judged.measurement.settled,
        "status": judged.status,
        "rules": {name: rate.of for name, rate in figures.rule_rates.items()} if history.rule else {},
        "rules_corrected": {name: rate.count for name, rate in figures.rule_rates.items()} if history.rule else {},
        "kinds": {} if history.name else dict(sorted(count_by("kind", figures.corrections).items())),
        "rules_by_kind": rules_by_kind(figures) if history.rule and not history.name else {},
        "forms": _as_counts(rates(figures.form_corrected, figures.form_records)),
        "segments": _as_counts(segments),
        "sample": {"records": figures.sampled, "line_found": figures.found, "unreadable": figures.unreadable},
        "failed_checks": [fault.name for fault in judged.faults],
        "excluded": judged.excluded,
        "older_definition": judged.week in report.older,
    }


def alert_as_json(report: Report, alert: Alert) -> dict[str, Any]:
    message = str(notice(report, alert, report.words))
    return {"kind": alert.kind, "week": str(alert.week), "since": str(alert.since), "message": message}


def as_csv(report: Report) -> str:
    rules = ranked(total(judged.figures for judged in report.weeks).rules) if report.config.history.rule else []
    out = io.StringIO()
    table = csv.writer(out)
    # A name never starts a cell, where a spreadsheet would take it for a formula.
    headings = ["week", "starts", *COUNTS, "rate", "interval_low", "interval_high", "settled", "status", "release"]
    table.writerow([*headings, *(f"rule: {name}" for name in rules)])
    for judged in report.weeks:
        week, fired = week_as_json(report, judged), judged.figures.rules
        arrived = [release.name for release in report.releases if release.week == judged.week]
        table.writerow(
            [
                week["week"],
                judged.week.monday,
                *(week[count] for count in COUNTS),
                week["rate"],
                *(week["interval"] or (None, None)),
                str(week["settled"]).lower(),
                week["status"],
                f"new: {', '.join(arrived)}" if arrived else "",
                *(fired[name] for name in rules),
            ]
        )
    return out.getvalue()


def _as_counts(named: dict[str, Rate]) -> dict[str, dict[str, int]]:
    return {name: {"corrected": rate.count, "records": rate.of} for name, rate in named.items()}
