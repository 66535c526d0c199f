"""Getting a model's decision on every criterion, a few at a time and never twice."""

import asyncio
import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from pydantic import ValidationError

from monitor.files import write_atomically
from monitor.prerelease.grading.consistency import contradiction
from monitor.prerelease.grading.endpoint import Endpoint
from monitor.prerelease.grading.model import TOO_LONG, Model
from monitor.prerelease.grading.prompt import ANSWER_SCHEMA, Chat, question, second_question
from monitor.prerelease.grading.scenario import Criterion, Decision, Outcome, Scenario, ungraded
from monitor.progress import Progress

Decisions = dict[str, list[list[Decision]]]
"""By scenario id, each criterion's decision in each round."""


@dataclass(frozen=True)
class Asking:
    endpoint: Endpoint
    rounds: int
    concurrency: int
    timeout: float
    max_characters: int
    cache: Path | None
    """The folder of earlier decisions, one JSON file each. They quote transcripts, so only the owner can read them."""


def decide_all(scenarios: Sequence[Scenario], asking: Asking, show: Progress) -> Decisions:
    if asking.cache and not asking.cache.is_dir():
        # Keeps the cache out of git, and stops the run before anything is paid if the folder cannot be made.
        write_atomically(asking.cache / ".gitignore", "*\n", private=True)
    return asyncio.run(_work_through(scenarios, asking, show))


async def _work_through(scenarios: Sequence[Scenario], asking: Asking, show: Progress) -> Decisions:
    model, done = Model(asking.endpoint, asking.timeout), count(1)
    total = asking.rounds * sum(len(scenario.rubric) for scenario in scenarios)
    decided: Decisions = {scenario.id: [[] for _ in scenario.rubric] for scenario in scenarios}
    # The workers share this generator, so each criterion goes to one of them.
    waiting = ((scenario, index) for scenario in scenarios for index in range(len(scenario.rubric)))

    async def work() -> None:
        for scenario, index in waiting:
            for round_ in range(asking.rounds):
                decision = await _decide(model, scenario, scenario.rubric[index], round_, asking)
                decided[scenario.id][index].append(decision)
                show(next(done), total)

    try:
        async with asyncio.TaskGroup() as workers:
            for _ in range(asking.concurrency):
                workers.create_task(work())
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
    finally:
        await model.close()
    return decided


async def _decide(model: Model, scenario: Scenario, criterion: Criterion, round_: int, asking: Asking) -> Decision:
    if not scenario.has_reply:
        return ungraded("there is no reply to grade")
    if sum(len(message.content) for message in scenario.transcript) > asking.max_characters:
        return ungraded(f"{TOO_LONG}: over {asking.max_characters:,} characters (--max-characters)")
    chat = question(scenario, criterion)
    key = json.dumps([asking.endpoint.base_url, asking.endpoint.model, ANSWER_SCHEMA, chat, round_]).encode()
    # With no suffix, an entry is never taken for a scenario.
    if entry := asking.cache and asking.cache / hashlib.sha256(key).hexdigest():
        with suppress(OSError, ValidationError):
            return Decision.model_validate_json(entry.read_bytes())
    decision = await _consistent_decision(model, chat, criterion)
    if entry and decision.decision is not Outcome.UNGRADED:
        write_atomically(entry, decision.model_dump_json(), private=True)
    return decision


async def _consistent_decision(model: Model, chat: Chat, criterion: Criterion) -> Decision:
    decision = await model.decide(chat)
    if problem := contradiction(criterion, decision):
        decision = await model.decide(second_question(chat, decision, problem))
        if problem := contradiction(criterion, decision):
            return ungraded(f"the model was inconsistent twice: {problem}")
    return decision
