"""The proposal as commented TOML. Whatever a name holds, it stays inside its string or its comment."""

import json
import textwrap

from monitor.onboarding.interview import Interview, Value
from monitor.templates import environment

WIDTH = 110


def config_text(interview: Interview, url: str, had_password: bool) -> str:
    def setting(key: str, meaning: str) -> str:
        if key not in interview.settings:
            return ""
        doubts = [f"CHECK: {text}" for doubted, text in interview.doubts if doubted == key]
        comments = [line for text in (f"{meaning} {interview.comments[key]}", *doubts) for line in _comment(text)]
        return "\n".join([*comments, f"{key} = {_toml(interview.settings[key])}", "", ""])

    template = environment().get_template("config.toml.j2")
    fields = [{key: _toml(value) for key, value in each.items()} for each in interview.fields]
    return template.render(
        setting=setting, keys=interview.settings, fields=fields, url=_toml(url), had_password=had_password
    )


def _comment(text: str) -> list[str]:
    plain = "".join(character if character.isprintable() else " " for character in text)
    return textwrap.wrap(plain, WIDTH, initial_indent="# ", subsequent_indent="# ", break_on_hyphens=False)


def _toml(value: Value) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_toml, value))}]"
    if isinstance(value, str) and "\n" in value and "'''" not in value and value.replace("\n", "").isprintable():
        return f"'''\n{value}\n'''"
    # JSON's escapes are TOML's too, but TOML also forbids a bare DEL.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")
