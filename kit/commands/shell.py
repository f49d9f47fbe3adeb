from typing import Annotated

from cyclopts import Parameter

from kit.commands._session import DEFAULTS, FreeText, VerbSession
from kit.display import Result
from kit.errors import InputError


def shell(
    *words: FreeText,
    command: Annotated[str | None, Parameter(name="-c", allow_leading_hyphen=True)] = None,
    max_tokens: int | None = None,
    session: VerbSession = DEFAULTS,
) -> Result:
    """Run a command and compact its output, keeping its exit status.

    Example: `kit shell -c "git log --stat"`

    Args:
        words: A program and its arguments, in place of -c.
        command: A line for the shell.
        max_tokens: The most that the output may take.
    """
    from kit.compact.engine import check_limit, compact
    from kit.compact.results import Output
    from kit.compact.shell import READER, capture, shell_words

    if (command is None) == (not words):
        raise InputError('Give one command, as in `kit shell -c "git status"` or `kit shell git status`.')
    check_limit(max_tokens)
    text, status = capture(shell_words(command, list(words)))
    return Output(compact(text, max_tokens=max_tokens, reader=READER), status)
