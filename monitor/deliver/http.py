"""One HTTP request to a URL that is a secret, so that no error or log shows any part of it."""

import logging
import ssl
from contextlib import closing
from http import HTTPStatus

from pydantic import SecretStr

from monitor.config import SECRETS_FROM_ENVIRONMENT
from monitor.deliver import network
from monitor.errors import DeliveryError

MOST_REDIRECTS = 5
# Of the 4xx answers, these say "not now". The others say "not this".
PASSING = (
    HTTPStatus.PROXY_AUTHENTICATION_REQUIRED,
    HTTPStatus.REQUEST_TIMEOUT,
    HTTPStatus.TOO_EARLY,
    HTTPStatus.TOO_MANY_REQUESTS,
)


def setting(section: str) -> str:
    return f"{section}.url (or {SECRETS_FROM_ENVIRONMENT[section]})"


def call(section: str, secret_url: SecretStr, json_body: bytes | None = None) -> bytes:
    """POST the body, or GET without one, and return the start of a successful answer. `section` is the config's."""
    status, answer = _request(section, secret_url.get_secret_value().strip(), json_body)
    if status < 300:
        return answer
    if status < 400:
        raise network.RefusedError(
            f"The {section} answered {status}, a redirect that would drop the message or its encryption, or never end.",
            f"Set {setting(section)} to the final address.",
        )
    if status < 500 and status not in PASSING:
        raise network.RefusedError(
            f"The {section} answered {status}.", f"Check that {setting(section)} is still valid."
        )
    raise DeliveryError(f"The {section} answered {status}.", network.PASSING_FIX)


def _request(section: str, url: str, body: bytes | None) -> tuple[int, bytes]:
    import httpx2

    logging.getLogger("httpx2").setLevel(logging.WARNING)  # It logs each URL.
    headers = {"User-Agent": "correction-monitor"} | ({} if body is None else {"Content-Type": "application/json"})
    try:
        with httpx2.Client(verify=ssl.create_default_context(), timeout=network.TIMEOUT_SECONDS) as client:
            request = client.build_request("GET" if body is None else "POST", url, content=body, headers=headers)
            for _ in range(MOST_REDIRECTS + 1):
                with closing(client.send(request, stream=True)) as response:
                    answer = next(response.iter_bytes(), b"")
                # Left to itself, a client follows a redirected POST with an empty GET, and calls that a success.
                onward = response.next_request
                safe_schemes = "https", request.url.scheme
                if not onward or onward.method != request.method or onward.url.scheme not in safe_schemes:
                    break
                request = onward
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError, ValueError) as error:
        raise DeliveryError(
            f"Cannot reach the {section}: {network.why_failed(error)}.",
            f"Check {setting(section)} and the network on the way. For a private authority, set SSL_CERT_FILE.",
        ) from None
    return response.status_code, answer
