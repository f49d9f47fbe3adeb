"""Which words make one cell: those that span rows, those that wrap, and those that only seem to."""

from kit.documents import extract
from tests.analysis.figures.test_layout_headings import cell_by_cell, each_format
from tests.analysis.figures.test_layout_tables import names, rows, tables_in
from tests.documents.test_pdf import pdf, say


def drawn_in_turn(*pieces):
    """Each piece is its line, its indent and its text."""
    return "\f".join("\n" * line + " " * indent + text for line, indent, text in pieces)


def test_a_name_that_spans_rows_labels_each_and_a_remark_stays_whole():
    page = drawn_in_turn(
        (0, 0, "Product       Region        2025      2024     Comment"),
        (2, 0, "Worsted"),
        (1, 14, "North        1,200       900"),
        (1, 47, "Demand rose after the new"),
        (2, 47, "mill opened in the\n" + " " * 47 + "spring"),
        (2, 14, "South          450       400"),
        (3, 14, "World        1,650     1,300"),
        (5, 0, "Flannel"),
        (4, 14, "North          300       200"),
        (5, 14, "South          150       100"),
        (6, 14, "World          450       300"),
    )
    (table,) = tables_in("pdf", page)
    assert names(table) == ["Region", "2025", "2024", "Comment"]
    assert rows(table) == [
        ["Worsted", "North", 1200, 900, "Demand rose after the new mill opened in the spring"],
        ["Worsted", "South", 450, 400, None],
        ["Worsted", "World", 1650, 1300, None],
        ["Flannel", "North", 300, 200, None],
        ["Flannel", "South", 150, 100, None],
        ["Flannel", "World", 450, 300, None],
    ]


def test_labels_that_are_all_drawn_before_the_figures_keep_their_rows():
    page = drawn_in_turn(
        (0, 20, " 2025      2024"),
        (1, 0, "Wool\nSilk"),
        (1, 20, "1,200       900"),
        (2, 20, "  450       400"),
    )
    assert rows(*tables_in("pdf", page)) == [["Wool", 1200, 900], ["Silk", 450, 400]]


@each_format
def test_a_serial_number_is_a_label_and_not_a_bullet(suffix):
    (table,) = tables_in(
        suffix,
        """
Permit      Holder                 Area
1793        Tolvane Mills        19,454
1794        Orrin Dyers          16,056
""",
    )
    assert [[cell.text for cell in line.cells] for line in table.lines] == [
        ["1793", "Tolvane Mills", "19,454"],
        ["1794", "Orrin Dyers", "16,056"],
    ]


@each_format
def test_the_end_of_an_introduction_gives_the_scale_and_is_no_row(suffix):
    (table,) = tables_in(
        suffix,
        """
The expense that remains to be recognized for the looms and the dye works at the end of
2025 was as follows (in millions):
Fiscal Period:
Fiscal 2026                                                  $ 2,602
Fiscal 2027                                                    1,717
""",
    )
    assert table.scale == 1_000_000
    assert [row[0] for row in rows(table)] == ["Fiscal Period:", "Fiscal 2026", "Fiscal 2027"]


def test_a_hyphen_before_and_keeps_its_space():
    page = cell_by_cell(
        """
              |   2025 |   2024

Short-        |  1,200 |    900
and long-term

Other         |    450 |    400
"""
    )
    assert rows(*tables_in("pdf", page))[0] == ["Short- and long-term", 1200, 900]


@each_format
def test_a_heading_that_comes_twice_heads_the_same_columns_both_times(suffix):
    (table,) = tables_in(
        suffix,
        """
                    Unrealized                    Unrealized
           Cost    Gains  Losses   Value    Cost    Gains  Losses   Value
Bonds     1,200       90      10   1,280   1,100       80      20   1,160
Notes       450       40      20     470     400       30      10     420
""",
    )
    assert names(table)[:4] == ["Cost", "Unrealized Gains", "Unrealized Losses", "Value"]
    assert [name.removesuffix(" (2)") for name in names(table)[4:]] == names(table)[:4]


def test_a_narrow_page_drawn_letter_by_letter_keeps_its_figures_whole():
    lines = [(str(2025 + row), str(994 - 37 * row)) for row in range(8)]
    data = pdf(
        "".join(
            say(digit, left + 5.56 * at, 700 - 10 * row)
            for row, line in enumerate(lines)
            for left, figure in zip((60, 200), line, strict=True)
            for at, digit in enumerate(figure)
        )
    )
    text = extract(data, "a.pdf")
    assert text.text.splitlines() == [" ".join(line) for line in lines]
    # Citations made from PDFium's own text are checked against this.
    assert text.drawn_pages[1].text.startswith("2\n0\n2\n5")
