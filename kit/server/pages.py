"""A workspace's wiki, and what it can still answer while its bucket is silent."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from kit import settings
from kit.errors import BucketError, NotFoundError
from kit.server.workspace import Workspace
from kit.wiki.shelf import shelf_of
from kit.wiki.shelf_copy import ShelfCopy
from kit.wiki.wiki import Wiki

T = TypeVar("T")

# Refusing a write costs its author more than an older page costs a reader.
WRITERS_PATIENCE = 3


class Pages:
    def __init__(self, workspace: Workspace) -> None:
        shelf = shelf_of(workspace.store)
        self._original = Wiki(shelf)
        # One person's client would fetch every page in order to read one.
        self._copy = ShelfCopy(shelf) if shelf.remote and workspace.worker else None
        self._for_readers = Wiki(self._copy) if self._copy else self._original

    async def catch_up(self) -> None:
        """At a server's start and after a write, so that the copy is there when the bucket is not."""
        with suppress(BucketError):
            if self._copy:
                await self._copy.refresh(settings.patience())

    async def read(self, answer: Callable[[Wiki], dict[str, Any]]) -> dict[str, Any]:
        """From the last copy, with a warning, if the bucket gives no answer in time."""
        try:
            if self._copy:
                await self._copy.refresh(settings.patience() if self._copy.as_of else None)
        except BucketError as error:
            if not (self._copy and (as_of := self._copy.as_of)):
                raise
            warning = f"This is the wiki as of {as_of:%Y-%m-%d %H:%M:%S} UTC, and may be out of date. {error}"
            try:
                return await asyncio.to_thread(answer, self._for_readers) | {"warning": warning}
            except NotFoundError:
                # Another replica may have written the page since.
                raise error from None
        return await asyncio.to_thread(answer, self._for_readers)

    async def in_original(self, work: Callable[[Wiki], T], refusal: str = "") -> T:
        """For writes and history, which no copy can answer. Nothing is sent to a bucket that is silent."""
        try:
            if self._copy:
                await self._copy.refresh(WRITERS_PATIENCE * settings.patience() if self._copy.as_of else None)
        except BucketError as error:
            raise BucketError(f"{refusal} {error}".strip()) from None
        return await asyncio.to_thread(work, self._original)
