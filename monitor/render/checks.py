"""Can this number be trusted? The guard's proof and each check of the measurement, in the reported week."""

from collections.abc import Iterator

from monitor.rates import Rate
from monitor.render.notices import fault_hint, fault_message
from monitor.render.page import Check
from monitor.render.report import Report
from monitor.render.words import Words, label


def checks(report: Report, words: Words) -> list[Check]:
    """The failed checks first. Only a check that ran and passed is ticked."""
    last = report.last
    faults = dict.fromkeys(fault for each in report.watched if each.last for fault in each.last.faults)
    failed = [Check(False, f"{fault_message(fault, words)} {fault_hint(fault, words)}") for fault in faults]
    passed = [Check(True, _claim(report, name, words)) for name in last.passed]
    not_run = [words("trust.whether", claim=words(f"check.{name}")) for name in last.not_run]
    untried = words("trust.not_run", count=len(not_run), checks=words("subject.separator").join(not_run))
    return [
        *failed,
        _guard(report, words),
        *passed,
        *([Check(None, untried)] if not_run else []),
        *(Check(None, statement) for statement in _statements(report, words)),
    ]


def checks_in_one_line(report: Report, words: Words) -> Check:
    last = report.last
    failed = {fault for each in report.watched if each.last for fault in each.last.faults}
    if failed:
        check = Check(False, words("trust.some_failed", count=len(failed)))
    elif last.not_run:
        check = Check(None, words("trust.some_not_run", passed=len(last.passed) + 1, count=len(last.not_run)))
    else:
        check = Check(True, words("trust.all_passed"))
    if reviewed := report.proof.reviewed:
        return Check(check.passed, words("trust.with_reviewed", checks=check.text, names=words.some(reviewed)))
    return check


def _claim(report: Report, name: str, words: Words) -> str:
    stated = report.last.stated_baseline if name == "order_of_magnitude" else None
    claim = words("trust.magnitude", baseline=stated) if stated else words(f"check.{name}")
    return words("trust.passed", claim=claim[:1].upper() + claim[1:])


def _guard(report: Report, words: Words) -> Check:
    proof = report.proof
    key = "trust.guard_standby" if proof.standby else "trust.guard"
    text = words(key, role=label(proof.role), tables=words.some(proof.tables), code=proof.sqlstate)
    if proof.reviewed:
        return Check(True, words("trust.reviewed", guard=text, names=words.listed(list(proof.reviewed))))
    return Check(True, words("trust.nothing_else", guard=text))


def _statements(report: Report, words: Words) -> Iterator[str]:
    history, week = report.config.history, report.period.figures if report.period else report.last.figures
    if report.period:
        yield words("trust.last_week")
    if week.found_rate.of:
        by_both = history.note and week.found_by_label + week.found_by_sentence
        key = "trust.found_by" if by_both else "trust.found"
        yield words(key, found=week.found_rate, label=week.found_by_label, sentence=week.found_by_sentence)
    if history.note and week.sampled:
        yield words("trust.unreadable", unreadable=words.count(Rate(week.unreadable, week.sampled)))
    if week.uncompared:
        yield words("trust.uncompared", uncompared=words.count(Rate(week.uncompared, week.records)))
    if week.records:
        yield words("trust.saved", saved=Rate(week.saved, week.records))
    if history.first_version_is_ai:
        yield words("trust.first_version_is_ai")
    if history.line and not history.rest:
        yield words("trust.no_rest")
    if history.ignore:
        yield words("trust.ignored", names=words.listed([label(name) for name in history.ignore]))
