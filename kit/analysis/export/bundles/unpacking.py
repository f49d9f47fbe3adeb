"""A bundle's files as sources, in a temporary store of their own."""

import shutil
import tempfile
import weakref
from collections import defaultdict
from pathlib import Path

from kit.analysis.export.bundles.archive import ASK_AGAIN, Archive
from kit.analysis.export.bundles.manifest import BundledFile, BundleManifest
from kit.analysis.memos.sources import CitedFile, Sources
from kit.analysis.quoting.locator import Locator
from kit.documents.forms import kind_of
from kit.errors import InputError, IntegrityError, NotFoundError
from kit.markdown import web_address
from kit.progress import progress_bar
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.store.names import check_path
from kit.store.storage import disk_errors
from kit.store.store import Store

_DESCRIBING = ("form", "fiscal_year", "fiscal_period", "period_end", "filed")


class BundleSources(Sources):
    """`faults` names each file that is absent or altered, and `remarks` what the manifest has wrong."""

    def __init__(self, archive: Archive, manifest: BundleManifest) -> None:
        with disk_errors("make a temporary folder for the bundle"):
            home = Path(tempfile.mkdtemp(prefix="kit-bundle-"))
        store = Store(home)
        # A verdict reads its passages when it is shown, so the folder lasts as long as anything needs it.
        weakref.finalize(store, shutil.rmtree, home, ignore_errors=True)
        super().__init__(store, store.catalog())
        self.other_companies = manifest.companies
        self.faults: dict[str, str] = {}
        self.remarks: list[str] = []
        files: dict[tuple[str, str], dict[str, File]] = defaultdict(dict)
        stored: dict[str, tuple[str, int]] = {}
        with progress_bar("Unpacking", total=len(manifest.files), unit="file") as bar:
            for entry in manifest.files:
                listed = files[entry.ticker, entry.version]
                if check_path(entry.file.path) in listed:
                    raise InputError(f"The bundle lists {entry.file.path} twice. {ASK_AGAIN}")
                listed[entry.file.path] = self._unpack(archive, entry, stored)
                bar.update()
        self._inventories = {key: Inventory(*key, listed.values()) for key, listed in files.items()}

    def _unpack(self, archive: Archive, entry: BundledFile, stored: dict[str, tuple[str, int]]) -> File:
        try:
            if entry.member not in stored:
                stored[entry.member] = self.store.blobs.put(archive.chunks(entry.member))
            if stored[entry.member] != (entry.file.sha256, entry.file.size):
                raise IntegrityError(f"The bundle's {entry.member} does not match its hash. {ASK_AGAIN}")
        except IntegrityError as error:
            self.faults[entry.file.sha256] = str(error)
            return entry.file
        return self._as_it_describes_itself(entry)

    def _as_it_describes_itself(self, entry: BundledFile) -> File:
        """The manifest counts only where the document is silent."""
        listed = entry.file
        own = self.store.texts.described(File(path=listed.path, size=listed.size, sha256=listed.sha256))
        fields = {name: getattr(own, name) or getattr(listed, name) for name in _DESCRIBING}
        # A source lists an exhibit under its filing's form and day, and knows an amendment's exact form.
        if listed.form and kind_of(listed.form) == kind_of(own.form or listed.form):
            fields["form"] = listed.form
        is_exhibit = kind_of(listed.form) == "current"
        for name, value in fields.items():
            if getattr(listed, name) not in (None, value) and not (is_exhibit and name == "period_end"):
                self.remarks.append(
                    f"The manifest gives {listed.path} the {name.replace('_', ' ')} {getattr(listed, name)}, "
                    f"but the document says {value}, which was used."
                )
        kind = own.kind if own.form or own.kind not in ("other", "unknown") else listed.kind
        return listed.model_copy(
            update={**fields, "kind": kind, "recorded_url": web_address(listed.source_url)}
        )

    async def _list(self, ticker: str, version: str | None) -> Inventory:
        if found := self._inventories.get((ticker, version or "")):
            return found
        own = [inventory for inventory in self._inventories.values() if inventory.ticker == ticker]
        if version or not own:
            raise NotFoundError(f"The bundle has no file of {ticker}{f' at {version}' if version else ''}.")
        files = {file.path: file for inventory in own for file in inventory.files}
        return Inventory(ticker, own[-1].version, files.values())

    async def described(self, inventory: Inventory) -> list[File]:
        """None of them: with filings left out, "the next one" and "the latest" would be the wrong ones."""
        return []

    async def fetch(self, inventory: Inventory, file: File) -> None:
        if file.sha256 in self.faults:
            raise IntegrityError(self.faults[file.sha256])

    async def elsewhere(self, locator: Locator) -> CitedFile | None:
        for inventory in self._inventories.values():
            if inventory.ticker == locator.ticker and (found := await self.same_bytes(inventory, locator)):
                return found
        return None
