"""What the catalogue alone says of a history: a library's known layout, or a plain table's likeliest columns."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from monitor.onboarding import vocabulary as words
from monitor.onboarding.vocabulary import named
from monitor.source.survey import Column, Table, bracketed, literal


@dataclass(frozen=True)
class Author:
    """A way to tell who wrote a version, in SQL. `name` reads it, unless `accounts` looks it up in another table."""

    value: str
    accounts: tuple[str, str, str] | None = None
    """That table, its key and the column that names the account."""

    @property
    def name(self) -> str:
        if not self.accounts:
            return self.value
        table, key, name = self.accounts
        # The inner names are hidden, so that they cannot capture a column of the history.
        return f"(select n_ from (select {key} as k_, {name} as n_ from {table}) a where k_ = {self.value} limit 1)"

    def is_one_of(self, names: Sequence[str | None]) -> str:
        listed = [literal(name) for name in names if name is not None]
        test = f"= {listed[0]}" if len(listed) == 1 else f"in ({', '.join(listed)})"
        if self.accounts:
            table, key, name = self.accounts
            test = f"in (select {key} from {table} where {name} {test})"
        tests = ["is null"] * (None in names) + [test] * bool(listed)
        return " or ".join(f"{self.value} {each}" for each in tests)


@dataclass(frozen=True)
class Layout:
    """Lists hold candidates, likeliest first."""

    table: Table
    columns: tuple[Column, ...]
    record_ids: Sequence[Column]
    times: Sequence[Column]
    sequence: Column | None
    authors: Sequence[Author]
    library: str | None = None
    query: str | None = None
    where: str | None = None
    stored_timezone: str | None = None

    @property
    def source(self) -> str:
        """What follows FROM."""
        return f"{bracketed(self.query)} AS history" if self.query else self.table.spelling


def layout_of(table: Table, tables: Sequence[Table], query: str | None = None) -> Layout:
    plain = _plain(table, tables)
    if query:
        return replace(plain, query=query)
    return _simple_history(plain, tables) or _pghistory(plain, tables) or _continuum(plain, tables) or plain


def _plain(table: Table, tables: Sequence[Table]) -> Layout:
    # With no grant at all the table is still described, so that the guard can print the GRANT that it lacks.
    columns = tuple(column for column in table.columns if column.readable) or table.columns
    key = [column for column in columns if column.in_key]
    counters = named(columns, words.SEQUENCE, words.INTEGER_TYPES)
    row_id = key if len(key) == 1 else []
    live = _live_table(table, tables)
    live_key = [column.name for column in live.columns if column.in_key] if live else []
    stem = re.escape(_stem(table).removesuffix("s").lower())
    record_ids = [
        *(column for column in columns if live and column.refers_to[:1] == (live.spelling,)),
        *named(columns, [rf"{stem}_?(id|uuid)", words.RECORD_ID[0]]),
        *(column for column in key if column not in counters and column.type not in words.TIME_TYPES and counters),
        *(column for column in columns if [column.name] == live_key and (key or column.name != "id")),
        *named(columns, [*words.RECORD_ID, "id|uuid"]),
    ]
    return Layout(
        table,
        columns,
        record_ids=[column for column in dict.fromkeys(record_ids) if column not in row_id],
        times=named(columns, [*words.RECORDED_AT, ".*"], words.TIME_TYPES),
        sequence=next((column for column in counters + row_id if column.type in words.INTEGER_TYPES), None),
        authors=[author for column in named(columns, words.AUTHOR) for author in _authors(column, tables)],
    )


def _simple_history(plain: Layout, tables: Sequence[Table]) -> Layout | None:
    column = plain.table.column
    if not ((at := column("history_date")) and (row := column("history_id")) and column("history_type")):
        return None
    user = column("history_user_id")
    return replace(
        plain,
        library="django-simple-history",
        record_ids=_model_key(plain, tables),
        times=[at],
        sequence=row if row.type in words.INTEGER_TYPES else None,
        authors=[*(_authors(user, tables) if user else ()), *plain.authors],
        where="history_type <> '-'",
    )


def _pghistory(plain: Layout, tables: Sequence[Table]) -> Layout | None:
    column = plain.table.column
    if not ((at := column("pgh_created_at")) and column("pgh_id") and column("pgh_label")):
        return None
    query = None
    contexts = _beside(plain.table, "pghistory_context", tables)
    if contexts and column("pgh_context_id") and not column("pgh_context"):
        query = (
            f"select e.*, c.metadata as pgh_context\nfrom {plain.table.spelling} e\n"
            f"left join {contexts.spelling} c on c.id = e.pgh_context_id"
        )
    authors = []
    if query or column("pgh_context"):
        user, users = "pgh_context ->> 'user'", _beside(plain.table, "auth_user", tables)
        authors += [Author(user, (users.spelling, "id::text", name)) for users, name in _account_names(users)]
        authors += [*(Author(f"pgh_context ->> '{key}'") for key in words.AUTHOR_KEYS), Author(user)]
    record = column("pgh_obj_id")
    return replace(
        plain,
        library="django-pghistory",
        query=query,
        record_ids=[record] if record else _model_key(plain, tables),
        times=[at],
        sequence=column("pgh_id"),
        authors=[*authors, *plain.authors],
        where="pgh_label not like '%delete%'",
    )


def _continuum(plain: Layout, tables: Sequence[Table]) -> Layout | None:
    table = plain.table
    transactions = _beside(table, "transaction", tables)
    if not (transactions and (step := table.column("transaction_id")) and table.column("operation_type")):
        return None
    joined = {}
    for name in ("issued_at", "user_id"):
        if column := transactions.column(name):
            alias = f"transaction_{name}" if table.column(name) else name
            joined[name] = replace(column, name=alias, spelling=alias)
    if "issued_at" not in joined:
        return None
    selected = ", ".join(
        f"t.{name}" + (f" as {each.name}" if each.name != name else "") for name, each in joined.items()
    )
    return replace(
        plain,
        library="SQLAlchemy-Continuum",
        query=f"select v.*, {selected}\nfrom {table.spelling} v\n"
        f"join {transactions.spelling} t on t.id = v.transaction_id",
        columns=(*plain.columns, *joined.values()),
        record_ids=[column for column in plain.columns if column.in_key and column != step],
        times=[joined["issued_at"]],
        stored_timezone="UTC",
        sequence=step,
        authors=[*(_authors(joined["user_id"], tables) if "user_id" in joined else ()), *plain.authors],
        where="operation_type <> 2",
    )


def _authors(column: Column, tables: Sequence[Table]) -> Iterator[Author]:
    accounts = next((table for table in tables if column.refers_to[:1] == (table.spelling,)), None)
    for table, name in _account_names(accounts):
        yield Author(column.spelling, (table.spelling, column.refers_to[1], name))
    yield Author(column.spelling)


def _account_names(accounts: Table | None) -> list[tuple[Table, str]]:
    if not accounts or not all(column.readable for column in accounts.columns if column.in_key):
        return []
    names = named(accounts.columns, words.ACCOUNT_NAME, words.TEXT_TYPES)
    return [(accounts, column.spelling) for column in names if column.readable][:2]


def _model_key(plain: Layout, tables: Sequence[Table]) -> Sequence[Column]:
    """Django's history libraries copy the model's primary key under its own name."""
    live = _live_table(plain.table, tables)
    names = [column.name for column in live.columns if column.in_key] if live else ["id"]
    return [column for column in plain.columns if column.name in names] or plain.record_ids


def _stem(table: Table) -> str:
    return re.sub(words.HISTORY_AFFIX, "", table.name, flags=re.IGNORECASE)


def _live_table(table: Table, tables: Sequence[Table]) -> Table | None:
    others = [each for each in tables if each != table]
    return _beside(table, _stem(table), others) or _beside(table, f"{_stem(table)}s", others)


def _beside(table: Table, name: str, tables: Sequence[Table]) -> Table | None:
    """The table of that name, in the same schema if there is one there."""
    return min((each for each in tables if each.name == name), key=lambda t: t.schema != table.schema, default=None)
