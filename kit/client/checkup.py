"""What `kit doctor` checks. It calls only tools that read, and stores nothing."""

import asyncio
import base64
import hashlib
from collections.abc import Awaitable
from typing import Any

from kit import wire
from kit.client.client import Client, connected
from kit.client.diagnoses import Checkup, Diagnosis, store_checks
from kit.client.download.links import link_to
from kit.client.transport.connection import ONCE_ONLY, READS
from kit.client.transport.http import Url
from kit.client.transport.loop import helper
from kit.client.transport.options import Options
from kit.display import byte_size, count
from kit.errors import AuthenticationError, KitError, NotAllowedError, NotFoundError, ServerError
from kit.net.retry import retrying
from kit.store.names import clean_ticker
from kit.wire.evidence import ChangesPage, Chunk, ListedFile, SearchPage, SnapshotPage
from kit.wire.gather import CoverageReply, OtherStatus
from kit.wire.review import SkillList
from kit.wire.wiki import NeighborsReply, WikiPageReply, WikiSearchReply

# The ticker in the hosted service's own example.
USUAL_TICKER = "NVDA"
SAMPLE_BYTES = 1000
NEEDED = {
    "evidence_snapshot": ("ticker", "version", "download", "cursor", "limit"),
    "evidence_read": ("ticker", "path", "version", "max_bytes", "start"),
}


@helper("Checking")
async def checkup(options: Options, ticker: str | None = None) -> Checkup:
    ticker = ticker and clean_ticker(ticker)
    try:
        client = await connected(options)
    except KitError as error:
        subject = "token" if isinstance(error, AuthenticationError | NotAllowedError) else "connection"
        failed = Diagnosis(subject, "failed", f"{error} Nothing else was asked of the server.")
        return Checkup(None, [failed, *await asyncio.to_thread(store_checks, None)])
    async with client:
        # First, since a search would make a damaged cache again and so hide that the disk has a fault.
        of_store = await asyncio.to_thread(store_checks, client.store)
        doctor = _Doctor(client)
        await doctor.examine(ticker)
        return Checkup(client.server, [*doctor.checks, *of_store])


class _Doctor:
    def __init__(self, client: Client) -> None:
        self._mirror, self._caller = client._mirror, client._caller
        self._connection = self._caller.connection
        self._files: list[ListedFile] = []
        self._pinned: dict[str, str] = {}
        self._sample = b""
        self.checks: list[Diagnosis] = []

    async def examine(self, ticker: str | None) -> None:
        await self._check("token", self._token())
        await self._check("protocol", self._protocol())
        if not await self._check("tools", self._tools()):
            return
        if missing := sorted({*READS, *ONCE_ONLY} - set(await self._connection.tools())):
            detail = f"Missing, so their helpers will not work here: {', '.join(missing)}."
            self.checks.append(Diagnosis("tools", "warning", detail))
        ticker = ticker or next(iter(await asyncio.to_thread(self._mirror.catalog.tickers)), USUAL_TICKER)
        if await self._check("evidence_snapshot", self._snapshot(ticker)):
            await self._evidence()
        await self._shape("status", OtherStatus)
        await self._shape("skills_list", SkillList)
        await self._shape("wiki_read", WikiPageReply, ticker=ticker)
        await self._shape("wiki_neighbors", NeighborsReply, ticker=ticker)
        await self._shape("wiki_search", WikiSearchReply, query=ticker)

    async def _check(self, name: str, finding: Awaitable[str]) -> bool:
        try:
            self.checks.append(Diagnosis(name, "ok", await finding))
        except NotFoundError as error:
            self.checks.append(Diagnosis(name, "warning", f"Not checked. {error}"))
        except KitError as error:
            detail = str(error).replace(" Check the server with `kit doctor`.", "")
            self.checks.append(Diagnosis(name, "failed", detail))
        return self.checks[-1].status == "ok"

    async def _token(self) -> str:
        endpoint = self._connection.endpoint
        token = endpoint.token if isinstance(endpoint, Url) else None
        return f"{token.variable} was accepted" if token else "none is needed"

    async def _protocol(self) -> str:
        session = await self._connection.open()
        who = session.server_info
        return f"MCP {session.protocol_version}" + (f", with {who.name} {who.version}" if who else "")

    async def _tools(self) -> str:
        lacking = [
            f"{tool}({name})" if await self._connection.has(tool) else tool
            for tool, parameters in NEEDED.items()
            for name in parameters
            if not await self._connection.accepts(tool, name)
        ]
        if lacking:
            raise ServerError(
                f"The server lacks {', '.join(dict.fromkeys(lacking))}, so it serves no evidence to the kit. "
                "Its tools can still be used through `kit call`."
            )
        return f"{count(len(await self._connection.tools()), 'tool')} listed"

    async def _snapshot(self, ticker: str) -> str:
        try:
            page = await self._caller.ask(
                SnapshotPage, "evidence_snapshot", ticker=ticker, download=True, limit=20
            )
        except NotFoundError as error:
            raise NotFoundError(
                f"{str(error).rstrip('.')}. To check the evidence tools, name a ticker: `kit doctor TICKER`."
            ) from None
        self._files, self._pinned = page.files, {"ticker": ticker, "version": page.version}
        return f"{ticker} is at {page.version}"

    async def _evidence(self) -> None:
        ticker, version = self._pinned.values()
        sample = min((file for file in self._files if file.size), key=lambda file: file.size, default=None)
        if sample:
            await self._check("evidence_read", self._read(sample))
            if isinstance(self._connection.endpoint, Url):
                await self._check("download link", self._link(sample))
        await self._shape(
            "evidence_search",
            SearchPage,
            **self._pinned,
            query="the",
            prefix=sample and sample.path,
            max_results=1,
        )
        await self._shape("evidence_changes", ChangesPage, ticker=ticker, from_version=version)
        coverage = CoverageReply if self._connection.is_kit_server else wire.Reply
        await self._shape("get_coverage", coverage, ticker=ticker)

    async def _shape(self, tool: str, model: type[wire.Reply], **arguments: Any) -> None:
        async def finding() -> str:
            try:
                reply = await self._caller.ask(model, tool, **arguments)
            except NotFoundError:
                # The snapshot exists, so its tools must find it. A page or a run need not exist.
                if tool.startswith("evidence_"):
                    raise
                return "it answers, but has nothing yet whose shape could be checked"
            return f"its reply has {', '.join(sorted(reply.model_fields_set)) or 'no fields'}"

        if await self._connection.has(tool):
            await self._check(tool, finding())

    async def _read(self, file: ListedFile) -> str:
        chunk = await self._caller.ask(
            Chunk, "evidence_read", **self._pinned, path=file.path, max_bytes=SAMPLE_BYTES
        )
        try:
            self._sample = base64.b64decode(chunk.base64)
        except ValueError:
            raise ServerError("Its base64 field is not base64. Tell the server's operator.") from None
        whole = len(self._sample) >= file.size
        if not self._sample or (whole and hashlib.sha256(self._sample).hexdigest() != file.sha256):
            raise ServerError(f"The bytes of {file.path} do not match its hash. Tell the server's operator.")
        return f"read {byte_size(len(self._sample))} of {file.path}"

    async def _link(self, file: ListedFile) -> str:
        if not (url := link_to(self._caller, file)):
            raise NotFoundError("The server gave no link, so files will come through evidence_read, slowly.")

        async def sample() -> tuple[bytes, int]:
            async with self._mirror.engine.hosts.get(url, {"Range": f"bytes=0-{SAMPLE_BYTES - 1}"}) as reply:
                return await anext(reply.aiter_bytes(SAMPLE_BYTES), b""), reply.status_code

        start, status = await retrying(sample)
        if not start or not start.startswith(self._sample[: len(start)]):
            raise ServerError(f"The link to {file.path} gave other bytes. Tell the server's operator.")
        return "it works, " + ("with ranges" if status == 206 else "but without ranges")
