"""The outbox. A message is stored before it is sent and marked afterwards, so a crash can repeat one but lose none."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import Connection, delete, insert, select, update

from monitor.ledger.schema import outbox
from monitor.weeks import Week


@dataclass(frozen=True)
class Message:
    """There is only ever one for a week, purpose, channel and recipient."""

    week: Week
    purpose: str
    channel: Literal["email", "webhook"]
    recipient: str
    """A mailbox in lower case. Empty for the webhook, whose URL is a secret."""
    body: bytes


def enqueue(ledger: Connection, messages: Iterable[Message]) -> None:
    for message in messages:
        ledger.execute(insert(outbox).prefix_with("OR IGNORE").values({**vars(message), "week": message.week.monday}))


def pending(ledger: Connection) -> dict[int, Message]:
    """By id, the oldest first."""
    rows = ledger.execute(select(outbox).where(outbox.c.sent_at.is_(None)).order_by(outbox.c.id))
    return {row.id: Message(Week(row.week), row.purpose, row.channel, row.recipient, row.body) for row in rows}


def withdraw(ledger: Connection, purpose: str, weeks: Collection[Week]) -> None:
    """Drop those that have not gone out yet."""
    about_them = outbox.c.week.in_([week.monday for week in weeks])
    ledger.execute(delete(outbox).where(about_them, outbox.c.purpose == purpose, outbox.c.sent_at.is_(None)))


@contextmanager
def sending(ledger: Connection, message_id: int, clock: datetime) -> Iterator[None]:
    """Commit the mark if the block succeeds. The body is dropped, so the ledger stays small.

    The mark is written beforehand, so a full disk stops a message instead of having every run send it again.
    """
    ledger.execute(update(outbox).where(outbox.c.id == message_id).values(sent_at=clock.timestamp(), body=None))
    try:
        yield
    except BaseException:
        ledger.rollback()
        raise
    ledger.commit()
