"""Sharing a job between cores. Threads see to the store, and hand the pure, slow steps to workers."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import TypeVar, TypeVarTuple

from kit.errors import KitError
from kit.progress import progress_bar
from kit.stopping import StoppableThreads, stop_if_abandoned, stop_if_turn_is_over
from kit.workers.pool import in_worker, worker_count
from kit.workers.process import WAKE_SECONDS

T = TypeVar("T")
R = TypeVar("R")
Ts = TypeVarTuple("Ts")

# Fewer bytes of source than this are read in less time than it takes to start workers.
WORTH_WORKERS_BYTES = 12_000_000
# Results wait in memory for their turn, so each thread gets only so far ahead.
ITEMS_AHEAD = 4


class _Thread(threading.local):
    is_sharing = False


_thread = _Thread()
_sizes_so_far = ContextVar[list[int]]("sizes_so_far")


def compute(function: Callable[[*Ts], T], *arguments: *Ts, size: int) -> T:
    """A pure step over `size` bytes. A worker takes it if it is long, or is part of a shared job."""
    stop_if_abandoned()
    wants_a_worker = _thread.is_sharing or size >= WORTH_WORKERS_BYTES
    return in_worker(function, *arguments) if wants_a_worker else function(*arguments)


def is_worth_sharing(sizes: Sequence[int]) -> bool:
    if sizes and (earlier := _sizes_so_far.get(None)) is not None:
        earlier += sizes
        sizes = earlier
    return len(sizes) > 1 and sum(sizes) >= WORTH_WORKERS_BYTES and worker_count() > 1


@contextmanager
def as_one_job() -> Iterator[None]:
    """The small jobs inside, which must run side by side, go to workers once they add up to a large one."""
    token = _sizes_so_far.set([])
    try:
        yield
    finally:
        _sizes_so_far.reset(token)


@contextmanager
def side_by_side(
    action: Callable[[T], R], items: Iterable[T], *, share: bool = True, threads: int = 0
) -> Iterator[Iterator[R]]:
    """`map`, in order. With `share`, what each action computes goes to workers.

    `threads` is the least number of actions under way. Leaving the block stops them all.
    """
    # One more than there are workers, so that a worker has its next call waiting.
    threads = max(threads, worker_count() + 1 if share else 0)
    if not threads:
        yield map(action, items)
        return
    futures, is_sharing = deque[Future[R]](), share or _thread.is_sharing

    def act(item: T) -> R:
        _thread.is_sharing = is_sharing
        return action(item)

    def results() -> Iterator[R]:
        for item in items:
            futures.append(executor.submit(act, item))
            if len(futures) >= threads * ITEMS_AHEAD:
                yield _first_result(futures)
        while futures:
            yield _first_result(futures)

    with StoppableThreads(threads, "kit-share") as executor:
        try:
            yield results()
        finally:
            for future in reversed(futures):
                future.cancel()


def _first_result(futures: deque[Future[R]]) -> R:
    while not wait([futures[0]], WAKE_SECONDS).done:
        stop_if_abandoned()
    return futures.popleft().result()


def fill_caches(
    description: str,
    fill: Callable[[T], object],
    files: Sequence[T],
    size: Callable[[T], int],
    *,
    unit: str = "file",
    threads: int = 0,
) -> None:
    """Do on every core what a loop over `files` is about to do on one, if that is worth it."""

    def attempt(file: T) -> None:
        # A file's own fault is reported when the loop comes to it.
        with suppress(KitError):
            fill(file)

    if is_worth_sharing(list(map(size, files))):
        with (
            progress_bar(description, total=len(files), unit=unit) as bar,
            side_by_side(attempt, files, threads=threads) as results,
        ):
            for _ in results:
                bar.update()
                stop_if_turn_is_over()
