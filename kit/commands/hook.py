import sys

from kit.commands._session import DEFAULTS, VerbSession


def hook(event: str | None = None, /, *, session: VerbSession = DEFAULTS) -> dict[str, object] | None:
    """Answer a harness's tool event with its command rewritten. It never grants a permission.

    Example: `kit hook < event.json`

    Args:
        event: The event as JSON. By default it is read from standard input.
    """
    from kit.compact.hook import answer

    return answer(sys.stdin.read() if event is None else event)
