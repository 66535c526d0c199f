"""What `monitor check` looks at: each part of the set-up, with the fix for any that fails. Stores nothing."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

from monitor.config import Config, Email, Heartbeat, Webhook
from monitor.cron import next_run
from monitor.deliver import email, heartbeat, smtp, webhook
from monitor.errors import BROKEN, InputError, MonitorError
from monitor.figures import total
from monitor.judge import scorer
from monitor.ledger import measurements
from monitor.measure.meter import Meter
from monitor.measure.weekly import measure
from monitor.rates import Rate
from monitor.render.notices import fault_hint, fault_message
from monitor.render.words import Words
from monitor.source.connection import restarting
from monitor.source.transcripts import check_transcripts
from monitor.weekly import send as sending
from monitor.weekly.feed import read_feed
from monitor.weekly.job import Job
from monitor.weekly.places import claim_ledger
from monitor.weeks import Week

RECENT_WEEKS = 8


@dataclass(frozen=True)
class Finding:
    name: str
    outcome: Literal["ok", "warning", "failed", "skipped"]
    text: str
    fix: str = ""
    exit_code: int = 0


def checkup(job: Job, send: bool) -> Iterator[Finding]:
    config, clock = job.config, job.clock
    yield Finding("config", "ok", "Every key is known and of the right type.")
    # Each part is a generator, so it does nothing until its turn.
    parts = {
        "database": _restarted(job),
        "ledger": _ledger(job),
        "output": _folder("output", config.output),
        "schedule": _schedule(config, clock),
        "email": config.email and _email(job, config.email, send),
        "webhook": config.webhook and _webhook(config.webhook, Words(config), send),
        "heartbeat": config.heartbeat and _heartbeat(config.heartbeat, send),
        "prometheus": config.prometheus and _folder("prometheus", config.prometheus.textfile.parent),
    }
    for name, findings in parts.items():
        try:
            yield from findings or [Finding(name, "skipped", f"No [{name}] section.")]
        except MonitorError as error:
            yield Finding(name, "failed", error.cause, error.fix, error.exit_code)


def _restarted(job: Job) -> Iterator[Finding]:
    """The database's findings. A cancelled read starts again, and one that fails keeps what it had found so far."""
    findings: list[Finding] = []

    def attempt() -> None:
        findings.clear()
        findings.extend(_database(job))

    try:
        restarting(attempt)
    finally:
        yield from findings


def _database(job: Job) -> Iterator[Finding]:
    config = job.config
    with job.meter(transcripts=True) as meter:
        source = meter.history.source
        proof, where = source.proof, " on a standby" if source.proof.standby else ""
        reviewed = f" Passed over as reviewed: {', '.join(proof.reviewed)}." if proof.reviewed else ""
        text = f"{proof.role} cannot write: a write was refused ({proof.sqlstate}){where}.{reviewed}"
        yield Finding("role", "ok", text)
        if not source.watcher.is_working():
            text = "There is no second connection, so a read notices a waiting migration only between its queries."
            fix = f"ALTER ROLE {proof.role} CONNECTION LIMIT 2; and give any pooler's pool two connections."
            yield Finding("connections", "warning", text, fix)
        if config.history.transcript or config.history.transcript_query:
            check_transcripts(source)
        yield Finding("columns", "ok", "Every column and condition of [history] can be read.")
        if (sequence := config.history.sequence) and source.relation.type_of(sequence) in ("text", "varchar", "bpchar"):
            fix = f"If it holds numbers, use a query that gives it as {sequence}::bigint."
            yield Finding("sequence", "warning", f"{sequence} is text, in which 10 comes before 9.", fix)
        if source.current_until != source.now:
            yield Finding("standby", "warning", "The standby is behind its primary.", "Restore replication.")
        if unplaced := meter.history.unplaced_rows():
            text = f"{unplaced:,} row(s) have no record id, or no real time, and are never counted."
            yield Finding("rows", "warning", text, "Fill them in with a query, or leave them out with history.where.")
        for column in meter.history.missing_indexes():
            statement = f"CREATE INDEX CONCURRENTLY ON {config.history.table or '<its table>'} ({column});"
            yield Finding("index", "warning", f"No index on {column}, so each run reads all the history.", statement)
        this_week = Week.at(job.clock, config.timezone)
        if stopped_at := read_feed(meter, this_week, this_week).stopped_at:
            text = f"No row since {stopped_at.astimezone(config.timezone):%Y-%m-%d}: closed, or the feed stopped."
            yield Finding("feed", "warning", text, "If the clinic was open, restore the feed or the replication.")
        yield from _reader(meter)


def _reader(meter: Meter) -> Iterator[Finding]:
    """Try the reader on the latest drafts, however old they are."""
    config, words = meter.config, Words(meter.config)
    latest = meter.history.last_draft(before=meter.clock)
    if latest is None:
        fix = "If the table has rows, correct history.is_ai and history.where."
        yield Finding("reader", "warning", "The history is empty, or has no version by the AI.", fix)
        return
    last = Week.at(latest, config.timezone)
    weeks = measure(meter, (last - (RECENT_WEEKS - 1)).through(last))
    recent = total(each.figures for each in weeks)
    faults = scorer.first_faults([each.figures for each in weeks], config)
    for fault in faults:
        yield Finding("reader", "failed", fault_message(fault, words), fault_hint(fault, words), BROKEN)
    if not faults:
        text = f"Line found in {words.share(recent.found_rate)} of recent drafts, up to {latest.date()}."
        if recent.found_by_sentence:
            text += f" {recent.found_by_label:,} by label, and {recent.found_by_sentence:,} by sentence."
        if recent.unreadable:
            text += f" Unreadable: {words.count(Rate(recent.unreadable, recent.sampled))}."
        yield Finding("reader", "ok" if recent.found else "warning", text)
    text = f"A person saved {words.share(Rate(recent.saved, recent.records))} of them."
    fix = "" if recent.saved else "Check that history.is_ai matches the AI alone."
    yield Finding("saves", "ok" if recent.saved else "warning", text, fix)


def _ledger(job: Job) -> Iterator[Finding]:
    config = job.config
    with job.ledger() as ledger:
        claim_ledger(config, ledger)
        stored, waiting = measurements.load(ledger, config, job.clock), len(sending.waiting(config, ledger))
    weeks = len(set(stored.current).union(*(earlier.weeks for earlier in stored.earlier)))
    _refuse_unwritable(config.state.parent)
    if os.path.lexists(config.state) and not os.access(config.state, os.W_OK):
        raise InputError(f"{config.state} cannot be written.", "Give it to the user that runs the monitor.")
    holds = f"{config.state} holds {weeks} week(s)"
    if waiting:
        yield Finding("ledger", "warning", f"{holds}, and {waiting} unsent message(s).", "`monitor run` tries again.")
    else:
        yield Finding("ledger", "ok", f"{holds}.")


def _schedule(config: Config, clock: datetime) -> Iterator[Finding]:
    moment = next_run(config.schedule.cron, config.timezone, clock)
    yield Finding("schedule", "ok", f"`monitor schedule` would next run on {moment:%a %Y-%m-%d at %H:%M}.")


def _email(job: Job, settings: Email, send: bool) -> Iterator[Finding]:
    smtp.probe(settings)
    yield Finding("email", "ok", f"{settings.host} accepts the connection ({settings.security}).")
    words = Words(job.config)
    letter = email.Letter(words("test.subject"), words("test.text"))
    for recipient in sending.everyone(job.config).values() if send else ():
        try:
            smtp.send(settings, recipient, email.compose(settings, letter, recipient, job.clock))
        except MonitorError as error:
            yield Finding("email", "failed", error.cause, error.fix, error.exit_code)
        else:
            yield Finding("email", "ok", f"Sent a test message to {recipient}.")


def _webhook(settings: Webhook, words: Words, send: bool) -> Iterator[Finding]:
    if send:
        webhook.post(settings, webhook.webhook_body(settings.format, words("test.subject"), []))
    yield Finding("webhook", "ok", "Sent a test message." if send else "Set; --send tries it.")


def _heartbeat(settings: Heartbeat, send: bool) -> Iterator[Finding]:
    if send:
        heartbeat.beat(settings)
    yield Finding("heartbeat", "ok", "Called it once." if send else "Set; --send tries it.")


def _folder(name: str, folder: Path) -> Iterator[Finding]:
    _refuse_unwritable(folder)
    yield Finding(name, "ok", f"{folder} can be written.")


def _refuse_unwritable(folder: Path) -> None:
    nearest = next(each for each in (folder, *folder.parents) if os.path.lexists(each))
    if not (os.access(nearest, os.W_OK | os.X_OK) and nearest.is_dir()):
        raise InputError(f"{folder} cannot be written.", "Name another folder.")
