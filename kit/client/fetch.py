"""Bringing a server's bytes into the store."""

from __future__ import annotations

import asyncio
import base64
from collections.abc import Sequence
from typing import TYPE_CHECKING

from kit.client.loop import gather
from kit.display import byte_size
from kit.errors import NotAllowedError, ServerError
from kit.evidence.inventory import Inventory
from kit.wire.evidence import Chunk, File

if TYPE_CHECKING:
    from kit.client.client import Client

UNASKED_BYTES = 500_000_000
CHUNK_BYTES = 64_000


async def fetch(client: Client, inventory: Inventory, files: Sequence[File], *, asked: bool = False) -> None:
    """Make sure that the store has `files`. `asked` means that the user named them, whatever their size."""
    if client.in_process:
        return
    missing = [file for file in files if not client.store.blobs.has(file)]
    if not asked and (size := sum(file.size for file in missing)) > UNASKED_BYTES:
        raise NotAllowedError(
            f"This needs {byte_size(size)} of {inventory.ticker}'s files from the server. "
            "Narrow it with prefix=, or fetch them first with download."
        )
    await gather(*(_read_through_tool(client, inventory, file) for file in missing))


async def _read_through_tool(client: Client, inventory: Inventory, file: File) -> None:
    chunks: list[bytes] = []
    start = 0
    while start < file.size:
        chunk = await client.ask(
            Chunk,
            "evidence_read",
            ticker=inventory.ticker,
            version=inventory.version,
            path=file.path,
            start=start,
            max_bytes=CHUNK_BYTES,
        )
        chunks.append(base64.b64decode(chunk.base64))
        if not chunks[-1]:
            raise ServerError(f"{file.path} ended after {start} of {file.size} bytes. Try again.")
        start += len(chunks[-1])
    await asyncio.to_thread(client.store.blobs.put, chunks, expected=file)
