import io
import re
from pathlib import Path

import docx
import openpyxl
import pytest

from tests.analysis.source_view.test_view import INSTANCE, TABLE
from tests.documents.test_pdf import pdf, say

pytestmark = pytest.mark.anyio

# `{0}` is an address that nothing may be loaded from.
HOSTILE = """<html><head><base href="{0}/"><meta http-equiv="refresh" content="0;url={0}/refresh">
<link rel="stylesheet" href="{0}/a.css"><link rel="prefetch" href="{0}/b"><title/><script src="{0}/a.js"/>
<style>@import "{0}/c.css"; @font-face{{font-family:f;src:url({0}/f)}}
p{{font-family:f;background:url({0}/d.png);color:navy}}</style></head>
<body onload="window.ran=1" background="{0}/e.png"><script>window.ran=1</script>
<img src="{0}/f.png" srcset="{0}/g.png 2x" onerror="window.ran=1" alt="Logo"><iframe src="{0}/h"></iframe>
<object data="{0}/i"></object><embed src="{0}/j"><video poster="{0}/k" src="{0}/l" autoplay></video>
<svg onload="window.ran=1"><image href="{0}/m"/></svg><form action="{0}/n">
<input autofocus onfocus="window.ran=1">
</form><a href="javascript:window.ran=1">Run</a> <a href="{0}/o" ping="{0}/p">Leave</a>
<mark id="cited" autofocus tabindex="0">Not cited</mark>
<table background="{0}/q"><tr><td>Cell</td></tr></table>
<div style="height:3000px;background-image:url('{0}/r')"/>
<p>We buy <b>all our</b> wool &amp; silk from one farm.</p><div style="height:3000px"/></body></html>"""


def marked(html):
    return re.findall(r"<mark[^>]*>(.*?)</mark>", html, re.S)


async def test_a_filing_keeps_its_words_and_layout_and_loses_all_that_runs_or_loads(publish, command):
    citation = await (await publish(HOSTILE.format("http://127.0.0.1:9"))).cite("our wool & silk")
    assert command("open", citation.locator, "--html", "filing.html").status == 0
    html = Path("filing.html").read_text(encoding="utf-8")
    assert marked(html) == ["our", "wool &amp; silk"] and html.count("autofocus") == 1
    assert "default-src 'none'" in html and "navy" in html and "<td>Cell</td>" in html
    assert not re.findall(r"127\.0\.0\.1|window\.ran|<(?:script|iframe|base|link|form|svg)", html)


@pytest.mark.parametrize(
    ("name", "content", "quote", "mark", "elsewhere"),
    [
        ("a.htm", TABLE, "82", "82", "Cost A"),
        ("a.txt", "<script>x</script>\n\nWe buy wool.", "buy wool", "buy wool", "&lt;script&gt;"),
        ("a.md", "# Notes\n\nWe buy wool.", "buy wool", "buy wool", "Notes"),
        ("a.json", '{"note": "We buy wool", "other": "silk"}', "buy wool", "buy wool", "silk"),
        ("a.csv", "item,2025\nwool,41\nsilk,57\n", "57", "57", "<td>wool</td>"),
        ("a.xml", INSTANCE, "3200000000", "3,200,000,000", "4,100,000,000"),
        ("a.pdf", pdf(say("We buy wool.")), "buy wool", "buy wool", "data:image/png"),
        (
            "a.eml",
            "Subject: Silk\nContent-Type: text/html\n\n<p>We buy wool.</p>",
            "buy wool",
            "buy wool",
            "Silk",
        ),
    ],
    ids=lambda value: value if str(value).startswith("a.") else "",
)
async def test_each_format_opens_whole_at_its_highlight(
    client, publish, name, content, quote, mark, elsewhere
):
    html = (await client.open(await (await publish(content, name)).cite(quote))).to_html()
    assert marked(html)[-1] == mark and elsewhere in html and html.count("autofocus") == 1


@pytest.mark.slow
@pytest.mark.parametrize("name", ["a.xlsx", "a.docx"])
async def test_a_workbook_and_a_word_file_open_whole_at_their_highlight(publish, command, name):
    rows, note = [("Item", "FY2025"), ("Wool", "41"), ("Silk", "57")], "<script>x</script> Flax is dear."
    book, word, data = openpyxl.Workbook(), docx.Document(), io.BytesIO()
    book.active.append([note])
    word.add_paragraph(note)
    sheet, table = book.create_sheet("Costs"), word.add_table(0, 2)
    for row in rows:
        sheet.append(row)
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text = text
    (book if name == "a.xlsx" else word).save(data)
    citation = await (await publish(data.getvalue(), name)).cite("Silk")
    assert command("open", citation.locator, "--html", "filing.html").status == 0
    html = Path("filing.html").read_text(encoding="utf-8")
    assert html.index("Flax") < html.index("autofocus") < html.index("Silk") and html.count("autofocus") == 1
    assert html.count("Silk") == 1
    assert "<table" in html and "Wool" in html and "&lt;script&gt;x" in html and "<script" not in html


async def test_a_place_that_the_page_cannot_show_stands_above_it(client, publish):
    citation = await (await publish("<p>Cloth.</p><svg><text>We buy wool.</text></svg>")).cite("buy wool")
    html = (await client.open(citation)).to_html()
    assert marked(html) == ["buy wool"] and "autofocus" in html


async def test_the_page_is_not_written_over_a_memo(publish, command):
    ran = command("open", (await (await publish("<p>Cloth.</p>")).cite("Cloth")).locator, "--html", "memo.md")
    assert ran.status and ".html" in ran.err and not Path("memo.md").exists()
