"""The wiki pages and tasks that cite files which a removal would take."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import closing
from typing import TYPE_CHECKING
from urllib.parse import unquote

from kit import settings
from kit.errors import KitError

if TYPE_CHECKING:
    from kit.store.store import Store


def citers(store: Store, lost: Collection[tuple[str, str]]) -> list[str]:
    """A note for each. `lost` has tickers and hashes."""
    from kit.analysis.quoting.locator import HASH_DIGITS, LOCATOR

    going, notes = {(ticker, sha256[:HASH_DIGITS]) for ticker, sha256 in lost}, []
    for kind, texts in (("wiki pages", _pages), ("tasks", _tasks)) if going else ():
        try:
            for name, text in texts(store):
                cited = (
                    (
                        unquote(found["ticker"]).upper(),
                        unquote(found["path"]),
                        found["hash"][:HASH_DIGITS].lower(),
                    )
                    for found in LOCATOR.finditer(text)
                )
                if paths := sorted({f"{ticker}/{path}" for ticker, path, h in cited if (ticker, h) in going}):
                    notes.append(f"{name} cites {', '.join(paths)}, which this store then cannot verify.")
        except KitError as error:
            notes.append(f"The {kind} could not be searched for citations. {error}")
    return notes


def _pages(store: Store) -> Iterator[tuple[str, str]]:
    from kit.documents import decode_text
    from kit.wiki.shelf import shelf_of

    shelf = shelf_of(store)
    for name in sorted(shelf.stamps()):
        yield f"The wiki page {name}", decode_text(shelf.read(name) or b"")


def _tasks(store: Store) -> Iterator[tuple[str, str]]:
    from kit.database import FILE_NAME, Database
    from kit.tasks.board import TaskBoard

    url = settings.for_own_store("KIT_DATABASE", store.home)
    if url or (store.home / FILE_NAME).exists():
        with closing(Database(store.home, url)) as database, closing(TaskBoard(database)) as board:
            for task in board.find(limit=None).tasks:
                yield f"The task {task.id}", task.model_dump_json()
