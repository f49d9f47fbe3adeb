import json
from typing import Any

from kit.commands._session import DEFAULTS, VerbSession
from kit.errors import InputError


async def call(tool: str, arguments: str = "", /, *, session: VerbSession = DEFAULTS) -> Any:
    """Call any tool of any MCP server.

    Example: `kit call evidence_snapshot '{"ticker": "ACME", "limit": 2}' --server demo`

    Args:
        tool: The tool's name.
        arguments: Its arguments, as a JSON object.
    """
    try:
        values = json.loads(arguments.strip() or "{}")
    except (ValueError, RecursionError) as error:
        raise InputError(
            f'The arguments are not JSON: {error}. Write them like {{"ticker": "ACME"}}.'
        ) from None
    if not isinstance(values, dict):
        raise InputError('The arguments must be a JSON object, like {"ticker": "ACME"}.')
    client = await session.client()
    reply = await client.call(tool, values)
    if tool == "gather" and client._caller.in_process and "call_id" in reply:
        from kit.client.gather.helpers import follow

        # The run lives in this process, and would end with the command.
        await follow(client._caller, reply["call_id"], reply["ticker"])
    return reply
