"""Headings in tiers, cells that wrap and tables of words, read from their layout."""

import random
import re

import pytest

from kit.documents import extract
from kit.documents.pdf import Word
from kit.documents.pdf.rules import Rule
from kit.documents.table_reading import read_tables
from kit.documents.tables.layout.grids import layout_grids
from tests.analysis.figures.test_layout_tables import names, rows, tables_in

each_format = pytest.mark.parametrize("suffix", ["pdf", "txt"])


def cell_by_cell(typed):
    """A page that draws one whole cell after another. A blank line ends a row, and "|" a cell."""
    layers, depth = [], 0
    for row in typed.strip("\n").split("\n\n"):
        lines = row.splitlines()
        for part in re.finditer(r"[^|]+", lines[0]):
            cell = (" " * part.start() + line[part.start() : part.end()] for line in lines)
            layers.append("\n" * depth + "\n".join(cell))
        depth += len(lines)
    return "\f".join(layers)


@each_format
def test_a_heading_centred_on_its_middle_column_heads_the_whole_group(suffix):
    (table,) = tables_in(
        suffix,
        """
                          QUARTER                                       YEAR
                               Percent Change Over                     Percent Change Over
           2025     2024     Total   Price   Volume     2025     2024  Total   Price  Volume
Wool      1,200      900      33.3    20.1     13.2    4,200    3,900    7.7     5.1     2.6
Silk        450      400      12.5    10.0      2.5    1,450    1,400    3.6     1.0     2.6
""",
    )
    group = ["2025", "2024", *(f"Percent Change Over {part}" for part in ("Total", "Price", "Volume"))]
    assert names(table) == [f"{period} {name}" for period in ("QUARTER", "YEAR") for name in group]


@each_format
def test_the_first_line_of_one_heading_is_not_spread_over_its_neighbours(suffix):
    (table,) = tables_in(
        suffix,
        """
                           Fiscal 2025 vs.
            Fiscal 2025      2024 Change      Fiscal 2024
Wool              1,200              33%              900
Silk                450              13%              400
""",
    )
    assert names(table) == ["Fiscal 2025", "Fiscal 2025 vs. 2024 Change", "Fiscal 2024"]


def test_cells_that_wrap_are_read_in_the_order_that_the_page_draws_them():
    (table,) = tables_in(
        "pdf",
        cell_by_cell(
            """
            | Owed at June |  Terms of the Loan   |   Rate
            |      30      |                      |

Mill Loan   |       $1,200 | Paid Back Over       |   4.5%
Series A    |              | 12 Years From Sales  |

Loom Loan   |          450 | Due When Asked For   |   6.0%
Series B    |              | By Either Bank       |
"""
        ),
    )
    assert names(table) == ["Owed at June 30", "Terms of the Loan", "Rate"]
    assert [row[:3] for row in rows(table)] == [
        ["Mill Loan Series A", 1200, "Paid Back Over 12 Years From Sales"],
        ["Loom Loan Series B", 450, "Due When Asked For By Either Bank"],
    ]


def test_shading_shows_which_lines_are_one_row():
    (table,) = tables_in(
        "pdf",
        """
                                          2025      2024
Notes Due#
March 2030                               1,200       900
Bonds                                      450       400
Loans From#
Banks                                      130       110
""",
    )
    assert [row[0] for row in rows(table)] == ["Notes Due March 2030", "Bonds", "Loans From Banks"]


@each_format
def test_a_remark_under_the_title_heads_no_column(suffix):
    (table,) = tables_in(
        suffix,
        """
                       Statement of Stock
                         (Unaudited)
               Wool         Silk        Linen        Cotton
Opening       1,200          900          130         2,100
Closing         450          400          110         1,700
""",
    )
    assert names(table) == ["Wool", "Silk", "Linen", "Cotton"]


def test_a_table_of_words_is_found_by_its_underlined_headings():
    typed = """
Our mills are these:

Location          Use                  Tenure
---------------   ------------------   --------
North Bridge      Spinning and         Owned
                  weaving
Old Ford          Dyeing               Leased

We think that they are enough.
"""
    (table,) = tables_in("txt", typed)
    assert (table.title, names(table)) == ("Our mills are these", ["Use", "Tenure"])
    assert rows(table) == [
        ["North Bridge", "Spinning and weaving", "Owned"],
        ["Old Ford", "Dyeing", "Leased"],
    ]
    assert not tables_in("txt", re.sub(r"-{3,}", "", typed))


def test_a_word_is_not_joined_to_the_end_of_the_line_above(shared):
    data = (shared / "financebench/pdfs/BESTBUY_2017_10K.pdf").read_bytes()
    text = extract(data, "a.pdf")
    start = text.page_starts[37]
    table = read_tables(data, text, within=[(start, start + 1)])[0][0]
    assert names(table)[0] == "Revenue Mix Summary Year Ended January 28, 2017"


@each_format
def test_durations_are_rows_and_a_note_below_is_not(suffix):
    (table,) = tables_in(
        suffix,
        """
                                       2025          2024
Remaining term of leases         11.3 years    10.6 years
Discount rate for leases               3.3%          3.5%
Change in the discount rate               *          1.5%
*   Not meaningful

No lease ended in the year.
None was renewed.
""",
    )
    assert names(table) == ["2025", "2024"]
    assert [row[0].split()[0] for row in rows(table)] == ["Remaining", "Discount", "Change"]


def test_scattered_words_and_rules_give_cells_that_lie_in_the_text():
    rng, found = random.Random(15), 0
    cells = [
        "2025",
        "1,200",
        "(30)",
        "Total",
        "Year Ended",
        "June 30,",
        "and",
        "$",
        "*",
        "(a)",
        "(In millions)",
    ]
    for _ in range(400):
        text, words, rules = "", [], []
        places = [(row, column) for row in range(rng.randint(2, 9)) for column in range(rng.randint(1, 5))]
        places.sort(key=lambda place: (place[0] // rng.choice([2, 2, 2, 3]), place[1]))
        for row, column in places:
            left, top, bold = 70 * column + rng.choice([0, 0, 20]), 11 * row, rng.random() < 0.5
            rules += [Rule(top + 10, left, left + rng.choice([40, 140]), bold)] * (rng.random() < 0.2)
            for word in rng.choice(cells).split():
                right = left + 4 * len(word)
                words.append(Word(len(text), len(text) + len(word), left, top, right, top + 10, bold))
                text, left = text + word + rng.choice(" \n"), right + 2
        for grid in layout_grids([(1, words, rules)], text, {}):
            found += 1
            assert all(text[cell.start : cell.end].strip() for row in grid.rows for cell in row)
    assert found > 50


@each_format
def test_a_scale_set_on_a_count_of_shares_does_not_scale_their_price(suffix):
    (table,) = tables_in(
        suffix,
        """
                         Shares         Price
                  (In millions)
Granted                      83        $41.51
Vested                      (85)       $30.98
""",
    )
    assert (names(table), table.scale) == (["Shares (In millions)", "Price"], None)


def placed_cells(*lines):
    """The cells of one table. Each line has its words with their left ends, in type 10 high and 4 wide."""
    text, words = "", []
    for row, line in enumerate(lines):
        for word, left in line:
            box = left, 12 * row, left + 4 * len(word), 12 * row + 10
            words.append(Word(len(text), len(text) + len(word), *box, False))
            text += word + " "
        text = text[:-1] + "\n"
    (grid,) = layout_grids([(1, words, [])], text, {})
    return [[cell.text for cell in row] for row in grid.rows]


def test_a_scale_at_the_foot_of_the_page_before_holds_past_a_running_line():
    caption = "{} by mill\n(in millions)\n(Unaudited)\n"
    body = """
                   2025        2024
Wool             $1,200        $900
{}                450         400
"""
    pages = caption.format("Sales"), body.format("Silk") + "\n\n" + caption.format("Costs")
    tables = tables_in("pdf", *pages, body.format("Flax") + "\n\nAll mills are leased.\n(Unaudited)")
    assert [(table.title, table.scale) for table in tables] == [
        ("Sales by mill", 10**6),
        ("Costs by mill", 10**6),
    ]


def test_a_wide_space_does_not_part_year_from_ended():
    cells = placed_cells(
        [("Fiscal", 190), ("Year", 216), ("Ended", 236)],
        [("2025", 200), ("2024", 240)],
        [("Wool", 0), ("1,200", 196), ("1,900", 236)],
        [("Silk", 0), ("1,450", 196), ("1,400", 236)],
    )
    assert cells[:2] == [["Fiscal Year Ended"], ["2025", "2024"]]


def test_a_percent_sign_in_a_column_of_its_own_stays_with_its_figure():
    cells = placed_cells(
        [("2025", 200), ("2024", 300)],
        [("Wool", 0), ("20.2", 200), ("%", 238), ("19.5", 300), ("%", 338)],
        [("Silk", 0), ("13.4", 200), ("%", 234), ("13.3", 300), ("%", 334)],
    )
    assert cells[1:] == [["Wool", "20.2%", "19.5%"], ["Silk", "13.4%", "13.3%"]]


@each_format
def test_a_row_of_prices_by_the_unit_is_not_joined_to_the_next(suffix):
    (table,) = tables_in(
        suffix,
        """
                     Value     Input                 Low          High
Swaps                1,200     Yield                  6%           40%
                               Correlation           15%           90%
                               Wool forward     $1 / ton      $7 / ton
                               Volatility             5%           75%
                               Recovery              10%           80%
""",
    )
    assert [row[2:] for row in rows(table)[2:4]] == [
        ["Wool forward", "$1 / ton", "$7 / ton"],
        ["Volatility", 5, 75],
    ]
