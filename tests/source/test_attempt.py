"""The report says that a write was refused, so one must really have been tried."""

import psycopg

from tests.source.clinic import proof_of, set_up


def test_the_write_is_run_and_not_only_planned(database, monkeypatch):
    set_up(database)
    execute, refused = psycopg.Connection.execute, []

    def watched(connection, statement, *arguments, **options):
        try:
            return execute(connection, statement, *arguments, **options)
        except psycopg.errors.InsufficientPrivilege:
            refused.append((statement.as_string(connection), connection.read_only))
            raise

    monkeypatch.setattr(psycopg.Connection, "execute", watched)
    proof_of(database.url)
    assert [text for text, read_only in refused if not read_only] == ["DELETE FROM public.history WHERE false"]
