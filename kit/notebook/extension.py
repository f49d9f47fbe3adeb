"""`%load_ext kit`. It only registers the magics; the rest loads when one is first used."""

import re
import sys

from IPython.core.interactiveshell import InteractiveShell

from kit.notebook.magics import KitMagics

_ENDS_IN_QUESTION = re.compile(r"^(\s*(?:\w+\s*=\s*)?%kit\s+\S+\s.*\?)[ \t]*$")


def _keep_question_marks(lines: list[str]) -> list[str]:
    """IPython reads a final "?" as a request for help. The end-of-options mark after it prevents that."""
    if lines and lines[0].startswith("%%"):
        return lines
    return [line if " -- " in line else _ENDS_IN_QUESTION.sub(r"\1 --", line) for line in lines]


def load_ipython_extension(shell: InteractiveShell) -> None:
    shell.register_magics(KitMagics)
    shell.input_transformers_cleanup.append(_keep_question_marks)


def unload_ipython_extension(shell: InteractiveShell) -> None:
    shell.input_transformers_cleanup.remove(_keep_question_marks)
    if module := sys.modules.get("kit.client.shared"):
        module.shared.close()
