"""`client.gather`, `client.status` and `client.coverage`."""

import asyncio
from functools import partial

from kit.client.gather.results import Coverage, GatherRun
from kit.client.transport.caller import Caller
from kit.errors import KitError, NotFoundError, RateLimitError, ServerTimeoutError, UnreachableError
from kit.progress import progress_bar
from kit.store.names import clean_ticker
from kit.wire.gather import LIVE, CoverageReply, OtherStatus, RunRecord, Started, Status

FIRST_POLL_SECONDS = 0.01
LOCAL_POLL_SECONDS = 0.2
REMOTE_POLL_SECONDS = 2.0
# How often in a row `status` may fail, or not yet show the run, before the wait ends.
MAX_MISSED_POLLS = 3
RETRY_SECONDS = 0.5


async def gather(caller: Caller, ticker: str, source: str | None, force: bool, wait: bool) -> GatherRun:
    ticker = clean_ticker(ticker)
    sending = asyncio.create_task(
        caller.ask(Started, "gather", ticker=ticker, source=source, force=force or None)
    )
    try:
        call_id = (await asyncio.shield(sending)).call_id
    except asyncio.CancelledError:
        # The server may start the run all the same, and only its reply says which run to stop.
        sending.add_done_callback(partial(_interrupt_once_started, caller))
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
    return await follow(caller, call_id, ticker)


async def follow(caller: Caller, call_id: str, ticker: str) -> GatherRun:
    """Wait for a run. An interrupt stops the run too, if it is in this process."""
    pause, misses = FIRST_POLL_SECONDS, 0
    longest = LOCAL_POLL_SECONDS if caller.in_process else REMOTE_POLL_SECONDS
    with progress_bar(f"Gathering {ticker}", unit="file") as bar:
        try:
            while True:
                await asyncio.sleep(RETRY_SECONDS if misses else pause)
                pause = min(pause * 1.3, longest)
                try:
                    run, misses = await status(caller, call_id), 0
                except KitError as error:
                    misses += 1
                    if misses < MAX_MISSED_POLLS and not isinstance(error, RateLimitError):
                        continue
                    reason = f"{error} The run was started, so do not send it again; check `kit coverage`."
                    return GatherRun(
                        RunRecord(call_id=call_id, ticker=ticker, state="unknown", reason=reason)
                    )
                if run.state not in LIVE:
                    return GatherRun(run.record.model_copy(update={"ticker": ticker}), reply=run.reply)
                bar.total = run.record.total or None
                bar.update(run.record.done - bar.done)
        except asyncio.CancelledError:
            _interrupt(caller, call_id)
            raise


def _interrupt_once_started(caller: Caller, sending: asyncio.Task[Started]) -> None:
    if not (sending.cancelled() or sending.exception()):
        _interrupt(caller, sending.result().call_id)


def _interrupt(caller: Caller, call_id: str) -> None:
    from kit.server.tools.gather import gatherer

    if caller.workspace and not caller.closed:
        caller.workspace.service(gatherer).interrupt(call_id)


async def status(caller: Caller, call_id: str | None) -> GatherRun:
    await caller.connection.open()
    reply = None
    if caller.is_kit:
        latest = await caller.ask(Status, "status")
        records = [RunRecord(**latest.model_dump(exclude={"available", "recent"})), *latest.recent]
    else:
        other = await caller.ask(OtherStatus, "status")
        records = [RunRecord(call_id=other.call_id, state=other.state)]
        reply = {"state": other.stated, **(other.model_extra or {})}
    for record in records:
        if call_id in (None, record.call_id):
            return GatherRun(record, reply=reply, looked_up=True)
    shown = f"is about {records[0].call_id}" if records[0].call_id else "does not say which run it is about"
    raise NotFoundError(f"The kit cannot tell how {call_id} went: the server's status {shown}.")


async def coverage(caller: Caller, ticker: str) -> Coverage:
    ticker = clean_ticker(ticker)
    return Coverage(ticker, await caller.ask(CoverageReply, "get_coverage", ticker=ticker))
