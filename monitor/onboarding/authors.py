"""Telling the AI's versions from people's, by the names of accounts and by who writes first."""

from collections import Counter
from dataclasses import dataclass

from monitor.errors import InputError
from monitor.onboarding import vocabulary as words
from monitor.onboarding.interview import Interview, Question
from monitor.onboarding.layouts import Author
from monitor.onboarding.versions import Versions
from monitor.onboarding.vocabulary import is_like, named
from monitor.source.survey import Record

FIRST_VERSION = "first"
MOST_SHOWN = 5


@dataclass(frozen=True)
class Tally:
    """How many versions each account wrote in the sample, and how many of those began a record."""

    author: Author
    written: Counter[str | None]
    begun: Counter[str | None]

    @property
    def named_as_ai(self) -> list[str | None]:
        # Ai is also a given name, so a name alone is not enough.
        return [
            name
            for name, count in self.written.items()
            if name and is_like(name, words.AI_ACCOUNT) and self.begun[name] >= count / 4
        ]

    @property
    def drafters(self) -> list[str | None]:
        """Those who begin many of the records, and do little else."""
        return [
            name
            for name, count in self.begun.items()
            if count >= self.begun.total() / 10 and count >= 2 / 3 * self.written[name] and not _is_system(name)
        ]

    @property
    def ai(self) -> list[str | None]:
        """A person may begin notes too, so beside a named AI only versions with no account join it."""
        named_ai = self.named_as_ai
        found = [*named_ai, *(name for name in self.drafters if name is None)] if named_ai else self.drafters
        return sorted(found, key=str) if named_ai or len(found) < len(self.written) else []

    def shown(self) -> str:
        accounts = [name for name, _ in self.begun.most_common(MOST_SHOWN)]
        parts = [f"{name or '(no account)'} began {self.begun[name]}" for name in accounts]
        return f"Of {self.begun.total()} sampled records, {', '.join(parts)}."


def settle_authors(interview: Interview, versions: Versions) -> None:
    if interview.given.get("first_version_is_ai"):
        return
    if not interview.text("is_ai") and (marks := named(versions.other_columns, words.IS_AI, ("bool",))):
        interview.record("is_ai", marks[0].spelling)
        return
    tally = None if interview.text("is_ai") else _best_tally(versions)
    proposal = tally.author.is_one_of(tally.ai) if tally and tally.ai else None
    finding = "Nothing in the sample shows which versions the AI wrote."
    if tally and proposal:
        finding = f"{tally.shown()} The condition must match the AI under every account it has had, and no one else."
    if not (proposal or interview.ask or interview.text("is_ai")):
        raise InputError(
            finding,
            "Run again with --is-ai and an SQL condition, as --is-ai \"author = 'ai'\"; or with --first-version-is-ai "
            f"if the AI begins every record. The columns are: {', '.join(c.name for c in versions.layout.columns)}.",
        )
    text = f"Which SQL condition marks the AI's versions? (Or `{FIRST_VERSION}`: each record's first version.)"
    if not proposal:
        finding += f" The columns are: {', '.join(column.name for column in versions.layout.columns)}."
    question = Question(
        text, finding, proposal, problem=lambda sql: None if sql == FIRST_VERSION else versions.problem_with(sql)
    )
    answer = interview.settle("is_ai", question)
    if answer == FIRST_VERSION:
        del interview.settings["is_ai"]
        interview.record("first_version_is_ai", True)
    elif tally and answer == proposal and not interview.text("is_system"):
        _note_the_others(interview, tally)


def _note_the_others(interview: Interview, tally: Tally) -> None:
    others = [name for name in tally.written if name not in tally.ai]
    if system := sorted(filter(_is_system, others), key=str):
        interview.record("is_system", tally.author.is_one_of(system))
        interview.doubt("is_system", "A guess from the accounts' names. What they write is never a correction.")
    if None in others:
        count = tally.written[None]
        interview.doubt("is_ai", f"{count} sampled versions have no account, and count as a person's; see is_system.")


def _is_system(name: str | None) -> bool:
    return bool(name and is_like(name, words.SYSTEM_ACCOUNT))


def _best_tally(versions: Versions) -> Tally | None:
    authors = versions.layout.authors
    records = versions.sample([author.name for author in authors]) if authors else []
    tallies = [_tally(author, records) for author in authors]
    return max(tallies, key=lambda tally: (bool(tally.named_as_ai), bool(tally.ai)), default=None)


def _tally(author: Author, records: list[Record]) -> Tally:
    name = author.name
    return Tally(author, Counter(row[name] for rows in records for row in rows), Counter(r[0][name] for r in records))
