"""`%load_ext kit`. It only registers the magics; the rest loads when one is first used."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from IPython.display import DisplayHandle

from kit import progress
from kit.notebook.compacting import CompactionMagics
from kit.notebook.magics import VERBS, KitMagics

_ENDS_IN_QUESTION = re.compile(r"^(\s*(?:\w+\s*=\s*)?%kit\s+\S+\s.*\?)[ \t]*$")
_MAGIC_LINE = re.compile(rf"\s*(?:\w+\s*=\s*)?%%?({'|'.join(VERBS)})\s(?:(.*)\s)?(\S*)")


def _complete_kit_line(_: str) -> list[str]:
    """The kind of matcher that every IPython takes. Its argument varies, so it reads the line itself."""
    completer = InteractiveShell.instance().Completer
    line = _MAGIC_LINE.fullmatch(completer.text_until_cursor)
    if line is None:
        return []
    from kit.notebook.completion import complete

    choices = complete([*VERBS[line[1]].split(), *(line[2] or "").split()], line[3])
    # IPython replaces only what follows the last comma or other delimiter.
    kept = len(line[3]) - len(completer.splitter.split_line(line[3]))
    return [f'"{choice[kept:]}"' if " " in choice[kept:] else choice[kept:] for choice in choices]


def _add_completion(completer: Any) -> None:
    """Where the kit has choices, Python's names are not offered. IPython 7 needs no setting for that."""
    completer.magic_arg_matchers.append(_complete_kit_line)
    suppressing = getattr(completer, "suppress_competing_matchers", None)
    if not isinstance(suppressing, bool):
        completer.suppress_competing_matchers = {_complete_kit_line.__qualname__: True, **(suppressing or {})}


def _keep_question_marks(lines: list[str]) -> list[str]:
    """IPython reads a final "?" as a request for help. The end-of-options mark after it prevents that."""
    if lines and lines[0].startswith("%%"):
        return lines
    return [line if " -- " in line else _ENDS_IN_QUESTION.sub(r"\1 --", line) for line in lines]


@contextmanager
def _open_panel() -> Iterator[Callable[[object], None]]:
    """Shows work in progress. It ends empty, so a saved notebook is the same however long that took."""
    handle, empty = DisplayHandle(), {"text/plain": ""}
    handle.display(empty, raw=True)
    try:
        yield handle.update
    finally:
        handle.update(empty, raw=True)


def load_ipython_extension(shell: InteractiveShell) -> None:
    shell.register_magics(KitMagics, CompactionMagics)
    shell.input_transformers_cleanup.append(_keep_question_marks)
    _add_completion(shell.Completer)
    progress.open_panel = _open_panel if hasattr(shell, "kernel") else None


def unload_ipython_extension(shell: InteractiveShell) -> None:
    shell.input_transformers_cleanup.remove(_keep_question_marks)
    shell.Completer.magic_arg_matchers.remove(_complete_kit_line)
    progress.open_panel = None
    if module := sys.modules.get("kit.client.shared"):
        module.shared.close()
