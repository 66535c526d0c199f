"""Every case in every round."""

from collections.abc import Sequence
from itertools import count, cycle, islice
from pathlib import Path
from threading import Event

from monitor.dates.cases import Case
from monitor.prerelease.replay.journal import answer_key, open_journal
from monitor.prerelease.replay.pipeline import Command, ask_resolver, question
from monitor.prerelease.replay.scoring import Replay, Replayed
from monitor.prerelease.shell import in_parallel
from monitor.progress import Progress


def replay_resolver(cases: Sequence[Case], rounds: int, show: Progress) -> Replay:
    """The resolver is a pure function, so it reads each transcript once, however many rounds use it."""
    replayed = []
    for case in cases:
        answers = [ask_resolver(case, utterances) for utterances in case.transcripts[:rounds] or [case.utterances]]
        replayed.append(Replayed(case, tuple(islice(cycle(answers), rounds))))
        show(len(replayed), len(cases))
    return Replay(tuple(replayed), rounds)


def replay_command(
    cases: Sequence[Case], rounds: int, show: Progress, *, path: Path, command: Command, jobs: int, resume: bool
) -> Replay:
    """Cases run side by side, and each one's rounds in order. `path` is the case file."""
    done = count(1)
    resumed = []
    with open_journal(path, command.line, resume=resume) as journal:

        def replay_case(case: Case, stop: Event) -> Replayed:
            answers = []
            for round_ in range(1, rounds + 1):
                given = question(case, round_, path.parent)
                key = answer_key(given, round_)
                if answer := journal.earlier.get(key):
                    resumed.append(key)
                else:
                    answer = command.ask(given, round_, stop)
                    journal.keep(key, answer)
                answers.append(answer)
            return Replayed(case, tuple(answers))

        replayed = in_parallel(replay_case, cases, jobs, lambda: show(next(done), len(cases)))
    return Replay(tuple(replayed), rounds, len(resumed))
