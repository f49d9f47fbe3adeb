import base64
import io
import pickle
import re

import docx
import openpyxl
import pytest
from PIL import Image

from kit.analysis.source_view import SourceView
from kit.documents.pdf.pictures import HIGHLIGHTER
from kit.errors import InputError
from kit.notebook.arguments import expand
from tests.documents.test_pdf import grid, pdf, say

pytestmark = pytest.mark.anyio

ROWS = [("Revenue", "$</td><td>4,100", "$</td><td>3,200")]
ROWS += [(f"Cost {letter}", f"</td><td>{n}1", f"</td><td>{n}2") for n, letter in enumerate("ABCDEFGHIJ", 1)]
TABLE = (
    "<p><b>Statements of Income</b></p><p>(In millions)</p><table>"
    "<tr><td></td><td colspan=4>Year Ended</td></tr>"
    "<tr><td></td><td colspan=2>2025</td><td colspan=2>2024</td></tr>"
    + "".join("<tr><td>{}</td><td>{}</td><td>{}</td></tr>".format(*row) for row in ROWS)
    + "</table>"
)
INSTANCE = """<?xml version="1.0"?><xbrl xmlns="http://www.xbrl.org/2003/instance"
 xmlns:us-gaap="http://fasb.org/us-gaap/2024" xmlns:iso4217="http://www.xbrl.org/2003/iso4217">
<context id="a"><period><startDate>2025-01-01</startDate><endDate>2025-12-31</endDate></period></context>
<context id="b"><period><startDate>2024-01-01</startDate><endDate>2024-12-31</endDate></period></context>
<unit id="u"><measure>iso4217:USD</measure></unit>
<us-gaap:GrossProfit contextRef="a" unitRef="u" decimals="-6">4100000000</us-gaap:GrossProfit>
<us-gaap:GrossProfit contextRef="b" unitRef="u" decimals="-6">3200000000</us-gaap:GrossProfit></xbrl>"""


@pytest.fixture
def opened(client, publish):
    async def open_at(content, quote, name="report.htm"):
        return await client.open(await (await publish(content, name)).cite(quote, path=name))

    return open_at


def end_of(word, text):
    """The column of plain text in which a word ends."""
    return next(line.index(word) + len(word) for line in text.splitlines() if word in line)


def pictures(html):
    found = re.findall(r'src="data:image/png;base64,([^"]+)"', html)
    return [Image.open(io.BytesIO(base64.b64decode(data))).convert("RGB") for data in found]


async def test_a_figure_shows_under_its_title_scale_and_year(opened):
    excerpt = await opened(TABLE, "82")
    text, html = str(excerpt), excerpt._repr_html_()
    assert "Statements of Income (In millions)\nYear Ended" in text
    assert end_of("«82»", text) == end_of("2024", text) and end_of(" 81", text) == end_of("2025", text)
    assert re.search(r"<tr><td>Cost H</td><td[^>]*>81</td><td[^>]*><mark>82</mark></td></tr>", html)
    assert re.search(r'<th[^>]*colspan="2"[^>]*>Year Ended</th>', html)
    assert "Cost A" not in text and "…" in text


async def test_a_year_that_heads_a_group_of_rows_shows_too(opened):
    rows = [("", "Gross", "Net")]
    for year in (2025, 2024):
        rows += [(f"Balance at June 30, {year}", "10", "20")]
        rows += [(f"Item {letter}", f"{year % 100}{n}", "7") for n, letter in enumerate("ABCDEFGH")]
    table = "".join("<tr><td>{}</td><td>{}</td><td>{}</td></tr>".format(*row) for row in rows)
    text = str(await opened(f"<table>{table}</table>", "246"))
    assert "June 30, 2024" in text and "June 30, 2025" not in text


async def test_a_hidden_fact_shows_in_words(client, publish):
    definitions = INSTANCE[INSTANCE.index("<context") : INSTANCE.index("<us-gaap:")]
    fact = '<ix:nonFraction name="us-gaap:GrossProfit" contextRef="a" unitRef="u">41</ix:nonFraction>'
    header = f"<ix:header><ix:hidden>{fact}</ix:hidden><ix:resources>{definitions}</ix:resources></ix:header>"
    snapshot = await publish(
        f'<html xmlns:ix="http://www.xbrl.org/2013/inlineXBRL">{header}<p>Cloth.</p></html>'
    )
    [fact] = (await snapshot.document("report.htm")).facts
    excerpt = await client.open(fact)
    for html in (fact._repr_html_(), excerpt._repr_html_(), excerpt.to_html()):
        assert re.search(r"<b>Gross Profit</b>.*2025-12-31.*>41</mark>", html)


async def test_every_kind_of_result_shows_the_same_table(client, publish):
    snapshot = await publish(TABLE)
    results = [
        await snapshot.cite("82"),
        (await snapshot.search("82"))[0],
        (await client.evidence.screen("82"))[0],
        (await snapshot.document("report.htm")).tables[0].row("Cost H").figure(2),
    ]
    for result in [*results, await client.verify(f"It was {results[0].markdown}.")]:
        assert re.search(r"Year Ended.*2024.*Cost H.*<mark>82</mark>", result._repr_html_(), re.S), type(
            result
        )
    assert [pickle.loads(pickle.dumps(hit)) for hit in results[1:3]] == results[1:3]
    passage = (await snapshot.retrieve("revenue"))[0]._repr_html_()
    assert re.search(r"<th[^>]*>2024</th>.*<td><mark>Revenue</mark></td>", passage)


async def test_a_standard_figure_opens_and_a_derived_one_says_how(demo):
    snapshot = await demo.evidence.snapshot("ACME")
    revenue, margin = await snapshot.figure("revenue"), await snapshot.figure("gross_margin")
    assert "4,120" in (await demo.open(revenue)).text
    assert expand("open {revenue}", {"revenue": revenue}) == ["open", revenue.sources[0].locator]
    for derived, remedy in ((margin, "one of its .sources"), (margin.markdown, "one of its locators")):
        with pytest.raises(InputError, match=remedy):
            await demo.open(derived)


async def test_a_retrieved_passage_is_named_as_people_name_it(demo):
    passage = (await demo.evidence.retrieve("ACME", "Who makes its wafers?"))[0]
    assert str(passage).startswith("Acme Microdevices 10-K, fiscal 2025, Item 1")
    assert str(type(passage).from_json(passage.to_json())).startswith(passage.source_name)


async def test_a_quote_shows_in_its_whole_paragraph_without_the_page_furniture(opened):
    filler = "Our mills are many and old. " * 30
    pages = [f"<p>Page of {word}.</p>" for word in ("one", "two")]
    pages += [f"<p>First of all. {filler}We buy wool from a</p>", "<p>single farm in Peru. Last of all.</p>"]
    source = "".join(f"{page}<p>{number}</p><hr>" for number, page in enumerate(pages, 1))
    excerpt = await opened(source, "single farm")
    assert f"First of all. {filler}We buy wool from a «single farm» in Peru. Last of all." in str(excerpt)
    assert excerpt.source.page == 4


async def test_a_source_cannot_mark_itself_or_add_tags(opened):
    html = (
        await opened("<p>A &#1;false&#2; &lt;mark>mark&lt;/mark> and a true one.</p>", "true one")
    )._repr_html_()
    assert re.findall("<mark>(.*?)</mark>", html) == ["true one"]


async def test_a_fact_of_an_instance_shows_in_words_with_its_other_periods(opened):
    text = str(await opened(INSTANCE, "3200000000", "facts.xml"))
    assert re.search(
        r"Gross Profit.*4,100,000,000.*2024-01-01 to 2024-12-31 +«3,200,000,000» +USD", text, re.S
    )


async def test_a_wide_csv_keeps_the_cited_column(opened):
    rows = [["name", *(f"c{n}" for n in range(40))], ["wool", *(str(1000 + n) for n in range(40))]]
    text = str(await opened("\n".join(map(",".join, rows)), "1030", "a.csv"))
    assert end_of("«1030»", text) == end_of("c30", text)
    assert "wool" in text and "1005" not in text and "32 other columns" in text


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
@pytest.mark.parametrize("how", ["", "0 1 -1 0 740 0 cm"])
async def test_a_pdf_shows_a_level_picture_with_only_the_quote_highlighted(opened, turn, how):
    lines = say("The mill in the north makes all of our cloth, and it runs on ..........", 60, 700, how)
    excerpt = await opened(pdf(lines, page=f"/Rotate {turn}"), "The mill in the north", "a.pdf")
    html = excerpt._repr_html_()
    [picture] = pictures(html)
    lit = [
        n % picture.width
        for n, rgb in enumerate(zip(*[iter(picture.tobytes())] * 3, strict=True))
        if rgb == HIGHLIGHTER
    ]
    assert picture.width > 5 * picture.height
    assert min(lit) < 0.05 * picture.width and 0.2 < max(lit) / picture.width < 0.4
    # Words under the highlight are dark, and the dots at the line's end are not.
    assert picture.crop((min(lit), 0, max(lit), picture.height)).convert("L").getextrema()[0] < 100
    assert "<mark>The mill in the north</mark> makes all of our cloth" in html and len(html) < 10_000


async def test_a_pdf_table_shows_as_a_picture_and_as_a_table(opened):
    rows = [
        ("", "2025", "2024"),
        *((f"Cost {c}", f"{n},100", f"{n},200") for n, c in enumerate("ABCDEFGHIJKLMN", 1)),
    ]
    excerpt = await opened(pdf(grid(rows, (60, 300, 400))), "13,200", "a.pdf")
    [picture] = pictures(excerpt._repr_html_())
    assert picture.height < 150, "The rows between the headings and the cited one are left out."
    assert end_of("«13,200»", str(excerpt)) == end_of("2024", str(excerpt))


@pytest.mark.parametrize(("bullet", "gap"), [("", 20), ("\\225 ", 12)])
async def test_a_pdfs_paragraph_does_not_run_on_into_the_next(publish, bullet, gap):
    lines, top = [], 700
    for goods in ("wool", "silk", "flax"):
        lines.append(
            say(f"{bullet}We buy our {goods} from one farm in the hills, which has sold to us for", y=top)
        )
        lines.append(say("many years and which we could not replace at short notice or at all.", y=top - 12))
        lines.append(say("Its prices are set each spring, and we do not hedge any part of them.", y=top - 24))
        top -= 24 + gap
    shown = (await (await publish(pdf("".join(lines)), "a.pdf")).cite("our silk"))._view.text()
    assert shown.startswith("We buy «our silk»") and shown.endswith("any part of them.")
    assert shown.count("We buy") == 1


async def test_a_whole_page_is_not_highlighted(client, opened):
    excerpt = await opened(pdf(say("The mill makes cloth.")), "mill", "a.pdf")
    html = (await client.open(excerpt.locator.partition("@")[0]))._repr_html_()
    assert "<mark>" not in html and HIGHLIGHTER not in {rgb for _, rgb in pictures(html)[0].getcolors()}


async def test_a_match_in_a_workbook_or_a_word_file_is_marked_alone(publish):
    book, word, files = openpyxl.Workbook(), docx.Document(), [io.BytesIO(), io.BytesIO()]
    for row in [("Item", "FY2025"), ("Wool", 41), ("Silk", 57)]:
        book.active.append(row)
    word.add_paragraph("We buy wool and silk.")
    book.save(files[0])
    word.save(files[1])
    await publish(files[0].getvalue(), "a.xlsx")
    hits = await (await publish(files[1].getvalue(), "b.docx")).search("silk")
    assert [re.findall("<mark>(.*?)</mark>", hits[n]._repr_html_()) for n in (0, 1)] == [["Silk"], ["silk"]]


async def test_nothing_is_worked_out_until_it_is_shown(client, publish, monkeypatch):
    citation = await (await publish(TABLE)).cite("82")
    monkeypatch.delattr(SourceView, "_parts")
    monkeypatch.delattr(SourceView, "name")
    verdict = await client.verify(f"It was {citation.markdown}.")
    assert verdict.to_json()["ok"] and (await client.open(citation)).to_json()["text"] == "82"
