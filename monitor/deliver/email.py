"""Composing an email."""

import re
from base64 import b64encode
from binascii import b2a_qp
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from email import policy
from email.header import Header
from email.message import EmailMessage
from email.utils import format_datetime, formataddr
from uuid import uuid4

from monitor import config
from monitor.config.values import mailbox_of

LONGEST_PLAIN_SUBJECT = 900  # A line of a message may hold 998 bytes.
# Headers are written as we encoded them: refolding would decode them first, and so let a line break back in.
SEVEN_BIT = policy.SMTP.clone(cte_type="7bit", refold_source="none")


@dataclass(frozen=True)
class Letter:
    """What an email says."""

    subject: str
    text: str
    html: str | None = None
    images: Mapping[str, bytes] = field(default_factory=dict)
    """PNG files, which the HTML shows as `cid:NAME`."""
    attachments: Mapping[str, str] = field(default_factory=dict)
    """HTML files, by name."""

    @property
    def size(self) -> int:
        """In bytes before encoding, without the attachments."""
        return len((self.text + (self.html or "")).encode()) + sum(map(len, self.images.values()))


def compose(settings: config.Email, letter: Letter, recipient: str, sent_at: datetime) -> bytes:
    """A complete message with a Message-ID of its own. Keep the bytes, so that a retry is the same message."""
    message = EmailMessage(SEVEN_BIT)
    message.set_raw("From", _address_header(settings.sender))
    message.set_raw("To", _address_header(recipient))
    message.set_raw("Subject", _subject_header(letter.subject))
    message.set_raw("Date", format_datetime(sent_at))
    message.set_raw("Message-ID", f"<{uuid4().hex}@{sender_domain(settings)}>")
    message.set_raw("Auto-Submitted", "auto-generated")
    _set_text(message, letter.text, "plain")
    if letter.html is not None:
        page = EmailMessage(SEVEN_BIT)
        _set_text(page, letter.html, "html")
        for name, image in letter.images.items():
            page.add_related(image, "image", "png", cid=f"<{name}>", disposition="inline", filename=f"{name}.png")
            page.set_param("type", "text/html")
        message.make_alternative()
        message.attach(page)
    for name, document in letter.attachments.items():
        message.add_attachment(document, subtype="html", cte="base64", filename=name)
    return message.as_bytes()


def _set_text(part: EmailMessage, text: str, subtype: str) -> None:
    """The library picks an encoding by the first ten lines, and quoted-printable makes Japanese three times as long."""
    encoded = text.encode()
    is_mostly_ascii = len(b2a_qp(encoded)) <= len(b64encode(encoded))
    part.set_content(text, subtype=subtype, cte="quoted-printable" if is_mostly_ascii else "base64")


def _ascii_mailbox(address: str) -> str:
    """A non-ASCII address is refused later, when it is sent. Refusing it here would hold up the other recipients."""
    return mailbox_of(address).encode("ascii", "replace").decode()


def sender_domain(settings: config.Email) -> str:
    """Used in place of this machine's name, which the standard library would look up and give away."""
    return _ascii_mailbox(settings.sender).rpartition("@")[2]


def _address_header(address: str) -> str:
    name = address.rpartition("<")[0].strip().strip('"')
    return formataddr((name, _ascii_mailbox(address)))


def _subject_header(subject: str) -> str:
    line = re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+", " ", subject).strip()
    # Text that looks like an encoded word is itself encoded, so that it is shown and not decoded.
    if line.isascii() and "=?" not in line and len(line) <= LONGEST_PLAIN_SUBJECT:
        return line
    return Header(line, "utf-8", header_name="Subject").encode(maxlinelen=76)
