"""Phrase search over a snapshot's text, one bounded page at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from kit.analysis.quoting.clipping import whole_span
from kit.analysis.quoting.locator import file_address, fragment, markdown_link
from kit.documents import Phrase, Text
from kit.documents.words import stands_whole
from kit.errors import IntegrityError, NotFoundError, UnreadableError
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.store.texts import Texts

MAX_RESULTS = 50
MAX_SCAN = 4_000_000
DEFAULT_CONTEXT = 200


class Position(NamedTuple):
    """Where a search goes on: a file's place among those searched, and an offset in its text."""

    file: int = 0
    offset: int = 0


@dataclass
class Found:
    matches: list[dict[str, Any]] = field(default_factory=list)
    skipped: list[dict[str, str]] = field(default_factory=list)
    resume: Position | None = None


async def search_page(
    texts: Texts,
    inventory: Inventory,
    files: Sequence[File],
    phrase: Phrase,
    position: Position,
    *,
    max_results: int = MAX_RESULTS,
    budget: int = MAX_SCAN,
    context_chars: int = DEFAULT_CONTEXT,
    whole_words: bool = False,
) -> Found:
    """A match belongs to the page on which it starts, so no page boundary can split or repeat one."""
    found = Found()
    for index in range(position.file, len(files)):
        file = files[index]
        offset = position.offset if index == position.file else 0
        if budget <= 0:
            found.resume = Position(index)
            break
        try:
            text = await texts.load_among(files, index)
        except (UnreadableError, NotFoundError, IntegrityError) as error:
            found.skipped.append({"path": file.path, "reason": str(error)})
            continue
        stop = min(offset + budget, len(text.text))
        budget -= stop - offset
        address = file_address(inventory.ticker, inventory.version, file.path, file.sha256)
        for start, end in (_whole_words if whole_words else Text.find)(text, phrase, offset, stop):
            if len(found.matches) == max_results:
                found.resume = Position(index, start)
                return found
            found.matches.append(_match(file.path, address, text, start, end, context_chars))
            stop = max(stop, end)
        if stop < len(text.text):
            found.resume = Position(index, stop)
            break
        if text.unread_reason:
            found.skipped.append({"path": file.path, "reason": text.unread_reason})
    return found


def _whole_words(text: Text, phrase: Phrase, start: int, stop: int) -> Iterator[tuple[int, int]]:
    while span := next(text.find(phrase, start, stop), None):
        if is_whole := stands_whole(text.text, *span):
            yield span
        # A match that is part of a word may overlap one that is not.
        start = span[1] if is_whole else span[0] + 1


def _match(path: str, address: str, text: Text, start: int, end: int, context_chars: int) -> dict[str, Any]:
    anchor = text.anchor(start, end)
    in_bytes = anchor.unit == "bytes"
    context_start = max(0, start - max(0, context_chars - (end - start)) // 2)
    match = {
        "path": path,
        "start": anchor.start if in_bytes else None,
        "end": anchor.end if in_bytes else None,
        "page": text.page_at(start),
        "text": text.text[start:end],
        "context": text.text[context_start : context_start + context_chars],
        "context_offset": start - context_start,
        "locator": address + fragment(anchor),
    }
    first, last = whole_span(text.text, start, end, path)
    if first != start or last != end:
        match["citation"] = markdown_link(text.text[first:last], address + fragment(text.anchor(first, last)))
    return match
