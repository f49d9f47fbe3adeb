"""Gathering evidence from the manifest's sources."""

from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from kit.errors import NotAllowedError
from kit.server.database import database
from kit.server.tool import Ticker, tool
from kit.server.workspace import Call, Workspace
from kit.store.names import LOCAL, clean_ticker

if TYPE_CHECKING:
    from kit.sources.gatherer import Gatherer


def gatherer(workspace: Workspace) -> "Gatherer":
    from kit.sources.gatherer import Gatherer

    if workspace.origin != LOCAL:
        raise NotAllowedError(
            f"Gathering is done by {workspace.origin}, and this connection is offline. Go online."
        )
    return Gatherer(workspace.store, workspace.service(database), offline=workspace.offline)


@tool(read_only=True)
def get_coverage(call: Call, ticker: Ticker) -> dict[str, Any]:
    """For each configured source, whether its files for a company have landed, are missing or failed to
    arrive, and why. Read it before concluding that a company has not published something."""
    coverage = call.workspace.service(gatherer).coverage(ticker)
    return {"ticker": clean_ticker(ticker), **coverage.model_dump()}


@tool(read_only=False, destructive=False, open_world=True)
def gather(
    call: Call,
    ticker: Ticker,
    source: Annotated[
        str | None, Field(description="Only this source, as get_coverage names it.", max_length=200)
    ] = None,
    force: Annotated[bool, Field(description="Fetch again what is already held. Needs `source`.")] = False,
) -> dict[str, Any]:
    """Begin fetching a company's new documents in the background, and return the run's call_id at once.
    Follow it with status. Do not call again to find out how it went."""
    run = call.workspace.service(gatherer).start(ticker, source, force)
    return {"call_id": run.call_id, "ticker": run.ticker, "state": run.state}


@tool(read_only=True)
def status(call: Call) -> dict[str, Any]:
    """The latest gather: queued, running, succeeded, failed or interrupted, with a report for each source.
    If its call_id is not yours, look for yours under `recent`."""
    return call.workspace.service(gatherer).status().model_dump()
