"""Tools that keep an agent's context small."""

from typing import Annotated, Any, Literal

from pydantic import Field

from kit.server.tool import tool
from kit.server.workspace import Call

MaxTokens = Annotated[int | None, Field(description="The most tokens that the text may take.", ge=1)]


@tool(read_only=True)
def hypa_diagnostics(call: Call) -> dict[str, Any]:
    """How compaction is set up, the last command rewrite, and the calls and tokens saved in this session."""
    from kit.compact.diagnostics import Diagnostics

    # The commands of the server's owner are not for callers who may not read the owner's files.
    return Diagnostics(call.store.home, with_commands=call.workspace.project_root is not None).report


@tool(read_only=True)
def hypa_read(
    call: Call,
    path: Annotated[
        str,
        Field(
            description="A handle from compacted output, or a path in the project. "
            "End it in :10-40 for those lines, or :c1-2000 for those characters.",
            max_length=4096,
        ),
    ],
    mode: Annotated[
        Literal["smart", "full", "outline", "signatures", "pruned"],
        Field(
            description="full is unaltered; pruned drops comments and noise; outline and signatures list "
            "definitions or sections with their lines; smart takes the fullest of these that is short."
        ),
    ] = "smart",
    max_tokens: MaxTokens = None,
) -> dict[str, Any]:
    """Read back what compaction left out, or read a project file. When `next` is set, pass it as the path to
    read on."""
    from kit.compact.reading import read

    return read(path, mode, max_tokens, root=call.workspace.project_root, home=call.store.home)


@tool(read_only=True, offered=lambda workspace: workspace.project_root is not None)
def hypa_search(
    call: Call,
    query: Annotated[str, Field(description="What to find.", min_length=1, max_length=2000)],
    scope: Annotated[
        Literal["project", "session", "code", "docs"],
        Field(description="Every file, the originals of compacted output, source files, or documents."),
    ] = "project",
    kind: Annotated[
        Literal["text", "regex", "symbol"],
        Field(
            description="Words in any case, a Python regular expression, or a definition's or heading's name."
        ),
    ] = "text",
    max: Annotated[int, Field(description="The most matches to return.", ge=1, le=1000)] = 20,
) -> dict[str, Any]:
    """Find lines or definitions. Each match has a path and a line that hypa_read takes. Files under `skipped`
    were not searched."""
    from kit.compact.search import search

    assert call.workspace.project_root is not None
    return search(query, scope, kind, max, root=call.workspace.project_root, home=call.store.home)


# It saves the original on the server's disk.
@tool(read_only=False, destructive=False, idempotent=True)
def hypa_compress(
    call: Call,
    text: Annotated[str, Field(description="The output to shorten.")],
    kind: Annotated[
        Literal["shell-output", "log", "code", "generic"] | None,
        Field(description="What the text is. By default that is recognised from it."),
    ] = None,
    max_tokens: MaxTokens = None,
) -> dict[str, Any]:
    """Shorten text, keeping its distinct failures, changed lines and locators. Omissions are marked, and
    hypa_read gives them back from the handle."""
    from kit.compact.engine import compact

    return compact(text, kind=kind, max_tokens=max_tokens, home=call.store.home)._asdict()
