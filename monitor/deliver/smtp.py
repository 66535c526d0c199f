"""Handing an email to the mail server, and telling a refusal from a passing failure."""

import os
import re
import smtplib
import ssl
import subprocess
from base64 import b64encode
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from monitor import config
from monitor.config.values import mailbox_of
from monitor.deliver import network
from monitor.deliver.email import sender_domain
from monitor.errors import DeliveryError

PASSWORD_VARIABLE = "MONITOR_SMTP_PASSWORD"
DEFAULT_PORTS = {"starttls": 587, "tls": 465, "none": 25}
# RFC 5321, 4.5.3.2.6. The server may be delivering the message meanwhile, so giving up sooner would send it twice.
END_OF_DATA_SECONDS = 600
GOODBYE_SECONDS = 2
TOKEN_SECONDS = 60
AUTHENTICATED, LOGIN_REQUIRED, TOO_LARGE = 235, 530, 552
# Microsoft 365's status, and Gmail's, for an account that may not log in with its password.
PASSWORDS_RETIRED = ("5.7.139", "5.7.9")


class ChannelDownError(DeliveryError):
    """The server is out of reach, or refuses TLS, the login or the sender: no other message would get through."""


def send(settings: config.Email, recipient: str, message: bytes) -> None:
    """Return only when the server has accepted the message. It goes to one recipient, so that it has one outcome."""
    sender, mailbox = mailbox_of(settings.sender), mailbox_of(recipient)
    if not (sender + mailbox).isascii():
        raise network.RefusedError(
            f"Cannot send from {sender} to {mailbox}: an address holds a character outside ASCII.",
            "Retype it under [email] in half-width letters, with an international domain in its xn-- form.",
        )
    with _session(settings) as smtp:
        step = "MAIL"
        try:
            _expect_success(*smtp.mail(sender))
            step = "RCPT"
            _expect_success(*smtp.rcpt(mailbox))
            step = "DATA"
            _wait_for_answers(smtp, END_OF_DATA_SECONDS)
            _expect_success(*smtp.data(message))
        except OSError as error:
            raise _not_accepted(settings, mailbox, step, error) from None


def probe(settings: config.Email) -> None:
    """Connect, start TLS and log in, as `send` would, but send nothing."""
    with _session(settings):
        pass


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
            fix = 'Check email.security: port 465 usually takes "tls", and a local relay without TLS takes "none".'
            with _or_down(settings, "start TLS with", fix):
                smtp.starttls(context=_verifying_context(settings))
                smtp.ehlo_or_helo_if_needed()
        if settings.token_command:
            token, username = _token(settings.token_command), settings.username or mailbox_of(settings.sender)
            fix = "Check email.username, and that email.token_command gives a token that may send by SMTP for it."
            with _or_down(settings, "log in to", fix):
                _log_in_with_token(smtp, username, token)
        elif settings.username:
            with _or_down(settings, "log in to", f"Check email.username, {PASSWORD_VARIABLE} and email.security."):
                _log_in(smtp, settings.username)
        yield smtp
        # The message is already accepted. To fail now would have it sent twice.
        with suppress(OSError):
            _wait_for_answers(smtp, GOODBYE_SECONDS)
            smtp.quit()


@contextmanager
def _or_down(settings: config.Email, step: str, fix: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        if isinstance(error, ssl.SSLCertVerificationError):
            fix = "Use the name on the certificate as email.host. For a private authority, set email.ca_file."
        elif 400 <= _code(error) < 500:
            fix = network.PASSING_FIX
        elif _why(error).endswith(PASSWORDS_RETIRED) and not settings.token_command:
            fix = (
                "This account may not log in with a password. Set email.token_command to a command that prints an "
                "OAuth access token, or send through a relay that needs no login."
            )
        raise ChannelDownError(f"Cannot {step} the {_server(settings)}: {_why(error)}.", fix) from None


def _connect(settings: config.Email) -> smtplib.SMTP:
    names, timeout = (settings.host, _port(settings), sender_domain(settings)), network.TIMEOUT_SECONDS
    if settings.security == "tls":
        return smtplib.SMTP_SSL(*names, timeout=timeout, context=_verifying_context(settings))
    return smtplib.SMTP(*names, timeout=timeout)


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


def _expect_success(code: int, reply: bytes) -> None:
    if code // 100 != 2:
        raise smtplib.SMTPResponseException(code, reply)


def _wait_for_answers(smtp: smtplib.SMTP, seconds: float) -> None:
    if smtp.sock:
        smtp.sock.settimeout(seconds)


def _token(command: str) -> str:
    """Run email.token_command. What it prints is never shown, since it may hold a secret."""
    try:
        ran = subprocess.run(command, shell=True, stdin=subprocess.DEVNULL, capture_output=True, timeout=TOKEN_SECONDS)
    except subprocess.TimeoutExpired:
        problem = f"did not finish within {TOKEN_SECONDS} seconds"
    else:
        token = ran.stdout.strip()
        if not ran.returncode and re.fullmatch(rb"[!-~]+", token):
            return token.decode()
        problem = f"exited with {ran.returncode}" if ran.returncode else "printed no token, or more than a token"
    raise ChannelDownError(
        f"email.token_command {problem}.",
        "Run it as the monitor's user. It must print an access token and nothing else.",
    )


def _log_in_with_token(smtp: smtplib.SMTP, username: str, token: str) -> None:
    # A server that dislikes the token sends its reasons as a challenge, and gives its verdict after an empty answer.
    smtp.auth(
        "XOAUTH2", lambda challenge=None: f"user={username}\1auth=Bearer {token}\1\1" if challenge is None else ""
    )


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
    credentials = f"\0{username}\0{password}".encode(errors="surrogateescape")
    code, reply = smtp.docmd("AUTH", f"PLAIN {b64encode(credentials).decode()}")
    if code != AUTHENTICATED:
        raise smtplib.SMTPAuthenticationError(code, reply)


def _not_accepted(settings: config.Email, mailbox: str, step: str, error: OSError) -> DeliveryError:
    server, code, why = _server(settings), _code(error), _why(error)
    if code == LOGIN_REQUIRED:
        fix = f"It wants TLS or a login: check email.security, email.username and {PASSWORD_VARIABLE}."
        return ChannelDownError(f"The {server} takes no mail from this session: {why}.", fix)
    if step == "MAIL" and code and code != TOO_LARGE:
        fix = (
            "Set email.from to an address that this server lets you send from." if code >= 500 else network.PASSING_FIX
        )
        return ChannelDownError(f"The {server} refused the sender {mailbox_of(settings.sender)}: {why}.", fix)
    if step == "RCPT" and code >= 500:
        fix = "Correct or remove that address under [email], or have the server relay to it for this sender."
        return network.RefusedError(f"The {server} refused the recipient {mailbox}: {why}.", fix)
    cause = f"The {server} did not accept the message for {mailbox}: {why}."
    if code >= 500:
        attachment = " Its filter may object to the attachment: try without email.attach." if settings.attach else ""
        return network.RefusedError(cause, f"Look for the reason in the mail server's log.{attachment}")
    # A dropped connection may be this message's doing. If the server is down, the next message will find that out.
    return DeliveryError(cause, network.PASSING_FIX)


def _code(error: Exception) -> int:
    """The server's answer, or 0 if it gave none."""
    return max(error.smtp_code, 0) if isinstance(error, smtplib.SMTPResponseException) else 0


def _why(error: Exception) -> str:
    if isinstance(error, smtplib.SMTPResponseException) and (code := error.smtp_code) > 0:
        # The status codes alone, since the rest of a reply can echo the password.
        reply = error.smtp_error
        detail = re.match(rb"[45]\.\d{1,3}\.\d{1,3}\b", reply) if isinstance(reply, bytes) else None
        return f"it answered {code} {detail[0].decode()}" if detail else f"it answered {code}"
    if type(error) in (smtplib.SMTPNotSupportedError, smtplib.SMTPException):
        return "it does not offer that, or only in a way that is not supported"
    return network.why_failed(error)
