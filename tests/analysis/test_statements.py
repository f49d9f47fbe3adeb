"""One finder of primary statements serves `tables` and `retrieve`, and a table has its real title."""

import pytest

from kit.analysis.statements import statement_titled
from kit.documents import extract
from kit.documents.table_reading import read_tables
from tests.analysis.figures.samples import table

pytestmark = pytest.mark.anyio
TABLE = "<table><tr><td><td>2025<td>2024<tr><td>Looms<td>1,200<td>900</table>"
HEADER = "<p>Tolvane Mills Annual Report</p><p>Notes (continued)</p>"


def title_of(html):
    pages = "".join(f"{HEADER}<p>Prose of {word}.</p><p>{n}</p><hr>" for n, word in enumerate("abc", 1))
    data = (pages + html).encode()
    return read_tables(data, extract(data, "k.htm"))[0][-1].title


@pytest.mark.parametrize(
    ("html", "title"),
    [
        (f"{HEADER}{TABLE}", ""),
        (f"{HEADER}<p>Looms in use were:</p><p>4</p><hr>{HEADER}{TABLE}", "Looms in use were"),
        (f"{HEADER}<p>We sold the mill.</p><p>4</p><hr>{HEADER}{TABLE}", ""),
        (f"<p>Balance Sheets</p><p>Tolvane Mills, Inc.</p><p>(in millions)</p>{TABLE}", "Balance Sheets"),
        (f"<p>Machines</p><p>THE TOLVANE COMPANY AND SUBSIDIARIES</p><p>\u200b</p>{TABLE}", "Machines"),
    ],
)
def test_a_running_header_or_the_companys_name_is_no_title(html, title):
    assert title_of(html) == title


@pytest.mark.parametrize("ticker", ["AAPL", "AMZN", "BA", "CRM", "JNJ", "TSLA", "NVDA"])
async def test_a_statement_comes_first_for_its_usual_name(client, shared, ticker):
    await client.evidence.add(ticker, max((shared / "filings" / ticker / "10-K").iterdir()))
    tables = await (await client.evidence.snapshot(ticker)).tables()
    income = tables.find("income statement")
    assert income.statement == "income" and "comprehensive" not in income.title.lower()
    assert "%" not in income.text and "diluted" in income.text.lower()
    assert "total assets" in tables.find("balance sheet").text.lower()
    assert "financing activities" in tables.find("cash flow statement").text.lower()


@pytest.mark.parametrize(
    ("heading", "kind"),
    [
        ("Tolvane Mills Condensed Consolidated Balance Sheets - Unaudited", "balance"),
        ("Statements of Operations and Comprehensive Loss", "income"),
        ("Consolidated Comprehensive Income Statement", "comprehensive"),
        ("Statements of Condensed Consolidated Cash Flows", "cash_flow"),
        ("Balance Sheet Highlights", None),
        ("Notes to the Statements of Cash Flows", None),
        ("Our Financial Position", None),
    ],
)
def test_a_heading_is_a_statements_title_or_only_mentions_one(heading, kind):
    assert statement_titled(heading) == kind


async def test_a_memo_cannot_give_a_cash_flow_statements_row_another_name(client, publish):
    rows = table(
        "|Year ended December 31, 2025|Year ended December 31, 2024",
        "Net income|$900|$800",
        "Depreciation|110|100",
        "Net cash provided by operating activities|1,010|900",
        "Net cash used in investing activities|(662)|(580)",
        "Repayments|(73)|(60)",
        "Net cash used in financing activities|(73)|(60)",
    )
    snapshot = await publish(f"<html><p>Statements of Cash Flows</p><p>(in millions)</p>{rows}", "k.htm")
    [statement] = await snapshot.tables()
    assert statement.statement == (await snapshot.statement("cash flow")).kind == "cash_flow"
    link = f"[$73 million]({statement.row('Repayments').figure(1).locator})"
    verdict = await client.verify(f"Repayments were {link}.\n\nOperating cash flow was {link}.")
    assert verdict[0].status == "verified" and "call it operating cash flow" in verdict[1].reason
