"""A declared destination, and the requests that it lets through."""

import asyncio
import re
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, Self

import httpx

from kit.connections.rules import Destination, check_header, check_request_headers, origin_of
from kit.connections.secrets import Secret, redact_bytes, spellings
from kit.display import byte_size
from kit.errors import InputError, NotAllowedError, ServerError, ServerTimeoutError, UnreachableError
from kit.net.secrets import redact
from kit.net.transport import build_transport
from kit.version import __version__

METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")
REQUEST_OPTIONS = ("params", "headers", "json", "content")
REDIRECTS = (301, 302, 303, 307, 308)
MAX_BYTES = 32_000_000
TIMEOUT_SECONDS = 60.0
# gzip alone: its worst expansion of one network read is bounded, and that of brotli and zstd is not.
_BASE_HEADERS = {"User-Agent": f"evidence-kit/{__version__}", "Accept": "*/*", "Accept-Encoding": "gzip"}


@dataclass(frozen=True, eq=False)
class Connection:
    """Made by `define_connection`. It holds the names of secrets, never their values."""

    id: str
    destination: Destination
    methods: tuple[str, ...]
    redirect_origins: tuple[Destination, ...]
    headers: Mapping[str, str | Secret]
    max_bytes: int
    timeout: float

    @property
    def origin(self) -> str:
        return self.destination.origin

    @property
    def path_prefix(self) -> str:
        return self.destination.path_prefix

    async def fetch(self, path: str, *, method: str = "GET", **options: Any) -> httpx.Response:
        """Send one request and return the whole reply, whatever its status, with secrets hidden in it.

        The options are `params`, `headers`, and `json` or `content` for a body.
        """
        try:
            async with asyncio.timeout(self.timeout), self.stream(path, method=method, **options) as reply:
                body = b"".join([chunk async for chunk in reply._limited()])
        except TimeoutError:
            raise _timed_out(self) from None
        headers = reply.headers.copy()
        if method.upper() != "HEAD":
            for name in ("content-encoding", "content-length", "transfer-encoding"):
                headers.pop(name, None)
        request = httpx.Request(method, reply.url)
        return httpx.Response(reply.status_code, headers=headers, content=redact_bytes(body), request=request)

    @asynccontextmanager
    async def stream(self, path: str, *, method: str = "GET", **options: Any) -> AsyncIterator["Stream"]:
        """Like `fetch`, for `async with`. The body comes from `chunks()`."""
        for name in options.keys() - REQUEST_OPTIONS:
            raise InputError(f"A request has no option {name}. Use method, {', '.join(REQUEST_OPTIONS)}.")
        async with Session(self) as session, session.stream(path, method=method, **options) as reply:
            yield reply

    def _checked_url(self, method: str, path: str) -> httpx.URL:
        if method not in self.methods:
            raise NotAllowedError(
                f"The connection {self.id} allows {', '.join(self.methods)}, not {method[:20]}. "
                "Add the method to its definition."
            )
        if not isinstance(path, str) or (url := self.destination.url(path)) is None:
            shown = redact(re.sub(r"//[^/]*@", "//", str(path).partition("?")[0]))[:200]
            raise NotAllowedError(
                f"The connection {self.id} allows only paths under {self.path_prefix} on {self.origin}, "
                f"not {shown!r}. Give a plain path that starts with {self.path_prefix}."
            )
        return url

    def _checked_redirect(self, method: str, url: httpx.URL, location: str) -> httpx.URL:
        if method not in ("GET", "HEAD"):
            raise NotAllowedError(
                f"{self.origin} redirected a {method}, and only GET and HEAD are followed. "
                "The request was sent once. Use the final address."
            )
        try:
            target = url.join(location)
        except (httpx.InvalidURL, ValueError):
            raise ServerError(
                f"{self.origin} redirected to a malformed address. Tell its operator."
            ) from None
        if any(spelling in str(target) for spelling in spellings()):
            raise NotAllowedError(f"{self.origin} put a secret in a redirect. Tell its operator.")
        for allowed in self.redirect_origins:
            same_origin = allowed.origin == origin_of(target) and not target.userinfo
            if same_origin and (checked := allowed.url(target.raw_path.decode())):
                return checked
        raise NotAllowedError(
            f"{self.origin} redirected to {redact(origin_of(target))[:200]}, at an address that the "
            f"connection {self.id} does not declare. If you trust it, add it to redirect_origins."
        )


def define_connection(
    *,
    id: str,
    origin: str,
    methods: Iterable[str] = ("GET",),
    path_prefix: str = "/",
    redirect_origins: Iterable[str | Mapping[str, str]] = (),
    headers: Mapping[str, str | Secret] | None = None,
    max_bytes: int = MAX_BYTES,
    timeout: float = TIMEOUT_SECONDS,
) -> Connection:
    """Declare where requests may go, and which secrets go with them. Nothing is read or sent yet.

    Args:
        id: Names the connection in errors.
        origin: An HTTPS origin, or an HTTP one on this machine.
        methods: The HTTP methods that are allowed.
        path_prefix: Requests stay at or under this path, by whole segments.
        redirect_origins: Where one redirect may lead: each an origin, or a dict of origin and path_prefix.
        headers: Sent to `origin` alone. A credential must be a `use_secret(...)`.
        max_bytes: The largest reply, once decompressed.
        timeout: Seconds for a whole `fetch`, and for each wait of a `stream`.
    """
    if not isinstance(id, str) or not id.strip():
        raise InputError('A connection needs an id, such as "github-api".')
    allowed = tuple(str(method).upper() for method in ([methods] if isinstance(methods, str) else methods))
    if not allowed or not set(allowed) <= set(METHODS):
        raise InputError(f"The methods of {id} must be one or more of {', '.join(METHODS)}.")
    declared = dict(headers or {})
    for name, value in declared.items():
        check_header(name, value)
    try:
        redirects = tuple(
            Destination(to) if isinstance(to, str) else Destination(**to) for to in redirect_origins
        )
    except TypeError:
        raise InputError(
            'Write each of redirect_origins as {"origin": "https://...", "path_prefix": "/..."}.'
        ) from None
    destination = Destination(origin, path_prefix)
    return Connection(id, destination, allowed, redirects, MappingProxyType(declared), max_bytes, timeout)


class Stream:
    """A reply whose body has not been read."""

    def __init__(self, connection: Connection, url: httpx.URL, response: httpx.Response) -> None:
        self._connection = connection
        self._response = response
        self.url = str(url.copy_with(query=None))
        self.status_code = response.status_code
        self.headers = httpx.Headers([(redact_bytes(k), redact_bytes(v)) for k, v in response.headers.raw])

    async def chunks(self) -> AsyncIterator[bytes]:
        """The exact bytes. They cannot be both exact and redacted, so an echoed secret raises."""
        has_secrets = any(isinstance(value, Secret) for value in self._connection.headers.values())
        overlap = max(map(len, spellings()), default=0) if has_secrets else 0
        held = b""
        async for chunk in self._limited():
            held += chunk
            if overlap and redact_bytes(held) != held:
                held = chunk = b""
                raise NotAllowedError(f"The reply from {self.url} repeats a secret, so it was not kept.")
            if (safe := len(held) - overlap) > 0:
                yield held[:safe]
                held = held[safe:]
        if held:
            yield held

    async def _limited(self) -> AsyncIterator[bytes]:
        encoding = self.headers.get("content-encoding", "").lower()
        if encoding not in ("gzip", "deflate", "identity", "none", ""):
            raise ServerError(f"{self.url} came in an encoding that was not asked for. Tell its operator.")
        size = 0
        with _explained(self._connection):
            async for chunk in self._response.aiter_bytes():
                if (size := size + len(chunk)) > self._connection.max_bytes:
                    raise NotAllowedError(
                        f"The reply from {self.url} is over the limit of "
                        f"{byte_size(self._connection.max_bytes)}. Ask for less, or raise max_bytes."
                    )
                yield chunk


class Session:
    """Keeps a connection's sockets open between requests, within one `async with` block.

    It uses httpx's transport and not its client, which would log whole URLs and keep cookies.
    """

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self._transports: dict[str, httpx.AsyncHTTPTransport] = {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        while self._transports:
            await self._transports.popitem()[1].aclose()

    @asynccontextmanager
    async def stream(
        self,
        path: str,
        *,
        method: str = "GET",
        params: Mapping[str, Any] | None = None,
        headers: Mapping[str, str] | None = None,
        json: Any = None,
        content: str | bytes | None = None,
    ) -> AsyncIterator[Stream]:
        connection, method = self.connection, str(method).upper()
        url = connection._checked_url(method, path)
        check_request_headers(headers or {}, connection.headers)
        url = url.copy_merge_params(params) if params else url
        request = httpx.Request(method, url, headers=_BASE_HEADERS, json=json, content=content)
        for name, value in {**(headers or {}), **connection.headers}.items():
            request.headers[name] = value.resolve() if isinstance(value, Secret) else value.strip()
        response = await self._send(request)
        try:
            if response.status_code in REDIRECTS:
                url = connection._checked_redirect(method, url, response.headers.get("location", ""))
                await response.aclose()
                response = await self._send(httpx.Request(method, url, headers=_BASE_HEADERS))
            if response.status_code in REDIRECTS:
                raise NotAllowedError(
                    f"{connection.origin} redirected twice, and only one is followed. Use the final address."
                )
            yield Stream(connection, url, response)
        finally:
            await response.aclose()

    async def _send(self, request: httpx.Request) -> httpx.Response:
        origin = origin_of(request.url)
        if origin not in self._transports:
            self._transports[origin] = build_transport(httpx.AsyncHTTPTransport, httpx.Proxy, origin)
        request.extensions["timeout"] = httpx.Timeout(self.connection.timeout).as_dict()
        with _explained(self.connection):
            return await self._transports[origin].handle_async_request(request)


def _timed_out(connection: Connection) -> ServerTimeoutError:
    return ServerTimeoutError(f"{connection.origin} did not answer in {connection.timeout:g} s. Try again.")


@contextmanager
def _explained(connection: Connection) -> Iterator[None]:
    try:
        yield
    except httpx.TimeoutException:
        raise _timed_out(connection) from None
    except (httpx.HTTPError, OSError) as error:
        cause = redact(str(error))[:200].rstrip(".") or type(error).__name__
        raise UnreachableError(
            f"The request to {connection.origin} failed: {cause}. Check the network, then try again."
        ) from None
