"""One worker, as its parent sees it. It is a new Python: no fork, and no second run of the user's script."""

import os
import subprocess
import sys
import threading
from contextlib import suppress
from io import RawIOBase
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import cast

from kit import settings
from kit.import_path import standard_library_first
from kit.stopping import stop_if_abandoned
from kit.workers.messages import READY, receive, send

# A wait notices an interrupt only when it wakes.
WAKE_SECONDS = 0.05
# What Python and its libraries need in order to load. A worker gets no other variable, so no key.
_PASSED_ON = (
    *("PATH", "HOME", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "TMPDIR", "TEMP", "TMP", "SYSTEMROOT", "WINDIR"),
    *("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONHOME", "PYTHONDONTWRITEBYTECODE", "PYTHONPYCACHEPREFIX"),
)
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
# PDFium frees thousands of small blocks after each page. Having glibc keep them saves 5% of its time.
_KEEP_FREED_BLOCKS = {"GLIBC_TUNABLES": "glibc.malloc.tcache_count=10000"}
_PROGRAM = "import sys; sys.path[:] = sys.argv[1:]; from kit.workers.child import main; main()"


class WorkerProcess:
    def __init__(self) -> None:
        """Raises OSError if no process can be started."""
        passed_on = {name: value for name, value in settings.environment().items() if name in _PASSED_ON}
        self._process = subprocess.Popen(
            [sys.executable or "", "-P", "-c", _PROGRAM, *_import_path()],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=Path(__file__).anchor,
            env=passed_on | _ONE_THREAD | _KEEP_FREED_BLOCKS,
            # An interrupt goes to the parent alone, which knows whose work it is meant for.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self._calls = cast(RawIOBase, self._process.stdin)
        self._output = cast(RawIOBase, self._process.stdout)
        self._replies = SimpleQueue[bytearray | None]()
        self.has_started = False
        threading.Thread(target=self._listen, name="kit-worker", daemon=True).start()

    @property
    def exit_status(self) -> int | None:
        return self._process.returncode

    def call(self, message: bytes) -> bytearray | None:
        """The reply, or None if the process has ended."""
        with suppress(OSError, ValueError):
            send(self._calls, message)
        while True:
            stop_if_abandoned()
            with suppress(Empty):
                return self._replies.get(timeout=WAKE_SECONDS)

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def close_pipes(self) -> None:
        self._calls.close()
        self._output.close()

    def _listen(self) -> None:
        try:
            with suppress(EOFError, OSError):
                self.has_started = any(line.endswith(READY) for line in self._output)
                while True:
                    self._replies.put(receive(self._output))
        finally:
            self.kill()
            self._replies.put(None)


def _import_path() -> list[str]:
    """The parent's, so that both run the same code."""
    own = str(Path(__file__).parents[2])
    entries = [os.path.abspath(entry) for entry in sys.path]  # noqa: PTH100
    kept = [entry for entry, given in zip(entries, sys.path, strict=True) if given or entry == own]
    return standard_library_first([*kept, own])
