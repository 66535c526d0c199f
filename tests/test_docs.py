"""The manual, held against the program."""

import json
import re
import shlex
from pathlib import Path

import pytest
import typer

from monitor.cli import app
from monitor.config import Config
from monitor.toml import keys_of

ROOT = Path(__file__).parent.parent
PAGES = {path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)


def commands(command=None, name=()):
    """Each command, by its words."""
    command = command or typer.main.get_command(app)
    if not hasattr(command, "commands"):
        return {name: command}
    found = {}
    for word, inner in command.commands.items():
        found |= commands(inner, (*name, word) if word.isalpha() else name)
    return found


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_every_command_is_listed():
    assert [name for name in commands() if f"`monitor {' '.join(name)}" not in PAGES[ROOT / "docs/commands.md"]] == []


def test_help_explains_every_option():
    unexplained = [
        (name, parameter.name)
        for name, command in commands().items()
        for parameter in command.params
        if not (parameter.help or parameter.hidden)
    ]
    assert unexplained == []


@each_page
def test_every_command_line_shown_is_one_that_exists(page):
    known = {
        name: {option for parameter in command.params for option in parameter.opts} | {"--help"}
        for name, command in commands().items()
    }
    for line in re.findall(r"(?:^|`|bin/)monitor ([a-z][^`\n#]*)", PAGES[page].replace("\\\n", " "), re.MULTILINE):
        words = shlex.split(line)
        name = next((name for name in (tuple(words[:2]), tuple(words[:1])) if name in known), None)
        assert name or words == ["dates"], line
        assert {word for word in words if word.startswith("--")} <= known.get(name, set()), line


@each_page
def test_every_config_key_named_exists(page):
    keys = set(keys_of(Config))
    sections = "|".join({key[0] for key in keys if len(key) > 1})
    assert set(re.findall(rf"`({sections})\.(\w+)[` ]", PAGES[page])) <= keys


@each_page
def test_every_link_leads_somewhere(page):
    for file, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        target = (page.parent / file).resolve() if file else page
        assert target.exists(), file
        assert not heading or heading in anchors(target), f"{file}#{heading}"


def test_the_readme_links_every_page():
    assert [page.name for page in list(PAGES)[1:] if f"(docs/{page.name})" not in PAGES[ROOT / "README.md"]] == []


def test_the_json_shown_has_the_keys_that_are_printed(clinic):
    clinic.week("2026-W40", 10, 1)
    shown = json.loads(re.search(r"```json\n(.*?)```", PAGES[ROOT / "docs/commands.md"], re.DOTALL)[1])
    assert clinic.report("2026-W40")["weeks"][-1].keys() == shown["weeks"][0].keys()
