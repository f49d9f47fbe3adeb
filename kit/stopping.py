"""Ending work in a thread once nobody waits for it, as after an interrupt."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


class _StoppableJob(threading.local):
    future: Future[Any] | None = None


_job = _StoppableJob()


def stop_if_abandoned() -> None:
    """Call this between the steps of long work. It raises if the thread's job has been cancelled."""
    if _job.future and _job.future.cancelled():
        raise asyncio.CancelledError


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
