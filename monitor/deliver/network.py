"""What the transports share: the timeout, and the words for a failed connection."""

import os
import socket
import ssl

TIMEOUT_SECONDS = 30.0


def why_failed(error: BaseException) -> str:
    """Our own words. An exception's message may quote a secret URL, or whatever the server chose to say."""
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
    # smtplib and urllib wrap the socket's error in one of their own.
    if isinstance(error.__context__, OSError):
        return why_failed(error.__context__)
    return "it hung up, or its answer made no sense"
