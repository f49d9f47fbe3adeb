"""One line of progress, for notebooks, terminals and logs. A thread draws it, so it never stands still."""

import functools
import os
import shutil
import sys
import threading
import time
from collections.abc import Callable, Coroutine, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any, ParamSpec, Self, TypeVar

from kit import settings
from kit.stopping import stop_if_abandoned
from kit.terminal import printable

P = ParamSpec("P")
T = TypeVar("T")

# Quick work shows nothing.
QUIET_SECONDS = 1.8
REDRAW_SECONDS = 0.2
LOG_SECONDS = 10.0

open_panel: Callable[[], AbstractContextManager[Callable[[object], None]]] | None = None
"""In a notebook, gives a function that shows a result in place of the last one, until the block ends."""


class ProgressBar:
    """Shown while its `with` block runs. With no `unit`, it has only its description and the time."""

    def __init__(self, description: str, total: float | None, unit: str | None) -> None:
        self.description, self.total, self.unit = description, total, unit
        self.done: float = 0
        self.started = time.monotonic()

    def __enter__(self) -> Self:
        self.started = time.monotonic()
        _screen.add(self)
        return self

    def __exit__(self, *exception: object) -> None:
        _screen.remove(self)

    def update(self, steps: float = 1) -> None:
        """Count steps as done. Work in a thread that nobody waits for any more ends here."""
        self.done += steps
        stop_if_abandoned()

    def line(self, columns: int | None = None, *, plain: bool = False) -> str:
        from tqdm import tqdm

        return tqdm.format_meter(
            self.done,
            self.total or 0,
            time.monotonic() - self.started,
            ncols=columns,
            prefix=printable(self.description) or "Working",
            ascii=plain,
            unit=self.unit or "",
            unit_scale=self.unit == "B",
            bar_format=None if self.unit else "{desc} [{elapsed}]",
        )


def progress_bar(description: str, *, total: float | None = None, unit: str | None = None) -> ProgressBar:
    """To use in a `with` block. Pass `unit="B"` for bytes."""
    return ProgressBar(description, total, unit)


def with_progress(
    description: str,
) -> Callable[[Callable[P, Coroutine[Any, Any, T]]], Callable[P, Coroutine[Any, Any, T]]]:
    """For a call of many steps, so that the wait shows even where no step is long or counts anything."""

    def decorate(function: Callable[P, Coroutine[Any, Any, T]]) -> Callable[P, Coroutine[Any, Any, T]]:
        @functools.wraps(function)
        async def shown(*arguments: P.args, **options: P.kwargs) -> T:
            with progress_bar(description):
                return await function(*arguments, **options)

        return shown

    return decorate


@contextmanager
def silenced() -> Iterator[None]:
    """For a server. Its standard error is a log, and the clients who wait show their own progress."""
    _screen.is_silent = True
    try:
        yield
    finally:
        _screen.is_silent = False


class _LogLines:
    """A line now and then, since a log file has no cursor to move."""

    def __init__(self) -> None:
        self._due = 0.0

    def show(self, bar: ProgressBar) -> None:
        if time.monotonic() >= self._due and not settings.is_on("KIT_QUIET_LOG"):
            self._due = time.monotonic() + LOG_SECONDS
            print(bar.line(plain=True), file=sys.stderr, flush=True)

    def clear(self) -> None:
        """What is logged stays."""


class _TerminalLine:
    def __init__(self) -> None:
        self._width = 0

    def show(self, bar: ProgressBar) -> None:
        line = bar.line(shutil.get_terminal_size().columns - 1)
        print("\r" + line.ljust(self._width), end="", file=sys.stderr, flush=True)
        self._width = len(line)

    def clear(self) -> None:
        print("\r" + " " * self._width, end="\r", file=sys.stderr, flush=True)


class _NotebookLine:
    """An output that starts and ends with no data, so that a saved notebook holds none of it."""

    def __init__(self) -> None:
        from IPython.display import DisplayHandle

        self._handle = DisplayHandle()
        self._handle.display({}, raw=True)

    def show(self, bar: ProgressBar) -> None:
        self._handle.update({"text/plain": bar.line()}, raw=True)

    def clear(self) -> None:
        self._handle.update({}, raw=True)


def in_kernel() -> bool:
    """Whether this is a notebook, which shows standard error in pink."""
    ipython = sys.modules.get("IPython")
    return bool(ipython and hasattr(ipython.get_ipython(), "kernel"))


def _new_line() -> _LogLines | _TerminalLine | _NotebookLine:
    if in_kernel():
        return _NotebookLine()
    return _TerminalLine() if sys.stderr and sys.stderr.isatty() else _LogLines()


class _Screen:
    """All the open bars share one line."""

    def __init__(self) -> None:
        self.is_silent = False
        self.reset()

    def reset(self) -> None:
        self._bars: list[ProgressBar] = []
        self._line: _LogLines | _TerminalLine | _NotebookLine | None = None
        self._lock = threading.RLock()
        self._is_drawing = False

    def add(self, bar: ProgressBar) -> None:
        with self._lock:
            self._bars.append(bar)
            if not (self._is_drawing or self.is_silent):
                self._is_drawing = True
                threading.Thread(target=self._keep_drawing, name="kit-progress", daemon=True).start()

    def remove(self, bar: ProgressBar) -> None:
        with self._lock:
            self._bars = [other for other in self._bars if other is not bar]
            if self._line and not self._bars:
                line, self._line = self._line, None
                with suppress(OSError, ValueError):
                    line.clear()

    def _keep_drawing(self) -> None:
        while True:
            time.sleep(REDRAW_SECONDS)
            # A closed standard error is no reason to fail.
            with self._lock, suppress(OSError, ValueError):
                if not self._bars:
                    self._is_drawing = False
                    return
                if self._line or time.monotonic() - self._bars[0].started >= QUIET_SECONDS:
                    self._line = self._line or _new_line()
                    self._line.show(max(self._bars, key=_how_much_it_says))


def _how_much_it_says(bar: ProgressBar) -> tuple[bool, bool]:
    """Of those that say as much, the outermost shows."""
    return (bar.total or 0) > 1, bool(bar.description)


_screen = _Screen()
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_screen.reset)
