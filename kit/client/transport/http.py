"""A server at a URL, over Streamable HTTP or legacy SSE."""

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import replace
from functools import cached_property
from typing import Any, NoReturn

import httpx2
import mcp
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client

from kit import settings
from kit.client.transport.failures import broken, not_mcp, timed_out
from kit.client.transport.naming import holds_credentials, split_url, url_name
from kit.client.transport.session import OnEnd, client_over
from kit.client.transport.tokens import Token, token_for
from kit.errors import AuthenticationError, InputError, ServerError, UnreachableError
from kit.net.retry import RETRIES, Failure, rate_limited, retry_after
from kit.net.transport import build_transport, is_loopback
from kit.server.http.access import TOKEN_FILE

CONNECT_SECONDS = 10
MAX_EVENT_BYTES = 256 * 1024 * 1024
_LIMITS = httpx2.Limits(max_connections=256, max_keepalive_connections=32, keepalive_expiry=30)


class Url:
    def __init__(self, url: str, token_env: str | None = None) -> None:
        self.name = url_name(url)
        self.parts = split_url(url)
        self.is_sse = self.parts.path.rstrip("/").endswith("/sse")
        self.token_env = token_env
        self.has_answered = False

    @cached_property
    def token(self) -> Token | None:
        """Read once, since by the time a session reopens the variable may hold another server's token."""
        return token_for(self.parts.geturl(), self.token_env)

    @asynccontextmanager
    async def open(self, on_end: OnEnd, seconds: float) -> AsyncIterator[mcp.Client]:
        url, http = self.parts.geturl(), _Http(self, on_end, seconds)
        if self.is_sse:
            transport = sse_client(
                url, httpx_client_factory=lambda *_, **__: http, max_sse_event_size=MAX_EVENT_BYTES
            )
        else:
            transport = streamable_http_client(
                url, http_client=http, max_sse_event_size=MAX_EVENT_BYTES, keep_open_on_network_error=True
            )
        async with aclosing(http), client_over(transport, on_end) as client:
            yield client

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.token.value}"} if self.token else {}

    def transport(self) -> httpx2.AsyncHTTPTransport:
        return build_transport(httpx2.AsyncHTTPTransport, httpx2.Proxy, self.parts.geturl(), limits=_LIMITS)

    def network_failure(self, error: httpx2.RequestError, seconds: float) -> Failure:
        name = self.name
        if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
            if "CERTIFICATE" in str(error).upper():
                remedy = "If your company has its own certificate authority, point SSL_CERT_FILE at its file."
            elif is_loopback(self.parts.hostname):
                remedy = "Check the port, and that the server is running (`kit serve --http`)."
            else:
                remedy = "Check the address and the network. To use what was downloaded, pass --offline."
            cause = f"Could not connect to {name}: {str(error).rstrip('.') or 'no answer'}."
            # A server that has answered before may be restarting. Any other is more likely a typing error.
            retries = RETRIES if self.has_answered else 0
            return Failure(UnreachableError, cause, remedy, retries=retries)
        return timed_out(name, seconds) if isinstance(error, httpx2.TimeoutException) else broken(name)

    def unauthorized(self, said: str) -> Failure:
        if self.token:
            cause = f"{self.name} refused the token in {self.token.variable} ({said})."
            remedy = "Get a current one from the server's operator, set the variable, and connect again."
        else:
            cause = f"{self.name} wants a token ({said}), and none was sent."
            remedy = (
                "Set KIT_URL to this address and KIT_TOKEN to the token, "
                "or name the token's variable with token_env or --token-env."
            )
        if is_loopback(self.parts.hostname) and (kept := settings.home() / TOKEN_FILE).is_file():
            remedy += f" If this is your own `kit serve --http`, its token is in {kept}."
        return Failure(AuthenticationError, cause, remedy)


def _fail_request(failure: Failure) -> NoReturn:
    """OAuthError is the SDK's only public error that fails one request and leaves the session open."""
    from mcp.client.oauth import OAuthError

    raise OAuthError(str(failure)) from failure


class _Http(httpx2.AsyncClient):
    """Explains each HTTP error, which the SDK would report as one and the same internal error."""

    def __init__(self, server: Url, on_end: OnEnd, seconds: float) -> None:
        self._on_end = on_end
        self._server = server
        self._seconds = seconds
        self._token = server.token
        super().__init__(
            headers=server.headers,
            # The request's own window ends first. A legacy event stream is silent while idle.
            timeout=httpx2.Timeout(
                seconds + 5, connect=CONNECT_SECONDS, read=None if server.is_sse else seconds + 5
            ),
            transport=server.transport(),
        )

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        if self._server.is_sse and request.method == "POST":
            request.extensions["timeout"] = httpx2.Timeout(self._seconds).as_dict()
        try:
            response = await super().send(request, **options)
            self._server.has_answered = True
            if response.status_code >= 300:
                await response.aread()
        except httpx2.RequestError as error:
            _fail_request(self._server.network_failure(error, self._seconds))
        if failure := self._refusal(request, response):
            await response.aclose()
            _fail_request(failure)
        return response

    def _refusal(self, request: httpx2.Request, response: httpx2.Response) -> Failure | None:
        name, status = self._server.name, response.status_code
        kind = response.headers.get("content-type", "").partition(";")[0].strip().lower()
        if status < 300:
            if self._server.is_sse:
                wrong = request.method == "GET" and kind != "text/event-stream"
            else:
                wrong = request.method == "POST" and status == 200 and kind == "text/html"
            return not_mcp(name, f"it sent {kind or 'no content type'}") if wrong else None
        said = f"HTTP {status} {response.reason_phrase}".strip()
        if status < 400:
            return self._redirect(response)
        if status in (401, 403):
            return self._server.unauthorized(said)
        wait = retry_after(response.headers.get("retry-after", ""))
        if status == 429:
            return rate_limited(f"{name} is limiting the rate of requests ({said}).", wait)
        # An older server answers the probe for 2026-07-28 with any error, and the SDK then falls back.
        if request.headers.get("mcp-method") == "server/discover" and status <= 501:
            return None
        if status in (408, 504):
            return replace(timed_out(name, self._seconds), cause=f"{name} timed out ({said}).")
        if status >= 500:
            remedy = "That says nothing about the evidence. Try again later, then tell its operator."
            cause = f"{name} failed with {said}."
            return Failure(ServerError, cause, remedy, retries=RETRIES, retry_after=wait, may_have_run=True)
        if status == 413:
            return Failure(InputError, f"The request is too large for {name} ({said}).", "Send less at once.")
        if self._server.is_sse and request.method == "POST" and status == 404:
            # The server has forgotten the session, though its event stream may still look open.
            self._on_end()
            return broken(name)
        if self._server.is_sse:
            return not_mcp(name, said)
        # The SDK itself deals with a JSON-RPC error, and with a session that the server has forgotten.
        if b'"jsonrpc"' in response.content or "mcp-session-id" in request.headers:
            return None
        return not_mcp(name, said)

    def _redirect(self, response: httpx2.Response) -> Failure | None:
        target = "another address"
        with suppress(InputError, httpx2.InvalidURL):
            target = url_name(str(response.url.join(response.headers.get("location", ""))))
        if target == self._server.name:
            target += "" if self._server.parts.path.endswith("/") else "/"
            anonymous = self._token is None and not holds_credentials(self._server.parts.geturl())
            if anonymous and response.status_code in (307, 308):
                return None
        cause = f"{self._server.name} redirects to {target}, and a request is never sent on."
        return Failure(ServerError, cause, "If you trust that address, connect to it directly.")
