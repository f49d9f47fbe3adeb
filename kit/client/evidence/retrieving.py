"""Asking one snapshot a question. It runs on the caller's own loop for as long as the index stays open."""

import asyncio
from weakref import WeakValueDictionary

from kit.analysis.filings.choosing import FileFilter
from kit.analysis.retrieval import retriever
from kit.analysis.retrieval.index import Index
from kit.analysis.retrieval.results import Passages
from kit.client.evidence.on_server import OnServer
from kit.client.evidence.snapshot_files import SnapshotFiles
from kit.client.transport.loop import on_loop

# The index that each choice of files led to, for as long as it stays open.
_indexes: WeakValueDictionary[tuple[object, ...], Index] = WeakValueDictionary()

# Only the background loop's threads stop when their caller is interrupted.
_in_thread = on_loop(asyncio.to_thread)


async def retrieve(
    files: SnapshotFiles,
    prefix: str | None,
    wanted: FileFilter,
    question: str,
    limit: int,
    section: str | None,
) -> Passages:
    store, inventory = files.store, files.inventory
    choice = (store, inventory, prefix, wanted)
    absent: dict[str, str] = {}
    # An open index needs neither the server nor a thread: either hop would take as long as the search.
    index, unjudged = _indexes.get(choice), files.unjudged.get((prefix, wanted)) if wanted else []
    if index is None or unjudged is None:
        retriever.check_question(question, limit, section)
        if (found := await _on_server(files, prefix, wanted, question, limit, section)) is not None:
            return found
        chosen, unjudged = await on_loop(files.stored)(prefix, wanted)
        index, absent = await _in_thread(retriever.prepare, store, chosen)
        if index.lasting and not absent:
            _indexes[choice], files.unjudged[prefix, wanted] = index, unjudged
    # A section may have to be looked for in every file.
    run = _in_thread if section else store.run
    passages = await run(retriever.answer, store, inventory, index, question, limit, absent, section)
    passages.skipped += unjudged
    return passages


@on_loop
async def _on_server(
    files: SnapshotFiles,
    prefix: str | None,
    wanted: FileFilter,
    question: str,
    limit: int,
    section: str | None,
) -> Passages | None:
    """Only where that spares a download."""
    mirror, inventory = files.mirror, files.inventory
    if mirror.caller.in_process or all(map(files.store.blobs.has, inventory.under(prefix))):
        return None
    pinned = f"{inventory.ticker}@{inventory.version}"
    return await OnServer(mirror).retrieve([pinned], prefix, wanted, question, limit, section)
