"""`monitor init` on histories of many shapes. Repeats run in-process; the interface is tried with the real command."""

import json
import os
import pty
import select
import subprocess
import sys
import tomllib
from pathlib import Path

import psycopg
import pytest
from psycopg import sql
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from monitor import config
from monitor.errors import InputError, RoleRefusedError
from monitor.onboarding.interview import Interview
from monitor.onboarding.proposal import propose
from tests.conftest import ROOT
from tests.recipes.counts import initialised, measured

NOTES = "'Cough.' || E'\\n\\nNext appointment: ' || line"


def history(database, table="note_history", records=12, **changes):
    """Records, each drafted by the AI and then corrected. A column is SQL over n, v, line and at, or None."""
    columns = {"record_id": "n", "version": "v", "recorded_at": "at", "author": "(ARRAY['ai', 'dr'])[v]", "note": NOTES}
    selected = [f"{value} AS {quoted(name)}" for name, value in (columns | changes).items() if value]
    database.admin.execute(f"""
        CREATE TABLE {table} AS SELECT {", ".join(selected)}
        FROM generate_series(1, {records}) n, generate_series(1, 2) v,
             LATERAL (SELECT v || ' May' AS line, timestamptz '2026-03-03Z' + (n * 9 + v) * interval '1 min' AS at) s
    """)


def quoted(name):
    return sql.Identifier(name).as_string()


def proposed(database, **given):
    """The [history] section, and the keys that are marked to be checked, with the reasons."""
    interview = Interview({"timezone": "UTC", **given}, None)
    text = propose(database.url, interview, Path("config.toml")).text
    return tomllib.loads(text)["history"], dict(interview.doubts)


def as_text(note):
    return f"replace({sql.Literal(note).as_string()}, 'LINE', line)"


@pytest.mark.parametrize(
    ("note", "cast", "format", "labels"),
    [
        ("Cough.\n\n**NEXT APPOINTMENT:** LINE", "text", "text", ["Next appointment"]),
        ("咳。\n\n【次回予約】LINE", "varchar", "text", ["次回予約"]),
        ("BP <140, <b>stable</b>\n\n## Follow-up\nLINE", "text", "text", ["Follow-up"]),
        ("Follow-up: rest\n\nNext visit: LINE", "text", "text", ["Next visit"]),
        ("[Plan] rest\n[Next visit] LINE", "text", "text", ["Next visit"]),
        ("<h2>Plan</h2><p>Rest</p><h2>Next appointment</h2><p>LINE</p>", "text", "html", ["Next appointment"]),
        ("咳<br>次回受診：LINE", "text", "html", ["次回受診"]),
        ('{"plan": {"nextAppointment": "LINE"}}', "jsonb", "json", ["Next appointment"]),
        (json.dumps({"所見": "<p>咳</p>", "次回予約": "LINE"}), "text", "json", ["次回予約"]),
    ],
)
def test_the_format_and_labels_are_found(database, note, cast, format, labels):
    history(database, note=f"{as_text(note)}::{cast}")
    found, _ = proposed(database)
    assert (found["note"], found["format"], found["labels"]) == ("note", format, labels)


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({}, {"record_id": "record_id", "recorded_at": "recorded_at", "sequence": "version", "is_ai": "author = 'ai'"}),
        (
            {"note": None, "next_appointment_line": "line", "plan": "'rest'", "status": "v::text", "saves": "v"},
            {"line": "next_appointment_line", "rest": ["plan"]},
        ),
        ({"note": None, "次回予約": "line", "所見": "'咳'"}, {"line": "次回予約", "rest": ["所見"]}),
        ({"note": "'Cough'", "nextVisit": "current_date + v"}, {"line": "nextVisit", "rest": ["note"]}),
        (
            {"note": None, "next_visit": "line", "history_of_illness": "'a'", "mental_state": "'b'", "reason": "'c'"},
            {"rest": ["history_of_illness", "mental_state", "reason"]},
        ),
        (
            {
                "note": None,
                "review_by": "line",
                "history": "'Cough for ' || n || ' days now'",
                "hand": "n % 3 || 'a' || v",
            },
            {"line": "review_by", "rest": ["history"]},
        ),
        ({"next_appointment": "NULL::text"}, {"note": "note"}),
        ({"record_id": None, "patient_id": "n / 3", "noteId": "n"}, {"record_id": "noteId"}),
        ({"recorded_at": None, "updated_at": "now()", "stamp": "at"}, {"recorded_at": "stamp"}),
        ({"author": None, "is_ai": "v = 1"}, {"is_ai": "is_ai"}),
        ({"author": "(ARRAY['o''brien-bot', 'ai.tanaka'])[v]"}, {"is_ai": "author = 'o''brien-bot'"}),
        ({"author": "(ARRAY[NULL, 'dr'])[v]"}, {"is_ai": "author is null"}),
        ({"author": None, "changed_by": "v + 6"}, {"is_ai": "changed_by = '7'"}),
        ({"author": "(ARRAY['ai', 'migration'])[v]"}, {"is_system": "author = 'migration'"}),
        (
            {"op": "CASE WHEN v = 1 THEN 'I' WHEN n = 1 THEN 'D' ELSE 'U' END"},
            {"where": "coalesce(lower(op::text), '') not in ('d')"},
        ),
        ({"is_deleted": "false"}, {"where": "is_deleted is not true"}),
        (
            {"fired_rule": "'a'", "model_version": "'v1'", "clinic": "'east'", "clinician": "'dr'"},
            {"rule": "fired_rule", "release": "model_version", "segment": "clinic"},
        ),
    ],
)
def test_the_columns_are_found(database, columns, expected):
    history(database, **columns)
    found, _ = proposed(database)
    assert {key: found.get(key) for key in expected} == expected


def test_a_mark_that_begins_records_is_not_a_deletion(database):
    history(database, action="(ARRAY['D', 'S'])[v]")
    assert "'d'" not in proposed(database)[0]["where"]


@pytest.mark.parametrize(
    ("columns", "given", "key", "said"),
    [
        ({"recorded_at": "at::timestamp"}, {}, "stored_timezone", "A guess"),
        ({"author": "(ARRAY['ai', NULL])[v]"}, {}, "is_ai", "no account"),
        ({"assessment": "'Asthma'"}, {}, "note", "assessment go unseen"),
        ({"next_appointment": "line", "note": None}, {}, "rest", "every change to the line"),
        (
            {"next_appointment": "line", "note": "'Cough for ' || n % 2 * v || ' days now'", "weight": "n % 2 * v"},
            {},
            "rest",
            "change weight",
        ),
        ({"note": "'Cough'", "comeback": "line"}, {}, "line", "a day to come"),
    ],
)
def test_a_guess_is_marked(database, columns, given, key, said):
    history(database, **columns)
    assert said in proposed(database, **given)[1][key]


@pytest.mark.parametrize(
    ("columns", "given", "said"),
    [
        ({"record_id": "n * 2 + v"}, {"is_ai": "version = 1"}, "second version"),
        ({"recorded_at": "now()"}, {}, "one time"),
        ({}, {"is_ai": "author = 'AI'"}, "no sampled version"),
        ({}, {"is_ai": "true"}, "every sampled version"),
        ({}, {"ai": ("quill",)}, "no sampled version was written by quill.*ai began 12"),
        ({"author": "CASE WHEN v = 2 THEN 'dr' WHEN n < 7 THEN 'ai' ELSE 'quill' END"}, {}, "--ai"),
        ({"note": as_text("Cough.\n\nBooked: LINE")}, {"labels": ("Review",)}, "0 of 12"),
        ({"note": f"'Revision ' || v || E'\\n\\n' || {NOTES}"}, {}, "none is a correction"),
        ({"assessment": "'Asthma, stage ' || n % 2 * v || ' of four'"}, {}, "People edit assessment.*--note"),
        ({"next_appointment": "line", "note": "md5(n::text)"}, {}, "fails a check.*encrypted"),
        ({"note": f"CASE WHEN v = 1 OR n > 1 THEN {NOTES} END"}, {}, "deletion rows"),
        ({"valid_to": "at"}, {}, "superseded"),
        (
            {"recorded_at": "timestamp '2026-03-08 20:00' + (n % 2 * 420 + v) * interval '1 min'"},
            {"timezone": "Asia/Tokyo"},
            "--stored-timezone",
        ),
    ],
)
def test_a_reason_to_doubt_the_counts_is_a_refusal(database, columns, given, said):
    history(database, **columns)
    with pytest.raises(InputError, match=f"(?s){said}"):
        proposed(database, **given)


def test_a_line_that_is_rarely_found_is_refused_until_its_share_is_stated(database):
    history(database, records=300, note=f"CASE WHEN n % 30 = 0 THEN {NOTES} ELSE 'Cough ' || n END")
    with pytest.raises(InputError, match=r"(?s)fails a check.*found_in"):
        proposed(database)
    assert proposed(database, found_in=0.03)[0]["found_in"] == 0.03


SOMETIMES = "CASE WHEN v = 2 AND n % {} = 0 THEN {} ELSE {} END"


@pytest.mark.parametrize(
    "values",
    [
        SOMETIMES.format(2, "'Smoker'", "'None'"),
        SOMETIMES.format(6, "'sealed'", "'raw'"),
        SOMETIMES.format(2, "n || ' mg'", "NULL"),
        SOMETIMES.format(2, "n", "70"),
    ],
)
def test_a_column_that_may_be_a_status_or_part_of_the_note_is_asked_for(database, tmp_path, values):
    history(database, note="'Cough'", next_appointment="line", extra=values)
    with pytest.raises(InputError, match=r"(?s)extra.*--rest note --rest extra"):
        proposed(database)
    ((together,),) = database.admin.execute(
        "SELECT count(*) FROM (SELECT DISTINCT record_id, extra FROM note_history) s"
    )
    for rest, corrected in ((("note",), 12), (("note", "extra"), 24 - together)):
        assert measured(initialised(database.url, tmp_path, rest=rest))[0].figures.corrected == corrected


@pytest.mark.parametrize(("answer", "rest"), [("yes", ["note", "extra"]), ("no", ["note"])])
def test_on_a_terminal_that_is_a_question(database, answer, rest):
    history(database, note="'Cough'", next_appointment="line", extra=SOMETIMES.format(2, "'Smoker'", "'None'"))
    interview = Interview({"timezone": "UTC", "ai": ("ai",)}, lambda question: "extra" in question.text and answer)
    assert tomllib.loads(propose(database.url, interview, Path("config.toml")).text)["history"]["rest"] == rest


@pytest.mark.parametrize(
    ("columns", "flag"),
    [
        ({"extra": SOMETIMES.format(2, "'Smoker'", "'None'")}, "--note"),
        ({"note": f"jsonb_build_object('next_visit', line, 'extra', {SOMETIMES.format(2, 1, 0)})"}, "--ignore extra"),
    ],
)
def test_so_is_such_a_value_beside_or_inside_a_whole_note(database, columns, flag):
    history(database, **columns)
    with pytest.raises(InputError, match=f"(?s)extra.*{flag}"):
        proposed(database)


@pytest.mark.parametrize(
    "columns",
    [
        {"extra": SOMETIMES.format(2, "'signed'", "'draft'")},
        {"is_signed": SOMETIMES.format(2, "true", "false")},
        {"extra": "(ARRAY['raw', 'sealed'])[v]"},
        {"search": SOMETIMES.format(2, "'b'::tsvector", "'a'")},
        {"next_visit_on": SOMETIMES.format(2, "date '2026-05-02'", "date '2026-05-01'")},
    ],
)
def test_what_is_surely_no_part_of_the_note_is_left_out(database, columns):
    history(database, note="'Cough'", next_appointment="line", **columns)
    assert proposed(database)[0]["rest"] == ["note"]


def test_a_short_text_that_is_edited_only_apart_from_the_line_is_part_of_the_note(database):
    line = "CASE WHEN n % 2 = 0 THEN '1 May' ELSE line END"
    history(database, note="'Cough'", next_appointment=line, extra=SOMETIMES.format(2, "'Smoker'", "'None'"))
    assert proposed(database)[0]["rest"] == ["note", "extra"]


def test_a_value_that_only_drafts_have_is_left_out(database):
    history(database, note="'Cough'", next_appointment="line", confidence="CASE v WHEN 1 THEN n / 13.0 END")
    database.admin.execute("""INSERT INTO note_history SELECT record_id, 3, recorded_at + '1s', author, note,
        next_appointment FROM note_history WHERE version = 2""")
    assert proposed(database)[0]["rest"] == ["note"]


def test_the_ai_may_have_several_accounts(database):
    history(database, author="CASE WHEN v = 2 THEN 'dr' WHEN n < 7 THEN 'nib' ELSE 'quill' END")
    found, doubts = proposed(database, ai=("Quill", "nib"))
    assert (found["is_ai"], found["clinician"], doubts) == ("author in ('nib', 'quill')", "author", {})


def test_a_note_without_a_label_is_read_by_its_sentence(database):
    history(database, note="'Seen 3 weeks ago for a cough. She will follow up in ' || v + 1 || ' weeks.'")
    assert proposed(database)[0]["note"] == "note"


@pytest.mark.parametrize(
    "columns",
    [
        {"context": """'{"type": "web", "content": "x"}'::jsonb"""},
        {
            "note": """jsonb_build_object('type', 'doc', 'content', replace('[{"type": "paragraph", "content":
                [{"type": "text", "text": "Next appointment: LINE"}]}]', 'LINE', line)::jsonb)"""
        },
    ],
    ids=["beside the note", "an editor's tree"],
)
def test_json_that_resembles_a_tables_row_makes_no_log(database, columns):
    history(database, **columns)
    database.admin.execute("CREATE TABLE files (id int PRIMARY KEY, type text, content text)")
    found, _ = proposed(database)
    assert (found["note"], found["labels"], found.get("layout")) == ("note", ["Next appointment"], None)


def test_a_draft_may_be_streamed_into_a_row_that_a_person_opened(database):
    history(database)
    database.admin.execute("""INSERT INTO note_history SELECT record_id, -n, recorded_at - n * interval '1s',
        CASE n WHEN 9 THEN 'dr' ELSE 'ai' END, left(note, 9 - n) FROM note_history, generate_series(1, 9) n
        WHERE version = 1""")
    assert proposed(database, ai=("ai",))[0]["is_ai"] == "author = 'ai'"


def test_a_status_inside_a_json_note_is_ignored(database):
    history(database, note="jsonb_build_object('next_appointment', line, 'phase', (ARRAY['raw', 'sealed'])[v])")
    assert proposed(database)[0]["ignore"] == ["phase"]


@pytest.mark.parametrize(
    ("columns", "fields"),
    [
        (
            {"note": as_text("Okada's cough\n\nMedications:\n- Aspirin\n\nNext appointment: LINE")},
            [{"name": "medications", "labels": ["Medications"]}],
        ),
        (
            {"note": "'Cough'", "next_visit": "line", "処方": "'Aspirin'", "addendum": "NULL::text"},
            [{"name": "処方", "column": "処方"}],
        ),
    ],
)
def test_fields_are_proposed(database, columns, fields):
    history(database, **columns)
    text = propose(database.url, Interview({"timezone": "UTC"}, None), Path("config.toml")).text
    assert tomllib.loads(text)["fields"] == fields


def test_a_segment_is_reached_through_foreign_keys(database, tmp_path):
    history(database, visit="n")
    database.admin.execute("""
        CREATE TABLE departments (id int PRIMARY KEY, name text); INSERT INTO departments VALUES (0, 'ENT'), (1, 'Eye');
        CREATE TABLE visits (id int PRIMARY KEY, name text, unit int REFERENCES departments);
        INSERT INTO visits SELECT n, 'Okada', n % 2 FROM generate_series(1, 12) n;
        ALTER TABLE note_history ADD FOREIGN KEY (visit) REFERENCES visits""")
    cells = measured(initialised(database.url, tmp_path))[0].figures.cells.records
    assert {cell.segment: records for cell, records in cells.items()} == {"ENT": 6, "Eye": 6}


def test_a_plain_history_leaves_only_is_ai_to_check(database):
    history(database, valid_to="CASE WHEN v = 1 THEN at END")
    assert list(proposed(database)[1]) == ["is_ai"]


@pytest.mark.parametrize(
    ("columns", "flag", "given"),
    [
        ({"author": None}, "--is-ai", {"first_version_is_ai": True}),
        ({"author": "'app'"}, "--is-ai", {"is_ai": "version = 1"}),
        ({"note": as_text("Mrs Okada returns: LINE")}, "--label", {"labels": ("Mrs Okada returns",)}),
        ({"note": "'Cough'", "comeback": "'when able, ' || v"}, "--line", {"line": "comeback"}),
        ({"record_id": None, "patient_id": "n"}, "--record-id", {"record_id": "patient_id"}),
    ],
)
def test_what_cannot_be_known_names_its_flag(database, columns, flag, given):
    history(database, **columns)
    with pytest.raises(InputError, match=flag) as refusal:
        proposed(database)
    assert "Okada" not in str(refusal.value)
    found, _ = proposed(database, **given)
    assert given.keys() <= found.keys()


def test_the_history_is_told_from_other_tables(database):
    history(database, "patient_record_history", note="'Moved house'")
    history(database, "notes", record_id="n * 2 + v")
    history(database, "drafts")
    database.admin.execute("CREATE MATERIALIZED VIEW old_note_history AS TABLE drafts WITH NO DATA")
    found, doubts = proposed(database)
    assert found["table"] == "drafts"
    assert "table" not in doubts


def test_pghistory_may_know_the_ai_by_its_django_user(database):
    database.admin.execute("CREATE TABLE auth_user (id, username) AS VALUES (1, 'scribe-bot'), (2, 'dr-sato')")
    event = {"pgh_id": "v", "pgh_obj_id": "n", "pgh_created_at": "at", "pgh_label": "'update'"}
    history(database, author=None, pgh_context="jsonb_build_object('user', v)", **event)
    found, doubts = proposed(database)
    assert found["is_ai"] == "pgh_context ->> 'user' in (select id::text from auth_user where username = 'scribe-bot')"
    assert list(doubts) == ["is_ai"]


def test_columns_that_the_role_may_not_read_are_named(database):
    history(database, diagnosis="'Asthma'")
    database.admin.execute(f"REVOKE SELECT ON note_history FROM {database.role}")
    database.admin.execute(f"GRANT SELECT (record_id, recorded_at, author, note) ON note_history TO {database.role}")
    assert "may not read version, diagnosis" in proposed(database)[1]["table"]


def test_a_rival_table_is_named(database):
    history(database, "a_history")
    history(database, "b_history")
    with pytest.raises(InputError, match=r"--table.*a_history; b_history"):
        proposed(database)
    assert proposed(database, table="public.B_HISTORY")[0]["table"] == "b_history"


def test_an_empty_history_is_configured_from_flags(database):
    history(database)
    database.admin.execute("TRUNCATE note_history")
    found, doubts = proposed(database, is_ai="author = 'ai'", labels=("Next appointment",))
    assert found["note"] == "note"
    assert "no rows" in doubts["table"]


@pytest.mark.parametrize("name", ['a"; DROP TABLE x; --', "a\n[email]\x7f", "{0} %s \\ '''", " 記録 "])
def test_names_stay_text(database, tmp_path, cli, name):
    table = f"{quoted(name)}.{quoted(name + ' History')}"
    database.admin.execute(f"CREATE SCHEMA {quoted(name)}")
    history(database, table, note=None, next_appointment="line", **{name: "'Cough'", f"{name}n": "1"})
    database.admin.execute(f"GRANT USAGE ON SCHEMA {quoted(name)} TO {database.role}")
    database.admin.execute(f"GRANT SELECT ON {table} TO {database.role}")
    assert cli("init", database.url).returncode == 0
    assert config.load(tmp_path / "config.toml").email is None
    result = cli("report", "--week", "2026-W10", "--json")
    assert json.loads(result.stdout)["weeks"][-1]["corrected"] == 12


@pytest.mark.parametrize(
    "spell",
    [
        lambda url: [url.replace("@", ":hunter%402@", 1)],
        lambda url: [f"{url}{'&' if '?' in url else '?'}pass%77ord=hunter2&sslpassword=hunter3"],
        lambda url: [make_conninfo(url, password="hunter 2")],
        lambda url: make_conninfo(url, password="hunter2").split(),
    ],
)
def test_the_password_is_neither_written_nor_shown(database, cli, tmp_path, spell):
    history(database)
    result = cli("init", *spell(database.url))
    text = (tmp_path / "config.toml").read_text(encoding="utf-8")
    assert "hunter" not in text + result.stdout + result.stderr
    assert "password was not written" in result.stderr
    assert conninfo_to_dict(tomllib.loads(text)["database"]["url"]) == conninfo_to_dict(database.url)


@pytest.mark.parametrize(
    ("machine", "of_database", "expected"),
    [("Europe/Oslo", "Asia/Tokyo", "Asia/Tokyo"), ("Europe/Oslo", "UTC", "Europe/Oslo"), ("UTC", "UTC", "UTC")],
)
def test_the_time_zone_is_a_marked_guess(database, cli, tmp_path, machine, of_database, expected):
    history(database)
    database.admin.execute(f"ALTER DATABASE {database.name} SET timezone = '{of_database}'")
    result = cli("init", env={"TZ": machine, "MONITOR_CONFIG": "new/x.toml", "MONITOR_DATABASE_URL": database.url})
    above, found, _ = (tmp_path / "new/x.toml").read_text(encoding="utf-8").partition(f'timezone = "{expected}"')
    assert found
    assert "CHECK: A guess" in above
    assert "CHECK timezone" in result.stderr


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--timezone", "Tokyo"], "--timezone"),
        (["--table", "nowhere"], "--table"),
        (["--is-ai", "writer = 'ai'"], "--is-ai"),
        (["--where", "deleted"], "--where"),
        (["--note", "body"], "--note"),
        (["--line", "note", "--label", "Plan"], "--line does not go with --label"),
        (["--format", "rtf"], "--format"),
    ],
)
def test_a_wrong_flag_is_named_and_nothing_is_written(database, cli, tmp_path, flags, said):
    history(database)
    result = cli("init", database.url, *flags)
    assert (result.returncode, list(tmp_path.iterdir())) == (2, [])
    assert said in result.stderr


def test_a_file_is_never_overwritten(database, cli, tmp_path):
    history(database)
    (tmp_path / "config.toml").write_text("mine")
    assert cli("init", database.url).returncode == 2
    assert (tmp_path / "config.toml").read_text() == "mine"


@pytest.mark.parametrize("flags", [[], ["--table", "note_history"]])
def test_a_role_that_can_write_gets_the_sql_for_one_that_cannot(database, cli, tmp_path, flags):
    history(database)
    database.admin.execute(f"GRANT UPDATE ON note_history TO {database.role}")
    with psycopg.connect(database.admin_url) as blocker:
        blocker.execute("LOCK note_history")  # Any attempt to read it would end in exit code 4.
        result = cli("init", database.url, *flags)
    assert (result.returncode, list(tmp_path.iterdir())) == (3, [])
    assert ("ALL TABLES" in result.stdout) == (not flags)
    database.admin.execute(result.stdout.replace("monitor_ro", f"{database.role}_new"))
    assert cli("init", database.server.url(database.name, f"{database.role}_new")).returncode == 0


def test_a_role_without_grants_is_told_which_it_needs(database):
    history(database)
    database.admin.execute(f"REVOKE SELECT ON note_history FROM {database.role}")
    with pytest.raises(RoleRefusedError, match=r"GRANT SELECT ON \S*note_history"):
        proposed(database)


def test_on_a_terminal_it_asks_only_what_it_cannot_know(database, tmp_path):
    history(database, "a_history", note=as_text("Booked: LINE"))
    history(database, "b_history", note=as_text("Booked: LINE"))
    dialogue = [
        ("[a_history]: ", "2"),
        ("Where is the line?", ""),
        ("names the line?", "Booked"),
        ("[author = 'ai']: ", "writer = 'ai'"),
        ("[author = 'ai']: ", ""),
        ("clinic in?", "Tokyo"),
        ("clinic in?", "Asia/Tokyo"),
    ]
    ours, theirs = pty.openpty()
    command, env = [sys.executable, "-m", "monitor", "init", database.url], {**os.environ, "PYTHONPATH": str(ROOT)}
    with subprocess.Popen(command, cwd=tmp_path, env=env, stdin=theirs, stdout=theirs, stderr=theirs) as process:
        try:
            for prompt, answer in dialogue:
                shown = b""
                while prompt.encode() not in shown:
                    assert select.select([ours], [], [], 30)[0], shown
                    shown += os.read(ours, 4096)
                os.write(ours, f"{answer}\n".encode())
            assert process.wait(30) == 0
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)
    written = config.load(tmp_path / "config.toml")
    assert str(written.timezone) == "Asia/Tokyo"
    assert (written.history.table, written.history.labels) == ("b_history", ("Booked",))
    assert written.history.is_ai == "author = 'ai'"
