"""The steps of `monitor init`, from the guard's audit to the text of a config that is known to load."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from pydantic import SecretStr

from monitor import config
from monitor.errors import RoleRefusedError
from monitor.onboarding.authors import settle_authors
from monitor.onboarding.config_file import config_text
from monitor.onboarding.content import settle_content
from monitor.onboarding.interview import Interview
from monitor.onboarding.tables import settle_table
from monitor.onboarding.trial import try_on_sample
from monitor.onboarding.versions import settle_versions
from monitor.onboarding.zones import settle_stored_timezone, settle_timezone
from monitor.source import survey
from monitor.toml import validate

NEW_ROLE = "monitor_ro"


class WritingRoleError(RoleRefusedError):
    """The audit refused the role. `sql` makes one that it accepts."""

    def __init__(self, cause: str, sql: str) -> None:
        super().__init__(
            cause,
            f"As a superuser, in this database, run the SQL on standard output, and \\password {NEW_ROLE} in psql. "
            f"Then run `monitor init` again as {NEW_ROLE}.",
        )
        self.sql = sql


@dataclass(frozen=True)
class Proposal:
    text: str
    findings: tuple[str, ...]
    had_password: bool


def propose(url: str, interview: Interview, path: Path) -> Proposal:
    database = config.Database(url=SecretStr(url))
    catalogue = _catalogue(database, interview)
    layout = settle_table(interview, database, catalogue)
    versions = settle_versions(interview, database, layout)
    settle_content(interview, versions)
    settle_authors(interview, versions)
    settle_stored_timezone(interview, versions, catalogue.timezone)
    settle_timezone(interview, catalogue.timezone)
    for key in interview.given.keys() & {"first_version_is_ai", "is_system", "ignore"}:
        interview.record(key, interview.given[key])

    public_url, had_password = survey.without_secrets(database)
    written = tomllib.loads(config_text(interview, public_url, had_password))
    history = validate(config.Config, written, path, "Correct the flag of that name. Nothing was written.").history
    proof = survey.prove(database, history)
    findings = (
        f"The history is {layout.table.spelling}" + (f", written by {layout.library}." if layout.library else "."),
        f"The role {proof.role} reads {', '.join(proof.tables)}; a write was refused ({proof.sqlstate}).",
        try_on_sample(interview, versions, history),
    )
    return Proposal(config_text(interview, public_url, had_password), findings, had_password)


def _catalogue(database: config.Database, interview: Interview) -> survey.Catalogue:
    table, query = interview.text("table"), interview.text("query")
    try:
        return survey.read_catalogue(database, table, query)
    except RoleRefusedError as refusal:
        if sql := survey.sql_to_replace_writer(database, NEW_ROLE, query or f"FROM {table or ''}"):
            raise WritingRoleError(refusal.cause, sql) from None
        raise
