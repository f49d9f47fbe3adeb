"""The client, and `kit.connect`."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Coroutine, Generator, Iterable, Mapping
from typing import Any, Self

import mcp_types

from kit import analysis
from kit.analysis.quoting.excerpt import DEFAULT_CONTEXT, Excerpt
from kit.analysis.quoting.locator import locator_of
from kit.client.evidence import verifying
from kit.client.evidence.helpers import EvidenceClient
from kit.client.evidence.mirror import Mirror
from kit.client.evidence.sources import ServerSources
from kit.client.gather import helpers as gathering
from kit.client.gather.results import Coverage, GatherRun
from kit.client.proxy import call_upstream
from kit.client.review import helpers as review
from kit.client.review.results import Evaluation, PaidCalls, Records
from kit.client.review.skills import SkillsClient
from kit.client.tasks.helpers import TaskClient
from kit.client.tasks.link import BoardLink
from kit.client.transport.caller import Caller
from kit.client.transport.loop import helper, on_loop
from kit.client.transport.options import Options, Target, frozen
from kit.client.watch.report import WatchReport
from kit.client.wiki.helpers import WikiClient
from kit.errors import InputError


class Client:
    """A connection to one server, made by `kit.connect`. It works from any cell, thread or event loop.

    `evidence`, `wiki`, `tasks` and `skills` hold the helpers of those families. `server` is the server's
    name, and `store.home` the folder that keeps its files.
    """

    def __init__(self, mirror: Mirror) -> None:
        self._mirror, self._caller, self._board = mirror, mirror.caller, BoardLink(mirror.caller)
        self._options = mirror.caller.options
        self.server = mirror.caller.server
        self.store = mirror.store
        self.evidence = EvidenceClient(mirror)
        self.skills = SkillsClient(self._caller)
        self.tasks = TaskClient(self._board, mirror)
        self.wiki = WikiClient(mirror)

    @helper("Verifying")
    async def verify(self, memo: str | os.PathLike[str], *, strict: bool = False) -> analysis.Verdict:
        """Check a memo's quotes and numbers. Give its Markdown, or the `Path` of a file or a notebook.

        The `Path` may also be that of an exported .xlsx workbook, or of a .zip bundle.
        With `strict`, a number in a sentence that has no citation fails it too.
        """
        return await verifying.verify(self._mirror, memo, strict=strict)

    @helper("Bundling")
    async def bundle(self, memo: str | os.PathLike[str], to: str | os.PathLike[str]) -> analysis.Bundle:
        """Pack a memo, its page and the files that it cites into a .zip, which `verify` checks anywhere.

        Give the memo's Markdown, or the `Path` of a file or a notebook.
        """
        return await verifying.bundle(self._mirror, memo, to)

    @on_loop
    async def watch(
        self,
        *paths: str | os.PathLike[str],
        gather: bool = False,
        tasks: bool = False,
        html: str | os.PathLike[str] | None = None,
        wiki: bool = True,
    ) -> WatchReport:
        """The filings, stale claims and main changes that are new since these documents were last watched.

        Args:
            paths: Memos, notebooks, exported workbooks, and folders of them. None is ever changed.
            gather: First gather the tickers that they cite.
            tasks: Put one task on the board for each stale document.
            html: Write the report to this self-contained page.
            wiki: Watch the wiki's pages too.
        """
        from kit.client.watch.run import watch

        return await watch(self._mirror, self.tasks if tasks else None, paths, html, wiki=wiki, gather=gather)

    @helper("Opening the source")
    async def open(self, locator: str, *, context_chars: int = DEFAULT_CONTEXT) -> Excerpt:
        """Show the source of a locator, a Markdown citation or a result, with the text on each side."""
        if not isinstance(place := locator_of(locator), str):
            raise InputError(f"A locator is text, not {type(place).__name__}. Pass a result's .locator.")
        return await ServerSources(self._mirror).open(place, context_chars)

    @helper("Gathering")
    async def gather(
        self, ticker: str, *, source: str | None = None, force: bool = False, wait: bool = True
    ) -> GatherRun:
        """Fetch a ticker's new documents and publish them as one version. Check the result's `.ok`.

        Args:
            ticker: The company.
            source: Only this source of the manifest.
            force: Fetch again what is already held. It needs `source`.
            wait: Wait for the run. Otherwise follow it with `client.status(run.call_id)`.
        """
        return self._caller.with_caveat(await gathering.gather(self._caller, ticker, source, force, wait))

    @helper("Asking the server")
    async def status(self, call_id: str | None = None) -> GatherRun:
        """The server's latest gather, or the recent one with this `call_id`."""
        return await gathering.status(self._caller, call_id)

    @helper("Asking the server")
    async def coverage(self, ticker: str) -> Coverage:
        """Which sources have landed for a ticker, which are missing or failed, and why."""
        return await gathering.coverage(self._caller, ticker)

    @helper("Reviewing")
    async def evaluate(
        self,
        kind: str,
        artifact: review.Artifact,
        *,
        evidence: Iterable[Any] | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> Evaluation:
        """Have Jev review an artifact. It costs money, needs `allow_paid` and is sent once. Check `.passed`.

        Args:
            kind: A review skill, such as "jev-claims" or "jev-rating".
            artifact: A memo's text or `Path`, or a structure.
            evidence: Records in the skill's schema, or citations. By default the memo's, which must verify.
            metadata: The inputs that the skill asks for.
        """
        return await review.evaluate(self._mirror, kind, artifact, evidence, metadata)

    @helper("Verifying")
    async def evidence_records(self, memo: str | os.PathLike[str]) -> Records:
        """Jev's evidence records, from a memo's verified citations. The others are in `.left_out`."""
        return await review.evidence_records(self._mirror, memo)

    @helper("Asking the server")
    async def jev_usage(self, *, limit: int | None = None) -> PaidCalls:
        """The server's paid Jev calls, newest first, with token totals over all of them."""
        return await review.jev_usage(self._caller, limit)

    @helper("Asking the server")
    async def tools(self) -> dict[str, mcp_types.Tool]:
        """The server's tools by name, each with its description and input schema."""
        return await self._caller.connection.tools()

    @helper("Asking the server")
    async def call(self, tool: str, arguments: Mapping[str, Any] | None = None) -> Any:
        """Call any tool, and return its reply: a dict for a JSON object, else the list or text that came."""
        return await self._caller.call(tool, arguments)

    @property
    def closed(self) -> bool:
        """Whether `close` was called."""
        return self._caller.closed

    @helper("Closing")
    async def close(self) -> None:
        """End the connection. The client's snapshots can then fetch nothing more."""
        await self._mirror.close()
        await self._caller.close()
        await self._board.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    def __repr__(self) -> str:
        return f"<kit.Client {self.server}{', offline' if self._options.offline else ''}>"


@helper("Connecting")
async def connected(options: Options) -> Client:
    caller = await Caller.connected(options, call_upstream)
    try:
        return Client(await asyncio.to_thread(Mirror, caller))
    except BaseException:
        await caller.close()
        raise


class Connecting(Coroutine[Any, Any, Client]):
    """What `connect` returns: a coroutine that can also open an `async with` block."""

    def __init__(self, opening: Coroutine[Any, Any, Client]) -> None:
        self._opening = opening

    def __await__(self) -> Generator[Any, None, Client]:
        return self._opening.__await__()

    def send(self, value: Any) -> Any:
        return self._opening.send(value)

    def throw(self, *exception: Any) -> Any:
        return self._opening.throw(*exception)

    def close(self) -> None:
        self._opening.close()

    async def __aenter__(self) -> Client:
        self._client = await self._opening
        return self._client

    async def __aexit__(self, *exception: object) -> None:
        await self._client.close()


def connect(
    target: Target = None,
    *,
    token_env: str | None = None,
    tasks: Target = None,
    lock: str | os.PathLike[str] | bool | None = None,
    offline: bool = False,
    allow_paid: bool = False,
) -> Connecting:
    """Connect with `await kit.connect(...)` or `async with kit.connect(...) as client`.

    Args:
        target: "demo", "local", a URL, or a command as a list of words. By default KIT_URL, else "local".
        token_env: The name of the environment variable that holds this server's token.
        tasks: Another server to hold the task board.
        lock: A lock file in place of the project's kit.lock, or False for none.
        offline: Serve what was downloaded from `target`, with no network call.
        allow_paid: Allow the calls that can cost money.
    """
    return Connecting(connected(Options(frozen(target), token_env, frozen(tasks), lock, offline, allow_paid)))
