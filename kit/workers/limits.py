"""Limits on a step of native code, which nothing but the end of its process can stop."""

import faulthandler
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

if sys.platform != "win32":
    import resource

# Processor time, so that a busy machine does not make a sound file look stuck. A page takes milliseconds.
STEP_SECONDS = 20
# By the clock, for Windows, which has no timer of processor time.
STEP_CLOCK_SECONDS = 60
STEP_BYTES = 4 << 30

_is_worker = False


def enforce() -> None:
    """Only a worker calls this. Any other process has more to lose than the step."""
    global _is_worker
    _is_worker = True
    if sys.platform != "win32":
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        signal.signal(signal.SIGPROF, signal.SIG_DFL)


@contextmanager
def limited() -> Iterator[None]:
    """In a worker, a block that takes too much time or memory ends the process."""
    if not _is_worker:
        yield
        return
    if sys.platform == "win32":
        faulthandler.dump_traceback_later(STEP_CLOCK_SECONDS, exit=True)
    else:
        memory = resource.getrlimit(resource.RLIMIT_DATA)
        with suppress(ValueError, OSError):  # The system's own limit is lower.
            resource.setrlimit(resource.RLIMIT_DATA, (STEP_BYTES, memory[1]))
        signal.setitimer(signal.ITIMER_PROF, STEP_SECONDS)
    try:
        yield
    except MemoryError:
        os.abort()
    finally:
        if sys.platform == "win32":
            faulthandler.cancel_dump_traceback_later()
        else:
            signal.setitimer(signal.ITIMER_PROF, 0)
            resource.setrlimit(resource.RLIMIT_DATA, memory)


def ran_out_of_time(exit_status: int) -> bool:
    return exit_status == (1 if sys.platform == "win32" else -signal.SIGPROF)
