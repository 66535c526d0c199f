"""A verdict as tables, HTML, JUnit XML and JSON. Each holds ids, dates and rule names, and no transcript text."""

from dataclasses import dataclass
from itertools import groupby

from monitor.prerelease.junit import JUnitCase, junit_xml
from monitor.prerelease.replay.gate import Verdict
from monitor.prerelease.replay.pipeline import Answer
from monitor.prerelease.replay.scoring import Outcome, Replayed, shares
from monitor.prerelease.shares import share_cells
from monitor.rates import Rate

_WORST_FIRST = (Outcome.DISAGREEMENT, Outcome.ERROR, Outcome.DRIFT, Outcome.INFORMATIONAL, Outcome.PASS)


@dataclass(frozen=True)
class Table:
    title: str
    headings: tuple[str, ...]
    rows: list[tuple[str, ...]]


def headline(verdict: Verdict) -> str:
    passes, rounds = shares(verdict.replay.cases)[Outcome.PASS], verdict.replay.rounds
    over = "1 round" if rounds == 1 else f"{rounds} rounds"
    return f"{'Passed' if verdict.passed else 'FAILED'}: {passes.count} of {passes.of} cases pass over {over}"


def tables(verdict: Verdict) -> list[Table]:
    """The report's tables, without any that have no rows."""
    every = (_outcomes(verdict), _changes(verdict), _not_passing(verdict), _rules(verdict))
    return [table for table in every if table.rows]


def as_html(verdict: Verdict) -> str:
    from monitor.templates import environment

    page = environment().get_template("replay.html.j2")
    return page.render(verdict=verdict, headline=headline(verdict), tables=tables(verdict))


def as_junit(verdict: Verdict) -> str:
    """A case is red exactly when it is a reason for exit code 1."""
    return junit_xml("replay", (_junit_case(case, case.case.id in verdict.failing) for case in verdict.replay.cases))


def as_json(verdict: Verdict) -> dict[str, object]:
    replay, missed = verdict.replay, verdict.replay.missed
    return {
        "cases": [_json_case(case) for case in replay.cases],
        **_json_shares(shares(replay.cases)),
        "missed": {"count": missed.count, "of": missed.of, "interval": missed.interval() if missed.of else None},
        "rules": {rule: _json_shares(rates) for rule, rates in replay.by_rule().items()},
        "rounds": replay.rounds,
        "against": verdict.changes,
        "passed": verdict.passed,
        "failures": verdict.failures,
        "notes": verdict.notes,
    }


def _outcomes(verdict: Verdict) -> Table:
    rows: list[tuple[str, ...]] = []
    for outcome, rate in shares(verdict.replay.cases).items():
        unmeasured = outcome is Outcome.DRIFT and verdict.replay.rounds == 1
        rows.append((outcome, "not measured", "", "") if unmeasured else (outcome, *share_cells(rate)))
        if outcome is Outcome.INFORMATIONAL:
            rows.append(("missed, of those with a date", *share_cells(verdict.replay.missed)))
    return Table("Outcomes", ("Outcome", "Cases", "Share", "95% interval"), rows)


def _rules(verdict: Verdict) -> Table:
    rows: list[tuple[str, ...]] = []
    for rule, rates in verdict.replay.by_rule().items():
        rest = (f"{rates[outcome].count} {outcome}" for outcome in _WORST_FIRST[:-1] if rates[outcome].count)
        rows.append((rule, *share_cells(rates[Outcome.PASS]), ", ".join(rest)))
    return Table("By rule", ("Rule", "Pass", "Share", "95% interval", "The rest"), rows)


def _not_passing(verdict: Verdict) -> Table:
    cases = [case for case in verdict.replay.cases if case.outcome is not Outcome.PASS]
    cases.sort(key=lambda case: (_WORST_FIRST.index(case.outcome), not case.missed))
    rows: list[tuple[str, ...]] = [(c.case.id, c.outcome, c.rule, _expected(c), _answers(c)) for c in cases]
    return Table("Cases that did not pass", ("Case", "Outcome", "Rule", "Expected", "Answers"), rows)


def _changes(verdict: Verdict) -> Table:
    rows: list[tuple[str, ...]] = [
        (change, str(len(ids)), ", ".join(ids))
        for change, ids in (verdict.changes or {}).items()
        if ids or change in ("fixed", "broke")
    ]
    return Table("Against the earlier replay", ("Change", "Cases", "Which"), rows)


def _expected(case: Replayed) -> str:
    return (case.expected or "no date") if case.case.has_expected else "not given"


def _answer(case: Replayed, answer: Answer) -> str:
    day = answer.day or ("false month-scale wording" if case.is_false_month_scale(answer) else "no date")
    line = {"wrong": " with a wrong line", "missed": " with the line left stale"}.get(answer.line or "", "")
    return answer.error or day + line


def _answers(case: Replayed) -> str:
    runs = ((word, len(list(run))) for word, run in groupby(_answer(case, answer) for answer in case.answers))
    return ", ".join(word if times == 1 else f"{word} ({times} rounds)" for word, times in runs)


def _junit_case(case: Replayed, failing: bool) -> JUnitCase:
    if case.outcome is Outcome.PASS:
        return JUnitCase(case.case.id, "passed")
    message = f"{case.outcome}: expected {_expected(case)}; got {_answers(case)}"
    if case.outcome is Outcome.ERROR:
        return JUnitCase(case.case.id, "error", message)
    return JUnitCase(case.case.id, "failure" if failing else "skipped", message)


def _json_case(case: Replayed) -> dict[str, object]:
    return {
        "id": case.case.id,
        "outcome": case.outcome,
        "answers": ["error" if answer.error else answer.day for answer in case.answers],
        **({"expected": case.expected} if case.case.has_expected else {}),
        **({"lines": lines} if any(lines := [answer.line for answer in case.answers]) else {}),
        "false_month_scale": any(map(case.is_false_month_scale, case.answers)),
        "rule": case.rule,
        "errors": list(dict.fromkeys(answer.error for answer in case.answers if answer.error)),
    }


def _json_shares(rates: dict[Outcome, Rate]) -> dict[str, object]:
    return {
        "counts": {outcome: rate.count for outcome, rate in rates.items()},
        "intervals": {outcome: rate.interval() for outcome, rate in rates.items()},
    }
