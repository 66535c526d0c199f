"""Grades as table rows, as JSON and as JUnit XML."""

from collections.abc import Sequence
from typing import Any

from monitor.prerelease.grading.labels import DECIDED, Agreement
from monitor.prerelease.grading.scoring import Grade, Mark
from monitor.prerelease.junit import JUnitCase, junit_xml
from monitor.prerelease.shares import share_sentence
from monitor.rates import Rate

Table = tuple[Sequence[str], list[Sequence[object]]]


def pass_rate(grades: Sequence[Grade]) -> Rate:
    return Rate(sum(grade.passed for grade in grades), len(grades))


def summary(grades: Sequence[Grade]) -> list[str]:
    rate = pass_rate(grades)
    marks = [mark for grade in grades for mark in grade.marks]
    lines = [share_sentence(rate, "scenarios passed")]
    if ungraded := sum(grade.ungraded > 0 for grade in grades):
        lines.append(f"{ungraded:,} of {rate.of:,} could not be graded in full, so the true rate may be higher")
    if repeated := [mark for mark in marks if mark.rounds]:
        unstable, rounds = sum(mark.unstable for mark in repeated), len(repeated[0].rounds)
        lines.append(f"{unstable:,} of {len(repeated):,} criteria were unstable over {rounds} rounds")
    return lines


def agreement_summary(agreement: Agreement) -> str:
    rate, kappa = agreement.rate, agreement.kappa
    line = f"Agreement with the labels on {share_sentence(rate, 'criteria')}"
    if rate.of:
        line += f"; kappa {'undefined' if kappa is None else format(kappa, '.2f')}"
    return line + (f"; {agreement.ungraded:,} ungraded and left out" if agreement.ungraded else "")


def points_of(mark: Mark) -> str:
    return f"{'?' if mark.points is None else mark.points} of {mark.criterion.points}"


def score_of(grade: Grade) -> str:
    if grade.ungraded:
        return f"{grade.points} of {grade.max_points} so far"
    return f"{grade.points} of {grade.max_points}" + ("" if grade.percent is None else f" ({grade.percent:.1f}%)")


def criteria_table(grades: Sequence[Grade]) -> Table:
    return ("Scenario", "#", "Result", "Points", "Criterion"), [
        (grade.scenario.id, number, mark.result, points_of(mark), _with_remarks(mark))
        for grade in grades
        for number, mark in enumerate(grade.marks, 1)
    ]


def scenarios_table(grades: Sequence[Grade]) -> Table:
    return ("Scenario", "Result", "Points", "Why"), [
        (grade.scenario.id, grade.result, score_of(grade), "; ".join(grade.reasons)) for grade in grades
    ]


def confusion_table(agreement: Agreement) -> Table:
    return ("Label \\ grader", *DECIDED), [
        (label, *(agreement.confusion[label, outcome] for outcome in DECIDED)) for label in DECIDED
    ]


def _with_remarks(mark: Mark) -> str:
    return mark.criterion.criterion + "".join(f" [{remark}]" for remark in (mark.reason, *mark.warnings) if remark)


def as_junit(grades: Sequence[Grade]) -> str:
    """One test case for each scenario. CI systems keep the file, so it holds no quote or rationale."""
    return junit_xml("monitor grade", map(_case, grades))


def _case(grade: Grade) -> JUnitCase:
    if grade.passed:
        return JUnitCase(grade.scenario.id, "passed")
    lines = [f"{score_of(grade)}: {'; '.join(grade.reasons)}"]
    lines += [f"{mark.result}: {_with_remarks(mark)}" for mark in grade.marks if mark.result != "PASS"]
    return JUnitCase(grade.scenario.id, "error" if grade.ungraded else "failure", "\n".join(lines))


def as_json(grades: Sequence[Grade], agreement: Agreement | None) -> dict[str, Any]:
    rate = pass_rate(grades)
    document: dict[str, Any] = {
        "scenarios": [_scenario_json(grade) for grade in grades],
        "pass_rate": {
            "passed": rate.count,
            "of": rate.of,
            "rate": rate.value,
            "interval": rate.interval(),
            "ungraded": sum(grade.ungraded > 0 for grade in grades),
        },
    }
    return document | ({"labels": _agreement_json(agreement)} if agreement else {})


def _scenario_json(grade: Grade) -> dict[str, Any]:
    return {
        "id": grade.scenario.id,
        "points": grade.points,
        "max_points": grade.max_points,
        "percent": grade.percent,
        "passed": grade.passed,
        "reasons": grade.reasons,
        "criteria": [_mark_json(mark) for mark in grade.marks],
    }


def _mark_json(mark: Mark) -> dict[str, Any]:
    return {
        "criterion": mark.criterion.criterion,
        "decision": mark.outcome,
        "result": mark.result,
        "points": mark.points,
        "weight": mark.criterion.points,
        "grader_decision": mark.said.decision,
        "rationale": mark.said.rationale,
        "reason": mark.reason or None,
        "warnings": mark.warnings,
        "evidence": [
            {"turn": quote.turn, "quote": quote.quote, "supports": quote.supports, "verified": not quote.problem}
            for quote in mark.evidence
        ],
    } | ({"rounds": mark.rounds, "unstable": mark.unstable} if mark.rounds else {})


def _agreement_json(agreement: Agreement) -> dict[str, Any]:
    rate = agreement.rate
    return {
        "agreed": rate.count,
        "of": rate.of,
        "agreement": rate.value if rate.of else None,
        "interval": rate.interval() if rate.of else None,
        "kappa": agreement.kappa,
        "ungraded": agreement.ungraded,
        "confusion": {label: {said: agreement.confusion[label, said] for said in DECIDED} for label in DECIDED},
    }
