"""The outbox. A message is stored before it is sent and marked afterwards, so a crash can repeat one but lose none."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from sqlite3 import Connection
from typing import Literal

from monitor.weeks import Week


@dataclass(frozen=True)
class Message:
    """The outbox holds at most one message for each week, purpose, channel and recipient."""

    week: Week
    purpose: str
    channel: Literal["email", "webhook"]
    recipient: str
    """A mailbox in lower case. Empty for the webhook, whose URL is a secret."""
    body: bytes
    route: str = ""
    """A digest of the channel's settings. A refused message is tried again only once they have changed."""


def enqueue(ledger: Connection, messages: Iterable[Message]) -> None:
    ledger.executemany(
        "INSERT INTO outbox (week, purpose, channel, recipient, body)"
        " VALUES (:week, :purpose, :channel, :recipient, :body) ON CONFLICT (week, purpose, channel, recipient)"
        " DO UPDATE SET body = :body, refused_by = NULL WHERE refused_by <> :route",
        [{**vars(each), "week": each.week.stored} for each in messages],
    )


def pending(ledger: Connection) -> dict[int, Message]:
    """The messages that wait to be sent, by id, the oldest first."""
    rows = ledger.execute(
        "SELECT id, week, purpose, channel, recipient, body FROM outbox WHERE sent_at IS NULL AND refused_by IS NULL"
        " ORDER BY id"
    )
    return {message_id: Message(Week.from_stored(week), *rest) for message_id, week, *rest in rows}


def received(ledger: Connection, channel: str, purpose: str) -> dict[Week, bool]:
    """For each week that has such messages, whether any of them was accepted."""
    rows = ledger.execute(
        "SELECT week, count(sent_at) FROM outbox WHERE channel = ? AND purpose = ? GROUP BY week", [channel, purpose]
    )
    return {Week.from_stored(week): sent > 0 for week, sent in rows}


def note_refused(ledger: Connection, message_id: int, route: str) -> None:
    ledger.execute("UPDATE outbox SET refused_by = ?, body = NULL WHERE id = ?", [route, message_id])


def withdraw(ledger: Connection, purpose: str, weeks: Collection[Week]) -> None:
    """Drop those weeks' unsent messages of that purpose."""
    ledger.executemany(
        "DELETE FROM outbox WHERE week = ? AND purpose = ? AND sent_at IS NULL",
        [(week.stored, purpose) for week in weeks],
    )


@contextmanager
def sending(ledger: Connection, message_id: int, clock: datetime) -> Iterator[None]:
    """Commit the mark if the block succeeds. The body is dropped, so the ledger stays small.

    The mark is written beforehand, so a full disk stops a message instead of having every run send it again.
    """
    ledger.execute("UPDATE outbox SET sent_at = ?, body = NULL WHERE id = ?", [clock.timestamp(), message_id])
    try:
        yield
    except BaseException:
        ledger.rollback()
        raise
    ledger.commit()
