"""Tables that only their layout shows: in PDFs, in plain text and in `<pre>`."""

import html
import random
import re
import shutil
from decimal import Decimal

import pytest

from kit.analysis import table_cache
from kit.analysis.figures.tables import statement_tables_of
from kit.documents import extract
from kit.documents.table_reading import read_tables
from tests.documents.typeset import typeset

pytestmark = pytest.mark.anyio

INCOME = """
                         TOLVANE MILLS, INC.
                  CONSOLIDATED STATEMENTS OF INCOME
                (In thousands, except per share data)

                                     Three Months Ended       Six Months Ended
                                           June 30,               June 30,
                                    --------------------    --------------------
                                      2025        2024        2025        2024
                                    --------    --------    --------    --------
Net sales .......................   $  1,812    $  1,700    $  3,500    $  3,300
Costs and expenses:
  Cost of sales .................      1,200       1,100       2,300       2,150
  Write-down of looms, net of
    recoveries ..................          —         (28)         15         (28)
                                    --------    --------    --------    --------
Income before income taxes ......        612         628       1,185       1,178
Net income ......................   $    431    $    440    $    830    $    825
Diluted earnings per share ......   $    .43    $    .44    $    .83    $    .82

See accompanying notes.
"""
ASSETS = """
Consolidated Statement of Financial Position
(EUR million)

                                         Notes        2025        2024
Cash and cash equivalents                    4         120         100
Trade receivables                        5, 12         310         290
Inventories                                            220         210
Property, plant and equipment                7       1,350       1,300
Total assets                                         2,000       1,900
"""
CLAIMS = """
Trade payables                               9         400         380
Total liabilities                                      400         380
Share capital                               10         600         600
Retained earnings                                    1,000         920
Total equity and liabilities                         2,000       1,900
"""
SGML = """<DOCUMENT>
<TYPE>10-K
<TEXT>
FORM 10-K
For the fiscal year ended December 31, 1997

<TABLE>
<CAPTION>
                 1997      1996
<S>              <C>       <C>
Net sales        $ 812     $ 700
Net loss           (31)      (28)
</TABLE>
</TEXT>
</DOCUMENT>
"""
FORMATS = {
    "pdf": typeset,
    "txt": lambda *pages: "\f".join(pages).encode(),
    "htm": lambda *pages: (
        f"<html><body>{'<hr>'.join(f'<PRE>{html.escape(p)}</PRE>' for p in pages)}".encode()
    ),
}
each_format = pytest.mark.parametrize("suffix", FORMATS)


def tables_in(suffix, *pages):
    data = FORMATS[suffix](*pages)
    return read_tables(data, extract(data, f"a.{suffix}"))[0]


def names(table):
    return [column.name for column in table.columns[1:]]


def rows(table):
    return [
        [cell and (cell.text if cell.value is None else cell.value) for cell in line.cells]
        for line in table.lines
    ]


@each_format
async def test_a_statement_reads_as_it_prints_and_every_row_and_cell_verifies(document_of, verifies, suffix):
    document = await document_of(FORMATS[suffix](INCOME), f"a.{suffix}")
    (table,) = document.tables
    assert (table.title, table.scale, table.statement) == (
        "CONSOLIDATED STATEMENTS OF INCOME",
        1000,
        "income",
    )
    assert list(table.columns)[1:] == [
        f"{months} Months Ended June 30, {year}" for months in ("Three", "Six") for year in (2025, 2024)
    ]
    assert [(row.label, row.indent, row[2]) for row in table][:4] == [
        ("Net sales", 0, 1700),
        ("Costs and expenses:", 0, None),
        ("Cost of sales", 1, 1100),
        ("Write-down of looms, net of recoveries", 1, -28),
    ]
    assert (table.row("Write-down")[1], table.row("Diluted")[4]) == (0, Decimal(".82"))
    cells = [cell for line in table._tidy.lines for cell in line.cells[1:] if cell]
    assert ["".join(document.text[c.start : c.end].split()) for c in cells] == [c.text for c in cells]
    assert table.row("Net income").figure(3).value == 830_000
    await verifies([*table, table.row("Net income").figure(3)])


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_the_command_reads_an_old_filings_table(command, tmp_path, ending):
    (tmp_path / "old.txt").write_bytes(SGML.replace("\n", ending).encode())
    command("add", "T", tmp_path / "old.txt")
    shown = command("tables", "T", "Net sales", "--number", "0", "--csv").out
    assert shown == "label,1997,1996\nNet sales,812,700\nNet loss,-31,-28\n"


def test_tabs_and_single_spaces_part_figures_in_text():
    (table,) = tables_in("txt", "\t\t1997\t1996\nLooms\t\t 704\t 626\nSpindles\t  12\t   9\n")
    assert (names(table), rows(table)) == (["1997", "1996"], [["Looms", 704, 626], ["Spindles", 12, 9]])
    (table,) = tables_in("txt", "Looms       704 626\nSpindles.....12   9\n")
    assert rows(table) == [["Looms", 704, 626], ["Spindles", 12, 9]]


@each_format
def test_a_table_runs_over_a_page_and_its_notes_are_not_amounts(suffix):
    (table,) = tables_in(suffix, ASSETS, CLAIMS)
    assert (names(table), table.scale, len(table.lines)) == (["Notes", "2025", "2024"], 10**6, 10)
    assert [column.type for column in table.columns] == ["text", "text", "number", "number"]
    assert rows(table)[1] == ["Trade receivables", "5, 12", 310, 290]


@each_format
def test_a_table_with_its_own_title_overleaf_is_another(suffix):
    first, second = tables_in(suffix, ASSETS, ASSETS.replace("Consolidated", "Parent Company"))
    assert (len(first.lines), second.title) == (5, "Parent Company Statement of Financial Position")


@each_format
def test_tables_side_by_side_are_two(suffix):
    left, right = tables_in(
        suffix,
        """
                   2025     2024                          2025     2024
Looms             1,200      900      Weavers              310      290
Spindles            450      400      Dyers                120      100
Frames              130      110      Drivers              140      135
""",
    )
    assert (rows(left)[0], rows(right)[2]) == (["Looms", 1200, 900], ["Drivers", 140, 135])
    assert names(left) == names(right) == ["2025", "2024"]


def test_a_table_in_one_column_of_a_page_takes_no_prose_from_the_other():
    prose = "\n".join(["The mill ran all year and sold its cloth at home"] * 6)
    table = "Stock was as follows:\n\n               2025     2024\n"
    table += "Wool            450      400\nSilk          (130)      110"
    (found,) = tables_in("pdf", prose + "\f" + "\n".join(" " * 50 + line for line in table.splitlines()))
    assert rows(found) == [["Wool", 450, 400], ["Silk", -130, 110]]


def test_raised_marks_are_footnotes_and_not_figures():
    (table,) = tables_in(
        "pdf",
        "                   2025       2024\nLooms^2           1,200^1      900\n"
        "Spindles (a)        450        400^(3)",
    )
    assert rows(table) == [["Looms", 1200, 900], ["Spindles", 450, 400]]
    assert [[cell.footnote for cell in line.cells] for line in table.lines] == [
        ["2", "1", ""],
        ["(a)", "", "(3)"],
    ]


@each_format
def test_a_rule_shows_which_columns_a_heading_spans_and_new_headings_start_a_table(suffix):
    part = """
                                  Fiscal {}
                  ---------------------------------------
                    Wool      Silk      Linen     Cotton      Total
                  -------   -------   --------   --------   -------
Sales              $  100    $  200     $  300     $  400    $1,000
Profit                 10        20         30         40       100
"""
    tables = tables_in(suffix, "Segments (in millions):\n" + part.format(2025) + part.format(2024))
    assert [(names(table), table.scale) for table in tables] == [
        ([*(f"Fiscal {year} {cloth}" for cloth in ("Wool", "Silk", "Linen", "Cotton")), "Total"], 10**6)
        for year in (2025, 2024)
    ]


@each_format
def test_prose_contents_and_page_furniture_are_not_tables(suffix):
    contents = """
                                                   Page
Item 1.   Business ................................   3
Item 2.   Properties ..............................  11
Item 3.   Legal Proceedings .......................  12
"""
    prose = """
Sales  rose  by  $1,200  in  the  year,  and  the  mill  employed  310
people in  1997,  of whom  120  were  weavers  and  45  were  dyers.  The
Company  owns  12  looms.
"""
    footer = "\n\nTolvane Mills Annual Report                              {}\n"
    assert not tables_in(
        suffix, *(page + footer.format(n) for n, page in enumerate([contents, prose, prose], 1))
    )


@pytest.mark.parametrize("suffix", ["pdf", "txt"])
def test_random_tables_keep_every_figure_in_its_row_and_column(suffix):
    rng = random.Random(15)
    pages, expected = [], []
    for number in range(40):
        width, count = rng.randint(11, 14), rng.randint(2, 5)
        lines = [f"Table {'abcdefgh'[number % 8] * (1 + number // 8)}", ""]
        lines.append(" " * 24 + "".join(f"{2025 - column:>{width}}" for column in range(count)))
        expected.append([])
        for row in range(rng.randint(2, 8)):
            values = [
                rng.choice([rng.randint(-999, 999), rng.randint(3000, 900_000), 0]) for _ in range(count)
            ]
            if row:
                values[rng.randrange(count)] = None
            sign, label = rng.choice("$  "), rng.choice(["Wool", "Silk and linen", "Other, net"])
            shown = ["" if v is None else f"({-v:,})" if v < 0 else f"{v:,}" if v else "—" for v in values]
            lines.append(f"{label:24}" + "".join(f"  {sign if s else ' '}{s:>{width - 3}}" for s in shown))
            expected[-1].append([label, *values])
        pages.append("\n".join([*lines, "", f"That is all of the {'very ' * number}short table."[:100]]))
    assert [rows(table) for table in tables_in(suffix, *pages)] == expected


@each_format
async def test_statements_are_read_alone_and_tables_come_back_from_disk(snapshot_of, monkeypatch, suffix):
    prose = "The mill ran all year."
    other = (
        "Looms in use:\n\n            2025     2024\nNorth      1,200      900\nSouth        450      400\n"
    )
    snapshot = await snapshot_of({f"a.{suffix}": FORMATS[suffix](other, prose, INCOME, ASSETS, CLAIMS)})
    place = snapshot._store, snapshot._inventory, snapshot._inventory.files[0]
    everything = await snapshot.tables()
    assert [table.statement for table in everything] == [None, "income", "balance"]
    expected = [table.to_json() for table in everything]
    assert [table.to_json() for table in statement_tables_of(*place)] == expected[1:]

    table_cache._kept.cache_clear()
    with monkeypatch.context() as patch:
        patch.delattr(table_cache, "read_tables")
        assert [table.to_json() for table in await snapshot.tables()] == expected
    table_cache._kept.cache_clear()
    shutil.rmtree(snapshot._store.cache)
    assert [table.to_json() for table in await snapshot.tables()] == expected


@each_format
def test_the_same_rows_overleaf_keep_their_own_period(suffix):
    page = """
Statement of Earnings

(In millions)                       {}


                              2025        2024
Sales                        1,200         900
Costs                          450         400
Profit                         750         500
"""
    tables = tables_in(suffix, page.format("FOURTH QUARTER"), page.format("TWELVE MONTHS"))
    assert [names(table)[1] for table in tables] == ["FOURTH QUARTER 2024", "TWELVE MONTHS 2024"]


@each_format
def test_a_column_of_words_stays_in_its_table_and_out_of_the_labels(suffix):
    (table,) = tables_in(
        suffix,
        """
Product             Sold as              2025      2024
Total                                   2,100     1,700
Worsted             Suit cloth          1,200       900
Flannel             Shirt cloth           450       400
Tweed and twill     Coat cloth            450       400
""",
    )
    assert names(table) == ["Sold as", "2025", "2024"]
    assert rows(table)[:2] == [["Total", None, 2100, 1700], ["Worsted", "Suit cloth", 1200, 900]]


@pytest.mark.parametrize("title", ["", "Consolidated Statement of Financial Position"])
async def test_both_pages_of_a_balance_sheet_in_html_are_the_statement(document_of, title):
    def table(typed):
        lines = (
            re.split("  +", line) for line in typed.splitlines() if line[-1:].isdigit() and line[0] != " "
        )
        body = "".join(f"<tr><td>{cells[0]}<td>{cells[-2]}<td>{cells[-1]}" for cells in lines)
        return f"<table><tr><td><td>2025<td>2024{body}</table>"

    pages = (
        f"<p>Consolidated Statement of Financial Position</p>{table(ASSETS)}<hr><p>{title}</p>{table(CLAIMS)}"
    )
    assert [table.statement for table in (await document_of(pages)).tables] == ["balance", "balance"]
