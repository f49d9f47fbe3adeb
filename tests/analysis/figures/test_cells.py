from decimal import Decimal
from itertools import count

import pytest
from openpyxl import Workbook

from kit import CellFigure
from kit.errors import NotFoundError
from tests.analysis.figures.samples import saved, table

pytestmark = pytest.mark.anyio
STATEMENT = """<p>Results</p><p>(In millions, except per share data)</p><p>Years ended June 30,</p><table>
<tr><td><td>2025<td>2024
<tr><td>Net sales<td>$812<td>$700
<tr><td>Net loss<td>(31)<sup>1</sup><td>n/a
<tr><td>Margin<td>12.5%<td>11.0%
<tr><td>Loss per share:
<tr><td>Diluted<td>$(0.62)<td>$(0.50)
<tr><td>Weighted average shares:
<tr><td>Diluted<td>50.2<td>49.9</table>"""


async def test_a_cell_is_a_figure_with_its_scale_unit_and_period(publish, verifies):
    table = (await (await publish(STATEMENT)).tables())[0]
    figures = [row.cells[1] for row in table if row.cells[1]]
    assert [(figure.value, figure.unit) for figure in figures] == [
        *((812_000_000, "USD"), (-31_000_000, "USD"), (Decimal("0.125"), "pure")),
        *((Decimal("-0.62"), "USD/shares"), (50_200_000, "shares")),
    ]
    assert {(figure.period_start, figure.period_end) for figure in figures} == {("2024-07-01", "2025-06-30")}
    assert (figures[1].footnote, table.row("Net loss")["2025"]) == ("1", -31)
    sales = table.row("Net sales")
    assert (sales.figure("2025") / sales.figure("2024") - 1).value == Decimal("0.16")
    await verifies(figures)
    with pytest.raises(NotFoundError, match="no single number"):
        table.row("Net loss").figure("2024")


@pytest.fixture
def cells_of(document_of):
    """The figures of a column of the last table, under some lines of text."""
    names = count()

    async def read(above, *rows, column=1):
        lines = "".join(f"<p>{line}</p>" for line in above.split("|"))
        document = await document_of(f"<html><body>{lines}{table(*rows)}</body></html>", f"{next(names)}.htm")
        return [cell for row in document.tables[-1] if isinstance(cell := row.cells[column], CellFigure)]

    return read


def measures(cells):
    return [(float(cell.value), cell.unit) for cell in cells]


def periods(cells):
    return [(cell.period_start, cell.period_end) for cell in cells]


@pytest.mark.parametrize(
    ("note", "shares"),
    [
        ("In millions, except per share data", 41_000e6),
        ("In millions, except share and per share data", 41_000),
        ("In millions, except number of shares, which are in thousands", 41_000e3),
        ("Dollars in millions and shares in thousands", 41_000e3),
    ],
)
async def test_shares_have_a_scale_of_their_own(cells_of, note, shares):
    rows = ["Net income|$900|$800", "Average shares outstanding|41,000|40,000"]
    cells = await cells_of(f"({note})", "|2025|2024", *rows)
    assert measures(cells) == [(900e6, "USD"), (shares, "shares")]


async def test_a_row_or_a_column_says_what_it_holds(cells_of):
    rows = [
        *("Dividends ($0.25 per share)|$(120)|$(100)", "Backlog (in billions)|4.5|4.1"),
        *("Number of stores|310|300", "Tax rates:||", "Statutory|21.0%|21.0%", "State|1.5|1.2"),
    ]
    assert measures(await cells_of("(In millions)", "|2025|2024", *rows)) == [
        *((-120e6, "USD"), (4.5e9, "USD"), (310, ""), (0.21, "pure"), (0.015, "pure"))
    ]
    options = ["|Options|Weighted average exercise price", "Granted|1,250,000|$14.10", "Expired|2,000|9.75"]
    [granted, _] = await cells_of("(Dollars in thousands)", *options)
    assert (granted.value, granted.unit, granted.scale_known) == (1_250_000, "shares", False)
    prices = await cells_of("(Dollars in thousands)", *options, column=2)
    assert measures(prices) == [(14.10, "USD/shares"), (9.75, "USD/shares")]


async def test_currencies(cells_of):
    rows = ["|2025|2024", "Sales|$5|$4", "Costs|3|2"]
    assert (await cells_of("(In millions of Canadian dollars)", *rows))[1].unit == "CAD"
    assert (await cells_of("All amounts are expressed in Australian dollars.", *rows))[1].unit == "AUD"
    assert (await cells_of("Interest on the €500 million notes", *rows))[1].unit == "USD"
    translated = ["|2025|2025", "|RMB|US$", "Sales|7,100|1,000", "Costs|710|100"]
    assert [(await cells_of("(In thousands)", *translated, column=n))[0].unit for n in (1, 2)] == [
        "CNY",
        "USD",
    ]


async def test_the_title_of_the_notes_gives_a_scale_until_the_next_item(cells_of):
    notes = (
        "Report|Notes to Financial Statements|(Dollars in millions)|We make tools.|Our debt was as follows:"
    )
    rows = ["|2025|2024", "Bonds|$5|$4", "Loans|3|2"]
    assert (await cells_of(notes, *rows))[0].value == 5_000_000
    [pay, _] = await cells_of(f"{notes}|Item 11. Compensation|We paid as follows:", *rows)
    assert (pay.value, pay.scale_known) == (5, False)


async def test_balances_among_movements(cells_of):
    rows = ["Balance at beginning of period|$5|$4", "Additions|3|2", "Balance at end of period|$8|$6"]
    cells = await cells_of("Reserves", "Six months ended June 30,|2025|2024", *rows)
    assert periods(cells) == [(None, "2024-12-31"), ("2025-01-01", "2025-06-30"), (None, "2025-06-30")]
    rows = ["Balance at January 1, 2025|$5|$4", "Net income|3|2", "Balance at March 31, 2025|$8|$6"]
    cells = await cells_of("Equity", "|Retained|Total", *rows)
    assert periods(cells) == [(None, "2024-12-31"), ("2025-01-01", "2025-03-31"), (None, "2025-03-31")]


@pytest.mark.parametrize(
    ("heading", "label", "period"),
    [
        ("12 Weeks Ended June 14, 2025", "Sales", ("2025-03-23", "2025-06-14")),
        ("Year ended September 28, 2024", "Sales", ("2023-10-01", "2024-09-28")),
        ("Half year ended 30 June 2025", "Sales", ("2025-01-01", "2025-06-30")),
        ("June 30, 2025 Less than 12 months", "Bonds", (None, "2025-06-30")),
        ("31.12.2024", "Bonds", (None, "2024-12-31")),
        ("2025 vs. 2024", "Sales", (None, None)),
        ("Amount", "3.5% notes due June 1, 2030", (None, None)),
    ],
)
async def test_periods_of_headings(cells_of, heading, label, period):
    cells = await cells_of(
        "Summary", f"|<td><b>{heading}</b></td>|Note", f"{label}|$1,500|a", "Other|$2,500|b"
    )
    assert periods(cells)[0] == period


@pytest.mark.parametrize("name", ["a.htm", "a.csv"])
async def test_every_link_of_a_cell_verifies(document_of, client, name):
    rows = ["Item|2025|2024", "Sales|$812|$700", "Disposals|—|(5)", "Margin|12.5%|11.0%"]
    content = table(*rows) if name == "a.htm" else "\n".join(rows).replace("|", ",")
    found = (await document_of(content, name)).tables[0]
    cells = [cell for row in found for cell in row.cells if isinstance(cell, CellFigure)]
    links = [link for cell in cells for link in (cell.markdown, cell.cite(), (cell + cell).markdown)]
    verdict = await client.verify("\n\n".join(links))
    assert len(cells) >= 5 and [check.status for check in verdict] == ["verified"] * len(links)


async def test_a_calculation_over_cells_of_one_sheet_verifies(document_of, client):
    workbook = Workbook()
    for row in (["Item", "This year", "Last year"], ["Sales", 812.5, 700], ["Costs", -500, -450]):
        workbook.active.append(row)
    sales, costs = (await document_of(saved(workbook), "model.xlsx")).tables[0]
    link = ((sales.figure(1) + costs.figure(1)) / sales.figure(2)).cite(".1%")
    verdict = await client.verify(f"{link}\n\n{link.replace('812_5', '900')}")
    assert link.startswith("[44.6%]") and [check.status for check in verdict] == ["verified", "malformed"]
