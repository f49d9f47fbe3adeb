"""Making sure that the store has the bytes that a helper needs."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from kit import settings
from kit.client.transport.caller import Caller
from kit.client.transport.loop import gather
from kit.display import byte_size
from kit.errors import NotAllowedError
from kit.progress import progress_bar
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.store.store import Store
from kit.wire.evidence import SnapshotPage

if TYPE_CHECKING:
    from kit.client.download.engine import Engine

UNASKED_BYTES = 500_000_000
OnPage = Callable[[SnapshotPage, str | None], None]
"""Gets a page, and the cursor that asked for it."""


def newer_version(ticker: str, version: str) -> str:
    return f"{ticker} has a newer version: {version}."


class Resolved(NamedTuple):
    inventory: Inventory
    newer: str | None
    """The current version, where it is known to be another."""

    @property
    def remarks(self) -> list[str]:
        return [newer_version(self.inventory.ticker, self.newer)] if self.newer else []


class Downloader(ABC):
    """One server's files, on their way into `store`. The HTTP libraries load with the first transfer."""

    def __init__(self, caller: Caller) -> None:
        served = caller.workspace
        self.caller = caller
        self.store = served.store if served else Store(settings.home())
        self.catalog = self.store.catalog(served.origin if served else caller.server)
        self._engine: Engine | None = None

    @abstractmethod
    async def choose(
        self, ticker: str, version: str | None, *, record: bool = True, on_page: OnPage | None = None
    ) -> Resolved:
        """That version, else the lock file's, else the current one.

        `on_page` gets any pages that are listed, with URLs. Only `record` writes anything.
        """

    @property
    def engine(self) -> Engine:
        if self._engine is None:
            from kit.client.download.engine import Engine

            self._engine = Engine(self.caller, self.store)
        return self._engine

    async def close(self) -> None:
        if self._engine:
            await self._engine.hosts.close()

    async def fetch(self, inventory: Inventory, files: Sequence[File], *, asked: bool = False) -> None:
        """Bring what the store lacks of `files`. `asked`: the user named them, whatever their size."""
        if self.caller.in_process:
            return
        blobs = self.store.blobs
        missing = list({file.sha256: file for file in files if not blobs.has(file)}.values())
        if not missing:
            return
        size = sum(file.size for file in missing)
        if not asked and size > UNASKED_BYTES:
            raise NotAllowedError(
                f"This needs {byte_size(size)} of {inventory.ticker}'s files from the server. "
                f"Narrow it with path=, or fetch them first with `kit download {inventory.ticker}`."
            )
        links = self.engine.links(inventory.ticker, inventory.version)
        links.paths = inventory.paths
        bar = progress_bar(f"Fetching {inventory.ticker}", total=size, unit="B")
        with bar, blobs.writing() as scratch_dir:

            async def bring(file: File) -> None:
                if not blobs.has(file):
                    await self.engine.bring(links, file, scratch_dir, bar.update)

            await gather(*map(bring, missing), limit=self.engine.connections)
