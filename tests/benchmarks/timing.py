"""What the benchmarks share: the real filings, a throw-away store and clocks."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import chdir, contextmanager
from pathlib import Path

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
