"""One client's transfers into the store. Reads and downloads share its pool, and fetch no blob twice."""

import asyncio
from collections.abc import Callable
from contextlib import closing
from functools import lru_cache, partial
from pathlib import Path
from weakref import WeakValueDictionary

from kit.client.download.hosts import Hosts
from kit.client.download.landing import SMALL_BYTES, land
from kit.client.download.links import SignedLinks, transfers_at_once
from kit.client.download.sinks import Memory, Partial
from kit.client.download.transfer import Transfer
from kit.client.transport.caller import Caller
from kit.client.transport.stdio import Command
from kit.store.file import File
from kit.store.store import Store

PARTIAL_FILES = 24
READS_AT_ONCE = 32
VERSIONS_WITH_LINKS = 16


class Engine:
    """Use it only on the background loop."""

    def __init__(self, caller: Caller, store: Store) -> None:
        self.caller = caller
        self.connections = transfers_at_once()
        self._blobs = store.blobs
        self.hosts = Hosts(self.connections)
        self.links = lru_cache(VERSIONS_WITH_LINKS)(partial(SignedLinks, caller))
        self.started_the_server = isinstance(caller.connection.endpoint, Command)
        self.unreachable_until = 0.0
        self.read_slots = asyncio.Semaphore(READS_AT_ONCE)
        self._partial_slots = asyncio.Semaphore(PARTIAL_FILES)
        self._under_way: WeakValueDictionary[str, _BlobLock] = WeakValueDictionary()

    async def bring(
        self,
        links: SignedLinks,
        file: File,
        scratch_dir: Path,
        advance: Callable[[int], object],
        *,
        copy_to: Path | None = None,
    ) -> bytearray | Path | None:
        """Fetch `file` into the store, over any copy there.

        Returns a small file's bytes, or a large one's second copy if that could be made in `copy_to`.
        """
        lock = self._under_way.setdefault(file.sha256, _BlobLock())
        async with lock:
            if lock.brought:
                return None
            blobs = self._blobs
            name = partial(blobs.move_in, file.sha256)
            if file.size <= SMALL_BYTES:
                memory = Memory(file)
                await Transfer(self, links, file, memory, advance).run()
                land(memory.data, scratch_dir, name, f"write {file.path} to the store")
                lock.brought = True
                return memory.data
            async with self._partial_slots:
                with closing(Partial(file, blobs.scratch, scratch_dir, copy_to)) as sink:
                    advance(sum(len(piece) - len(sink.missing(piece)) for piece in sink.pieces))
                    await Transfer(self, links, file, sink, advance).run()
                    name(sink.finish())
                    lock.brought = True
                    return sink.take_copy()


class _BlobLock(asyncio.Lock):
    brought = False
