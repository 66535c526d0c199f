"""The steps of `monitor init`, from the guard's audit to the text of a config that is known to load."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from pydantic import SecretStr

from monitor import config
from monitor.config.layouts import Shape
from monitor.errors import RoleRefusedError
from monitor.onboarding import vocabulary as words
from monitor.onboarding.authors import author_columns, settle_is_ai, tally_authors
from monitor.onboarding.candidates import Candidate
from monitor.onboarding.config_file import config_text
from monitor.onboarding.content import settle_content
from monitor.onboarding.interview import Interview
from monitor.onboarding.live import prove_against_live, settle_live_table
from monitor.onboarding.segments import through_foreign_key
from monitor.onboarding.tables import settle_table
from monitor.onboarding.trial import try_on_sample
from monitor.onboarding.versions import optional_column, settle_versions, settle_where
from monitor.onboarding.vocabulary import named
from monitor.onboarding.zones import settle_stored_timezone, settle_timezone
from monitor.source import survey
from monitor.source.connection import restarting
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
    database = config.Database(url=SecretStr(url), reviewed=interview.texts("reviewed"))
    catalogue = _catalogue(database, interview)
    candidate = settle_versions(interview, settle_table(interview, catalogue))
    candidate = settle_where(interview, settle_live_table(interview, candidate))
    _record_rows(interview, candidate)
    tallies = tally_authors(interview, candidate)
    used = [*author_columns(interview, candidate, tallies), *_settle_reported(interview, candidate)]
    texts = settle_content(interview, candidate, used)
    proved = prove_against_live(candidate, texts)
    settle_is_ai(interview, candidate, tallies)
    settle_timezone(interview, catalogue.timezone)
    settle_stored_timezone(interview, candidate)
    for key in interview.given.keys() & {"first_version_is_ai", "is_system", "ignore", "reviewed", "found_in"}:
        interview.record(key, interview.given[key])

    public_url, had_password = survey.without_secrets(database)
    written = tomllib.loads(config_text(interview, public_url, had_password))
    proposed = validate(config.Config, written, path, "Correct the flag of that name. Nothing was written.")
    proof = survey.read_source(database, proposed.history, lambda source: source.proof)
    findings = (
        f"The history is {candidate.name}" + (f", written by {title}." if (title := candidate.layout.title) else "."),
        f"The role {proof.role} reads {', '.join(proof.tables)}; a write was refused ({proof.sqlstate}).",
        *proved,
        try_on_sample(interview, candidate, texts, proposed.model_copy(update={"database": database})),
    )
    return Proposal(config_text(interview, public_url, had_password), findings, had_password)


def _record_rows(interview: Interview, candidate: Candidate) -> None:
    """Records the keys that locate the versions. It comes after finding the live table, which can change them."""
    if candidate.layout.shape is Shape.BESIDE:
        interview.doubts[:] = [(key, text) for key, text in interview.doubts if key != "recorded_at"]
    for key, value in candidate.all_keys.items():
        if key not in ("event", "payload") or value != candidate.layout.defaults[key]:
            interview.record(key, value, f"Written by {candidate.layout.title}." if key == "layout" else "")
    if hidden := [column.name for column in candidate.table.columns if not column.readable]:
        interview.doubt(candidate.place, f"The role may not read {', '.join(hidden)}, so changes there go unseen.")


def _settle_reported(interview: Interview, candidate: Candidate) -> list[survey.Column]:
    used: list[survey.Column] = []
    for key, names in (*words.REPORTED.items(), ("transcript", words.TRANSCRIPT)):
        free = [each for each in candidate.other_columns if each not in used and (each.spelling or key != "transcript")]
        proposal = next(iter(named(free, names)), None)
        if key == "segment" and (not proposal or proposal.type not in words.TEXT_TYPES or proposal.refers_to):
            proposal = through_foreign_key(candidate) or proposal
        used += filter(None, [optional_column(interview, candidate, key, proposal)])
    return used


def _catalogue(database: config.Database, interview: Interview) -> survey.Catalogue:
    table, query = interview.text("table"), interview.text("query")
    try:
        return restarting(lambda: survey.read_catalogue(database, table, query))
    except RoleRefusedError as refusal:
        if sql := survey.sql_to_replace_writer(database, NEW_ROLE, query or f"FROM {table or ''}"):
            raise WritingRoleError(refusal.cause, sql) from None
        raise
