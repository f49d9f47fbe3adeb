"""The clients that verbs and magics share, kept open until the process ends."""

from __future__ import annotations

import atexit
from typing import TYPE_CHECKING

from kit import settings
from kit.client.transport.options import Options
from kit.client.transport.pool import Pool

if TYPE_CHECKING:
    from kit.client.client import Client


async def _connect(options: Options) -> Client:
    # The SDK is slow to load, and help needs none of it.
    from kit.client.client import connected

    return await connected(options)


class SharedClients(Pool["Client"]):
    def __init__(self) -> None:
        super().__init__(_connect)
        self.default = Options()

    async def if_at_hand(self) -> Client | None:
        """The default client, unless getting it would mean reaching out to a server."""
        if self.default.target is None and not settings.text("KIT_URL"):
            return await self.get(self.default)
        return self.held(self.default)

    async def make_default(self, options: Options) -> Client:
        """Connect afresh, so that running a notebook again from the top starts from the same state."""
        # Each connection to a command is a process, so those are not piled up.
        starts_process = isinstance(options.target, tuple) or isinstance(options.tasks, tuple)
        client = await (self.get if starts_process else self.afresh)(options)
        self.default = options
        return client

    def close(self) -> None:
        self.default = Options()
        super().close()


shared = SharedClients()
atexit.register(shared.close)
