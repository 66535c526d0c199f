"""A trial as words, JSON and JUnit XML."""

from collections import Counter

from monitor.prerelease.junit import JUnitCase, junit_xml
from monitor.prerelease.mutation.trial import Outcome, Trial, plain
from monitor.prerelease.shell import Finished

TAIL_LINES, TAIL_WIDTH = 15, 200


def summary(trial: Trial) -> str:
    if trial.red_before:
        return "FAILED: not green to begin with, so nothing was mutated."
    verdict = "Passed" if trial.passed else "FAILED"
    ending = "; not green at the end" if trial.red_after else "; green before and after"
    return f"{verdict}: {trial.caught} of {len(trial.results)} mutations caught{ending}."


def explanations(trial: Trial) -> list[str]:
    """Lines on everything that needs attention, with the end of the output where that shows the cause."""
    lines = []
    for result in trial.results:
        if result.message:
            lines += ["", f"{result.mutation.name}: {result.message}"]
        if result.run and result.outcome in (Outcome.WRONG_REASON, Outcome.TIMEOUT):
            lines += _tail(result.run)
    for message, run in _not_green(trial):
        lines += ["", message, *_tail(run)]
    return lines


def as_json(trial: Trial) -> dict[str, object]:
    counts = Counter(result.outcome for result in trial.results)
    return {
        "mutations": [
            {"name": result.mutation.name, "outcome": result.outcome, "message": result.message}
            for result in trial.results
        ],
        "counts": {outcome: counts[outcome] for outcome in Outcome},
        "red_before": list(trial.red_before),
        "red_after": list(trial.red_after),
        "passed": trial.passed,
    }


def as_junit(trial: Trial) -> str:
    cases = [
        JUnitCase(result.mutation.name, "passed")
        if result.outcome is Outcome.CAUGHT
        else JUnitCase(result.mutation.name, "failure", f"{result.outcome}: {result.message}")
        for result in trial.results
    ]
    problems = "\n".join(message for message, _ in _not_green(trial))
    return junit_xml(
        "mutate", [*cases, JUnitCase("green without mutations", "error" if problems else "passed", problems)]
    )


def _not_green(trial: Trial) -> list[tuple[str, Finished]]:
    before = "before any mutation. Make it pass first; it runs in a copy of the project's folder."
    after = "at the end, with no mutation. Something else was failing."
    return [
        (f"`{command}` {run.ending} {when}", run)
        for red, when in ((trial.red_before, before), (trial.red_after, after))
        for command, run in red.items()
    ]


def _tail(run: Finished) -> list[str]:
    return [f"  | {line[:TAIL_WIDTH]}" for line in plain(run.output).rstrip().splitlines()[-TAIL_LINES:]]
