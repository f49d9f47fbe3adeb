"""Kinds of request that must not wait for each other. Each has its own threads, and its own limit."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar
from typing import Any, TypeVar

from kit.stopping import StoppableThreads

T = TypeVar("T")

# Most of them wait on a bucket or a database, so there are many more than cores.
THREADS = 48
BOARD, WIKI, EVIDENCE, UPLOADS, OTHER = LANES = ("board", "wiki", "evidence", "uploads", "other")

current_lane = ContextVar("lane", default=OTHER)


class LaneThreads(ThreadPoolExecutor):
    """As a loop's default executor, it sends each `asyncio.to_thread` to the threads of the caller's lane."""

    def __init__(self) -> None:
        super().__init__()
        self._pools = {lane: StoppableThreads(THREADS, f"kit-{lane}") for lane in LANES}

    def submit(self, function: Callable[..., T], /, *arguments: Any, **options: Any) -> Future[T]:
        return self._pools[current_lane.get()].submit(function, *arguments, **options)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        for pool in self._pools.values():
            pool.shutdown(wait, cancel_futures=cancel_futures)
