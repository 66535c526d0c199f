"""Can this number be trusted? The guard's proof and each scorer check, as they stood for the reported week."""

from collections.abc import Iterator

from monitor.rates import Rate
from monitor.render.notices import fault_message
from monitor.render.page import Check, Section
from monitor.render.report import Report
from monitor.render.words import Words, label

MOST_TABLES_NAMED = 3


def trust(report: Report, words: Words) -> Section:
    failed = [
        Check(False, f"{fault_message(fault, words)} {words(f'fault.{fault.name}.hint')}")
        for fault in report.last.faults
    ]
    return Section(
        words("trust.title"),
        checks=[_guard(report, words), *failed, *_checks(report, words), *_statements(report, words)],
    )


def _guard(report: Report, words: Words) -> Check:
    proof = report.proof
    tables = words.listed([label(table) for table in proof.tables[:MOST_TABLES_NAMED]])
    key = "trust.guard_standby" if proof.standby else "trust.guard"
    return Check(True, words(key, role=label(proof.role), tables=tables, code=proof.sqlstate))


def _checks(report: Report, words: Words) -> Iterator[Check]:
    last, week = report.last, report.last.figures
    failed = {fault.name for fault in last.faults}
    # A week that is too small to check, or that another check has condemned, earns no tick.
    passed = True if last.status not in ("broken", "too_few") else None
    if last.baseline is None:
        yield Check(None, words("trust.no_baseline"))
    elif passed:
        yield Check(True, words("trust.magnitude", baseline=last.baseline))
    elif not failed:
        yield Check(None, words("trust.too_few"))
    if not week.records:
        return
    if week.found_rate.of:
        yield Check(passed, words("trust.found", found=week.found_rate))
    if report.config.history.note and "unreadable_notes" not in failed:
        yield Check(passed, words("trust.unreadable", unreadable=words.count(Rate(week.unreadable, week.sampled))))
    if week.uncompared:
        yield Check(None, words("trust.uncompared", uncompared=words.count(Rate(week.uncompared, week.records))))
    yield Check(passed if week.saved else None, words("trust.saved", saved=Rate(week.saved, week.records)))


def _statements(report: Report, words: Words) -> Iterator[Check]:
    history = report.config.history
    if history.first_version_is_ai:
        yield Check(None, words("trust.first_version_is_ai"))
    if history.line and not history.rest:
        yield Check(None, words("trust.no_rest"))
    if history.ignore:
        yield Check(None, words("trust.ignored", names=words.listed([label(name) for name in history.ignore])))
