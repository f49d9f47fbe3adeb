"""Tools, subagents and MCP servers, and finding them again by id."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar, overload

from kit.agent.signatures import Signature
from kit.agent.values import AgentError
from kit.client.transport.naming import command_name, holds_credentials
from kit.connections import Secret
from kit.errors import NotAllowedError, NotFoundError, nearest
from kit.net.secrets import HIDDEN

LONGEST_ID = 64

Agent = Callable[[], str]
Function = Callable[..., Any]
Schema = Mapping[str, Any]


@dataclass(eq=False)
class Tool:
    """Calling it calls its function, with no checks."""

    id: str
    description: str
    function: Function = field(repr=False)
    input: Schema | None = field(default=None, repr=False)
    read_only: bool = False
    paid: bool = False
    compact: bool = True

    def __post_init__(self) -> None:
        # For help(), which would otherwise describe this class.
        self.__doc__ = self.description

    @cached_property
    def signature(self) -> Signature:
        return Signature(self.id, self.function, self.input)

    @cached_property
    def listing(self) -> dict[str, Any]:
        described = {"name": self.id, "description": self.description, "parameters": self.signature.schema}
        return {"type": "function", "function": described}

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **kwargs)


@dataclass(frozen=True)
class Subagent:
    id: str
    description: str
    agent: Agent = field(repr=False)

    def __call__(self) -> str:
        return self.agent()


@dataclass(frozen=True)
class McpServer:
    id: str
    target: str | tuple[str, ...]
    token_env: str | None
    tools: tuple[str, ...] | None


Declared = TypeVar("Declared", Tool, Subagent, McpServer)
_declared: dict[type, dict[str, dict[str | None, Any]]] = {Tool: {}, Subagent: {}, McpServer: {}}


def _declare(declaration: Declared, module: str | None) -> Declared:
    by_module = _declared[type(declaration)].setdefault(declaration.id, {})
    by_module.pop(module, None)
    by_module[module] = declaration
    return declaration


def find(kind: type[Declared], id: str, module: str | None) -> Declared:
    """The declaration with this id: the one in `module` if there is one, else the newest."""
    if not (by_module := _declared[kind].get(id)):
        raise NotFoundError(
            f"No {kind.__name__} is declared as {id!r}. Declare one with id={id!r}, "
            f"or import the module that does, before the run. {nearest(id, _declared[kind])}"
        )
    found: Declared = by_module.get(module) or next(reversed(by_module.values()))
    return found


def as_id(name: str) -> str:
    """The nearest name that models' servers take for a tool's."""
    return re.sub(r"[^\w-]", "_", name[:LONGEST_ID], flags=re.ASCII)


def _checked_id(id: object) -> str:
    if not isinstance(id, str) or not id or id != as_id(id):
        raise AgentError(f"{id!r} cannot be an id. Give one of up to {LONGEST_ID} letters, digits, _ and -.")
    return id


@overload
def tool(execute: Function, **options: Any) -> Tool: ...
@overload
def tool(execute: None = None, **options: Any) -> Callable[[Function], Tool]: ...
def tool(  # type: ignore[misc]
    execute: Function | None = None,
    *,
    id: str | None = None,
    description: str | None = None,
    input: Schema | None = None,
    read_only: bool = False,
    paid: bool = False,
    compact: bool = True,
) -> Tool | Callable[[Function], Tool]:
    """Declare a tool: as `@tool`, `@tool(...)` or `tool(id=..., execute=...)`. It may be plain or async.

    Args:
        id: By default the function's name.
        description: By default its docstring.
        input: A JSON Schema. By default it is derived from the type hints.
        read_only: It has no side effect, so a resumed session may run it again.
        paid: It costs money, so it is offered only on a client with allow_paid.
        compact: Shorten a long result.
    """

    def declare(function: Function) -> Tool:
        if not callable(function):
            raise AgentError('A tool needs a function. To name one, write tool(id="name", execute=function).')
        name = _checked_id(id or getattr(function, "__name__", None))
        said = description or inspect.getdoc(function) or ""
        declared = Tool(name, said, function, input, read_only, paid, compact)
        declared.signature.check()
        return _declare(declared, getattr(function, "__module__", None))

    return declare if execute is None else declare(execute)


def define_tool(
    *,
    name: str,
    run: Function | None = None,
    description: str | None = None,
    input: Schema | None = None,
    read_only: bool = False,
    paid: bool = False,
    compact: bool = True,
) -> Any:
    """`tool`, with `name` for `id` and `run` for `execute`."""
    return tool(
        run, id=name, description=description, input=input, read_only=read_only, paid=paid, compact=compact
    )


def subagent_of(agent: Agent, id: str | None = None, description: str | None = None) -> Subagent:
    name = _checked_id(id or getattr(agent, "__name__", None))
    return Subagent(name, description or inspect.getdoc(agent) or f"Hand a task to {name}.", agent)


def define_subagent(agent: Agent, *, id: str | None = None, description: str | None = None) -> Subagent:
    """Give an agent an id and a description other than its name and docstring."""
    return _declare(subagent_of(agent, id, description), getattr(agent, "__module__", None))


def define_mcp_server(
    *,
    id: str,
    url: str | None = None,
    command: Sequence[str] | None = None,
    headers: Mapping[str, Secret] | None = None,
    tools: Sequence[str] | None = None,
) -> McpServer:
    """Declare an MCP server. It is connected when a render first selects it.

    Args:
        url: Its address, or "local" or "demo".
        command: The words that start it, in place of a URL.
        headers: `{"Authorization": bearer(use_secret("NAME"))}`.
        tools: Offer only these of its tools.
    """
    if bool(url) == bool(command) or isinstance(command, str):
        raise AgentError(f"The MCP server {id} needs either a url or a command, as a list of words.")
    words = tuple(map(str, command or ()))
    if HIDDEN in command_name(words) if words else "://" in str(url) and holds_credentials(str(url)):
        raise NotAllowedError(f"The declaration of {id} holds a credential. Refer to it with use_secret.")
    token_env = None
    for name, value in (headers or {}).items():
        if name.lower() != "authorization" or not isinstance(value, Secret) or not value.prefix:
            raise NotAllowedError(
                'An MCP server takes one header: {"Authorization": bearer(use_secret("NAME"))}.'
            )
        token_env = value.name
    only = None if tools is None else (tools,) if isinstance(tools, str) else tuple(tools)
    caller = inspect.stack(0)[1].frame.f_globals.get("__name__")
    return _declare(McpServer(_checked_id(id), url or words, token_env, only), caller)
