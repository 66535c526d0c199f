"""`monitor backfill` on histories of other shapes, and beyond one server, with every answer checked.

python benchmarks/shapes.py [--records 100000] [--runs 3] [--only WORD]
"""

import argparse
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from typing import Any

import psycopg
from harness import COLUMNS, NOTES, SECTIONS, Timing, Workload, heading, median_of, row, workload

from monitor.demo.cluster import throwaway_cluster

SOURCE = "examination_record_history"
KEYS = "record_id, version, recorded_at, author, fired_rule, release, clinic"
INDEXES = "create index on shaped (record_id);\ncreate index on shaped (recorded_at)"
SHAPED, SHAPED_NOTES = COLUMNS | {"table": "shaped"}, NOTES | {"table": "shaped"}
JOINED = """
    select h.record_id, h.version, h.recorded_at, s.is_bot, h.next_appointment_line, h.body, h.fired_rule, h.release,
           c.name as clinic
    from examination_record_history h join shaped s on s.login = h.author join site c on c.code = h.clinic
"""


def table(select: str, indexes: str = INDEXES) -> str:
    return f"create table shaped as {select};\n{indexes}"


def notes(expression: str) -> str:
    return table(f"select {KEYS}, {expression} as note from {SOURCE}")


def as_html(text: str) -> str:
    return f"'<p>' || regexp_replace({text}, E'\\n+', '</p><p>', 'g') || '</p>'"


def as_editors_json(text: str) -> str:
    return f"""jsonb_build_object('type', 'doc', 'content', (
        select jsonb_agg(jsonb_build_object('type', 'paragraph', 'content',
                                            jsonb_build_array(jsonb_build_object('type', 'text', 'text', line))))
        from string_to_table({text}, E'\\n') line where line <> ''))"""


LINE, JAPANESE_BODY = "next_appointment_line", "translate(body, 'aeiounrst', '咳熱痛腫薬ですのを')"
LONG_BODY = "body || E'\\n\\n' || (select string_agg(md5((record_id + n)::text), ' ') from generate_series(1, 240) n)"
LABELLED = f"E'\\n\\nNext appointment: ' || {LINE}"
EDITED_BODY = """body || case when version > 1 and record_id % 100 < 72
    and record_id in (select record_id from planted where event = 'untouched') then ', and rest' else '' end"""
SENTENCES = """(select string_agg(initcap(left(md5((record_id + n)::text), 7)) || ' was seen today, and the dose of '
    || n || ' mg stays as it is; BP 12' || n % 10 || E'/80, no new symptoms, and none is expected.\\n', '')
    from generate_series(1, 28) n)"""
LONG_EDITED_NOTE = f"E'History:\\n' || {SENTENCES} || E'\\n' || {EDITED_BODY} || {LABELLED}"
MORE_HEADINGS = [
    f"{organ} {aspect}"
    for organ in ("Heart", "Lung", "Skin", "Knee")
    for aspect in ("history", "findings", "results", "advice")
]
MORE_SECTIONS = " || ".join(
    f"E'{name}:\\nno change since visit ' || record_id % 9 || E'\\n\\n'" for name in MORE_HEADINGS
)
SHAPES: dict[str, tuple[str, Mapping[str, object]]] = {
    "Line in a column": ("", COLUMNS),
    "No index on the time": (table(f"table {SOURCE}", "create index on shaped (record_id)"), SHAPED),
    "No index at all": (table(f"table {SOURCE}", ""), SHAPED),
    "uuid ids": (
        table(f"select md5(record_id::text)::uuid as id, * from {SOURCE}", INDEXES.replace("record_id", "id")),
        SHAPED | {"record_id": "id"},
    ),
    "A `query` with two joins": (
        table(f"select distinct author as login, author = 'ai' as is_bot from {SOURCE}", "")
        + f";\ncreate table site as select distinct clinic as code, upper(clinic) as name from {SOURCE}",
        COLUMNS | {"table": None, "query": JOINED, "is_ai": "is_bot"},
    ),
    "50 autosaves a record": (
        table(f"""
            select record_id, 100 * version + n as version, recorded_at + n * interval '1 s' as recorded_at, author,
                   fired_rule, release, clinic, {LINE}, body
            from {SOURCE}, generate_series(0, case when version = 2 then 49 else 0 end) n
        """),
        SHAPED,
    ),
    "200 sites and 2,000 clinicians": (
        table(f"""
            select record_id, version, recorded_at, fired_rule, release, {LINE}, body, 'site-' || who % 200 as clinic,
                   case when author = 'ai' then author else 'clinician-' || who end as author
            from {SOURCE}, abs(hashint8(record_id + 1) % 2000) who
        """),
        SHAPED | {"clinician": "author"},
    ),
    "Partitioned by month": (
        f"create table shaped (like {SOURCE}) partition by range (recorded_at);\n"
        + "".join(
            f"create table shaped_{month} partition of shaped for values from ('2026-{month}-01') "
            f"to (timestamptz '2026-{month}-01' + interval '1 month');\n"
            for month in range(1, 13)
        )
        + f"insert into shaped table {SOURCE};\n{INDEXES}",
        SHAPED,
    ),
    "Whole notes": ("", NOTES),
    "Whole notes, 85% of them edited": (notes(f"{EDITED_BODY} || {LABELLED}"), SHAPED_NOTES),
    "Whole notes, 20 fields": (
        notes(f"{MORE_SECTIONS} || body || {LABELLED}"),
        SHAPED_NOTES | {"fields": [*SECTIONS, *MORE_HEADINGS]},
    ),
    "Whole notes, the line an unlabelled sentence": (
        notes(f"body || E'\\n\\nShe will follow up on ' || {LINE}"),
        SHAPED_NOTES,
    ),
    "Whole notes, Japanese": (notes(f"{JAPANESE_BODY} || E'\\n【次回予約】' || {LINE}"), SHAPED_NOTES),
    "Whole notes of 9 KB, TOASTed": (notes(f"{LONG_BODY} || E'\\n\\nNext appointment: ' || {LINE}"), SHAPED_NOTES),
    "Whole notes, jsonb": (
        notes(f"jsonb_build_object('body', body, 'next_appointment', {LINE})"),
        SHAPED_NOTES | {"format": "json"},
    ),
    "Whole notes, HTML": (
        notes(f"'<p>' || replace(body, E'\\n', '</p><p>') || '</p><h3>Next appointment</h3><p>' || {LINE} || '</p>'"),
        SHAPED_NOTES | {"format": "html"},
    ),
    "Whole notes, an editor's JSON": (notes(as_editors_json(f"body || {LABELLED}")), SHAPED_NOTES | {"format": "json"}),
    "4 KB, 85% edited, HTML": (notes(as_html(LONG_EDITED_NOTE)), SHAPED_NOTES | {"format": "html"}),
    "4 KB, 85% edited, an editor's JSON": (notes(as_editors_json(LONG_EDITED_NOTE)), SHAPED_NOTES | {"format": "json"}),
}


@contextmanager
def shaped(loaded: Workload, script: str) -> Iterator[None]:
    loaded.execute(f"{script};\nvacuum analyze;\ncheckpoint")
    yield
    loaded.execute("drop table if exists shaped, site")


@contextmanager
def standby(loaded: Workload) -> Iterator[str]:
    with throwaway_cluster(standby_of=loaded.cluster) as follower:
        yield follower.url(user="reader")


@contextmanager
def shards(loaded: Workload) -> Iterator[None]:
    columns = f"record_id bigint, version int, recorded_at timestamptz, author text, {LINE} text, body text"
    create = f"create table shaped ({columns}, fired_rule text, release text, clinic text)"
    loaded.execute(f"create extension postgres_fdw;\n{create} partition by hash (record_id)")
    with ExitStack() as running:
        for number in range(2):
            shard = running.enter_context(throwaway_cluster())
            remote = running.enter_context(psycopg.connect(shard.url(), autocommit=True))
            remote.execute(f"{create}; {INDEXES}; create role reader login; grant select on shaped to reader".encode())
            loaded.execute(f"""
                create server s{number} foreign data wrapper postgres_fdw options (host '{shard.folder}', port '5432',
                    dbname 'postgres', fetch_size '10000', use_remote_estimate 'true');
                create user mapping for postgres server s{number} options (user 'postgres');
                create user mapping for reader server s{number} options (user 'reader', password_required 'false');
                create foreign table shard{number} partition of shaped for values with (modulus 2, remainder {number})
                    server s{number} options (table_name 'shaped');
                insert into shaped select * from {SOURCE}
                    where satisfies_hash_partition('shaped'::regclass, 2, {number}, record_id)
            """)
            remote.execute("vacuum analyze")
        yield
        loaded.execute("drop table shaped")


def five_years(loaded: Workload) -> str:
    """The same last year, after four more like it."""
    (records,) = loaded.admin.execute("select count(*) from planted").fetchone() or (0,)
    return table(f"""
        select record_id - {records} * back as record_id, recorded_at - back * interval '48 weeks' as recorded_at,
               version, author, fired_rule, release, clinic, {LINE}, body
        from generate_series(4, 0, -1) back, {SOURCE} order by 2
    """)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=100_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", default="", help="run the rows whose name holds this")
    options = parser.parse_args()
    with workload(options.records) as loaded:

        def backfill(history: Mapping[str, object], url: str | None = None) -> Timing:
            return median_of(options.runs, lambda: loaded.backfill(history, url))

        rows: dict[str, tuple[Callable[[], AbstractContextManager[Any]], Callable[[Any], Timing]]] = {
            name: (partial(shaped, loaded, script), partial(backfill, history))
            for name, (script, history) in SHAPES.items()
        }
        rows["From a streaming standby"] = (partial(standby, loaded), partial(backfill, COLUMNS))
        rows["Sharded over two servers"] = (partial(shards, loaded), partial(backfill, SHAPED))
        for name, script, history in (("one year", "", COLUMNS), ("five years", five_years(loaded), SHAPED)):
            rows[f"Weekly `run`, {name} of history"] = (
                partial(shaped, loaded, script),
                lambda _, history=history: loaded.weekly_run(history, options.runs),  # type: ignore[misc]
            )
        heading(f"{options.records:,} records a year", "Seconds", "MB")
        for name, (prepared, run) in rows.items():
            if options.only in name:
                with prepared() as url:
                    timing = run(url)
                row(name, f"{timing.seconds:.2f}", round(timing.megabytes))


if __name__ == "__main__":
    main()
