import asyncio
import html
import re
import sys
from pathlib import PureWindowsPath

import pytest

import kit
from kit.errors import InputError, NotAllowedError, NotFoundError, ServerError, UnreachableError
from kit.wire import parse
from kit.wire.evidence import SnapshotPage


@pytest.mark.anyio
async def test_pin_search_read(demo):
    snapshot = await demo.evidence.snapshot("acme")
    matches = await snapshot.search("Single  Supplier", form="10k", year=2025)
    assert (len(matches), matches.complete, matches.version) == (4, True, snapshot.version)
    data = await snapshot.read(matches[0].path)
    assert all(data[match.start : match.end] == b"single supplier" for match in matches)
    assert "single supplier" in (await snapshot.document(matches[0].path)).text
    frame = matches.to_dataframe()
    assert (str(frame["start"].dtype), frame["ticker"][0]) == ("Int64", "ACME")
    assert snapshot.files.to_dataframe()["period_end"].dt.year.max() == 2025


@pytest.mark.anyio
async def test_one_result_can_be_passed_to_the_next_call(demo):
    snapshot = await demo.evidence.snapshot("ACME")
    file = snapshot.files[0]
    assert await snapshot.read(file) == await snapshot.read(PureWindowsPath(file.path))
    assert (await snapshot.document(file)).path == file.path
    match = (await snapshot.search("single supplier", prefix=file.path))[0]
    assert (await demo.open(match)).text == match.text
    assert (await snapshot.cite(match.text, prefix=file.path)).locator == match.locator
    with pytest.raises(InputError, match="not NoneType"):
        await snapshot.read(None)


@pytest.mark.anyio
async def test_a_pdf_match_has_a_page(demo):
    (match, *_) = await demo.evidence.search("ACME", "fictional", prefix="presentations")
    assert (match.start, match.page) == (None, 1)
    assert "#page=1@" in match.locator


@pytest.mark.anyio
async def test_an_older_version_names_the_newer_one(demo):
    old, new = await demo.evidence.versions("ACME")
    snapshot = await demo.evidence.snapshot("ACME", version=old)
    assert f"newer version: {new}" in repr(await snapshot.search("wafer"))
    changes = await demo.evidence.changes("ACME", old)
    assert {row.path: row.change for row in changes}["data/shipments.csv"] == "modified"


@pytest.mark.anyio
async def test_missing_is_never_empty(demo):
    snapshot = await demo.evidence.snapshot("ACME")
    for attempt, hint in [
        (demo.evidence.snapshot("ACNE"), "ACME"),
        (demo.evidence.search("ACME,NOPE", "wafer"), "NOPE"),
        (demo.evidence.snapshot("ACME", "0000"), snapshot.version),
        (snapshot.read("data/shipment.csv"), "data/shipments.csv"),
        (snapshot.search("wafer", prefix="10-Q"), "10-K"),
        (snapshot.search("wafer", year=1999), "10-K 2025"),
    ]:
        with pytest.raises(NotFoundError, match=hint):
            await attempt


@pytest.mark.anyio
async def test_every_match_is_fetched_and_gaps_are_reported(client, tmp_path):
    (tmp_path / "many.txt").write_text("<img src=x> $5 and $6 \x1b[31m " * 130)
    (tmp_path / "scan.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(40))
    await client.evidence.add("X", "*.txt", "scan.png")
    snapshot = await client.evidence.snapshot("X")
    matches = await snapshot.search("$5")
    assert (len(matches), matches.truncated, matches.complete) == (130, False, False)
    shown = matches._repr_html_()
    assert all(words in shown for words in ("<mark>$5</mark>", "Not searched: scan.png", "Showing 20 of 130"))
    assert "<img" not in shown
    assert "\x1b" not in str(matches)
    assert [(await snapshot.search("$5", limit=n)).truncated for n in (50, 129, 130)] == [True, True, False]
    assert (await snapshot.search("absent")).to_dataframe().shape == (0, 8)


@pytest.mark.anyio
async def test_the_same_calls_work_over_stdio(client, tmp_path):
    (tmp_path / "a.htm").write_text("<p>caf&eacute; " * 9000)
    await client.evidence.add("X", "a.htm")
    async with kit.connect([sys.executable, "-m", "kit", "serve"]) as remote:
        snapshot = await remote.evidence.snapshot("X")
        assert len(await snapshot.search("café", limit=70)) == 70
        assert await snapshot.read("a.htm") == (tmp_path / "a.htm").read_bytes()
        with pytest.raises(InputError, match="limit"):
            await remote.call("evidence_snapshot", {"ticker": "X", "limit": 999})
        with pytest.raises(NotAllowedError, match="local store"):
            await remote.evidence.add("X", "a.htm")
    with pytest.raises(UnreachableError, match="closed"):
        await snapshot.search("café")


@pytest.mark.anyio
async def test_a_paid_call_is_refused_behind_any_number_of_proxies(client):
    tool, arguments = "jev_evaluate", {}
    for _ in range(3):
        tool, arguments = "hypa_mcp_proxy", {"action": "invoke", "tool": tool, "arguments": arguments}
        with pytest.raises(NotAllowedError, match="jev_evaluate can cost money"):
            await client.call(tool, arguments)


def test_one_client_serves_many_event_loops():
    client = asyncio.run(kit.connect("demo"))
    snapshot = asyncio.run(client.evidence.snapshot("ACME"))
    assert asyncio.run(snapshot.search("wafer"))
    asyncio.run(client.close())


def test_replies_in_other_spellings_are_read_and_unknown_shapes_are_described():
    entry = '{"path": "a", "bytes": 1, "hash": "' + "A" * 64 + '", "colour": "red"}'
    page = parse(SnapshotPage, "t", '{"version": 7, "nextCursor": "a", "files": [' + entry + "]}")
    assert (page.version, page.next_cursor, page.files[0].sha256, page.files[0].colour) == (
        "7",
        "a",
        "a" * 64,
        "red",
    )
    with pytest.raises(ServerError, match=r"received: version, files\[name, link\]") as raised:
        parse(
            SnapshotPage, "t", '{"version": "v", "files": [{"name": "a", "link": "https://x/?sig=SECRET"}]}'
        )
    assert "SECRET" not in str(raised.value)
    with pytest.raises(NotFoundError, match="gone"):
        parse(SnapshotPage, "t", '{"available": false, "reason": "gone"}')


def test_a_real_filing_in_a_real_kernel(kernel, command, shared):
    assert command("add", "NVDA", shared / "filings/NVDA").status == 0
    assert (
        "<mark>Compute &amp; Networking</mark>" in kernel.run('%kit search NVDA "Compute & Networking"').html
    )
    matches = command("search", "NVDA", "Compute & Networking", "--json").json["matches"]
    assert len(matches) > 50
    for match in matches:
        source = (shared / "filings/NVDA" / match["path"]).read_bytes()[match["start"] : match["end"]]
        visible = html.unescape(re.sub("<[^>]*>", " ", source.decode()))
        assert "".join(visible.lower().split()) == "compute&networking"
