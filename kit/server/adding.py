"""Publishing the files that a client offers, once the store has all their bytes."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from kit.errors import IntegrityError, NotFoundError
from kit.server.workspace import Workspace
from kit.stopping import stop_if_abandoned
from kit.store import intake
from kit.store.extracting import effort
from kit.store.file import File
from kit.store.names import clean_ticker
from kit.store.storage import REQUESTS_AT_ONCE, overlapped
from kit.store.store import Store
from kit.wire.uploads import AddReply, AddRequest
from kit.workers.sharing import is_worth_sharing, side_by_side


async def add(workspace: Workspace, asked: AddRequest) -> AddReply:
    """A job for `Workspace.on_evidence`."""
    return await asyncio.to_thread(_add, workspace.store, asked)


def _add(store: Store, asked: AddRequest) -> AddReply:
    ticker, incoming = clean_ticker(asked.ticker), dict[str, File]()
    for offered in asked.files:
        intake.take_in(
            incoming, offered.to_file().model_copy(update={"path": intake.listed_path(offered.path)})
        )
    catalog = store.catalog()
    # A conflict is found before any byte is sent. Publishing looks again.
    listed = catalog.inventory(ticker, current).by_path if (current := catalog.current(ticker)) else {}
    intake.merge(ticker, dict(listed), incoming, replace=asked.replace)

    with store.blobs.writing():
        if missing := _missing(store, list(incoming.values()), asked.check_stored):
            return AddReply(missing=missing)
        new = [f for f in incoming.values() if f.path not in listed or listed[f.path].sha256 != f.sha256]
        incoming |= {path: listed[path] for path in incoming.keys() - {file.path for file in new}}
        share = is_worth_sharing(list(map(effort, new)))
        threads = REQUESTS_AT_ONCE if store.storage.remote else 0
        with side_by_side(partial(intake.described, store), new, share=share, threads=threads) as described:
            incoming |= {file.path: file for file in described}
        stop_if_abandoned()
        version, outcomes = intake.publish(store, ticker, incoming, replace=asked.replace)
    return AddReply(version=version, files=outcomes)


def _missing(store: Store, files: Sequence[File], check_stored: bool) -> list[str]:
    distinct = list({(file.sha256, file.size): file for file in files}.values())
    held = overlapped(partial(_is_held, store, check_stored), distinct, remote=store.storage.remote)
    return [file.sha256 for file, is_held in zip(distinct, held, strict=True) if not is_held]


def _is_held(store: Store, check_stored: bool, file: File) -> bool:
    with suppress(IntegrityError, NotFoundError):
        if (held := store.blobs.has(file)) and check_stored:
            store.blobs.verify_original(file)
        return held
    return False
