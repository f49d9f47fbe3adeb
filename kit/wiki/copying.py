"""Copying pages between wikis, with their earlier revisions. Neither side's text is ever lost."""

from collections.abc import Collection

from kit.errors import InputError
from kit.store.storage import overlapped
from kit.wiki.page import MAX_PAGE_BYTES, revision_of
from kit.wiki.shelf import Shelf, ticker_of


def copy_pages(source: Shelf, destination: Shelf, tickers: Collection[str] = ()) -> tuple[int, list[str]]:
    """Copy all pages, or those of `tickers`. Returns how many changed, and the conflicts."""
    names = [name for name in sorted(source.stamps()) if ticker_of(name) in tickers or not tickers]
    own_names = {ticker_of(name): name for name in sorted(destination.stamps(), reverse=True)}

    def copy(name: str) -> bool | None:
        return _copy_page(source, name, destination, own_names.get(ticker_of(name), name))

    outcomes = list(overlapped(copy, names, remote=source.remote or destination.remote))
    conflicts = [name for name, changed in zip(names, outcomes, strict=True) if changed is None]
    return outcomes.count(True), conflicts


def _copy_page(source: Shelf, name: str, destination: Shelf, own_name: str) -> bool | None:
    """Whether the page changed, or None for a conflict."""
    ticker = ticker_of(name)
    if (theirs := source.read(name)) is None:
        return False
    if len(theirs) > MAX_PAGE_BYTES:
        raise InputError(f"{source.describe(name)} is too large for a page. Shorten or move it.")
    our_past, their_past = destination.revisions.of(ticker), source.revisions.of(ticker)
    for revision in their_past:
        if revision not in our_past and (data := source.revisions.find(ticker, revision)):
            destination.revisions.keep(ticker, data)
    while (ours := destination.read(own_name)) != theirs:
        if ours is not None:
            if revision_of(theirs) in our_past:
                return False
            if revision_of(ours) not in their_past:
                destination.revisions.keep(ticker, theirs)
                return None
        if destination.replace(own_name, ours, theirs):
            return True
    return False
