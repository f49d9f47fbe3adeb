"""The board and the wiki go on, whatever becomes of the evidence."""

import asyncio
import os
import signal
import sys
import threading
from pathlib import Path

import pytest

import kit
from kit.errors import BucketError, InputError, ServerError
from kit.store.catalog import Catalog
from kit.store.store import Store
from tests.kernel import wait_until
from tests.stores import open_store
from tests.team.helpers import TOKEN, Cable, add, listening, replica

pytestmark = pytest.mark.anyio
PAGE = "---\nthesis: Sound.\n---\n{}"


@pytest.fixture(autouse=True)
def token(monkeypatch):
    monkeypatch.setenv("FULL", TOKEN)


async def submit(client, text):
    task = await client.call("heocode_handoff", {"description": text})
    return await client.call("heocode_submit", {"task_id": task["task_id"], "result": text, "agent": "ann"})


async def cited(client):
    return (await (await client.evidence.snapshot("ACME")).cite("Sales rose")).markdown


@pytest.mark.parametrize("path", ["/mcp", "/sse"])
async def test_evidence_calls_that_fill_every_thread_and_place_keep_nobody_else_out(path, monkeypatch):
    monkeypatch.setattr("kit.server.lanes.THREADS", 2)
    monkeypatch.setenv("KIT_MAX_CALLS", "2")
    add(open_store(), "ACME", {"a.txt": "one"})
    release, inside, inventory = threading.Event(), [], Catalog.inventory
    monkeypatch.setattr(
        Catalog, "inventory", lambda *given: (inside.append(1), release.wait(60), inventory(*given))[-1]
    )
    with listening() as server:
        url = server.url.replace("/mcp", path)
        async with kit.connect(url, token_env="FULL") as busy:
            stuck = asyncio.gather(*(busy.call("raw_list", {"ticker": "ACME"}) for _ in range(2)))
            try:
                await asyncio.to_thread(wait_until, lambda: len(inside) == 2)
                async with kit.connect(url, token_env="FULL") as client:
                    assert (await submit(client, "Done."))["status"] == "completed"
                    await client.wiki.write("ACME", PAGE.format("Notes."))
                    assert len(await client.wiki.search("notes")) == 1
                assert not stuck.done()
            finally:
                release.set()
            await stuck


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="it finds the server's child in /proc")
async def test_the_evidence_process_can_stall_or_die_and_ends_with_the_server(tmp_path):
    add(Store(tmp_path / "team"), "ACME", {"a.txt": "Sales rose."})
    search = ("evidence_search", {"ticker": "ACME", "query": "sales"})

    def worker():
        for status in Path("/proc").glob("[0-9]*/stat"):
            try:
                if int(status.read_text().rpartition(")")[2].split()[1]) == server.process.pid:
                    return int(status.parent.name)
            except OSError:
                continue
        raise AssertionError("The server has no child.")

    with replica(tmp_path / "team", KIT_PATIENCE_MS="100") as server:
        async with kit.connect(server.url, token_env="FULL") as client:
            citation = await cited(client)
            wrong = citation.replace("Sales rose", "Sales fell")
            assert (await submit(client, wrong))["problems"]
            with pytest.raises(InputError, match="cursor"):
                await client.call(search[0], search[1] | {"cursor": "none"})
            os.kill(first := worker(), signal.SIGSTOP)
            try:
                stuck = asyncio.create_task(client.call(*search))
                reply = await submit(client, citation)
                assert reply["status"] == "completed" and "not checked" in reply["warning"]
                reply = await client.call("wiki_write", {"ticker": "ACME", "markdown": PAGE.format(wrong)})
                assert reply["citations_ok"] is None and "not checked" in reply["warning"]
            finally:
                os.kill(first, signal.SIGKILL)
            with pytest.raises(ServerError, match="evidence process ended"):
                await stuck
            assert (await client.call(*search))["matches"]
        second = Path(f"/proc/{worker()}/cmdline")

    def has_ended():
        try:
            return not second.read_bytes()
        except OSError:
            return True

    await asyncio.to_thread(wait_until, has_ended)


@pytest.mark.team
@pytest.mark.slow
async def test_with_a_frozen_bucket_the_wiki_says_how_old_it_is_and_saves_nothing(bucket, home, monkeypatch):
    add(open_store(), "ACME", {"a.txt": "Sales rose."})
    async with kit.connect() as own:
        citation = await cited(own)
        await own.wiki.write("ACME", PAGE.format(citation))
    with (
        Cable(os.environ["AWS_ENDPOINT_URL"]) as cable,
        replica(home.with_name("team"), AWS_ENDPOINT_URL=cable.url, KIT_PATIENCE_MS="300") as server,
    ):
        monkeypatch.delenv("KIT_STORE")
        monkeypatch.setenv("KIT_PATIENCE_MS", "100")
        async with kit.connect(server.url, token_env="FULL") as client:
            await client.wiki.search("sound")
            cable.become("silent")
            page = await client.wiki.read("ACME")
            assert page.thesis == "Sound." and not page.ok and "may be out of date" in str(page)
            for result in (
                client.wiki.search("sound"),
                client.wiki.neighbors("ACME"),
                client.wiki.graph("ACME"),
            ):
                assert "may be out of date" in str(await result)
            with pytest.raises(BucketError):
                await client.wiki.read("NONE")
            with pytest.raises(BucketError, match="Nothing was saved"):
                await client.wiki.write("NEW", PAGE.format("Notes."))
            assert (await submit(client, citation))["status"] == "completed"
            cable.become("up")
            async with asyncio.timeout(60):
                while "warning" in await client.call("wiki_read", {"ticker": "ACME"}):
                    await asyncio.sleep(0.05)
