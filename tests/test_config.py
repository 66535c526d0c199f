import re
from datetime import date
from pathlib import Path

import pytest

from monitor.config import Config, load
from monitor.errors import InputError
from monitor.toml import keys_of

EXAMPLE = (Path(__file__).parent.parent / "config.example.toml").read_text(encoding="utf-8")


@pytest.fixture
def read(tmp_path):
    def run(text, encoding="utf-8"):
        (tmp_path / "config.toml").write_bytes(text.encode(encoding))
        return load(tmp_path / "config.toml")

    return run


def mistakes(read, text):
    with pytest.raises(InputError) as refusal:
        read(text)
    return str(refusal.value)


def test_the_example_explains_exactly_the_keys_that_exist():
    section, keys = (), set()
    for heading, key in re.findall(r"^(?:# )?(?:\[+(\w+)\]+$|(\w+) = )", EXAMPLE, re.MULTILINE):
        section = (heading,) if heading else section
        keys.add(section if heading else (*section, key))
    assert keys == set(keys_of(Config))


def test_paths_are_relative_to_the_file(read, tmp_path):
    config = read(EXAMPLE)
    assert (config.output, config.state) == (tmp_path / "out", tmp_path / "monitor.db")


def test_a_file_saved_on_windows_is_the_same_config(read):
    assert read(EXAMPLE.replace("\n", "\r\n"), "utf-8-sig") == read(EXAMPLE)


def test_another_encoding_is_named(read):
    with pytest.raises(InputError, match="not UTF-8"):
        read(EXAMPLE, "shift_jis")


def test_every_mistake_is_reported_at_once(read):
    text = EXAMPLE.replace("timezone =", "time_zone =").replace("rest = ", "# rest = ").replace("96", '"many"')
    said = mistakes(read, text.replace("# horizon_days", "horizon_day").replace("# where", "output"))
    for mistake in (
        "timezone: is required",
        "time_zone: unknown key; did you mean timezone?",
        "history.rest: is required with line",
        "history.horizon_day: unknown key; did you mean horizon_days?",
        "history.output: unknown key; it belongs at the top",
        "baseline.corrected: must be a valid integer",
    ):
        assert mistake in said


@pytest.mark.parametrize(
    ("find", "replace", "said"),
    [
        ('"Asia/Tokyo"', '"Tokyo"', "timezone: must be an IANA time zone"),
        ("[schedule]", '[fields]\nname = "plan"\n[schedule]', "fields: needs double brackets, as [[fields]]"),
        ("# query", "query", "either table or query, not both"),
        ('is_ai = "', '# is_ai = "', "either is_ai or first_version_is_ai"),
        ('["body"]', '["body", "next_appointment_line"]', "must not list the line's own column"),
        ('"clinic"  ', '"body"  ', "history.segment: names a column of ids or note text"),
        ("# horizon_days = 7", "horizon_days = true", "history.horizon_days: must be a valid integer"),
        ("# since = 2026-01-05", 'since = "01/05/2026"', "history.since: must be a date"),
        ("# since = 2026-01-05", "since = 0026-01-05", "history.since: must be a date from 1990"),
        ("corrected = 96", "corrected = 2001", "corrected cannot be more than records"),
        ('["team@example.org"]', '["a@example.org, b@example.org"]', "email.to[1]: must be one address"),
        ("[schedule]", '[[events]]\nweek = "2025-W53"\nkind = "exclude"\n[schedule]', "events[1].week: 2025 has no"),
        ('"Asia/Tokyo"', "“Asia/Tokyo”", "straight quotes"),
        ('= "Asia/Tokyo"', '=\xa0"Asia/Tokyo"', "a no-break space"),
        ("timezone =", "timezone\u3000=", "a full-width space"),
        ("corrected = 96", 'corrected = "96"', "baseline.corrected: must be a valid integer, without quotes"),
    ],
)
def test_a_mistake_names_its_key(read, find, replace, said):
    assert said in mistakes(read, EXAMPLE.replace(find, replace))


def test_a_date_may_be_quoted_and_a_single_address_needs_no_list(read):
    text = EXAMPLE.replace("# since = 2026-01-05", 'since = "2026-01-05"')
    config = read(text.replace('["team@example.org"]', '"team@example.org"'))
    assert (config.history.since, config.email.to) == (date(2026, 1, 5), ("team@example.org",))


def test_no_value_is_quoted_in_an_error(read):
    text = EXAMPLE.replace('url = "postgresql:', 'uri = "postgresql://u:hunter2@').replace(
        '# [webhook]\n# url = "https', '[webhook]\nurl = "hunter2'
    )
    assert "hunter2" not in mistakes(read, text)


def test_the_environment_overrides_secret_urls(read, monkeypatch):
    monkeypatch.setenv("MONITOR_DATABASE_URL", "postgresql:///other")
    monkeypatch.setenv("MONITOR_WEBHOOK_URL", "https://hooks.example.org/x")
    config = read(EXAMPLE)
    assert (config.database.url.get_secret_value(), config.webhook.format) == ("postgresql:///other", "slack")


def test_the_config_is_found_by_flag_or_variable(cli):
    for result in (
        cli("report", "--config", "elsewhere.toml"),
        cli("report", env={"MONITOR_CONFIG": "elsewhere.toml"}),
    ):
        assert (result.returncode, "no config file at elsewhere.toml" in result.stderr) == (2, True)


def test_a_config_that_cannot_be_looked_for_is_an_input_error(tmp_path):
    with pytest.raises(InputError, match="Cannot read"):
        load(tmp_path / ("x" * 300))


def test_a_tilde_that_names_no_user_is_part_of_the_name(read, tmp_path):
    assert (
        read(re.sub(r"(?m)^(# )?output = .*", 'output = "~old reports"', EXAMPLE)).output == tmp_path / "~old reports"
    )
