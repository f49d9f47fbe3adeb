"""The companies that a memo may mean: those that it cites, and the others in the store."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress

from kit.analysis.memos.context.companies import Companies
from kit.analysis.quoting.pinned import PinnedText
from kit.errors import KitError
from kit.store.catalog import Catalog
from kit.store.store import Store

FILES_TRIED = 2


def known_companies(store: Store, catalog: Catalog, cited: Iterable[PinnedText]) -> Companies:
    companies = Companies()
    for document in cited:
        companies.add(document.ticker, document.content.company)
    with suppress(KitError):
        for ticker, name in stored_names(store, catalog, set(companies.names)).items():
            companies.add(ticker, name)
    return companies


def stored_names(store: Store, catalog: Catalog, known: set[str]) -> dict[str, str | None]:
    """A name is read once. A ticker that has none is tried again when its evidence changes."""
    path = store.cache / "companies" / hashlib.sha256(catalog.origin.encode()).hexdigest()[:32]
    before = json.loads(store.disposable.read(path) or "{}")
    cached: dict[str, list[str | None]] = dict(before)
    tickers = [ticker for ticker in catalog.ticker_folders() if ticker not in known]
    for ticker in tickers:
        name, version = cached.get(ticker, (None, None))
        with suppress(KitError):
            if not name and (current := catalog.current(ticker)) != version:
                cached[ticker] = [_name_of(store, catalog, ticker), current]
    if cached != before:
        store.disposable.write(path, json.dumps(cached).encode())
    return {ticker: cached.get(ticker, [None])[0] for ticker in tickers}


def _name_of(store: Store, catalog: Catalog, ticker: str) -> str | None:
    files = catalog.inventory(ticker).files
    # A small filing is the quickest to read, and its cover has the name too.
    for file in sorted(files, key=lambda file: (not file.form, file.size))[:FILES_TRIED]:
        with suppress(KitError):
            if name := store.texts.from_disk(file).company:
                return name
    return None
