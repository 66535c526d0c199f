"""From the paths on the command line to scenarios, and back to a file."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from monitor.errors import InputError
from monitor.files import write_atomically
from monitor.prerelease.grading.documents import FORMATS, read_records, records_text
from monitor.prerelease.grading.imported import counted_from_one, from_healthbench, from_preclinical
from monitor.prerelease.grading.scenario import Scenario
from monitor.toml import validate

FIX = "Correct each key above; docs/grading.md describes the format."
ID_KEYS = ("id", "scenario_id", "prompt_id", "name")


def scenario_files(paths: Iterable[Path], labels: Path | None = None) -> list[Path]:
    """Each file once. A folder gives its files at any depth, apart from hidden ones and the labels."""
    files: dict[Path, Path] = {}
    for path in paths:
        for file in _files_in(path, labels) if path.is_dir() else [path]:
            files.setdefault(file.resolve(), file)
    return list(files.values())


def load_scenarios(files: Iterable[Path], *, rubrics_only: bool = False) -> list[Scenario]:
    scenarios: dict[str, tuple[Scenario, Path]] = {}
    for file in files:
        records = read_records(file)
        if not records:
            raise InputError(f"{file} holds no scenario.", "Add one with a transcript and a rubric.")
        for number, record in enumerate(records, 1):
            name = file.stem if len(records) == 1 else f"{file.stem}-{number}"
            try:
                scenario = validate(Scenario, _in_our_form(record, name, file, rubrics_only), file, FIX)
            except InputError as error:
                raise InputError(f"Scenario {number} of {error.cause}", error.fix) from None
            if scenario.id in scenarios:
                raise InputError(
                    f"Scenario {number} of {file} repeats the id {scenario.id!r} from {scenarios[scenario.id][1]}.",
                    "Give each an id of its own, or leave one out: it would count twice in the pass rate.",
                )
            scenarios[scenario.id] = scenario, file
    return [scenario for scenario, _ in scenarios.values()]


def save_scenarios(scenarios: Sequence[Scenario], path: Path) -> None:
    records = [scenario.model_dump(mode="json", exclude_none=True) for scenario in scenarios]
    write_atomically(path, records_text(records, path), private=True)


def _files_in(folder: Path, labels: Path | None) -> list[Path]:
    files = [
        file
        for file in sorted(folder.rglob("*"))
        if file.suffix.lower() in FORMATS
        and not any(part.startswith(".") for part in file.relative_to(folder).parts)
        and not file.is_dir()
        and not (labels and file.resolve() == labels.resolve())
    ]
    if not files:
        raise InputError(f"{folder} holds no .json, .jsonl or .yaml file.", "Name the folder that has the scenarios.")
    return files


def _in_our_form(record: Any, name: str, file: Path, rubrics_only: bool) -> Any:
    if not isinstance(record, dict):
        return record
    record = {**record, "id": next((record[key] for key in ID_KEYS if record.get(key) is not None), name)}
    record = from_preclinical(record)
    if record.get("transcript") is not None:
        return counted_from_one(record)
    if rubrics_only:
        return {**record, "transcript": []}
    return from_healthbench(record, file) if isinstance(record.get("prompt"), list) else record
