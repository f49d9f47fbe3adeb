"""A model behind the chat completions API, reached with the `openai` SDK."""

import json
import re
from typing import Any
from urllib.parse import parse_qsl

import httpx2
import openai

from kit import settings
from kit.agent.assembly import Assembly, ReportedError, unusable
from kit.agent.models import ModelReply, OnText, Request
from kit.agent.values import scrubbed
from kit.client.transport.naming import split_url, url_name
from kit.client.transport.tokens import Token
from kit.errors import AuthenticationError, NotFoundError, ServerError, ServerTimeoutError, UnreachableError
from kit.net.retry import RETRIES, Failure, rate_limited, retry_after, retrying
from kit.net.secrets import guard_logs
from kit.net.transport import build_transport
from kit.version import __version__

PAUSE_FACTOR = 2
SILENCE_SECONDS = 300
_PATH = "/chat/completions"


class Provider:
    def __init__(self, url: str, key: Token | None) -> None:
        self._name = url_name(url)
        self._key = key
        self._asks_for_usage = True
        parts = split_url(url)
        http = httpx2.AsyncClient(
            transport=build_transport(httpx2.AsyncHTTPTransport, httpx2.Proxy, parts.geturl()),
            event_hooks={"request": [self._set_headers]},
            follow_redirects=False,
        )
        timeout = httpx2.Timeout(settings.whole_number("KIT_MODEL_TIMEOUT", SILENCE_SECONDS), connect=10)
        root = parts._replace(path=parts.path.rstrip("/").removesuffix(_PATH), query="", fragment="")
        self._sdk = openai.AsyncOpenAI(
            api_key="unused",
            base_url=root.geturl(),
            default_query=dict(parse_qsl(parts.query)),
            max_retries=0,
            timeout=timeout,
            http_client=http,
        )
        guard_logs()

    async def _set_headers(self, request: httpx2.Request) -> None:
        """Replace them all, since the SDK adds whatever several OPENAI_ variables hold."""
        request.headers = httpx2.Headers(
            {
                "Host": request.url.netloc.decode(),
                "Content-Type": "application/json",
                "Content-Length": str(len(request.content)),
                "User-Agent": f"evidence-kit/{__version__}",
                **({"Authorization": f"Bearer {self._key.value}"} if self._key else {}),
            }
        )

    async def close(self) -> None:
        await self._sdk.close()

    async def complete(self, model: str, request: Request, on_text: OnText) -> ModelReply:
        """No tool runs until a reply is whole, so asking again can never repeat a side effect."""

        async def attempt() -> ModelReply:
            asks_for_usage = self._asks_for_usage
            try:
                return await self._stream(_body(model, request, asks_for_usage), on_text)
            except (openai.APIError, httpx2.HTTPError, ReportedError) as error:
                failure = self._explain(error, model)
                if asks_for_usage and _refuses_usage(error):
                    self._asks_for_usage = False
                    failure.retries, failure.retry_after, failure.made_progress = 1, 0, True
                raise failure from None
            except (ValueError, TypeError, AttributeError, LookupError, RecursionError):
                raise unusable("was not in the chat completions format", "Check the base URL.") from None

        return await retrying(attempt, pause_factor=PAUSE_FACTOR)

    async def _stream(self, body: bytes, on_text: OnText) -> ModelReply:
        assembly = Assembly()
        on_text(assembly.text)
        # `chat.completions.create` would walk the whole history at each step, and build a model per chunk.
        chunks = openai.AsyncStream[object]
        stream = await self._sdk.post(_PATH, cast_to=object, content=body, stream=True, stream_cls=chunks)
        async with stream:
            kind = stream.response.headers.get("content-type", "")
            if "html" in kind:
                raise Failure(ServerError, f"{self._name} sent a web page.", "Check the base URL.")
            # A server may not stream though it was asked to, or may label its reply as anything.
            whole = b"" if "event-stream" in kind else await stream.response.aread()
            if whole.lstrip().startswith(b"{"):
                assembly.add(json.loads(whole), is_whole=True)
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
        if isinstance(error, httpx2.HTTPError | openai.APIConnectionError):
            return unusable("was cut off")
        said, code = _reported(error.body if isinstance(error, openai.APIError) else error.args[0])
        if isinstance(error, openai.APIStatusError):
            wait = retry_after(error.response.headers.get("retry-after", ""))
            cause = f"{name} answered HTTP {error.status_code} for {model}: {said}."
            return self._refusal(error.status_code, cause, wait)
        if code:
            return self._refusal(code, f"{name} reported error {code} for {model}: {said}.", None)
        return unusable(f"ended in an error ({said})")

    def _refusal(self, status: int, cause: str, wait: float | None) -> Failure:
        if status in (401, 403):
            key = self._key
            remedy = (
                f"Check the key in {key.variable}." if key else "Name its key's variable with api_key_env."
            )
            return Failure(AuthenticationError, cause, remedy)
        if status == 429:
            return rate_limited(cause, wait)
        if status >= 500 or status == 408:
            return Failure(ServerError, cause, "Try again later.", retries=RETRIES, retry_after=wait)
        if status == 404:
            return Failure(NotFoundError, cause, "Check the model's name, and that the base URL ends in /v1.")
        if status < 400:
            return Failure(
                ServerError, f"{self._name} redirects, and a request is never sent on.", "Use its target."
            )
        remedy = (
            "Add credit." if status == 402 else "Check that the model takes tools and a prompt this long."
        )
        return Failure(ServerError, cause, remedy)


def _refuses_usage(error: Exception) -> bool:
    return getattr(error, "status_code", None) in (400, 422) and "stream_options" in str(error)


def _reported(body: Any) -> tuple[str, int | None]:
    """What an error object says, and the HTTP status that it gives as its code."""
    body = body[0] if isinstance(body, list) and body else body
    code = ""
    if isinstance(body, dict):
        if isinstance(body.get("error"), dict):
            return _reported(body["error"])
        body, code = body.get("message", body), str(body.get("code"))
    said = " ".join(scrubbed(str(body or "no reason given")).split())[:400].rstrip(".")
    return said, int(code) if re.fullmatch("[45][0-9][0-9]", code) else None


def _body(model: str, request: Request, asks_for_usage: bool) -> bytes:
    options: dict[str, Any] = {"model": model, "stream": True}
    if asks_for_usage:
        options["stream_options"] = {"include_usage": True}
    if request.tools:
        options["tools"] = request.tools
    system = json.dumps({"role": "system", "content": request.instructions}).encode()
    messages = b",".join([system, *request.encoded])
    return b'%s,"messages":[%s]}' % (json.dumps(options).encode()[:-1], messages)
