"""A server's copy of a bucket's pages, so that no reader holds a lock while it waits on the bucket."""

import asyncio
import time
from collections.abc import Hashable
from datetime import UTC, datetime

from kit.errors import BucketError, KitError
from kit.store.storage import overlapped
from kit.wiki.shelf import Shelf


class ShelfCopy:
    """A shelf that is read from memory. Call `refresh` on one event loop."""

    remote = True

    def __init__(self, original: Shelf) -> None:
        self._original = original
        self.revisions = original.revisions
        self._stamps: dict[str, Hashable] = {}
        self._pages: dict[str, bytes | None] = {}
        self._copying: asyncio.Task[KitError | None] | None = None
        self._started = 0.0
        self.as_of: datetime | None = None
        """When the copy was last known to be whole and current."""

    def stamps(self) -> dict[str, Hashable]:
        return self._stamps

    def read(self, name: str) -> bytes | None:
        return self._pages.get(name)

    def replace(self, name: str, expected: bytes | None, data: bytes) -> bool:
        return self._original.replace(name, expected, data)

    def describe(self, name: str) -> str:
        return self._original.describe(name)

    async def refresh(self, patience: float | None) -> None:
        """Catch up with every write that has ended. Raises once a try has gone on for `patience` seconds."""
        asked = time.monotonic()
        while True:
            if self._copying is None or (self._copying.done() and self._started < asked):
                self._started = time.monotonic()
                self._copying = asyncio.create_task(asyncio.to_thread(self._copy))
            copying, started = self._copying, self._started
            left = None if patience is None else max(started + patience - time.monotonic(), 0)
            if not (await asyncio.wait([copying], timeout=left))[0]:
                raise BucketError("The wiki's bucket is slow to answer. Try again later.")
            if error := copying.result():
                raise type(error)(str(error))
            if started >= asked:
                return

    def _copy(self) -> KitError | None:
        now = datetime.now(UTC)
        try:
            stamps = self._original.stamps()
            changed = [name for name, stamp in stamps.items() if self._stamps.get(name) != stamp]
            pages = list(overlapped(self._original.read, changed, remote=True))
        except KitError as error:
            return error
        if stamps != self._stamps:
            # Pages first, so that a reader who sees a new stamp gets the new page.
            kept = {name: page for name, page in self._pages.items() if name in stamps}
            self._pages = kept | dict(zip(changed, pages, strict=True))
            self._stamps = stamps
        self.as_of = now
        return None
