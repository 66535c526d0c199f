"""Composing an email, and handing it to the mail server."""

import os
import re
import smtplib
import ssl
from base64 import b64encode
from binascii import b2a_qp
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from email import policy
from email.header import Header
from email.message import EmailMessage
from email.utils import format_datetime, formataddr
from uuid import uuid4

from monitor import config
from monitor.deliver import network
from monitor.errors import DeliveryError

PASSWORD_VARIABLE = "MONITOR_SMTP_PASSWORD"
DEFAULT_PORTS = {"starttls": 587, "tls": 465, "none": 25}
GOODBYE_SECONDS = 2
LONGEST_PLAIN_SUBJECT = 900  # A line of a message may hold 998 bytes.
AUTHENTICATED, LOGIN_REQUIRED, TOO_LARGE = 235, 530, 552
# Headers are written as we encoded them: refolding would decode them first, and so let a line break back in.
SEVEN_BIT = policy.SMTP.clone(cte_type="7bit", refold_source="none")


class ChannelDownError(DeliveryError):
    """The server is out of reach, or refuses TLS, the login or the sender: no other message would get through."""


@dataclass(frozen=True)
class Letter:
    """What an email says. The HTML shows the chart, a PNG, as `cid:chart`."""

    subject: str
    text: str
    html: str | None = None
    chart: bytes | None = None


def compose(settings: config.Email, letter: Letter, recipient: str, sent_at: datetime) -> bytes:
    """A complete message with a Message-ID of its own. Keep the bytes, so that a retry is the same message."""
    message = EmailMessage(SEVEN_BIT)
    message.set_raw("From", _address_header(settings.sender))
    message.set_raw("To", _address_header(recipient))
    message.set_raw("Subject", _subject_header(letter.subject))
    message.set_raw("Date", format_datetime(sent_at))
    message.set_raw("Message-ID", f"<{uuid4().hex}@{_domain(settings)}>")
    message.set_raw("Auto-Submitted", "auto-generated")
    _set_text(message, letter.text, "plain")
    if letter.html is not None:
        page = EmailMessage(SEVEN_BIT)
        _set_text(page, letter.html, "html")
        if letter.chart is not None:
            page.add_related(letter.chart, "image", "png", cid="<chart>", disposition="inline", filename="chart.png")
            page.set_param("type", "text/html")
        message.make_alternative()
        message.attach(page)
    return message.as_bytes()


def send(settings: config.Email, recipient: str, message: bytes) -> None:
    """Return only when the server has accepted the message.

    One recipient a call: given several, smtplib raises only if all of them are refused.
    """
    sender, mailbox = mailbox_of(settings.sender), mailbox_of(recipient)
    if not (sender + mailbox).isascii():
        raise DeliveryError(
            f"Cannot send from {sender} to {mailbox}: an address holds a character outside ASCII.",
            "Retype it under [email] in half-width letters, with an international domain in its xn-- form.",
        )
    with _session(settings) as smtp:
        try:
            smtp.sendmail(sender, [mailbox], message)
        except OSError as error:
            raise _not_accepted(settings, mailbox, error) from None


def probe(settings: config.Email) -> None:
    """Connect, start TLS and log in, as `send` would, but send nothing."""
    with _session(settings):
        pass


def mailbox_of(address: str) -> str:
    return address.rpartition("<")[2].removesuffix(">")


def _set_text(part: EmailMessage, text: str, subtype: str) -> None:
    """The library picks an encoding by the first ten lines, and quoted-printable makes Japanese three times as long."""
    encoded = text.encode()
    is_mostly_ascii = len(b2a_qp(encoded)) <= len(b64encode(encoded))
    part.set_content(text, subtype=subtype, cte="quoted-printable" if is_mostly_ascii else "base64")


def _ascii_mailbox(address: str) -> str:
    """`send` refuses an address that this alters. Refusing it while composing would hold up the other recipients."""
    return mailbox_of(address).encode("ascii", "replace").decode()


def _domain(settings: config.Email) -> str:
    """Stands wherever the standard library would look up this machine's name and give it away."""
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


def _port(settings: config.Email) -> int:
    return settings.port or DEFAULT_PORTS[settings.security]


def _server(settings: config.Email) -> str:
    return f"mail server {settings.host}:{_port(settings)}"


@contextmanager
def _session(settings: config.Email) -> Iterator[smtplib.SMTP]:
    with _or_down(settings, "connect to", "Check email.host, email.port and email.security, and that it is up."):
        smtp = _connect(settings)
    with closing(smtp):
        with _or_down(settings, "greet", "Check email.port, and that the server takes mail from this machine."):
            smtp.ehlo_or_helo_if_needed()
        if settings.security == "starttls":
            with _or_down(settings, "start TLS with", 'Check email.port and email.security: 465 usually takes "tls".'):
                smtp.starttls(context=_verifying_context(settings))
        if settings.username:
            with _or_down(settings, "log in to", f"Check email.username, {PASSWORD_VARIABLE} and email.security."):
                _log_in(smtp, settings.username)
        yield smtp
        # The message is already accepted. To fail now would have it sent twice.
        with suppress(OSError):
            if smtp.sock:
                smtp.sock.settimeout(GOODBYE_SECONDS)
            smtp.quit()


@contextmanager
def _or_down(settings: config.Email, step: str, fix: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        if isinstance(error, ssl.SSLCertVerificationError):
            fix = "Use the name on the certificate as email.host. For a private authority, set email.ca_file."
        raise ChannelDownError(f"Cannot {step} the {_server(settings)}: {_why(error)}.", fix) from None


def _connect(settings: config.Email) -> smtplib.SMTP:
    host, port, timeout = settings.host, _port(settings), network.TIMEOUT_SECONDS
    if settings.security == "tls":
        return smtplib.SMTP_SSL(host, port, _domain(settings), timeout=timeout, context=_verifying_context(settings))
    return smtplib.SMTP(host, port, _domain(settings), timeout=timeout)


def _verifying_context(settings: config.Email) -> ssl.SSLContext:
    context = ssl.create_default_context()
    if settings.ca_file:
        try:
            context.load_verify_locations(settings.ca_file)
        except OSError:
            raise ChannelDownError(
                f"Cannot read a certificate from {settings.ca_file}.",
                "Point email.ca_file at a readable file in PEM format.",
            ) from None
    return context


def _log_in(smtp: smtplib.SMTP, username: str) -> None:
    # A secret made from a file usually ends with that file's line break.
    password = os.environ.get(PASSWORD_VARIABLE, "").rstrip("\r\n")
    if not password:
        raise ChannelDownError(
            f"email.username is set, but {PASSWORD_VARIABLE} is not.", "Put the password in that environment variable."
        )
    if (username + password).isascii():
        smtp.login(username, password)
        return
    # smtplib's login is ASCII only, though the PLAIN mechanism takes UTF-8.
    smtp.ehlo_or_helo_if_needed()
    credentials = f"\0{username}\0{password}".encode(errors="surrogateescape")
    code, reply = smtp.docmd("AUTH", f"PLAIN {b64encode(credentials).decode()}")
    if code != AUTHENTICATED:
        raise smtplib.SMTPAuthenticationError(code, reply)


def _not_accepted(settings: config.Email, mailbox: str, error: OSError) -> DeliveryError:
    server = _server(settings)
    if isinstance(error, smtplib.SMTPSenderRefused) and error.smtp_code != TOO_LARGE:
        return ChannelDownError(
            f"The {server} refused the sender {error.sender}: {_why(error)}.",
            f"It wants TLS or a login: check email.security, email.username and {PASSWORD_VARIABLE}."
            if error.smtp_code == LOGIN_REQUIRED
            else "Set email.from to an address that this server lets you send from.",
        )
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        return DeliveryError(
            f"The {server} refused the recipient {mailbox}: {_answer(*error.recipients[mailbox])}.",
            "Check that address under [email], and that the server relays to it for this sender.",
        )
    # A dropped connection may be this message's doing. If the server is down, the next message will find that out.
    return DeliveryError(
        f"The {server} did not accept the message for {mailbox}: {_why(error)}.",
        "If it happens again, look for the reason in the mail server's log.",
    )


def _why(error: Exception) -> str:
    if isinstance(error, smtplib.SMTPResponseException) and error.smtp_code > 0:
        return _answer(error.smtp_code, error.smtp_error)
    if type(error) in (smtplib.SMTPNotSupportedError, smtplib.SMTPException):
        return "it does not offer that, or only in a way that is not supported"
    return network.why_failed(error)


def _answer(code: int, reply: bytes | str) -> str:
    """The status codes alone, since the rest of a reply can echo the password."""
    detail = re.match(rb"[45]\.\d{1,3}\.\d{1,3}\b", reply) if isinstance(reply, bytes) else None
    return f"it answered {code} {detail[0].decode()}" if detail else f"it answered {code}"
