"""The kinds of value that a config key can hold."""

import re
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainValidator,
    SecretStr,
    StringConstraints,
    ValidationInfo,
)

from monitor.files import expanded
from monitor.weeks import YEARS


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
    return folder / expanded(path)


def _address(text: str) -> str:
    mailbox = r"(?a:[\w.!#$%&'*+/=?^`{|}~-]+@[\w.-]+)"
    if "=?" in text or not re.fullmatch(rf"{mailbox}|[^<>@,;:\x00-\x1f\x7f\x85\u2028\u2029]*<{mailbox}>", text):
        raise ValueError('must be one address, as "team@example.org" or "Team <team@example.org>"')
    return text


def is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:  # Not passed on, since its message would quote the URL, which may be a secret.
        return False


def _web_address(url: SecretStr) -> SecretStr:
    if not is_web_address(url.get_secret_value()):
        raise ValueError("must be a URL that starts with https:// or http://")
    return url


def by_mailbox(addresses: Iterable[str]) -> dict[str, str]:
    """Each address under its mailbox in lower case, since a display name or capitals make no new recipient."""
    return {mailbox_of(address).lower(): address for address in addresses}


def mailbox_of(address: str) -> str:
    return address.rpartition("<")[2].removesuffix(">")


def as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, pattern=r"^[^\x00]*$")]
Texts = Annotated[tuple[Text, ...], BeforeValidator(as_list)]
Whole = Annotated[int, Field(strict=True)]
Zone = Annotated[ZoneInfo, PlainValidator(_zone)]
Day = Annotated[date, PlainValidator(_day)]
Location = Annotated[Path, AfterValidator(_beside_config)]
Address = Annotated[Text, AfterValidator(_address)]
Addresses = Annotated[tuple[Address, ...], BeforeValidator(as_list)]
SecretUrl = Annotated[SecretStr, AfterValidator(_web_address)]
NoteFormat = Literal["text", "html", "json"]
Language = Literal["en", "ja"]
