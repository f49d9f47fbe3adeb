"""Each agent's entry in the docs, started with the environment that the agent gives a server."""

import json
import os
import re
import shlex
import sys
import tomllib
from pathlib import Path

import mcp
import pytest
import yaml

import kit

DOCS = Path(__file__).parents[2] / "docs"
# From create_env_for_mcp_server in Codex, and _build_safe_env in Hermes.
BOTH_PASS = ("HOME", "PATH", "SHELL", "USER", "LANG", "LC_ALL", "TERM", "TMPDIR")


def blocks(page, language):
    return re.findall(f"(?s)```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"))


def only(names):
    return {name: os.environ[name] for name in names if name in os.environ}


def codex():
    entry = tomllib.loads(*blocks("servers.md", "toml"))["mcp_servers"]["kit"]
    return [entry["command"], *entry["args"]], only([*BOTH_PASS, "LOGNAME", "TZ", *entry["env_vars"]])


def hermes():
    entry = yaml.safe_load(*blocks("servers.md", "yaml"))["mcp_servers"]["kit"]
    # Like expandvars, it leaves ${NAME} as it is where NAME is not set.
    named = {name: os.path.expandvars(value) for name, value in entry.get("env", {}).items()}
    passed = only([*BOTH_PASS, *(name for name in os.environ if name.startswith("XDG_"))])
    return [entry["command"], *entry["args"]], passed | named


def claude():
    line = re.search("claude mcp add kit -- (.*)", "".join(blocks("servers.md", "sh")))[1]
    return shlex.split(line), dict(os.environ)


def opencode():
    return json.loads(*blocks("servers.md", "json"))["mcp"]["servers"]["kit"]["command"], dict(os.environ)


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("agent", "moved_by"),
    [
        (codex, "KIT_HOME"),
        (hermes, "KIT_HOME"),
        pytest.param(codex, "XDG_DATA_HOME", marks=pytest.mark.slow),
        pytest.param(hermes, "XDG_DATA_HOME", marks=pytest.mark.slow),
        pytest.param(claude, "KIT_HOME", marks=pytest.mark.slow),
        pytest.param(opencode, "KIT_HOME", marks=pytest.mark.slow),
    ],
)
async def test_a_documented_entry_reaches_the_users_store(agent, moved_by, tmp_path, monkeypatch):
    monkeypatch.delenv("KIT_HOME")
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    monkeypatch.setenv(moved_by, str(tmp_path / "my data"))
    monkeypatch.setenv("KIT_WIKI", str(tmp_path / "my pages"))
    async with kit.connect() as client:
        await client.tasks.handoff("Read the new 10-K")
        await client.call("wiki_write", {"ticker": "ACME", "markdown": "Wafers are scarce."})
    words, environment = agent()
    server = mcp.StdioServerParameters(command=sys.executable, args=["-m", *words], env=environment)
    async with mcp.Client(server) as started:
        assert "Read the new 10-K" in str(await started.call_tool("heocode_export", {}))
        assert "Wafers are scarce" in str(
            await started.call_tool("wiki_read", {"ticker": "ACME", "full": True})
        )
