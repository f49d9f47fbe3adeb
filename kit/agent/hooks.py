"""Rendering an agent, and the hooks with which it describes the next model call."""

import inspect
import traceback
from collections.abc import Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from kit.agent.declarations import Agent, McpServer, Subagent, Tool, find, subagent_of
from kit.agent.models import ScriptedModel
from kit.agent.values import AgentError, Input, scrubbed
from kit.errors import KitError, NotFoundError

Selected = TypeVar("Selected")


@dataclass
class Render:
    agent: Agent
    input: Input
    data: Mapping[str, Any]
    instructions: str = ""
    model: str | ScriptedModel | None = None
    tools: dict[str, Tool] = field(default_factory=dict)
    subagents: dict[str, Subagent] = field(default_factory=dict)
    servers: dict[str, McpServer] = field(default_factory=dict)
    verifies: bool = False
    over: bool = False
    """A task that the agent started keeps a copy of the context, and must not reach the hooks through it."""


_current: ContextVar[Render | None] = ContextVar("render", default=None)


def name_of(agent: object) -> str:
    return str(getattr(agent, "__name__", None) or getattr(agent, "id", type(agent).__name__))


def check_agent(agent: object) -> None:
    if not callable(agent) or inspect.iscoroutinefunction(agent):
        raise AgentError(
            "An agent is a plain function that returns its instructions. Put anything async in a tool."
        )


def render(agent: Agent, input: Input, data: Mapping[str, Any]) -> Render:
    check_agent(agent)
    current = Render(agent, input, data)
    token = _current.set(current)
    try:
        instructions: object = agent()
    except KitError:
        raise
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        said = f"{type(error).__name__}: {error} ({Path(place.filename).name}, line {place.lineno})"
        raise AgentError(f"The agent {name_of(agent)} raised {scrubbed(said)}.") from None
    finally:
        current.over = True
        _current.reset(token)
    if not isinstance(instructions, str):
        raise AgentError(
            f"The agent {name_of(agent)} returned {type(instructions).__name__}. Return its instructions."
        )
    current.instructions = scrubbed(instructions)
    return current


def _rendering(hook: str) -> Render:
    current = _current.get()
    if current is None or current.over:
        raise AgentError(
            f"{hook}() works only while an agent is rendered. "
            "Call it in the agent's function, and start that with `await run(agent, text)`."
        )
    return current


def _select(chosen: dict[str, Selected], id: str, declaration: Selected) -> None:
    if chosen.setdefault(id, declaration) != declaration:
        raise AgentError(f"Two different declarations are selected as {id}. Give one another id.")


def use_input() -> Input:
    """This turn's input. It never prompts the user."""
    return _rendering("use_input").input


def use_session_data(key: str | None = None, default: Any = None) -> Any:
    """The session's data as it stands, read-only: all of it, or one key's value."""
    data = _rendering("use_session_data").data
    return data if key is None else data.get(key, default)


def use_model(model: str | ScriptedModel) -> None:
    """Choose the model. A `provider/model` name goes to OpenRouter, unless the run has a base URL."""
    current = _rendering("use_model")
    if not model or not isinstance(model, str | ScriptedModel):
        raise AgentError('use_model takes a name such as "anthropic/claude-sonnet-4.6", or a ScriptedModel.')
    current.model = model


def use_tool(tool: Tool | str) -> None:
    """Let the model call a tool, given as its declaration or its id."""
    current = _rendering("use_tool")
    tool = find(Tool, tool, current.agent.__module__) if isinstance(tool, str) else tool
    if not isinstance(tool, Tool):
        raise AgentError(
            f"{name_of(tool)} is not a declared tool. Put @tool above its function, or pass execute=."
        )
    _select(current.tools, tool.id, tool)


def use_subagent(agent: Subagent | Agent | str) -> None:
    """Let the model hand a task to another agent: a function, its name, or a declaration or its id."""
    current = _rendering("use_subagent")
    if isinstance(agent, str):
        try:
            agent = find(Subagent, agent, current.agent.__module__)
        except NotFoundError:
            if not inspect.isfunction(function := getattr(current.agent, "__globals__", {}).get(agent)):
                raise
            agent = function
    subagent = agent if isinstance(agent, Subagent) else subagent_of(agent)
    _select(current.subagents, subagent.id, subagent)


def use_mcp_server(server: McpServer | str) -> None:
    """Let the model call a declared MCP server's tools, each named `ID__TOOL`."""
    current = _rendering("use_mcp_server")
    server = find(McpServer, server, current.agent.__module__) if isinstance(server, str) else server
    if not isinstance(server, McpServer):
        raise AgentError("use_mcp_server takes what define_mcp_server returned, or its id.")
    _select(current.servers, server.id, server)


def use_verification() -> None:
    """Verify the answer's citations, have the bad ones repaired, and mark whatever stays unverified."""
    _rendering("use_verification").verifies = True
