"""What the benchmarks share: the real filings, a throw-away store and clocks."""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import chdir, contextmanager, suppress
from pathlib import Path

import psutil

SHARED = Path(__file__).resolve().parents[3] / "shared"
KIT = [sys.executable, "-m", "kit"]


def require_filings():
    if not (SHARED / "filings").is_dir():
        sys.exit("Skipped: the real filings are not in ../shared.")
    return SHARED / "filings"


@contextmanager
def scratch_home():
    with (
        tempfile.TemporaryDirectory(prefix="kit-bench-", ignore_cleanup_errors=True) as folder,
        chdir(folder),
    ):
        os.environ["KIT_HOME"] = str(Path(folder) / "home")
        os.environ.pop("KIT_URL", None)
        yield Path(folder)


class CpuClock:
    """Seconds of CPU used by this process and its descendants, living or ended, so workers count too.

    A living child's time is known only to the system's tick, which is 10 ms on Linux.
    """

    def __init__(self):
        self._spent_looking = 0.0

    def __call__(self):
        own, ended = time.process_time(), resource.getrusage(resource.RUSAGE_CHILDREN)
        total, started = own - self._spent_looking + ended.ru_utime + ended.ru_stime, time.thread_time()
        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                total += sum(child.cpu_times()[:4])
        # Listing the processes takes milliseconds, which are no part of what is timed.
        self._spent_looking += time.thread_time() - started
        return total


cpu_seconds = CpuClock()


def peak_megabytes():
    """The most memory that this process has held."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def median_seconds(action, runs):
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        action()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


async def median_seconds_awaiting(action, runs):
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        await action()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def run(*words, check=True):
    return subprocess.run(list(map(str, words)), check=check, capture_output=True, text=True).stdout
