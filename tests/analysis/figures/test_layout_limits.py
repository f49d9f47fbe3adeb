"""What a table takes in at its edges, and the lists that only look like tables."""

import pytest

from tests.analysis.figures.test_layout_headings import each_format
from tests.analysis.figures.test_layout_tables import names, rows, tables_in
from tests.analysis.figures.test_layout_words import drawn, row
from tests.documents.test_pdf import say
from tests.documents.typeset import typeset

LISTS = {
    "exhibits": """
Exhibit No.   Description                      Form     Number     Filed
3.1           Charter of Tolvane Mills         8-K         3.1     May 2, 2021
10.4          Lease of the dye works           10-Q       10.2     June 9, 2023
""",
    "exhibits with no headings": """
10.5*         Bonus plan for weavers           10-K       10.7     May 2, 2021
10.6          Loan for the loom shed           8-K        10.1     June 9, 2023
21.1          Subsidiaries                     10-K       21.1     June 9, 2024
""",
    "items": """
Item 1        Business                    Pages 3-7
Item 2        Properties                         33
Item 3        Legal proceedings                  12
Item 4        Mine safety                         9
""",
}
COMMENTED = """
Product        2025      2024     Comment
Flannel         450       400     Prices held.
Worsted       1,200       900     Demand rose after the new mill
"""
HEADINGS = COMMENTED.splitlines()[1]
REST = " " * 34 + "opened, and is to rise again\n" + " " * 34 + "in the spring."
TWEED = "Tweed           130       110     Little was woven."


@each_format
@pytest.mark.parametrize("kind", LISTS)
def test_a_list_of_exhibits_or_items_is_no_table(suffix, kind):
    assert tables_in(suffix, LISTS[kind]) == []


@each_format
@pytest.mark.parametrize("labels", [("Item 1", "Item 2"), ("1.1 Wool", "1.2 Silk")])
def test_numbered_rows_in_an_exhibit_are_a_table(suffix, labels):
    page = f"{'Exhibit 12.1':>36}\n\n{'2025':>26}{'2024':>10}\n"
    page += "".join(f"{label:23}120       100\n" for label in labels)
    assert rows(*tables_in(suffix, page)) == [[label, 120, 100] for label in labels]


@pytest.mark.parametrize("overleaf", [[REST], [REST, TWEED], [HEADINGS, REST, TWEED]])
def test_a_comment_goes_on_overleaf(overleaf):
    (table,) = tables_in("pdf", COMMENTED, "\n".join(overleaf))
    assert [each[-1] for each in rows(table)] == [
        "Prices held.",
        "Demand rose after the new mill opened, and is to rise again in the spring.",
        *["Little was woven."] * (TWEED in overleaf),
    ]


def test_a_last_row_alone_overleaf_stays_in_its_table():
    (table,) = tables_in("pdf", COMMENTED, TWEED)
    assert rows(table)[-1] == ["Tweed", 130, 110, "Little was woven."]


def test_prose_overleaf_is_no_part_of_a_comment():
    (table,) = tables_in("pdf", COMMENTED, "The mill has since been sold.")
    assert rows(table)[-1][-1] == "Demand rose after the new mill"


def test_a_sentence_close_under_a_table_starts_the_next():
    debt, payments = drawn(
        row(700, "In millions", "2025", "2024"),
        row(686, "Notes", "1,200", "1,900"),
        row(672, "Loans", "1,450", "1,400"),
        say(
            "The payments that fall due on these notes and loans in each of the next years, if none of",
            60,
            653,
        ),
        say("them is redeemed early, are as follows:", 60, 641),
        row(622, "In millions"),
        row(608, "Fiscal 2026", "", "1,300"),
        row(594, "Fiscal 2027", "", "1,350"),
    )
    assert [each[0] for each in rows(debt)] == ["Notes", "Loans"]
    assert rows(payments) == [["Fiscal 2026", 1300], ["Fiscal 2027", 1350]]


def test_a_last_row_of_words_may_stand_below_its_label():
    (table,) = drawn(
        row(700, "", "2025", "2024"),
        row(686, "Dividend yield", "3.6%", "3.2%"),
        row(672, "Volatility", "15.5%", "16.0%"),
        row(654, "Expected term"),
        row(647, "", "6 years", "5 years"),
    )
    assert [cell.text for cell in table.lines[-1].cells] == ["Expected term", "6 years", "5 years"]


@pytest.mark.parametrize(
    ("first", "second", "name"),
    [
        (r"\($ in millions, except", r"per share amounts\)", "label"),
        ("Mills that make Non-", "Woven Cloth", "Mills that make Non-Woven Cloth"),
    ],
)
def test_a_heading_that_wraps_over_the_labels_is_read_whole(first, second, name):
    (table,) = drawn(
        say(first, 60, 710, size=8),
        say(second, 60, 700, size=8),
        row(700, "", "2025", "2024"),
        row(686, "Northern", "1,200", "1,900"),
        row(672, "Southern", "1,450", "1,400"),
    )
    assert [table.columns[0].name, *names(table)] == [name, "2025", "2024"]


@pytest.mark.anyio
async def test_a_row_whose_comment_goes_on_overleaf_verifies(document_of, verifies):
    document = await document_of(typeset(COMMENTED, "\n".join([HEADINGS, REST, TWEED])), "a.pdf")
    (table,) = document.tables
    await verifies(list(table))
