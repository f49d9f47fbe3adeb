"""The `kit` command."""

import gc
import os
import sys

from kit.import_path import standard_library_first


def main() -> None:
    sys.path[:] = standard_library_first(sys.path)
    words = sys.argv[1:]
    status = run_directly(words)
    if status is None:
        # Collecting garbage while the SDK loads, and again at exit, costs a third of a verb's time.
        gc.set_threshold(400_000)
        status = run_verb(words)
        gc.freeze()
    sys.exit(status)


def run_directly(words: list[str]) -> int | None:
    """The spellings that run around each of an agent's commands, which cannot wait for the parser to load.

    Any other spelling, and help, is left to the verb, which calls the same code.
    """
    match words:
        case ["shell", *rest]:
            from kit.compact.shell import run_arguments

            return run_arguments(rest)
        case ["rewrite", "--json", command] | ["rewrite", command, "--json"] if not command.startswith("-"):
            from kit.compact.rewrite import rewrite_and_record

            return _print_json(rewrite_and_record(command))
        case ["hook"] | ["hook", "--rewrite"]:
            from kit.compact.hook import answer

            return _print_json(answer(sys.stdin.buffer.read(), rewrite="--rewrite" in words))
    return None


def _print_json(value: object) -> int:
    import json

    if value is not None:
        print(json.dumps(value))
    return 0


def _prints_to_its_own_file() -> bool:
    """Anywhere else, as in a terminal or a pager, a line of progress would land among the rows."""
    import stat

    try:
        output, errors = os.fstat(sys.stdout.fileno()), os.fstat(sys.stderr.fileno())
    except OSError:
        return False
    return stat.S_ISREG(output.st_mode) and not os.path.samestat(output, errors)


def run_verb(words: list[str]) -> int:
    """Run a verb, print its result and return the exit status."""
    import io
    from contextlib import nullcontext

    from kit.client.shared import shared
    from kit.commands import parse
    from kit.display import Result, json_text
    from kit.errors import KitError
    from kit.progress import progress_bar
    from kit.terminal import printable

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        invocation = parse(words)
        try:
            result = invocation.run()
        except KitError as error:
            if isinstance(report := getattr(error, "report", None), Result):
                print(json_text(report.to_json()) if invocation.wants_json else report)
            raise
        if isinstance(result, bytes) and sys.stdout.isatty():
            print(printable(result.decode(errors="replace")), end="")
        elif isinstance(result, bytes):
            sys.stdout.buffer.write(result)
        elif hasattr(result, "in_pieces"):
            # A long result comes in pieces, since all of its text might not fit in memory.
            with progress_bar("Writing") if _prints_to_its_own_file() else nullcontext():
                for piece in result.in_pieces(as_json=invocation.wants_json):
                    print(piece)
        elif isinstance(result, Result):
            print(json_text(result.to_json()) if invocation.wants_json else result)
        elif isinstance(result, str) and not invocation.wants_json:
            print(printable(result))
        elif result is not None:
            print(json_text(result))
        sys.stdout.flush()
        return result.exit_status if isinstance(result, Result) else 0
    except KitError as error:
        print(f"kit: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt as interrupt:
        if interrupt.args:
            print(printable(f"kit: Stopped. {interrupt}"), file=sys.stderr)
        return 130
    except BrokenPipeError:
        # The reader, such as `head`, has what it wanted. Python would complain again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    finally:
        shared.close()
