"""The ASGI application: MCP at /mcp and /sse, and /files, /uploads, /skills and /health."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, aclosing, asynccontextmanager, suppress

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, Response
from starlette.routing import BaseRoute, Route, Router
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kit import settings
from kit.errors import RateLimitError
from kit.net.secrets import guard_logs
from kit.server.http.access import FULL, READ, Access, refusal
from kit.server.http.health import Health
from kit.server.http.links import LinkSigner
from kit.server.http.load import RETRY_LATER, Load
from kit.server.http.log import RequestLog, RequestRecord
from kit.server.http.transports import RECORD, Transports
from kit.server.http.uploads import Uploads
from kit.server.lanes import EVIDENCE, LaneThreads, current_lane
from kit.server.pages import Pages
from kit.server.worker import EvidenceWorker
from kit.server.workspace import Workspace

# A link carries its own signature, and the bundled skills are public.
_WITHOUT_TOKEN = ("/files/", "/skills/")
# The hosted service's guide fetches its companion skill under this name.
_SKILL_ALIASES = {"hyperdd": "evidence-kit"}


class Application:
    def __init__(
        self,
        workspace: Workspace,
        access: Access,
        log: RequestLog | None = None,
        *,
        with_worker: bool = False,
    ) -> None:
        guard_logs()
        settings.patience()  # Refuses a bad value now, and not after a write was saved.
        self._workspace, self._with_worker = workspace, with_worker
        self._links = LinkSigner(workspace.store, access)
        workspace.download_url = self._links.url
        self._access, self._log = access, log
        self.load = Load()
        self._transports = {
            role: Transports(workspace, self.load, log, read_only=role == READ) for role in (FULL, READ)
        }
        self._routers = {
            role: self._router(*_mcp_routes(each), *_upload_routes(Uploads(workspace, self.load, role)))
            for role, each in self._transports.items()
        }
        self._public = self._router(
            Route("/health", Health(workspace, log).serve),
            Route("/files/{sha256}", _Raw(self._file), methods=["GET"]),
            Route("/skills/{name}/SKILL.md", _skill),
        )

    def _router(self, *routes: BaseRoute) -> Router:
        nowhere = refusal(404, "There is nothing at this path. MCP is at /mcp, and legacy SSE at /sse.")
        return Router(routes, redirect_slashes=False, default=nowhere, lifespan=self._lifespan)

    @asynccontextmanager
    async def _lifespan(self, _: object) -> AsyncIterator[None]:
        asyncio.get_running_loop().set_default_executor(LaneThreads())
        async with AsyncExitStack() as running:
            if self._with_worker:
                worker = await running.enter_async_context(aclosing(EvidenceWorker(self._workspace)))
                self._workspace.worker = worker.run
                await worker.start()
                if self._workspace.offers("wiki"):
                    await self._workspace.service(Pages).catch_up()
            for transports in self._transports.values():
                await running.enter_async_context(transports.running())
            yield

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._public(scope, receive, send)
        record = scope[RECORD] = RequestRecord(
            scope["method"], scope["path"], (scope.get("client") or [None])[0]
        )
        streaming = False

        async def watched_send(message: Message) -> None:
            nonlocal streaming
            record.status = message.get("status", record.status)
            streaming = message["type"] == "http.response.start" or message.get("more_body", False)
            await send(message)

        try:
            with suppress(ClientDisconnect):
                await self._route(record, Headers(scope=scope))(scope, receive, watched_send)
        except RateLimitError as error:
            await refusal(429, str(error), RETRY_LATER)(scope, receive, watched_send)
        except asyncio.CancelledError:
            # A server that is stopping cancels long waits, and would log each as a crash.
            if record.status is None:
                stopping = refusal(503, "The server is stopping. Try again.", RETRY_LATER)
                await stopping(scope, receive, watched_send)
            elif streaming and not record.path.startswith(_WITHOUT_TOKEN):
                await send({"type": "http.response.body"})
        finally:
            if self._log and (record.path, record.status) != ("/health", 200):
                self._log.request(record)

    def _route(self, record: RequestRecord, headers: Headers) -> ASGIApp:
        # A load balancer probes by address, under no name that the server knows.
        if record.path == "/health":
            return self._public
        if refused := self._access.check_address(headers):
            return refused
        if record.path.startswith(_WITHOUT_TOKEN):
            return self._public
        record.role = self._access.role(headers)
        if record.role is None:
            message = "The bearer token is missing or wrong. Send the header Authorization: Bearer TOKEN."
            return refusal(401, message, {"WWW-Authenticate": 'Bearer realm="evidence-kit"'})
        return self._routers[record.role]

    async def _file(self, scope: Scope, receive: Receive, send: Send) -> None:
        current_lane.set(EVIDENCE)
        with self.load.downloads.entered():
            response = await self._links.serve(Request(scope, receive))
            await response(scope, receive, send)


def _mcp_routes(transports: Transports) -> list[Route]:
    return [
        Route("/mcp", transports.mcp),
        Route("/mcp/", transports.mcp),
        Route("/sse", _Raw(transports.event_stream), methods=["GET"]),
        Route("/messages", _Raw(transports.message)),
    ]


def _upload_routes(uploads: Uploads) -> list[Route]:
    return [
        Route("/uploads", _Raw(uploads.serve), methods=["POST"]),
        Route("/uploads/{sha256}", _Raw(uploads.serve), methods=["PUT"]),
    ]


class _Raw:
    """Starlette passes a function a Request, and only an object the ASGI arguments."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._app(scope, receive, send)


def _skill(request: Request) -> Response:
    bundled = {path.parent.name: path for path in (settings.bundled_data() / "skills").glob("*/SKILL.md")}
    name = request.path_params["name"]
    if path := bundled.get(_SKILL_ALIASES.get(name, name)):
        return FileResponse(path, media_type="text/markdown; charset=utf-8")
    return refusal(404, f"There is no such skill. The bundled ones are: {', '.join(sorted(bundled))}.")
