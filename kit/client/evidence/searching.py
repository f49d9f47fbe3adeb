"""Running one phrase search to its end, on the server or over fetched files."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from typing import NamedTuple

from kit.analysis import search
from kit.analysis.quoting.citation import citation_at
from kit.analysis.quoting.locator import Locator
from kit.analysis.quoting.pinned import PinnedText
from kit.analysis.source_view import SourceView
from kit.client.evidence.match_file import MatchCollector
from kit.client.evidence.matches import Match, MatchPage
from kit.client.evidence.mirror import Mirror
from kit.client.transport.caller import Caller
from kit.documents import Anchor, Area, Phrase
from kit.errors import InputError, IntegrityError, NotFoundError, UnreadableError
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.store.store import Store
from kit.wire.evidence import Skipped

# Making this many matches takes longer than loading a text again, so its memory is not worth keeping.
MANY_IN_A_FILE = 100


async def on_server(
    caller: Caller, inventory: Inventory, phrase: str, prefixes: Sequence[str | None], context_chars: int
) -> AsyncIterator[MatchPage]:
    for prefix in prefixes:
        async for page in caller.pages(
            MatchPage,
            "evidence_search",
            "version",
            ticker=inventory.ticker,
            version=inventory.version,
            query=phrase,
            prefix=prefix,
            max_results=search.MAX_RESULTS,
            context_chars=context_chars,
            max_scan_bytes=search.MAX_SCAN,
        ):
            if not caller.is_kit:
                page.matches[:] = [_with_our_locator(inventory, match, phrase) for match in page.matches]
            yield page


class Collected(NamedTuple):
    matches: Sequence[Match]
    skipped: list[Skipped]
    truncated: bool
    inside_words: int


async def collected(
    store: Store, inventory: Inventory, pages: AsyncIterator[MatchPage], limit: int | None
) -> Collected:
    """The first `limit` matches. It stops once it has seen one more."""
    collector = MatchCollector()
    skipped: list[Skipped] = []
    truncated, inside_words = False, 0
    by_file = Counter[str]()
    async for page in pages:
        kept = page.matches[: None if limit is None else limit - collector.count]
        collector.add(kept)
        by_file.update(match.path for match in kept)
        _release(store, inventory, by_file, list(by_file)[:-1])
        inside_words += sum(match._is_inside_a_word() for match in kept)
        skipped += page.skipped
        truncated |= page.truncated and not page.next_cursor
        if len(kept) < len(page.matches):
            truncated = True
            break
    _release(store, inventory, by_file, list(by_file))
    return Collected(collector.matches(), skipped, truncated, inside_words)


def _release(store: Store, inventory: Inventory, by_file: Counter[str], finished: list[str]) -> None:
    for path in finished:
        if by_file.pop(path) > MANY_IN_A_FILE and (file := inventory.by_path.get(path)):
            store.texts.release(file)


def view_of(store: Store, inventory: Inventory, match: Match) -> SourceView | None:
    """No file is fetched for the sake of this."""
    with suppress(UnreadableError, InputError, NotFoundError, IntegrityError):
        file, anchor = inventory.file(match.path), Locator.parse(match.locator).anchor
        if anchor:
            document = _opened(store, inventory, file)
            start, end = document.content.span(anchor)
            # A sheet or a Word paragraph has no finer locator.
            if anchor.unit != "bytes" and not isinstance(anchor, Area):
                start, end = _among_lookalikes(document, match, start, end)
            return SourceView(document, start, end)
    return None


_opened = lru_cache(1)(partial(PinnedText, keep=False))


def _among_lookalikes(document: PinnedText, match: Match, start: int, end: int) -> tuple[int, int]:
    at = document.text.find(match.context, max(0, start - len(match.context)))
    if at < 0 or match.context_offset is None:
        return start, end
    return at + match.context_offset, at + match.context_offset + len(match.text)


def _with_our_locator(inventory: Inventory, match: Match, phrase: str) -> Match:
    file = inventory.file(match.path)
    anchor = None if match.start is None or match.end is None else Anchor("bytes", match.start, match.end)
    locator = Locator(inventory.ticker, inventory.version, file.path, file.sha256, anchor)
    return match.model_copy(update={"locator": str(locator), "text": match.text or phrase})


async def with_citations(mirror: Mirror, inventory: Inventory, matches: Sequence[Match]) -> list[Match]:
    """Another server's matches, each with a citation that verifies. Only files with a match are fetched."""
    await mirror.fetch(inventory, [inventory.file(path) for path in sorted({m.path for m in matches})])
    return await asyncio.to_thread(lambda: [_with_citation(mirror.store, inventory, m) for m in matches])


def _with_citation(store: Store, inventory: Inventory, match: Match) -> Match:
    with suppress(UnreadableError, InputError):
        document = PinnedText(store, inventory, inventory.file(match.path))
        text, anchor = document.content, Locator.parse(match.locator).anchor
        start, end = text.span(anchor) if anchor and text.unit == "bytes" else (0, 0)
        # With no range, or one inside markup, the next place that shows the phrase is cited.
        if start == end:
            phrase = Phrase(match.text)
            start, end = next(text.find(phrase, start), None) or next(text.find(phrase), (0, 0))
        if start < end:
            return match.model_copy(update={"citation": citation_at(document, start, end).markdown})
    return match


async def in_store(
    store: Store,
    inventory: Inventory,
    phrase: str,
    files: Sequence[File],
    context_chars: int,
    whole_words: bool,
) -> AsyncIterator[MatchPage]:
    wanted = Phrase(phrase)
    position: search.Position | None = search.Position()
    while position is not None:
        found = await search.search_page(
            store.texts,
            inventory,
            files,
            wanted,
            position,
            context_chars=context_chars,
            whole_words=whole_words,
        )
        position = found.resume
        yield MatchPage.model_validate({"version": inventory.version, **vars(found)})
