import json
from pathlib import Path

import pytest

from monitor.errors import RoleRefusedError
from tests.source.clinic import proof_of, set_up

CASES = [json.loads(line) for line in Path(__file__).with_name("roles.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_roles(database, case):
    set_up(database, case["setup"])
    if case["expect"] == "accept":
        assert proof_of(database.url, table=case["relation"]).sqlstate == "42501"
    else:
        with pytest.raises(RoleRefusedError) as e:
            proof_of(database.url, table=case["relation"])
        print(e.value)
