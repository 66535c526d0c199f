"""Choosing the history among a database's tables."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from monitor.errors import InputError, MonitorError
from monitor.onboarding import vocabulary as words
from monitor.onboarding.authors import tally_authors
from monitor.onboarding.candidates import Candidate, from_catalogue, plain
from monitor.onboarding.content import Evidence, content_columns, evidence_of_line, line_columns
from monitor.onboarding.interview import WRITE_A_QUERY, Interview, pick_one
from monitor.onboarding.logs import may_be_log, read_log
from monitor.onboarding.vocabulary import is_like, named
from monitor.source.survey import Catalogue, Table

SAMPLED_AT_ONCE = 12
MOST_SAMPLED = 120


@dataclass(frozen=True)
class Finding:
    """What sampling a candidate showed. `failure` is raised only if this one is chosen."""

    candidate: Candidate
    evidence: Evidence
    failure: MonitorError | None = None
    is_drafted: bool = False
    """The AI's account wrote some of its versions."""


def settle_table(interview: Interview, catalogue: Catalogue) -> Candidate:
    given = catalogue.named
    if given and (query := interview.text("query")):
        return replace(plain(catalogue, given), keys={"query": query})
    findings = _examine(interview, catalogue, given) if given else []
    if not any(each.evidence > Evidence.UNKNOWN or each.failure for each in findings):
        promise = {table: _promise(catalogue, table) for table in catalogue.tables}
        likely = sorted((table for table in promise if promise[table][0]), key=promise.__getitem__, reverse=True)
        found = _until_found(interview, (_examine(interview, catalogue, table) for table in likely))
        # --table may name the notes' own table, as it must to pick one model of a shared log.
        findings = [each for each in found if not given or given == each.candidate.live] or findings
    chosen = _choose(interview, catalogue, findings)
    if chosen.failure:
        raise chosen.failure
    return chosen.candidate.with_keys(is_note=text) if (text := interview.text("is_note")) else chosen.candidate


def _until_found(interview: Interview, examined: Iterable[list[Finding]]) -> list[Finding]:
    """Examines the candidates a batch at a time, until one has the line or, given --ai, the AI's versions."""
    found: list[Finding] = []
    remaining: Iterator[list[Finding]] = islice(examined, MOST_SAMPLED)
    while batch := list(islice(remaining, SAMPLED_AT_ONCE)):
        found += [each for findings in batch for each in findings]
        if any(each.is_drafted if interview.texts("ai") else each.evidence > Evidence.UNKNOWN for each in found):
            break
    return found


def _choose(interview: Interview, catalogue: Catalogue, findings: list[Finding]) -> Finding:
    lives = {each.candidate.live for each in findings if each.evidence}
    findings = [each for each in findings if each.candidate.table not in lives] or findings
    if is_note := interview.text("is_note"):
        findings = [each for each in findings if each.candidate.keys.get("is_note") == is_note] or findings
    # An account that is only named like an AI's settles a tie, and no more.
    least = Evidence.NONE if interview.texts("ai") else max((each.evidence for each in findings), default=Evidence.NONE)
    findings = [each for each in findings if each.is_drafted and each.evidence >= least] or findings
    best = max((each.evidence for each in findings), default=None)
    if not best and not interview.text("table"):
        findings = [each for each in findings if _is_called_a_history(each.candidate.table)]
    rivals = {each.candidate.name: each for each in findings if each.evidence == best}
    if len(rivals) == 1 or (rivals and all(each.failure for each in rivals.values())):
        return next(iter(rivals.values()))
    by_name = {table.spelling: table for table in catalogue.tables}
    finding = "Several tables could be the history." if rivals else "No table looks like a history of notes."
    called = [name for name, table in by_name.items() if _is_called_a_history(table)]
    choices = list(rivals) or called[:SAMPLED_AT_ONCE]
    if not interview.ask:
        flag = "--is-note" if len({each.candidate.table for each in rivals.values()}) == 1 else "--table"
        listed = f" It may be one of: {'; '.join(choices)}." if choices else ""
        raise InputError(finding, f"Run again with {flag}, or with a --query as in docs/recipes.md.{listed}")
    question = pick_one("Which table holds every version of the notes?", finding, [*rivals, *by_name])
    answer = interview.ask(replace(question, choices=choices, proposal=next(iter(rivals), None)))
    return rivals.get(answer) or max(_examine(interview, catalogue, by_name[answer]), key=lambda each: each.evidence)


def _examine(interview: Interview, catalogue: Catalogue, table: Table) -> list[Finding]:
    candidates = from_catalogue(catalogue, table)
    bare = candidates[0]
    try:
        is_plain = "layout" in bare.keys or not may_be_log(table) or line_columns(bare.columns)
        payloads, models = ([], []) if is_plain else read_log(bare)
    except MonitorError as error:
        return [Finding(bare, Evidence.UNKNOWN, error)]
    likely = sorted(models, key=_names_promise, reverse=True) if payloads else candidates
    findings = _until_found(interview, ([_sampled(interview, each)] for each in likely))
    if not payloads or any(each.evidence for each in findings):
        return findings
    # The JSON may be a request's context or the like, beside the note.
    rest = replace(bare, columns=tuple(each for each in bare.columns if each not in payloads))
    if (finding := _sampled(interview, rest)).evidence is Evidence.BY_NAME:
        return [finding]
    refusal = InputError(
        f"{table.spelling} is a log that holds rows as JSON or YAML, in a layout that init does not know.",
        WRITE_A_QUERY,
    )
    return findings or [Finding(bare, Evidence.UNKNOWN, refusal)]


def _is_called_a_history(table: Table) -> bool:
    return is_like(table.name, words.HISTORY_TABLE) or bool(named(table.columns, words.AUDITED_TABLE))


def _promise(catalogue: Catalogue, table: Table) -> tuple[bool, ...]:
    """Ranks a table by its names and types alone. The first value is false if it cannot be a history."""
    if table.name == "django_admin_log" or not (content_columns(table.columns) or line_columns(table.columns)):
        return (False,)
    candidate = from_catalogue(catalogue, table)[0]
    is_known = "layout" in candidate.keys and bool(candidate.record_ids)
    is_called = is_known or _is_called_a_history(table)
    has_versions = bool(candidate.times and candidate.record_ids)
    is_shared = bool(named(table.columns, words.AUDITED_TABLE))
    has_many_keys = sum(each.type in words.ID_TYPES for each in table.columns) > 4
    return (
        bool(is_called and candidate.times) or has_versions or (may_be_log(table) and (is_called or has_many_keys)),
        is_called or bool(has_versions and candidate.lives),
        is_shared or _names_promise(candidate)[0],
        *_names_promise(candidate),
    )


def _names_promise(candidate: Candidate) -> tuple[bool, ...]:
    names = [table.name for table in (candidate.table, *candidate.lives[:1])]
    return (
        bool(line_columns(candidate.columns)) or any(is_like(name, words.NOTES_TABLE) for name in names),
        any(is_like(name, words.CLINICAL_TABLE) for name in names),
        bool(named(candidate.columns, words.NOTE)),
        bool(named(candidate.columns, words.AUTHOR)),
    )


def _sampled(interview: Interview, candidate: Candidate) -> Finding:
    """Whether it has the line, more than one version of some record, and versions by the AI."""
    is_called = "layout" in candidate.keys or _is_called_a_history(candidate.table)
    if not (candidate.record_ids and candidate.times):
        return Finding(candidate, Evidence.UNKNOWN if is_called else Evidence.NONE)
    evidence = Evidence.UNKNOWN
    with suppress(MonitorError):  # If it is chosen all the same, the failure comes again and says why.
        is_old_versions = any(live.key and live.key.name == candidate.record_id.name for live in candidate.lives)
        if not (is_called or is_old_versions) and all(len(record) == 1 for record in candidate.sample([])):
            return Finding(candidate, Evidence.NONE)
        if evidence := evidence_of_line(interview, candidate):
            is_drafted = any(each.named_as_ai for each in tally_authors(interview, candidate))
            return Finding(candidate, evidence, is_drafted=is_drafted)
    return Finding(candidate, evidence)
