"""The ledger's tables. Raise FORMAT_VERSION, and migrate, with any change that an earlier release could misread."""

from sqlalchemy import Boolean, Column, Date, Float, Integer, LargeBinary, MetaData, Table, Text, UniqueConstraint

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"CMon")

metadata = MetaData()

# A week is stored as its Monday, and a moment as seconds since 1970. `told_in` is the week of an email.
measurements = Table(
    "measurements",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("definition", Text, nullable=False),
    Column("week", Date, nullable=False),
    Column("measured_at", Float, nullable=False),
    Column("seen_until", Float, nullable=False),
    Column("settled", Boolean, nullable=False),
    Column("standby_behind", Boolean, nullable=False),
    Column("counts", Text, nullable=False),
)

reports = Table(
    "reports",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("week", Date, nullable=False),
    Column("told_in", Date, nullable=False),
    Column("reported_at", Float, nullable=False),
    Column("corrected", Integer, nullable=False),
    Column("records", Integer, nullable=False),
    Column("broken", Boolean, nullable=False),
    Column("settled", Boolean, nullable=False),
    Column("lapses_at", Float),
)

announced = Table(
    "announced",
    metadata,
    Column("kind", Text, nullable=False),
    Column("subject", Text, nullable=False),
    Column("since", Date, nullable=False),
    Column("week", Date, nullable=False),
    Column("told_in", Date),
)

outbox = Table(
    "outbox",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("week", Date, nullable=False),
    Column("purpose", Text, nullable=False),
    Column("channel", Text, nullable=False),
    Column("recipient", Text, nullable=False),
    Column("body", LargeBinary),
    Column("sent_at", Float),
    UniqueConstraint("week", "purpose", "channel", "recipient"),
)

moments = Table(
    "moments",
    metadata,
    Column("name", Text, primary_key=True),
    Column("at", Float, nullable=False),
)
