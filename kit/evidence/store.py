"""The store: the local server's storage and the client's cache. docs/storage.md gives its format."""

import json
from pathlib import Path

from kit.errors import StoreError
from kit.evidence.blobs import Blobs
from kit.evidence.catalog import LOCAL, Catalog
from kit.evidence.storage import Folder, Storage, disk_errors
from kit.evidence.texts import Texts

FORMAT = 1


class Store:
    """Caches and scratch files are in `home`. So is everything else, unless `storage` is given."""

    def __init__(self, home: Path, storage: Storage | None = None) -> None:
        with disk_errors(f"create the store at {home} (set by KIT_HOME)"):
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.home = home
        self.cache = home / "cache"
        self.storage = storage or Folder(home)
        self._check_format()
        self.blobs = Blobs(self.storage, home / "tmp")
        self.texts = Texts(self.blobs, self.cache)
        self._catalogs: dict[str, Catalog] = {}

    def catalog(self, origin: str = LOCAL) -> Catalog:
        if origin not in self._catalogs:
            self._catalogs[origin] = Catalog(self.storage, origin)
        return self._catalogs[origin]

    def _check_format(self) -> None:
        while (stated := self.storage.read("store.json")) is None:
            self.storage.create("store.json", json.dumps({"format": FORMAT}).encode())
        try:
            number = int(json.loads(stated)["format"])
        except (ValueError, KeyError, TypeError):
            raise StoreError(
                f"store.json in {self.storage} states no format. Restore it, or point KIT_HOME elsewhere."
            ) from None
        if number > FORMAT:
            raise StoreError(
                f"The store at {self.storage} has format {number}, and this release reads up to {FORMAT}. "
                "Upgrade evidence-kit."
            )
