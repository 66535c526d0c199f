"""From a report to stored messages, and from the outbox to each channel. Also the heartbeat and the gauges."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from hashlib import sha256
from sqlite3 import Connection

from monitor.config import Config
from monitor.config.values import by_mailbox
from monitor.deliver import email, heartbeat, prometheus, smtp, webhook
from monitor.deliver.network import RefusedError
from monitor.errors import DeliveryError, MonitorError
from monitor.ledger import outbox, reported
from monitor.ledger.outbox import Message
from monitor.render.document import alert_as_json, week_as_json
from monitor.render.email import failure_notice, report_email
from monitor.render.full_report import full_report
from monitor.render.headline import headline
from monitor.render.report import Report
from monitor.render.words import Words
from monitor.weeks import Week

FAILURE, REFUSAL = "failure", "refusal"
# The purposes of a week's own report, which alone carries alerts. The second supersedes the first.
WEEKLY = ("preview", "report")


def report_messages(report: Report, purpose: str) -> Iterator[Message]:
    config, week = report.config, report.last.week
    if config.email:
        letter = report_email(report)
        if config.email.attach:
            letter = replace(letter, attachments={report.path().name: full_report(report)})
        yield from _emails(config, week, purpose, letter, by_mailbox(config.email.to), report.clock)
    if config.webhook and report.chat_news:
        alerts = [alert_as_json(report, alert) for alert in report.chat_news]
        body = webhook.webhook_body(config.webhook.format, headline(report).subject, alerts)
        yield Message(week, purpose, "webhook", "", body, _route(config, "webhook"))


def failure_messages(config: Config, week: Week, error: MonitorError, clock: datetime) -> Iterator[Message]:
    """Operators get the cause; other readers get one plain line."""
    for key, address in everyone(config).items():
        letter = failure_notice(config, week, error if key in _operators(config) else None)
        yield from _emails(config, week, FAILURE, letter, {key: address}, clock)


def waiting(config: Config, ledger: Connection) -> dict[int, Message]:
    """Unsent messages, except those to a recipient or a channel that has been taken out of the config."""
    return {
        message_id: message
        for message_id, message in outbox.pending(ledger).items()
        if (config.webhook if message.channel == "webhook" else message.recipient in everyone(config))
    }


def undelivered(config: Config, ledger: Connection, channel: str) -> set[Week]:
    """The weeks whose report had messages on that channel, of which none was received and none still waits."""
    waits = {
        each.week for each in waiting(config, ledger).values() if each.channel == channel and each.purpose in WEEKLY
    }
    return {week for week, is_received in _received(ledger, channel).items() if not is_received} - waits


def send_pending(config: Config, ledger: Connection, clock: datetime) -> tuple[int, list[DeliveryError]]:
    """Try every message that waits, once. Returns how many were sent, and why any were not."""
    sent, failures, tried, mail_is_down = 0, [], set[int](), False
    # A second round tells the operators of the messages that were refused in the first.
    while untried := {number: each for number, each in waiting(config, ledger).items() if number not in tried}:
        refusals = {}
        for number, message in untried.items():
            tried.add(number)
            if mail_is_down and message.channel == "email":
                continue
            try:
                with outbox.sending(ledger, number, clock):
                    _send(config, message)
                sent += 1
            except DeliveryError as error:
                failures.append(error)
                mail_is_down |= isinstance(error, smtp.ChannelDownError)
                if isinstance(error, RefusedError):
                    refusals[number] = error
        # In one transaction, so that a message is never marked as refused without its notice being queued.
        for number in refusals:
            outbox.note_refused(ledger, number, _route(config, untried[number].channel))
        outbox.enqueue(ledger, _refusal_notices(config, {untried[each]: refusals[each] for each in refusals}, clock))
        ledger.commit()
    return sent, failures


def show_signs_of_life(report: Report, ledger: Connection) -> list[DeliveryError]:
    """Write the gauges, and call the heartbeat if the week is sound and its report reached someone."""
    config, failures = report.config, []
    is_good = _has_arrived(config, ledger, report.last.week) and not report.is_broken
    if is_good:
        reported.note_success(ledger, report.clock)
        ledger.commit()
    if config.prometheus:
        week, last_success = week_as_json(report, report.last), reported.last_success(ledger)
        try:
            prometheus.write_textfile(config.prometheus.textfile, week=week, last_success=last_success)
        except DeliveryError as error:
            failures.append(error)
    if config.heartbeat and is_good:
        try:
            heartbeat.beat(config.heartbeat)
        except DeliveryError as error:
            failures.append(error)
    return failures


def summary(failures: Collection[DeliveryError]) -> str:
    lines = list(dict.fromkeys(map(str, failures)))
    if any(isinstance(error, RefusedError) for error in failures):
        lines.append("What was refused is not sent there again. An alert that nobody got goes with the next report.")
    if not all(isinstance(error, RefusedError) for error in failures):
        lines.append("What could not be sent is kept, and the next run tries again.")
    return "\n".join(lines)


def everyone(config: Config) -> dict[str, str]:
    return by_mailbox((*config.email.operators, *config.email.to) if config.email else ())


def _operators(config: Config) -> dict[str, str]:
    return by_mailbox(config.email.operators or config.email.to) if config.email else {}


def _has_arrived(config: Config, ledger: Connection, week: Week) -> bool:
    """Whether anyone got the week's email. Without [email], whether the webhook got any alerts that it was sent."""
    if not (config.email or config.webhook):
        return True
    return _received(ledger, "email" if config.email else "webhook").get(week, True)


def _received(ledger: Connection, channel: str) -> dict[Week, bool]:
    return {week: got for purpose in WEEKLY for week, got in outbox.received(ledger, channel, purpose).items()}


def _route(config: Config, channel: str) -> str:
    """A digest of the channel's settings, too short to give a secret away."""
    settings: object = config.email and config.email.model_dump(exclude={"to", "operators", "ca_file"})
    if channel == "webhook" and config.webhook:
        settings = config.webhook.url.get_secret_value(), config.webhook.format
    return _digest(settings)


def _digest(value: object) -> str:
    return sha256(repr(value).encode()).hexdigest()[:8]


def _emails(
    config: Config, week: Week, purpose: str, letter: email.Letter, recipients: Mapping[str, str], clock: datetime
) -> Iterator[Message]:
    if config.email:
        for key, address in recipients.items():
            body = email.compose(config.email, letter, address, clock)
            yield Message(week, purpose, "email", key, body, _route(config, "email"))


def _refusal_notices(config: Config, refusals: Mapping[Message, RefusedError], clock: datetime) -> Iterator[Message]:
    """One notice about each week's report, for each operator whose own address works."""
    reports = [each for each in refusals if not each.purpose.startswith((FAILURE, REFUSAL))]
    gone = {each.recipient for each in refusals}
    operators = {key: address for key, address in _operators(config).items() if key not in gone}
    for week in dict.fromkeys(each.week for each in reports):
        words, about = Words(config), [each for each in reports if each.week == week]
        dates, causes = words.dates(week), "\n\n".join(str(refusals[each]) for each in about)
        letter = email.Letter(words("refusal.subject", dates=dates), words("refusal.text", dates=dates, error=causes))
        purpose = f"{REFUSAL} {_digest([(each.purpose, each.recipient) for each in about])}"
        yield from _emails(config, week, purpose, letter, operators, clock)


def _send(config: Config, message: Message) -> None:
    if message.channel == "webhook" and config.webhook:
        webhook.post(config.webhook, message.body)
    elif config.email:
        smtp.send(config.email, everyone(config)[message.recipient], message.body)
