"""Edges and their citations, through a client."""

import asyncio
import subprocess
import sys
from itertools import combinations

import pytest

import kit
from kit.errors import ConflictError, InputError, KitError, NotAllowedError
from tests.plain_server import PlainServer

pytestmark = pytest.mark.anyio

WAFERS = "We purchase wafers from Brevik Foundry Corporation and Tumbrel Glass Ltd."
RIVALS = "Our competitors include Zorn Systems, Inc. and Halvex."


def report(company, year, *paragraphs):
    cover = (
        "SECURITIES AND EXCHANGE COMMISSION\n\nFORM 10-K\n\nANNUAL REPORT PURSUANT TO SECTION 13\n\n"
        f"For the fiscal year ended December 31, {year}\n\n{company}\n(Exact name of registrant)"
    )
    return "\n\n".join([cover, *paragraphs, "We paid $5 million for tools."])


@pytest.fixture
def add(client, tmp_path):
    async def add(ticker, year, *paragraphs, company="Acme Devices, Inc."):
        (tmp_path / f"{year}.txt").write_text(report(company, year, *paragraphs))
        await client.evidence.add(ticker, tmp_path / f"{year}.txt")
        return await client.evidence.snapshot(ticker)

    return add


async def test_an_invented_citation_is_never_shown_as_a_basis(client, add):
    acme = await add("ACME", 2024, WAFERS)
    good, dollars = await acme.cite(WAFERS), await acme.cite("$5 million")
    citations = {
        "verified": dollars.markdown,
        "misquoted": f"[We own a foundry]({good.locator})",
        "unavailable": f"[We own a mine](evidence://ACME/1/a.htm?sha256={'0' * 32}#bytes=1-9)",
        "unchecked": "[We own a port](estimate:)",
        "unsupported": f"87% of them: {good.markdown}",
        "uncited": "",
    }
    edges = "".join(f'- ticker: T{n}\n  citation: "{text}"\n' for n, text in enumerate(citations.values()))
    markdown = f"---\ndependencies:\n{edges}---\n{good.markdown}\n\n{citations['misquoted']}\n"
    reply = await client.call("wiki_write", {"ticker": "ACME", "markdown": markdown})
    assert (reply["citations_ok"], reply["markdown"]) == (False, markdown)
    assert "saved, but 5 of 7" in reply["warning"]
    assert reply["failed_citations"][-1]["where"] == "body, line 3"
    page, near, graph = [
        await ask("ACME") for ask in (client.wiki.read, client.wiki.neighbors, client.wiki.graph)
    ]
    assert [check.status for check in page.verdict] == ["verified", "misquoted"]
    assert (page.ok, len(page.to_dataframe())) == (False, 7)
    assert [edge["status"] for edge in page.to_json()["dependencies"]] == list(citations)
    assert list(near.to_dataframe().status) == list(graph.to_dataframe().status) == list(citations)
    for shown in (page, near, graph):
        assert "None. The page claims <del>“We own a mine”</del>" in shown._repr_html_()
        assert str(shown).count("None. The page claims") == 4


async def test_an_edge_goes_stale_when_the_next_report_drops_it(client, add):
    await add("ACME", 2024, WAFERS, RIVALS)
    await (await client.wiki.suggest("ACME")).accept()
    await add("ACME", 2025, RIVALS)
    near = await client.wiki.neighbors("ACME")
    assert [(edge.status, edge.stale) for edge in near] == [("verified", "dropped")] * 2 + [
        ("verified", None)
    ] * 2
    assert "stale: dropped" in str(near)
    assert "competitor of ACME" in str(near)
    assert {row.kind for row in await client.wiki.suggest("ACME")} == {"competitor"}


async def test_people_who_link_at_once_keep_every_edge_and_the_page(client, add, home):
    citation = await (await add("ACME", 2024, WAFERS)).cite(WAFERS)
    (home / "wiki").mkdir()
    (home / "wiki/ACME.md").write_bytes(b"\xef\xbb\xbf---\r\nthesis: Mine  # really\r\n---\r\nBody\r\n")
    before = await client.wiki.read("ACME")
    others = [await kit.connect() for _ in range(4)]
    ends = ["brvk", "BRVK", "Tumbrel Glass Ltd.", "Fabrinet"]
    await asyncio.gather(
        *(
            other.wiki.link("ACME", to, kind="supplier", citation=citation)
            for other, to in zip(others, ends, strict=True)
        )
    )
    await asyncio.gather(*(other.close() for other in others))
    page = await client.wiki.link("ACME", "Tumbrel Glass", kind="supplier", citation="Tumbrel Glass Ltd.")
    assert sorted((edge.ticker or "", edge.name or "") for edge in page.dependencies) == [
        ("", "Fabrinet"),
        ("", "Tumbrel Glass Ltd."),
        ("BRVK", ""),
    ]
    saved = (home / "wiki/ACME.md").read_bytes()
    assert saved.startswith(b"\xef\xbb\xbf---\r\nthesis: Mine  # really\r\ndependencies:\r\n")
    assert (await client.verify(page.markdown)).ok
    assert [edge.ticker for edge in await client.wiki.neighbors("tumbrel glass")] == ["ACME"]
    with pytest.raises(ConflictError):
        await client.wiki.write("ACME", before.markdown + "From an old copy.")


async def test_a_bad_link_saves_nothing(client, add, home):
    good = await (await add("ACME", 2024, WAFERS)).cite(WAFERS)
    for message, changes in {
        "misquoted": {"citation": f"[We own a foundry]({good.locator})"},
        "closest|not in": {"citation": "We purchase diamonds"},
        "needs a citation": {"citation": " "},
        "from 0 to 1": {"confidence": 80},
        "Both ends": {"to": "Acme Devices"},
        "ticker, or its name": {"to": None},
    }.items():
        with pytest.raises(KitError, match=message):
            await client.wiki.link("ACME", **{"to": "BRVK", "kind": "supplier", "citation": good, **changes})
    assert not list(home.glob("wiki/*.md"))


async def test_suggestions_take_known_tickers_and_are_accepted_in_part(client, add, command):
    await add("ACME", 2024, WAFERS, RIVALS)
    await add("BRVK", 2023, company="BREVIK FOUNDRY CORP")
    await client.wiki.write("ZRN", "---\nname: Zorn\n---\n")
    found = await client.wiki.suggest("ACME")
    assert [(row.kind, row.name, row.ticker) for row in found] == [
        ("supplier", "Brevik Foundry Corporation", "BRVK"),
        ("supplier", "Tumbrel Glass Ltd.", None),
        ("competitor", "Zorn Systems, Inc.", "ZRN"),
        ("competitor", "Halvex", None),
    ]
    with pytest.raises(InputError, match="nothing was added"):
        await found.accept(1, "Nobody")
    assert [edge.company for edge in (await found.accept("tumbrel", 4)).dependencies] == [
        "Tumbrel Glass Ltd.",
        "Halvex",
    ]
    listed = (await asyncio.to_thread(command, "wiki", "suggest", "ACME", "--json")).json["suggestions"]
    assert [row["linked"] for row in listed] == [False, True, False, True]
    page = (await asyncio.to_thread(command, "wiki", "suggest", "ACME", "--accept", "all", "--json")).json
    assert [edge["status"] for edge in page["dependencies"]] == ["verified"] * 4


async def test_checks_and_suggestions_need_only_the_hosted_tools(monkeypatch):
    with PlainServer() as server:
        server.publish("ACME", {"report.txt": report("Acme Devices, Inc.", 2024, WAFERS).encode()})
        monkeypatch.setenv("PLAIN_TOKEN", server.token)
        async with kit.connect(server.url, token_env="PLAIN_TOKEN") as client:
            found = await client.wiki.suggest("ACME")
            edges = [
                {"ticker": "A", "citation": found[0].markdown},
                {"ticker": "B", "citation": f"[We own it]({found[0].locator})", "status": "verified"},
            ]
            server.tools["wiki_neighbors"] = lambda **_: {"depends_on": edges}
            assert [edge.status for edge in await client.wiki.graph("ACME", depth=1)] == [
                "verified",
                "misquoted",
            ]
            with pytest.raises(NotAllowedError, match="no wiki_write tool"):
                await found.accept()


async def test_each_parallel_answer_shows_how_its_citations_stand(client, add):
    good = await (await add("ACME", 2024, WAFERS)).cite(WAFERS)
    task = await client.tasks.parallel("Who makes the wafers?", ["bull", "bear"])
    for agent, answer in (("bull", good.markdown), ("bear", f"[Nobody]({good.locator})")):
        await client.tasks.submit(await client.tasks.claim(agent), answer)
    task = await client.tasks.get(task)
    assert {agent: verdict.ok for agent, verdict in task.verdicts.items()} == {"bull": True, "bear": False}
    assert "misquoted" in task._repr_html_()


async def test_no_two_labels_of_a_graph_meet(client, home):
    (home / "wiki").mkdir()
    kinds = ("supplier", "customer", "competitor")
    for n in range(30):
        ends = range(1, 30, 2) if n == 0 else ((n + 1) % 30, n * 7 % 30)
        edges = "".join(f"- ticker: T{m}\n  kind: {kinds[m % 3]}\n  confidence: 0.85\n" for m in ends)
        (home / f"wiki/T{n}.md").write_text(f"---\ndependencies:\n{edges}---\n")
    graph = await client.wiki.graph("T0", depth=3)
    drawing = graph._drawing()
    assert (len(drawing.boxes), len(drawing.labels)) == (30, sum(e.source != e.target for e in graph))
    for one, other in combinations([*drawing.boxes, *(label.box for label in drawing.labels)], 2):
        apart = 2 * abs(one.x - other.x) >= one.width + other.width
        assert apart or 2 * abs(one.y - other.y) >= one.height + other.height


@pytest.mark.slow
def test_a_notebook_gets_the_picture_as_an_image_of_its_own(kernel):
    picture, table = kernel.run("%kit wiki graph ACME --server demo").shown[-2:]
    assert picture["image/png"].startswith("iVBOR")
    assert "supplier of ACME" in table["text/html"]


@pytest.mark.slow
def test_a_page_with_no_citations_does_not_load_the_checker(command):
    command("wiki", "write", "X", "--text", "Plain [words](https://example.com).")
    code = (
        "import asyncio, sys, kit\n"
        "async def main():\n"
        "    await (await kit.connect()).wiki.read('X')\n"
        "asyncio.run(main())\n"
        "print('kit.analysis.memos.checking' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


@pytest.mark.slow
async def test_nvidias_foundries_memory_makers_and_competitors(client, shared):
    await client.evidence.add("NVDA", shared / "filings/NVDA")
    found = await client.wiki.suggest("NVDA")
    named = {(row.kind, row.name.split()[0].strip(",")) for row in found}
    assert {("supplier", name) for name in ("Taiwan", "Samsung", "SK", "Micron")} <= named
    assert {("competitor", name) for name in ("Advanced", "Intel", "Huawei", "Broadcom", "Cisco")} <= named
    assert (await found.accept()).ok
