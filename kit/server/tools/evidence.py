"""Listing, reading, searching and comparing snapshots."""

import base64
import hashlib
import time
from bisect import bisect_right
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import Field

from kit.analysis import search
from kit.analysis.quoting.locator import Locator
from kit.documents import EXTRACTOR_VERSION, MAX_DOCUMENT_BYTES, Anchor, Phrase
from kit.errors import InputError, NotFoundError, UnreadableError
from kit.server.tool import Ticker, tool
from kit.server.workspace import Call
from kit.store.file import File
from kit.store.names import clean_ticker
from kit.wire.evidence import MAX_DESCRIBED

URL_SECONDS = 15 * 60
MAX_PAGE = 200
MAX_CHUNK = 64_000
# Reading a long PDF takes a second or two, and a reply must come before the client gives up.
DESCRIBING_SECONDS, MAX_BATCH = 10, 32

Version = Annotated[str | None, Field(description="The version to pin. Leave out for the current one.")]
Revision = Annotated[
    str | None, Field(description="A version from evidence_snapshot. Leave out for the current one.")
]
Prefix = Annotated[
    str | None, Field(description="One whole path, or a folder. Part of a name matches nothing.")
]
PathCursor = Annotated[
    str | None, Field(description="The previous reply's next_cursor, which is its last path.")
]
Limit = Annotated[int, Field(description="How many entries to return.", ge=1, le=MAX_PAGE)]


def _listed(call: Call, files: Sequence[File], expires_in: int | None) -> list[dict[str, Any]]:
    entries = [file.to_json() for file in files]
    if expires_in is None:
        return entries
    if (urls := call.store.blobs.signed_urls(files, expires_in)) is not None:
        return [{**entry, "url": url} for entry, url in zip(entries, urls, strict=True)]
    for file, entry in zip(files, entries, strict=True):
        try:
            entry["url"] = call.workspace.download_url(call, file, expires_in)
        except NotFoundError as error:
            entry.update(available=False, reason=str(error))
    return entries


def _page(paths: Sequence[str], cursor: str | None, limit: int) -> tuple[slice, dict[str, Any]]:
    start = bisect_right(paths, cursor) if cursor else 0
    more = start + limit < len(paths)
    flags = {"next_cursor": paths[start + limit - 1] if more else None, "truncated": more}
    return slice(start, start + limit), flags


def _raw(
    call: Call, ticker: str, revision: str | None, prefix: str | None, expires_in: int | None
) -> dict[str, Any]:
    inventory = call.catalog.inventory(ticker, revision)
    files = _listed(call, inventory.under(prefix), expires_in)
    return {"available": True, "ticker": inventory.ticker, "revision": inventory.version, "files": files}


@tool(read_only=True)
def raw_list(call: Call, ticker: Ticker, revision: Revision = None, prefix: Prefix = None) -> dict[str, Any]:
    """Every source file held for a company, with its size and hash, in one reply."""
    return _raw(call, ticker, revision, prefix, None)


@tool(read_only=True)
def raw_manifest(
    call: Call,
    ticker: Ticker,
    revision: Revision = None,
    prefix: Prefix = None,
    expires_in: Annotated[
        int, Field(description="Seconds until the links lapse.", ge=1, le=86_400)
    ] = URL_SECONDS,
) -> dict[str, Any]:
    """Like raw_list, with a link for each file that a plain GET can fetch. Keep the links secret."""
    return _raw(call, ticker, revision, prefix, expires_in)


@tool(read_only=True)
def evidence_snapshot(
    call: Call,
    ticker: Ticker,
    version: Version = None,
    download: Annotated[
        bool, Field(description="Add a secret link to each file, good for 15 minutes.")
    ] = False,
    cursor: PathCursor = None,
    limit: Limit = 100,
) -> dict[str, Any]:
    """One page of the files in a version of a company's evidence. A version never changes, so pass it to
    later calls. While next_cursor is set, ask again with it and the version."""
    inventory = call.catalog.inventory(ticker, version)
    page, flags = _page(inventory.paths, cursor, limit)
    return {
        "available": True,
        "ticker": inventory.ticker,
        "version": inventory.version,
        "total_files": len(inventory.files),
        "files": _listed(call, inventory.files[page], URL_SECONDS if download else None),
        **flags,
    }


@tool(read_only=True)
def kit_describe(
    call: Call,
    ticker: Ticker,
    paths: Annotated[
        list[str], Field(description="Paths as evidence_snapshot lists them.", max_length=MAX_DESCRIBED)
    ],
    version: Version = None,
) -> dict[str, Any]:
    """The kind and fiscal period that each of these files states, for files that are listed with no `kind`.
    The reply may stop early: ask again for the rest."""
    inventory = call.catalog.inventory(ticker, version)
    files = [inventory.file(path) for path in paths]
    described: dict[str, File] = {}
    deadline, done = time.monotonic() + DESCRIBING_SECONDS, 0
    while done < len(files) and time.monotonic() < deadline:
        # Batches grow, so that many files that were read before take few steps.
        batch = files[done : done + min(done + 1, MAX_BATCH)]
        described |= {file.path: file for file in call.store.texts.describe_all(inventory.ticker, batch)}
        done += len(batch)
    entries = [described.get(file.path, file).to_json() for file in files[:done]]
    return {"available": True, "version": inventory.version, "files": entries}


@tool(read_only=True)
def evidence_read(
    call: Call,
    ticker: Ticker,
    path: Annotated[str, Field(description="A path as evidence_snapshot lists it.")],
    version: Version = None,
    max_bytes: Annotated[int, Field(description="How many bytes to return.", ge=1, le=MAX_CHUNK)] = 16_000,
    start: Annotated[int, Field(description="The first byte; use next_start to go on.", ge=0)] = 0,
) -> dict[str, Any]:
    """A stretch of a file's source bytes, markup included, with its locator. `base64` is exact. `text` is
    those bytes decoded, less any character that the edges cut, and is null for a binary file."""
    inventory = call.catalog.inventory(ticker, version)
    file = inventory.file(path)
    if start > file.size:
        raise InputError(f"start is {start}, but {file.path} has {file.size} bytes. Use a smaller start.")
    data = call.store.blobs.read_range(file, start, max_bytes)
    end = start + len(data)
    locator = Locator(
        inventory.ticker, inventory.version, file.path, file.sha256, Anchor("bytes", start, end)
    )
    return {
        "available": True,
        "version": inventory.version,
        "path": file.path,
        "sha256": file.sha256,
        "size": file.size,
        "start": start,
        "end": end,
        "text": _decoded(call, file, data, start),
        "base64": base64.b64encode(data).decode(),
        "locator": str(locator),
        "next_start": end if end < file.size else None,
        "truncated": end < file.size,
    }


def _decoded(call: Call, file: File, data: bytes, start: int) -> str | None:
    encoding: str | None = "utf-8"
    if file.size <= MAX_DOCUMENT_BYTES:
        try:
            encoding = call.store.texts.get(file).encoding
        except UnreadableError:
            return None
    if encoding is None:
        return None
    unit = len("a".encode(encoding))
    return data[-start % unit :].decode(encoding, errors="ignore")


@tool(read_only=True)
async def evidence_search(
    call: Call,
    ticker: Ticker,
    query: Annotated[str, Field(description="The phrase to find.", min_length=1, max_length=10_000)],
    version: Version = None,
    max_results: Annotated[int, Field(description="Matches per reply.", ge=1, le=search.MAX_RESULTS)] = 20,
    context_chars: Annotated[
        int, Field(description="Length of each match's context.", ge=0, le=2000)
    ] = search.DEFAULT_CONTEXT,
    prefix: Prefix = None,
    cursor: Annotated[
        str | None,
        Field(description="The previous reply's next_cursor. Keep version, query and prefix the same."),
    ] = None,
    max_scan_bytes: Annotated[
        int, Field(description="Characters of visible text to scan for this reply.", ge=1, le=search.MAX_SCAN)
    ] = search.MAX_SCAN,
) -> dict[str, Any]:
    """Find a phrase in the visible text of a company's files, whatever its case, spacing or markup. Each
    match has its source byte range and a locator. A reply with no matches but a next_cursor is not the
    end, and files under `skipped` were not searched."""
    # A bucket loses no version, so one that is in memory needs neither a request nor a thread.
    warm = (
        call.catalog.in_memory(clean_ticker(ticker), version)
        if version and call.store.storage.remote
        else None
    )
    inventory = warm or await call.store.run(call.catalog.inventory, ticker, version)
    files = inventory.under(prefix)
    scope = f"{inventory.ticker}\0{inventory.version}\0{query}\0{prefix or ''}\0{EXTRACTOR_VERSION}"
    position = _read_cursor(cursor, scope) if cursor else search.Position()
    found = await search.search_page(
        call.store.texts,
        inventory,
        files,
        Phrase(query),
        position,
        max_results=max_results,
        budget=max_scan_bytes,
        context_chars=context_chars,
    )
    return {
        "available": True,
        "version": inventory.version,
        "matches": found.matches,
        "skipped": found.skipped,
        "next_cursor": found.resume and _cursor(found.resume, scope),
        "truncated": found.resume is not None,
    }


def _cursor(position: search.Position, scope: str) -> str:
    """Holds no server state, so any replica can follow it. The hash ties it to its search."""
    place = f"{position.file}.{position.offset}"
    return f"{place}.{hashlib.sha256(f'{place}.{scope}'.encode(errors='replace')).hexdigest()[:16]}"


def _read_cursor(cursor: str, scope: str) -> search.Position:
    numbers = cursor[:64].split(".")[:2]
    if len(numbers) == 2 and all(number.isdecimal() for number in numbers):
        position = search.Position(*map(int, numbers))
        if _cursor(position, scope) == cursor:
            return position
    raise InputError(
        "This cursor is not from this search. Repeat its version, query and prefix, or start again."
    )


@tool(read_only=True)
def evidence_changes(
    call: Call,
    ticker: Ticker,
    from_version: Annotated[str, Field(description="The earlier version.", min_length=1)],
    to_version: Annotated[
        str | None, Field(description="The later version. Leave out for the current one.")
    ] = None,
    cursor: PathCursor = None,
    limit: Limit = 100,
) -> dict[str, Any]:
    """One page of the paths that were added, removed or modified between two versions, judged by hash."""
    old = call.catalog.inventory(ticker, from_version)
    new = call.catalog.inventory(ticker, to_version)
    changes = new.changes_since(old)
    page, flags = _page([path for path, _ in changes], cursor, limit)
    return {
        "available": True,
        "from_version": old.version,
        "to_version": new.version,
        "changes": [{"path": path, "change": change} for path, change in changes[page]],
        **flags,
    }
