"""A report, or a section of one, on the terminal."""

from pathlib import Path

from monitor.cli.terminal import print_json, print_table, printable
from monitor.render.document import as_json
from monitor.render.headline import doubts, headline
from monitor.render.notices import notices
from monitor.render.page import Section
from monitor.render.report import Report
from monitor.render.week_table import week_table

WEEKS_SHOWN = 6


def show_report(report: Report, path: Path, json: bool) -> None:
    if json:
        print_json(as_json(report, path))
        return
    words = report.words
    table = week_table(report, report.weeks if report.is_backfill else report.weeks[-WEEKS_SHOWN:], words)
    print_table(table.headings, table.rows)
    head = headline(report, words)
    alerts = [notice.text for notice in notices(report, words)]
    is_told = any(head.cause in alert for alert in alerts)
    sentences = [head.subject, "" if is_told else head.cause, *doubts(report, words), *alerts]
    if report.last.faults:
        sentences.append(words(f"fault.{report.last.faults[0].name}.hint"))
    print("", *(printable(sentence) for sentence in sentences if sentence), sep="\n")
    print(f"\nReport: {path}")


def show_section(section: Section) -> None:
    print(*map(printable, [section.title, *section.lead]), sep="\n")
    for table in section.tables:
        print()
        print_table(table.headings, table.rows)
    print("", *map(printable, section.notes), sep="\n")
