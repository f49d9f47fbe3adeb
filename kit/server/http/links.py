"""Signed, expiring download links, and the route that honours them."""

import asyncio
import hashlib
import hmac
import math
import secrets
import time

from starlette.requests import Request
from starlette.responses import FileResponse, Response

from kit.errors import KitError, NotFoundError
from kit.server.http.access import Access, refusal
from kit.server.workspace import Call
from kit.store.file import File
from kit.store.store import Store

# A filing is untrusted HTML, so a browser must save it and not run it.
_HEADERS = {
    "Content-Type": "application/octet-stream",
    "Content-Disposition": "attachment",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "private, no-store",
}


class _BlobResponse(FileResponse):
    # Each chunk costs a hop to a thread.
    chunk_size = 1024 * 1024


class LinkSigner:
    def __init__(self, store: Store, access: Access) -> None:
        self._store = store
        self._public_url = access.public_url
        # Derived from the token, so that links outlive a restart, work on every replica and die with the
        # token. The slow hash keeps a leaked link from giving a weak token away.
        self._key = (
            hashlib.scrypt(access.token.encode(), salt=b"evidence-kit links", n=2**14, r=8, p=1)
            if access.token
            else secrets.token_bytes(32)
        )

    def _signature(self, sha256: str, expires: str) -> str:
        return hmac.digest(self._key, f"{sha256}\n{expires}".encode(), "sha256").hex()

    def url(self, call: Call, file: File, expires_in: int) -> str:
        request = call.request
        assert isinstance(request, Request)
        base = (self._public_url or str(request.base_url)).rstrip("/").removesuffix("/mcp")
        expires = str(math.ceil(time.time()) + expires_in)
        return (
            f"{base}/files/{file.sha256}?expires={expires}&signature={self._signature(file.sha256, expires)}"
        )

    async def serve(self, request: Request) -> Response:
        sha256, query = request.path_params["sha256"], request.query_params
        expires = query.get("expires", "")
        if not hmac.compare_digest(
            query.get("signature", "").encode(), self._signature(sha256, expires).encode()
        ):
            return refusal(403, "This link's signature is wrong. Ask the server for a new link.")
        if int(expires) < time.time():
            return refusal(403, "This link has expired. Ask the server for a new link.")
        try:
            path = await asyncio.to_thread(self._store.blobs.path, File(path=sha256, size=0, sha256=sha256))
        except NotFoundError:
            return refusal(404, "The server's store lacks this file. Ask its operator to add it again.")
        except KitError:
            return refusal(503, "The server could not read its store. Try again, then tell its operator.")
        return _BlobResponse(path, headers={**_HEADERS, "ETag": f'"{sha256}"'})
