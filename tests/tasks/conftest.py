import json
import time
from contextlib import AsyncExitStack, closing

import mcp
import mcp_types
import pytest

from kit.server.app import build_server
from kit.server.workspace import Workspace
from kit.store.store import Store
from tests.databases import database_url  # noqa: F401
from tests.tasks.waiting import waiters  # noqa: F401


class Refused(Exception):
    pass


class Agent:
    """A bare MCP client: `await agent.claim(...)` calls heocode_claim with just those arguments."""

    def __init__(self, session):
        self.session = session

    def __getattr__(self, name):
        async def call(**arguments):
            result = await self.session.call_tool(f"heocode_{name}", arguments)
            reply = json.loads(result.content[0].text)
            if result.is_error:
                raise Refused(reply["error"])
            return reply

        return call

    async def ids(self, **arguments):
        return [task["id"] for task in (await self.get_tasks(**arguments))["tasks"]]

    async def task(self, task_id):
        return (await self.get_tasks(task_id=task_id))["tasks"][0]


def mcp_client(server, name, **options):
    return mcp.Client(server, client_info=mcp_types.Implementation(name=name, version="1"), **options)


@pytest.fixture
async def agents(home, database_url):  # noqa: F811
    """Opens agents that each have a server of their own, as over stdio, on one board."""
    async with AsyncExitStack() as cleanup:

        async def connect(*names, **options):
            opened = []
            for name in names:
                workspace = cleanup.enter_context(closing(Workspace(Store(home), **options)))
                session = await cleanup.enter_async_context(mcp_client(build_server(workspace), name))
                opened.append(Agent(session))
            return opened

        yield connect


@pytest.fixture
def clock(monkeypatch):
    """`clock(60)` moves the time of day on by a minute."""
    real, skipped = time.time, []
    monkeypatch.setattr(time, "time", lambda: real() + sum(skipped))
    return skipped.append
