import json


def backfilled(cli, first_day, last_day):
    """Each week's three counts, from the config in the `cli` fixture's folder."""
    result = cli("backfill", "--from", first_day, "--to", last_day, "--as-of", "2027-01-11T00:00:00+09:00", "--json")
    assert result.returncode == 0, result.stderr
    weeks = json.loads(result.stdout)["weeks"]
    return {week["week"]: {key: week[key] for key in ("records", "corrected", "line_changed")} for week in weeks}
