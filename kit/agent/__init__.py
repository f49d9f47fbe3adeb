"""Agents: plain functions that return their instructions, and the runtime that runs them.

def analyst():
    use_model("anthropic/claude-sonnet-4.6")
    return use_research() + " Answer in three bullets."

result = await run(analyst, "Who makes ACME's wafers?")
"""

from kit.agent.declarations import Tool, define_mcp_server, define_subagent, define_tool, tool
from kit.agent.hooks import (
    use_input,
    use_mcp_server,
    use_model,
    use_session_data,
    use_subagent,
    use_tool,
    use_verification,
)
from kit.agent.models import ScriptedModel, call
from kit.agent.research import researcher, use_research
from kit.agent.research_tools import ask_user
from kit.agent.results import Run
from kit.agent.running import replay, run
from kit.agent.session import ToolContext
from kit.agent.values import AgentError, Input, Question
from kit.agent.worker import work
from kit.connections import Connection, bearer, define_connection, use_secret

__all__ = [
    "AgentError",
    "Connection",
    "Input",
    "Question",
    "Run",
    "ScriptedModel",
    "Tool",
    "ToolContext",
    "ask_user",
    "bearer",
    "call",
    "define_connection",
    "define_mcp_server",
    "define_subagent",
    "define_tool",
    "replay",
    "researcher",
    "run",
    "tool",
    "use_input",
    "use_mcp_server",
    "use_model",
    "use_research",
    "use_secret",
    "use_session_data",
    "use_subagent",
    "use_tool",
    "use_verification",
    "work",
]
