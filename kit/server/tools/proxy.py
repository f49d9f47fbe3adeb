"""One tool that stands for the tools of other MCP servers, so that their schemas cost no context."""

from typing import Annotated, Any, Literal

from pydantic import Field

from kit.compact.diagnostics import proxy_enabled
from kit.errors import NotAllowedError
from kit.server.tool import tool
from kit.server.workspace import Call


@tool(
    read_only=False,
    destructive=True,
    open_world=True,
    offered=lambda workspace: workspace.upstream is not None and proxy_enabled(),
)
async def hypa_mcp_proxy(
    call: Call,
    action: Annotated[
        Literal["list", "search", "schema", "invoke", "auth_check"],
        Field(
            description="list names the servers, or one server's tools; search finds tools; schema describes "
            "them; invoke calls one; auth_check tries the connection."
        ),
    ],
    server: Annotated[str | None, Field(description="A configured server's name.", max_length=200)] = None,
    tool: Annotated[str | None, Field(description="For schema and invoke: the tool.", max_length=200)] = None,
    query: Annotated[str | None, Field(description="For search: words to look for.", max_length=500)] = None,
    arguments: Annotated[
        dict[str, Any] | None, Field(description="For invoke: the tool's arguments.")
    ] = None,
) -> Any:
    """Find and call the tools of the MCP servers that this server's owner has configured."""
    workspace = call.workspace
    if workspace.offline or workspace.upstream is None:
        raise NotAllowedError("This server is offline, so it reaches no other. Start it without --offline.")
    return await workspace.upstream(action, server, tool, query, arguments, allow_paid=workspace.allow_paid)
