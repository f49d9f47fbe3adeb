"""Which tool a call really reaches, for the rules on paid calls."""

from collections.abc import Mapping
from typing import Any


def tool_reached(tool: str, arguments: Any) -> str:
    """The tool behind any proxies. A proxy may have leave of its own to spend, which is not its caller's."""
    while tool == "hypa_mcp_proxy" and isinstance(arguments, Mapping) and arguments.get("action") == "invoke":
        tool, arguments = str(arguments.get("tool")), arguments.get("arguments")
    return tool
