"""The queries in sql/."""

from functools import cache

from psycopg import sql

from monitor.files import shipped_text

NAME = r'(?:"(?:[^"]|"")+"|[\w$]+)'
"""A pattern for one identifier."""


@cache
def _template(name: str) -> sql.SQL:
    return sql.SQL(shipped_text("sql", f"{name}.sql"))


def query(name: str, /, **parts: object) -> sql.Composed:
    """Fill in a file's {names}: `sql` objects as they are, and any other value as a literal.

    Nothing is bound as a parameter, so a % or : in the operator's own SQL stays what it is.
    """
    return _template(name).format(**parts)


def operators_sql(text: str) -> sql.Composed:
    """SQL from the config, in brackets that a trailing comment cannot swallow."""
    return sql.SQL("({}\n)").format(sql.SQL(text.rstrip("; \t\r\n")))


def bracketed(text: str) -> str:
    return operators_sql(text).as_string()


def quoted(*names: str) -> str:
    return sql.Identifier(*names).as_string()


def literal(text: str) -> str:
    return sql.Literal(text).as_string().strip()
