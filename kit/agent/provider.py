"""A model behind the chat completions API, reached with the `openai` SDK."""

import asyncio
import itertools
import json
import random
from typing import Any

import httpx2
import openai

import kit
from kit import settings
from kit.agent.models import Call, OnText, Reply, Request, Usage
from kit.agent.values import scrubbed
from kit.client.failures import Failure
from kit.client.naming import split_url, url_name
from kit.client.tokens import Token
from kit.connections.rules import is_loopback
from kit.errors import (
    AuthenticationError,
    NotFoundError,
    RateLimitError,
    ServerError,
    ServerTimeoutError,
    UnreachableError,
)
from kit.network import certificates, retry_after
from kit.redaction import guard_logs

RETRIES = 3
FIRST_PAUSE_SECONDS = 0.5
LONGEST_PAUSE_SECONDS = 60
SILENCE_SECONDS = 300
MAX_REPLY_CHARACTERS = 2_000_000
_CUT_OFF = {"length": "the model's output limit", "content_filter": "the provider's content filter"}


def _cut_short(how: str) -> Failure:
    return Failure(
        ServerError, f"The model's reply {how}, so it was not used.", "Try again.", retries=RETRIES
    )


class _Assembly:
    """A reply, put together from its chunks."""

    def __init__(self) -> None:
        self.text: list[str] = []
        self._calls: list[dict[str, str]] = []
        self._by_index: dict[object, dict[str, str]] = {}
        self._reasoning: list[Any] = []
        self._finish: str | None = None
        self._usage: Usage | None = None
        self._size = 0

    def add(self, chunk: Any) -> None:
        if (usage := chunk.get("usage")) and usage.get("prompt_tokens") is not None:
            self._usage = Usage(int(usage["prompt_tokens"]), int(usage.get("completion_tokens") or 0))
        for choice in (chunk.get("choices") or ())[:1]:
            delta = choice.get("delta") or choice.get("message") or {}
            if text := delta.get("content") or delta.get("refusal"):
                self.text.append(self._counted(text))
            for piece in delta.get("tool_calls") or ():
                self._add_call(piece)
            self._reasoning += delta.get("reasoning_details") or ()
            self._finish = choice.get("finish_reason") or self._finish

    def _add_call(self, piece: Any) -> None:
        call, id = self._by_index.get(piece.get("index")), str(piece.get("id") or "")
        function = piece.get("function") or {}
        # Some servers give every call the same index, or none.
        if call is None or (function.get("name") and call["name"] and id and id != call["id"]):
            call = self._by_index[piece.get("index")] = {"name": "", "arguments": "", "id": id}
            self._calls.append(call)
        if (name := function.get("name")) and name != call["name"]:
            call["name"] += self._counted(name)
        if (arguments := function.get("arguments")) is not None:
            call["arguments"] += self._counted(
                arguments if isinstance(arguments, str) else json.dumps(arguments)
            )

    def _counted(self, text: object) -> str:
        if not isinstance(text, str):
            raise TypeError("not text")
        self._size += len(text)
        if self._size > MAX_REPLY_CHARACTERS:
            cause = f"The model's reply went past {MAX_REPLY_CHARACTERS:,} characters."
            raise Failure(ServerError, cause, "Try another model.")
        return text

    def reply(self) -> Reply:
        if self._finish in (None, "error"):
            raise _cut_short("was cut off")
        calls = [Call(**call) for call in self._calls]
        return Reply("".join(self.text), calls, _CUT_OFF.get(str(self._finish)), self._usage, self._reasoning)


class Provider:
    def __init__(self, url: str, key: Token | None) -> None:
        self._name = url_name(url)
        self._key = key
        parts = split_url(url)
        verify = certificates(parts.scheme)
        http = httpx2.AsyncClient(
            # A transport of its own keeps a loopback request, and its key, away from any proxy.
            transport=httpx2.AsyncHTTPTransport(verify) if is_loopback(parts.hostname or "") else None,
            event_hooks={"request": [self._set_headers]},
            follow_redirects=False,
            verify=verify,
        )
        timeout = httpx2.Timeout(settings.whole_number("KIT_MODEL_TIMEOUT", SILENCE_SECONDS), connect=10)
        self._sdk = openai.AsyncOpenAI(
            api_key="unused", base_url=url, max_retries=0, timeout=timeout, http_client=http
        )
        guard_logs()

    async def _set_headers(self, request: httpx2.Request) -> None:
        """Replace them all, since the SDK adds whatever several OPENAI_ variables hold."""
        request.headers = httpx2.Headers(
            {
                "Host": request.url.netloc.decode(),
                "Content-Type": "application/json",
                "Content-Length": str(len(request.content)),
                "User-Agent": f"evidence-kit/{kit.__version__}",
                **({"Authorization": f"Bearer {self._key.value}"} if self._key else {}),
            }
        )

    async def close(self) -> None:
        await self._sdk.close()

    async def complete(self, model: str, request: Request, on_text: OnText) -> Reply:
        """No tool runs until a reply is whole, so asking again can never repeat a side effect."""
        body = _body(model, request)
        for retries in itertools.count():
            try:
                return await self._stream(body, on_text)
            except Failure as error:
                failure = error
            except (openai.APIError, httpx2.HTTPError) as error:
                failure = self._explain(error, model)
            except (ValueError, TypeError, AttributeError, LookupError, RecursionError):
                failure = _cut_short("was not in the chat completions format")
            # Raised outside the handler, so that the SDK's exception, with its request, is not chained to it.
            pause = failure.retry_after
            pause = FIRST_PAUSE_SECONDS * 2**retries * random.uniform(0.75, 1.25) if pause is None else pause
            if retries >= failure.retries or pause > LONGEST_PAUSE_SECONDS:
                tries = f" It was tried {retries + 1} times." if retries else ""
                raise failure.kind(f"{failure}{tries} {failure.remedy}")
            await asyncio.sleep(pause)
        raise AssertionError("The loop ends only by returning or raising.")

    async def _stream(self, body: bytes, on_text: OnText) -> Reply:
        assembly = _Assembly()
        on_text(assembly.text)
        # `chat.completions.create` would walk the whole history at each step, and build a model per chunk.
        stream = await self._sdk.post(
            "/chat/completions",
            cast_to=object,
            content=body,
            stream=True,
            stream_cls=openai.AsyncStream[object],
        )
        async with stream:
            kind = stream.response.headers.get("content-type", "")
            if "html" in kind:
                raise Failure(ServerError, f"{self._name} sent a web page.", "Check the base URL.")
            if kind.startswith("application/json"):
                whole = json.loads(await stream.response.aread())
                if whole.get("error"):
                    raise openai.APIError("", stream.response.request, body=whole["error"])
                assembly.add(whole)
            else:
                async for chunk in stream:
                    assembly.add(chunk)
        return assembly.reply()

    def _explain(self, error: Exception, model: str) -> Failure:
        name = self._name
        if isinstance(error, openai.APITimeoutError | httpx2.TimeoutException):
            remedy = "For a slow model, raise KIT_MODEL_TIMEOUT."
            return Failure(ServerTimeoutError, f"{name} went silent.", remedy, retries=1)
        if isinstance(error.__cause__, httpx2.ConnectError):
            remedy = "Check the base URL and the network, and that the model's server is running."
            return Failure(UnreachableError, f"Could not connect to {name}.", remedy, retries=1)
        if not isinstance(error, openai.APIError) or isinstance(error, openai.APIConnectionError):
            return _cut_short("was cut off")
        detail = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
        said = " ".join(scrubbed(str(detail or "no reason given")).split())[:400].rstrip(".")
        if not isinstance(error, openai.APIStatusError):
            return _cut_short(f"ended in an error ({said})")
        status, wait = error.status_code, retry_after(error.response.headers.get("retry-after", ""))
        cause = f"{name} answered HTTP {status} for {model}: {said}."
        if status in (401, 403):
            key = self._key
            remedy = (
                f"Check the key in {key.variable}." if key else "Name its key's variable with api_key_env."
            )
            return Failure(AuthenticationError, cause, remedy)
        if status == 429:
            remedy = f"Wait {f'{wait:.0f} s' if wait else 'a minute'}."
            return Failure(RateLimitError, cause, remedy, retries=RETRIES + 2, retry_after=wait)
        if status >= 500 or status == 408:
            return Failure(ServerError, cause, "Try again later.", retries=RETRIES, retry_after=wait)
        if status == 404:
            return Failure(NotFoundError, cause, "Check the model's name, and that the base URL ends in /v1.")
        if status < 400:
            return Failure(
                ServerError, f"{name} redirects, and a request is never sent on.", "Use its target."
            )
        remedy = (
            "Add credit." if status == 402 else "Check that the model takes tools and a prompt this long."
        )
        return Failure(ServerError, cause, remedy)


def _body(model: str, request: Request) -> bytes:
    options: dict[str, Any] = {"model": model, "stream": True, "stream_options": {"include_usage": True}}
    if request.tools:
        options["tools"] = request.tools
    system = json.dumps({"role": "system", "content": request.instructions}).encode()
    messages = b",".join([system, *request.encoded])
    return b'%s,"messages":[%s]}' % (json.dumps(options).encode()[:-1], messages)
