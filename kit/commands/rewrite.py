from kit.commands._session import DEFAULTS, FreeText, VerbSession


def rewrite(command: FreeText, /, *, session: VerbSession = DEFAULTS) -> dict[str, str] | str:
    """Show how the hook would rewrite a shell command. Nothing is run.

    Example: `kit rewrite --json "git status"`

    Args:
        command: The command line, as one word.
    """
    from kit.compact.rewrite import rewrite_and_record

    result = rewrite_and_record(command)
    return result if session.json else result["command"]
