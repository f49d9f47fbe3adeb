"""Runs in the background, and the answers to `status` and `get_coverage`."""

import asyncio
import logging
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from kit.database import Database, timestamp
from kit.errors import InputError, NotFoundError, RateLimitError, StoreError
from kit.sources import manifest
from kit.sources.harvest import Harvest
from kit.sources.outcome import explain
from kit.sources.runs import INTERRUPTED, Runs
from kit.sources.source import Source
from kit.stopping import StoppableThreads
from kit.store.names import clean_ticker
from kit.store.store import Store
from kit.wire.gather import CoverageReply, RunRecord, SourceReport, Status

logger = logging.getLogger(__name__)

RUNS_AT_ONCE = 4
MAX_LIVE_RUNS = 500
TICK_SECONDS = 0.25
HEARTBEAT_SECONDS = 5.0
STOP_SECONDS = 10.0


class Gatherer:
    def __init__(self, store: Store, database: Database, *, offline: bool = False) -> None:
        self.store = store
        self.runs = Runs(database, store.home)
        self.offline = offline
        self.slots = threading.BoundedSemaphore(RUNS_AT_ONCE)
        self.jobs: dict[str, _Job] = {}

    def start(self, ticker: str, source: str | None = None, force: bool = False) -> RunRecord:
        ticker, source = clean_ticker(ticker), (source or "").strip() or None
        if force and source is None:
            raise InputError("force fetches a source's files again, so it needs `source`. Name one.")
        sources = manifest.load(self.store.home, create=True)
        chosen = manifest.choose(sources, source)
        if len(self.jobs) >= MAX_LIVE_RUNS:
            raise RateLimitError(f"{MAX_LIVE_RUNS} gathers are under way. Wait for some to finish.")
        run = self.runs.begin(ticker, source and next(iter(chosen)), force, list(chosen))
        job = self.jobs[str(run.call_id)] = _Job(self, run, chosen, sources)
        job.start()
        return run

    def status(self) -> Status:
        if not (runs := self.runs.recent()):
            raise NotFoundError("Nothing has been gathered yet. Start with `kit gather TICKER`.")
        return Status(**dict(runs[0]), recent=runs[1:])

    def coverage(self, ticker: str) -> CoverageReply:
        ticker, catalog = clean_ticker(ticker), self.store.catalog()
        latest = self.runs.latest(ticker)
        reports = self.runs.coverage(ticker)
        never = f"It has not been gathered. Run `kit gather {ticker}`."
        version = catalog.current(ticker)
        files = catalog.inventory(ticker, version).files if version else []
        return CoverageReply(
            version=version,
            sources=[
                reports.get(name) or SourceReport(source=name, state="missing", reason=never, files=0)
                for name in manifest.load(self.store.home)
            ],
            added_by_hand=sum(file.source_url is None for file in files),
            latest_run=latest,
        )

    def interrupt(self, call_id: str) -> None:
        if job := self.jobs.get(call_id):
            job.stopping.set()

    def close(self) -> None:
        jobs = list(self.jobs.values())
        for job in jobs:
            job.stopping.set()
        deadline = time.monotonic() + STOP_SECONDS
        for job in jobs:
            job.join(max(deadline - time.monotonic(), 0))


class _Job(threading.Thread):
    """One run, with an event loop of its own, so that it outlives the call that started it."""

    def __init__(
        self, owner: Gatherer, run: RunRecord, chosen: Mapping[str, Source], sources: Mapping[str, Source]
    ) -> None:
        super().__init__(name=f"kit-{run.call_id}", daemon=True)
        self.stopping = threading.Event()
        self._owner, self._run = owner, run
        self._harvest = Harvest(
            owner.store, owner.runs, str(run.ticker), force=run.force, offline=owner.offline
        )
        self._chosen, self._sources = chosen, sources
        self._recorded = run, time.monotonic()

    def run(self) -> None:
        call_id = str(self._run.call_id)
        try:
            try:
                outcome = self._work()
            except Exception as error:
                outcome = {"state": "failed", "reason": explain(error)}
            self._update(**outcome, finished_at=timestamp())
            self._owner.runs.finish(self._run)
        except StoreError as error:
            logger.error("The end of %s could not be recorded: %s", call_id, error)
        finally:
            self._owner.runs.release(call_id)
            del self._owner.jobs[call_id]

    def _work(self) -> dict[str, Any]:
        interrupted = {"state": "interrupted", "reason": INTERRUPTED}
        # A second gather of one ticker waits for the first, and then finds little left to fetch.
        while self._owner.runs.is_behind_another(self._run):
            if self.stopping.wait(TICK_SECONDS) or not self._go_on():
                return interrupted
        while not self._owner.slots.acquire(timeout=TICK_SECONDS):
            if not self._go_on():
                return interrupted
        try:
            self._update(state="running")
            with self._owner.store.blobs.writing():
                if not asyncio.run(self._fetch()):
                    return interrupted
                version = self._harvest.publish()
        finally:
            self._owner.slots.release()
        reports = self._harvest.reports()
        reason = None
        if failed := [report.source for report in reports if report.state == "failed"]:
            reason = f"Failed: {', '.join(failed)}."
        elif all(report.state == "missing" for report in reports):
            reason = f"No source has anything for {self._run.ticker}."
        return {
            "state": "failed" if reason else "succeeded",
            "reason": reason,
            "sources": reports,
            "previous_version": self._harvest.previous_version,
            "version": version,
        }

    async def _fetch(self) -> bool:
        """False if the run was stopped."""
        asyncio.get_running_loop().set_default_executor(StoppableThreads(thread_name_prefix="kit-gather"))
        fetching = asyncio.create_task(self._harvest.fetch(self._chosen, self._sources))
        while not fetching.done():
            await asyncio.wait([fetching], timeout=TICK_SECONDS)
            if not fetching.done() and not await asyncio.to_thread(self._go_on):
                return False
        fetching.result()
        return not self.stopping.is_set()

    def _go_on(self) -> bool:
        """Record any progress, or else a heartbeat when one is due."""
        self._update()
        recorded, when = self._recorded
        if self._run != recorded or time.monotonic() - when > HEARTBEAT_SECONDS:
            # The database may be back before the run is missed.
            with suppress(StoreError):
                if not self._owner.runs.beat(self._run):
                    return False
                self._recorded = self._run, time.monotonic()
        return not self.stopping.is_set()

    def _update(self, **changes: Any) -> None:
        progress = {"done": self._harvest.done, "total": self._harvest.total}
        self._run = self._run.model_copy(update=progress | changes)
