import sys
from pathlib import Path
from typing import Literal

from cyclopts import App

from kit.commands._files import read_text
from kit.commands._session import DEFAULTS, FreeText, VerbSession
from kit.display import Result

hypa = App(
    help="Show what compaction has saved, or read back what it left out.\n\n"
    "Example: `kit hypa read hypa:3f9a1c2b7d:10-40`",
    version_flags=[],
)


@hypa.default
def diagnostics(*, session: VerbSession = DEFAULTS) -> Result:
    from kit.compact.diagnostics import Diagnostics

    return Diagnostics()


@hypa.command
def read(
    path: str,
    /,
    *,
    mode: Literal["smart", "full", "outline", "signatures", "pruned"] = "full",
    max_tokens: int | None = None,
    session: VerbSession = DEFAULTS,
) -> Result:
    """Read a saved original, or a file under the working folder.

    Example: `kit hypa read kit/cli.py --mode outline`

    Args:
        path: A handle or a path. End it in :10-40 for those lines, or :c1-2000 for those characters.
        mode: How much of it to show.
        max_tokens: The most that the text may take.
    """
    from kit.compact import reading
    from kit.compact.results import ToolReport

    reply = reading.read(path, mode, max_tokens, root=Path.cwd(), home=None)
    return ToolReport(reply, reply["text"], reply["next"] and f"[… read on: kit hypa read {reply['next']}]")


@hypa.command
def search(
    query: FreeText,
    /,
    *,
    scope: Literal["project", "session", "code", "docs"] = "project",
    kind: Literal["text", "regex", "symbol"] = "text",
    max: int = 20,
    session: VerbSession = DEFAULTS,
) -> Result:
    """Search the files under the working folder, or the saved originals.

    Example: `kit hypa search timeout --scope session`

    Args:
        query: What to find.
        scope: Where to look. The session is the saved originals.
        kind: How to read the query.
        max: The most matches to show.
    """
    from kit.compact.results import ToolReport
    from kit.compact.search import search

    reply = search(query, scope, kind, max, root=Path.cwd(), home=None)
    return ToolReport(
        reply,
        "\n".join(f"{match['path']}:{match['line']}: {match['text']}" for match in reply["matches"])
        or "No matches.",
        reply.get("reason") or (reply["truncated"] and "There are more. Raise --max to see them."),
        reply["total_skipped"]
        and f"{reply['total_skipped']} files have no readable text. --json names them.",
    )


@hypa.command
def compress(
    file: Path | None = None,
    /,
    *,
    kind: str | None = None,
    max_tokens: int | None = None,
    session: VerbSession = DEFAULTS,
) -> Result:
    """Compact a file, or standard input.

    Example: `kit hypa compress build.log --max-tokens 500`

    Args:
        file: The file to read.
        kind: A reducer's name, such as log or code. By default it is recognised from the text.
        max_tokens: The most that the output may take.
    """
    from kit.compact.engine import compact
    from kit.compact.results import Output
    from kit.compact.shell import READER
    from kit.documents import decode_text

    text = read_text(file) if file else decode_text(sys.stdin.buffer.read())
    return Output(compact(text, kind=kind, max_tokens=max_tokens, reader=READER))
