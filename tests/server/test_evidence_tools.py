"""The six evidence tools, through a plain SDK client."""

import base64
import json
import random
from urllib.request import urlopen

import mcp
import pytest

from kit.server.app import build_server
from kit.server.workspace import Workspace
from kit.store import intake
from tests.files import write_files
from tests.stores import open_store, store_url  # noqa: F401

pytestmark = pytest.mark.anyio

FILES = {
    "10-K/a.htm": "<p>Net <b>sa</b>les rose. Net&nbsp;sales: 5 €. NET SALES</p>".encode(),
    "10-K405/b.txt": "net sales net sales\fnet\r\nsales 𝒳 é".encode(),
    "logo.png": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(40),
    "wide.txt": "the net sales €".encode("utf-16"),
}


@pytest.fixture
def add(store_url, tmp_path):  # noqa: F811
    def add_files(files):
        return intake.add(open_store(), "ACME", [write_files(tmp_path / "in", files)], replace=True).version

    return add_files


@pytest.fixture
async def sdk(add):
    add(FILES)
    async with mcp.Client(build_server(Workspace(open_store()))) as client:
        yield client


@pytest.fixture
def call(sdk):
    async def call_tool(tool, **arguments):
        (block,) = (await sdk.call_tool(tool, {"ticker": "acme", **arguments})).content
        return json.loads(block.text)

    return call_tool


async def pages(call, tool, **arguments):
    replies = [await call(tool, **arguments)]
    while cursor := replies[-1]["next_cursor"]:
        assert replies[-1]["truncated"]
        replies.append(await call(tool, **arguments, cursor=cursor))
    assert not replies[-1]["truncated"]
    return replies


async def test_a_pinned_list_pages_by_path_while_the_ticker_moves_on(call, add):
    first = await call("evidence_snapshot", limit=3)
    assert first["next_cursor"] == first["files"][-1]["path"]
    add({"zebra.txt": b"later"})
    rest = await call("evidence_snapshot", version=first["version"], cursor=first["next_cursor"])
    assert [file["path"] for file in first["files"] + rest["files"]] == list(FILES)
    assert rest["next_cursor"] is None


async def test_a_prefix_is_a_whole_path_or_folder(call):
    for prefix in ("10-K", "10-K/", "10-K/a.htm"):
        assert [file["path"] for file in (await call("raw_list", prefix=prefix))["files"]] == ["10-K/a.htm"]
    assert (await call("raw_list", prefix="10-K/a"))["available"] is False


async def test_links_give_the_bytes_and_come_only_when_asked_for(call):
    for reply in (
        await call("raw_manifest", expires_in=86_400),
        await call("evidence_snapshot", download=True),
    ):
        fetched = {f["path"]: urlopen(f["url"]).read() for f in reply["files"]}
        assert fetched == FILES
    assert "url" not in (await call("raw_list"))["files"][0]


@pytest.mark.parametrize("path", FILES)
@pytest.mark.parametrize("size", [1, 3, 64_000])
async def test_chunks_join_to_the_exact_bytes(call, path, size):
    data, start = b"", 0
    while start is not None:
        chunk = await call("evidence_read", path=path, start=start, max_bytes=size)
        assert chunk["locator"].endswith(f"#bytes={chunk['start']}-{chunk['end']}")
        assert (chunk["text"] is None) == (path == "logo.png")
        data, start = data + base64.b64decode(chunk["base64"]), chunk["next_start"]
    assert data == FILES[path]


async def test_a_chunk_that_starts_inside_a_character_reads_on_from_the_next(call):
    assert (await call("evidence_read", path="wide.txt", start=3))["text"] == "he net sales €"


async def test_paging_never_loses_or_repeats_a_match(call, add):
    chance = random.Random(1)
    add({"repeats.txt": " ".join(chance.choices(["net", "sales", "net net", "x"], k=150)).encode()})
    for query in ("net sales", "net net", "t"):
        expected = [m for page in await pages(call, "evidence_search", query=query) for m in page["matches"]]
        assert len(expected) > 7
        for budget, cap in [(1, 50), (5, 1), (13, 2), (64, 3), (4_000_000, 1)]:
            replies = await pages(
                call, "evidence_search", query=query, max_scan_bytes=budget, max_results=cap
            )
            assert [match for reply in replies for match in reply["matches"]] == expected
            assert [file["path"] for reply in replies for file in reply["skipped"]] == ["logo.png"]
            assert max(len(reply["matches"]) for reply in replies) <= cap


async def test_a_match_has_its_bytes_page_and_bounded_context(call):
    matches = (await call("evidence_search", query="net sales", context_chars=12))["matches"]
    assert FILES["10-K/a.htm"][matches[0]["start"] : matches[0]["end"]] == b"Net <b>sa</b>les"
    assert [match["page"] for match in matches] == [None, None, None, 1, 1, 2, None]
    assert all(match["text"] in match["context"] and len(match["context"]) <= 12 for match in matches)


async def test_a_cursor_belongs_to_its_search(call, add):
    first = await call("evidence_search", query="net", max_results=1)
    cursor = first["next_cursor"]
    for change in ({"query": "sales"}, {"prefix": "10-K"}, {"cursor": "1" + cursor}, {"cursor": "?"}):
        with pytest.raises(mcp.MCPError, match="not from this search"):
            await call("evidence_search", **{"query": "net", "cursor": cursor, **change})
    add({"new.txt": b"net"})
    with pytest.raises(mcp.MCPError, match="not from this search"):
        await call("evidence_search", query="net", cursor=cursor)
    assert (await call("evidence_search", query="net", cursor=cursor, version=first["version"]))["matches"]


async def test_changes_page_in_either_direction(call, add):
    old = (await call("evidence_snapshot"))["version"]
    new = add({"wide.txt": b"narrow", "new.txt": b"new"})
    for start, end, kind in [(old, new, "added"), (new, old, "removed")]:
        replies = await pages(call, "evidence_changes", from_version=start, to_version=end, limit=1)
        assert [reply["changes"] for reply in replies] == [
            [{"path": "new.txt", "change": kind}],
            [{"path": "wide.txt", "change": "modified"}],
        ]


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("evidence_snapshot", {"limit": 201}),
        ("evidence_snapshot", {"limit": 0}),
        ("evidence_snapshot", {"limit": "5"}),
        ("evidence_snapshot", {"colour": "red"}),
        ("evidence_snapshot", {"ticker": "../x"}),
        ("evidence_read", {}),
        ("evidence_read", {"path": "wide.txt", "max_bytes": 64_001}),
        ("evidence_read", {"path": "wide.txt", "start": 999}),
        ("evidence_search", {"query": " "}),
        ("evidence_search", {"query": "a", "max_results": 51}),
        ("evidence_search", {"query": "a", "context_chars": 2001}),
        ("evidence_search", {"query": "a", "max_scan_bytes": 4_000_001}),
        ("evidence_changes", {"from_version": "a", "limit": 201}),
        ("raw_manifest", {"expires_in": 86_401}),
        ("no_such_tool", {}),
    ],
)
async def test_bad_arguments_get_the_protocol_error(call, tool, arguments):
    with pytest.raises(mcp.MCPError) as raised:
        await call(tool, **arguments)
    assert raised.value.code == -32602


async def test_what_does_not_exist_is_unavailable_and_names_what_does(call):
    version = (await call("raw_list"))["revision"]
    for tool, arguments, hint in [
        ("evidence_search", {"ticker": "ACMY", "query": "net"}, "ACME"),
        ("evidence_snapshot", {"version": "../../x"}, version),
        ("evidence_read", {"path": "../store.json"}, "wide.txt"),
        ("evidence_changes", {"from_version": "0"}, version),
    ]:
        reply = await call(tool, **arguments)
        assert reply["available"] is False
        assert hint in reply["reason"]
