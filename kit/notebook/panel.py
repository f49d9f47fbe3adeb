"""A place in a cell's output for work in progress."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from IPython.display import DisplayHandle


@contextmanager
def open_panel() -> Iterator[Callable[[object], None]]:
    """It starts and ends empty, so a saved notebook is the same however long the work took."""
    handle, empty = DisplayHandle(), {"text/plain": ""}
    handle.display(empty, raw=True)
    try:
        yield handle.update
    finally:
        handle.update(empty, raw=True)
