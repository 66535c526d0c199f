"""Confirm green, break each guard in turn, and confirm green again."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from functools import partial
from itertools import count
from threading import Event

from monitor.prerelease.mutation.edit import find_lines, replaced
from monitor.prerelease.mutation.plan import Mutation, Plan
from monitor.prerelease.mutation.workspace import Workspace, open_workspace
from monitor.prerelease.shell import Finished, in_parallel
from monitor.progress import Progress, no_progress

GREEN_TIMEOUT = 600
# Without a stated time-out, a mutation gets a multiple of what its command took when green, and a margin.
SLOWDOWN, MARGIN_SECONDS = 5, 20
_COLOUR = re.compile(r"\x1b\[[0-9;]*[mK]")


class Outcome(StrEnum):
    CAUGHT = auto()
    SURVIVED = auto()
    WRONG_REASON = auto()
    TARGET_MISSING = auto()
    TARGET_AMBIGUOUS = auto()
    TIMEOUT = auto()


@dataclass(frozen=True)
class Result:
    mutation: Mutation
    outcome: Outcome
    message: str = ""
    run: Finished | None = None


@dataclass(frozen=True)
class Trial:
    results: tuple[Result, ...]
    red_before: dict[str, Finished]  # by command; if there are any, nothing was mutated
    red_after: dict[str, Finished]

    @property
    def caught(self) -> int:
        return sum(result.outcome is Outcome.CAUGHT for result in self.results)

    @property
    def passed(self) -> bool:
        return not self.red_before and not self.red_after and self.caught == len(self.results)


def run_trial(plan: Plan, jobs: int = 1, show: Progress = no_progress) -> Trial:
    timeouts = _green_timeouts(plan.mutations)
    done = count(1)

    def advance() -> None:
        show(next(done), 2 * len(timeouts) + len(plan.mutations))

    with open_workspace(plan) as workspace:

        def run_unchanged() -> dict[str, Finished]:
            runs = in_parallel(lambda pair, stop: workspace.run(*pair, stop, {}), list(timeouts.items()), jobs, advance)
            return dict(zip(timeouts, runs, strict=True))

        green = run_unchanged()
        if red_before := _red(green):
            return Trial((), red_before, {})
        results = in_parallel(partial(_try, workspace, green), plan.mutations, jobs, advance)
        red_after = _red(run_unchanged())
    return Trial(tuple(_doubted(result, red_after) for result in results), {}, red_after)


def plain(output: str) -> str:
    return _COLOUR.sub("", output).replace("\r\n", "\n")


def _green_timeouts(mutations: Sequence[Mutation]) -> dict[str, float]:
    """Each distinct command, with the longest time that any of its mutations allows."""
    timeouts: dict[str, float] = {}
    for mutation in mutations:
        timeouts[mutation.command] = max(timeouts.get(mutation.command, 0), mutation.timeout or GREEN_TIMEOUT)
    return timeouts


def _red(runs: dict[str, Finished]) -> dict[str, Finished]:
    return {command: run for command, run in runs.items() if run.exit_code != 0}


def _try(workspace: Workspace, greens: dict[str, Finished], mutation: Mutation, stop: Event) -> Result:
    content = workspace.read(mutation.file)
    if content is None:
        return Result(mutation, Outcome.TARGET_MISSING, f"There is no file {mutation.file} in {workspace.plan.root}.")
    lines = find_lines(content, mutation.find)
    if not lines:
        message = f"`find` does not occur in {mutation.file}. It is plain text, and spaces count."
        return Result(mutation, Outcome.TARGET_MISSING, message)
    if len(lines) > 1:
        places = ", ".join(map(str, lines[:5])) + (", ..." if len(lines) > 5 else "")
        message = f"`find` occurs {len(lines)} times in {mutation.file} (lines {places}). Add some surrounding text."
        return Result(mutation, Outcome.TARGET_AMBIGUOUS, message)
    green = greens[mutation.command]
    timeout = mutation.timeout or SLOWDOWN * green.seconds + MARGIN_SECONDS
    changed = {mutation.file: replaced(content, mutation.find, mutation.replace)}
    run = workspace.run(mutation.command, timeout, stop, changed)
    return Result(mutation, *_judge(mutation, run, green), run)


def _judge(mutation: Mutation, run: Finished, green: Finished) -> tuple[Outcome, str]:
    if run.exit_code is None:
        return Outcome.TIMEOUT, f"The command {run.ending}. Raise `timeout` if it is only slow."
    if run.exit_code == 0:
        return Outcome.SURVIVED, (
            f"The command still passed. Either nothing tests this guard, or the command may be running the original "
            f"{mutation.file} and not the copy, through an absolute path, an installed package or an earlier build."
        )
    expected = re.compile(mutation.expect, re.MULTILINE)
    if not expected.search(plain(run.output)):
        message = f"The command {run.ending}, but its output does not match `expect`."
        if mutation.expect in plain(run.output):
            message += " The text is there, but `expect` is a regular expression: escape its brackets and signs."
        return Outcome.WRONG_REASON, message
    if expected.search(plain(green.output)):
        return Outcome.CAUGHT, "`expect` also matches the passing output, so any failure would count. Narrow it."
    return Outcome.CAUGHT, ""


def _doubted(result: Result, red_after: dict[str, Finished]) -> Result:
    if result.outcome is Outcome.CAUGHT and result.mutation.command in red_after:
        message = "The command later failed without the mutation too, so this failure proves nothing."
        return replace(result, outcome=Outcome.WRONG_REASON, message=message)
    return result
