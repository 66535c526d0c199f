"""Which model grades. There is no default, since transcripts leave the machine."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import parse_qsl, quote, urlsplit

from monitor.config import FIX, Grader
from monitor.config.values import is_web_address
from monitor.errors import InputError
from monitor.toml import Section, read_toml, validate

KEY_VARIABLES = ("MONITOR_GRADER_API_KEY", "OPENAI_API_KEY")


@dataclass(frozen=True)
class Endpoint:
    url: str = field(repr=False)
    model: str
    key: str = field(repr=False)

    @property
    def host(self) -> str:
        """The part of the URL that is safe to print."""
        return urlsplit(self.url).netloc.rpartition("@")[2]

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(urlsplit(self.url).query))

    @property
    def base_url(self) -> str:
        """What stands before /chat/completions. Under Azure's dated API, a bare resource needs its deployment."""
        parts = urlsplit(self.url)
        path = parts.path.rstrip("/").removesuffix("/chat/completions")
        if "api-version" in self.query and path in ("", "/openai"):
            path = f"/openai/deployments/{quote(self.model, safe='')}"
        return parts._replace(path=path, query="", fragment="").geturl()

    @property
    def headers(self) -> dict[str, str]:
        """Azure takes a key in a header of its own, and as a bearer only an Entra token, which is a JWT."""
        is_azure = "api-version" in self.query or (urlsplit(self.url).hostname or "").endswith(".azure.com")
        return {"api-key": self.key} if is_azure and self.key.count(".") != 2 else {}


class _GraderFile(Section):
    grader: Grader


def find_endpoint(url: str | None, model: str | None, config: Path | None) -> Endpoint:
    """Flags outrank `[grader]`. No other section of the config is read."""
    if config and not (url and model):
        section = validate(_GraderFile, {"grader": read_toml(config).get("grader", {})}, config, FIX).grader
        url, model = url or section.url, model or section.model
    if not (url and model):
        missing = " and ".join(name for name, value in (("url", url), ("model", model)) if not value)
        raise InputError(
            f"Some scenarios need a model to decide them, and the grader has no {missing}.",
            "Give --url and --model, or set url and model under [grader] in the config. Transcripts are sent there.",
        )
    if not (is_web_address(url) and url.isprintable()):
        raise InputError("The grader's url is not a web address.", "Write it like this: http://localhost:8080/v1")
    return Endpoint(url, model, _key())


def _key() -> str:
    for variable in KEY_VARIABLES:
        if key := os.environ.get(variable, "").strip():
            if not (key.isascii() and key.isprintable()):
                raise InputError(f"{variable} holds a character that no key has.", "Copy the key again.")
            return key
    return "none"  # The client insists on a key, which a local server ignores.
