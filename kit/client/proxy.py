"""The client's half of `hypa_mcp_proxy`: the configured servers, reached as `kit.connect` reaches them."""

import asyncio
import atexit
import re
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from kit import settings
from kit.client.transport.caller import Caller
from kit.client.transport.loop import gather, on_loop
from kit.client.transport.options import Options
from kit.client.transport.pool import Pool
from kit.errors import InputError, KitError, NotFoundError, ServerTimeoutError, nearest
from kit.parameters import first_problem

MOST_FOUND = 20
NAME_WEIGHT = 3
_pools: dict[str, Pool[Caller]] = defaultdict(lambda: Pool(Caller.connected))


@atexit.register
def close_upstreams() -> None:
    while _pools:
        _pools.popitem()[1].close()


class _ConfiguredServer(BaseModel, extra="forbid", defer_build=True):
    url: str | None = None
    command: str | None = None
    args: list[str] = []
    token_env: str | None = None
    type: str | None = None


class _Configuration(BaseModel, defer_build=True):
    servers: dict[str, _ConfiguredServer] = Field(alias="mcpServers")


def _configured(allow_paid: bool) -> dict[str, Options]:
    """The file is the user's own and never the project's, since a server can be a command to run."""
    from kit.documents import decode_text

    path = Path(settings.text("KIT_MCP_SERVERS") or settings.home() / "mcp.json").expanduser()
    remedy = 'Write {"mcpServers": {"NAME": {"url": "...", "token_env": "..."}}}, or give command and args.'
    try:
        servers = _Configuration.model_validate_json(decode_text(path.read_bytes())).servers
    except OSError as error:
        raise NotFoundError(f"No servers are configured in {path}: {error.strerror}. {remedy}") from None
    except ValidationError as error:
        raise InputError(
            f"{path} is not valid at {first_problem(error, 'its top level')}. {remedy}"
        ) from None
    options = {}
    for name, server in servers.items():
        if bool(server.url) == bool(server.command):
            raise InputError(f"The server {name} in {path} needs either a url or a command. {remedy}")
        target = server.url or (server.command or "", *server.args)
        options[name] = Options(target, server.token_env, lock=False, allow_paid=allow_paid)
    return options


@asynccontextmanager
async def _reaching(name: str, options: Options, *, fresh: bool = False) -> AsyncIterator[Caller]:
    seconds = settings.whole_number("HYPA_LETTA_MCP_PROXY_TIMEOUT_MS", 10_000) / 1000
    try:
        async with asyncio.timeout(seconds):
            if fresh:
                caller = await Caller.connected(options)
                try:
                    yield caller
                finally:
                    await caller.close()
            else:
                # A pool for each server, so that one that hangs while connecting holds up no other.
                yield await _pools[name].get(options)
    except TimeoutError:
        raise ServerTimeoutError(
            f"{name} gave no reply in {seconds:g} s. A call may still have run, and was not sent again. "
            "To wait longer, raise HYPA_LETTA_MCP_PROXY_TIMEOUT_MS."
        ) from None


@on_loop
async def call_upstream(
    action: str,
    server: str | None,
    tool: str | None,
    query: str | None,
    arguments: dict[str, Any] | None,
    *,
    allow_paid: bool,
) -> dict[str, Any]:
    needed = {
        "invoke": {"server": server, "tool": tool},
        "schema": {"server": server},
        "search": {"query": query},
    }
    if missing := [name for name, value in needed.get(action, {}).items() if not value]:
        raise InputError(f"{action} needs {' and '.join(missing)}. Use action=list to see the servers.")
    servers = _configured(allow_paid)
    if server is None:
        if action == "list":
            return {"servers": list(servers)}
    elif server in servers:
        servers = {server: servers[server]}
    else:
        raise NotFoundError(f"No server is configured under that name. {nearest(server, servers)}")

    if action == "auth_check":
        return {"servers": await gather(*(_check(*item) for item in servers.items()))}
    if server is None or action == "search":
        return await _search(servers, query or "")
    async with _reaching(server, servers[server]) as caller:
        if action == "invoke":
            return {"server": server, "tool": tool, "result": await caller.call(tool or "", arguments)}
        tools = await caller.connection.tools()
    if action == "list":
        return {
            "server": server,
            "tools": [{"name": name, "description": _gist(t.description)} for name, t in tools.items()],
        }
    if tool and tool not in tools:
        raise NotFoundError(f"{server} has no tool {tool}. {nearest(tool, tools)}")
    described = [
        {"name": name, "description": t.description, "input_schema": t.input_schema}
        for name, t in tools.items()
        if tool in (None, name)
    ]
    return {"server": server, "tools": described}


def _gist(description: str | None) -> str:
    return re.split(r"(?<=\.)\s", description or "", maxsplit=1)[0][:200]


async def _check(name: str, options: Options) -> dict[str, Any]:
    """A connection of its own, since one that is kept open says nothing of the token now."""
    try:
        async with _reaching(name, options, fresh=True) as caller:
            return {"server": name, "ok": True, "tools": len(await caller.connection.tools())}
    except KitError as error:
        return {"server": name, "ok": False, "kind": type(error).__name__, "reason": str(error)}


async def _search(servers: dict[str, Options], query: str) -> dict[str, Any]:
    words = set(re.findall(r"[^\W_]+", query.lower()))
    scored: list[tuple[int, dict[str, str]]] = []
    skipped = []

    async def look_in(server: str) -> None:
        try:
            async with _reaching(server, servers[server]) as caller:
                tools = await caller.connection.tools()
        except KitError as error:
            skipped.append({"server": server, "reason": str(error)})
            return
        for name, tool in tools.items():
            in_name = sum(word in name.lower() for word in words)
            in_description = sum(word in (tool.description or "").lower() for word in words)
            if score := NAME_WEIGHT * in_name + in_description:
                scored.append(
                    (score, {"server": server, "name": name, "description": _gist(tool.description)})
                )

    await gather(*map(look_in, servers))
    scored.sort(key=lambda item: (-item[0], item[1]["server"], item[1]["name"]))
    return {
        "tools": [tool for _, tool in scored[:MOST_FOUND]],
        "truncated": len(scored) > MOST_FOUND,
        "skipped": skipped,
    }
