import json
import re
from pathlib import Path

import pytest

from kit.errors import InputError, ServerError
from kit.markdown import render_markdown
from kit.store.inventory import Inventory

pytestmark = pytest.mark.anyio

SOURCE = "<p>We rely on a single supplier for wafers. Revenue rose 12%.</p>"


@pytest.fixture
async def url(publish):
    return (await (await publish(SOURCE)).cite("a single supplier")).locator


async def test_every_form_of_link_is_checked_and_code_is_not(client, url):
    memo = f"""# [a single supplier]({url})

[a **single**
supplier]({url} "a title"), [a single supplier][1] and [a single supplier](<{url}>).

| Risk | Source |
|---|---|
|Supply|[a `single` supplier]({url})|

> - [a single supplier]

`[wrong]({url})` and [a site](https://example.com), in the evidence:// scheme.

```
[wrong]({url})
```

    [wrong]({url})

[1]: {url}
[a single supplier]: {url}
"""
    verdict = await client.verify(memo)
    assert [(check.status, check.where) for check in verdict] == [
        ("verified", f"line {line}") for line in (1, 3, 4, 4, 8, 10)
    ]
    assert verdict.ok and verdict


async def test_a_broken_citation_is_malformed_and_never_ignored(client, url):
    quote = "a single supplier"
    broken = [
        f"[{quote}]({url}",
        f"[{quote}] ({url})",
        f"{quote}]({url})",
        f"[{quote}]({url.replace('report', 'the report')})",
        f"[{quote}]({url.replace('evidence', 'Evidence')})",
        f"[{quote}]({url.replace('evidence', 'evidnce')})",
        f"[{quote}]({url.replace('://', ':/')})",
        f"[{quote}]({url.partition('#')[0]})",
        f"[{quote}]({url.partition('?')[0]})",
        f"[{quote}]({url.partition('#')[0]}#bytes=30-10)",
        f"[{quote}]({url.partition('#')[0]}#bytes=0-9999)",
        f"[{quote}]({url.partition('#')[0]}#lines=1-2)",
        f"[{quote}](evidence://)",
        f"[]({url})",
        f"![{quote}]({url})",
        f"[a ~~single~~ supplier]({url})",
        f"[a \u202esingle\u202c supplier]({url})",
        f"See {url}.",
        f"<{url}>",
        f'<a href="{url}">{quote}</a>',
        f"[{quote}][typo]\n\n[1]: {url}",
        f"| a |\n|---|\n| b | [{quote}]({url}) |",
        ">" * 200 + f" [{quote}]({url})",
    ]
    for memo in broken:
        verdict = await client.verify(f"[{quote}]({url})\n\n{memo}")
        assert [check.status for check in verdict] == ["verified", "malformed"], memo
        assert not verdict and "!2" in verdict._repr_html_()


async def test_a_memo_with_no_citations_does_not_pass(client):
    verdict = await client.verify("Revenue rose 12%.")
    assert not verdict.ok and "no citations" in str(verdict)
    assert [uncited.figure for uncited in verdict.uncited] == ["12%"]


async def test_figures_are_uncited_only_where_their_sentence_has_no_citation(client, url):
    link = f"({url})"
    verdict = await client.verify(
        f"The FY2025 10-K of January 26, 2025 (Item 1A, Q4) names the H100. "
        f"U.S. sales [a single supplier]{link} 5% vs. 4%. Margin was 61.5% in 2024. "
        f"[a single supplier]{link} Capex of $2.1 billion [a single supplier.]{link} Debt is -$3M, or 2x.\n\n"
        f"| Year | Sales |\n|---|---|\n| 2024 | 1,200 |\n| 2025 | [a single supplier]{link} |\n\n`x = 7`"
    )
    assert [uncited.figure for uncited in verdict.uncited] == ["-$3M", "2x", "1,200"]
    assert [number.figure for number in verdict.unsupported] == ["5%", "4%", "61.5%", "$2.1 billion"]


async def test_a_misquote_shows_its_difference_and_a_moved_one_its_place(client, url):
    changed, moved = await client.verify(f"[a second supplier]({url}) [Revenue rose 12%]({url})")
    assert str(changed.difference) == "a [-second-] {+single+} supplier"
    assert changed.passage.text == "a single supplier"
    assert f"#bytes={SOURCE.index('Revenue')}-" in moved.reason


async def test_what_cannot_be_read_is_unavailable(client, url):
    swaps = [("//T/", "//U/"), (re.search("sha256=(\\w+)", url)[1], "0" * 32)]
    verdict = await client.verify(" ".join(f"[a single supplier]({url.replace(*swap)})" for swap in swaps))
    assert [check.status for check in verdict] == ["unavailable"] * 2


async def test_damaged_bytes_do_not_verify_from_the_text_cache(client, url):
    (file,) = await client.evidence.snapshot("T")
    client.store.blobs.path(file).write_text(SOURCE.replace("12", "13"))
    (check,) = await client.verify(f"[a single supplier]({url})")
    assert check.status == "unavailable" and "damaged" in check.reason


async def test_a_server_error_is_unavailable_or_leaves_gone_unknown(client, url, monkeypatch):
    async def fail(*_):
        raise ServerError("The server is overloaded.")

    monkeypatch.setattr(client._caller.connection, "call", fail)
    elsewhere = f"evidence://T/v9/report.htm?sha256={'0' * 32}#bytes=14-31"
    verdict = await client.verify(f"[a single supplier]({url}) [a single supplier]({elsewhere})")
    assert [(check.status, check.gone) for check in verdict] == [("verified", None), ("unavailable", None)]
    assert "overloaded" in verdict[1].reason and "overloaded" in verdict.remarks[0]


async def test_a_locator_verifies_from_another_origin_in_the_store(client, url):
    snapshot = await client.evidence.snapshot("T")
    client.store.catalog("https://team.example/mcp").remember(
        Inventory("U", "Rev 7/b", snapshot), current=True
    )
    memo = f"[a single supplier]({url.replace(f'T/{snapshot.version}', 'U/Rev%207%2Fb')})"
    assert (await client.verify(memo)).ok
    # What a server's owner downloaded from elsewhere is not the server's to show.
    assert "unavailable" in (await client.call("kit_verify", {"memo": memo}))["problems"][0]


async def test_a_quote_that_has_gone_is_flagged_even_under_a_lock(client, publish, url, command):
    kept = await (await client.evidence.snapshot("T")).cite("Revenue rose 12%")
    Path("memo.md").write_text(f"[a single supplier]({url}) {kept.markdown}")
    assert command("pin", "T").status == 0
    await publish("<p>We now have two suppliers.</p><p>Revenue rose 12%.</p>")
    ran = command("verify", "memo.md", "--json")
    assert ran.status == 0
    assert [(c["status"], c["gone"]) for c in ran.json["citations"]] == [
        ("verified", True),
        ("verified", False),
    ]


async def test_a_notebook_is_checked_cell_by_cell(client, url):
    good, bad = f"[a single supplier]({url})", f"[two suppliers]({url})"
    cells = [
        {"cell_type": "markdown", "source": ["```\n", "left open"]},
        {"cell_type": "markdown", "source": ["# Risk\n", good]},
        {"cell_type": "code", "source": f"%%memo --out v\n{bad}", "outputs": []},
        {"cell_type": "code", "source": f"x = '{bad}'", "outputs": [{"data": {"text/markdown": [good]}}]},
    ]
    Path("memo.ipynb").write_text(json.dumps({"cells": cells}))
    assert [(check.status, check.where) for check in await client.verify(Path("memo.ipynb"))] == [
        ("verified", "cell 2, line 2"),
        ("misquoted", "cell 3, line 2"),
        ("verified", "output of cell 4, line 1"),
    ]
    Path("memo.ipynb").write_text("{}")
    with pytest.raises(InputError, match="not a valid notebook"):
        await client.verify(Path("memo.ipynb"))


HOSTILE = """# <script>alert(1)</script>

<img src=x onerror=alert(1)> ![pixel](https://example.com/p.png) [go](javascript:alert(1)) $5 and $6
[go](data:text/html,x) [site](https://example.com/"onclick="x) <javascript:alert(1)>

```"><script>
code
```
"""


def assert_inert(html):
    tags = set(re.findall(r"<(\w+)", html))
    assert not tags & {"script", "img", "iframe", "link"}
    assert all(url.startswith(("https://", "#")) for url in re.findall(r'<a href="([^"]*)', html))
    assert '"onclick' not in html and "mathjax_ignore" in html


def test_untrusted_markdown_stays_text():
    html = render_markdown(HOSTILE + "**bold**")
    assert_inert(html)
    assert "<strong>bold</strong>" in html and "&lt;script&gt;" in html


@pytest.mark.parametrize(
    ("source_url", "linked"), [("https://example.com/10-K", True), ("javascript:x", False)]
)
async def test_the_export_is_inert_and_links_only_to_web_sources(client, publish, source_url, linked):
    snapshot = await publish("<p>Use &lt;script&gt; with a single supplier.</p>")
    files = [file.model_copy(update={"recorded_url": source_url}) for file in snapshot]
    client._mirror.catalog.publish("U", lambda _: files)
    citation = await (await client.evidence.snapshot("U")).cite("<script> with a single")
    verdict = await client.verify(HOSTILE + citation.markdown)
    html = verdict.export("memo.html").read_text(encoding="utf-8")
    assert_inert(html)
    assert verdict.ok and "<mark>&lt;script&gt; with a single</mark> supplier." in html
    assert (f'href="{source_url}"' in html) == linked
    with pytest.raises(InputError, match=r"\.html"):
        verdict.export("memo.md")
