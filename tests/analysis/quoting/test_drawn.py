import pytest

from kit.analysis.quoting.locator import markdown_link
from tests.documents.test_pdf import MINUS, PROSE, grid, pdf, say


@pytest.mark.anyio
async def test_page_locators_verify_as_drawn_but_not_unseen_text(client, publish):
    snapshot = await publish(pdf(grid(PROSE, (50, 330)) + say("Worth $9.", y=500, how="1 g")), "a.pdf")
    citation = await snapshot.cite("did not meet its target")
    page = citation.locator.partition("@")[0]
    links = [markdown_link(quote, page) for quote in (" ".join(PROSE[0]), "Worth $9.")]
    checks = await client.verify("\n\n".join([citation.markdown, *links]))
    assert [check.status for check in checks] == ["verified", "verified", "misquoted"]
    assert "does not show" in checks[2].reason


@pytest.mark.anyio
async def test_a_stray_mark_or_a_soft_minus_in_a_page_citation_is_flagged(client, publish):
    lines = say("Results") + say("1", y=680, how="1 g") + say("Net -5.15 million", y=660, font="G")
    snapshot = await publish(pdf(lines, names={"-": 0xAD}), "a.pdf")
    page = (await snapshot.cite("Results")).locator.partition("@")[0]
    quotes = ["Results 1 Net", "Net \xad5.15 million", "Net 5.15 million"]
    checks = await client.verify("\n\n".join(markdown_link(quote, page) for quote in quotes))
    assert [check.status for check in checks] == ["verified", "verified", "misquoted"]
    assert "does not show" in checks[0].reason and "minus" in checks[1].reason


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("before", "unseen", "after", "status"),
    [
        ("", "Draft", "", "verified"),
        ("", "No", "rth mill grew", "verified"),
        ("Sales did ", "not", " grow", "misquoted"),
        ("", "-", "31 stores", "misquoted"),
        ("Stores 31", "0", "", "misquoted"),
        ("", "The contract is worth $9 million.", "", "misquoted"),
    ],
)
async def test_a_passage_of_a_page_may_take_in_unseen_text_that_changes_no_line(
    client, publish, before, unseen, after, status
):
    top, end = "Results for the year were as follows, in millions", "The board thanks all of its weavers."
    line = f"q BT /F 10 Tf 60 680 Td ({before}) Tj 1 g ({unseen}) Tj 0 g ({after}) Tj ET Q "
    snapshot = await publish(pdf(say(top) + line + say(end, y=660)), "a.pdf")
    page = (await snapshot.cite("Results")).locator.partition("@")[0]
    (check,) = await client.verify(markdown_link(f"{top} {before}{unseen}{after} {end}", page))
    assert check.status == status
    assert "does not show" in check.reason


@pytest.mark.anyio
async def test_a_page_citation_must_have_a_minus_that_is_drawn_as_a_line(client, publish):
    snapshot = await publish(pdf(MINUS + say("Net result") + say("5.15 million", 117)), "a.pdf")
    citation = await snapshot.cite("-5.15 million")
    unsigned = markdown_link("Net result 5.15 million", citation.locator.partition("@")[0])
    checks = await client.verify(f"{citation.markdown}\n\n{unsigned}")
    assert [check.status for check in checks] == ["verified", "misquoted"]


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("unseen", "quoted", "status"),
    [
        ("<p style='color:#fff'>4</p>", " 4 ", "verified"),
        ("<p style='color:#fff'>4</p>", " 5 ", "misquoted"),
        ("<p style='color:#fff'>The contract is worth $9.</p>", " The contract is worth $9. ", "misquoted"),
        ("<p><span style='color:#fff'>-</span>", " -", "misquoted"),
    ],
)
async def test_a_passage_of_html_may_take_in_an_unseen_mark_and_says_so(
    client, publish, unseen, quoted, status
):
    before, after = "Results were as follows, in millions:", "31 stores opened in the year."
    page = f"<p>{before}</p>{unseen}{after}"
    snapshot = await publish(page)
    locator = f"{(await snapshot.document('report.htm')).locator}#bytes=3-{len(page)}"
    (check,) = await client.verify(f"[{before}{quoted}{after}]({locator})")
    assert check.status == status
    assert status != "verified" or "does not show" in check.reason
