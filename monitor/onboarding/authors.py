"""Telling the AI's versions from people's, by the names of accounts and by who writes first."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise, product

from monitor.errors import InputError
from monitor.onboarding import vocabulary as words
from monitor.onboarding.candidates import Candidate
from monitor.onboarding.columns import Values, values_of
from monitor.onboarding.interview import Interview, Question
from monitor.onboarding.versions import check_condition, optional_column
from monitor.onboarding.vocabulary import can_join, is_like, is_named, is_table_of, named
from monitor.source.layouts.payloads import decode
from monitor.source.queries import literal
from monitor.source.survey import Column, Table

FIRST_VERSION = "first"
MOST_SHOWN = 5
MOST_ACCOUNTS = 20_000
MOST_TABLES = 30
# What comes before the key in gid://app/User/7, User:7 or Practitioner/7.
REFERENCE = re.compile(r"(?:.*\W)?(?P<model>\w+)[/:#]")

Name = str | None


@dataclass(frozen=True)
class Accounts:
    """A table of accounts: its key, its column that names them, and that name for each key."""

    table: Table
    key: Column
    column: Column
    names: Mapping[Name, Name] = field(repr=False)
    prefixes: Sequence[str] = ("",)
    """What the history writes before a key."""


@dataclass(frozen=True)
class Tally:
    """Who wrote each sampled version, according to one column. `given` are the AI's accounts, if they were named."""

    column: Column
    accounts: Accounts | None
    records: Values
    given: Sequence[str]

    @property
    def written(self) -> Counter[Name]:
        """Versions by account. A run of them by one account, as from streaming or autosave, counts once."""
        return Counter(name for names in self.records for name, _ in groupby(names))

    @property
    def begun(self) -> Counter[Name]:
        return Counter(names[0] for names in self.records)

    @property
    def named_as_ai(self) -> list[Name]:
        written, begun = self.written, self.begun
        if self.given:
            return [name for name in written if name and name.casefold() in map(str.casefold, self.given)]
        # Ai is also a given name, so a name alone is not enough.
        return [
            name for name in written if name and is_like(name, words.AI_ACCOUNT) and begun[name] >= written[name] / 4
        ]

    @property
    def drafters(self) -> list[Name]:
        """The accounts that behave like the AI: they begin many records that others then save, and do little else."""
        handed_on = Counter(names[0] for names in self.records if len(set(names)) > 1)
        written, begun = self.written, self.begun
        return [
            name
            for name, count in handed_on.items()
            if count >= handed_on.total() / 10 and begun[name] >= 2 / 3 * written[name] and not _is_system(name)
        ]

    @property
    def ai(self) -> list[Name]:
        """The AI's accounts. Empty if some other account drafts as the AI does, and so may be the AI too."""
        known, drafters = self.named_as_ai, self.drafters
        if self.given and not known:
            return []
        if not known:
            return drafters if len(drafters) == 1 else []
        unknown = [name for name in drafters if name not in known]
        if not self.given and any(unknown):
            return []
        return sorted([*known, *(name for name in unknown if name is None)], key=str)

    @property
    def hands_on(self) -> bool:
        """Whether someone else ever follows the AI. In a column such as created_by, no one does."""
        ai = self.ai or self.named_as_ai
        return any(a in ai and b not in ai for names in self.records for a, b in pairwise(names))

    def is_one_of(self, names: Sequence[Name]) -> str:
        listed = [literal(name) for name in names if name is not None]
        test = f"= {listed[0]}" if len(listed) == 1 else f"in ({', '.join(listed)})"
        value = self.column.spelling
        if self.accounts:
            key = self.accounts.key
            cast = "" if can_join(key, self.column) and not self.column.attribute else "::text"
            value += cast if not self.column.attribute and self.column.type not in words.TEXT_TYPES else ""
            rows = (
                f"{key.spelling}{cast} from {self.accounts.table.spelling} where {self.accounts.column.spelling} {test}"
            )
            selects = (f"select {prefix and literal(prefix) + ' || '}{rows}" for prefix in self.accounts.prefixes)
            test = f"in ({' union '.join(selects)})"
        tests = ["is null"] * (None in names) + [test] * bool(listed)
        return " or ".join(f"{value} {each}" for each in tests)

    def shown(self) -> str:
        parts = [f"{name or '(no account)'} began {count}" for name, count in self.begun.most_common(MOST_SHOWN)]
        return f"Of {len(self.records)} sampled records, {', '.join(parts)}."


def author_columns(interview: Interview, candidate: Candidate, tallies: Sequence[Tally]) -> list[Column]:
    """Returns the columns that hold authors, and records `clinician`."""
    moving = [each.column for each in tallies if any(len(set(names)) > 1 for names in each.records)]
    columns = [*(each.column for each in tallies[:1] if each.hands_on), *named(moving, words.AUTHOR[1:3])]
    # A role or a source tells the AI from people, but not people from one another.
    people = [each for each in columns if not is_like(each.own_name, r"(.*_)?(type|kind|role|(?<!meta_)source|origin)")]
    clinician = optional_column(interview, candidate, "clinician", next(iter(people), None))
    return [*columns, *filter(None, [clinician])]


def settle_is_ai(interview: Interview, candidate: Candidate, tallies: Sequence[Tally]) -> None:
    marks = named([each for each in candidate.other_columns if each.spelling], words.IS_AI, ("bool",))
    if marks and not interview.given.keys() & {"is_ai", "ai", "first_version_is_ai"}:
        interview.record("is_ai", f"({marks[0].spelling})::boolean" if marks[0].attribute else marks[0].spelling)
    elif not interview.given.get("first_version_is_ai"):
        _settle_by_accounts(interview, candidate, next(iter(tallies), None))


def _settle_by_accounts(interview: Interview, candidate: Candidate, tally: Tally | None) -> None:
    proposal = tally.is_one_of(tally.ai) if tally and tally.ai else None
    columns = f"The columns are: {', '.join(each.name for each in candidate.columns if each.spelling)}."
    finding = "Nothing in the sample shows which versions the AI wrote."
    if given := interview.texts("ai"):
        finding = f"--ai: no sampled version was written by {' or '.join(given)}."
    if tally and proposal:
        finding = f"{tally.shown()} The condition must match the AI under every account it has had, and no one else."
    elif tally and tally.records:
        finding += f" {tally.shown()}"
    if not (proposal or interview.ask or interview.text("is_ai")):
        raise InputError(
            finding,
            "Run again with --ai and the name of each account of the AI; or with --is-ai and an SQL condition, as "
            f"--is-ai \"author = 'ai'\"; or with --first-version-is-ai if the AI begins every record. {columns}",
        )
    question = Question(
        f"Which SQL condition marks the AI's versions? (Or `{FIRST_VERSION}`: each record's first version.)",
        finding if proposal else f"{finding} {columns}",
        proposal,
        check=lambda sql: None if sql == FIRST_VERSION else check_condition(candidate, "is_ai", sql),
    )
    answer = interview.settle("is_ai", question, sure=bool(given and tally and None not in tally.ai))
    if answer == FIRST_VERSION:
        del interview.settings["is_ai"]
        interview.record("first_version_is_ai", True)
    elif tally and answer == proposal and not interview.text("is_system"):
        _note_the_others(interview, tally)


def _note_the_others(interview: Interview, tally: Tally) -> None:
    ai = tally.ai
    others = [name for name in tally.written if name not in ai]
    if system := sorted(filter(_is_system, others), key=str):
        interview.record("is_system", tally.is_one_of(system))
        interview.doubt("is_system", "A guess from the accounts' names. What they write is never a correction.")
    if None in others:
        interview.doubt("is_ai", "Some sampled versions have no account, and count as a person's; see is_system.")


def _is_system(name: Name) -> bool:
    return bool(name and is_like(name, words.SYSTEM_ACCOUNT))


def tally_authors(interview: Interview, candidate: Candidate) -> list[Tally]:
    """A tally for each column that may hold authors, the likeliest first.

    A column that is not named like an author's counts only if it names the AI.
    """
    given, tables = interview.texts("ai"), candidate.catalogue.tables
    columns = [each for each in candidate.other_columns if each.spelling and each.name != candidate.keys.get("event")]
    likely = [*named(columns, words.AUTHOR, words.ID_TYPES), *_inside_json(candidate, columns)]
    possible = [*likely, *(each for each in columns if each.type in words.ID_TYPES and each not in likely)]
    records = candidate.sample(possible)
    values = {column: values_of(column, records) for column in possible}
    possible = [each for each in possible if each in likely or _may_be_accounts(values[each])]
    tallies = [Tally(column, None, values[column], given) for column in possible]
    for table in _account_tables(candidate, possible, is_any=bool(given)):
        if any(each.named_as_ai and each.hands_on for each in tallies):
            break
        for accounts, column in product(_accounts(candidate, table), possible):
            if column.refers_to[:1] in ((), (table.spelling,)) and (found := _joined(accounts, values[column], tables)):
                names = [[found.names.get(value, value) for value in record] for record in values[column]]
                tallies.append(Tally(column, found, names, given))

    def is_credible(tally: Tally) -> bool:
        """Matching keys prove little, so a join needs a foreign key, a table of accounts or the AI's name."""
        is_joined_rightly = not tally.accounts or tally.column.refers_to or _is_of_accounts(tally.accounts.table)
        return bool(tally.named_as_ai or (tally.column in likely and is_joined_rightly))

    def merit(tally: Tally) -> tuple[bool, ...]:
        # Where no name tells, an account's name is still easier to check than its key.
        is_legible = bool(tally.accounts and not tally.named_as_ai)
        return tally.hands_on, bool(tally.named_as_ai), bool(tally.ai), tally.column in likely, is_legible

    return sorted(filter(is_credible, tallies), key=merit, reverse=True)


def _joined(accounts: Accounts, values: Values, tables: Sequence[Table]) -> Accounts | None:
    """The accounts, keyed as the history refers to them (7, or User/7). None if most of its values match no key."""
    spellings: dict[tuple[str, str], set[str]] = defaultdict(set)
    for value in {value for record in values for value in record if value}:
        found = REFERENCE.match(value) if value not in accounts.names else None
        spellings[(found[0], found["model"]) if found else ("", "")].add(value)
    prefixes = []
    for (prefix, model), seen in sorted(spellings.items()):
        # Admin/4 is not User/4.
        is_ours = is_table_of(accounts.table, model) or not any(is_table_of(table, model) for table in tables)
        if is_ours and sum(value.removeprefix(prefix) in accounts.names for value in seen) > len(seen) / 2:
            prefixes.append(prefix)
    names: dict[Name, Name] = {f"{prefix}{key}": name for prefix in prefixes for key, name in accounts.names.items()}
    return replace(accounts, names=names, prefixes=prefixes) if prefixes else None


def _may_be_accounts(records: Values) -> bool:
    """Short values that change within a record, and are no counter."""
    pairs = [(a, b) for record in records for a, b in pairwise(record)]
    is_counter = all(a and b and a.isdigit() and b.isdigit() and int(b) == int(a) + 1 for a, b in pairs)
    is_short = all(len(value or "") <= 80 and "\n" not in (value or "") for record in records for value in record)
    return is_short and any(a != b for a, b in pairs) and not is_counter


def _inside_json(candidate: Candidate, columns: Sequence[Column]) -> Iterator[Column]:
    """The authors that a FHIR resource or a request's context holds."""
    holders = [each for each in columns if each.type in words.PAYLOAD_TYPES and not each.attribute]
    rows = [row for record in candidate.sample(holders) for row in record]
    for column in holders:
        texts = [text for row in rows if (text := row[column])]
        documents = [decode(text) for text in texts if text.startswith("{")]
        if len(documents) < len(texts) or not all(isinstance(each, dict) for each in documents):
            continue
        json = column.spelling if column.type in words.JSON_TYPES else f"nullif({column.spelling}, '')::jsonb"
        for path in words.AUTHOR_PATHS:
            inner = documents
            for step in path:
                inner = [each.get(step) for each in inner if isinstance(each, dict)]
            if any(isinstance(each, str | int) for each in inner):
                reach = f"{' -> '.join([json, *map(literal, path[:-1])])} ->> {literal(path[-1])}"
                yield Column(f"({reach})", reach, "text")


def _account_tables(candidate: Candidate, columns: Sequence[Column], *, is_any: bool) -> list[Table]:
    """The tables in which to look the columns' values up. With `is_any`, even those that look nothing like accounts."""
    pointed_at = {column.refers_to[0] for column in columns if column.refers_to and is_named(column, words.AUTHOR)}
    own = [candidate.table, *candidate.lives]
    others = [table for table in candidate.catalogue.tables if table not in own]
    ranked = [
        *(table for table in others if table.spelling in pointed_at),
        *filter(_is_of_accounts, others),
        *(table for table in others if is_any),
    ]
    return list(dict.fromkeys(ranked))[:MOST_TABLES] if columns else []


def _is_of_accounts(table: Table) -> bool:
    return is_like(table.name, words.ACCOUNT_TABLE) or bool(named(table.columns, words.ACCOUNT_NAME[1:2]))


def _accounts(candidate: Candidate, table: Table) -> Iterator[Accounts]:
    key = table.key or table.column("id")
    texts = [each for each in table.columns if each.readable and each.type in words.TEXT_TYPES and not each.in_key]
    secret = named(texts, words.SECRET)
    columns = [each for each in named(texts, [*words.ACCOUNT_NAME, ".*"]) if each not in secret][:4]
    if key and key.readable and columns:
        selected = ", ".join(f"left({each.spelling}::text, 200)" for each in [key, *columns])
        rows = candidate.catalogue.read(f"select {selected} from {table.spelling} limit {MOST_ACCOUNTS}")
        for place, column in enumerate(columns, 1):
            yield Accounts(table, key, column, {row[0]: row[place] for row in rows if row[place]})
