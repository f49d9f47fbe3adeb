"""The store: the local server's storage and the client's cache. docs/storage.md gives its format."""

import asyncio
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from kit import settings
from kit.documents import EXTRACTOR_VERSION
from kit.errors import NotAllowedError
from kit.store.blobs import Blobs
from kit.store.cache import BUCKET_PREFIX, Cache
from kit.store.catalog import Catalog
from kit.store.file import File
from kit.store.format import Format
from kit.store.names import LOCAL
from kit.store.storage import Folder, Storage, disk_errors
from kit.store.texts import Texts, text_key

P = ParamSpec("P")
T = TypeVar("T")

CACHE_MB = 10_000


class Store:
    """Caches and scratch files are in `home`. So is everything else, unless `bucket` gives an s3:// URL."""

    storage: Storage

    def __init__(self, home: Path, bucket: str | None = None, *, create: bool = True) -> None:
        with disk_errors(f"create the store at {home} (set by KIT_HOME)"):
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.home, self.bucket = home, bucket
        scratch = home / "tmp"
        if bucket:
            from kit.store.bucket.address import Address
            from kit.store.bucket.storage import Bucket

            address = Address.of(bucket)
            limit = settings.whole_number("KIT_CACHE_MB", CACHE_MB) * 1_000_000
            self.disposable = Cache(home / "cache" / (BUCKET_PREFIX + address.digest), scratch, limit)
            self.storage = Bucket(address, self.disposable)
        else:
            self.disposable = Cache(home / "cache", scratch)
            self.storage = Folder(home)
        self.cache = self.disposable.folder
        self.format = Format(self.storage, create=create)
        self.blobs = Blobs(self.storage, scratch)
        self.texts = Texts(self.blobs, self.disposable, remote=self.storage.remote)
        self._catalogs: dict[str, Catalog] = {}

    def catalog(self, origin: str = LOCAL) -> Catalog:
        if origin not in self._catalogs:
            self._catalogs[origin] = Catalog(self.storage, self.format, origin)
        return self._catalogs[origin]

    def cache_path(self, file: File, subject: str, version: int, variant: str = "") -> Path:
        """The place for something that is worked out from one file's text, by that version of its rules."""
        key = text_key(file)
        return self.cache.joinpath(f"{subject}-{EXTRACTOR_VERSION}.{version}", key[:2], key + variant)

    def cached_json(self, file: File, subject: str, version: int, work: Callable[[], object]) -> Any:
        """What `work` gives for the file, as it reads back from JSON. It is called only the first time."""
        path = self.cache_path(file, subject, version)
        if (data := self.disposable.read(path)) is None:
            self.disposable.write(path, data := json.dumps(work()).encode())
        return json.loads(data)

    def private(self) -> "Store":
        """The store on this machine, which is where other servers' snapshots are kept."""
        return Store(self.home) if self.storage.remote else self

    async def run(self, action: Callable[P, T], /, *arguments: P.args, **options: P.kwargs) -> T:
        """For a look-up from an event loop. In a folder it takes less time than a hop to a thread would."""
        if self.storage.remote:
            return await asyncio.to_thread(action, *arguments, **options)
        return action(*arguments, **options)

    def check(self) -> None:
        """Raises unless the storage answers, and still holds a store."""
        self.format.stated()


def team_or_own_store(bucket: str | None = None, *, offline: bool = False) -> Store:
    """What the local server serves: `bucket`, else the one in KIT_STORE, else the user's folder."""
    bucket = bucket or settings.text("KIT_STORE")
    if bucket and offline:
        raise NotAllowedError(
            "Offline, the bucket is out of reach. While online, run `kit store copy s3://... local`, "
            "and then unset KIT_STORE."
        )
    return Store(settings.home(), bucket)
