import asyncio
import threading
import time
from contextlib import closing
from email.utils import formatdate
from urllib.parse import urlsplit

import pytest

import kit
from kit import errors
from kit.client.transport import connection
from kit.net.retry import Failure, retry_after, retrying
from kit.server.workspace import Workspace
from kit.store.store import Store
from kit.wire import SERVER_NAME
from tests.client.transport.serving import serving
from tests.connections.web import Answer, Web
from tests.net.test_transport import bucket, download
from tests.plain_server import DROP, HANG, PlainServer

pytestmark = pytest.mark.anyio


@pytest.fixture(autouse=True)
def _short_pauses(monkeypatch):
    monkeypatch.setattr("kit.net.retry.FIRST_PAUSE_SECONDS", 0.001)


async def test_one_retry_inside_another_does_not_multiply():
    sent = []

    async def attempt():
        sent.append(1)
        raise Failure(errors.ServerError, "Down.", "Wait.", retries=2, made_progress=len(sent) == 2)

    with pytest.raises(errors.ServerError, match=r"^Down\. It was tried 4 times\. Wait\.$"):
        await retrying(lambda: retrying(attempt))
    assert len(sent) == 4


@pytest.mark.parametrize("send", [download, bucket])
async def test_an_error_counts_the_requests_that_were_sent(send):
    with Web() as web:
        web.routes["*"] = Answer(status=503)
        with pytest.raises(kit.KitError) as raised:
            await send(web.url)
    assert f"tried {len(web.requests)} times" in str(raised.value)


async def test_a_timed_out_task_read_is_sent_as_often_as_the_error_says(home, monkeypatch):
    with PlainServer(token=None) as server:
        for tool in ("heocode_handoff", "heocode_export"):
            server.add_tool(lambda: "done", tool)
        server.fail("heocode_export", HANG, times=None)
        async with kit.connect(server.url) as client:
            await client._caller.connection.tools()
            monkeypatch.setattr(client._caller.connection, "_seconds", 0.2)
            with pytest.raises(errors.ServerTimeoutError, match="tried 2 times"):
                await client.tasks.list()
    assert server.calls["heocode_export"] == 2


@pytest.mark.parametrize("is_kit", [False, True])
async def test_which_task_calls_are_resent(home, is_kit):
    anywhere, on_kit = ["heocode_get_tasks", "heocode_export"], ["heocode_claim", "kit_import_tasks"]
    with PlainServer(token=None) as server:
        async with kit.connect(server.url) as client:
            if is_kit:
                (await client._caller.connection.open()).server_info.name = SERVER_NAME
            for tool in (*anywhere, *on_kit, "heocode_clear"):
                server.add_tool(lambda: "done", tool)
                server.fail(tool, DROP, times=None)
                with pytest.raises(errors.UnreachableError):
                    await client._caller.connection.call(tool, {})
                assert server.calls[tool] == (6 if tool in anywhere or (is_kit and tool in on_kit) else 1)


def test_retry_after_spellings():
    assert retry_after(formatdate(time.time() + 30, usegmt=True)) == pytest.approx(30, abs=2)
    odd = ("", "soon", "0", "-1", "nan", formatdate(0, usegmt=True), "Fri, 31 Dec 99999 23:59:59 GMT")
    assert [retry_after(text) for text in odd] == [None] * len(odd)


@pytest.mark.parametrize("address", ["url", "sse_url"])
async def test_a_task_write_outlasts_a_restart_of_a_kit_server(home, monkeypatch, address):
    monkeypatch.setattr("kit.net.retry.FIRST_PAUSE_SECONDS", 0.1)
    refused, explain = threading.Event(), connection.explain
    monkeypatch.setattr(connection, "explain", lambda *arguments: refused.set() or explain(*arguments))
    with closing(Workspace(Store(home))) as workspace:
        with serving(workspace, token=None) as first:
            client = await kit.connect(getattr(first, address))
        async with client:
            handoff = asyncio.ensure_future(client.tasks.handoff("Read the 10-K"))
            assert await asyncio.to_thread(refused.wait, 10)
            with serving(workspace, token=None, port=urlsplit(first.url).port):
                await handoff
                assert len(await client.tasks.list()) == 1
