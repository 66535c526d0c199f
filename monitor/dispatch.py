"""From a report to stored messages, and from the outbox to each channel."""

from collections.abc import Iterator
from datetime import datetime

from sqlalchemy import Connection

from monitor.config import Config
from monitor.deliver import email, webhook
from monitor.errors import DeliveryError, MonitorError
from monitor.ledger import outbox
from monitor.ledger.outbox import Message
from monitor.render.document import alert_as_json
from monitor.render.letters import Rendered, failure_notice
from monitor.render.report import Report
from monitor.weeks import Week


def report_messages(report: Report, rendered: Rendered, purpose: str) -> Iterator[Message]:
    config, week = report.config, report.last.week
    if config.email:
        letter = email.Letter(rendered.subject, rendered.text, rendered.html("cid:chart"), rendered.chart)
        for recipient in config.email.to:
            yield Message(
                week, purpose, "email", recipient, email.compose(config.email, letter, recipient, report.clock)
            )
    if config.webhook and report.news:
        alerts = [alert_as_json(report, alert) for alert in report.news]
        yield Message(
            week, purpose, "webhook", "", webhook.webhook_body(config.webhook.format, rendered.subject, alerts)
        )


def failure_messages(config: Config, week: Week, error: MonitorError, clock: datetime) -> Iterator[Message]:
    """Operators get the cause; other readers get one plain line."""
    if config.email:
        operators = config.email.operators or config.email.to
        for recipient in (*operators, *config.email.to):
            letter = email.Letter(*failure_notice(config, week, error if recipient in operators else None))
            yield Message(week, "failure", "email", recipient, email.compose(config.email, letter, recipient, clock))


def send_pending(config: Config, ledger: Connection, clock: datetime) -> tuple[int, list[DeliveryError]]:
    """Try every message that waits. Returns how many were sent, and why any were not."""
    sent, failures, mail_is_down = 0, [], False
    for message_id, message in outbox.pending(ledger).items():
        try:
            if message.channel == "webhook" and config.webhook:
                webhook.post(config.webhook, message.body)
            elif config.email and message.recipient in (*config.email.to, *config.email.operators) and not mail_is_down:
                email.send(config.email, message.recipient, message.body)
            else:
                continue
        except DeliveryError as error:
            mail_is_down |= isinstance(error, email.ChannelDownError)
            failures.append(error)
        else:
            outbox.mark_sent(ledger, message_id, clock)
            sent += 1
    return sent, failures
