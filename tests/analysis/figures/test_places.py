from decimal import Decimal

import pytest

from kit.analysis.figures.places import FileFigures
from kit.analysis.quoting.locator import Locator
from tests.analysis.figures.samples import filing, number, table

pytestmark = pytest.mark.anyio


@pytest.fixture
def figures_of(document_of):
    async def read(content, name="report.htm"):
        document = await document_of(content, name)
        return FileFigures(document)

    return read


def at(figures, words):
    start = figures.document.text.index(words)
    return figures.within(start, start + len(words))


def around(figures, words):
    start = figures.document.text.index(words)
    return figures.document.text[slice(*figures.around(start, start + len(words)))]


async def test_a_tagged_number_has_its_row_and_column(figures_of):
    capex = number("3,236", 'scale="6" format="ixt:num-dot-decimal"')
    rows = table("|2024|Change", "Investing:||", f"Purchases of equipment|({capex})|12%", "Other|5|3%")
    figures = await figures_of(filing(rows))
    [fact] = at(figures, "(3,236)")
    assert (fact.value, fact.printed, fact.unit) == (3_236_000_000, -3236, "USD")
    assert (fact.row_label, fact.heading, fact.section) == ("Purchases of equipment", "2024", "Investing")
    row = around(figures, "3,236")
    assert row == "Purchases of equipment\t(3,236)\t12%"
    assert [figure.printed for figure in at(figures, row)] == [-3236, 12]


async def test_a_hidden_fact_is_found_by_its_bytes(figures_of, snapshot_of):
    content = filing("Nothing", hidden=number("77"))
    [fact] = await (await snapshot_of({"report.htm": content})).facts()
    [found] = (await figures_of(content)).hidden_at(Locator.parse(fact.locator).anchor)
    assert (found.value, found.printed, found.row_label) == (77, 77, "")


async def test_numbers_in_a_sentence(figures_of):
    sentence = "For the year ended June 30, 2025, sales rose 12% to €5.1 to 5.3 billion, as Note 4 shows."
    figures = await figures_of(f"<p>It was good. {sentence} We paid $0.25 per share.</p>")
    found = at(figures, sentence)
    assert [(figure.value, figure.unit) for figure in found] == [
        *((Decimal("0.12"), "pure"), (5_100_000_000, "EUR"), (5_300_000_000, "EUR"))
    ]
    assert (found[0].period_start, found[0].period_end) == ("2024-07-01", "2025-06-30")
    assert found[0].label.endswith("sales rose …”")
    assert around(figures, "12%") == sentence
    assert [(f.value, f.unit, f.period_end) for f in at(figures, "25 per")] == [
        (Decimal("0.25"), "USD/shares", None)
    ]


async def test_cells_of_a_data_file_and_of_fixed_width_text(figures_of):
    [cell] = at(await figures_of("item,2024,2023\nSales,812,700\nCosts,500,450\n", "data.csv"), "700")
    assert (cell.value, cell.row_label, cell.heading, cell.scale_known) == (700, "Sales", "2023", False)
    text = (
        "Results\n(In thousands)\n\n                    2024       2023\n"
        "Sales             $8,120     $7,000\nCosts              5,000      4,500\n"
        "Profit             3,120      2,500\n"
    )
    [cell] = at(await figures_of(text, "old.txt"), "4,500")
    assert (cell.value, cell.printed, cell.row_label, cell.scale_known) == (4_500_000, 4500, "Costs", True)


async def test_a_footnote_mark_is_no_figure(figures_of):
    marked = f"({number('760')})<sup>5</sup>"
    figures = await figures_of(filing(table("|2024|2023", f"Impairment|{marked}|1,200", "Other|1,300|1,400")))
    assert [figure.printed for figure in at(figures, "(760)5")] == [-760]
