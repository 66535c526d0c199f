import json

import pytest

SPOKEN = "Your next appointment is on Monday, October 19th, Mrs Quillfeather."


def case(id_, **keys):
    utterances = [{"speaker": "clinician", "text": SPOKEN}]
    return {"id": id_, "language": "en", "consulted_on": "2026-09-14", "utterances": utterances} | keys


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def write_cases(tmp_path):
    def write(*cases, name="cases.jsonl"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text("".join(json.dumps(one) + "\n" for one in cases))
        return path

    return write
