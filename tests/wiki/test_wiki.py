import asyncio
import os
from xml.etree import ElementTree

import pytest

import kit
from kit.errors import ConflictError, InputError, NotAllowedError, NotFoundError, UnreadableError
from kit.wiki.shelf import FolderShelf
from kit.wiki.wiki import Wiki
from tests.kernel import wait_until

pytestmark = pytest.mark.anyio


def page(thesis, *dependencies):
    return f"---\nthesis: {thesis}\ndependencies: [{', '.join(dependencies)}]\n---\n"


async def test_the_demo_pages_have_edges_that_verify(demo):
    summary, full = await demo.wiki.read("acme", full=False), await demo.wiki.read("ACME")
    assert (summary.body, summary.thesis) == (None, full.thesis)
    assert "owns no factory" in full.body
    neighbors = await demo.wiki.neighbors("ACME", min_confidence=0.9)
    assert [(edge.ticker, edge.direction) for edge in neighbors] == [
        ("BRVK", "depends_on"),
        ("PNGA", "depends_on"),
        ("ORVX", "depended_on_by"),
    ]
    graph = await demo.wiki.graph("ACME", depth=9)
    assert list(graph.to_dataframe().status) == ["verified"] * 6
    assert (await demo.verify("\n\n".join(edge.citation for edge in graph))).ok
    assert len(await demo.wiki.graph("QLTH", depth=1)) == 2
    labels = {text.text for text in ElementTree.fromstring(graph.svg).iterfind(".//{*}text")}
    assert {"ACME", "BRVK", "PNGA", "QLTH", "ORVX", "supplier 0.4"} <= labels


async def test_search_is_ranked_and_takes_any_text(demo):
    hits = await demo.wiki.search('packaged "bottlenecks" AND ( title:')
    assert hits[0].ticker == "PNGA"
    assert "<mark>bottleneck</mark>" in hits._repr_html_()
    assert (await demo.wiki.search("brevik"))[0].ticker == "BRVK"
    assert len(await demo.wiki.search("sha256")) == 0
    with pytest.raises(NotFoundError, match="ACME"):
        await demo.wiki.neighbors("ACNE")


async def test_a_write_never_replaces_an_unseen_edit(client, home):
    first = await client.wiki.write("X", page("first"))
    await client.wiki.write("X", page("second", "Y"))
    assert [edge.ticker for edge in await client.wiki.neighbors("Y")] == ["X"]
    (home / "wiki/X.md").write_text(page("by hand"))
    with pytest.raises(ConflictError, match="have not read"):
        await client.wiki.write("X", page("third"))
    with pytest.raises(InputError, match="line 3"):
        await client.wiki.write("X", page("third", "not a ticker"))
    by_hand = await client.wiki.read("X")
    assert by_hand.thesis == "by hand"
    await client.wiki.write("X", page("third"))
    assert await client.wiki.history("X") == [first.revision, by_hand.revision]
    assert await client.wiki.earlier("X", by_hand.revision) == page("by hand")
    with pytest.raises(NotFoundError):
        await client.wiki.neighbors("Y")


async def test_of_racing_writers_one_wins(client):
    base = (await client.wiki.write("X", page("base"))).revision
    others = [await kit.connect() for _ in range(6)]
    writes = (other.wiki.write("X", page(f"n{n}"), base_revision=base) for n, other in enumerate(others))
    outcomes = await asyncio.gather(*writes, return_exceptions=True)
    assert sum(not isinstance(outcome, ConflictError) for outcome in outcomes) == 1
    await asyncio.gather(*(other.close() for other in others))


def test_outside_edits_show_and_only_they_are_reread(tmp_path):
    reads = []

    class CountingShelf(FolderShelf):
        def read(self, name):
            reads.append(name)
            return super().read(name)

    for name in ("a.md", "B.MD", "C.md", "D.md", "README.md"):
        (tmp_path / name).write_text(page("apples", "Z"))
        # A page that was saved just now is read again at the next scan.
        os.utime(tmp_path / name, (1, 1))
    wiki = Wiki(CountingShelf(tmp_path))
    assert len(wiki.search("apple")["results"]) == 4
    reads.clear()
    (tmp_path / "a.md").write_text(page("plums!", "Z"))
    (tmp_path / "B.MD").unlink()
    (tmp_path / "C.md").write_text("---\nthesis: ok\ndrivers: [\n---\n")
    for name in ("a.md", "C.md"):
        os.utime(tmp_path / name, (2, 2))
    wait_until(lambda: wiki.search("plum")["results"])
    found = wiki.search("apples plum")
    assert sorted(result["ticker"] for result in found["results"]) == ["A", "D"]
    assert sorted(reads) == ["C.md", "a.md"]
    edges, skipped = wiki.neighbors("Z")
    assert ([edge.source for edge in edges], skipped) == (["A", "D"], found["skipped"])
    assert skipped[0]["path"] == "C.md"
    with pytest.raises(UnreadableError, match=r"C\.md, line 4"):
        wiki.read("C")


async def test_a_large_graph_says_what_it_leaves_out_of_the_picture(client, home):
    (home / "wiki").mkdir()
    for number in range(60):
        (home / f"wiki/T{number}.md").write_text(page("x", f"T{(number + 1) % 60}", f"T{number}"))
    graph = await client.wiki.graph("T0", depth=1000)
    assert (len(graph), len(graph.companies), graph.complete) == (120, 60, True)
    assert "nearest 40 companies" in graph._repr_html_()


async def test_a_server_that_cannot_save_says_so(monkeypatch):
    from tests.plain_server import PlainServer

    with PlainServer() as server:
        monkeypatch.setenv("PLAIN_TOKEN", server.token)
        async with kit.connect(server.url, token_env="PLAIN_TOKEN") as client:
            with pytest.raises(NotAllowedError, match="no wiki_write tool"):
                await client.wiki.write("X", page("x"))


def test_the_cell_magic_saves_text_that_stays_text(kernel, home, command):
    cell = "---\nthesis: <b>$5</b> and {x}\n---\n<script>alert(1)</script> ![a](http://127.0.0.1:9/a.png)\n"
    shown = kernel.run(f"%%wiki brk.b\n{cell}").html
    assert (home / "wiki/BRK.B.md").read_text() == cell
    assert not any(tag in shown for tag in ("<script", "<img", "<b>$5"))
    kernel.run(f"%%wiki BRK.B\n{cell}More.")
    refused = command("wiki", "write", "BRK.B", "--text", "Mine.")
    assert (refused.status, "have not read" in refused.err) == (1, True)
    revision = command("wiki", "read", "BRK.B", "--json").json["revision"]
    assert command("wiki", "write", "BRK.B", "--text", "Mine.", "--base", revision).status == 0
