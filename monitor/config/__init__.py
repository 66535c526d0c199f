"""The config file's schema. config.example.toml explains every key."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, PlainValidator, SecretStr, StrictBool, model_validator

from monitor.config.fields import WatchedField, clashes
from monitor.config.history import History
from monitor.config.values import Address, Addresses, Language, Location, SecretUrl, Text, Texts, Whole, Zone
from monitor.errors import InputError
from monitor.rates import Rate
from monitor.toml import Section, read_toml, validate
from monitor.weeks import Week

__all__ = ["Config", "History", "Language", "Text", "Texts", "WatchedField", "Zone", "load"]

FIX = "Correct each key above; config.example.toml explains them all."
SECRETS_FROM_ENVIRONMENT = {
    "database": "MONITOR_DATABASE_URL",
    "webhook": "MONITOR_WEBHOOK_URL",
    "heartbeat": "MONITOR_HEARTBEAT_URL",
}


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


class Baseline(Section):
    corrected: Annotated[Whole, Field(ge=0)]
    records: Annotated[Whole, Field(ge=1)]

    @property
    def rate(self) -> Rate:
        return Rate(self.corrected, self.records)

    @model_validator(mode="after")
    def _is_a_share(self) -> Self:
        if self.corrected > self.records:
            raise ValueError("corrected cannot be more than records")
        return self


class Event(Section):
    week: Annotated[Week, PlainValidator(lambda name: Week.parse(str(name)))]
    kind: Literal["exclude", "new_level", "release"]
    note: str = ""
    field: Text | None = None
    """Without one, the event applies to the line and to every field."""


class Config(Section):
    timezone: Zone
    output: Location = Field(Path("out"), validate_default=True)
    state: Location = Field(Path("monitor.db"), validate_default=True)
    language: Language = "en"
    database: Database
    history: History
    fields: tuple[WatchedField, ...] = ()
    baseline: Baseline | None = None
    events: tuple[Event, ...] = ()
    email: Email | None = None
    webhook: Webhook | None = None
    heartbeat: Heartbeat | None = None
    prometheus: Prometheus | None = None
    schedule: Schedule = Field(default_factory=Schedule)
    grader: Grader | None = None
    _path: Path | None = None

    @property
    def path(self) -> Path | None:
        """The file that it was read from, if any."""
        return self._path

    @model_validator(mode="after")
    def _fields_are_distinct(self) -> Self:
        if mistakes := list(clashes(self.fields, self.history)):
            raise ValueError("\n".join(mistakes))
        return self

    @model_validator(mode="after")
    def _events_name_fields(self) -> Self:
        for number, event in enumerate(self.events, 1):
            if event.field is not None and event.kind == "release":
                raise ValueError(f"events[{number}].field: a release applies to the whole note. Leave the key out")
            if event.field not in (None, *(field.name for field in self.fields)):
                raise ValueError(
                    f'events[{number}].field: "{event.field}" is not the name of one of the [[fields]]. '
                    "Correct it, or leave the key out to apply the event to the line and every field"
                )
        return self


def load(path: Path) -> Config:
    with suppress(OSError):  # Such as a folder that this user may not enter. Reading the file then says so.
        if not path.exists():
            raise InputError(
                f"There is no config file at {path}.",
                "Run `monitor init URL` to write one, or name yours with --config or MONITOR_CONFIG.",
            )
    data = read_toml(path)
    data.setdefault("database", {})
    for section, variable in SECRETS_FROM_ENVIRONMENT.items():
        if os.environ.get(variable) and isinstance(data.setdefault(section, {}), dict):
            data[section]["url"] = os.environ[variable]
    config = validate(Config, data, path, FIX)
    config._path = path.absolute()
    return config
