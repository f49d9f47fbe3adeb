"""Writes docs/tools.md from the server's own tool list: `python -m tests.docs.reference`."""

import asyncio
import json
import os
from pathlib import Path
from unittest.mock import patch

import kit

PAGE = Path(__file__).resolve().parents[2] / "docs/tools.md"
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


async def reference():
    with patch.dict(os.environ, HYPA_LETTA_ENABLE_MCP_PROXY="1"):
        async with kit.connect("demo") as client:
            tools = await client.tools()
    return "\n".join([INTRODUCTION, *(section(tools[name]) for name in sorted(tools))])


if __name__ == "__main__":
    PAGE.write_text(asyncio.run(reference()), encoding="utf-8")
