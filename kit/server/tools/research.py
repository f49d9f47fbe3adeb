"""The research tools, over this server's store."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from kit.analysis.memos.sources import Sources
from kit.research import tools
from kit.research.evidence import Evidence
from kit.server.tool import ServerTool, tool
from kit.server.workspace import Call


def _evidence(call: Call) -> Evidence:
    return Evidence(Sources(call.store, call.catalog))


def _served(function: Callable[..., Any]) -> ServerTool:
    return replace(tool(read_only=True)(function), first=_evidence)


kit_list, kit_retrieve, kit_screen, kit_read, kit_figures, kit_diff, kit_verify = map(_served, tools.TOOLS)
