"""One finder of primary statements serves `tables` and `retrieve`, and a table has its real title."""

import pytest

from kit.documents import extract
from kit.documents.table_reading import read_tables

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
