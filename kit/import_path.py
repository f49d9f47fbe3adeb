"""The order of Python's import path. The command needs this before it imports anything else."""

import os


def standard_library_first(path: list[str]) -> list[str]:
    """A user's own select.py, on PYTHONPATH or in the working folder, must not stand in for Python's."""
    library = os.path.dirname(os.__file__)  # noqa: PTH120
    return sorted(path, key=lambda entry: entry != library and not entry.endswith(("lib-dynload", "DLLs")))
