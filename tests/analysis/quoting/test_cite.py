import io

import pytest

import kit
from kit.errors import InputError, NotFoundError

pytestmark = pytest.mark.anyio


async def test_a_pasted_row_cites_its_source_bytes(client, publish):
    source = "<table><tr><td>Revenue</td><td>$</td><td>130,497</td></tr></table>"
    citation = await (await publish(source)).cite("“revenue\t$130,497”")
    assert citation.quote == "Revenue $130,497"
    assert citation.locator.endswith(f"#bytes={source.index('Revenue')}-{source.index('</td></tr>')}")
    assert (await client.verify(citation.markdown)).ok


async def test_an_absent_quote_shows_the_closest_passage(publish):
    filler = "<p>Other matters are described elsewhere in this report.</p>" * 400
    snapshot = await publish(f"{filler}<p>Gross margin rose to 61.5% on lower wafer costs.</p>{filler}")
    with pytest.raises(NotFoundError, match=r"\[-62\.5-\] \{\+61\.5\+\}") as error:
        await snapshot.cite("Gross margin rose to 62.5% on lower wafer costs")
    assert error.value.closest.quote == "Gross margin rose to 61.5% on lower wafer costs"


async def test_part_of_a_number_is_absent_and_a_lost_sign_or_negation_is_put_back(publish):
    snapshot = await publish("<p>It grew 112%, lost (1,234), paid $5 billion and is not profitable.</p>")
    with pytest.raises(NotFoundError, match="“112%”"):
        await snapshot.cite("12%")
    for quote, whole in [("1,234", "(1,234)"), ("$5", "$5 billion"), ("profitable", "not profitable")]:
        citation = await snapshot.cite(quote)
        assert citation.quote == whole
        assert "widened" in str(citation)


async def test_several_occurrences_are_counted_and_can_be_chosen(publish):
    await publish("one supplier in Taiwan; done supplier; one supplier in Korea", "a.txt")
    snapshot = await publish("one supplier in Japan", "b.txt")
    first = await snapshot.cite("one supplier")
    assert "occurs 3 times" in str(first) and "Korea" in first._repr_html_()
    assert (await snapshot.cite("one supplier", occurrence=2)).locator == first.occurrences[1].locator
    assert (await snapshot.cite("one supplier", path="b.txt")).notes == []
    with pytest.raises(InputError, match="from 1 to 3"):
        await snapshot.cite("one supplier", occurrence=4)


async def test_a_quote_with_an_ellipsis_keeps_it(client, publish):
    snapshot = await publish("We rely, as we always have, on one supplier.", "a.txt")
    citation = await snapshot.cite("We rely... on one supplier")
    assert citation.quote == "We rely … on one supplier"
    assert (await client.verify(citation.markdown)).ok


async def test_a_file_that_could_not_be_searched_is_named(publish):
    await publish(b"\x89PNG\r\n\x1a\n\0\0\0", "scan.png")
    with pytest.raises(NotFoundError, match=r"scan\.png"):
        await (await publish("text", "a.txt")).cite("a single supplier")


async def test_a_pdf_quote_must_be_on_its_page(demo):
    snapshot = await demo.evidence.snapshot("ACME")
    document = await snapshot.document("presentations/2025-investor-day.pdf")
    line = max(document.text.split("\f")[1].splitlines(), key=len)
    citation = await snapshot.cite(line, path=document.path)
    assert "#page=2@" in citation.locator
    link = citation.markdown.partition("#page=")[0]
    memo = " ".join(f"{link}#page={page})" for page in (2, 1, 99))
    assert [check.status for check in await demo.verify(memo)] == ["verified", "misquoted", "malformed"]
    assert line in (await demo.open(citation.locator)).text


async def test_a_locator_opens_in_context(client, publish):
    citation = await (await publish("<p>We rely on <b>one supplier</b> for wafers.</p>")).cite("one supplier")
    for address in (citation.locator, citation.markdown):
        excerpt = await client.open(address)
        assert (excerpt.before, excerpt.text, excerpt.after) == (
            "We rely on ",
            "one supplier",
            " for wafers.",
        )
    with pytest.raises(kit.KitError, match="not a locator"):
        await client.open("report.htm")


async def test_a_quote_must_be_in_its_sheet_or_its_paragraph(client, publish):
    import docx
    import openpyxl

    book, letter = openpyxl.Workbook(), docx.Document()
    book.active.append(["Costs", 112])
    book.create_sheet().append(["Revenue", 130])
    letter.add_paragraph("Costs 112")
    letter.add_paragraph("Revenue 130")
    for source, name, unit in [(book, "model.xlsx", "sheet"), (letter, "letter.docx", "paragraph")]:
        source.save(saved := io.BytesIO())
        citation = await (await publish(saved.getvalue(), name)).cite("Revenue 130", path=name)
        assert citation.locator.endswith(f"#{unit}=2")
        first = citation.locator.replace(f"#{unit}=2", f"#{unit}=1")
        verdict = await client.verify(f"{citation.markdown} [Revenue 130]({first}) [12]({first})")
        assert [check.status for check in verdict] == ["verified", "misquoted", "misquoted"]
