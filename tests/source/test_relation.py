"""The config's names and SQL, held against the database."""

import pytest
from psycopg import sql

from monitor.errors import InputError, RoleRefusedError
from tests.source.clinic import opened, proof_of, set_up

EXTRAS = "ALTER TABLE history ADD naive timestamp, ADD day date, ADD body json;"


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"table": "histroy"}, "history.table: there is no table or view histroy .* Did you mean history"),
        ({"table": "clinic.history"}, "no table or view clinic.history .* Did you mean history"),
        ({"table": "history; DROP TABLE history"}, "history.table"),
        ({"table": "a.b.c.d"}, "history.table"),
        ({"query": "SELECT * FROM histroy"}, 'history.query: relation "histroy" does not exist'),
        ({"query": "SELECT * FROM history; SELECT 1"}, "history.query: syntax error"),
        ({"query": "WITH gone AS (DELETE FROM history RETURNING *) TABLE gone"}, "history.query: WITH clause"),
        ({"query": "SELECT *, line FROM history"}, "history.line: the query has several columns called line"),
        ({"line": "lines"}, r"history.line: there is no column lines. Did you mean line\?"),
        ({"line": "lower(line)"}, "history.line: there is no column"),
        ({"rest": ["LINE"]}, "history.rest: LINE is the line's own column"),
        ({"rule": "LINE"}, "history.rule: LINE holds ids or note text"),
        ({"segment": '"record_id"'}, "history.segment: .* holds ids or note text"),
        ({"is_ai": "author\xa0= 'ai'"}, "history.is_ai: .*no-break"),
        ({"is_ai": "author = ‘ai’"}, "history.is_ai: .*curly"),
        ({"recorded_at": "day"}, "history.recorded_at: day is date"),
        ({"recorded_at": "naive"}, "history.stored_timezone: is required"),
        ({"record_id": "body"}, "history.record_id: .*ordering operator for type json"),
        ({"is_ai": "author"}, "history.is_ai: must be type boolean, not type text"),
        ({"is_ai": "autor = 'ai'"}, 'history.is_ai: column "autor" does not exist.*history.author'),
        ({"is_system": "author = 'job"}, "history.is_system: unterminated quoted string"),
        ({"where": "count(*) > 1"}, "history.where: aggregate functions"),
        ({"where": "sequence = 'first'"}, "history.where: invalid input syntax"),
    ],
)
def test_a_mistake_names_its_key(database, keys, said):
    set_up(database, EXTRAS)
    with pytest.raises(InputError, match=said):
        proof_of(database.url, **keys)


def test_all_mistakes_come_at_once(database):
    set_up(database)
    keys = {"record_id": "a", "rest": ["b"], "transcript": "d", "rule": "c", "is_ai": "1", "where": "("}
    with pytest.raises(InputError) as error:
        proof_of(database.url, **keys)
    assert [line.split(":")[0] for line in error.value.cause.splitlines()[1:]] == [f"  history.{key}" for key in keys]


def test_a_function_that_the_planner_calls_cannot_quote_a_row(database):
    set_up(database, "CREATE FUNCTION f() RETURNS text STABLE LANGUAGE sql AS 'SELECT min(rest) FROM history'")
    with pytest.raises(InputError) as error:
        proof_of(database.url, query="SELECT * FROM history WHERE sequence = f()::int")
    assert "private" not in str(error.value)


def test_names_are_taken_as_written_or_as_sql_reads_them(database):
    set_up(
        database,
        """CREATE DOMAIN moment AS timestamptz; CREATE DOMAIN late_moment AS moment;
        ALTER TABLE history ADD "Saved At" late_moment, ADD "Rule" text, ADD rule int, ADD "100%{x}" text""",
    )
    with opened(database.url, table="PUBLIC.History", recorded_at="Saved At", rest=["100%{x}"]) as source:
        types = {name: source.relation.type_of(name) for name in ('"Saved At"', "Rule", '"Rule"', "RULE")}
        assert types == {'"Saved At"': "timestamptz", "Rule": "text", '"Rule"': "text", "RULE": "int4"}
        assert source.relation.column("LINE") == sql.Identifier("line")


@pytest.mark.parametrize(
    "keys",
    [
        {"query": "SELECT * FROM history WHERE line LIKE 'Oct%' -- only these"},
        {"query": "WITH h AS (TABLE history) SELECT *, 1 AS twice, 2 AS twice FROM h;\n"},
        {"is_ai": "EXISTS (SELECT FROM history other WHERE other.author = history.author)"},
        {"recorded_at": "naive", "stored_timezone": "UTC"},
    ],
)
def test_sql_as_people_write_it(database, keys):
    set_up(database, EXTRAS)
    with opened(database.url, **keys) as source:
        assert source.connection.execute(source.relation.select([sql.SQL("count(*)")])).fetchone() == (2,)


def test_a_transcript_query_goes_through_the_same_proof(database):
    set_up(database, "CREATE TABLE talks (record_id bigint, transcript text)")
    keys = {"transcript_query": "SELECT record_id, transcript FROM talks"}
    with opened(database.url, transcripts=True, **keys) as source:
        assert source.proof.tables == ("public.history", "public.talks")
        assert source.transcripts.columns == {"record_id": "int8", "transcript": "text"}

    database.admin.execute("ALTER TABLE talks ENABLE ROW LEVEL SECURITY")
    assert proof_of(database.url, **keys).tables == ("public.history",)
    with pytest.raises(RoleRefusedError, match=r"row-level security on public\.talks"):
        proof_of(database.url, transcripts=True, **keys)


@pytest.mark.parametrize(
    ("column", "key", "said"),
    [
        ("(record_id, 1)", "record_id", "odd::text"),
        ("ARRAY[record_id]", "record_id", "odd::text"),
        ("convert_to(line, 'UTF8')", "line", "convert_from"),
    ],
)
def test_a_type_that_cannot_be_read_comes_with_its_cast(database, column, key, said):
    set_up(database)
    with pytest.raises(InputError, match=said):
        proof_of(database.url, query=f"SELECT *, {column} AS odd FROM history", **{key: "odd"})
