"""Alerts to a chat channel, or to any program that takes JSON."""

import html
import json
import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from monitor import config
from monitor.deliver import web

SLACK_MESSAGE_LENGTH = 4000  # Slack splits a longer text into several messages, and cuts it at 40,000.
SLACK_PARAGRAPH_LENGTH = 1500


def webhook_body(format: Literal["slack", "json"], headline: str, alerts: Sequence[Mapping[str, Any]]) -> bytes:
    """Each alert has `kind`, `week`, `since` and `message`."""
    document: dict[str, object]
    if format == "slack":
        text = _slack_text(headline, [alert["message"] for alert in alerts])
        # With markup on, a rule named agreed_last_date could lose its underscores.
        document = {"text": text, "mrkdwn": False, "unfurl_links": False, "unfurl_media": False}
    else:
        document = {"headline": headline, "alerts": [dict(alert) for alert in alerts]}
    return json.dumps(document, ensure_ascii=False).encode()


def post(settings: config.Webhook, body: bytes) -> None:
    web.call("webhook", settings.url, body)


def _slack_text(headline: str, messages: list[str]) -> str:
    """As many whole alerts as fit, and the number of those that don't."""
    text = _slack_paragraph(headline)
    room = SLACK_MESSAGE_LENGTH - len(_left_out(len(messages)))
    for shown, message in enumerate(messages):
        longer = f"{text}\n\n{_slack_paragraph(message)}"
        if len(longer) > room:
            return text + _left_out(len(messages) - shown)
        text = longer
    return text


def _left_out(alerts: int) -> str:
    return f"\n\n… (+{alerts})"


def _slack_paragraph(text: str) -> str:
    # Slack's mentions and links are all written with &, < and >, and it decodes no other entity.
    escaped = html.escape(text, quote=False)
    if len(escaped) <= SLACK_PARAGRAPH_LENGTH:
        return escaped
    return re.sub(r"&\w*$", "", escaped[: SLACK_PARAGRAPH_LENGTH - 1]) + "…"
