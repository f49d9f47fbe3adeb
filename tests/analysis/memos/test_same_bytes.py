"""A locator verifies wherever the ticker has those bytes."""

from contextlib import closing

import pytest

import kit
from kit.server.workspace import Workspace
from kit.store.storage import Folder
from kit.store.store import Store
from tests.client.transport.serving import serving
from tests.plain_server import PlainServer
from tests.team.helpers import add

pytestmark = pytest.mark.anyio

PAGE = "<html><p>We buy wafers from <b>one</b> supplier.</p></html>"
SAID = "the same bytes are"


@pytest.fixture
async def cited(tmp_path, monkeypatch):
    """A colleague's citation, from a store that no test can see."""
    with monkeypatch.context() as patch:
        patch.setenv("KIT_HOME", str(tmp_path / "colleague"))
        async with kit.connect() as client:
            add(client.store, "T", {"10-K/2025.htm": PAGE, "note.txt": "Mine."})
            return await (await client.evidence.snapshot("T")).cite("one supplier")


async def test_a_citation_outlives_its_version(client, command):
    add(client.store, "T", {"a.txt": "Sales rose."})
    citation = await (await client.evidence.snapshot("T")).cite("Sales rose")
    (check,) = await client.verify(citation.markdown)
    assert (check.reason, check.found_at) == (None, None)
    version = add(client.store, "T", {"b.txt": "Costs fell."})
    assert command("store", "remove", "--old", "--yes").status == 0
    (check,) = await client.verify(citation.markdown)
    assert (check.status, check.gone) == ("verified", False) and version in check.found_at


@pytest.mark.parametrize("path", ["10-K/2025.htm", "annual report.html", "saved"])
async def test_every_way_in_finds_the_bytes_and_says_where(cited, client, path):
    version = add(client.store, "T", {path: PAGE})
    verdict = await client.verify(cited.markdown)
    excerpt = await client.open(cited.locator)
    reply = await client.call("kit_verify", {"memo": cited.markdown})
    assert verdict.ok and reply["ok"] and excerpt.text == "one supplier"
    for shown in (str(verdict), verdict.to_html(), str(excerpt)):
        assert f"{SAID}: {path} in T at {version}" in shown
    assert (await client.verify(cited.markdown.replace("one", "no")))[0].status == "misquoted"


async def test_another_tickers_bytes_do_not_count(cited, client):
    add(client.store, "U", {"10-K/2025.htm": PAGE})
    add(client.store, "T", {"10-K/2025.htm": PAGE + " "})
    assert (await client.verify(cited.markdown))[0].status == "unavailable"


async def test_an_old_version_is_found_without_loading_each_list(cited, client, monkeypatch):
    add(client.store, "T", {"a.htm": PAGE, **{f"{number}.txt": "Old." for number in range(20)}})
    for number in range(30):
        add(client.store, "T", {"a.htm": f"<p>Draft {number}.</p>"})
    reads, read = [], Folder.read
    monkeypatch.setattr(Folder, "read", lambda self, key: reads.append(key) or read(self, key))
    (check,) = await client.verify(cited.markdown)
    assert (check.status, check.gone) == ("verified", True)
    assert SAID in check.reason and "no longer" in check.reason
    assert len([key for key in reads if "/snapshots/" in key]) < 40


@pytest.mark.parametrize("superseded", [False, True])
async def test_through_a_kit_server_and_then_offline(cited, tmp_path, superseded):
    team = Store(tmp_path / "team")
    add(team, "T", {"a.htm": PAGE})
    if superseded:
        add(team, "T", {"a.htm": "<p>Two suppliers.</p>"})
    with closing(Workspace(team)) as workspace, serving(workspace, token=None) as server:
        async with kit.connect(server.url) as remote:
            (check,) = await remote.verify(cited.markdown)
            assert (check.status, check.gone) == ("verified", superseded) and SAID in check.reason
    async with kit.connect(server.url, offline=True) as offline:
        assert SAID in str(await offline.open(cited.locator))


async def test_through_a_server_with_none_of_our_tools(cited, monkeypatch):
    with PlainServer() as server:
        server.publish("T", {"filings/a.htm": PAGE})
        monkeypatch.setenv("PLAIN_TOKEN", server.token)
        async with kit.connect(server.url, token_env="PLAIN_TOKEN") as remote:
            assert "filings/a.htm in T at v1" in (await remote.verify(cited.markdown))[0].reason
            server.publish("T", {"other.txt": "Nothing."})
            assert (await remote.verify(cited.markdown)).ok
    async with kit.connect() as local:
        assert (await local.verify(cited.markdown)).ok
