"""Turning a typed function into an MCP tool."""

import asyncio
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any

import mcp_types
from pydantic import Field

from kit.parameters import TypedParameters
from kit.server.workspace import Call, Workspace

Ticker = Annotated[str, Field(description="The company's ticker, in any letter case.", max_length=64)]


@dataclass
class ServerTool:
    function: Callable[..., Any]
    read_only: bool
    destructive: bool
    idempotent: bool
    open_world: bool
    offered: Callable[[Workspace], bool]
    reads_with: Mapping[str, Any]
    first: Callable[[Call], object] = lambda call: call
    """What the function takes before its arguments."""

    def for_readers(self) -> "ServerTool | None":
        """The tool as a read-only token gets it."""
        return replace(self, read_only=True) if self.read_only or self.reads_with else None

    @property
    def name(self) -> str:
        return self.function.__name__

    @cached_property
    def _parameters(self) -> TypedParameters:
        _call, *parameters = inspect.signature(self.function).parameters.values()
        return TypedParameters(self.name, self.function, parameters)

    @cached_property
    def listing(self) -> mcp_types.Tool:
        schema = self._parameters.schema()
        schema["properties"] = {name: _plain(field) for name, field in schema["properties"].items()}
        return mcp_types.Tool(
            name=self.name,
            description=" ".join((self.function.__doc__ or "").split()),
            input_schema=schema,
            annotations=mcp_types.ToolAnnotations(
                read_only_hint=self.read_only,
                destructive_hint=self.destructive and not self.read_only,
                idempotent_hint=self.idempotent or self.read_only,
                open_world_hint=self.open_world,
            ),
        )

    async def run(self, call: Call, arguments: dict[str, Any]) -> Any:
        # The schema shows no null, so one always stands for an argument that is left out.
        checked = self._parameters.check({name: v for name, v in arguments.items() if v is not None})
        if self.read_only:
            checked.update(self.reads_with)
        if inspect.iscoroutinefunction(self.function):
            return await self.function(self.first(call), **checked)
        return await asyncio.to_thread(self.function, self.first(call), **checked)


def tool(
    *,
    read_only: bool,
    destructive: bool = True,
    idempotent: bool = False,
    open_world: bool = False,
    offered: Callable[[Workspace], bool] = lambda _: True,
    reads_with: Mapping[str, Any] | None = None,
) -> Callable[[Callable[..., Any]], ServerTool]:
    """Declare a tool. Its docstring is its description, and what it returns is sent as JSON.

    A plain function runs in a worker thread. An async one runs on the event loop, and must not block it.
    InputError becomes JSON-RPC -32602, NotFoundError `available: false`, and other KitErrors `isError`.
    `reads_with` gives arguments under which a writing tool only reads. A read-only token always gets those.

    Hosts ask for permission by the effects. A writing tool is `destructive` unless it only adds, and
    `idempotent` if a second call changes nothing more. `open_world` means that it reaches other services.
    """
    return lambda function: ServerTool(
        function, read_only, destructive, idempotent, open_world, offered, reads_with or {}
    )


def _plain(field: dict[str, Any]) -> dict[str, Any]:
    """Show an optional argument as its own type, which more clients understand than a union with null."""
    field = {key: value for key, value in field.items() if value is not None}
    kinds = [kind for kind in field.get("anyOf", ()) if kind != {"type": "null"}]
    if len(kinds) == 1:
        del field["anyOf"]
        return {**kinds[0], **field}
    return field
