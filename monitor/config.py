"""The config file's schema. config.example.toml explains every key."""

import os
import re
from datetime import date, timedelta
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainValidator,
    SecretStr,
    StrictBool,
    StringConstraints,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    model_validator,
)
from pydantic_core import InitErrorDetails

from monitor.errors import InputError
from monitor.rates import Rate
from monitor.toml import Section, read_toml, validate
from monitor.weeks import YEARS, Week

FIX = "Correct each key above; config.example.toml explains them all."
SECRETS_FROM_ENVIRONMENT = {
    "database": "MONITOR_DATABASE_URL",
    "webhook": "MONITOR_WEBHOOK_URL",
    "heartbeat": "MONITOR_HEARTBEAT_URL",
}


def _zone(name: object) -> ZoneInfo:
    try:
        return ZoneInfo(str(name).strip())
    except (KeyError, ValueError, OSError):
        raise ValueError('must be an IANA time zone, such as "Asia/Tokyo" or "UTC"') from None


def _day(value: object) -> date:
    try:
        day = date.fromisoformat(str(value).strip())
    except ValueError:
        raise ValueError("must be a date, written as 2026-01-05") from None
    if day.year not in YEARS:
        raise ValueError(f"must be a date from {YEARS[0]} to {YEARS[-1]}")
    return day


def _beside_config(path: Path, info: ValidationInfo) -> Path:
    folder: Path = info.context or Path.cwd()
    return folder / path.expanduser()


def _address(text: str) -> str:
    mailbox = r"(?a:[\w.!#$%&'*+/=?^`{|}~-]+@[\w.-]+)"
    if "=?" in text or not re.fullmatch(rf"{mailbox}|[^<>@,;:\x00-\x1f\x7f\x85\u2028\u2029]*<{mailbox}>", text):
        raise ValueError('must be one address, as "team@example.org" or "Team <team@example.org>"')
    return text


def _web_address(url: SecretStr) -> SecretStr:
    try:
        parts = urlsplit(url.get_secret_value())
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return url
    except ValueError:
        pass  # Its message would quote the secret.
    raise ValueError("must be a URL that starts with https:// or http://")


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, pattern=r"^[^\x00]*$")]
Texts = Annotated[tuple[Text, ...], BeforeValidator(_listed)]
Whole = Annotated[int, Field(strict=True)]
Zone = Annotated[ZoneInfo, PlainValidator(_zone)]
Location = Annotated[Path, AfterValidator(_beside_config)]
Address = Annotated[Text, AfterValidator(_address)]
Addresses = Annotated[tuple[Address, ...], BeforeValidator(_listed)]
SecretUrl = Annotated[SecretStr, AfterValidator(_web_address)]
NoteFormat = Literal["text", "html", "json"]
Language = Literal["en", "ja"]


class Database(Section):
    url: SecretStr
    timeout_seconds: Annotated[Whole, Field(ge=1, le=86_400)] = 1800
    connections: Annotated[Whole, Field(ge=1, le=16)] = 2


class History(Section):
    table: Text | None = None
    query: Text | None = None
    record_id: Text
    recorded_at: Text
    stored_timezone: Zone | None = None
    is_ai: Text | None = None
    first_version_is_ai: StrictBool = False
    line: Text | None = None
    rest: Texts = ()
    note: Text | None = None
    format: NoteFormat | None = None
    labels: Texts = ()
    sequence: Text | None = None
    is_system: Text | None = None
    where: Text | None = None
    rule: Text | None = None
    release: Text | None = None
    segment: Text | None = None
    horizon_days: Annotated[Whole, Field(ge=1, le=90)] = 7
    since: Annotated[date, PlainValidator(_day)] | None = None
    ignore: Texts = ()
    sections: Texts = ()
    name: Text | None = None
    transcript: Text | None = None
    transcript_query: Text | None = None

    @property
    def text_columns(self) -> tuple[str, ...]:
        """The column that holds the line comes first."""
        return (self.line or self.note or "", *self.rest)

    @property
    def horizon(self) -> timedelta:
        return timedelta(days=self.horizon_days)

    @property
    def weeks_to_settle(self) -> int:
        return -(-self.horizon_days // 7)

    @model_validator(mode="wrap")
    @classmethod
    def _keys_agree(cls, data: Any, check_each_key: ValidatorFunctionWrapHandler) -> Self:
        """Report keys that contradict one another in the same go as keys that are wrong alone."""
        mistakes: list[Any] = [
            InitErrorDetails(type="value_error", loc=(key,), input=None, ctx={"error": problem})
            for key, problem in (_contradictions(data) if isinstance(data, dict) else [])
        ]
        try:
            history: Self = check_each_key(data)
        except ValidationError as error:
            mistakes += error.errors()
        if mistakes:
            raise ValidationError.from_exception_data("History", mistakes)
        return history


def _contradictions(history: dict[str, Any]) -> list[tuple[str, str]]:
    given = {key for key, value in history.items() if value is not False}
    found = []
    for one, other in (("table", "query"), ("is_ai", "first_version_is_ai"), ("line", "note")):
        if (one in given) == (other in given):
            found.append((one, f"give either {one} or {other}" + (", not both" if one in given else "")))
    if {"transcript", "transcript_query"} <= given:
        found.append(("transcript", "give either transcript or transcript_query, not both"))
    if "line" in given and "note" not in given:
        if "rest" not in given:
            found.append(("rest", "is required with line: list the columns that hold the rest of the note, or []"))
        elif isinstance(rest := _listed(history["rest"]), list) and history["line"] in rest:
            found.append(("rest", "must not list the line's own column, or no change could be to the line alone"))
        found += [(key, "goes with note, not with line") for key in ("format", "labels") if key in given]
    if "note" in given and "line" not in given:
        if "format" not in given:
            found.append(("format", 'is required with note: "text", "html" or "json"'))
        if not history.get("labels"):
            found.append(("labels", 'is required with note: the headings that name the line, as ["Next appointment"]'))
        if "rest" in given:
            found.append(("rest", "goes with line, not with note"))
    private = [history.get(key) for key in ("record_id", "line", "note", "transcript")]
    private += rest if isinstance(rest := _listed(history.get("rest")), list) else []
    for key in sorted(given & {"rule", "release", "segment"}):
        if history[key] in private:
            found.append((key, "names a column of ids or note text, whose values must not be shown in a report"))
    return found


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


class Email(Section):
    host: Text
    port: Annotated[Whole, Field(ge=1, le=65_535)] | None = None
    security: Literal["starttls", "tls", "none"] = "starttls"
    sender: Address = Field(alias="from")
    to: Annotated[Addresses, Field(min_length=1)]
    operators: Addresses = ()
    username: Text | None = None
    ca_file: Location | None = None


class Webhook(Section):
    url: SecretUrl
    format: Literal["slack", "json"] = "slack"


class Heartbeat(Section):
    url: SecretUrl


class Prometheus(Section):
    textfile: Location


class Schedule(Section):
    cron: Text = "0 8 * * mon"


class Grader(Section):
    url: Text | None = None
    model: Text | None = None


class Config(Section):
    timezone: Zone
    output: Location = Field(Path("out"), validate_default=True)
    state: Location = Field(Path("monitor.db"), validate_default=True)
    language: Language = "en"
    database: Database
    history: History
    baseline: Baseline | None = None
    events: tuple[Event, ...] = ()
    email: Email | None = None
    webhook: Webhook | None = None
    heartbeat: Heartbeat | None = None
    prometheus: Prometheus | None = None
    schedule: Schedule = Field(default_factory=Schedule)
    grader: Grader | None = None


def load(path: Path) -> Config:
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
    return validate(Config, data, path, FIX)
