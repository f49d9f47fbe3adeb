"""GET requests to download hosts. Nothing here knows the server's token, and no URL is logged or raised."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import aiohttp
import httpx
from httpx_aiohttp import AiohttpTransport

from kit import settings
from kit.errors import NotAllowedError, RateLimitError, ServerError, ServerTimeoutError, UnreachableError
from kit.net.retry import PATIENT_RETRIES, Failure, retry_after
from kit.net.transport import build_transport
from kit.version import __version__

CONNECT_SECONDS = 10
LONGEST_WAIT_SECONDS = 120
RETRIES_AFTER_SILENCE = 2
MAX_REDIRECTS = 5
_HEADERS = {"User-Agent": f"evidence-kit/{__version__}", "Accept": "*/*", "Accept-Encoding": "identity"}
_LIMITS = httpx.Limits(max_connections=None, keepalive_expiry=15)


class LapsedError(ServerError):
    """The host refused the link, as it does once a link has expired."""


class TransientError(ServerError):
    """A failure that another try may not meet."""


class HostUnreachableError(UnreachableError):
    """The download host cannot be reached, though the server perhaps can."""


def transient(cause: str, remedy: str = "Try again.", kind: type[ServerError] = TransientError) -> Failure:
    return Failure(kind, cause, remedy, retries=PATIENT_RETRIES)


class Hosts:
    """Requests go straight to httpx's transport, since its client logs every URL and keeps cookies."""

    def __init__(self, connections: int) -> None:
        self.served = 0
        """How many requests have succeeded."""
        self._slots = asyncio.Semaphore(connections)
        self._stall = settings.whole_number("KIT_STALL_SECONDS", 30)
        self._timeouts = {"timeout": {"connect": min(CONNECT_SECONDS, self._stall), "read": self._stall}}
        self._transports: dict[tuple[str, bytes], AiohttpTransport] = {}
        self._not_before = 0.0

    async def close(self) -> None:
        while self._transports:
            await self._transports.popitem()[1].aclose()

    @asynccontextmanager
    async def get(self, url: str, headers: dict[str, str]) -> AsyncIterator[httpx.Response]:
        """A 2xx or 416 response. Any other, and any network failure while it is read, is a Failure."""
        response = None
        async with self._slots:
            while (wait := self._not_before - time.monotonic()) > 0:
                await asyncio.sleep(wait)
            try:
                response = await self._follow(httpx.URL(url), {**_HEADERS, **headers})
                if not response.is_success and response.status_code != 416:
                    raise self._refusal(response)
                yield response
                self.served += 1
            except (httpx.HTTPError, httpx.InvalidURL, aiohttp.ClientError, ValueError, OSError) as error:
                raise self._explain(error, answered=response is not None) from None
            finally:
                if response is not None:
                    await response.aclose()

    async def _follow(self, url: httpx.URL, headers: dict[str, str]) -> httpx.Response:
        for _ in range(MAX_REDIRECTS + 1):
            if url.scheme not in ("http", "https"):
                raise NotAllowedError(
                    f"The server gave a {url.scheme[:10] or 'relative'} link, and only http and https links "
                    "are followed from it. Tell the server's operator."
                )
            origin = (url.scheme, url.netloc)
            if origin not in self._transports:
                # aiohttp's pool stays quick with a hundred connections, and httpx's own does not.
                self._transports[origin] = build_transport(
                    AiohttpTransport, httpx.Proxy, str(url), limits=_LIMITS
                )
            request = httpx.Request("GET", url, headers=headers, extensions=self._timeouts)
            # Without a stated encoding, httpx decodes every header to guess one.
            request.headers.encoding = "latin-1"
            response = await self._transports[origin].handle_async_request(request)
            response.headers.encoding = "latin-1"
            if not response.has_redirect_location:
                return response
            await response.aclose()
            url = url.join(response.headers["location"])
        raise ServerError("The download host redirects without end. Tell the server's operator.")

    def _refusal(self, response: httpx.Response) -> Failure:
        status = response.status_code
        said = f"The download host answered {status}"
        if status in (400, 401, 403, 410):
            remedy = "Check any proxy, then tell the server's operator."
            return transient(f"{said} even to a fresh link.", remedy, LapsedError)
        if status not in (408, 425, 429) and status < 500:
            return Failure(ServerError, f"{said}.", "Tell the server's operator.")
        wait = retry_after(response.headers.get("retry-after", "")) or 0.0
        if wait > LONGEST_WAIT_SECONDS:
            return Failure(
                ServerError, f"{said}, and asks for a wait of {wait:,.0f} s.", "Try again after that."
            )
        self._not_before = max(self._not_before, time.monotonic() + wait)
        if status == 429:
            remedy = "Try again later, or lower KIT_CONNECTIONS."
            return transient(f"{said}, too many requests.", remedy, RateLimitError)
        return transient(f"{said}.", "Try again later.")

    def _explain(self, error: Exception, *, answered: bool) -> Failure:
        if isinstance(error, httpx.TimeoutException) and not isinstance(error, httpx.ConnectTimeout):
            cause = f"The download host sent nothing for {self._stall} s."
            remedy = "Try again, or raise KIT_STALL_SECONDS."
            return Failure(ServerTimeoutError, cause, remedy, retries=RETRIES_AFTER_SILENCE)
        if answered:
            return transient("The connection broke during the transfer.")
        cause, remedy = "The download host cannot be reached.", "Check the proxy and certificate settings."
        return Failure(HostUnreachableError, cause, remedy, retries=PATIENT_RETRIES if self.served else 1)
