"""The sections that say how to reach the database, the mail server and other services."""

from typing import Annotated, Literal

from pydantic import Field, SecretStr, StrictBool

from monitor.config.values import Address, Addresses, Location, SecretUrl, Text, Texts, Whole
from monitor.toml import Section


class Database(Section):
    url: SecretStr
    timeout_seconds: Annotated[Whole, Field(ge=1, le=86_400)] | None = None
    connections: Annotated[Whole, Field(ge=1, le=16)] = 2
    reviewed: Texts = ()


class Email(Section):
    host: Text
    port: Annotated[Whole, Field(ge=1, le=65_535)] | None = None
    security: Literal["starttls", "tls", "none"] = "starttls"
    sender: Address = Field(alias="from")
    to: Annotated[Addresses, Field(min_length=1)]
    operators: Addresses = ()
    username: Text | None = None
    token_command: Text | None = None
    attach: StrictBool = False
    ca_file: Location | None = None


class Webhook(Section):
    url: SecretUrl
    format: Literal["slack", "json", "teams", "google_chat"] = "slack"


class Heartbeat(Section):
    url: SecretUrl


class Prometheus(Section):
    textfile: Location


class Schedule(Section):
    cron: Text = "0 8 * * mon"


class Grader(Section):
    url: Text | None = None
    model: Text | None = None
