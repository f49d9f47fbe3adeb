"""A model behind the chat completions API, reached with the `openai` SDK."""

import json
from typing import Any
from urllib.parse import parse_qsl

import httpx2
import openai

from kit import settings
from kit.agent.assembly import Assembly, ReportedError, unusable
from kit.agent.keys import OPENROUTER
from kit.agent.models import OUTPUT_VARIABLE, ModelReply, OnText, Request
from kit.agent.refusals import refusal, reported
from kit.client.transport.naming import origin, split_url, url_name
from kit.client.transport.tokens import Token
from kit.errors import ServerError, ServerTimeoutError, UnreachableError
from kit.net.retry import Failure, retry_after, retrying
from kit.net.secrets import guard_logs
from kit.net.transport import build_transport
from kit.version import __version__

PAUSE_FACTOR = 2
SILENCE_SECONDS = 300
# With no cap, OpenRouter wants credit for the longest reply that the model could give.
OPENROUTER_OUTPUT_TOKENS = 16_384
_PATH = "/chat/completions"


class Provider:
    def __init__(self, url: str, key: Token | None) -> None:
        self._name = url_name(url)
        self._key = key
        self._asks_for_usage = True
        self._is_openrouter = origin(url) == origin(OPENROUTER)
        usual_cap = OPENROUTER_OUTPUT_TOKENS if self._is_openrouter else 0
        self._output_tokens = settings.whole_number(OUTPUT_VARIABLE, usual_cap)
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
                return await self._stream(self._body(model, request), on_text)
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
        said, status, is_moderation = reported(
            error.body if isinstance(error, openai.APIError) else error.args[0]
        )
        cause, wait = f"{name} reported error {status} for {model}: {said}.", None
        if isinstance(error, openai.APIStatusError):
            status, wait = error.status_code, retry_after(error.response.headers.get("retry-after", ""))
            cause = f"{name} answered HTTP {status} for {model}: {said}."
        if status is None:
            return unusable(f"ended in an error ({said})")
        if status < 400:
            return Failure(
                ServerError, f"{name} redirects, and a request is never sent on.", "Use its target."
            )
        return refusal(status, cause, is_moderation=is_moderation, wait=wait, key=self._key)

    def _body(self, model: str, request: Request) -> bytes:
        options: dict[str, Any] = {"model": model, "stream": True}
        if self._asks_for_usage:
            options["stream_options"] = {"include_usage": True}
        if self._output_tokens:
            options["max_tokens"] = self._output_tokens
        if request.tools:
            options["tools"] = request.tools
        messages = [
            json.dumps({"role": "system", "content": request.instructions}).encode(),
            *request.encoded,
        ]
        if self._is_openrouter and model.lstrip("~").startswith("anthropic/"):
            for end_of_prefix in (0, -1):
                messages[end_of_prefix] = _marked_for_cache(messages[end_of_prefix])
        return b'%s,"messages":[%s]}' % (json.dumps(options).encode()[:-1], b",".join(messages))


def _refuses_usage(error: Exception) -> bool:
    return getattr(error, "status_code", None) in (400, 422) and "stream_options" in str(error)


def _marked_for_cache(encoded: bytes) -> bytes:
    """Anthropic's models cache only up to a mark. On a block of text, it works with all of their hosts."""
    message = json.loads(encoded)
    if isinstance(text := message.get("content"), str) and text.strip():
        message["content"] = [{"type": "text", "text": text, "cache_control": {"type": "ephemeral"}}]
    return json.dumps(message).encode()
