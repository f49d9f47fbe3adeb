import random

import pytest

from kit.documents import extract
from kit.documents.table_reading import read_tables
from kit.errors import NotFoundError
from tests.analysis.figures.samples import filing, number, records, table

pytestmark = pytest.mark.anyio

YEARS = '|<td colspan="3">2025</td>|<td colspan="3">2024</td>'


async def test_a_statement_becomes_numeric_columns_with_its_title_and_scale(document_of, verifies):
    statement = table(
        '|<td colspan="6">Year Ended</td>',
        YEARS,
        "Revenue<sup>(1)</sup>|$|1,234<sup>2</sup>||$|(56|)",
        'Other||—|||<td>7<span style="position:relative;top:-3pt">1</span></td>|',
        '<td style="display:none">x</td>|Backlog||N/A|||8|(a)',
    )
    page = f"<p>Statements of Income</p><p>(In thousands, except per share data)</p>{statement}"
    (found,) = (await document_of(page)).tables
    assert records(found) == [
        ["label", "Year Ended 2025", "Year Ended 2024"],
        ["Revenue", 1234, -56],
        ["Other", 0, 7],
        ["Backlog", None, 8],
    ]
    assert (found.title, found.scale) == ("Statements of Income", 1000)
    assert found.to_dataframe().attrs["scale_note"] == "In thousands, except per share data"
    assert (found.row("revenue")["2025"], found[0].cells[1].footnote) == (1234, "2")
    await verifies(found)


@pytest.mark.parametrize(
    "first", ["|12|%||*|", "|*|||*|", "|5 years|||4 years|", "|0.1-2.0|||1%-2%|", "|AA|||A|"]
)
async def test_the_first_data_row_is_not_taken_for_a_heading(document_of, first):
    (found,) = (await document_of(table(YEARS, f"Customer A|{first}", "Customer B||11|%||13|%"))).tables
    assert [row.label for row in found] == ["Customer A", "Customer B"]


async def test_mixed_units_ranges_and_words_are_kept_apart(document_of):
    rows = "|2025", "Sales|$10", "Margin|75.0%", "Rate|3.5% - 4%", "Shares|Unlimited"
    (found,) = (await document_of(table(*rows))).tables
    assert records(found) == [
        ["label", "2025", "2025 (low)", "2025 (high)", "2025 (unit)", "2025 (text)"],
        ["Sales", 10, 10, 10, "$", None],
        ["Margin", 75, 75, 75, "%", None],
        ["Rate", None, 3.5, 4, "%", "3.5% - 4%"],
        ["Shares", None, None, None, None, "Unlimited"],
    ]


async def test_row_spans_repeat_labels_and_never_figures(document_of):
    rows = "Region|Unit|Sales|Cap", '<td rowspan="2">US</td>|A|1|<td rowspan="2">9</td>', "B|2"
    (found,) = (await document_of(table(*rows))).tables
    assert records(found)[1:] == [["US", "A", 1, 9], ["US", "B", 2, None]]


async def test_new_headings_midway_start_a_table(document_of):
    year = '|<td colspan="2">{}</td>'.format
    found = (await document_of(table(year(2025), "|US|EU", "Sales|1|2", year(2024), "Sales|3|4"))).tables
    assert [records(part) for part in found] == [
        [["label", "2025 US", "2025 EU"], ["Sales", 1, 2]],
        [["label", "2024 US", "2024 EU"], ["Sales", 3, 4]],
    ]


async def test_headings_carry_over_a_page_break(document_of):
    page = f"<p>Debt ($ in millions)</p>{table('|2025', 'A|1')}<p>7</p><hr>{table('B|2', 'C|3')}"
    rest = (await document_of(page)).tables[1]
    assert (records(rest)[0], rest.scale) == (["label", "2025"], 1_000_000)


async def test_layout_tables_are_left_out_and_nested_ones_kept(document_of):
    inner = table("|2025", "Sales|1")
    page = table("•|One point", "•|Another") + f"<table><tr><td>{inner}</td></tr></table>" + table("Acme|7")
    assert [records(found) for found in (await document_of(page)).tables] == [
        [["label", "2025"], ["Sales", 1]]
    ]


async def test_an_absurd_span_refuses_only_its_table(document_of):
    found = (await document_of(table('<td colspan="99999999">x</td>', "a|1") + table("|2025", "b|2"))).tables
    assert len(found) == 1 and "spans 99,999,999" in found.skipped[0].reason


async def test_a_row_gives_the_facts_in_its_label_too(document_of):
    rows = "|2024", f"Receivables, less {number('5', 'scale=6')}|{number('70', 'scale=6')}"
    (found,) = (await document_of(filing(table(*rows)))).tables
    assert ([fact.value for fact in found[0].facts], found.scale) == ([5_000_000, 70_000_000], 1_000_000)


async def test_tables_are_found_by_their_words(demo):
    snapshot = await demo.evidence.snapshot("ACME")
    tables = (await snapshot.document("10-K/2026-02-19.htm")).tables
    assert tables.find("gross profit").row("Revenue")["2025"] == 4120
    with pytest.raises(NotFoundError, match="No table has all the words"):
        tables.find("zebra")
    assert (await snapshot.tables(prefix="presentations")).complete


def test_the_command_lists_shows_and_exports(command, tmp_path):
    (tmp_path / "a.htm").write_text(table("|2025", "=cmd()|(5)", "&lt;b&gt;|1"))
    command("add", "T", tmp_path / "a.htm")
    assert "1 table" in command("tables", "T", "cmd").out
    assert command("tables", "T", "--csv").out == "label,2025\n'=cmd(),-5\n<b>,1\n"
    assert command("tables", "T", "--number", "0", "--json").json["rows"][0]["values"]["2025"] == -5
    assert command("tables", "T", "--number", "1").status == 1


def test_no_number_is_lost_from_random_untidy_tables():
    rng = random.Random(7)
    fillers = ["", "", "$", "%", "—", "Word", "<b>Total</b>", "2024", "(In millions)", "<sup>1</sup>", "N/A"]
    for _ in range(1500):
        page, amounts = "<p>Title</p><table>", []
        for _ in range(rng.randint(2, 7)):
            page += "<tr><td>Label"
            for _ in range(rng.randint(0, 5)):
                shown = rng.choice(fillers)
                if rng.random() < 0.3:
                    amounts.append(shown := f"${rng.randrange(10**5, 10**6):,}")
                page += f"<td colspan={rng.randint(1, 3)} rowspan={rng.choice([1, 1, 1, 2])}>{shown}"
        page = page.replace("Label", "", rng.randint(0, 2)) + "<tr><td>End<td>$1</table>"
        tables, _ = read_tables(page.encode(), extract(page.encode(), "a.htm"))
        kept = " ".join(c.text for t in tables for line in t.lines for c in line.cells if c)
        assert all(amount in kept for amount in amounts), page


async def test_a_list_that_starts_without_headings_keeps_its_first_row(document_of):
    (found,) = (await document_of(table("10.5.1|Stock plan", "10.6|Lease", "10.7|Loan"))).tables
    assert [row.label for row in found] == ["10.5.1", "10.6", "10.7"]


async def test_a_table_and_a_fact_show_as_text_in_a_kernel(kernel, tmp_path):
    (tmp_path / "a.htm").write_text(filing(table("|2024", f"&lt;img src=x&gt;|${number('5')}")))
    kernel.run("%kit add T a.htm")
    shown = kernel.run("%kit tables T --number 0").html
    assert "&lt;img src=x&gt;" in shown and "<img" not in shown
    assert "us-gaap:Revenues, annual" in kernel.run("%kit facts T Revenues --series").html


@pytest.mark.parametrize(
    ("printed", "values"),
    [
        (["1.234,5", "1.234", "(7,5)"], [1234.5, 1234, -7.5]),
        (["1&nbsp;234,5", "12", "0,25"], [1234.5, 12, 0.25]),
        (["1&nbsp;234", "1.5", "100<br>200"], [1234, 1.5, None]),
        (["1,234", "1,2", "2,345"], [1234, None, 2345]),
        (["2010", "1995", "5"], [2010, 1995, 5]),
    ],
)
async def test_figures_are_read_as_their_document_writes_them(document_of, printed, values):
    (found,) = (await document_of(table("|2024|2023", *(f"Row|{cell}|{cell}" for cell in printed)))).tables
    assert [row["2024"] for row in found] == values
