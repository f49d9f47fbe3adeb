"""The research agent's tools: the server's own research tools, the wiki, and gathering."""

import inspect
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

from kit.agent.declarations import Tool, tool
from kit.agent.session import ToolContext
from kit.agent.values import Question
from kit.analysis.filings.choosing import Choice, FileFilter
from kit.analysis.filings.listing import EVERYTHING
from kit.client.evidence.sources import ServerSources
from kit.client.transport.loop import on_loop
from kit.errors import InputError, NotFoundError
from kit.research import tools
from kit.research.evidence import ALL, Evidence, names_in
from kit.store.file import File
from kit.store.inventory import Inventory


class _FetchedEvidence(Evidence):
    """Any server's evidence, worked on in this process."""

    def __init__(self, context: ToolContext) -> None:
        self._mirror = context.client.evidence._mirror
        super().__init__(ServerSources(self._mirror, context._session.pins))

    async def chosen(
        self, inventory: Inventory, path: str | None = None, wanted: FileFilter = EVERYTHING
    ) -> Choice:
        return await self._mirror.chosen(inventory, path, wanted)

    async def fetch(self, inventory: Inventory, files: Sequence[File]) -> None:
        await self._mirror.fetch(inventory, files)


async def _pinned(context: ToolContext, name: str) -> str:
    """TICKER@VERSION, at the session's one version. The tool itself reports a ticker that is missing."""
    ticker, _, version = name.partition("@")
    try:
        snapshot = await context.snapshot(ticker)
    except NotFoundError:
        return name
    if version not in ("", snapshot.version):
        raise InputError(f"This run reads {snapshot.ticker} at {snapshot.version}. Leave the version out.")
    return f"{snapshot.ticker}@{snapshot.version}"


async def _with_pins(context: ToolContext, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
    if "ticker" in arguments:
        return arguments | {"ticker": await _pinned(context, arguments["ticker"])}
    if not arguments.get("tickers") and name != "kit_screen":
        return arguments
    names = names_in(arguments.get("tickers") or [ALL])
    named = [name if name == ALL else await _pinned(context, name) for name in names]
    if ALL in named:
        lock = context.client.evidence._mirror.lock
        named += map("@".join, {**(lock.pins() if lock.path else {}), **context._session.pins}.items())
    return arguments | {"tickers": named}


@on_loop
async def _call(context: ToolContext, function: Callable[..., Any], arguments: dict[str, Any]) -> Any:
    """A team's server does the work where the files are."""
    caller = context.client.evidence._mirror.caller
    # Version 0.1.0 has some of these names with other parameters, and no kit_read.
    if await caller.can_hand_over("kit_read"):
        return await caller.call(function.__name__, arguments)
    return await function(_FetchedEvidence(context), **arguments)


def _for_agent(function: Callable[..., Any]) -> Tool:
    """Its reply keeps to its own budget, and is never compacted, so that each link arrives as it was made."""
    name, signature = function.__name__, inspect.signature(function)

    @wraps(function)
    async def run(context: ToolContext, **arguments: Any) -> Any:
        return await _call(context, function, await _with_pins(context, name, arguments))

    first, *others = signature.parameters.values()
    context = first.replace(name="context", annotation=ToolContext)
    run.__signature__ = signature.replace(parameters=[context, *others])  # type: ignore[attr-defined]
    return tool(run, description=" ".join((function.__doc__ or "").split()), read_only=True, compact=False)


@tool(read_only=True)
async def read_wiki(context: ToolContext, ticker: str) -> str:
    """Read the team's notes on a company, and who depends on it. They are leads, not evidence."""
    wiki = context.client.wiki
    try:
        neighbors = str(await wiki.neighbors(ticker))
    except NotFoundError as error:
        neighbors = str(error)
    return f"{await wiki.read(ticker)}\n\n{neighbors}"


@tool(read_only=True)
async def search_wiki(context: ToolContext, query: str) -> str:
    """Search the team's notes on all companies. It also finds a company's ticker."""
    return str(await context.client.wiki.search(query))


@tool(paid=True)
async def gather(context: ToolContext, ticker: str) -> str:
    """Fetch a company's documents. It can cost money: use it only for a company that has no files."""
    return f"{await context.client.gather(ticker)}\nA company that is already pinned keeps its version."


@tool(read_only=True)
def ask_user(question: str) -> Question:
    """Ask the user, when the request can be read in ways that would change the answer."""
    return Question(question)


TOOLS = (*map(_for_agent, tools.TOOLS), read_wiki, search_wiki, gather)
