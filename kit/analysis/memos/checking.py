"""Checking each citation of a memo against its pinned bytes."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from kit.analysis.figures.fact import hidden_fact_at
from kit.analysis.memos.check import Check
from kit.analysis.memos.memo import Memo, MemoLink
from kit.analysis.memos.sources import CitedFile, Sources
from kit.analysis.memos.verdict import Verdict
from kit.analysis.quoting.clipping import visible_span, whole_span
from kit.analysis.quoting.closest import closest, difference
from kit.analysis.quoting.drawn import as_drawn
from kit.analysis.quoting.excerpt import Excerpt
from kit.analysis.quoting.locator import Locator, fragment, one_line
from kit.analysis.quoting.matching import locate
from kit.analysis.quoting.pinned import PinnedText
from kit.documents import Anchor, decode_text, fold
from kit.errors import InputError, KitError, NotFoundError
from kit.store.names import clean_ticker
from kit.store.store import Store

FILES_AT_ONCE = 8
PASSAGE_CONTEXT = 160

Claim = tuple[Check, Anchor]


async def verify(memo: Memo, sources: Sources) -> Verdict:
    """Each file is fetched, hashed and read once, however many citations point to it."""
    checks = [Check(link.quote, link.locator, link.where) for link in memo.links]
    claims: dict[Locator, list[Claim]] = defaultdict(list)
    for link, check in zip(memo.links, checks, strict=True):
        try:
            file, anchor = _target(link)
            claims[file].append((check, anchor))
        except InputError as error:
            check.status, check.reason = "malformed", str(error)
    run = _Run(sources)
    async with asyncio.TaskGroup() as group:
        for file, its_claims in claims.items():
            group.create_task(run.check_file(file, its_claims))
    return Verdict(memo, checks, sorted(run.remarks))


def _target(link: MemoLink) -> tuple[Locator, Anchor]:
    if link.fault:
        raise InputError(link.fault)
    locator = Locator.parse(link.locator)
    clean_ticker(locator.ticker)
    if locator.anchor is None:
        raise InputError("The locator names a file but no place in it. Cite the quote to get one that does.")
    if locator.anchor.start > locator.anchor.end:
        raise InputError("The locator's range ends before it starts. Cite the quote again.")
    if not any(map(fold, link.quote)):
        raise InputError("The link has no text. Put the quote between its square brackets.")
    return replace(locator, anchor=None), locator.anchor


class _Run:
    def __init__(self, sources: Sources) -> None:
        self.remarks: set[str] = set()
        self._sources = sources
        self._slots = asyncio.Semaphore(FILES_AT_ONCE)

    async def check_file(self, file: Locator, claims: Sequence[Claim]) -> None:
        async with self._slots:
            try:
                pinned = await self._sources.pinned(file)
            except KitError as error:
                for check, _ in claims:
                    check.status, check.reason = "unavailable", str(error)
                return
            await asyncio.to_thread(_check_all, self._sources.store, pinned.document, claims)
            if verified := [check for check, _ in claims if check.status == "verified"]:
                try:
                    await self._flag_gone(pinned, verified)
                except KitError as error:
                    self.remarks.add(f"Could not compare with the newest version of {file.ticker}. {error}")
            if pinned.moved:
                for check, anchor in claims:
                    check.found_at = pinned.document.locator + fragment(anchor)
                    check.reason = " ".join(filter(None, [pinned.remark, check.reason]))

    async def _flag_gone(self, pinned: CitedFile, checks: Sequence[Check]) -> None:
        document, sources, _ = pinned
        newest = await sources.inventory(document.ticker, None)
        same = (file for file in newest.files if file.sha256 == document.file.sha256)
        file = newest.by_path.get(document.path) or next(same, None)
        gone = [file is None] * len(checks)
        if file and file.sha256 != document.file.sha256:
            revised = await sources.document(newest, file)
            gone = await asyncio.to_thread(lambda: [_has_gone(revised, check.quote) for check in checks])
        for check, is_gone in zip(checks, gone, strict=True):
            check.gone = is_gone
            if is_gone:
                what = "The quote is no longer in this file" if file else "This file is no longer"
                check.reason = f"{what} in the newest version, {newest.version}."


def _has_gone(revised: PinnedText, quote: str) -> bool:
    # A hidden XBRL fact is quoted as its markup.
    if quote.startswith("<") and quote in one_line(decode_text(revised.source_bytes())):
        return False
    return _place_in(revised, quote) is None


def _place_in(document: PinnedText, quote: str) -> str | None:
    found = locate(document, quote, 0, len(document.text))
    return document.locate(found.start, found.end) if found and not found.fault else None


def _check_all(store: Store, document: PinnedText, claims: Sequence[Claim]) -> None:
    for check, anchor in claims:
        _check(store, document, check, anchor)


def _check(store: Store, document: PinnedText, check: Check, anchor: Anchor) -> None:
    check.source_url = document.file.source_url
    try:
        start, stop = document.content.span(anchor)
    except (InputError, NotFoundError) as error:
        check.status, check.reason = "malformed", f"{error} Cite the quote again."
        return
    blank = not document.text[start:stop].strip()
    if blank and (hidden := hidden_fact_at(store, document, anchor)):
        faithful, check.passage = one_line(hidden.text) == check.quote, hidden
    else:
        found = locate(document, check.quote, start, stop)
        faithful = found is not None and not found.fault
        if not faithful and (drawn := as_drawn(document, check.quote, anchor, PASSAGE_CONTEXT)):
            faithful, check.reason, check.passage = drawn
            check.status = "verified" if faithful else "misquoted"
            return
        if found:
            start, stop, check.reason = found.start, found.end, found.fault
        elif elsewhere := _place_in(document, check.quote):
            check.reason = f"The quote is in this file, but not at the cited place. It is at {elsewhere}"
        if not faithful and not blank:
            start, stop = _meant(document, check.quote, start, stop)
        check.passage = Excerpt(document, start, stop, PASSAGE_CONTEXT)
    check.status = "verified" if faithful else "misquoted"
    if not faithful:
        check.reason = check.reason or "The source does not say this at the cited place."
        check.difference = difference(check.quote, check.passage.text)


def _meant(document: PinnedText, quote: str, start: int, stop: int) -> tuple[int, int]:
    """The part of the cited range to show beside a misquote."""
    if stop - start > 2 * len(quote) + PASSAGE_CONTEXT:
        near = closest(document, quote, start, stop)
        start, stop = (near.start, near.end) if near else (start, start + len(quote))
    return whole_span(document.text, *visible_span(document.text, start, stop), document.path)
