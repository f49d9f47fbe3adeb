"""Turning a typed function into an MCP tool."""

import asyncio
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, get_type_hints

import mcp_types
from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model

from kit.errors import InputError
from kit.server.workspace import Call, Workspace

Ticker = Annotated[str, Field(description="The company's ticker, in any letter case.", max_length=64)]
Form = Annotated[str | None, Field(description="Only filings of this form, such as 10-K.")]
Year = Annotated[int | None, Field(description="Only filings for this fiscal year.")]


@dataclass
class ServerTool:
    function: Callable[..., Any]
    read_only: bool
    offered: Callable[[Workspace], bool]
    reads_with: Mapping[str, Any]

    def for_readers(self) -> "ServerTool | None":
        """The tool as a read-only token gets it."""
        return replace(self, read_only=True) if self.read_only or self.reads_with else None

    @property
    def name(self) -> str:
        return self.function.__name__

    @cached_property
    def _arguments(self) -> type[BaseModel]:
        hints = get_type_hints(self.function, include_extras=True)
        _, *parameters = inspect.signature(self.function).parameters.values()
        fields: dict[str, Any] = {
            p.name: (hints[p.name], ... if p.default is p.empty else p.default) for p in parameters
        }
        return create_model(self.name, __config__=ConfigDict(extra="forbid", strict=True), **fields)

    @cached_property
    def listing(self) -> mcp_types.Tool:
        schema = self._arguments.model_json_schema()
        del schema["title"]
        schema["properties"] = {name: _plain(field) for name, field in schema["properties"].items()}
        return mcp_types.Tool(
            name=self.name,
            description=" ".join((self.function.__doc__ or "").split()),
            input_schema=schema,
            annotations=mcp_types.ToolAnnotations(read_only_hint=self.read_only),
        )

    async def run(self, call: Call, arguments: dict[str, Any]) -> Any:
        # Models often send null for an argument that they mean to leave out.
        fields = self._arguments.model_fields
        given = {name: value for name, value in arguments.items() if value is not None or name not in fields}
        try:
            checked = vars(self._arguments.model_validate(given))
        except ValidationError as error:
            problems = "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:5])
            raise InputError(
                f"Bad arguments for {self.name} ({problems}). It takes: {', '.join(fields) or 'none'}."
            ) from None
        if self.read_only:
            checked.update(self.reads_with)
        if inspect.iscoroutinefunction(self.function):
            return await self.function(call, **checked)
        return await asyncio.to_thread(self.function, call, **checked)


def tool(
    *,
    read_only: bool,
    offered: Callable[[Workspace], bool] = lambda _: True,
    reads_with: Mapping[str, Any] | None = None,
) -> Callable[[Callable[..., Any]], ServerTool]:
    """Declare a tool. Its docstring is its description, and what it returns is sent as JSON.

    A plain function runs in a worker thread. An async one runs on the event loop, and must not block it.
    InputError becomes JSON-RPC -32602, NotFoundError `available: false`, and other KitErrors `isError`.
    `reads_with` gives arguments under which a writing tool only reads. A read-only token always gets those.
    """
    return lambda function: ServerTool(function, read_only, offered, reads_with or {})


def _plain(field: dict[str, Any]) -> dict[str, Any]:
    """Show an optional argument as its own type, which more clients understand than a union with null."""
    field = {key: value for key, value in field.items() if key != "title" and value is not None}
    kinds = [kind for kind in field.get("anyOf", ()) if kind != {"type": "null"}]
    if len(kinds) == 1:
        del field["anyOf"]
        return {**kinds[0], **field}
    return field
