"""What runs in a worker: one call after another, until it is idle for long or its parent has gone."""

import gc
import os
import pickle
import sys
import threading
from contextlib import suppress
from io import FileIO
from queue import Empty, SimpleQueue

from kit.workers import limits
from kit.workers.messages import READY, receive, send

IDLE_SECONDS = 60
PIPE_BYTES = 1 << 20
# Readers make many objects and few circles, so the usual rate of collection only costs time.
OBJECTS_BETWEEN_COLLECTIONS = 100_000


def main() -> None:
    calls, replies = FileIO(os.dup(0), "r"), FileIO(os.dup(1), "w")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    if sys.platform == "linux":
        import fcntl

        for pipe in (calls, replies):
            with suppress(OSError):
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, PIPE_BYTES)
    limits.enforce()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    waiting = SimpleQueue[bytearray]()
    threading.Thread(target=_listen, args=(calls, waiting), daemon=True).start()
    replies.write(READY)
    with suppress(Empty):
        while True:
            send(replies, _answer(waiting.get(timeout=IDLE_SECONDS)))
    os._exit(0)


def _listen(calls: FileIO, waiting: SimpleQueue[bytearray]) -> None:
    """However the parent ends, its pipe closes. This notices that in the middle of a call too."""
    try:
        while True:
            waiting.put(receive(calls))
    finally:
        os._exit(2)


def _answer(call: bytearray) -> bytes:
    """The result and the error, of which one is None."""
    try:
        function, arguments = pickle.loads(call)
        call.clear()
        return pickle.dumps((function(*arguments), None), pickle.HIGHEST_PROTOCOL)
    except Exception as error:
        import traceback

        error.add_note("In a worker process:\n" + "".join(traceback.format_tb(error.__traceback__)))
        return pickle.dumps((None, error))
