"""Alerts to a chat channel, or to any program that takes JSON."""

import html
import json
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from monitor import config
from monitor.deliver import http

# Slack splits a longer text into several messages. So much also fits Teams' 28 KB and Google Chat's 32,000 bytes.
MESSAGE_LENGTH = 4000
PARAGRAPH_LENGTH = 1500
MOST_ALERTS = 30
TO_FULL_WIDTH = ord("＜") - ord("<")


def webhook_body(format: str, headline: str, alerts: Sequence[Mapping[str, Any]]) -> bytes:
    """`format` is webhook.format, and each alert has a `message`."""
    document: dict[str, object]
    texts = [headline, *(alert["message"] for alert in alerts)]
    if format == "slack":
        # With markup on, a rule named agreed_last_date could lose its underscores.
        text = "\n\n".join(_paragraphs(texts, _for_slack))
        document = {"text": text, "mrkdwn": False, "unfurl_links": False, "unfurl_media": False}
    elif format == "google_chat":
        document = {"text": "\n\n".join(_paragraphs(texts, _for_google_chat))}
    elif format == "teams":
        document = _adaptive_card(_paragraphs(texts, str))
    else:
        document = {"headline": headline, "alerts": [dict(alert) for alert in alerts]}
    return json.dumps(document, ensure_ascii=False).encode()


def post(settings: config.Webhook, body: bytes) -> None:
    http.call("webhook", settings.url, body)


def _paragraphs(texts: list[str], escape: Callable[[str], str]) -> list[str]:
    """The headline, as many whole alerts as fit, and the number of those that don't."""
    kept: list[str] = []
    room = MESSAGE_LENGTH - len(_left_out(len(texts)))
    for paragraph in map(escape, texts):
        if len(paragraph) > PARAGRAPH_LENGTH:
            paragraph = re.sub(r"&\w*$", "", paragraph[: PARAGRAPH_LENGTH - 1]) + "…"
        room -= len(paragraph) + len("\n\n")
        if room < 0 or len(kept) > MOST_ALERTS:
            return [*kept, _left_out(len(texts) - len(kept))]
        kept.append(paragraph)
    return kept


def _left_out(alerts: int) -> str:
    return f"… (+{alerts})"


def _for_slack(text: str) -> str:
    # Slack's mentions and links are all written with &, < and >, and it decodes no other entity.
    return html.escape(text, quote=False)


def _for_google_chat(text: str) -> str:
    # Google Chat has no escapes, so a sign that would open a mention, a link or a style is made full-width.
    return re.sub(r"<(?=[^\s\d])|(?<!\w)[*_~`](?=\S)", lambda sign: chr(ord(sign[0]) + TO_FULL_WIDTH), text)


def _adaptive_card(paragraphs: list[str]) -> dict[str, object]:
    # Teams reads a TextBlock as Markdown, and a TextRun as text.
    runs = [{"type": "TextRun", "text": paragraph} for paragraph in paragraphs]
    runs[0]["weight"] = "Bolder"
    card = {
        "$schema": "http://adaptivecards.io/schemas/adaptive-card.json",
        "type": "AdaptiveCard",
        "version": "1.2",
        "body": [{"type": "RichTextBlock", "inlines": [run]} for run in runs],
    }
    attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "contentUrl": None, "content": card}
    return {"type": "message", "attachments": [attachment]}
