"""Running one phrase search to its end, on the server or over fetched files."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import TYPE_CHECKING, NamedTuple

from kit.analysis import search
from kit.analysis.filings.choosing import Choice, FileFilter
from kit.analysis.quoting.citation import citation_at
from kit.analysis.quoting.locator import Locator
from kit.analysis.quoting.pinned import PinnedText
from kit.analysis.source_view import SourceView
from kit.client.evidence.match_file import MatchCollector
from kit.client.evidence.matches import Match, Matches, MatchPage
from kit.client.evidence.mirror import Mirror
from kit.client.evidence.snapshot_files import SnapshotFiles
from kit.client.transport.caller import Caller
from kit.documents import Anchor, Area, Phrase
from kit.errors import InputError, IntegrityError, NotFoundError, UnreadableError
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.store.store import Store
from kit.wire.evidence import Skipped

if TYPE_CHECKING:
    from kit.analysis.whereabouts import Whereabouts

# Making this many matches takes longer than loading a text again, so its memory is not worth keeping.
MANY_IN_A_FILE = 100


@dataclass(frozen=True)
class PhraseSearch:
    phrase: str
    limit: int | None
    context_chars: int
    whole_words: bool
    server_side: bool

    def __post_init__(self) -> None:
        if self.limit is not None and self.limit < 1:
            raise InputError(f"limit is {self.limit}. Give 1 or more, or leave it out for every match.")
        if self.whole_words and self.server_side:
            raise InputError("A server's own matcher cannot keep to whole words. Leave out server_side.")

    async def run(
        self, files: SnapshotFiles, prefix: str | None, wanted: FileFilter, remarks: Sequence[str]
    ) -> Matches:
        store, inventory, caller = files.store, files.inventory, files.mirror.caller
        by_another_matcher = self.server_side and not caller.is_kit
        if (caller.is_kit or self.server_side) and not self.whole_words:
            chosen, unjudged = await files.chosen(prefix, wanted) if wanted else Choice([], [])
            pages = self._on_server(caller, inventory, [file.path for file in chosen] if wanted else [prefix])
        else:
            chosen, unjudged = await files.stored(prefix, wanted)
            pages = self._in_store(store, inventory, chosen)
        matches, unread, truncated, inside_words = await _collected(store, inventory, pages, self.limit)
        if by_another_matcher:
            matches = await _with_citations(files.mirror, inventory, matches)
        return Matches(
            matches,
            self.phrase,
            {inventory.ticker: inventory.version},
            skipped=[*unjudged, *unread],
            truncated=truncated,
            server_side=by_another_matcher,
            remarks=remarks,
            inside_words=inside_words,
            views={inventory.ticker: partial(_view_of, store, inventory)},
        )

    async def _on_server(
        self, caller: Caller, inventory: Inventory, prefixes: Sequence[str | None]
    ) -> AsyncIterator[MatchPage]:
        for prefix in prefixes:
            async for page in caller.pages(
                MatchPage,
                "evidence_search",
                "version",
                ticker=inventory.ticker,
                version=inventory.version,
                query=self.phrase,
                prefix=prefix,
                max_results=search.MAX_RESULTS,
                context_chars=self.context_chars,
                max_scan_bytes=search.MAX_SCAN,
            ):
                if not caller.is_kit:
                    page.matches[:] = [_with_our_locator(inventory, m, self.phrase) for m in page.matches]
                yield page

    async def _in_store(
        self, store: Store, inventory: Inventory, files: Sequence[File]
    ) -> AsyncIterator[MatchPage]:
        wanted = Phrase(self.phrase)
        position: search.Position | None = search.Position()
        while position is not None:
            found = await search.search_page(
                store.texts,
                inventory,
                files,
                wanted,
                position,
                context_chars=self.context_chars,
                whole_words=self.whole_words,
            )
            position = found.resume
            yield MatchPage.model_validate({"version": inventory.version, **vars(found)})


class _Collected(NamedTuple):
    matches: Sequence[Match]
    skipped: list[Skipped]
    truncated: bool
    inside_words: int


async def _collected(
    store: Store, inventory: Inventory, pages: AsyncIterator[MatchPage], limit: int | None
) -> _Collected:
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
    return _Collected(collector.matches(), skipped, truncated, inside_words)


def _release(store: Store, inventory: Inventory, by_file: Counter[str], finished: list[str]) -> None:
    for path in finished:
        if by_file.pop(path) > MANY_IN_A_FILE and (file := inventory.by_path.get(path)):
            store.texts.release(file)


def _view_of(store: Store, inventory: Inventory, match: Match) -> SourceView | None:
    """No file is fetched for the sake of this."""
    with suppress(UnreadableError, InputError, NotFoundError, IntegrityError):
        file, anchor = inventory.file(match.path), Locator.parse(match.locator).anchor
        if anchor:
            document, whereabouts = _opened(store, inventory, file)
            start, end = document.content.span(anchor)
            # A sheet or a Word paragraph has no finer locator.
            if anchor.unit != "bytes" and not isinstance(anchor, Area):
                start, end = _among_lookalikes(document, match, start, end)
            return SourceView(document, start, end, whereabouts=whereabouts)
    return None


@lru_cache(1)
def _opened(store: Store, inventory: Inventory, file: File) -> tuple[PinnedText, "Whereabouts"]:
    """Matches are shown in order, so each file is read once for all of its rows."""
    from kit.analysis.whereabouts import Whereabouts

    document = PinnedText(store, inventory, file, keep=False)
    return document, Whereabouts(document)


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


async def _with_citations(mirror: Mirror, inventory: Inventory, matches: Sequence[Match]) -> list[Match]:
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
