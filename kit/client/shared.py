"""The clients that verbs and magics share, kept open until the process ends."""

from __future__ import annotations

import asyncio
import atexit
import os
from contextlib import suppress
from typing import TYPE_CHECKING

from kit.client.transport.loop import run_sync
from kit.client.transport.options import Options

if TYPE_CHECKING:
    from kit.client.client import Client


class SharedClients:
    def __init__(self) -> None:
        self.default = Options()
        self._clients: dict[tuple[object, ...], Client] = {}
        self._opening = asyncio.Lock()

    @staticmethod
    def _key(options: Options) -> tuple[object, ...]:
        # A cell may change these with %env, and the next verb must follow it.
        variables = ["KIT_HOME", "KIT_URL", "KIT_TOKEN", "HYPERDD_TOKEN", *filter(None, [options.token_env])]
        return (options,) if options.target == "demo" else (options, *map(os.getenv, variables))

    async def get(self, options: Options) -> Client:
        from kit.client.client import Client

        key = self._key(options)
        async with self._opening:
            if key not in self._clients or self._clients[key].connection.closed:
                self._clients[key] = await Client.connected(options)
        return self._clients[key]

    async def if_at_hand(self) -> Client | None:
        """The default client, unless getting it would mean reaching out to a server."""
        if self.default.target is None and not os.getenv("KIT_URL"):
            return await self.get(self.default)
        return self._clients.get(self._key(self.default))

    async def make_default(self, options: Options) -> Client:
        """Connect afresh, so that running a notebook again from the top starts from the same state."""
        if earlier := self._clients.pop(self._key(options), None):
            await earlier.close()
        client = await self.get(options)
        self.default = options
        return client

    def close(self) -> None:
        self.default = Options()
        while self._clients:
            # Python refuses new threads once it has begun to exit, and some transports want one to close.
            with suppress(RuntimeError):
                run_sync(self._clients.popitem()[1].close())


shared = SharedClients()
atexit.register(shared.close)


def current() -> Client:
    """The client that the magics use: the last `%kit connect`, else the default server."""
    return run_sync(shared.get(shared.default))
