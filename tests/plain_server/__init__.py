"""A second MCP server, on the standard library alone, that acts as the hosted service's guide describes.

    with PlainServer() as server:
        server.publish("ACME", {"10-K/2025.htm": b"<p>...</p>"})     # returns the version
        monkeypatch.setenv("PLAIN_TOKEN", server.token)
        client = await kit.connect(server.url, token_env="PLAIN_TOKEN")

Tools: define `tool_NAME` in a subclass, or call `server.add_tool(function)`. Its parameters are the schema.
It returns the JSON reply or a `Response`, or raises `Unavailable` or `RpcError`.

Faults: `server.on_mcp` and `server.on_file` are lists of hooks, `hook(request, proceed)`. A hook returns a
`Response`: its own, or `proceed()` changed as it likes. None leaves the request to the next hook.

    server.fail("evidence_read", Response(503), times=2)             # a tool, or a method such as tools/list
    server.fail_file("a.htm", lambda request, proceed: replace(proceed(), cut_after=10))
    server.fail("gather", HANG)

Records: `calls` counts tools and other methods, faulted or not, and `downloads` counts paths. `requests` and
`file_requests` hold every request.
"""

from tests.plain_server.messages import (
    DROP,
    HANG,
    FileRequest,
    McpRequest,
    Response,
    RpcError,
    Unavailable,
    json_response,
    rpc_error,
)
from tests.plain_server.server import LEGACY, MODERN, PlainServer

__all__ = [
    "DROP",
    "HANG",
    "LEGACY",
    "MODERN",
    "FileRequest",
    "McpRequest",
    "PlainServer",
    "Response",
    "RpcError",
    "Unavailable",
    "json_response",
    "rpc_error",
]
