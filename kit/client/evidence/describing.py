"""Learning the kinds and periods that a snapshot's list lacks, where that costs least."""

import asyncio
from collections.abc import Sequence

from kit.analysis.filings.choosing import Choice, FileFilter
from kit.analysis.filings.listing import listing_of
from kit.client.download.fetch import Downloader
from kit.errors import ServerError
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.wire.evidence import MAX_DESCRIBED, DescribedFiles


async def choose(mirror: Downloader, inventory: Inventory, prefix: str | None, wanted: FileFilter) -> Choice:
    """The files under `prefix` that pass. Only a filter is reason enough to download any."""
    caller, files = mirror.caller, inventory.under(prefix)
    listing = listing_of(inventory, from_kit=caller.is_kit)
    for batch in listing.to_read(files, wanted):
        if not caller.in_process and caller.is_kit and await caller.connection.has("kit_describe"):
            listing.learn(await _from_server(mirror, inventory, batch))
            continue
        if wanted:
            await mirror.fetch(inventory, batch)
        listing.learn(await asyncio.to_thread(mirror.store.texts.describe_all, inventory.ticker, batch))
    return listing.choose(files, wanted)


async def _from_server(mirror: Downloader, inventory: Inventory, files: Sequence[File]) -> list[File]:
    described: list[File] = []
    while waiting := files[len(described) : len(described) + MAX_DESCRIBED]:
        reply = await mirror.caller.ask(
            DescribedFiles,
            "kit_describe",
            ticker=inventory.ticker,
            version=inventory.version,
            paths=[file.path for file in waiting],
        )
        answered = [(file.path, file.sha256) for file in reply.files]
        if not answered or answered != [(file.path, file.sha256) for file in waiting[: len(answered)]]:
            raise ServerError("kit_describe did not answer for the files asked. Tell the server's operator.")
        described += reply.files
    return described
