"""`%load_ext kit`. It only registers the magics; the rest loads when one is first used."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from IPython.core.completer import CompletionContext, SimpleCompletion, SimpleMatcherResult, context_matcher
from IPython.core.interactiveshell import InteractiveShell
from IPython.display import DisplayHandle

from kit import progress
from kit.notebook.compacting import CompactionMagics
from kit.notebook.magics import VERBS, KitMagics

_ENDS_IN_QUESTION = re.compile(r"^(\s*(?:\w+\s*=\s*)?%kit\s+\S+\s.*\?)[ \t]*$")
_MAGIC_LINE = re.compile(rf"\s*(?:\w+\s*=\s*)?%%?({'|'.join(VERBS)})\s(?:(.*)\s)?(\S*)")


@context_matcher(priority=100)  # type: ignore[untyped-decorator]
def _complete(context: CompletionContext) -> SimpleMatcherResult:
    line = _MAGIC_LINE.fullmatch(context.text_until_cursor)
    if line is None:
        return {"completions": []}
    from kit.notebook.completion import complete

    choices = complete([*VERBS[line[1]].split(), *(line[2] or "").split()], line[3])
    completions = [SimpleCompletion(f'"{choice}"' if " " in choice else choice) for choice in choices]
    return {"completions": completions, "matched_fragment": line[3], "suppress": bool(choices)}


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
    shell.Completer.custom_matchers.append(_complete)
    progress.open_panel = _open_panel if hasattr(shell, "kernel") else None


def unload_ipython_extension(shell: InteractiveShell) -> None:
    shell.input_transformers_cleanup.remove(_keep_question_marks)
    shell.Completer.custom_matchers.remove(_complete)
    progress.open_panel = None
    if module := sys.modules.get("kit.client.shared"):
        module.shared.close()
