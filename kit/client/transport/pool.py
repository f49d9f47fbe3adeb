"""Connections that are kept open, one for each choice of options and settings."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Generic, Protocol, TypeVar

from kit import settings
from kit.client.transport.loop import run_sync
from kit.client.transport.options import Options


class Closable(Protocol):
    @property
    def closed(self) -> bool: ...

    async def close(self) -> None: ...


T = TypeVar("T", bound=Closable)


class Pool(Generic[T]):
    def __init__(self, connect: Callable[[Options], Awaitable[T]]) -> None:
        self._connect = connect
        self._open: dict[object, T] = {}
        self._replaced: list[T] = []
        self._opening = asyncio.Lock()

    async def get(self, options: Options) -> T:
        key = _key(options)
        async with self._opening:
            if key not in self._open or self._open[key].closed:
                self._open[key] = await self._connect(options)
        return self._open[key]

    async def afresh(self, options: Options) -> T:
        """A new connection. The one that it replaces stays open for whoever still uses it."""
        key = _key(options)
        async with self._opening:
            opened = await self._connect(options)
            if key in self._open:
                self._replaced.append(self._open[key])
            self._open[key] = opened
        return opened

    def close(self) -> None:
        self._replaced += self._open.values()
        self._open.clear()
        while self._replaced:
            # Python refuses new threads once it has begun to exit, and some transports want one to close.
            with suppress(RuntimeError):
                run_sync(self._replaced.pop().close())

    def held(self, options: Options) -> T | None:
        return self._open.get(_key(options))


def _key(options: Options) -> object:
    """A cell may change a setting with %env, and the next verb must follow it. The demo uses none."""
    if options.target == "demo":
        return options
    return options, settings.of_connections(), options.token_env and settings.text(options.token_env)
