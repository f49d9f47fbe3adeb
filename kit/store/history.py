"""The order in which one ticker's versions became current.

Creating the next numbered entry is what publishes a version. A local entry then gets a receipt: an empty
file whose name repeats it. Without receipts, a lost last entry would look like a writer that was killed.
"""

import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress

from kit.errors import DamagedCatalogError, StoreError
from kit.store.format import Format
from kit.store.inventory import VERSION_DIGITS
from kit.store.storage import Storage, overlapped

# A writer reads this many entries, and judges older ones by their size.
RECENT_ENTRIES = 16
_LOCAL_VERSION = re.compile(f"[0-9a-f]{{{VERSION_DIGITS}}}")
_RECEIPT = re.compile(rf"([0-9]{{8}})-({_LOCAL_VERSION.pattern})")
_ENTRY = re.compile("[0-9]{8}")
_BEGUN = "begun"


class VersionHistory:
    def __init__(self, storage: Storage, store_format: Format, folder: str, *, local: bool) -> None:
        self._storage, self._format, self._folder, self._local = storage, store_format, folder, local

    def head(self) -> tuple[int, str | None]:
        """The last entry's number and version. A bucket's reader is spared the request for the receipts."""
        receipts = {} if self._storage.remote else self.receipts(only_last=True)
        last = max([self.last(), *receipts])
        return (last, self._sound(self._read([last], receipts))[last]) if last else (0, None)

    def watch(self) -> Callable[[], bool] | None:
        """For a store in a folder: a test, far quicker than `head`, that the head is still what it is now."""
        last = self.last()
        if not (file := self._storage.local_file(self._key(last))):
            return None
        entry, following = str(file), str(file.with_name(f"{last + 1:08}"))

        def identity() -> tuple[int, int] | None:
            # A ticker that was removed and added again has another file under the same number.
            try:
                status = os.stat(entry)  # noqa: PTH116
            except OSError:
                return None
            return status.st_ino, status.st_mtime_ns

        seen = identity()
        return lambda: not os.access(following, os.F_OK) and identity() == seen

    def head_to_build_on(self) -> tuple[int, str | None]:
        """`head`, if the rest looks sound too."""
        # Receipts are listed first, since each is written after its entry.
        receipts = self.receipts()
        sizes = {entry.key: entry.size for entry in self._storage.entries(f"{self._folder}/history")}
        last = max([_last_of(key.rpartition("/")[2] for key in sizes), *receipts])
        if not last:
            self.refuse_if_lost()
        suspects = [
            number
            for number in range(1, last + 1)
            if number > last - RECENT_ENTRIES or sizes.get(self._key(number)) != VERSION_DIGITS
        ]
        return last, self._sound(self._read(suspects, receipts)).get(last)

    def versions(self) -> list[str]:
        """As far as they can be told."""
        receipts = self.receipts()
        numbers = range(1, max([self.last(), *receipts]) + 1)
        known = receipts | self._read([number for number in numbers if number not in receipts], receipts)
        return [version for number in numbers if (version := known[number])]

    def entries(self) -> dict[int, str | None]:
        """Every entry as it is stored, with None for one that is damaged or missing."""
        receipts = self.receipts()
        return self._read(range(1, max([self.last(), *receipts]) + 1), receipts)

    def checked_head(self) -> str | None:
        """The current version, once every entry has been read and found sound."""
        entries = self._sound(self.entries())
        self.refuse_if_lost()
        return entries.get(len(entries))

    def last(self) -> int:
        return _last_of(self._storage.names(f"{self._folder}/history"))

    def receipts(self, *, only_last: bool = False) -> dict[int, str]:
        names = self._storage.names(f"{self._folder}/receipts") if self._local else []
        found = {}
        for receipt in filter(None, map(_RECEIPT.fullmatch, reversed(names))):
            found[int(receipt[1])] = receipt[2]
            if only_last:
                break
        return found

    def is_lost(self) -> bool:
        """Whether there are lists, with no history and no sign of a first writer who has yet to finish."""
        # In the reverse of the order in which a writer makes them.
        return (
            self._local
            and bool(self._storage.names(f"{self._folder}/snapshots"))
            and not self._storage.names(f"{self._folder}/receipts")
            and not self.last()
        )

    def refuse_if_lost(self) -> None:
        if self.is_lost():
            raise self._damaged("it is missing")

    def begin(self) -> None:
        """Call it before saving a list for a ticker that has no history."""
        if self._local and not self._storage.names(f"{self._folder}/receipts"):
            self._write_receipt(_BEGUN)

    def append(self, version: str, last: int) -> bool:
        """Of the writers who saw `last` as the last entry, one gets True."""
        won = self._storage.create(self._key(last + 1), version.encode())
        if won:
            # The version is published, so a full disk must not make it seem otherwise.
            with suppress(StoreError):
                self.confirm(last + 1, version)
        return won

    def confirm(self, number: int, version: str) -> None:
        if self._local:
            self._write_receipt(f"{number:08}-{version}")

    def rewrite(self, number: int, version: str) -> None:
        self._storage.write(self._key(number), version.encode())

    def clear(self) -> None:
        for folder in (f"{self._folder}/receipts", f"{self._folder}/history"):
            self._storage.delete_folder(folder)

    def unlisted(self, current: str) -> DamagedCatalogError:
        return self._damaged(f"the current version, {current[:64]!r}, has no list")

    def _damaged(self, fault: str) -> DamagedCatalogError:
        return DamagedCatalogError(
            f"The history {self._folder}/history in {self._storage} is damaged: {fault}. "
            "Run `kit store repair`."
        )

    def _write_receipt(self, name: str) -> None:
        # An earlier release would remove a folder's history and leave its receipts.
        self._format.upgrade_unless_shared()
        self._storage.write(f"{self._folder}/receipts/{name}", b"")

    def _key(self, number: int) -> str:
        return f"{self._folder}/history/{number:08}"

    def _read(self, wanted: Iterable[int], receipts: dict[int, str]) -> dict[int, str | None]:
        def read(number: int) -> str | None:
            version = (self._storage.read(self._key(number)) or b"").decode(errors="replace")
            sound = _LOCAL_VERSION.fullmatch(version) if self._local else version and "\0" not in version
            return version if sound and receipts.get(number, version) == version else None

        numbers = list(wanted)
        versions = overlapped(read, numbers, remote=self._storage.remote)
        return dict(zip(numbers, versions, strict=True))

    def _sound(self, entries: dict[int, str | None]) -> dict[int, str | None]:
        if damaged := [number for number, version in entries.items() if not version]:
            others = f", as are {len(damaged) - 1:,} more" if len(damaged) > 1 else ""
            raise self._damaged(f"entry {damaged[-1]:08} is missing or altered{others}")
        return entries


def _last_of(names: Iterable[str]) -> int:
    return int(next(filter(_ENTRY.fullmatch, sorted(names, reverse=True)), 0))
