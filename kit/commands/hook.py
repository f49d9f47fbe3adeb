import sys

from kit.commands._session import DEFAULTS, VerbSession


def hook(
    event: str | None = None, /, *, rewrite: bool = False, session: VerbSession = DEFAULTS
) -> dict[str, object] | None:
    """Answer a harness's PostToolUse event with the command's output compacted.

    Example: `kit hook < event.json`

    Args:
        event: The event as JSON. By default it is read from standard input.
        rewrite: Answer PreToolUse with the command rewritten. Only for a harness with no permission rules.
    """
    from kit.compact.hook import answer

    return answer(sys.stdin.read() if event is None else event, rewrite=rewrite)
