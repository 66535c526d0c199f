"""`init` and the counts, on the layouts that it knows and on others, where it may refuse but not be wrong."""

import re
import tomllib

import pytest

from monitor import config
from monitor.config.layouts import LAYOUTS
from monitor.errors import InputError, RoleRefusedError
from monitor.source.connection import open_source
from tests.conftest import ROOT
from tests.recipes.counts import configured, counted, initialised, measured
from tests.recipes.stores import KNOWN, UNKNOWN, WEEK, build

PAGE = (ROOT / "docs/recipes.md").read_text(encoding="utf-8")
PAPER_TRAIL, ENVERS = re.findall(r"^```toml\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)
AUDITED = {"layout": "audited", "is_note": "auditable_type = 'Note'", "is_ai": "user_id = 4"}
AUDITED |= {"line": "next_appointment", "rest": ["body"]}


def history_of(path):
    return tomllib.loads(path.read_text(encoding="utf-8"))["history"]


@pytest.mark.parametrize("name", KNOWN)
def test_a_known_layout_needs_no_flag(database, tmp_path, name):
    expected = build(database.admin, KNOWN[name])
    path = initialised(database.url, tmp_path)
    assert counted(path) == {WEEK: expected}
    assert "clinician" in history_of(path)


@pytest.mark.parametrize("has_live_table", [True, False])
@pytest.mark.parametrize("name", UNKNOWN)
def test_an_unknown_layout_is_read_rightly_or_refused(database, tmp_path, name, has_live_table):
    expected = build(database.admin, UNKNOWN[name] + ("" if has_live_table else "DROP TABLE notes;"))
    try:
        path = initialised(database.url, tmp_path, ai=("scribe-bot",))
    except InputError as refusal:
        assert re.search("--[a-z]+", refusal.fix)
    else:
        assert counted(path) == {WEEK: expected}


@pytest.mark.parametrize(
    "name", ["whole", "paper_trail_jsonb", "audited", "django_auditlog", "supa_audit", "laravel_auditing"]
)
def test_one_save_that_left_no_version_fails_the_proof(database, tmp_path, name):
    build(database.admin, KNOWN[name] + "UPDATE notes SET next_appointment = '1 May 2027' WHERE id = 13;")
    with pytest.raises(InputError, match=r"In 1 of 54 .* live row in notes \(next_appointment\)"):
        initialised(database.url, tmp_path)


def without_live_table(record_id, rows, operation="NULL"):
    return f"""CREATE TABLE note_history AS SELECT {record_id} AS note_id, at AS saved_at, username AS updated_by,
        {operation}::text AS operation, next_appointment, body FROM saves WHERE op <> 'D' AND {rows};
        DROP TABLE notes;"""


EDITED = "id IN (SELECT id FROM saves WHERE op = 'U')"


@pytest.mark.parametrize(
    ("history", "said"),
    [
        (without_live_table("id", EDITED), "ids .* have no version"),
        (without_live_table("id", "until IS NOT NULL"), "ids .* have no version"),
        (without_live_table("md5(id::text)", EDITED), "Every sampled record was saved again"),
        (without_live_table("md5(id::text)", "until IS NOT NULL", "'UPDATE'"), "begins with an update"),
    ],
    ids=["edited records", "old versions", "edited records under random ids", "old versions under random ids"],
)
@pytest.mark.parametrize("given", [{"ai": ("scribe-bot",)}, {"is_ai": "updated_by = 'scribe-bot'"}], ids=str)
def test_without_a_live_table_a_sign_of_missing_drafts_is_a_refusal(database, tmp_path, history, said, given):
    build(database.admin, history)
    with pytest.raises(InputError, match=f"(?s){said}.*--query"):
        initialised(database.url, tmp_path, **given)


@pytest.mark.parametrize(
    "history",
    [
        without_live_table("id", "true"),
        without_live_table("md5(id::text)", "true"),
        without_live_table("2 * id", "true", "op"),
    ],
    ids=["every id is there", "some drafts are unsaved", "insertions are marked"],
)
def test_a_whole_history_needs_no_live_table(database, tmp_path, history):
    expected = build(database.admin, history)
    assert counted(initialised(database.url, tmp_path)) == {WEEK: expected}


def test_the_query_that_the_refusal_names_vouches_for_a_whole_history(database, tmp_path):
    expected = build(database.admin, without_live_table("2 * id", "true"))
    with pytest.raises(InputError, match=r"--query 'select \* from note_history'"):
        initialised(database.url, tmp_path)
    assert counted(initialised(database.url, tmp_path, query="select * from note_history")) == {WEEK: expected}


@pytest.mark.parametrize(
    "author",
    [
        "'gid://app/User/' || whodunnit",
        "'User:' || whodunnit",
        "CASE WHEN item_id < 30 THEN whodunnit ELSE 'gid://app/User/' || whodunnit END",
        "CASE whodunnit WHEN '1' THEN 'gid://app/Admin/4' ELSE 'gid://app/User/' || whodunnit END",
    ],
    ids=["global ids", "model and key", "keys and then global ids", "another model has the same key"],
)
def test_an_author_may_be_a_reference_to_an_account(database, tmp_path, author):
    admins = "CREATE TABLE admins (id int PRIMARY KEY, username text); INSERT INTO admins VALUES (4, 'sato');"
    expected = build(database.admin, KNOWN["paper_trail"] + f"UPDATE versions SET whodunnit = {author};" + admins)
    assert counted(initialised(database.url, tmp_path, ai=("scribe-bot",))) == {WEEK: expected}


def test_without_differences_the_live_rows_time_shows_a_save_that_left_no_version(database, tmp_path):
    build(database.admin, KNOWN["paper_trail"] + "UPDATE notes SET updated_at = '2026-03-09' WHERE id < 9;")
    with pytest.raises(InputError, match="updated_at in notes is not always the time of an entry"):
        initialised(database.url, tmp_path)


@pytest.mark.parametrize(
    ("name", "pruning"),
    [
        ("paper_trail", "versions WHERE item_id % 10 = 2 AND id IN ({})"),
        ("paper_trail_jsonb", "versions WHERE item_id % 10 = 2 AND id IN ({})"),
        ("audited", "audits WHERE auditable_id % 10 = 2 AND action = 'create'"),
    ],
)
def test_a_log_that_is_pruned_inside_its_records_is_refused(database, tmp_path, name, pruning):
    build(database.admin, KNOWN[name] + f"DELETE FROM {pruning.format('SELECT entry FROM saves WHERE step = 2')};")
    with pytest.raises(InputError, match=r"6 of 60 sampled records"):
        initialised(database.url, tmp_path)


def test_records_that_are_older_than_the_log_are_no_sign_of_pruning(database, tmp_path):
    build(database.admin, KNOWN["audited"] + "DELETE FROM audits WHERE auditable_id < 10 AND action = 'create';")
    assert history_of(initialised(database.url, tmp_path))["layout"] == "audited"


def test_the_ais_account_picks_the_notes_among_likelier_tables(database, tmp_path):
    decoys = "".join(
        f"""CREATE TABLE visit{n}_history AS SELECT id AS record_id, at AS saved_at, 'desk' AS updated_by,
            {"next_appointment AS next_visit, " * (n == 0)} body AS note FROM saves;"""
        for n in range(13)
    )
    renamed = "ALTER TABLE notes RENAME next_appointment TO c1; ALTER TABLE notes RENAME TO t1;"
    renamed += "ALTER TABLE note_versions RENAME next_appointment TO c1; ALTER TABLE note_versions RENAME TO t2;"
    expected = build(database.admin, KNOWN["whole"] + renamed + decoys)
    assert counted(initialised(database.url, tmp_path, ai=("scribe-bot",))) == {WEEK: expected}


def test_a_gap_before_the_live_row_fails_the_proof(database, tmp_path):
    gap = "DELETE FROM notes_history WHERE id = 2 AND updated_by <> 'scribe-bot';"
    build(database.admin, KNOWN["temporal_tables"] + gap + "ALTER TABLE notes DROP updated_at;")
    with pytest.raises(InputError, match="differs from the live row"):
        initialised(database.url, tmp_path)


def test_a_range_shows_old_versions_even_where_the_last_save_changed_nothing(database, tmp_path):
    saved_again = """INSERT INTO notes_history SELECT id, next_appointment, body, status, updated_by, updated_at,
            tstzrange(lower(sys_period), lower(sys_period) + '1s') FROM notes;
        UPDATE notes SET sys_period = tstzrange(lower(sys_period) + '1s', NULL);"""
    expected = build(database.admin, KNOWN["temporal_tables"] + saved_again)
    assert counted(initialised(database.url, tmp_path)) == {WEEK: expected}


def test_an_empty_history_beside_live_notes_is_refused(database, tmp_path):
    build(database.admin, KNOWN["temporal_tables"] + "TRUNCATE notes_history;")
    with pytest.raises(InputError, match="have no version in notes_history"):
        initialised(database.url, tmp_path, is_ai="updated_by = 'scribe-bot'")


def test_ids_that_are_not_the_live_tables_keys_leave_it_out_of_the_proof(database, tmp_path):
    renumbered = "ALTER TABLE note_versions ALTER note_id TYPE text USING 'n' || note_id;"
    expected = build(database.admin, KNOWN["whole"] + renumbered)
    assert counted(initialised(database.url, tmp_path)) == {WEEK: expected}


def test_the_page_lists_every_layout():
    assert [name for name in LAYOUTS if f"`{name}`" not in PAGE] == []


@pytest.mark.parametrize(("script", "text"), [(KNOWN["paper_trail"], PAPER_TRAIL), (UNKNOWN["envers"], ENVERS)])
def test_the_pages_examples(database, tmp_path, script, text):
    expected = build(database.admin, script)
    assert counted(configured(database.url, tmp_path, text)) == {WEEK: expected}


def test_another_models_entries_with_the_same_ids_are_left_out(database, tmp_path):
    others = """CREATE TABLE patients AS SELECT id, 'Okada' AS name, 'x' AS ward FROM notes;
        ALTER TABLE patients ADD PRIMARY KEY (id);
        INSERT INTO versions SELECT id + 1000, 'Patient', item_id, event, '1', created_at + '1 min',
            CASE WHEN object <> '' THEN E'---\\nid: 1\\nname: Okada\\nward: y\\n' END FROM versions;"""
    expected = build(database.admin, KNOWN["paper_trail"] + others)
    assert counted(initialised(database.url, tmp_path)) == {WEEK: expected}


def test_a_log_in_which_no_name_says_whose_entry_it_is(database, tmp_path):
    others = """CREATE TABLE t2 AS SELECT id, 'Okada' AS name, 'x' AS ward FROM notes;
        ALTER TABLE t2 ADD PRIMARY KEY (id);
        INSERT INTO versions SELECT id + 1000, 'Q', item_id, event, '1', created_at + '1 min',
            CASE WHEN object <> '' THEN E'---\\nid: 1\\nname: Okada\\nward: y\\n' END FROM versions;
        ALTER TABLE versions RENAME item_type TO k1; ALTER TABLE notes RENAME TO t1;"""
    expected = build(database.admin, KNOWN["paper_trail"] + others)
    assert counted(initialised(database.url, tmp_path)) == {WEEK: expected}


def test_a_log_that_lost_its_creations_still_knows_the_text_before_an_edit(database, tmp_path):
    emptied = "UPDATE audits SET audited_changes = E'--- {}\\n' WHERE action = 'create';"
    expected = build(database.admin, KNOWN["audited"] + emptied)
    assert counted(configured(database.url, tmp_path, AUDITED)) == {WEEK: expected}


def test_a_malformed_entry_makes_its_record_uncompared(database, tmp_path):
    broken = "UPDATE audits SET audited_changes = E'---\\nbody: [' WHERE auditable_id = 3 AND action = 'update';"
    build(database.admin, KNOWN["audited"] + broken)
    week = measured(configured(database.url, tmp_path, AUDITED))[0].figures
    assert (week.records, week.uncompared, week.corrected) == (54, 1, 17)
    with pytest.raises(InputError, match="1 of 60 sampled records could not be rebuilt"):
        initialised(database.url, tmp_path)


@pytest.mark.parametrize("text", [PAPER_TRAIL, AUDITED])
def test_fields_and_segments_are_read_from_the_payload(database, tmp_path, text):
    build(database.admin, KNOWN["paper_trail"] + KNOWN["audited"])
    further = 'segment = "status"\n[[fields]]\nname = "story"\ncolumn = "body"\n'
    week = measured(configured(database.url, tmp_path, text, further))[0].figures
    assert week.fields["story"].changed == 12
    assert {cell.segment for cell in week.cells.records} == {"draft"}


@pytest.mark.parametrize(
    ("change", "refusal", "said"),
    [
        ("GRANT UPDATE ON notes TO {}", RoleRefusedError, "UPDATE.*notes"),
        ("REVOKE SELECT ON notes FROM {}", RoleRefusedError, "GRANT SELECT ON public.notes"),
        ("ALTER TABLE notes ENABLE ROW LEVEL SECURITY", RoleRefusedError, "row-level security on public.notes"),
        ("ALTER TABLE notes RENAME body TO story", InputError, "history.rest: there is no column body"),
        ("ALTER TABLE notes RENAME id TO pk", InputError, "history.live_id"),
        ("ALTER TABLE notes RENAME TO old_notes", InputError, "history.live_table.*old_notes"),
        ("ALTER TABLE versions RENAME object TO state", InputError, "history.payload: there is no column object"),
        ("ALTER TABLE versions ADD body text", InputError, "write object.body"),
    ],
)
def test_the_live_table_is_guarded_and_checked_too(database, tmp_path, change, refusal, said):
    build(database.admin, KNOWN["paper_trail"], records=10)
    loaded = config.load(configured(database.url, tmp_path, PAPER_TRAIL))
    with open_source(loaded.database, loaded.history) as source:
        assert source.proof.tables == ("public.notes", "public.users", "public.versions")
    database.admin.execute(change.format(database.role))
    with pytest.raises(refusal, match=f"(?s){said}"), open_source(loaded.database, loaded.history):
        pass


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"layout": "papertrail"}, "layout: must be one of .*paper_trail"),
        ({"layout": "paper_trail"}, "live_table: is required"),
        ({"layout": "medplum", "table": "t", "payload": "content"}, "payload: has no meaning"),
        ({"transcript": "talk"}, "Give transcript_query"),
        ({"clinician": "user_id", "segment": "user_id"}, "segment: names a column of ids"),
    ],
)
def test_a_key_that_does_not_suit_the_layout_is_named(tmp_path, keys, said):
    with pytest.raises(InputError, match=said):
        config.load(configured("postgresql://", tmp_path, AUDITED | keys))


def test_a_shared_log_must_be_filtered(tmp_path):
    with pytest.raises(InputError, match="is_note: is required"):
        config.load(configured("postgresql://", tmp_path, PAPER_TRAIL.replace("is_note", "where")))
