"""The one background event loop on which every connection lives.

The SDK must open and close a connection in one task, but a notebook opens it in one cell and uses it from
others, from magics and from `asyncio.run`. So work hops to this loop, and its caller waits.
"""

import asyncio
import concurrent.futures
import functools
import os
import threading
from collections.abc import Callable, Coroutine
from typing import Any, ParamSpec, TypeVar

from kit.progress import with_progress
from kit.stopping import StoppableThreads

P = ParamSpec("P")
T = TypeVar("T")

# A waiting kernel, and any wait on Windows, notices an interrupt only when it wakes.
WAKE_SECONDS = 0.1

_THREAD = "kit-loop"
_lock = threading.Lock()
_loops: dict[int, asyncio.AbstractEventLoop] = {}


def background_loop() -> asyncio.AbstractEventLoop:
    # A forked child inherits the loop but not its thread.
    process = os.getpid()
    with _lock:
        if process not in _loops:
            _loops[process] = asyncio.new_event_loop()
            _loops[process].set_default_executor(StoppableThreads(thread_name_prefix="kit-work"))
            threading.Thread(target=_loops[process].run_forever, name=_THREAD, daemon=True).start()
        return _loops[process]


def on_background_loop() -> bool:
    """Whether this code runs there, where `run_sync` would wait for ever."""
    return threading.current_thread().name == _THREAD


def on_loop(function: Callable[P, Coroutine[Any, Any, T]]) -> Callable[P, Coroutine[Any, Any, T]]:
    """Make a coroutine function run on the background loop, whichever loop awaits it."""

    @functools.wraps(function)
    async def hop(*args: P.args, **kwargs: P.kwargs) -> T:
        caller, background = asyncio.get_running_loop(), background_loop()
        if caller is background:
            return await function(*args, **kwargs)

        timer: asyncio.TimerHandle

        def wake() -> None:
            nonlocal timer
            timer = caller.call_later(WAKE_SECONDS, wake)

        future = asyncio.run_coroutine_threadsafe(function(*args, **kwargs), background)
        timer = caller.call_later(WAKE_SECONDS, wake)
        try:
            return await asyncio.wrap_future(future)
        finally:
            timer.cancel()

    return hop


def helper(
    doing: str,
) -> Callable[[Callable[P, Coroutine[Any, Any, T]]], Callable[P, Coroutine[Any, Any, T]]]:
    """For a public method: it runs on the background loop, and a long wait shows as `doing`."""
    return lambda function: on_loop(with_progress(doing)(function))


def run_sync(coroutine: Coroutine[Any, Any, T]) -> T:
    """Wait for `coroutine` from plain code. An interrupt cancels it."""
    future = asyncio.run_coroutine_threadsafe(coroutine, background_loop())
    try:
        while not concurrent.futures.wait([future], WAKE_SECONDS).done:
            pass
        return future.result()
    finally:
        future.cancel()


async def gather(*coroutines: Coroutine[Any, Any, T], limit: int = 8) -> list[T]:
    """Run `limit` at a time. The first failure stops the rest, and is raised as itself, not in a group."""
    if len(coroutines) == 1:
        return [await coroutines[0]]
    slots = asyncio.Semaphore(limit)

    async def in_slot(coroutine: Coroutine[Any, Any, T]) -> T:
        async with slots:
            return await coroutine

    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(in_slot(coroutine)) for coroutine in coroutines]
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
    finally:
        for coroutine in coroutines:
            coroutine.close()
    return [task.result() for task in tasks]
