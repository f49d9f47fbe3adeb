"""The `kit` command."""

import os
import sys


def main() -> None:
    sys.exit(run_verb(sys.argv[1:]))


def run_verb(words: list[str]) -> int:
    """Run a verb, print its result and return the exit status."""
    import io

    from kit.client.shared import shared
    from kit.commands import parse
    from kit.display import Result, json_text, printable
    from kit.errors import KitError

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        invocation = parse(words)
        result = invocation.run()
        if isinstance(result, bytes):
            sys.stdout.buffer.write(result)
        elif isinstance(result, Result):
            print(json_text(result.to_json()) if invocation.wants_json else result)
        elif isinstance(result, str) and not invocation.wants_json:
            print(printable(result))
        elif result is not None:
            print(json_text(result))
        sys.stdout.flush()
        return result.exit_status if isinstance(result, Result) else 0
    except KitError as error:
        print(printable(f"kit: {error}"), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader, such as `head`, has what it wanted. Python would complain again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    finally:
        shared.close()
