"""`monitor check`."""

from typing import Annotated

import typer

from monitor.cli.options import DEFAULT_CONFIG, AsJson, AsOf, ConfigPath, load_config
from monitor.cli.terminal import print_json


def check(
    send: Annotated[bool, typer.Option("--send", help="Also send a test message.")] = False,
    config_path: ConfigPath = DEFAULT_CONFIG,
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """Check the set-up. Tries the config, the role, the columns, the reader and the mail settings."""
    config = load_config(config_path)

    from monitor.api import Monitor

    findings = []
    for finding in Monitor(config, as_of).check(send=send):
        findings.append(finding)
        if not as_json:
            text = f"{finding.text}\nFix: {finding.fix}" if finding.fix else finding.text
            print(f"{finding.outcome:8} {finding.name:10} {text}".replace("\n", "\n" + " " * 20), flush=True)
    if as_json:
        print_json({"checks": [vars(finding) for finding in findings]})
    raise typer.Exit(next((finding.exit_code for finding in findings if finding.exit_code), 0))
