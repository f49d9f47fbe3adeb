"""Requests to a kit server's upload routes. They go to its own origin, and follow no redirect."""

import re
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from dataclasses import replace

import httpx2
from pydantic import ValidationError

from kit import settings
from kit.client.transport.connection import REQUEST_SECONDS
from kit.client.transport.http import CONNECT_SECONDS, Url
from kit.errors import BY_NAME, InputError, NotAllowedError, ServerError
from kit.net.retry import RETRIES, Failure, rate_limited, retry_after, retrying
from kit.net.secrets import redact
from kit.wire.uploads import PATH, AddReply

# The server may have to pass a large file on to its bucket before it answers.
SLOWEST_BYTES_A_SECOND = 1_000_000


class UploadHttp:
    """Every request is safe to send again."""

    def __init__(self, server: Url) -> None:
        self._server = server
        self._seconds = settings.whole_number("KIT_TIMEOUT", REQUEST_SECONDS)
        self._http = httpx2.AsyncClient(headers=server.headers, transport=server.transport())

    async def aclose(self) -> None:
        await self._http.aclose()

    async def post(self, body: bytes) -> AddReply:
        return await retrying(lambda: self._attempt("POST", PATH, body, len(body)))

    async def put(self, sha256: str, size: int, content: Callable[[], AsyncIterator[bytes]]) -> None:
        await retrying(lambda: self._attempt("PUT", f"{PATH}/{sha256}", content(), size))

    async def _attempt(
        self,
        method: str,
        path: str,
        content: bytes | AsyncIterator[bytes],
        size: int,
    ) -> AddReply:
        parts = self._server.parts
        # A reverse proxy may serve it under a path of its own.
        url = parts._replace(path=re.sub(r"(/mcp|/sse)?/*$", "", parts.path) + path).geturl()
        seconds = self._seconds + size / SLOWEST_BYTES_A_SECOND
        timeout = httpx2.Timeout(self._seconds, connect=CONNECT_SECONDS, read=seconds)
        headers = {"Content-Length": str(size)}
        try:
            response = await self._http.request(
                method, url, content=content, headers=headers, timeout=timeout
            )
        except httpx2.RequestError as error:
            failure = self._server.network_failure(error, self._seconds)
            raise replace(failure, remedy=f"{failure.remedy} It is safe to add the files again.") from None
        with suppress(ValidationError):
            reply = AddReply.model_validate_json(response.content)
            if reply.error and "kind" in reply.model_fields_set:
                raise BY_NAME.get(reply.kind, ServerError)(redact(reply.error))
            if response.status_code == 200:
                return reply
        raise self._refusal(response)

    def _refusal(self, response: httpx2.Response) -> Failure:
        name, status = self._server.name, response.status_code
        said = f"HTTP {status} {response.reason_phrase}".strip()
        if status in (401, 403):
            return self._server.unauthorized(said)
        if status == 429:
            wait = retry_after(response.headers.get("retry-after", ""))
            return rate_limited(f"{name} is taking as many files as it can ({said}).", wait)
        if status == 413:
            cause = f"A proxy in front of {name} refused the size of a file ({said}). Nothing was added."
            return Failure(InputError, cause, f"Ask its operator to lift the limit for {PATH}.")
        if status in (404, 405):
            remedy = f"Ask its operator to upgrade evidence-kit, and to pass {PATH} through any proxy."
            return Failure(NotAllowedError, f"{name} takes no files ({said}), so nothing was added.", remedy)
        if 300 <= status < 400:
            cause = f"{name} redirects {PATH}, and a request is never sent on."
            return Failure(ServerError, cause, "Nothing was added. Tell its operator.")
        remedy = "It is safe to add the files again. If it still fails, tell its operator."
        return Failure(ServerError, f"{name} failed to take the files ({said}).", remedy, retries=RETRIES)
