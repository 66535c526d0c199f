"""The outbox. A message is stored before it is sent and marked afterwards, so a crash can repeat one but lose none."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import Connection, insert, select, update

from monitor.ledger.schema import outbox
from monitor.weeks import Week


@dataclass(frozen=True)
class Message:
    """There is only ever one for a week, purpose, channel and recipient."""

    week: Week
    purpose: str
    channel: Literal["email", "webhook"]
    recipient: str
    """Empty for the webhook, whose URL is a secret."""
    body: bytes


def enqueue(ledger: Connection, messages: Iterable[Message]) -> None:
    for message in messages:
        ledger.execute(insert(outbox).prefix_with("OR IGNORE").values({**vars(message), "week": message.week.monday}))


def pending(ledger: Connection) -> dict[int, Message]:
    """By id, the oldest first."""
    rows = ledger.execute(select(outbox).where(outbox.c.sent_at.is_(None)).order_by(outbox.c.id))
    return {row.id: Message(Week(row.week), row.purpose, row.channel, row.recipient, row.body) for row in rows}


def mark_sent(ledger: Connection, message_id: int, clock: datetime) -> None:
    """Commits at once. The body is dropped, so the ledger stays small."""
    ledger.execute(update(outbox).where(outbox.c.id == message_id).values(sent_at=clock.timestamp(), body=None))
    ledger.commit()
