"""`client.gather`, `client.status` and `client.coverage`."""

from __future__ import annotations

import asyncio
from functools import partial
from typing import TYPE_CHECKING

from kit.client.gather.results import Coverage, GatherRun
from kit.client.transport.endpoints import InProcess
from kit.client.transport.loop import on_loop
from kit.errors import KitError, NotFoundError, RateLimitError, ServerTimeoutError, UnreachableError
from kit.progress import progress_bar
from kit.store.names import clean_ticker
from kit.wire.gather import LIVE, CoverageReply, OtherStatus, RunRecord, Started, Status

if TYPE_CHECKING:
    from kit.client.client import Client

FIRST_POLL_SECONDS = 0.01
LOCAL_POLL_SECONDS = 0.2
REMOTE_POLL_SECONDS = 2.0
# How often in a row `status` may fail, or not yet show the run, before the wait ends.
PATIENCE = 3
RETRY_SECONDS = 0.5


@on_loop
async def gather(
    self: Client, ticker: str, *, source: str | None = None, force: bool = False, wait: bool = True
) -> GatherRun:
    """Fetch a ticker's new documents and publish them as one version. Check the result's `.ok`.

    Args:
        ticker: The company.
        source: Only this source of the manifest.
        force: Fetch again what is already held. It needs `source`.
        wait: Wait for the run. Otherwise follow it with `client.status(run.call_id)`.
    """
    ticker = clean_ticker(ticker)
    sending = asyncio.create_task(
        self.ask(Started, "gather", ticker=ticker, source=source, force=force or None)
    )
    try:
        call_id = (await asyncio.shield(sending)).call_id
    except asyncio.CancelledError:
        # The server may start the run all the same, and only its reply says which run to stop.
        sending.add_done_callback(partial(_interrupt_once_started, self))
        raise
    except (ServerTimeoutError, UnreachableError) as error:
        raise type(error)(
            f"No reply came to gather, which may have started all the same. Check `kit status` before you "
            f"send it again. The cause: {error}"
        ) from None
    if not wait:
        return GatherRun(
            RunRecord(call_id=call_id, ticker=ticker, state="queued", source=source, force=force)
        )
    return await follow(self, call_id, ticker)


async def follow(client: Client, call_id: str, ticker: str) -> GatherRun:
    """Wait for a run. An interrupt stops the run too, if it is in this process."""
    pause, misses = FIRST_POLL_SECONDS, 0
    longest = LOCAL_POLL_SECONDS if client.in_process else REMOTE_POLL_SECONDS
    with progress_bar(f"Gathering {ticker}", unit="file") as bar:
        try:
            while True:
                await asyncio.sleep(RETRY_SECONDS if misses else pause)
                pause = min(pause * 1.3, longest)
                try:
                    run, misses = await status(client, call_id), 0
                except KitError as error:
                    misses += 1
                    if misses < PATIENCE and not isinstance(error, RateLimitError):
                        continue
                    reason = f"{error} The run was started, so do not send it again; check `kit coverage`."
                    return GatherRun(
                        RunRecord(call_id=call_id, ticker=ticker, state="unknown", reason=reason)
                    )
                if run.state not in LIVE:
                    return GatherRun(run.record.model_copy(update={"ticker": ticker}), reply=run.reply)
                bar.total = run.record.total or None
                bar.update(run.record.done - bar.n)
        except asyncio.CancelledError:
            _interrupt(client, call_id)
            raise


def _interrupt_once_started(client: Client, sending: asyncio.Task[Started]) -> None:
    if not (sending.cancelled() or sending.exception()):
        _interrupt(client, sending.result().call_id)


def _interrupt(client: Client, call_id: str) -> None:
    from kit.server.tools.gather import gatherer

    if isinstance(endpoint := client.connection.endpoint, InProcess) and not client.connection.closed:
        endpoint.workspace.service(gatherer).interrupt(call_id)


@on_loop
async def status(self: Client, call_id: str | None = None) -> GatherRun:
    """The server's latest gather, or the recent one with this `call_id`."""
    await self.connection.open()
    reply = None
    if self.connection.is_kit_server:
        latest = await self.ask(Status, "status")
        records = [RunRecord(**latest.model_dump(exclude={"available", "recent"})), *latest.recent]
    else:
        other = await self.ask(OtherStatus, "status")
        records = [RunRecord(call_id=other.call_id, state=other.state)]
        reply = {"state": other.stated, **(other.model_extra or {})}
    for record in records:
        if call_id in (None, record.call_id):
            return GatherRun(record, reply=reply, looked_up=True)
    shown = f"is about {records[0].call_id}" if records[0].call_id else "does not say which run it is about"
    raise NotFoundError(f"The kit cannot tell how {call_id} went: the server's status {shown}.")


@on_loop
async def coverage(self: Client, ticker: str) -> Coverage:
    """Which sources have landed for a ticker, which are missing or failed, and why."""
    ticker = clean_ticker(ticker)
    return Coverage(ticker, await self.ask(CoverageReply, "get_coverage", ticker=ticker))
