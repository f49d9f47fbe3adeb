"""Writes the generated pages of docs/: `python -m tests.docs.reference`."""

import asyncio
import json
import os
from pathlib import Path
from unittest.mock import patch

import kit
from tests.docs.api import api
from tests.docs.names import names
from tests.docs.verbs import commands

DOCS = Path(__file__).resolve().parents[2] / "docs"
INTRODUCTION = """\
# Tool reference

Generated from the server by `python -m tests.docs.reference`. A reply is one text block of JSON. Bad or
unknown arguments get JSON-RPC `-32602`. Something that does not exist gets `available: false` and a `reason`.
Any other failure has `isError`, with the message in `error` and its class in `kind`.
"""


def kind(schema):
    if "enum" in schema:
        return ", ".join(f"`{value}`" for value in schema["enum"])
    name = schema.get("type") or " or ".join(kind(choice) for choice in schema.get("anyOf", ())) or "any"
    return f"{name}, {schema.get('minimum', 0):,} to {schema['maximum']:,}" if "maximum" in schema else name


def effects(hints):
    if hints.read_only_hint:
        return "Read-only."
    said = ["Destructive" if hints.destructive_hint else "Writes, not destructive"]
    said += ["idempotent"] if hints.idempotent_hint else []
    said += ["reaches other services"] if hints.open_world_hint else []
    return "; ".join(said) + "."


def section(tool):
    lines = [
        f"## {tool.name}",
        "",
        f"{tool.description} {effects(tool.annotations)}",
    ]
    if parameters := tool.input_schema["properties"]:
        lines += ["", "| Parameter | Type | Default | Meaning |", "|---|---|---|---|"]
    for name, schema in parameters.items():
        default = f"`{json.dumps(schema['default'])}`" if "default" in schema else ""
        default = "required" if name in tool.input_schema.get("required", ()) else default
        meaning = schema.get("description", "").replace("|", "\\|")
        lines.append(f"| `{name}` | {kind(schema)} | {default} | {meaning} |")
    return "\n".join(lines) + "\n"


async def tool_page():
    with patch.dict(os.environ, HYPA_LETTA_ENABLE_MCP_PROXY="1"):
        async with kit.connect("demo") as client:
            tools = await client.tools()
    return "\n".join([INTRODUCTION, *(section(tools[name]) for name in sorted(tools))])


async def generated_pages():
    return {"api.md": api(), "commands.md": commands(), "names.md": names(), "tools.md": await tool_page()}


if __name__ == "__main__":
    for name, text in asyncio.run(generated_pages()).items():
        (DOCS / name).write_text(text, encoding="utf-8")
