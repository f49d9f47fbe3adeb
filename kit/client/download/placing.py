"""One listed file's way into the store, and from there into its ticker's folder."""

import asyncio
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TypeVar

from kit.client.download import report
from kit.client.download.fetch import Downloader
from kit.client.download.folder import AtTarget, TickerFolder, examine, folded
from kit.client.download.landing import SMALL_BYTES, blocks_of, land
from kit.client.download.links import SignedLinks
from kit.errors import ConflictError, InputError, IntegrityError, NotFoundError
from kit.store import scratch
from kit.store.file import File
from kit.store.names import check_path
from kit.store.storage import disk_errors, move

T = TypeVar("T")

_CHANGED = (
    "It was changed after it was downloaded, or is your own. To replace it, use --overwrite (overwrite=True)."
)
_WHY_REPLACED = {
    AtTarget.OUTDATED: "It was from another version.",
    AtTarget.DAMAGED: "It was cut off.",
    AtTarget.CHANGED: "It had been changed.",
}


@dataclass
class Placer:
    """For one version of one ticker. `held` keeps its scratch folders until the download ends."""

    downloader: Downloader
    ticker: str
    version: str
    folder: TickerFolder | None
    held: ExitStack
    overwrite: bool
    dry_run: bool

    @cached_property
    def links(self) -> SignedLinks:
        return self.downloader.engine.links(self.ticker, self.version)

    async def place(
        self, file: File, name: str, store_scratch: Path | None, advance: Callable[[int], None]
    ) -> tuple[str, str | None]:
        """Returns a status and its reason. Raises ConflictError where the user's own file is in the way."""
        blobs = self.downloader.store.blobs
        target = self.folder.target(name) if self.folder else None
        stored, found = False, AtTarget.NOTHING
        if self.downloader.caller.in_process or blobs.has(file) or (self.folder and self.folder.existed):
            stored, found = await self._on_disk(file, partial(self._survey, file, target))
        if not stored and found is not AtTarget.RIGHT and self.downloader.caller.in_process:
            # There is nowhere to fetch it from, and this says whether it is absent or damaged.
            await asyncio.to_thread(blobs.verify, file)
        if self.dry_run:
            return self._plan(found, stored)
        if target and found is AtTarget.RIGHT:
            if not stored:
                await asyncio.to_thread(self._adopt, target, file)
            return report.PRESENT, None

        content = None
        if not stored and store_scratch:
            content = await self.downloader.engine.bring(
                self.links, file, store_scratch, advance, copy_to=self._scratch_dir if target else None
            )
        if not target:
            return report.PRESENT if stored else report.DOWNLOADED, None
        found = await self._on_disk(file, partial(self._copy, file, content, self._scratch_dir, target))
        if found in _WHY_REPLACED:
            return report.REPLACED, _WHY_REPLACED[found]
        return report.COPIED if stored else report.DOWNLOADED, None

    def left_overs(self, places: Iterable[str]) -> Iterator[File]:
        """Other versions' files that are still in the folder, though not among this version's `places`."""
        taken = set(map(folded, places))
        for key, (file, *_) in self._other_versions.items():
            with suppress(InputError):
                if (
                    self.folder
                    and key not in taken
                    and os.path.lexists(self.folder.root / check_path(file.path))
                ):
                    yield file

    @cached_property
    def _scratch_dir(self) -> Path:
        assert self.folder
        return self.held.enter_context(scratch.scratch_folder(self.folder.root))

    async def _on_disk(self, file: File, work: Callable[[], T]) -> T:
        """The hop to a thread would cost a small file more than the work does."""
        quick = file.size <= SMALL_BYTES and not self.downloader.store.storage.remote
        return work() if quick else await asyncio.to_thread(work)

    def _survey(self, file: File, target: Path | None) -> tuple[bool, AtTarget]:
        """Whether the store has the right bytes, and what is in the folder."""
        blobs, stored = self.downloader.store.blobs, False
        with suppress(IntegrityError, NotFoundError):
            blobs.verify(file)
            stored = True
        return stored, self._examine(target, file, stored) if target else AtTarget.NOTHING

    def _plan(self, found: AtTarget, stored: bool) -> tuple[str, str | None]:
        if found is AtTarget.CHANGED and not self.overwrite:
            return report.KEPT, _CHANGED
        if found in _WHY_REPLACED:
            return report.TO_REPLACE, _WHY_REPLACED[found]
        if found is AtTarget.RIGHT or (stored and not self.folder):
            return report.PRESENT, None
        return report.TO_COPY if stored else report.TO_DOWNLOAD, None

    def _adopt(self, target: Path, file: File) -> None:
        """Put a right file from the folder into the store, so that an offline run has it too."""
        with disk_errors(f"read {target}"):
            self.downloader.store.blobs.put(blocks_of(target), expected=file)

    def _copy(
        self, file: File, content: bytearray | Path | None, scratch_dir: Path, target: Path
    ) -> AtTarget:
        """Put `content`, or else the stored bytes, at `target`. Returns what was there."""
        found = AtTarget.NOTHING

        def put_in_place(copy: Path) -> None:
            # Judged again at the last moment, since a transfer leaves time for an edit.
            nonlocal found
            found = self._examine(target, file, True)
            if found is AtTarget.CHANGED and not self.overwrite:
                raise ConflictError(_CHANGED)
            move(copy, target)

        land(content or self.downloader.store.blobs.path(file), scratch_dir, put_in_place, f"write {target}")
        return found

    def _examine(self, target: Path, file: File, stored: bool) -> AtTarget:
        if not os.path.lexists(target):
            return AtTarget.NOTHING
        return examine(
            target,
            file,
            lambda: {other.sha256 for other in self._other_versions.get(folded(file.path), ())},
            lambda: self.downloader.store.blobs.path(file) if stored else None,
        )

    @cached_property
    def _other_versions(self) -> dict[str, list[File]]:
        """The files of the ticker's other stored versions, by folded path."""
        catalog = self.downloader.catalog
        distinct: dict[tuple[str, str], File] = {}
        for version in catalog.versions(self.ticker):
            if version != self.version and (other := catalog.find(self.ticker, version)):
                distinct.update(((file.path, file.sha256), file) for file in other.files)
        files: dict[str, list[File]] = defaultdict(list)
        for file in distinct.values():
            files[folded(file.path)].append(file)
        return files
