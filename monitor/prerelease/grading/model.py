"""Asking an OpenAI-compatible server for one decision. What it says in an error is never repeated."""

import asyncio
import json
import re
from typing import Any

import openai

from monitor.errors import InputError
from monitor.prerelease.grading.endpoint import KEY_VARIABLES, Endpoint
from monitor.prerelease.grading.prompt import ANSWER_SCHEMA, Chat, with_reminder
from monitor.prerelease.grading.quotes import UNSPACED_SCRIPTS
from monitor.prerelease.grading.scenario import Decision, Outcome, ungraded

RETRIES = 2
LONGEST_RETRY_AFTER = 120
UNREACHABLE_AFTER = 8
SMALLEST_CONTEXT = 500
SMALLEST_TESTED = 1000  # the instructions and a short exchange take up to this
REMINDER_TOKENS = 8  # the reminder adds more than this to any count
TOO_LONG = "the transcript is too long for the model"

_CONTEXT_EXCEEDED = re.compile(r"context.(?:length|size|window)|too long|too many tokens|maximum.{0,30}tokens", re.I)
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RecursionError, OverflowError)
_UNSPACED = re.compile(f"[{UNSPACED_SCRIPTS}]")
_CODE_FENCE = re.compile(r"\A```(?:json)?|```\Z")


class Model:
    """The official client waits out Retry-After, and retries time-outs, 429 and 5xx. Bad JSON is retried here."""

    def __init__(self, endpoint: Endpoint, timeout: float) -> None:
        self._endpoint = endpoint
        self._timeout = timeout
        self._sampling: dict[str, Any] = {"temperature": 0}
        self._failed_connections = 0
        self._most_tokens_read = 0
        self._client = openai.AsyncOpenAI(
            base_url=endpoint.base_url,
            default_query=endpoint.query,
            default_headers=endpoint.headers,
            api_key=endpoint.key,
            timeout=timeout,
            max_retries=RETRIES,
            # A redirect would send the transcript to an address that nobody chose.
            http_client=openai.DefaultAsyncHttpxClient(follow_redirects=False),
        )

    async def close(self) -> None:
        await self._client.close()

    async def decide(self, chat: Chat) -> Decision:
        unreachable = ungraded(f"could not connect to the model at {self._endpoint.host}")
        if self._failed_connections >= UNREACHABLE_AFTER:
            return unreachable
        try:
            for attempt in range(1 + RETRIES):
                asked = with_reminder(chat) if attempt else chat
                body = await self._post(asked)
                if await self._was_cut_to_fit(asked, _tokens_read(body)):
                    return ungraded(f"{TOO_LONG}: the server read only part of it")
                if decision := _read(body):
                    return decision
        except (openai.APITimeoutError, TimeoutError):
            return ungraded(f"the model timed out after {self._timeout:g} s")
        except openai.APIConnectionError:
            self._failed_connections += 1
            return unreachable
        except openai.APIStatusError as error:
            return ungraded(self._explain(error))
        return ungraded(f"the model's answer was cut short or was not the JSON asked for, {1 + RETRIES} times")

    async def _was_cut_to_fit(self, chat: Chat, tokens_read: int) -> bool:
        """Some servers drop what does not fit without saying so, and only their count of tokens shows it.

        A word takes a token or more, and so do three characters of Japanese, so a lower count proves a cut. A count
        that is merely low may be the server's limit. To find out, a longer prompt is sent, which must raise it. That
        request is spared if the server has already read more than this.
        """
        if tokens_read < SMALLEST_CONTEXT:
            return False
        text = " ".join(message["content"] for message in chat)
        spaced, characters = _UNSPACED.subn("", text)
        words = len(spaced.split())
        if tokens_read < words + characters / 3:
            return True
        is_doubtful = max(SMALLEST_TESTED, self._most_tokens_read - REMINDER_TOKENS) <= tokens_read
        if is_doubtful and tokens_read < len(text.encode()) / 2:
            longer = _tokens_read(await self._post(with_reminder(chat)))
            if longer < tokens_read + REMINDER_TOKENS:
                return True
            self._most_tokens_read = max(self._most_tokens_read, longer)
        return False

    async def _post(self, chat: Chat) -> bytes:
        request: dict[str, Any] = {
            "model": self._endpoint.model,
            "messages": chat,
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "decision", "strict": True, "schema": ANSWER_SCHEMA},
            },
            **self._sampling,
        }
        try:
            # The client's time-out starts again with every byte, so a trickle needs a limit on the whole.
            async with asyncio.timeout((1 + RETRIES) * self._timeout + RETRIES * LONGEST_RETRY_AFTER):
                response = await self._client.chat.completions.with_raw_response.create(**request)
        except openai.BadRequestError as error:
            if "temperature" not in error.response.text or "temperature" not in request:
                raise
            self._sampling = {}  # Reasoning models take only their own.
            return await self._post(chat)
        self._failed_connections = 0
        return bytes(response.http_response.content)

    def _explain(self, error: openai.APIStatusError) -> str:
        """A wrong key or address would fail every criterion alike, so it stops the run."""
        status, host = error.status_code, self._endpoint.host
        if status == 401:
            raise InputError(f"{host} refused the key (HTTP 401).", f"Put a valid one in {KEY_VARIABLES[0]}.") from None
        if status in (404, 405) or 300 <= status < 400:
            raise InputError(
                f"{host} does not serve that model at that url (HTTP {status}).",
                "Check the model's name, and that the url is the API's final address. It usually ends in /v1.",
            ) from None
        if status == 413 or (status != 429 and _CONTEXT_EXCEEDED.search(error.response.text)):
            return TOO_LONG
        if status < 500 and re.search("response_format|json_schema", error.response.text):
            return f"the server does not take structured output (HTTP {status})"
        return f"the model's server answered HTTP {status}"


def _read(body: bytes) -> Decision | None:
    """None if it is worth asking again."""
    try:
        choice = json.loads(body)["choices"][0]
        if choice["message"].get("refusal") or choice.get("finish_reason") == "content_filter":
            return ungraded("the model refused to answer")
        decision = Decision.model_validate_json(_CODE_FENCE.sub("", choice["message"]["content"].strip()))
    except _MALFORMED:
        return None
    return decision if decision.decision is not Outcome.UNGRADED and decision.rationale.strip() else None


def _tokens_read(body: bytes) -> int:
    """0 if the server does not say."""
    try:
        return int(json.loads(body)["usage"]["prompt_tokens"])
    except _MALFORMED:
        return 0
