"""Running a function in a worker. Workers start when first needed, one for each core at most."""

import atexit
import os
import pickle
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from math import ceil
from pathlib import Path
from typing import TypeVar, TypeVarTuple, cast

from kit import settings
from kit.errors import UnreadableError
from kit.stopping import stop_if_abandoned
from kit.workers.limits import ran_out_of_time
from kit.workers.process import WAKE_SECONDS, WorkerProcess

T = TypeVar("T")
Ts = TypeVarTuple("Ts")

MOST_WORKERS = 16
# A worker may also be killed from outside, so one death does not condemn a file.
ATTEMPTS = 2
_REMEDY = "Export or print it to a new file, and add that."


class ReaderCrashError(UnreadableError):
    """Reading a file ended the process that read it."""


@cache
def worker_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    # A container sees all of its host's cores, and may use only its quota of them.
    with suppress(OSError, ValueError):
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        cores = min(cores, ceil(quota / period))
    return settings.whole_number("KIT_WORKERS", min(cores, MOST_WORKERS))


def in_worker(function: Callable[[*Ts], T], *arguments: *Ts) -> T:
    """`function(*arguments)`, in another process. All of them must pickle, and the call may be repeated.

    Raises ReaderCrashError if the call ends its process. Where none can start, it runs in this one.
    """
    deaths = 0
    while deaths < ATTEMPTS:
        with _pool.lent() as worker:
            reply = worker and worker.call(pickle.dumps((function, arguments), pickle.HIGHEST_PROTOCOL))
        if worker is None or not worker.has_started:
            return function(*arguments)
        if reply:
            result, error = pickle.loads(reply)
            if error:
                raise error
            return cast(T, result)
        # One that left because it was idle has a status of zero.
        if worker.exit_status and ran_out_of_time(worker.exit_status):
            raise ReaderCrashError(f"The file's reader got stuck, and was stopped. {_REMEDY}")
        deaths += bool(worker.exit_status)
    raise ReaderCrashError(f"The file's reader crashed, or ran out of memory. {_REMEDY}")


class _Pool:
    def __init__(self) -> None:
        self._all: set[WorkerProcess] = set()
        self.reset()

    def reset(self) -> None:
        """A forked child must neither use its parent's workers, nor keep them alive by their pipes."""
        for worker in self._all:
            worker.close_pipes()
        self._all = set()
        self._idle: list[WorkerProcess] = []
        self._borrowers: set[object] = set()
        self._returned = threading.Condition()

    @contextmanager
    def lent(self) -> Iterator[WorkerProcess | None]:
        """A worker that is left in the middle of a call is killed, so no work goes on after an interrupt."""
        borrower, worker = object(), None
        try:
            with self._returned:
                while len(self._borrowers) >= worker_count():
                    self._returned.wait(WAKE_SECONDS)
                    stop_if_abandoned()
                self._borrowers.add(borrower)
                worker = self._idle_or_new()
            yield worker
        except BaseException:
            if worker:
                worker.kill()
            raise
        finally:
            with self._returned:
                self._borrowers.discard(borrower)
                if worker:
                    self._idle.append(worker)
                self._returned.notify()

    def _idle_or_new(self) -> WorkerProcess | None:
        while self._idle:
            if (worker := self._idle.pop()).exit_status is None:
                return worker
            self._all.discard(worker)
            worker.close_pipes()
        try:
            self._all.add(worker := WorkerProcess())
        except OSError:
            return None
        return worker

    def close(self) -> None:
        for worker in list(self._all):
            worker.kill()


_pool = _Pool()
atexit.register(_pool.close)
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_pool.reset)
