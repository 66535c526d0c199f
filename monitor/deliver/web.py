"""One HTTP request to a URL that is a secret, so that no error shows any part of it."""

import string
import urllib.request
from base64 import b64encode
from http import HTTPStatus
from http.client import HTTPException
from urllib.parse import quote, unquote_to_bytes, urljoin, urlsplit

from pydantic import SecretStr

from monitor.config import SECRETS_FROM_ENVIRONMENT
from monitor.deliver import network
from monitor.errors import DeliveryError

MOST_REDIRECTS = 5
KEEPS_THE_BODY = (HTTPStatus.TEMPORARY_REDIRECT, HTTPStatus.PERMANENT_REDIRECT)


def call(section: str, secret_url: SecretStr, json_body: bytes | None = None) -> None:
    """POST the body, or GET without one, and raise unless the answer is a success. `section` is the config's."""
    setting = f"{section}.url (or {SECRETS_FROM_ENVIRONMENT[section]})"
    try:
        status = _final_status(secret_url.get_secret_value().strip(), json_body)
    except (OSError, HTTPException, ValueError) as error:
        raise DeliveryError(
            f"Cannot reach the {section}: {network.why_failed(error)}.",
            f"Check {setting} and the way to it from this machine. For a private authority, set SSL_CERT_FILE.",
        ) from None
    if 300 <= status < 400:
        raise DeliveryError(
            f"The {section} answered {status}, a redirect that would drop the message or its encryption, or never end.",
            f"Set {setting} to the final address.",
        )
    if not 200 <= status < 300:
        raise DeliveryError(f"The {section} answered {status}.", f"Check that {setting} is still valid.")


def _final_status(url: str, body: bytes | None) -> int:
    # urllib's usual opener follows a redirected POST with an empty GET, and calls that a success.
    opener = urllib.request.OpenerDirector()
    for handler in (urllib.request.ProxyHandler, urllib.request.HTTPHandler, urllib.request.HTTPSHandler):
        opener.add_handler(handler())
    opener.add_handler(urllib.request.UnknownHandler())
    for _ in range(MOST_REDIRECTS + 1):
        with opener.open(_request(url, body), timeout=network.TIMEOUT_SECONDS) as response:
            status: int = response.status
            location = response.headers["Location"]
        if not (300 <= status < 400 and location and (body is None or status in KEEPS_THE_BODY)):
            break
        target = urljoin(url, location)
        if urlsplit(target).scheme not in ("https", urlsplit(url).scheme):
            break
        url = target
    return status


def _request(url: str, body: bytes | None) -> urllib.request.Request:
    parts = urlsplit(url)
    login, _, host = parts.netloc.rpartition("@")
    headers = {"User-Agent": "correction-monitor"}
    if body is not None:
        headers["Content-Type"] = "application/json"
    if login:
        credentials = unquote_to_bytes(login if ":" in login else f"{login}:")
        headers["Authorization"] = f"Basic {b64encode(credentials).decode()}"
    path, query = (quote(part, safe=string.punctuation) for part in (parts.path, parts.query))
    return urllib.request.Request(parts._replace(netloc=host, path=path, query=query).geturl(), body, headers)
