"""Adding edges by reading a page and writing it back, so that it takes no tool but those two."""

import asyncio
import random
from collections.abc import Sequence

from kit.client.transport.caller import Caller
from kit.errors import ConflictError, InputError, NotFoundError, ServerError
from kit.store.names import clean_ticker
from kit.wiki.linking import Fields, with_edge
from kit.wiki.page import MAX_NAME
from kit.wire.wiki import WikiPageReply

ATTEMPTS = 50
LONGEST_PAUSE = 0.5


def edge_fields(
    to: str | None, name: str | None, kind: str, confidence: float | None, note: str | None
) -> dict[str, str | float | None]:
    """`to` is a name if it could not be a ticker, or has both capitals and small letters."""
    for label, text in (("company", to), ("name", name), ("kind", kind), ("note", note)):
        if text is not None and not (isinstance(text, str) and "".join(text.split()).isprintable()):
            raise InputError(f"The {label} is {text!r}. Give plain text.")
    to, name, kind, note = (" ".join((text or "").split()) for text in (to, name, kind, note))
    if to and not name and not _is_ticker(to):
        to, name = "", to
    if not (to or any(map(str.isalnum, name))) or len(name) > MAX_NAME:
        raise InputError(f"Give the other company's ticker, or its name in at most {MAX_NAME} characters.")
    if not kind:
        raise InputError("Give the edge a kind, such as supplier, customer or competitor.")
    if confidence is not None and not (isinstance(confidence, int | float) and 0 <= confidence <= 1):
        raise InputError(f"The confidence is {confidence!r}. Give a number from 0 to 1, such as 0.8.")
    return {
        "ticker": clean_ticker(to) if to else None,
        "name": name or None,
        "kind": kind.lower(),
        "confidence": None if confidence is None else round(confidence, 6),
        "note": note or None,
    }


def _is_ticker(text: str) -> bool:
    try:
        return text in (clean_ticker(text), text.lower())
    except InputError:
        return False


async def add_edges(caller: Caller, ticker: str, edges: Sequence[Fields]) -> tuple[WikiPageReply, bool]:
    """The page, and whether it changed. Someone else's write in between means reading it again."""

    def edited(markdown: str) -> str:
        for fields in edges:
            markdown = with_edge(ticker, markdown, fields)
        return markdown

    for attempt in range(ATTEMPTS):
        try:
            page = await caller.ask(WikiPageReply, "wiki_read", ticker=ticker, full=True)
        except NotFoundError:
            page = None
        if page and (page.markdown is None or not page.revision):
            raise ServerError(f"{caller.server} gives no source and revision of a page. Edit it by hand.")
        before = page.markdown or "" if page else ""
        markdown = await asyncio.to_thread(edited, before)
        if page and markdown == before:
            return page, False
        try:
            base = page and page.revision
            saved = await caller.ask(
                WikiPageReply, "wiki_write", ticker=ticker, markdown=markdown, base_revision=base
            )
        except ConflictError:
            await asyncio.sleep(random.uniform(0, min(LONGEST_PAUSE, 0.01 * 2**attempt)))
        else:
            return saved, True
    raise ConflictError(f"{ticker}'s page kept changing, so nothing was added. Try again.")
