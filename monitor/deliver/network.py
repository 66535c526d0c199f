"""What the transports share: the timeout, and the kinds and words of failure."""

import os
import socket
import ssl

from monitor.errors import DeliveryError

TIMEOUT_SECONDS = 30.0
PASSING_FIX = "That is a passing failure at the other end, and the next run tries again."


class RefusedError(DeliveryError):
    """The message was refused for good: sent again, it would be refused again."""


def why_failed(error: BaseException) -> str:
    """The cause in our own words, since an exception's message may quote a secret URL or the server's reply."""
    if isinstance(error, ssl.SSLCertVerificationError):
        # What follows a comma is the host's name, which can be the secret part of a URL.
        return f"its certificate could not be verified ({error.verify_message.partition(',')[0]})"
    if isinstance(error, ssl.SSLError):
        return "the TLS connection failed"
    if isinstance(error, TimeoutError):
        return f"it did not answer within {TIMEOUT_SECONDS:g} seconds"
    if isinstance(error, socket.gaierror):
        return "its name could not be resolved"
    if isinstance(error, ValueError):
        return "its address is not valid"
    if isinstance(error, OSError) and error.errno:
        return os.strerror(error.errno).lower()
    # smtplib and httpx wrap the socket's error in their own.
    if cause := error.__cause__ or error.__context__:
        return why_failed(cause)
    return "it hung up, or its answer made no sense"
