"""Choosing among one version's files, and bringing the chosen ones into the store."""

from kit.analysis.filings.choosing import Choice, FileFilter
from kit.analysis.filings.listing import EVERYTHING, listing_of
from kit.client.evidence.mirror import Mirror
from kit.client.transport.loop import helper
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.wire.evidence import Skipped


class SnapshotFiles:
    def __init__(self, mirror: Mirror, inventory: Inventory) -> None:
        self.mirror, self.store, self.inventory = mirror, mirror.store, inventory
        self._listing = listing_of(inventory, from_kit=mirror.caller.is_kit)
        self.unjudged: dict[tuple[str | None, FileFilter], list[Skipped]] = {}
        """What each choice with an open index could not judge."""

    def as_listed(self, prefix: str | None) -> list[File]:
        """With what is known of them so far."""
        return self._listing.choose(self.inventory.under(prefix), EVERYTHING).files

    def needs_describing(self, prefix: str | None) -> bool:
        return any(self._listing.to_read(self.inventory.under(prefix), EVERYTHING))

    async def named(self, path: str | File) -> File:
        """The file, fetched into the store if it was not there."""
        file = self.inventory.file(path)
        await self.mirror.fetch(self.inventory, [file], asked=True)
        return file

    async def chosen(self, prefix: str | None, wanted: FileFilter) -> Choice:
        """The files under `prefix` that pass. With no filter, none is read to describe it."""
        if not wanted:
            return self._listing.choose(self.inventory.under(prefix), wanted)
        return await self.mirror.chosen(self.inventory, prefix, wanted)

    async def stored(self, prefix: str | None, wanted: FileFilter) -> Choice:
        """The chosen files, fetched into the store if they were not there."""
        choice = await self.chosen(prefix, wanted)
        await self.mirror.fetch(self.inventory, choice.files)
        return choice

    @helper("Reading files")
    async def described(self, prefix: str | None, wanted: FileFilter = EVERYTHING) -> list[File]:
        """The chosen files, each with its kind and period."""
        everything = await self.mirror.chosen(self.inventory, prefix, EVERYTHING)
        return (await self.chosen(prefix, wanted) if wanted else everything).files
