"""Notes cross a network only to a server that has proved its name, unless the operator has chosen otherwise."""

import os
from collections.abc import Mapping
from ipaddress import ip_address

from psycopg import pq
from psycopg.conninfo import make_conninfo

from monitor.files import expanded

UNSTATED = "unstated"


def tls_defaults(given: Mapping[str, str]) -> dict[str, str]:
    """The options to add to those of the URL."""
    options = _as_libpq_resolves(given)
    places = f"{options.get('host', '')},{options.get('hostaddr', '')}".split(",")
    if options["sslmode"] != UNSTATED or all(map(_is_this_machine, places)):
        return {}
    if options.get("sslrootcert") or os.path.lexists(expanded("~/.postgresql/root.crt")):
        return {"sslmode": "verify-full"}
    import ssl

    # To the libpq in psycopg's wheel, "system" is a folder of the machine that built it.
    return {"sslmode": "verify-full", "sslrootcert": ssl.get_default_verify_paths().cafile or "system"}


def ways_on(url: str, server_has_tls: bool) -> str:
    """What to do when the default has stopped a connection."""
    joiner = " " if "://" not in url else "&" if "?" in url else "?"
    first, mode, risk = "", "require", "to encrypt without verifying the server"
    if not server_has_tls:
        first, mode, risk = "Turn on TLS in the server. ", "disable", "to let notes cross the network unencrypted"
    return (
        f"{first}Use the host name that is on the server's certificate, and if a private authority or a cloud "
        f"provider issued it, add this to the end of database.url:\n  {joiner}sslrootcert=/path/to/authority.pem\n"
        f"Or, {risk}, add this:\n  {joiner}sslmode={mode}"
    )


def _as_libpq_resolves(given: Mapping[str, str]) -> dict[str, str]:
    """The URL's options, then the service file's, then the environment's."""
    if "service" not in given and "PGSERVICE" not in os.environ:
        inherited = {name: os.environ.get(f"PG{name.upper()}", "") for name in ("host", "hostaddr", "sslrootcert")}
        return {**inherited, "sslmode": os.environ.get("PGSSLMODE") or UNSTATED, **given}
    # Only libpq knows where its service files are. It fills in every option before it rejects one, and so stops short
    # of connecting. The variable takes the place of its own default, which could not be told from a stated "prefer".
    os.environ.setdefault("PGSSLMODE", UNSTATED)
    try:
        attempt = pq.PGconn.connect_start(make_conninfo(**{**given, "target_session_attrs": "none of them"}).encode())
    finally:
        if os.environ["PGSSLMODE"] == UNSTATED:
            del os.environ["PGSSLMODE"]
    found = {option.keyword.decode(): os.fsdecode(option.val) for option in attempt.info if option.val}
    attempt.finish()
    return {"sslmode": UNSTATED, **found}


def _is_this_machine(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() in ("", "localhost") or host.startswith(("/", "@"))
