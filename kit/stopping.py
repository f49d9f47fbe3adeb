"""Ending work early: once nobody waits for it, as after an interrupt, or once its turn is over."""

import asyncio
import math
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, InvalidStateError, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


class _StoppableJob(threading.local):
    future: Future[Any] | None = None


_job = _StoppableJob()
_turn_ends = ContextVar("turn_ends", default=math.inf)


def stop_if_abandoned() -> None:
    """Call this between the steps of long work. It raises if the thread's job has been cancelled."""
    if _job.future and _job.future.cancelled():
        raise asyncio.CancelledError


class TurnOverError(Exception):
    """What was read is cached, so the same call gets further."""


@contextmanager
def turn_of(seconds: float) -> Iterator[None]:
    """For a server, which must reply before its client gives up."""
    token = _turn_ends.set(time.monotonic() + seconds)
    try:
        yield
    finally:
        _turn_ends.reset(token)


def stop_if_turn_is_over() -> None:
    """Call this only where no work would be lost, so that every turn gets something done."""
    if time.monotonic() >= _turn_ends.get():
        raise TurnOverError


class StoppableThreads(ThreadPoolExecutor):
    """A job can be cancelled while it runs, and then ends at its next `stop_if_abandoned`.

    As an event loop's default executor, it gives that to every `asyncio.to_thread`.
    """

    def submit(self, function: Callable[P, T], /, *arguments: P.args, **options: P.kwargs) -> Future[T]:
        # It is never marked as running, since that would make it refuse to be cancelled.
        future = Future[T]()

        def work() -> None:
            _job.future = future
            try:
                stop_if_abandoned()
                future.set_result(function(*arguments, **options))
            except BaseException as error:
                with suppress(InvalidStateError):
                    future.set_exception(error)
            finally:
                _job.future = None

        super().submit(work).add_done_callback(lambda _: future.cancel())
        return future
